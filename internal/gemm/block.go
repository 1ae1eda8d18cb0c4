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

// A walker takes a product through one goroutine: by blocks of columns, then
// slabs of terms, then strips of rows, then chunks of terms. Its Product is the slab in hand.
type walker[T asm.Float] struct {
	Product[T]
	form
	shape asm.Shape
	ctx   context.Context
	arena *scratch.Arena

	whole Product[T]
	col   int // where the block starts
	slab  int // terms in one
}

// alone computes the product on this goroutine, and uses p up.
func (p *Product[T]) alone(ctx context.Context, f form) error {
	if f.flipped {
		p.flip()
	}
	var w walker[T]
	w.Product, w.whole = *p, *p
	w.form, w.shape, w.ctx, w.arena = f, asm.ShapeOf[T](), ctx, scratch.Get()
	defer w.arena.Free()
	w.cols = dense.EvenSize(p.N, f.cols, w.shape.Panel)
	w.slab = w.slabSize()
	var room asm.Strided[T]
	if f.flipped {
		room = scratch.Matrix[T](w.arena, p.M, w.cols)
	}
	for ; w.col < p.N; w.col += w.cols {
		c := room
		if w.N, w.diagonal = min(w.cols, p.N-w.col), p.diagonal-w.col; !f.flipped {
			c = p.C.From(0, w.col)
		} else if p.Beta != 0 {
			asm.Transpose(room, p.C.From(w.col, 0), w.N, w.M)
		}
		if err := w.sum(c); err != nil {
			return err
		}
		if f.flipped {
			asm.Transpose(p.C.From(w.col, 0), room, w.M, w.N)
		}
	}
	return nil
}

// slabSize takes as many chunks as the cache has room for, so that the rows of A are read in long runs.
func (w *walker[T]) slabSize() int {
	t := &tune.Active
	switch {
	case w.K <= w.depth || w.method == scanned || w.method == streamed:
		return w.depth
	case w.method == inPlace && w.M <= t.Gemm.StripRows: // B is read once
		return precision.Chain * w.depth
	case w.A.Transposed || w.M <= t.Gemm.StripRows:
		return w.depth
	}
	return max(t.PackedBytes()/asm.SizeOf[T]()/(w.depth*w.cols), 1) * w.depth
}

// sum sets c to the block.
func (w *walker[T]) sum(c asm.Strided[T]) (err error) {
	terms, longest := dense.Upto(w.whole.K), precision.Chain*w.depth
	if terms.End <= longest {
		return w.chain(c, terms)
	}
	precision.ByHalves(c, w.M, w.N, terms, longest, w.arena, func(out asm.Strided[T], terms dense.Span) {
		if err == nil {
			err = w.chain(out, terms)
		}
	}, w.add)
	return err
}

// chain sets c to the sum of some chunks, in order. The first of all also takes its share of what c held.
func (w *walker[T]) chain(c asm.Strided[T], terms dense.Span) (err error) {
	if w.C, w.Beta = c, w.whole.Beta; terms.Start > 0 {
		w.Beta = 0
	}
	for start, mark := terms.Start, w.arena.Mark(); start < terms.End && err == nil; start, w.Beta = start+w.K, 1 {
		w.K, w.A, w.B = min(w.slab, terms.End-start), w.whole.A.From(0, start), w.whole.B.From(start, w.col)
		switch w.method {
		case scanned:
			err = w.scan(w.ctx, w.arena)
		case streamed:
			err = w.stream(w.ctx, w.arena)
		default:
			err = w.tiles(w.nextOfB(start))
		}
		w.arena.Release(mark)
	}
	return err
}

// nextOfB returns what to prefetch during the slab that starts at a term.
func (w *walker[T]) nextOfB(start int) forecast[T] {
	p, lead := &w.whole, w.K
	if w.method == inPlace {
		lead = min(lead, w.depth)
	}
	switch {
	case w.method == inPlace && (w.N <= w.shape.Panel || w.M < tune.Active.Gemm.PrefetchRows): // the hardware does as well
	case start+lead < p.K:
		return foresee(w.B.From(lead, 0), min(w.K, p.K-start-lead), w.N)
	case w.col+w.N < p.N:
		return foresee(p.B.From(0, w.col+w.N), min(w.slab, p.K), min(w.N, p.N-w.col-w.N))
	}
	return forecast[T]{}
}

// panels returns the slab of B as the tile reads it.
func (w *walker[T]) panels() dense.Panels[T] {
	if w.method == inPlace || w.B.Transposed && !isFar[T](w.N, w.K) {
		return dense.Panels[T]{Strided: rowsOf(&w.B, w.K, w.N, w.arena), Step: w.shape.Panel}
	}
	panels := dense.NewPanels(scratch.Take[T](w.arena, dense.PanelsSize[T](w.K, w.N)), w.K)
	panels.Pack(w.B, w.K, w.N)
	return panels
}

