package pairs

import (
	"math/bits"
	"slices"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/formula"
	"github.com/simdkern/simdkern/internal/points"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/tune"
)

// A climb takes a stripe of queries through a tree together, one in each lane.
//
// It first visits each query's home, the node that it lies in, which gives the
// sink its first cutoffs. Then it searches the rest, nearest subtrees first. It
// tests many boxes at once, and copies the leaves that pass into one block, which
// goes through the tile, the maps and the sink like any other.
type climb[T asm.Float] struct {
	test  asm.BoxTest[T]
	homes []int // without repeats
	stack []int // of the nodes that are left, the nearest on top
	own   []int // the row of each query in the tree, or −1, if X is Y

	// The block: its points, their original indices, and the entries that pair a point with itself.
	rows     dense.Matrix[T]
	ids      []int
	set      points.Set[T]
	side     side[T]
	diagonal []int
	ownRows  dense.Span // holds all of own

	blocks, refreshed int // how many blocks the stripe has had, and had when its cutoffs were fetched
	visited           int // how many points it has met
	judged            bool
	apart             bool // the stripes lie so far apart that one does not leave the next one's leaves in the cache
}

// mostTests is how many nodes a round of tests has room for.
const mostTests = 64

// climbAll gives the sink the entries of a band that the boxes cannot rule out.
func (w *walker[T]) climbAll(x dense.Places) error {
	c, t, route := w.call, &w.climb, &w.call.route
	tree, features, width := c.boxes.tree, c.request.Y.P, dense.RoundUp(route.Cols, asm.ShapeOf[T]().Lanes)
	t.test = asm.BoxTest[T]{
		Manhattan: c.measures[0].Base == formula.Manhattan, Farthest: c.boxes.toward < 0, P: features, Weights: c.boxes.weights, Boxes: tree.Boxes,
		Queries: asm.Strided[T]{Data: scratch.Take[T](w.arena, features*width), Stride: width}, Cutoffs: scratch.Take[T](w.arena, width),
	}
	t.rows = dense.Matrix[T]{Rows: route.Rows, Cols: features, Data: scratch.Take[T](w.arena, route.Rows*features), Stride: features}
	list := func(room int) []int { return scratch.Take[int](w.arena, room)[:0] }
	t.ids, t.homes, t.own, t.diagonal = list(route.Rows), list(width), list(width), list(width)
	// Each round of tests takes its nodes at least one level down, and leaves four children of each at most.
	t.stack = list((4*tune.Active.Tree.Tests + 1) * (tree.Depth() + 2))
	t.apart = c.queriesLieApart()
	t.set = points.Listed(t.rows, &t.ids)
	t.side, w.leaves = side[T]{Set: &t.set, features: features}, &t.side
	for left, mark := 0, w.arena.Mark(); left < x.Len(); left += route.Cols {
		r := region{axis: asm.Columns, wide: x.Part(dense.Upto(x.Len()).Piece(left, route.Cols)), left: left}
		if err := w.climbWith(&r); err != nil || c.Stopped() {
			return err
		}
		w.arena.Release(mark)
	}
	return w.flushSurvivors()
}

// climbWith searches the tree for the stripe that is the wide side of a region.
func (w *walker[T]) climbWith(r *region) error {
	t := &w.climb
	w.prepareStripe(r)
	if w.findHomes(r); t.apart && len(t.homes) == 1 {
		w.call.boxes.tree.FetchAround(t.homes[0])
	}
	if err := w.collectAll(r, t.homes); err != nil {
		return err
	}
	if search := &w.call.needs.Search; search.Sign == 0 || search.Keeps > 0 {
		if err := w.deliverLeaves(r); err != nil {
			return err
		}
	}
	w.refreshCutoffs(r)
	t.stack = t.stack[:0]
	for up := bits.Len(uint(t.homes[0])) - 2; up >= 0; up-- {
		t.stack = append(t.stack, t.homes[0]>>up^1)
	}
	var room [mostTests]int
	for len(t.stack) > 0 && !w.call.failed.Load() {
		if t.refreshIsDue(&w.call.needs.Search) {
			w.refreshCutoffs(r)
		}
		if b := &w.call.boxes; b.trial != untried && !t.judged && t.visited > b.longWay+t.rows.Rows {
			if err := w.judge(r); err != nil {
				return err
			}
		}
		if err := w.collectAll(r, w.nextLeaves(room[:0])); err != nil {
			return err
		}
	}
	return w.deliverLeaves(r)
}

