package pairs

import (
	"context"
	"sync/atomic"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/formula"
	"github.com/simdkern/simdkern/internal/points"
	"github.com/simdkern/simdkern/internal/pool"
	"github.com/simdkern/simdkern/internal/precision"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/tune"
)

// A Call is a valid request while it is being computed.
type Call[T asm.Float] struct {
	request   Request[T]
	ctx       context.Context
	rows      dense.Places   // the points of X that it covers
	firstLine int            // the number of the first of them, if the call takes its points in batches
	cols      dense.Places   // and those of Y
	arena     *scratch.Arena // lasts as long as the call
	failed    atomic.Bool    // a task has ended with an error or a panic

	program  *formula.Program
	room     formula.Room
	measures []measure[T]
	ranges   []formula.Range // of each measure

	keep     []bool // nil if every column counts
	kept     []int  // the list of cols, if they are those that keep leaves
	shuffled bool   // cols do not ascend
	bias     []T    // or nil
	bestBias T      // see [Call.findBestBias]

	boxes  boxing[T]
	coding callCoding[T]
	needs  Needs
	toward int // see [Call.Toward]
	route  Route
	mask   mask
	target Target[T]
}

// A Target is the matrix that a sink copies its blocks to. The driver computes them there where it can.
type Target[T asm.Float] struct {
	asm.Strided[T]
	Stream bool
}

var calls scratch.Recycler

// Begin starts a call, which the caller plans, runs and ends.
func Begin[T asm.Float](ctx context.Context, r *Request[T]) *Call[T] {
	return begin(ctx, r, dense.Run(dense.Upto(r.X.N)))
}

// Again begins a second call, for the points of X that have the given original indices, in ascending order.
func (c *Call[T]) Again(rows []int) *Call[T] {
	again := begin(c.ctx, &c.request, dense.Listed(&rows))
	again.boxes.tree = c.boxes.tree
	return again
}

func begin[T asm.Float](ctx context.Context, r *Request[T], rows dense.Places) *Call[T] {
	c := scratch.Reuse[T, Call[T]](&calls)
	c.request, c.ctx, c.rows, c.arena = *r, ctx, rows, scratch.Get()
	c.cols, c.boxes.tree = dense.Run(dense.Upto(r.Y.N)), r.Y.Tree()
	if r.Y.N > 0 {
		c.keep, c.bias = r.keep(), r.Biases.folded(func(a, b T) T { return a + b })
	}
	if r.X.N == 0 || r.Y.N == 0 {
		c.request.X.P, c.request.Y.P = 0, 0 // no feature is read, and there may be more than memory could hold
	}
	c.program = c.request.Formula.Program(&c.room)
	c.measures, c.ranges = scratch.Resized(c.measures, len(c.program.Measures)), scratch.Resized(c.ranges, len(c.program.Measures))
	c.program.Ranges(c.ranges, precision.Of[T](), c.request.X.P)
	for i := range c.measures {
		c.measures[i].prepare(c, i)
	}
	return c
}

// End lets go of the call.
func (c *Call[T]) End() {
	c.arena.Free()
	clear(c.measures)
	*c = Call[T]{measures: c.measures, ranges: c.ranges}
	scratch.Recycle[T](&calls, c)
}

// Stopped reports whether the call has been cancelled, or one of its tasks has failed.
func (c *Call[T]) Stopped() bool { return c.ctx.Err() != nil || c.failed.Load() }

// Dims returns how many points of X and of Y the call covers. Planning may lower the second.
func (c *Call[T]) Dims() (n, k int) { return c.rows.Len(), c.cols.Len() }

// Symmetric reports whether the call covers the whole of a symmetric matrix, but perhaps for its diagonal.
func (c *Call[T]) Symmetric() bool {
	return c.request.Gram && c.rows.List == nil && c.keep == nil && c.bias == nil && !c.boxes.used
}

// Program returns how the formula is computed.
func (c *Call[T]) Program() *formula.Program { return c.program }

// InOnePass reports whether one call of the tile can finish the first measure.
func (c *Call[T]) InOnePass() bool { return c.measures[0].inOnePass(precision.Chunk) }

// Cycles estimates the work of the measures and the maps, for 64 bytes of values.
func (c *Call[T]) Cycles() float64 {
	cycles := c.program.Cycles
	for i := range c.measures {
		cycles += c.measures[i].cycles()
	}
	return cycles
}

// PartsFor returns into how many parts Y may be cut, if each leaves so many numbers for each point of X.
func (c *Call[T]) PartsFor(numbers int) int {
	return max(tune.Active.Pairs.MergeLimit/max(c.rows.Len(), 1)/max(numbers, 1), 1)
}

// Aim gives the call a target, before it is planned.
func (c *Call[T]) Aim(target Target[T]) { c.target = target }

// Plan chooses the route for a sink.
func (c *Call[T]) Plan(need Needs) *Route {
	if c.needs = need; need.Search.Filter != OnValues {
		c.toward = need.Search.Sign * c.Trend()
	}
	if c.planBoxes(&c.needs) {
		return &c.route
	}
	c.chooseColumns(&need)
	shape := Shape{
		N: c.rows.Len(), K: c.cols.Len(), Size: asm.SizeOf[T](), Cycles: c.Cycles(), Slots: c.program.Slots, Scannable: true,
		X: c.request.X.StorageAt(c.rows), Y: c.request.Y.StorageAt(c.cols),
		Tile: asm.ShapeOf[T](), Table: &tune.Active, Workers: pool.WorkersFor,
	}
	if need.Search.Filter != OnValues {
		shape.Cycles -= c.program.Cycles
	}
	for i := range c.measures {
		m := &c.measures[i]
		shape.Features = max(shape.Features, m.x.features)
		shape.Scannable = shape.Scannable && m.Base != formula.Chord
		shape.Prepares = shape.Prepares || !m.packsPlainly()
		shape.Expandable = shape.Expandable || m.term == asm.SquaredDifference && m.x.plain()
		if m.panelsOf == i {
			shape.Packs++
		}
		if !m.y.plain() && shape.Y == points.InPanels {
			shape.Y = points.Strewn
		}
	}
	c.describeCodes(&shape, &need)
	c.route = Choose(&shape, &need)
	return &c.route
}
