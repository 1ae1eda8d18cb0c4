package reduce

import (
	"math"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/formula"
	"github.com/simdkern/simdkern/internal/pairs"
	"github.com/simdkern/simdkern/internal/points"
	"github.com/simdkern/simdkern/internal/precision"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/tune"
)

// This file is the last link of the chain rule: the derivative of a measure by a
// feature of the point or, for parameters, by the logarithm of that feature's scale.

// A scaling has, for each feature, what multiplies the points before the sums are taken and what multiplies the sums.
// If the measure has no length scales, all slabs have the same.
type scaling[T asm.Float] struct {
	*formula.Measure
	units       []T // nil for 1
	factors     []float64
	highs, lows []T // of a chord
}

func (d *differentiation[T]) scalingOf(which int) scaling[T] {
	s := scaling[T]{Measure: &d.Measures[which]}
	count := max(len(s.Scales), min(d.x.P, tune.Active.Gradient.Features))
	if s.Base == formula.Chord {
		s.highs, s.lows = d.HalfTurns(which)
	}
	if s.Scales != nil || s.Base == formula.Chord {
		s.units = scratch.Take[T](d.Lasting(), count)
	}
	s.factors = scratch.Take[float64](d.Lasting(), count)
	for l := range count {
		// A power of two keeps the differences exact, and their squares in range.
		scale, unit, limit := s.Scale(l), 1.0, precision.Of[T]().SquaresFloor()
		switch {
		case s.Base == formula.Chord:
			unit = 2 // the derivative of sin² a is sin 2a
		case s.Base == formula.Cosine:
			unit = 1 / scale
		case s.Scales != nil:
			unit = min(max(math.Ldexp(1, -math.Ilogb(scale)), limit), 1/limit)
		}
		rest := 1 / (scale * unit)
		byPoint := [...]float64{formula.Dot: -rest, formula.SqDist: 2 * rest, formula.Manhattan: 1, formula.Cosine: -1, formula.Chord: 1}
		byScale := [...]float64{formula.Dot: 2 * rest * rest, formula.SqDist: -2 * rest * rest, formula.Manhattan: -rest, formula.Cosine: 1, formula.Chord: -rest}
		if s.factors[l] = byScale[s.Base]; d.By == formula.ByPoint {
			s.factors[l] = byPoint[s.Base] / scale
		}
		if s.units != nil {
			s.units[l] = T(unit)
		}
	}
	return s
}

// first returns where the numbers for a slab of features start.
func (s *scaling[T]) first(features dense.Span) int { return min(features.Start, len(s.Scales)) }

// A flank is the points along one side of a patch.
type flank[T asm.Float] struct {
	set      *points.Set[T]
	at       dense.Places
	inverses []T // of their norms, for a cosine
}

// A weighing sums the derivatives of a measure along the lines of a patch, with the slopes as weights.
type weighing[T asm.Float] struct {
	*scaling[T]
	byScale    bool
	arena      *scratch.Arena
	axis       asm.Axis
	m, n       int
	slopes     asm.Strided[T]
	own, other flank[T]

	bent     asm.Strided[T] // for a cosine, the slopes times the measure
	bentSums []T
}

// weigh readies the sums of a slope, for each line along an axis.
func (d *differentiation[T]) weigh(which int, p patch[T], slopes asm.Strided[T], axis asm.Axis) weighing[T] {
	w := weighing[T]{scaling: &d.scalings[which], byScale: d.By == formula.ByParams, arena: p.block.Arena, axis: axis, slopes: slopes}
	w.m, w.n = p.shape()
	w.own.set, w.other.set = d.x, d.y
	if w.own.at, w.other.at = p.places(); axis != p.block.Axis {
		w.own, w.other = w.other, w.own
	}
	if w.Base == formula.Cosine {
		w.bent, w.bentSums = pairs.NewBlock[T](w.arena, w.m, w.n), scratch.Take[T](w.arena, w.own.at.Len())
		asm.Mul(w.bent, slopes, p.of(p.block.Measures[d.Slopes[which].Measure]), w.m, w.n, false)
		asm.Sum(axis, w.bent, w.m, w.n, w.bentSums)
		w.own.inverses, w.other.inverses = d.inverseNorms(&w, w.own), d.inverseNorms(&w, w.other)
	}
	return w
}

