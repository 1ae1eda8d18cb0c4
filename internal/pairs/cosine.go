package pairs

import (
	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/precision"
	"github.com/simdkern/simdkern/internal/scratch"
)

// A cosine is a product times a factor for each of its points. A point's squared
// norm is always summed as the products are, so that for equal points the two
// have the same bits, and the cosine is exactly 1.

// cosines fills dst with the tile.
func (w *walker[T]) cosines(m *measure[T], tall group[T], wide *stripe[T], dst asm.Strided[T]) {
	if wide.norms == nil {
		own := *wide
		own.group, own.norms = w.cosineFactors(m, wide.group, dense.Panels[T]{})
		wide = &own
	}
	tall, factors := w.cosineFactors(m, tall, dense.Panels[T]{})
	w.tiles(m, asm.Product, tall, wide, dst, false)
	asm.Normalize(dst, tall.len(), wide.len(), factors, wide.norms)
}

// cosineFactors returns a group, boosted if need be, and its factors. Its panels may be at hand.
func (w *walker[T]) cosineFactors(m *measure[T], g group[T], panels dense.Panels[T]) (group[T], []T) {
	norms := w.squaredNorms(m, g, panels)
	if w.boost(&g, norms) {
		norms = w.squaredNorms(m, g, dense.Panels[T]{})
	}
	asm.InvertNorms(norms)
	return g, norms
}

// nearEnds marks the squared norms that are near the ends of the range. Above the
// lower one, the terms that underflow lose less than 1/64 of a rounding between them.
func (w *walker[T]) nearEnds(norms []T) Hits {
	limits := precision.Of[T]()
	floor := min(64*float64(w.call.request.X.P)*limits.SmallestNormal, limits.SquaresFloor())
	return Outside(asm.Vector(norms), 1, len(norms), floor, 1/limits.SquaresFloor(), w.arena)
}

// boost gives each point whose squared norm is near the ends of the range a power
// of two that brings it back, which changes no cosine. It reports whether any got one.
// One power serves each end, for all numbers from the least to the largest.
func (w *walker[T]) boost(g *group[T], norms []T) bool {
	hits, needed := w.nearEnds(norms), false
	for _, i := range hits.Entries {
		if needed = norms[i] > 0 || norms[i] == 0 && !w.isZero(g.point(i)); needed {
			break
		}
	}
	if !needed {
		return false
	}
	boosted, floor := *g.side, precision.Of[T]().SquaresFloor()
	up, down := T(1/floor), T(floor)
	boosted.boosts, boosted.firstBoosted = scratch.Filled[T](w.arena, len(norms), 1), g.at.Start
	for _, i := range hits.Entries {
		if boosted.boosts[i] = down; norms[i] < 1 {
			boosted.boosts[i] = up
		}
	}
	g.side = &boosted
	return true
}

func (w *walker[T]) isZero(point group[T]) bool {
	for l, mark := 0, w.arena.Mark(); l < point.features; l += precision.Slab {
		slab := dense.Upto(point.features).Piece(l, precision.Slab)
		largest := asm.LargestAbs(point.rows(slab, w.arena).Row(0, slab.Len()))
		if w.arena.Release(mark); largest != 0 {
			return false
		}
	}
	return true
}

// scanCosines fills dst by scans, which find the norms on their way.
func (w *walker[T]) scanCosines(tall, wide group[T], dst asm.Strided[T]) {
	n := wide.len()
	own, sums := scratch.Matrix[T](w.arena, 2, 1), scratch.Matrix[T](w.arena, 2, n)
	for i := range tall.len() {
		query := tall.point(i)
		if w.scanSums(own, 2, query, query, asm.Product, nil); w.boost(&query, own.Row(1, 1)) {
			w.scanSums(own, 2, query, query, asm.Product, nil)
		}
		if w.scanSums(sums, 2, query, wide, asm.Product, nil); i == 0 && w.boost(&wide, sums.Row(1, n)) {
			w.scanSums(sums, 2, query, wide, asm.Product, nil)
		}
		asm.InvertNorms(own.Row(1, 1))
		asm.InvertNorms(sums.Row(1, n))
		asm.Normalize(sums, 1, n, own.Row(1, 1), sums.Row(1, n))
		copy(dst.Row(i, n), sums.Data)
	}
}