// tiles adds a slab. Each strip prefetches the next, until those that are left are needed for what comes next of B.
func (w *walker[T]) tiles(nextOfB forecast[T]) error {
	t, b, gathered := &tune.Active.Gemm, w.panels(), w.roomToGather()
	height, end := t.StripRows, w.M
	if end > height {
		if gathered.Data == nil {
			height *= max(1, int(t.OneCallProducts)/(height*w.K*w.cols))
		}
		// The short strip comes first, so that the last has time to prefetch.
		end = min(w.M, (dense.RoundUp(w.M, w.shape.Rows)-1)%height+1)
	}
	for row := 0; row < w.M; row, end = end, min(w.M, end+height) {
		next := &nextOfB
		if left := w.M - end; left > 2*height || left > 0 && nextOfB.rows <= w.tilesIn(left) {
			nextOfA := foresee(w.A.From(end, 0), min(height, left), w.K)
			nextOfA.tiles, next = w.tilesIn(end-row), &nextOfA
		} else if next.rows > 0 {
			next.tiles = w.tilesIn(w.M - row)
		}
		if err := w.strip(row, end-row, gathered, b, next); err != nil {
			return err
		}
	}
	return nil
}

// tilesIn returns how many tiles of the slab so many rows have.
func (w *walker[T]) tilesIn(rows int) int {
	return dense.CeilDiv(w.K, w.depth) * tilesIn(w.shape, rows, w.N)
}

// strip adds the slab to some rows, with their part of A in gathered unless that is empty.
func (w *walker[T]) strip(row, rows int, gathered asm.Strided[T], b dense.Panels[T], next *forecast[T]) error {
	a, k, beta := w.A.From(row, 0), w.K, w.Beta
	if gathered.Data != nil {
		if a.Transposed {
			asm.Transpose(gathered, a.Strided, k, rows)
		} else {
			asm.Copy(gathered, a.Strided, rows, k, false)
		}
		a = dense.Operand[T]{Strided: gathered}
	}
	for left := k; ; a, b.Strided, w.Beta = a.From(0, w.K), b.Strided.From(w.K, 0), 1 {
		if err := pool.Poll(w.ctx); err != nil {
			return err
		}
		if w.K = min(w.depth, left); w.Half == Whole {
			w.tile(w.C.From(row, 0), rows, w.N, &a, b.Strided, b.Step, next)
		} else {
			w.halfStrip(row, rows, a, b, next, w.arena)
		}
		if left -= w.K; left == 0 {
			w.K, w.Beta = k, beta
			return nil
		}
	}
}

// roomToGather returns room for a strip of A, if its rows or columns lie so that they would compete for cache sets.
func (w *walker[T]) roomToGather() (room asm.Strided[T]) {
	panels, t := w.N/w.shape.Panel, &tune.Active
	far := w.A.Transposed && panels > 4 && w.depth > t.Streams && isFar[T](w.A.Stride, w.K)
	if far || !w.A.Transposed && w.depth > t.Streams && panels >= t.Gemm.GatherPanels && aliases(w.A) {
		room = scratch.Matrix[T](w.arena, min(w.M, t.Gemm.StripRows), w.K)
	}
	return room
}

// tile adds a chunk to the m×n matrix c. If next is not nil, it takes its share of that.
func (p *Product[T]) tile(c asm.Strided[T], m, n int, a *dense.Operand[T], b asm.Strided[T], panelStep int, next *forecast[T]) {
	var t asm.Tile[T] // a literal would be copied
	t.C, t.M, t.N, t.K, t.Alpha, t.Beta = c, m, n, p.K, p.Alpha, p.Beta
	if t.A, t.AStep, t.B, t.BPanel = a.Strided, 1, b, panelStep; a.Transposed {
		t.A, t.AStep = a.Steps()
	}
	if next != nil && next.rows > 0 {
		next.handTo(&t)
	}
	asm.TileProduct(&t)
}

// rowsOf returns an m×k operand with each row contiguous, which may take a copy.
func rowsOf[T asm.Float](o *dense.Operand[T], m, k int, arena *scratch.Arena) asm.Strided[T] {
	if !o.Transposed || o.Stride == 1 && m == 1 {
		return o.Strided
	}
	return transposed(o.Strided, k, m, arena)
}

// transposed returns a transposed copy of an m×n matrix.
func transposed[T asm.Float](src asm.Strided[T], m, n int, arena *scratch.Arena) asm.Strided[T] {
	dst := scratch.Matrix[T](arena, n, m)
	asm.Transpose(dst, src, m, n)
	return dst
}
