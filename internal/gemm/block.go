package gemm

import (
	"context"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/pool"
	"github.com/simdkern/simdkern/internal/precision"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/tune"
)

// A form is how the tasks of a product read B.
type form struct {
	method method
	depth  int // terms in a chunk
	cols   int // the most columns in a task
}

type method int

const (
	packed  method = iota // copied to panels, which many rows of A then share
	inPlace               // as it is: B is small, or is read only once
	scanned               // along its transpose's rows, for a few rows of A
	narrow                // along its few columns, which would leave the tile's lanes idle
)

// isFar reports whether so many rows spread beyond the first-level cache.
func isFar[T asm.Float](stride, rows int) bool {
	return int64(stride)*int64(rows) > int64(tune.Active.L1/asm.SizeOf[T]())
}

func chooseForm[T asm.Float](p *Product[T], shape asm.Shape) form {
	size, chunk, t := asm.SizeOf[T](), precision.ChunkFor[T](p.K), &tune.Active
	if p.B.Transposed && p.M <= t.ScanRows && p.K >= 2*p.M && p.Half == Whole {
		return form{scanned, chunk * min(shape.Lanes, 4), t.Gemm.ScannedCols}
	}
	if !p.A.Transposed && p.Half == Whole && p.M >= shape.Lanes && scanningPays(p.N, p.K, shape.Lanes) {
		return form{narrow, chunk * min(shape.Lanes, 4), p.N}
	}
	// The tile goes down the rows of B and of a transposed A. Where those lie far
	// apart and are too little used to be worth a copy, each is a stream from memory.
	depth := dense.EvenSize(p.K, chunk, 1)
	far := func(o dense.Operand[T]) bool { return depth > 1 && isFar[T](o.Stride, depth) }
	streamsB := !p.B.Transposed && far(p.B) && p.M <= t.Gemm.StripRows
	if streamsB && p.N > shape.Panel || p.A.Transposed && far(p.A) && p.N <= shape.Panel && p.M > t.Gemm.StripRows {
		depth = dense.EvenSize(p.K, t.Streams, 1)
	}
	if streamsB || !p.B.Transposed && !far(p.B) {
		return form{inPlace, depth, t.L1 / size}
	}
	return form{packed, depth, min(t.PackedBytes()/size/depth, t.Gemm.PackedCols)}
}

// scanningPays compares the cycles for a row of A: a scan for each of n columns, or a tile that is one register wide.
func scanningPays(n, k, lanes int) bool {
	t := &tune.Active.Gemm
	return n < lanes && float64(n)*t.ScanCycles+float64((n+1)/2*(k/lanes))*t.ScanStepCycles < t.NarrowStepCycles*float64(k)
}

// sum adds up the chunks, and uses p up.
func (p *Product[T]) sum(ctx context.Context, f form, arena *scratch.Arena) (err error) {
	if p.K <= precision.Chain*f.depth {
		return p.chain(ctx, f, arena)
	}
	precision.ByHalves(p.C, p.M, p.N, dense.Upto(p.K), precision.Chain*f.depth, arena, func(out asm.Strided[T], terms dense.Span) {
		run := *p
		run.C, run.K, run.A, run.B = out, terms.Len(), p.A.From(0, terms.Start), p.B.From(terms.Start, 0)
		if terms.Start > 0 {
			run.Beta = 0
		}
		if err == nil {
			err = run.chain(ctx, f, arena)
		}
	}, p.add)
	return err
}

// chain adds the chunks in order. It leaves p at the last of them.
func (p *Product[T]) chain(ctx context.Context, f form, arena *scratch.Arena) error {
	for total := p.K; ; p.A, p.B, p.Beta = p.A.From(0, p.K), p.B.From(p.K, 0), 1 {
		p.K = min(f.depth, total)
		mark := arena.Mark()
		var err error
		switch f.method {
		case scanned:
			err = p.scan(ctx, arena)
		case narrow:
			err = p.scanColumns(ctx, arena)
		default:
			err = p.tiles(ctx, f, arena)
		}
		arena.Release(mark)
		if total -= p.K; total == 0 || err != nil {
			return err
		}
	}
}

// tiles adds one chunk.
func (p *Product[T]) tiles(ctx context.Context, f form, arena *scratch.Arena) error {
	width, stripRows := asm.ShapeOf[T]().Panel, tune.Active.Gemm.StripRows
	b := dense.Panels[T]{Strided: p.B.Strided, Step: width}
	if f.method == packed {
		b = dense.NewPanels(scratch.Take[T](arena, dense.PanelsSize[T](p.K, p.N)), p.K)
		b.Pack(p.B, p.K, p.N)
	}
	gathered := p.roomToGather(arena)
	for row := 0; row < p.M; row += stripRows {
		if err := pool.Poll(ctx); err != nil {
			return err
		}
		rows, a, ahead := min(stripRows, p.M-row), p.A.From(row, 0), asm.ShapeOf[T]().Rows
		if gathered.Data != nil {
			if a.Transposed {
				asm.Transpose(gathered, a.Strided, p.K, rows)
			} else {
				asm.Copy(gathered, a.Strided, rows, p.K, false)
			}
			a, ahead = dense.Operand[T]{Strided: gathered}, stripRows
		}
		if !p.A.Transposed { // a prefetch for each far-apart column would cost more than it saves
			p.next = p.A.Strided.From(min(row+ahead, p.M-1), 0)
		}
		if p.Half == Whole {
			p.tile(p.C.From(row, 0), rows, 0, p.N, a, b)
		} else {
			p.halfStrip(row, rows, a, b, arena)
		}
	}
	return nil
}

