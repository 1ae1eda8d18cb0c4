package gemm

import (
	"context"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/pool"
	"github.com/simdkern/simdkern/internal/precision"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/tune"
	"github.com/simdkern/simdkern/internal/vector"
)

// scan adds one chunk, a few columns at a time so that every row of A finds them in the cache.
func (p *Product[T]) scan(ctx context.Context, arena *scratch.Arena) error {
	x, y, sums := rowsOf(&p.A, p.M, p.K, arena), p.B.Strided, p.roomForSums(arena)
	if !p.B.Transposed {
		y = transposed(y, p.K, p.N, arena)
	}
	lanes, cols, end := asm.ShapeOf[T]().Lanes, p.N, p.N
	if isFar[T](p.K, p.N) {
		bytes := tune.Active.L1
		if p.M <= 2 { // one pass serves both rows, and reads fastest in long runs
			bytes = tune.Active.Gemm.ScanBytes
		}
		cols = dense.RoundUp(bytes/asm.SizeOf[T]()/p.K+1, lanes)
	}
	// Long columns that do not fill a register would each wait for their one sum. It is faster to repeat some others.
	if p.N > lanes && p.K >= precision.Chunk && 4*(p.N%lanes) > lanes {
		end -= p.N % lanes
	}
	for col := 0; col < end; col += cols {
		if err := pool.Poll(ctx); err != nil {
			return err
		}
		dense.ScanProducts(sums.From(0, col), x, y.From(col, 0), p.M, min(cols, end-col), p.K)
	}
	if end < p.N {
		dense.ScanProducts(sums.From(0, p.N-lanes), x, y.From(p.N-lanes, 0), p.M, lanes, p.K)
	}
	p.update(sums)
	return nil
}

// stream adds one chunk to a single row.
func (p *Product[T]) stream(ctx context.Context, arena *scratch.Arena) error {
	x, sums := rowsOf(&p.A, 1, p.K, arena).Row(0, p.K), p.roomForSums(arena).Row(0, p.N)
	if p.B.Transposed {
		for j := range sums {
			if err := pool.Poll(ctx); err != nil {
				return err
			}
			sums[j] = vector.Run(vector.Dot, 0, x, p.B.Row(j, p.K))
		}
	} else {
		clear(sums)
		for l, factor := range x {
			asm.Axpy(factor, p.B.Row(l, p.N), sums)
		}
	}
	p.update(asm.Vector(sums))
	return pool.Poll(ctx)
}

// isPlain reports whether C is just the sums, which so can go straight there.
func (p *Product[T]) isPlain() bool { return p.Alpha == 1 && p.Beta == 0 }

func (p *Product[T]) roomForSums(arena *scratch.Arena) asm.Strided[T] {
	if p.isPlain() {
		return p.C
	}
	return scratch.Matrix[T](arena, p.M, p.N)
}

// update sets C to Alpha·sums + Beta·C.
func (p *Product[T]) update(sums asm.Strided[T]) {
	for i := 0; i < p.M && !p.isPlain(); i++ {
		asm.TileProduct(&asm.Tile[T]{
			C: p.C.From(i, 0), M: 1, N: p.N, K: 1, A: asm.Vector([]T{1}), AStep: 1,
			B: sums.From(i, 0), BPanel: asm.ShapeOf[T]().Panel, Alpha: p.Alpha, Beta: p.Beta,
		})
	}
}
