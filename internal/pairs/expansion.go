package pairs

import (
	"math"
	"math/bits"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/points"
	"github.com/simdkern/simdkern/internal/precision"
	"github.com/simdkern/simdkern/internal/scratch"
)

// Where subtractions take turns with the FMAs, ‖x‖²+‖y‖²−2x·y is twice as fast
// as Σ(x−y)². But its error grows with the norms, so it is only a bound on the
// distance. A search filters by it. Other sinks take it where the bound is tight
// enough, and the rest of the entries are measured again.

const (
	samplePairs = 256
	// At about this many loose bounds in the sample, measuring again costs what expanding saves.
	sampleFailures = 2
)

// surveyExpansion decides whether a measure is expanded. Unless the sink is a
// search, whose values are the same either way, a fixed sample of the pairs decides.
func (c *Call[T]) surveyExpansion(m *measure[T]) {
	if c.route.Bound != ExpansionBound || m.term != asm.SquaredDifference || !m.x.plain() {
		return
	}
	// A sum's error is at most its longest chain of roundings times the sum of
	// its terms' sizes, and for the product and the norms alike that is at most ‖x‖²+‖y‖².
	p, limits := m.x.P, precision.Of[T]()
	tile, norm := precision.Roundings[T](p, 1), precision.Roundings[T](p, asm.ShapeOf[T]().Lanes)
	if m.x.Storage() == points.InPanels || m.y.Storage() == points.InPanels {
		norm = tile
	}
	margin := T((tile + norm) * limits.Roundoff())
	if c.needs.Search.Sign != 0 {
		m.margin = margin
		return
	}
	failures, all := 0, dense.Upto(p)
	for draw := uint64(1); draw <= samplePairs && failures <= sampleFailures; draw++ {
		// Multiples of two irrationals cover the pairs evenly.
		i, _ := bits.Mul64(draw*0xc13fa9a902a6328f, uint64(c.rows.Len()))
		j, _ := bits.Mul64(draw*0x91e10da5c79e7b1c, uint64(m.y.N))
		mark := c.arena.Mark()
		x, y := m.x.Point(c.rows.At(int(i)), all, c.arena), m.y.Point(int(j), all, c.arena)
		if !(asm.SqDist(x, y) > margin/T(limits.DistanceTolerance)*(asm.Dot(x, x)+asm.Dot(y, y))+T(limits.SquaresFloor())) {
			failures++
		}
		c.arena.Release(mark)
	}
	if failures <= sampleFailures {
		m.margin = margin
	}
}

// expansionNorms returns the squared norms of a group. For a search they are
// moved by the margin, so that the expansion errs in each pair's favour.
func (w *walker[T]) expansionNorms(m *measure[T], g group[T]) []T {
	norms, limits := scratch.Take[T](w.arena, g.len()), precision.Of[T]()
	if g.storage() == points.InPanels {
		copy(norms, g.Packed().Norms[g.at.Start:])
	} else {
		w.scanSums(asm.Vector(norms), 1, group[T]{}, g, asm.SquaredDifference, nil)
	}
	if w.call.needs.Search.Sign == 0 {
		return norms
	}
	for _, i := range Outside(asm.Vector(norms), 1, len(norms), 0, limits.Largest/8, w.arena).Entries {
		norms[i] = T(math.NaN()) // its sums may overflow, and a NaN rules nothing out
	}
	toward := T(w.call.Toward())
	asm.Affine(asm.Vector(norms), asm.Vector(norms), 1, len(norms), 1-toward*m.margin, -toward*T(limits.SquaresFloor()), false)
	return norms
}

// expand fills dst, and returns the entries that are not finite, or not above the floor plus a margin times the norms.
func (w *walker[T]) expand(m *measure[T], tall group[T], wide *stripe[T], dst asm.Strided[T], margin, floor T) Hits {
	w.tiles(m, asm.Product, tall, wide, dst, false)
	rows, cols := tall.len(), wide.len()
	norms, hits := w.expansionNorms(m, tall), roomForHits[T](rows, cols, w.arena)
	return hits[:asm.Expand(dst, rows, cols, norms, wide.norms, margin, floor, hits)]
}

// expandGuarded fills dst with distances that are as accurate as promised.
func (w *walker[T]) expandGuarded(m *measure[T], r *region, tall group[T], wide *stripe[T], dst asm.Strided[T]) {
	limits := precision.Of[T]()
	for row, col := range w.expand(m, tall, wide, dst, m.margin/T(limits.DistanceTolerance), T(limits.SquaresFloor())).Entries {
		pair := r.part(dense.Span{Start: row, End: row + 1}, dense.Span{Start: col, End: col + 1})
		x, y := tallAndWide(r.axis, pair.tall, pair.wide)
		if w.measureOneByOne(m, dst.From(row, col).Data[:1], x, y); w.call.Stopped() {
			return
		}
	}
}
