package pairs

import (
	"cmp"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/formula"
	"github.com/simdkern/simdkern/internal/points"
	"github.com/simdkern/simdkern/internal/pool"
	"github.com/simdkern/simdkern/internal/precision"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/tune"
)

// This file measures lists of pairs, which form no rectangle: survivors, and the diagonal.

// measureInLanes sets out to a measure of x[i] and y[i], with the bits that the tile gives it.
func (w *walker[T]) measureInLanes(m *measure[T], out []T, x, y dense.Places) {
	all, width := dense.Upto(len(out)), pairedWidth[T](m.x.features)
	asRows := !m.term.Weighted() && m.x.plain() && m.x.features >= 2*asm.ShapeOf[T]().Lanes && m.x.features <= precision.Chain*w.call.route.Chunk
	if asRows {
		width = asm.ShapeOf[T]().Lanes
	}
	for i, mark := 0, w.arena.Mark(); i < len(out); i += width {
		piece := all.Piece(i, width)
		xs, ys, sums := m.x.group(x.Part(piece)), m.y.group(y.Part(piece)), out[piece.Start:piece.End]
		if asRows && w.measureAsRows(m, sums, xs, ys) {
			continue
		}
		if m.Base != formula.Cosine {
			w.paired(m.term, sums, xs, ys, m)
			continue
		}
		xs, factors := w.cosineFactors(m, xs, dense.Panels[T]{})
		ys, others := w.cosineFactors(m, ys, dense.Panels[T]{})
		w.paired(asm.Product, sums, xs, ys, nil)
		normalizePairs(sums, factors, others)
		w.arena.Release(mark)
	}
}

// pairedWidth is how many pairs are transposed at once: whole panels, which stay in the first-level cache.
func pairedWidth[T asm.Float](features int) int {
	return dense.RoundUp(tune.Active.L1/4/(max(features, 1)*asm.SizeOf[T]())+1, asm.ShapeOf[T]().Panel)
}

// normalizePairs turns products into cosines, given their points' factors. It overwrites the first of those.
func normalizePairs[T asm.Float](products, factors, others []T) {
	asm.Mul(asm.Vector(factors), asm.Vector(factors), asm.Vector(others), 1, len(products), false)
	asm.Normalize(asm.Vector(products), 1, len(products), []T{1}, factors)
}

// measureAsRows measures up to a register's worth of pairs whose features make one chain, and copies only the points whose features lie apart.
// It reports false if some point of a cosine may need a boost.
func (w *walker[T]) measureAsRows(m *measure[T], out []T, x, y group[T]) bool {
	defer w.arena.Release(w.arena.Mark())
	var xs, ys points.Batch[T]
	lanes, chunk, all := asm.ShapeOf[T]().Lanes, w.call.route.Chunk, dense.Upto(x.features)
	for i := range lanes {
		if xs[i], ys[i] = xs[0], ys[0]; i < len(out) {
			xs[i], ys[i] = x.Point(x.at.At(i), all, w.arena), y.Point(y.at.At(i), all, w.arena)
		}
	}
	// The measures come first, and then the squared norms that products bring with them.
	sums, more := scratch.Filled[T](w.arena, 3*lanes, 0), scratch.Filled[T](w.arena, 3*lanes, 0)
	for l, to := 0, sums; l < all.End; l, to = l+chunk, more {
		if end := min(l+chunk, all.End); m.term == asm.Product {
			asm.PairedProducts(to, to[lanes:], to[2*lanes:], xs[:], ys[:], l, end)
		} else {
			asm.PairedDistances(to, xs[:], ys[:], l, end)
		}
		if l > 0 {
			asm.Axpy(1, more, sums)
		}
	}
	if copy(out, sums); m.Base != formula.Cosine {
		return true
	}
	norms := sums[lanes:]
	if len(w.nearEnds(norms)) > 0 {
		return false
	}
	asm.InvertNorms(norms)
	normalizePairs(out, norms, norms[lanes:])
	return true
}

// paired sums a term over the pairs of two groups of one size. The measure gives the weights.
func (w *walker[T]) paired(term asm.Term, out []T, x, y group[T], m *measure[T]) {
	precision.Paired(term, out, x.features, w.call.route.Slab, w.call.route.Chunk, w.arena, func(slab dense.Span) (xs, ys asm.Strided[T], weights []T) {
		if slab.Start > 0 && w.call.Stopped() {
			return xs, ys, nil
		}
		xs = x.newColumns(slab, w.arena)
		if ys = xs; y != x {
			ys = y.newColumns(slab, w.arena)
		}
		if term.Weighted() {
			weights = m.weightsFrom(slab.Start)
		}
		return xs, ys, weights
	})
}

// measureOneByOne is measureInLanes along the features of each pair, in another order.
func (w *walker[T]) measureOneByOne(m *measure[T], out []T, x, y dense.Places) {
	for i, mark := 0, w.arena.Mark(); i < len(out); i++ {
		pair := dense.Span{Start: i, End: i + 1}
		xs, ys := m.x.group(x.Part(pair)), m.y.group(y.Part(pair))
		if m.Base == formula.Custom {
			out[i] = T(m.Func(w.widened(m, &m.x, xs.at).Data, w.widened(m, &m.y, ys.at).Data))
		} else {
			w.scan(m, xs, ys, asm.Vector(out[i:i+1]))
		}
		w.arena.Release(mark)
	}
}

// Diag sets dst[i] to the value for point i of X and point i of Y.
func (c *Call[T]) Diag(dst []T) error {
	c.route.Slab, c.route.Chunk = precision.Slab, precision.ChunkFor[T](c.request.X.P)
	cycles := c.Cycles() + 64 // for a pair, which may have the registers to itself
	job := diagonal[T]{c, dst, int(min(max(tune.Active.Grain/cycles, 1), 512))}
	return cmp.Or(pool.Run(c.ctx, pool.WorkersFor(cycles*float64(len(dst))), dense.CeilDiv(len(dst), job.size), job), c.ctx.Err())
}

type diagonal[T asm.Float] struct {
	call *Call[T]
	dst  []T
	size int // pairs in a task
}

// Do implements [pool.Job].
func (d diagonal[T]) Do(task int) error {
	c, w, lanes := d.call, newWalker(d.call), asm.ShapeOf[T]().Lanes
	defer w.free()
	at := dense.Run(dense.Upto(len(d.dst)).Piece(task*d.size, d.size))
	pass := formula.Pass[T]{M: 1, N: at.Len(), Arena: w.arena, Strays: w.strays}
	for i := range w.slots {
		w.slots[i] = asm.Vector(scratch.Take[T](w.arena, at.Len()))
	}
	for i := range c.measures {
		switch m, out := &c.measures[i], w.slots[i].Data; {
		case m.x.features == 0 && m.Base != formula.Custom:
			clear(out)
		case m.Base == formula.Chord || m.Base != formula.Custom && m.x.P < 4*lanes && len(d.dst) >= lanes:
			w.measureInLanes(m, out, at, at)
		default:
			w.measureOneByOne(m, out, at, at)
		}
		w.strays[i] = c.straysInList(i, w.slots[i].Data, func(entry int) (i, j int) { return at.At(entry), at.At(entry) }, w.arena)
	}
	if err := c.ctx.Err(); err != nil {
		return err // a measure may have left off
	}
	pass.Apply(c.program, asm.Vector(d.dst[at.Start:at.End]), w.slots)
	if c.bias != nil {
		asm.Axpy(1, c.bias[at.Start:at.End], d.dst[at.Start:])
	}
	return nil
}
