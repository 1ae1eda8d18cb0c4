package pairs

import (
	"math"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/formula"
	"github.com/simdkern/simdkern/internal/points"
	"github.com/simdkern/simdkern/internal/pool"
	"github.com/simdkern/simdkern/internal/precision"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/tune"
)

// boxing is how a call is bounded by the boxes of a tree.
type boxing[T asm.Float] struct {
	used, refused bool
	// tree is Y's own, or that of the shard of Y which the call has planted last.
	tree *points.Tree[T]
	// order is that of all X, once a run has worked it out.
	order *[]int
	// toward is 1 if the near pairs matter, and −1 if the far ones do.
	toward int
	// homeDepth is that of the nodes that hold enough points to give a query its first cutoff.
	homeDepth int
	weights   []T
	slack     slack[T]
	// vanished is a score of the measure from which a sum's terms are 0, or else +Inf.
	vanished T
	// sorted is X in the order of the tree, if that holds all of it.
	sorted points.Set[T]

	penalty float64 // how much more a pair costs in a climb than without a tree
	trial   trial
	tried   bool
	longWay int // the points after which a climb is judged
}

// Boxed reports whether a planned call walks a tree. Its sinks then meet Y in no order, and X in bands of neighbours.
func (c *Call[T]) Boxed() bool { return c.boxes.used }

// MayBeBoxed reports whether the formula is a function of one distance, so that a tree might serve it.
func (c *Call[T]) MayBeBoxed() bool {
	m, y := &c.measures[0], &c.request.Y
	oneDistance := len(c.measures) == 1 && (m.Base == formula.SqDist || m.Base == formula.Manhattan)
	fits := 0 < y.P && y.P <= tune.Active.Tree.MostFeatures && y.N < asm.MaxPlaces
	return oneDistance && fits && !c.boxes.refused && (c.boxes.tree != nil || c.plantingCycles() < c.allCycles()/2)
}

func (c *Call[T]) allCycles() float64 {
	cycles := c.measures[0].cycles() + tune.Active.Cycles.Sift
	return float64(c.rows.Len()) * float64(c.cols.Len()) * cycles * float64(asm.SizeOf[T]()) / 64
}

// plantingCycles is the cost of sorting both sides.
func (c *Call[T]) plantingCycles() float64 {
	n := c.cols.Len()
	if !c.request.Gram {
		n += c.rows.Len()
	}
	return tune.Active.Tree.PlantCycles(n, c.request.Y.P)
}

// planBoxes decides whether the call walks a tree, and if so sets its route.
func (c *Call[T]) planBoxes(need *Needs) bool {
	if need.Horizon.Sign == 0 || c.rows.Len() == 0 || !c.MayBeBoxed() {
		return false
	}
	b, share := &c.boxes, 1.0
	if b.toward = need.Horizon.Sign * c.measureTrend(); b.toward == 0 || !c.findBestBias(need.Horizon.Sign) {
		return false
	}
	if c.keep != nil {
		share = keptShare(c.keep)
	}
	visits, pays := c.boxesPay(need, share)
	if !pays {
		return false
	}
	if b.tree == nil && c.keep != nil && len(c.keep) <= tune.Active.Where.LongestList {
		c.listColumns()
	}
	if b.tree == nil && c.cols.Len() == 0 || need.Search.Sign == 0 && !c.keptAreFinite() {
		c.cols = dense.Run(dense.Upto(c.request.Y.N))
		return false
	}
	c.mask, c.shuffled, b.used = maskFor(false, c.request.OffDiagonal), true, true
	if c.cols.List == nil {
		c.mask.keep = c.keep
	}
	c.readyBoxes(need)
	c.routeBoxes(need, visits)
	return true
}

// boxesPay estimates how many points each query meets in a tree, and reports
// whether that beats meeting all. It lets go of an index's tree if a new one is better.
func (c *Call[T]) boxesPay(need *Needs, share float64) (visits float64, pays bool) {
	t, b, y := &tune.Active.Tree, &c.boxes, &c.request.Y
	kept, planting, all := share*float64(y.N), c.plantingCycles()*share, c.allCycles()*share
	if b.tree != nil && share < 0.5 && planting < all/8 {
		b.tree = nil
	}
	dimension := float64(y.P)
	switch {
	case b.tree != nil:
		planting, dimension = 0, b.tree.Dimension
	case planting > all/2:
		return 0, false
	case all > 1e6*float64(y.P): // the estimate then costs next to nothing
		dimension = y.Dimension(c.cols)
	}
	wanted := float64(need.Search.Keeps)
	if need.Search.Keeps == 0 || c.rows.Len() >= t.Band {
		wanted += kept * c.shareWithin(c.typicalThreshold(need))
	}
	// The points that Where hides in an index's tree are met as well.
	if visits = t.Visits(wanted, dimension); b.tree != nil {
		visits = t.Visits(wanted/max(share, 1e-9), dimension)
	}
	switch b.penalty = t.Penalty; {
	case need.Search.Sign != 0:
		b.penalty = t.SearchPenalty(y.P)
	case need.Horizon.Vanishes && c.Symmetric():
		b.penalty *= 1.5 // the plain product would use each block twice
	}
	b.penalty *= max(t.FewQueries/float64(c.rows.Len()), 1)
	return visits, planting+all*b.penalty*visits/kept < all
}