// roomToGather returns room for a strip of A, if its rows or columns lie so that they would compete for cache sets.
func (p *Product[T]) roomToGather(arena *scratch.Arena) (room asm.Strided[T]) {
	panels, t := p.N/asm.ShapeOf[T]().Panel, &tune.Active
	far := p.A.Transposed && panels > 4 && p.K > t.Streams && isFar[T](p.A.Stride, p.K)
	if far || !p.A.Transposed && panels >= t.Gemm.GatherPanels && p.A.Stride*asm.SizeOf[T]()%t.Gemm.AliasBytes == 0 {
		room = scratch.Matrix[T](arena, t.Gemm.StripRows, p.K)
	}
	return room
}

// tile adds a chunk to m rows of c, in the columns from first, which begins a panel, up to end.
func (p *Product[T]) tile(c asm.Strided[T], m, first, end int, a dense.Operand[T], b dense.Panels[T]) {
	if first >= end {
		return
	}
	if first > 0 {
		c, b = c.From(0, first), b.Panel(first)
	}
	view, step := a.Steps()
	asm.TileProduct(&asm.Tile[T]{
		C: c, M: m, N: end - first, K: p.K, A: view, AStep: step, B: b.Strided, BPanel: b.Step, Alpha: p.Alpha, Beta: p.Beta, Next: p.next,
	})
}

// scan adds one chunk, a few columns at a time so that every row of A finds them in the cache.
func (p *Product[T]) scan(ctx context.Context, arena *scratch.Arena) error {
	a := p.A.Strided
	if p.A.Transposed && a.Stride > 1 {
		a = scratch.Matrix[T](arena, p.M, p.K)
		asm.Transpose(a, p.A.Strided, p.K, p.M)
	}
	shape := asm.ShapeOf[T]()
	cols := min(p.N, dense.RoundUp(tune.Active.L1/asm.SizeOf[T]()/p.K+1, shape.Lanes))
	sums, one := scratch.Matrix[T](arena, p.M, cols), asm.Strided[T]{Data: []T{1}}
	for col := 0; col < p.N; col += cols {
		if err := pool.Poll(ctx); err != nil {
			return err
		}
		c, y, n := p.C.From(0, col), p.B.From(0, col).Strided, min(cols, p.N-col)
		if p.Alpha == 1 && p.Beta == 0 {
			dense.ScanProducts(c, a, y, p.M, n, p.K)
			continue
		}
		dense.ScanProducts(sums, a, y, p.M, n, p.K)
		for i := range p.M {
			asm.TileProduct(&asm.Tile[T]{C: c.From(i, 0), M: 1, N: n, K: 1, A: one, AStep: 1, B: sums.From(i, 0), BPanel: shape.Panel, Alpha: p.Alpha, Beta: p.Beta})
		}
	}
	return nil
}

// scanColumns adds one chunk, a few rows of A at a time so that every column of B finds them in the cache.
func (p *Product[T]) scanColumns(ctx context.Context, arena *scratch.Arena) error {
	b := p.B.Strided
	if !p.B.Transposed {
		b = scratch.Matrix[T](arena, p.N, p.K)
		asm.Transpose(b, p.B.Strided, p.K, p.N)
	}
	lanes := asm.ShapeOf[T]().Lanes
	rows := max(tune.Active.L1/2/asm.SizeOf[T]()/p.K/lanes, 1) * lanes
	sums := scratch.Matrix[T](arena, p.N, rows)
	for row := 0; row < p.M; row += rows {
		if err := pool.Poll(ctx); err != nil {
			return err
		}
		m := min(rows, p.M-row)
		if dense.ScanProducts(sums, b, p.A.Strided.From(row, 0), p.N, m, p.K); p.Alpha == 1 && p.Beta == 0 {
			asm.Transpose(p.C.From(row, 0), sums, p.N, m)
			continue
		}
		for j := range p.N {
			updateColumn(p.C.From(row, j), sums.Row(j, m), p.Alpha, p.Beta)
		}
	}
	return nil
}

// updateColumn sets the first column of c to alpha·sums + beta·c. If beta is 0, it does not read c.
func updateColumn[T asm.Float](c asm.Strided[T], sums []T, alpha, beta T) {
	for i, sum := range sums {
		if entry := &c.Data[i*c.Stride]; beta == 0 {
			*entry = alpha * sum
		} else {
			*entry = alpha*sum + beta**entry
		}
	}
}
