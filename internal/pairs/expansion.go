package pairs

import (
	"math"
	"math/bits"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/points"
	"github.com/simdkern/simdkern/internal/precision"
	"github.com/simdkern/simdkern/internal/tune"
)

// Where subtractions take turns with the FMAs, ‖x‖²+‖y‖²−2x·y is twice as fast
// as Σ(x−y)², and elsewhere it may gain by crossing (crossed.go). But its error grows
// with the norms, so it is only a bound on the distance. A search filters by it.
// Other sinks take it where the bound is tight enough, and the rest of the entries are measured again.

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
	margin, ceiling := T((tile+norm)*limits.Roundoff()), T(math.Inf(1))
	if tune.Active.Pairs.Crosses {
		margin, ceiling = T(crossedRoundings(p, tile, norm)*limits.Roundoff()), crossedCeiling[T]()
		m.crossing = crossingWeights[T](c.arena)
	}
	if c.needs.Search.Sign != 0 {
		m.margin = margin
		return
	}
	failures, all := 0, dense.Upto(p)
	for draw := uint64(1); draw <= samplePairs && failures <= sampleFailures; draw++ {
		// Multiples of two irrationals cover the pairs evenly.
		i, _ := bits.Mul64(draw*0xc13fa9a902a6328f, uint64(c.rows.Len()))
		j, _ := bits.Mul64(draw*0x91e10da5c79e7b1c, uint64(c.cols.Len()))
		mark := c.arena.Mark()
		x, y := m.x.Point(c.rows.At(int(i)), all, c.arena), m.y.Point(c.cols.At(int(j)), all, c.arena)
		xx, yy := asm.SqNorm(x), asm.SqNorm(y)
		if !(asm.SqDist(x, y) > margin/T(limits.DistanceTolerance)*(xx+yy)+T(limits.SquaresFloor())) || max(xx, yy) > ceiling {
			failures++
		}
		c.arena.Release(mark)
	}
	if failures <= sampleFailures {
		m.margin = margin
	}
}

// An expansion is what the points of one side bring to their expanded distances.
type expansion[T asm.Float] struct {
	addends []T
	// For a sink that is no search: the squared norms, which bound the error, and the greatest of them.
	norms    []T
	greatest T
}

// from leaves out the first points.
func (e expansion[T]) from(i int) expansion[T] {
	return expansion[T]{e.addends[min(i, len(e.addends)):], e.norms[min(i, len(e.norms)):], e.greatest}
}

// expansionOf returns that of a group. For a search the addends are moved by the margin, so that it errs in each pair's favour.
func (w *walker[T]) expansionOf(m *measure[T], g group[T]) (e expansion[T]) {
	norms, limits := w.squaredNorms(m, g, dense.Panels[T]{}), precision.Of[T]()
	// A NaN rules nothing out, and is never taken for a distance.
	distrust := func(ceiling T) {
		for _, i := range Outside(asm.Vector(norms), 1, len(norms), 0, float64(ceiling), w.arena).Entries {
			norms[i] = T(math.NaN())
		}
	}
	if w.call.needs.Search.Sign == 0 {
		var peak [1]T
		asm.Least(asm.Rows, asm.Vector(norms), 1, len(norms), -1, peak[:])
		if m.crossing != nil && !(peak[0] <= crossedCeiling[T]()) {
			distrust(crossedCeiling[T]())
			peak[0] = T(math.NaN())
		}
		e.norms, e.greatest = norms, peak[0]
	} else {
		distrust(T(limits.Largest / 8)) // the sums may overflow
		toward := T(w.call.Toward())
		asm.Affine(asm.Vector(norms), asm.Vector(norms), 1, len(norms), 1-toward*m.margin, -toward*T(limits.SquaresFloor()), false)
	}
	if e.addends = norms; m.crossing != nil {
		e.addends = w.crossings(m, g)
		asm.Axpy(1, norms, e.addends)
	}
	return e
}

// expand fills dst, given the tall side's addends, and returns its least entry.
func (w *walker[T]) expand(m *measure[T], tall group[T], addends []T, wide *stripe[T], dst asm.Strided[T], stream bool) T {
	w.tile.RowNorms, w.tile.ColNorms = addends, wide.expansion.addends
	least := w.tiles(m, asm.Product, tall, wide, dst, stream)
	w.tile.RowNorms = nil
	return least
}

// expandGuarded fills dst with distances that are as accurate as promised.
func (w *walker[T]) expandGuarded(m *measure[T], r *region, tall group[T], wide *stripe[T], dst asm.Strided[T], stream bool) {
	limits, rows, cols := precision.Of[T](), tall.len(), wide.len()
	margin, floor := m.margin/T(limits.DistanceTolerance), T(limits.SquaresFloor())
	own := w.expansionOf(m, tall)
	// Most blocks show at a glance that all their entries are sure. The factor allows for the glance's own rounding.
	least, both := w.expand(m, tall, own.addends, wide, dst, stream), own.greatest+wide.expansion.greatest
	if w.doubted = !(both < T(limits.Largest/8) && least > 1.001*(margin*both+floor)); !w.doubted {
		return
	}
	hits := roomForHits[T](rows, cols, w.arena)
	for row, col := range hits[:asm.Doubts(dst, rows, cols, own.norms, wide.expansion.norms, margin, floor, hits)].Entries {
		pair := r.part(dense.Span{Start: row, End: row + 1}, dense.Span{Start: col, End: col + 1})
		x, y := tallAndWide(r.axis, pair.tall, pair.wide)
		if w.measureOneByOne(m, dst.From(row, col).Data[:1], x, y); w.call.Stopped() {
			return
		}
	}
}
