package reduce

import (
	"math"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/pairs"
	"github.com/simdkern/simdkern/internal/points"
	"github.com/simdkern/simdkern/internal/precision"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/tune"
)

var softmaxProducts scratch.Recycler

// A softmaxProduct is a product whose sums are in units of each line's running peak.
//
// Those sums can overflow where their mean would not. Such lines go round again,
// under their final peak and with weights that add up to at most ½.
type softmaxProduct[T asm.Float] struct {
	product[T]
	weights peakSums

	// For the second round, these hold a number for each of the call's lines, and then of the band's.
	finalPeaks []float64
	shrink     []T
}

func (s softmaxProduct[T]) run(c *pairs.Call[T]) error {
	need := productNeeds(c, s.v.Cols)
	need.Cycles += tune.Active.Cycles.ExpSum
	s.axis = c.Plan(need).Axis
	return pairs.Run(c, s, &softmaxProducts)
}

func (s *softmaxProduct[T]) Start(band *pairs.Band[T]) pairs.Intake[T] {
	s.product.Start(band)
	s.weights, s.owed = newPeakSums(band.Arena, band.X.Len()), scratch.Filled(band.Arena, band.X.Len(), 1.0)
	if s.shrink != nil {
		copy(s.weights.peaks, s.finalPeaks[band.Lines.Start:])
		s.weights.begun = true
		s.shrink = s.shrink[band.Lines.Start:band.Lines.End]
	}
	return pairs.Intake[T]{Blocks: s}
}

func (s *softmaxProduct[T]) Take(b *pairs.Block[T]) error {
	perLine, raised := scratch.Filled[T](b.Arena, b.Lines.Len(), 1), false
	peaks := raiseFor(&s.weights, b, func(line int, factor float64) {
		perLine[line-b.Lines.Start], s.owed[line], raised = T(factor), s.owed[line]*factor, true
	})
	if raised {
		recent := s.recent.From(s.axis.Orient(b.Lines.Start, 0))
		m, n := s.axis.Orient(len(perLine), s.v.Cols)
		asm.ScaleLines(s.axis, recent, m, n, perLine, recent)
	}
	asm.ExpSum(b.Axis, b.Strided, b.M, b.N, peaks, b.Strided, perLine, &asm.Errand[T]{Ahead: b.Strided})
	addTo(s.weights.tails, b, perLine)
	if s.shrink != nil {
		asm.ScaleLines(b.Axis, b.Strided, b.M, b.N, s.shrink[b.Lines.Start:], b.Strided)
	}
	return s.product.Take(b)
}

func (s *softmaxProduct[T]) Merge(other *softmaxProduct[T]) {
	s.flushAll()
	other.flushAll()
	for line := range s.owed {
		s.owed[line], other.owed[line] = s.weights.merge(line, &other.weights)
	}
	s.product.Merge(&other.product)
}

func (s *softmaxProduct[T]) Finish(band *pairs.Band[T]) error {
	if s.totalled || s.shrink != nil {
		s.flushAll()
		divideLines(s.axis, s.totals, s.m, s.n, s.weights.tails, band.Arena)
	} else {
		divideLines(s.axis, s.recent, s.m, s.n, s.weights.tails, band.Arena)
	}
	if s.shrink != nil {
		s.unshrink()
		s.write(band)
		return nil
	}
	s.write(band)
	return s.redoOverflows(band)
}

func divideLines[T asm.Float](axis asm.Axis, sums asm.Strided[T], m, n int, weights []float64, arena *scratch.Arena) {
	factors := scratch.Take[T](arena, len(weights))
	for line, weight := range weights {
		factors[line] = T(1 / weight)
	}
	asm.ScaleLines(axis, sums, m, n, factors, sums)
}

// unshrink finishes the second round. A mean of finite numbers stays finite, however it rounds.
func (s *softmaxProduct[T]) unshrink() {
	largest := precision.Of[T]().Largest
	for line, shrink := range s.shrink {
		for col := range s.v.Cols {
			if total := s.totals.At(s.axis.Orient(line, col)); !math.IsInf(*total, 0) {
				*total = max(-largest, min(*total/float64(shrink), largest))
			}
		}
	}
}

// redoOverflows finds the lines whose results are not finite although their weights are, if v is large enough to be why.
func (s *softmaxProduct[T]) redoOverflows(band *pairs.Band[T]) error {
	largest := precision.Of[T]().Largest
	hits := pairs.Outside(s.recent, s.m, s.n, -largest, largest, band.Arena)
	if len(hits) == 0 {
		return nil
	}
	v := points.Rows(s.v)
	if v.Extent(dense.Run(dense.Upto(v.N)), band.Arena, band.Stopped).Greatest < largest/2/float64(v.N) {
		return nil
	}
	overflowed := make([]bool, band.X.Len())
	for row, col := range hits.Entries {
		overflowed[s.axis.Lines(row, col)] = true
	}
	var rows []int
	again := softmaxProduct[T]{product: product[T]{dst: s.dst, v: s.v}}
	for line, weight := range s.weights.tails {
		if _, exponent := math.Frexp(weight); overflowed[line] && weight > 0 {
			rows, again.finalPeaks = append(rows, band.X.At(line)), append(again.finalPeaks, s.weights.peaks[line])
			again.shrink = append(again.shrink, T(math.Ldexp(0.5, -exponent)))
		}
	}
	if rows == nil {
		return nil
	}
	c := band.Again(rows)
	defer c.End()
	return again.run(c)
}