// inverseNorms are 0 for a zero vector, and NaN for one whose squares leave the range.
func (d *differentiation[T]) inverseNorms(w *weighing[T], f flank[T]) []T {
	n, floor := f.at.Len(), precision.Of[T]().SquaresFloor()
	norms, some := scratch.Filled[T](w.arena, n, 0), scratch.Take[T](w.arena, n)
	mark := w.arena.Mark()
	for features := range d.inSlabs(f.set.P) {
		asm.SumSquares(asm.Columns, w.columns(f, features), features.Len(), n, some)
		asm.Axpy(1, some, norms)
		w.arena.Release(mark)
	}
	for _, i := range pairs.Outside(asm.Vector(norms), 1, n, floor, 1/floor, w.arena).Entries {
		if norms[i] != 0 || f.set.Extent(f.at.Part(dense.Span{Start: i, End: i + 1}), w.arena, d.Stopped).Greatest != 0 {
			norms[i] = T(math.NaN())
		}
	}
	asm.InvertNorms(norms)
	return norms
}

// columns returns some features of a flank's points, scaled, a point a column.
func (w *weighing[T]) columns(f flank[T], features dense.Span) asm.Strided[T] {
	k, n := features.Len(), f.at.Len()
	columns := scratch.Matrix[T](w.arena, k, n)
	f.set.Columns(columns, f.at, features)
	if w.units != nil {
		asm.ScaleLines(asm.Rows, columns, k, n, w.units[w.first(features):], columns)
	}
	if f.inverses != nil {
		asm.ScaleLines(asm.Columns, columns, k, n, f.inverses, columns)
	}
	return columns
}

// sums returns a row for each of some features, with a number for each line, and the factor that each row has yet to take.
func (w *weighing[T]) sums(features dense.Span) (sums asm.Strided[T], factors []float64) {
	k, lines, first := features.Len(), w.own.at.Len(), w.first(features)
	own, other := w.columns(w.own, features), w.columns(w.other, features)
	sums = asm.Strided[T]{Data: scratch.Take[T](w.arena, k*lines), Stride: lines}
	switch w.Base {
	case formula.SqDist:
		asm.WeighDifferences(w.axis, w.slopes, w.m, w.n, k, own, other, sums, w.byScale)
	case formula.Manhattan:
		asm.WeighSigns(w.axis, w.slopes, w.m, w.n, k, own, other, sums, w.byScale)
	case formula.Chord:
		asm.WeighSines(w.axis, w.slopes, w.m, w.n, k, own, other, sums, w.highs[first:], w.lows[first:], w.byScale)
	default:
		w.products(sums, own, other, k, lines)
	}
	return sums, w.factors[first:][:k]
}

// products takes differences from the origin, which are minus the other points.
func (w *weighing[T]) products(sums, own, other asm.Strided[T], k, lines int) {
	origin := asm.Strided[T]{Data: scratch.Filled[T](w.arena, lines, 0)}
	asm.WeighDifferences(w.axis, w.slopes, w.m, w.n, k, origin, other, sums, false)
	if w.Base == formula.Dot {
		if w.byScale {
			asm.Mul(sums, sums, own, k, lines, false)
		}
		return
	}
	// For the cosine c of unit vectors a and b, the derivatives are (b − c·a)/‖x‖, and a·(c·a − 2b) + c·b².
	more := scratch.Matrix[T](w.arena, k, lines)
	asm.ScaleLines(asm.Columns, own, k, lines, w.bentSums, more)
	asm.Add(more, more, sums, k, lines, false)
	if !w.byScale {
		asm.ScaleLines(asm.Columns, more, k, lines, w.own.inverses, sums)
		return
	}
	asm.Add(more, more, sums, k, lines, false)
	asm.Mul(more, more, own, k, lines, false)
	asm.WeighDifferences(w.axis, w.bent, w.m, w.n, k, origin, other, sums, true)
	asm.Add(sums, sums, more, k, lines, false)
}