// findHomes lays out a stripe's queries for the tests of boxes, and finds their homes.
func (w *walker[T]) findHomes(r *region) {
	c, t, n := w.call, &w.climb, r.wide.Len()
	tree, panels := c.boxes.tree, w.stripes[0].panels
	for left := 0; left < n; left += panels.Stride {
		asm.Copy(t.test.Queries.From(0, left), panels.From(0, left).Strided, t.test.P, min(panels.Stride, n-left), false)
	}
	t.test.N, t.homes, t.own, t.ownRows, t.blocks = n, t.homes[:n], t.own[:0], dense.Span{Start: len(tree.Order)}, 0
	t.visited, t.judged = 0, false
	atHome := c.request.Gram && c.boxes.toward > 0
	for j := 0; j < n && c.request.Gram; j++ {
		row := r.wide.Start + j
		if r.wide.List != &tree.Order {
			row = tree.Place(r.wide.At(j))
		}
		if t.own = append(t.own, row); row < 0 {
			atHome = false
			continue
		}
		t.homes[j], t.ownRows = tree.LeafOf(row), dense.Span{Start: min(t.ownRows.Start, row), End: max(t.ownRows.End, row+1)}
	}
	if !atHome {
		tree.Descend(t.homes, t.test.Queries, c.boxes.toward < 0)
	}
	count := 0
	for _, leaf := range t.homes {
		if home := c.boxes.homeOf(leaf); !slices.Contains(t.homes[:count], home) {
			t.homes[count] = home
			count++
		}
	}
	t.homes = t.homes[:count]
}

// homeOf returns the node above a leaf that is large enough to be a home, which may be the leaf itself.
func (b *boxing[T]) homeOf(leaf int) int { return leaf >> max(bits.Len(uint(leaf))-1-b.homeDepth, 0) }

// nextLeaves tests the nodes on top of the stack. Of those that pass it puts back
// the grandchildren, and appends the leaves that are not in a home, the nearest first.
func (w *walker[T]) nextLeaves(leaves []int) []int {
	t, b := &w.climb, &w.call.boxes
	var room [mostTests]int
	rest, firstLeaf := max(len(t.stack)-min(tune.Active.Tree.Tests, mostTests), 0), b.tree.Leaves
	t.test.Nodes = t.stack[rest:]
	passed := room[:copy(room[:], t.test.Nodes[:asm.Reach(&t.test)])]
	stack := t.stack[:rest]
	for _, node := range passed {
		switch {
		case 2*node+1 < firstLeaf:
			stack = append(stack, 4*node, 4*node+1, 4*node+2, 4*node+3)
		case node < firstLeaf:
			stack = append(stack, 2*node, 2*node+1)
		case !slices.Contains(t.homes, b.homeOf(node)):
			leaves = append(leaves, node)
		}
	}
	t.stack = stack
	slices.Reverse(leaves)
	return leaves
}

// refreshIsDue reports whether the sink's cutoffs may have moved enough to be worth fetching.
func (t *climb[T]) refreshIsDue(search *Search) bool {
	switch {
	case search.Sign != 0 && search.Keeps == 0:
		return false
	case search.Filter == OnValues: // a threshold costs more than a block
		return t.blocks >= 16*t.refreshed+16
	}
	return t.blocks > t.refreshed
}

// refreshCutoffs sets those of the boxes from the sink's.
func (w *walker[T]) refreshCutoffs(r *region) {
	c, t, lines := w.call, &w.climb, r.lines()
	cutoffs := t.test.Cutoffs[:lines.Len()]
	switch t.refreshed = t.blocks; c.needs.Search.Filter {
	case OnMeasures:
		copy(cutoffs, w.intake.Cutoffs.Scores[lines.Start:])
	case BeforeMap:
		copy(cutoffs, w.intake.Cutoffs.Thresholds[lines.Start:])
	case OnValues:
		w.thresholdsOfValues(lines, cutoffs)
	}
	for j, cutoff := range cutoffs {
		cutoffs[j] = cutoff + (max(cutoff, -cutoff)*c.boxes.slack.relative + c.boxes.slack.absolute)
	}
}

// thresholdsOfValues sets out to the cutoffs on the measure of a sink that takes values.
func (w *walker[T]) thresholdsOfValues(lines dense.Span, out []T) {
	c := w.call
	if w.intake.Sum != nil {
		w.intake.Sum.Negligible(lines, out)
	} else {
		copy(out, w.intake.Cutoffs.Scores[lines.Start:])
	}
	c.beforeBias(out)
	c.thresholds(out, c.needs.Horizon.Sign, c.boxes.toward, formula.Roughly, w.arena)
	for j, threshold := range out {
		out[j] = min(threshold, c.boxes.vanished)
	}
}
