package reduce

import (
	"context"
	"math"
	"unsafe"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/pairs"
	"github.com/simdkern/simdkern/internal/pool"
	"github.com/simdkern/simdkern/internal/tune"
)

// A ranking asks for each row's k best entries.
//
// If the formula has a trend, the sinks rank the measures and map only the k that
// they keep. That is right unless the map makes a kept entry tie with, or swap
// with, one that was not kept. Such a row is in doubt, and goes round again on
// its values. See [ranking.settle].
type ranking[T asm.Float] struct {
	index []int
	value []T
	pairs.Search

	// A list's cutoff lies so far above its worst score that the map can tell the two apart.
	stretch, slack T
	scoreSign      T
	// In the second round, these are the scores that each of the call's lines is known to reach, and then their thresholds.
	thresholds []T
}

// Rank writes each row's k best entries, best first: the smallest if sign is
// 1, the largest if it is −1. k is at most the request's candidates.
func Rank[T asm.Float](ctx context.Context, r *pairs.Request[T], index []int, value []T, k, sign int) error {
	if len(index) == 0 {
		return ctx.Err()
	}
	c := pairs.Begin(ctx, r)
	defer c.End()
	rank := ranking[T]{index: index, value: value, Search: pairs.Search{Sign: sign, Keeps: k}, scoreSign: T(sign)}
	if filters(c) && (c.IsPlain() || r.Y.N > 2*k) {
		rank.Filter, rank.scoreSign = pairs.OnMeasures, T(sign*c.Trend())
		rank.stretch, rank.slack = c.Window()
	}
	return c.PlanAndRun(func() error {
		if route := c.Plan(rank.needs(c)); rank.suitsLanes(route, r.Y.N, c.Boxed()) {
			return pairs.Run(c, laneLists[T]{ranking: rank}, &allLaneLists)
		}
		return pairs.Run(c, heaps[T]{ranking: rank}, &allHeaps)
	})
}

// filters reports whether a search had better filter on the measure.
func filters[T asm.Float](c *pairs.Call[T]) bool {
	n, k := c.Dims()
	cycles := float64(n) * float64(k) * c.Cycles() * float64(asm.SizeOf[T]()) / 64
	return (c.IsPlain() || cycles >= tune.Active.Search.FilterCycles) && c.Trend() != 0
}

func (r *ranking[T]) needs(c *pairs.Call[T]) pairs.Needs {
	t := &tune.Active
	n, k := c.Dims()
	rowCycles, heapCycles := float64(k)*c.Cycles()*float64(asm.SizeOf[T]())/64, float64(r.Keeps)*t.Search.FillCycles
	// Each part fills heaps of its own, so there are more than the workers need only if that hardly counts.
	parts := max(int(min(rowCycles/heapCycles/32, float64(t.Pairs.MergeLimit))), 2*pool.WorkersFor(float64(n)*rowCycles))
	return pairs.Needs{
		WholeRows: true, Rows: t.Pairs.LineRows, Cycles: t.Cycles.Sift + min(heapCycles/float64(k), t.Search.FillCycles/2), Search: r.Search,
		Horizon:   pairs.Horizon{Sign: r.Sign, Blank: math.NaN()},
		LineBytes: r.room() * int(unsafe.Sizeof(entry{})), MaxParts: max(min(parts, c.PartsFor(r.Keeps), k/r.Keeps/t.Search.Settled), 1),
	}
}

// room returns how many entries a line of [heaps] has. The very longest lists stay heaps, whose sorting can be cancelled.
func (r *ranking[T]) room() int {
	if tune.Active.Search.LongHeap <= r.Keeps && r.Keeps <= 8*stopEvery {
		return 2 * r.Keeps
	}
	return r.Keeps
}

// suitsLanes reports whether each point's best entries had better stay sorted in
// its lane than in a heap. An insertion then costs k steps, but serves a register's worth of points.
func (r *ranking[T]) suitsLanes(route *pairs.Route, columns int, boxed bool) bool {
	t := &tune.Active.Search
	lanes := asm.ShapeOf[T]().Lanes
	if boxed { // most entries that a tree leaves get into some list
		return r.Keeps <= tune.Active.Tree.ListPerLane*lanes
	}
	return route.Axis == asm.Columns && route.Bound == pairs.NoBound && columns < asm.MaxPlaces &&
		(r.Keeps == 1 || r.Keeps <= t.LongestList && route.YSize <= t.LaneColumns*lanes)
}

// cutoff returns the score above which nothing matters to a list with the given worst score.
func (r *ranking[T]) cutoff(worst T) T {
	if r.stretch == 0 {
		return worst
	}
	return worst + (max(worst, -worst)*r.stretch + r.slack)
}
