package gemm

import (
	"context"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/pool"
	"github.com/simdkern/simdkern/internal/scratch"
)

const (
	// Chunk is the most terms that a register sums before they join the total.
	// It bounds the rounding error of a float32 sum of one sign.
	Chunk = 256
	// Chain is the most chunks that are added in a row. Longer sums go by halves.
	Chain = 32

	// PackedBytes of B stay in the second-level cache while the rows of A pass by.
	PackedBytes = 512 << 10
	nearBytes   = 32 << 10 // fit the first-level cache
	stripRows   = 48       // of C for one call of the tile
	streams     = 24       // rows that a hardware prefetcher can follow at once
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
)

// isFar reports whether so many rows spread beyond the first-level cache.
func isFar[T asm.Float](stride, rows int) bool {
	return int64(stride)*int64(rows) > int64(nearBytes/asm.SizeOf[T]())
}

func chooseForm[T asm.Float](p *Product[T], shape asm.Shape) form {
	size := asm.SizeOf[T]()
	if p.B.Transposed && p.M <= 4 && p.K >= 2*p.M && p.Half == Whole {
		return form{scanned, Chunk * min(shape.Lanes, 4), 1 << 13}
	}
	// The tile goes down the rows of B and of a transposed A. Where those lie far
	// apart and are too little used to be worth a copy, each is a stream from memory.
	depth := scratch.EvenSize(p.K, Chunk, 1)
	far := func(o Operand[T]) bool { return depth > 1 && isFar[T](o.Stride, depth) }
	streamsB := !p.B.Transposed && far(p.B) && p.M <= stripRows
	if streamsB && p.N > shape.Panel || p.A.Transposed && far(p.A) && p.N <= shape.Panel && p.M > stripRows {
		depth = scratch.EvenSize(p.K, streams, 1)
	}
	if streamsB || !p.B.Transposed && !far(p.B) {
		return form{inPlace, depth, nearBytes / size}
	}
	return form{packed, depth, min(PackedBytes/size/depth, 2048)}
}

// sum adds up the chunks, by halves if they are many. It leaves p at the last of them.
func (p *Product[T]) sum(ctx context.Context, f form, arena *scratch.Arena) error {
	if p.K > Chain*f.depth {
		defer arena.Release(arena.Mark())
		rest := *p
		p.K = scratch.RoundUp(p.K/2, f.depth)
		rest.K, rest.A, rest.B = rest.K-p.K, p.A.From(0, p.K), p.B.From(p.K, 0)
		if err := p.sum(ctx, f, arena); err != nil {
			return err
		}
		rest.C, rest.Beta = scratch.Matrix[T](arena, p.M, p.N), 0
		err := rest.sum(ctx, f, arena)
		p.add(rest.C)
		return err
	}
	for total := p.K; ; p.A, p.B, p.Beta = p.A.From(0, p.K), p.B.From(p.K, 0), 1 {
		p.K = min(f.depth, total)
		mark := arena.Mark()
		var err error
		if f.method == scanned {
			err = p.scan(ctx, arena)
		} else {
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
	width := asm.ShapeOf[T]().Panel
	b := Panels[T]{p.B.Strided, width}
	if f.method == packed {
		b = NewPanels(scratch.Take[T](arena, PanelsSize[T](p.K, p.N)), p.K)
		b.Pack(p.B, p.K, p.N)
	}
	// Far-apart columns of A would each need their own page and compete for cache sets.
	var gathered Operand[T]
	if p.A.Transposed && p.N > 4*width && p.K > streams && isFar[T](p.A.Stride, p.K) {
		gathered = Operand[T]{scratch.Matrix[T](arena, p.K, stripRows), true}
	}
	for row := 0; row < p.M; row += stripRows {
		if err := pool.Poll(ctx); err != nil {
			return err
		}
		rows, a := min(stripRows, p.M-row), p.A.From(row, 0)
		if gathered.Data != nil {
			asm.Copy(gathered.Strided, a.Strided, p.K, rows, false)
			a = gathered
		}
		if p.Half == Whole {
			p.tile(p.C.From(row, 0), rows, 0, p.N, a, b)
		} else {
			p.halfStrip(row, rows, a, b, arena)
		}
	}
	return nil
}

// tile adds a chunk to m rows of c, in the columns from first, which begins a panel, up to end.
func (p *Product[T]) tile(c asm.Strided[T], m, first, end int, a Operand[T], b Panels[T]) {
	if first >= end {
		return
	}
	if first > 0 {
		c, b = c.From(0, first), b.panel(first)
	}
	view, step := a.Steps()
	asm.Tile(asm.Product, c, m, end-first, p.K, view, step, b.Strided, b.Step, nil, p.Alpha, p.Beta, false, nil)
}

// scan adds one chunk, a few columns at a time so that every row of A finds them in the cache.
func (p *Product[T]) scan(ctx context.Context, arena *scratch.Arena) error {
	a := p.A.Strided
	if p.A.Transposed && a.Stride > 1 {
		a = scratch.Matrix[T](arena, p.M, p.K)
		asm.Transpose(a, p.A.Strided, p.K, p.M)
	}
	shape := asm.ShapeOf[T]()
	cols := min(p.N, scratch.RoundUp(nearBytes/asm.SizeOf[T]()/p.K+1, shape.Lanes))
	sums, one := scratch.Take[T](arena, cols), asm.Strided[T]{Data: []T{1}}
	for col := 0; col < p.N; col += cols {
		if err := pool.Poll(ctx); err != nil {
			return err
		}
		n := min(cols, p.N-col)
		for i := range p.M {
			c, x, y := p.C.From(i, col), a.Row(i, p.K), p.B.From(0, col).Strided
			if p.Alpha == 1 && p.Beta == 0 {
				asm.Scan(asm.Product, c.Data[:n], x, y, nil)
				continue
			}
			asm.Scan(asm.Product, sums[:n], x, y, nil)
			asm.Tile(asm.Product, c, 1, n, 1, one, 1, asm.Strided[T]{Data: sums}, shape.Panel, nil, p.Alpha, p.Beta, false, nil)
		}
	}
	return nil
}
