package reduce

import (
	"context"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/formula"
	"github.com/simdkern/simdkern/internal/pairs"
	"github.com/simdkern/simdkern/internal/scratch"
)

// GradX sets each row of dst to the sum of the entries' derivatives by that row's point, with v as weights.
func GradX[T asm.Float](ctx context.Context, r *pairs.Request[T], dst asm.Strided[T], v []T) error {
	features := r.X.P
	if r.X.N == 0 || features == 0 {
		return ctx.Err()
	}
	d := differentiate(ctx, r, formula.ByPoint)
	defer d.end()
	need := d.needs()
	need.LineBytes, need.MaxParts = 16*features, d.PartsFor(features)
	d.Plan(need)
	return pairs.Run(d.Call, pointGradient[T]{differentiation: d, dst: dst, v: v, features: features}, &pointGradients)
}

var pointGradients scratch.Recycler

type pointGradient[T asm.Float] struct {
	*differentiation[T]
	dst      asm.Strided[T]
	v        []T
	features int
	totals   asm.Strided[float64] // a row for each feature, and a column for each line
}

func (s *pointGradient[T]) zeros(lines int, arena *scratch.Arena) asm.Strided[float64] {
	return asm.Strided[float64]{Data: scratch.Filled(arena, s.features*lines, 0.0), Stride: lines}
}

func (s *pointGradient[T]) Start(band *pairs.Band[T]) pairs.Intake[T] {
	s.totals = s.zeros(band.X.Len(), band.Arena)
	return pairs.Intake[T]{Blocks: s}
}

func (s *pointGradient[T]) Take(b *pairs.Block[T]) error {
	s.take(b, s)
	return nil
}

func (s *pointGradient[T]) addPatch(p patch[T]) bool {
	var room [usualSlots]asm.Strided[T]
	b, arena := p.block, p.block.Arena
	m, n := p.shape()
	lines, along := p.spans()
	v := pairs.RowsAt(asm.Strided[T]{Data: s.v, Stride: 1}, b.Y.Part(along), 1, arena).Data
	recent, slots := s.zeros(lines.Len(), arena), s.slots(p, asm.Strided[T]{}, nil, room[:])
	for which := range s.Slopes {
		slope, before := &s.Slopes[which], arena.Mark()
		weighted := slots[slope.Slot]
		if !s.Owns(which) {
			weighted = asm.Strided[T]{Data: scratch.Take[T](arena, m*n), Stride: n}
		}
		asm.ScaleLines(b.Axis.Other(), slots[slope.Slot], m, n, v, weighted)
		w := s.weigh(which, p, weighted, b.Axis)
		s.addSums(recent, &w, slope.Factor.Float())
		arena.Release(before)
	}
	totals := s.totals.From(0, b.Lines.Start+lines.Start)
	for features := range s.inSlabs(s.features) {
		if spoils(recent.From(features.Start, 0), totals.From(features.Start, 0), features.Len(), lines.Len()) {
			return false
		}
	}
	for features := range s.inSlabs(s.features) {
		to, from := totals.From(features.Start, 0), recent.From(features.Start, 0)
		m, n := dense.Flatten(to, from, features.Len(), lines.Len())
		asm.Add(to, to, from, m, n, false)
	}
	return true
}

func (s *pointGradient[T]) addSums(recent asm.Strided[float64], w *weighing[T], factor float64) {
	mark, lines := w.arena.Mark(), recent.Stride
	for features := range s.inSlabs(s.features) {
		sums, factors := w.sums(features)
		wide := asm.Strided[float64]{Data: scratch.Take[float64](w.arena, len(sums.Data)), Stride: lines}
		asm.Widen(wide, sums, 1, len(sums.Data))
		asm.ScaleLines(asm.Rows, wide, len(factors), lines, factors, wide)
		asm.Axpy(factor, wide.Data, recent.Data[features.Start*lines:])
		w.arena.Release(mark)
	}
}

func (s *pointGradient[T]) addPair(b *pairs.Block[T], i, j int, x, y []T) {
	sums := scratch.Filled(b.Arena, s.features, 0.0)
	formula.AddExactly(s.Gradient, sums, x, y, float64(s.v[b.Y.At(j)]))
	for l, sum := range sums {
		*s.totals.At(l, b.Lines.Start+i) += sum
	}
}

func (s *pointGradient[T]) Merge(other *pointGradient[T]) {
	addTimes(1, other.totals.Data, s.totals.Data)
}

func (s *pointGradient[T]) Finish(band *pairs.Band[T]) error {
	mark, lines := band.Arena.Mark(), band.X.Len()
	for features := range s.inSlabs(s.features) {
		rounded := asm.Strided[T]{Data: scratch.Take[T](band.Arena, features.Len()*lines), Stride: lines}
		asm.Narrow(rounded, s.totals.From(features.Start, 0), 1, len(rounded.Data))
		scatterLines(s.dst.From(0, features.Start), band, &pairs.Block[T]{Strided: rounded, M: features.Len(), N: lines, Axis: asm.Columns, Arena: band.Arena})
		band.Arena.Release(mark)
	}
	return nil
}
