package reduce

import (
	"context"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/formula"
	"github.com/simdkern/simdkern/internal/pairs"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/tune"
)

// GradParams sets dst to the weighted sum of the entries' derivatives by each parameter.
func GradParams[T asm.Float](ctx context.Context, r *pairs.Request[T], dst []float64, w asm.Strided[T]) error {
	if r.X.N == 0 || r.Y.N == 0 || len(dst) == 0 {
		scratch.Fill(dst, 0)
		return ctx.Err()
	}
	d := differentiate(ctx, r, formula.ByParams)
	defer d.end()
	need := d.needs()
	need.Triangle, need.MaxParts = d.Symmetric(), max(tune.Active.Pairs.MergeLimit/tune.ManyCores/len(dst), 1)
	sink := paramsGradient[T]{differentiation: d, weights: weights[T]{w, r.Upper, need.Triangle}, count: len(dst)}
	// The bands are added in their own order, whichever finishes first.
	bands := d.Plan(need).Bands()
	sink.bands = asm.Strided[float64]{Data: scratch.Filled(d.Lasting(), bands*len(dst), 0.0), Stride: len(dst)}
	if err := pairs.Run(d.Call, sink, &paramsGradients); err != nil {
		return err
	}
	scratch.Fill(dst, 0)
	for band := range bands {
		addTimes(sink.weights.factor(), sink.bands.Row(band, len(dst)), dst)
	}
	return nil
}

var paramsGradients scratch.Recycler

type paramsGradient[T asm.Float] struct {
	*differentiation[T]
	weights weights[T]
	count   int
	bands   asm.Strided[float64] // a row of totals for each
	totals  []float64
}

func (s *paramsGradient[T]) Start(band *pairs.Band[T]) pairs.Intake[T] {
	s.totals = scratch.Filled(band.Arena, s.count, 0.0)
	return pairs.Intake[T]{Blocks: s}
}

func (s *paramsGradient[T]) Take(b *pairs.Block[T]) error {
	s.take(b, s)
	return nil
}

func (s *paramsGradient[T]) addPatch(p patch[T]) bool {
	var room [usualSlots]asm.Strided[T]
	arena, axis := p.block.Arena, asm.Columns
	if m, n := p.shape(); m < min(n, tune.Active.Gradient.FewRows) || n < min(m, asm.ShapeOf[T]().Lanes) {
		axis = asm.Rows
	}
	recent, byFeature := scratch.Filled(arena, s.count, 0.0), scratch.Take[T](arena, tune.Active.Gradient.Features)
	slots := s.slots(p, s.weights.of(p), recent, room[:])
	for which := range s.Slopes {
		slope, before := &s.Slopes[which], arena.Mark()
		w := s.weigh(which, p, slots[slope.Slot], axis)
		mark, common := arena.Mark(), slope.Factor.Float()
		for features := range s.inSlabs(s.x.P) {
			sums, factors := w.sums(features)
			asm.Sum(asm.Rows, sums, len(factors), sums.Stride, byFeature)
			for l, factor := range factors {
				slope.AddToScales(recent, features.Start+l, float64(byFeature[l])*factor*common)
			}
			arena.Release(mark)
		}
		arena.Release(before)
	}
	for some := range s.inSlabs(s.count) {
		if spoils(asm.Vector(recent[some.Start:]), asm.Vector(s.totals[some.Start:]), 1, some.Len()) {
			return false
		}
	}
	addTimes(1, recent, s.totals)
	return true
}

func (s *paramsGradient[T]) addPair(b *pairs.Block[T], i, j int, x, y []T) {
	formula.AddExactly(s.Gradient, s.totals, x, y, s.weights.at(b.X.At(i), b.Y.At(j)))
}

func (s *paramsGradient[T]) Merge(other *paramsGradient[T]) { addTimes(1, other.totals, s.totals) }

func (s *paramsGradient[T]) Finish(band *pairs.Band[T]) error {
	scratch.Copy(s.bands.Row(band.Number(), s.count), s.totals)
	return nil
}

// weights say how much each pair counts that the driver hands over.
type weights[T asm.Float] struct {
	asm.Strided[T]
	upper  bool // only that triangle may be read
	folded bool // each pair above the diagonal stands for its mirror image too
}

// factor is what all the weights leave out, so that a symmetric matrix can be read where it lies.
func (w *weights[T]) factor() float64 {
	if w.upper && w.folded {
		return 2
	}
	return 1
}

func (w *weights[T]) at(i, j int) float64 {
	switch {
	case i == j:
		return float64(*w.At(i, i)) / w.factor()
	case w.upper:
		return float64(*w.At(min(i, j), max(i, j)))
	case w.folded:
		return float64(*w.At(i, j)) + float64(*w.At(j, i))
	}
	return float64(*w.At(i, j))
}

// of returns the weights of a patch, in its shape.
func (w *weights[T]) of(p patch[T]) asm.Strided[T] {
	m, n := p.shape()
	x, y := p.places()
	axis, runs, above := p.block.Axis, x.List == nil && y.List == nil, x.End <= y.Start
	if runs && axis == asm.Rows && (w.upper && above || !w.upper && !w.folded) {
		return w.From(x.Start, y.Start)
	}
	block := asm.Strided[T]{Data: scratch.Take[T](p.block.Arena, m*n), Stride: n}
	switch {
	case w.folded: // the driver walks a triangle by rows, in the points' own order
		if w.upper {
			asm.Copy(block, w.From(x.Start, y.Start), m, n, false)
		} else {
			asm.Transpose(block, w.From(y.Start, x.Start), n, m)
			asm.Add(block, block, w.From(x.Start, y.Start), m, n, false)
		}
		if !above { // nothing lies below the diagonal, so it can only touch this corner
			*block.At(m-1, 0) = T(w.at(y.Start, y.Start))
		}
	case runs && !w.upper:
		asm.Transpose(block, w.From(x.Start, y.Start), n, m)
	default:
		w.gather(dense.Operand[T]{Strided: block, Transposed: axis == asm.Columns}, x, y.Spell(scratch.Take[int](p.block.Arena, y.Len())))
	}
	return block
}

// gather copies weights that are not folded.
func (w *weights[T]) gather(dst dense.Operand[T], x dense.Places, y []int) {
	rows, step := dst.Steps()
	for line := range x.Len() {
		i, out, data, stride := x.At(line), rows.From(line, 0).Data, w.Data, w.Stride
		for at, j := range y {
			from := i*stride + j
			if w.upper && j < i {
				from = j*stride + i
			}
			out[at*step] = data[from]
		}
	}
}