// typicalThreshold returns the score of the measure up to which pairs matter to a typical line.
// For a ranking that is where they cannot be told from the best.
func (c *Call[T]) typicalThreshold(need *Needs) T {
	if need.Search.Keeps > 0 {
		return min(0, T(c.boxes.toward)*T(math.Inf(1)))
	}
	threshold := scratch.Filled(c.arena, 1, T(need.Horizon.Score))
	if need.Search.Sign != 0 {
		c.beforeBias(threshold)
	}
	c.thresholds(threshold, need.Horizon.Sign, c.boxes.toward, formula.Roughly, c.arena)
	return threshold[0]
}

// shareWithin estimates the share of the pairs whose score of the measure is within a threshold.
func (c *Call[T]) shareWithin(threshold T) float64 {
	m, features, within := &c.measures[0], dense.Upto(c.request.Y.P), 0
	queries, others := min(c.rows.Len(), 16), min(c.cols.Len(), 16)
	defer c.arena.Release(c.arena.Mark())
	sample, measures := scratch.Matrix[T](c.arena, others, features.End), scratch.Take[T](c.arena, others)
	for query := range queries {
		for draw := range others {
			m.y.CopyFeatures(sample.Row(draw, features.End), c.cols.At(dense.Drawn(100+query*others+draw, c.cols.Len())), 0)
		}
		asm.Scan(m.term, measures, m.x.Point(c.rows.At(dense.Drawn(query, c.rows.Len())), features, c.arena), sample, m.weights)
		for _, measure := range measures {
			if !(T(c.boxes.toward)*measure > threshold) {
				within++
			}
		}
	}
	// One pair of the sample may be near by chance.
	return float64(max(within-1, 0)) / float64(queries*others)
}

// keptAreFinite reports whether no point that counts could spoil a sum from afar.
func (c *Call[T]) keptAreFinite() bool {
	tree := c.boxes.tree
	if tree == nil {
		return c.request.Y.FirstNotFinite(c.cols, c.Stopped) == c.cols.Len()
	}
	for _, j := range tree.Order[tree.Finite:] {
		if c.keep == nil || c.keep[j] {
			return false
		}
	}
	return true
}

// Nearest returns the formula's value at distance 0, for a call that [Call.MayBeBoxed].
func (c *Call[T]) Nearest() float64 { return float64(c.valueAt(0)) }

func (c *Call[T]) valueAt(measure T) T {
	value, pass := scratch.Filled(c.arena, 1, measure), formula.Pass[T]{M: 1, N: 1, Arena: c.arena}
	pass.ApplyInPlace(c.program, value)
	return value[0]
}

// readyBoxes works out what every walk needs.
func (c *Call[T]) readyBoxes(need *Needs) {
	b, m, limits := &c.boxes, &c.measures[0], precision.Of[T]()
	if b.weights = m.weights; b.weights == nil {
		b.weights = scratch.Filled[T](c.arena, m.x.features, 1)
	}
	// A box's measure and that of a point in it are both within their roundings of the true ones.
	b.slack = slack[T]{T(2 * precision.Roundings[T](m.x.features, 1) * limits.Roundoff()), T(float64(m.x.features) * limits.SmallestNormal)}
	if b.vanished = T(math.Inf(1)); need.Horizon.Vanishes {
		// No threshold lies below the normal range. But terms that come out as 0 there add nothing anyway.
		faint := scratch.Filled(c.arena, 1, T(-4*limits.SmallestNormal))
		c.thresholds(faint, need.Horizon.Sign, b.toward, formula.Roughly, c.arena)
		if faint[0] < T(limits.Largest/4) && c.valueAt(1.5*faint[0]) == 0 {
			b.vanished = 2 * faint[0]
		}
	}
}

// routeBoxes gives each query a lane, and each task some bands against all of Y.
func (c *Call[T]) routeBoxes(need *Needs, visits float64) {
	t, r, n := &tune.Active.Tree, &c.route, c.rows.Len()
	*r = Route{Axis: asm.Columns, Slab: precision.Slab, Chunk: precision.Chunk, Rows: t.Rows, Cols: t.Stripe, YSize: max(c.cols.Len(), 1), Parts: 1}
	if need.Search.Sign == 0 || asm.ShapeOf[T]().Lanes >= t.WideLanes && !c.queriesLieApart() {
		r.Cols = t.WideStripe
	}
	switch {
	case need.Search.Sign == 0:
		r.Rows = t.SumRows
	case need.Search.Keeps == 0:
		r.Rows = t.MatchRows
	}
	lineCycles := visits * (c.Cycles() + need.Cycles) * float64(asm.SizeOf[T]()) / 32
	r.Band = min(t.Band, max(tune.Active.Pairs.ScratchBytes/need.LineBytes, 1))
	r.Band = min(r.Band, dense.RoundUp(n/16+1, r.Cols), dense.RoundUp(int(64*tune.Active.Grain/lineCycles)+1, r.Cols))
	r.XSize, r.XTasks, r.Workers = r.Band, dense.CeilDiv(n, r.Band), pool.WorkersFor(lineCycles*float64(n))
}

// queriesLieApart reports whether they are so few that neighbouring ones share hardly any leaves.
func (c *Call[T]) queriesLieApart() bool { return 8*c.rows.Len() < c.cols.Len() }

// useTree makes a tree the one that the call walks.
func (c *Call[T]) useTree(tree *points.Tree[T]) {
	wanted := float64(c.needs.Search.Keeps + 1)
	if c.mask.keep != nil {
		wanted *= 1.5 / max(keptShare(c.keep), 1e-3)
	}
	c.boxes.tree, c.boxes.homeDepth = tree, tree.Depth()
	for size := tree.LeafSize; float64(size) < wanted && c.boxes.homeDepth > 0; size *= 2 {
		c.boxes.homeDepth--
	}
}
