package reduce

import (
	"context"
	"math"
	"slices"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/formula"
	"github.com/simdkern/simdkern/internal/pairs"
	"github.com/simdkern/simdkern/internal/points"
	"github.com/simdkern/simdkern/internal/precision"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/tune"
	"github.com/simdkern/simdkern/internal/vector"
)

// A gradient's sink takes the measures of a block, a patch at a time. The formula
// turns those into a slope for each pair, and the slopes weigh the pairs' features.
//
// That is done in the points' precision, and counts only if it comes out finite.
// Otherwise the patch is halved until the pairs that spoil it are found. Those are
// taken one by one, with an exponent that cannot overflow.

// A differentiation is what the sinks of one call share.
type differentiation[T asm.Float] struct {
	*pairs.Call[T]
	*formula.Gradient
	x, y     *points.Set[T]
	scalings []scaling[T] // for each slope
	deriver  formula.Deriver
}

var differentiations scratch.Recycler

func differentiate[T asm.Float](ctx context.Context, r *pairs.Request[T], by formula.Variable) *differentiation[T] {
	d := scratch.Reuse[T, differentiation[T]](&differentiations)
	d.Call = pairs.Begin(ctx, r)
	d.Gradient = d.Differentiate(by, &d.deriver)
	d.x, d.y = d.Points()
	d.scalings = scratch.Resized(d.scalings, len(d.Slopes))
	for i := range d.scalings {
		d.scalings[i] = d.scalingOf(d.Slopes[i].Measure)
	}
	return d
}

func (d *differentiation[T]) end() {
	d.End()
	clear(d.scalings)
	d.Call, d.Gradient, d.x, d.y = nil, nil, nil, nil
	scratch.Recycle[T](&differentiations, d)
}

func (d *differentiation[T]) needs() pairs.Needs {
	cycles := d.Gradient.Cycles - d.Program().Cycles + tune.Active.Cycles.Arithmetic + float64(len(d.Slopes)*d.x.P)
	return pairs.Needs{WholeRows: true, Measures: true, Ordered: true, Rows: tune.Active.Gradient.Rows, Cycles: cycles}
}

// A patch is a rectangle of a block.
type patch[T asm.Float] struct {
	block      *pairs.Block[T]
	rows, cols dense.Span
}

func (p patch[T]) shape() (m, n int) { return p.rows.Len(), p.cols.Len() }

// of returns the patch's part of a matrix that covers the block.
func (p patch[T]) of(m asm.Strided[T]) asm.Strided[T] { return m.From(p.rows.Start, p.cols.Start) }

// spans returns which of the block's points of X and of Y the patch covers.
func (p patch[T]) spans() (x, y dense.Span) {
	if p.block.Axis == asm.Columns {
		return p.cols, p.rows
	}
	return p.rows, p.cols
}

func (p patch[T]) places() (x, y dense.Places) {
	lines, along := p.spans()
	return p.block.X.Part(lines), p.block.Y.Part(along)
}

// halves cuts the longer side. Columns stay in whole registers while they can.
func (p patch[T]) halves() (first, second patch[T]) {
	first, second = p, p
	m, n := p.shape()
	if m >= n || m > precision.Chunk {
		first.rows.End = p.rows.Start + m/2
		second.rows.Start = first.rows.End
		return first, second
	}
	half := n / 2
	if panel := asm.ShapeOf[T]().Panel; n > panel {
		half = dense.RoundUp(half, panel)
	}
	first.cols.End, second.cols.Start = p.cols.Start+half, p.cols.Start+half
	return first, second
}

// A gradientSink has two ways to add pairs to its totals.
type gradientSink[T asm.Float] interface {
	// addPatch reports whether it has done so.
	addPatch(p patch[T]) bool
	// addPair takes the points, and their numbers within the block.
	addPair(b *pairs.Block[T], i, j int, x, y []T)
}

func (d *differentiation[T]) take(b *pairs.Block[T], sink gradientSink[T]) {
	for which, measures := range b.Measures {
		for _, stray := range b.Strays(which) {
			if !stray.Measure.IsZero() {
				*measures.At(stray.Row, stray.Col) = T(math.NaN())
			}
		}
	}
	d.add(patch[T]{b, dense.Upto(b.M), dense.Upto(b.N)}, sink)
}

func (d *differentiation[T]) add(p patch[T], sink gradientSink[T]) {
	m, n := p.shape()
	arena, t := p.block.Arena, &tune.Active.Gradient
	// With few enough rows, no register sums more than a chunk.
	room := min(t.PatchBytes, tune.Active.Pairs.ScratchBytes/d.Slots) / asm.SizeOf[T]()
	if m <= precision.Chunk && m*n <= max(room, t.FewPairs) {
		mark := arena.Mark()
		added := sink.addPatch(p)
		if arena.Release(mark); added || d.Stopped() {
			return
		}
	}
	if m*n <= t.FewPairs {
		d.addOneByOne(p, sink)
		return
	}
	first, second := p.halves()
	if d.add(first, sink); !d.Stopped() {
		d.add(second, sink)
	}
}

func (d *differentiation[T]) addOneByOne(p patch[T], sink gradientSink[T]) {
	b, all := p.block, dense.Upto(d.x.P)
	lines, along := p.spans()
	for i := lines.Start; i < lines.End; i++ {
		for j, mark := along.Start, b.Arena.Mark(); j < along.End && !d.Stopped(); j++ {
			var x, y []T
			if all.End > 0 {
				x, y = d.x.Point(b.X.At(i), all, b.Arena), d.y.Point(b.Y.At(j), all, b.Arena)
			}
			sink.addPair(b, i, j, x, y)
			b.Arena.Release(mark)
		}
	}
}

// slots runs the formula's part of the chain rule on a patch. It may use room to list the slots.
func (d *differentiation[T]) slots(p patch[T], weights asm.Strided[T], params []float64, room []asm.Strided[T]) []asm.Strided[T] {
	slots := slices.Grow(room[:0], d.Slots)[:d.Slots]
	for i, measures := range p.block.Measures {
		slots[i] = p.of(measures)
	}
	slots[d.WeightSlot()] = weights
	pass := formula.Pass[T]{M: p.rows.Len(), N: p.cols.Len(), Arena: p.block.Arena}
	pass.Differentiate(d.Gradient, slots, params)
	return slots
}

// usualSlots is how many can be listed without an allocation.
const usualSlots = 32

// spoils reports whether some sums have a NaN or an infinity where their totals have none yet.
func spoils(sums, totals asm.Strided[float64], m, n int) bool {
	finite := func(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
	var all [1]float64
	if asm.Sum(asm.Rows, sums, 1, m*n, all[:]); finite(all[0]) {
		return false
	}
	for i := range m {
		for j, sum := range sums.Row(i, n) {
			if !finite(sum) && finite(*totals.At(i, j)) {
				return true
			}
		}
	}
	return false
}

// addTimes is Axpy for slices of any length.
func addTimes(factor float64, x, y []float64) {
	for at := 0; at < len(x); at += vector.Chunk {
		asm.Axpy(factor, x[at:min(at+vector.Chunk, len(x))], y[at:])
	}
}

// inSlabs yields the features in the pieces that are worked on at once, until the call stops.
func (d *differentiation[T]) inSlabs(features int) func(yield func(dense.Span) bool) {
	return func(yield func(dense.Span) bool) {
		for l, size := 0, tune.Active.Gradient.Features; l < features && (l == 0 || !d.Stopped()); l += size {
			if !yield(dense.Upto(features).Piece(l, size)) {
				return
			}
		}
	}
}
