package points

import (
	"context"
	"math"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/pool"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/tune"
)

// MaxInTree is the most points that a tree can number.
const MaxInTree = 1<<pointBits - 1

// inTree returns the points as an index whose bound is a tree, if that suits them.
func (s *Set[T]) inTree() (Set[T], bool) {
	all := dense.Run(dense.Upto(s.N))
	if s.N == 0 || s.N > MaxInTree || s.P == 0 || s.P > tune.Active.Tree.MostFeatures {
		return *s, false
	}
	dimension := s.Dimension(all)
	if !tune.Active.Tree.SuitsIndex(s.N, s.P, dimension) {
		return *s, false
	}
	var planter Planter[T]
	_ = planter.Plant(context.Background(), s, all, nil) // only cancellation fails it
	tree := new(Tree[T])
	*tree = planter.Tree
	indexed := Listed(tree.Rows, &tree.Order)
	arena := scratch.Get()
	defer arena.Free()
	tree.Dimension, tree.extent = dimension, indexed.Extent(dense.Listed(&tree.Order), arena, func() bool { return false })
	indexed.index, indexed.places = &index[T]{tree: tree}, tree.places
	return indexed, true
}

// leafSizeFor keeps the boxes within the memory that an index promises.
func leafSizeFor(pointBytes int) int {
	if pointBytes <= 72 {
		return 16
	}
	return 32
}

// PlantingBytes returns the most memory that a [Planter] takes for each point.
func PlantingBytes(pointBytes int) int { return pointBytes + pointBytes/4 + 22 }

// A Planter builds trees, each in the memory of the one before.
//
// It sorts a key for each point, and moves the point only once, into its leaf.
// A key holds the point's number and, above that, its rounded feature. Rounding can
// put a point on the wrong side of a split, but the boxes are found from the points.
type Planter[T asm.Float] struct {
	Tree[T]
	keys []uint64

	ctx     context.Context
	set     *Set[T]
	at      dense.Places
	source  asm.Strided[T] // the points in their own order
	weights []T
	boxed   bool // the whole tree is wanted, and not only its order
}

const pointBits = 31

func numberIn(key uint64) int { return int(key & MaxInTree) }

// Plant builds the tree of a set's points at some ascending places, of which there is at least one.
// The weights of the features, if there are any, guide the splits. The result does not depend on the workers.
func (p *Planter[T]) Plant(ctx context.Context, s *Set[T], at dense.Places, weights []T) error {
	p.boxed, p.first = true, at.At(0)
	p.places = scratch.Resized(p.places, at.At(at.Len()-1)+1-p.first)
	for i := 0; i < len(p.places) && at.List != nil; i++ {
		p.places[i] = -1
	}
	return p.sort(ctx, s, at, weights)
}

// Arrange returns, in a new list, some places in an order that keeps near points together.
func (p *Planter[T]) Arrange(ctx context.Context, s *Set[T], at dense.Places, weights []T) ([]int, error) {
	p.boxed, p.Order = false, nil
	err := p.sort(ctx, s, at, weights)
	return p.Order, err
}

func (p *Planter[T]) sort(ctx context.Context, s *Set[T], at dense.Places, weights []T) error {
	n, inPlace := at.Len(), s.StorageAt(at) == InRows
	p.ctx, p.set, p.at, p.weights = ctx, s, at, weights
	p.LeafSize = leafSizeFor(s.P * asm.SizeOf[T]())
	p.Leaves = dense.CeilDiv(n, p.LeafSize)
	p.Order, p.keys, p.splits = scratch.Resize(p.Order, n), scratch.Resized(p.keys, n), scratch.Resized(p.splits, p.Leaves)
	if p.boxed {
		p.Boxes = scratch.Resize(p.Boxes, 4*p.Leaves*s.P)
	}
	if p.boxed || !inPlace {
		p.Rows = dense.Matrix[T]{Rows: n, Cols: s.P, Data: scratch.Resize(p.Rows.Data, n*s.P), Stride: s.P}
	}
	if p.source = p.Rows.Strided(); inPlace {
		p.source = s.Rows(at, dense.Upto(s.P), nil)
	}
	workers := pool.WorkersFor(tune.Active.Tree.PlantCycles(n, s.P))
	if err := p.number(workers, inPlace); err != nil {
		return err
	}
	// The top levels are split one after another, until there are subtrees enough for the workers.
	top := 1
	for ; 2*top <= p.Leaves && (top < 4*workers && workers > 1 || n/top > pointsPerTask); top *= 2 {
		if err := pool.Run(ctx, workers, top, pool.Func(func(task int) { p.split(top + task) })); err != nil {
			return err
		}
	}
	if err := pool.Run(ctx, workers, top, pool.Func(func(task int) { p.splitAll(top + task) })); err != nil {
		return err
	}
	if err := pool.Run(ctx, workers, top, pool.Func(func(task int) { p.settle(top + task) })); err != nil {
		return err
	}
	for node := top - 1; node > 0 && p.boxed; node-- {
		p.uniteBoxes(node)
	}
	return ctx.Err()
}

// pointsPerTask keeps a task short enough to be cancelled soon.
const pointsPerTask = 1 << 15

// number gives each point a key, with those that are not finite last. It copies the points unless they can be read in place.
func (p *Planter[T]) number(workers int, inPlace bool) error {
	const notFinite = 1 << pointBits
	all, features := dense.Upto(len(p.keys)), p.set.P
	err := pool.Run(p.ctx, workers, dense.CeilDiv(all.End, pointsPerTask), pool.Func(func(task int) {
		piece := all.Piece(task*pointsPerTask, pointsPerTask)
		for i := piece.Start; i < piece.End; i++ {
			point, spoiled := p.source.Row(i, features), T(0)
			if !inPlace {
				p.set.CopyFeatures(point, p.at.At(i), 0)
			}
			for _, v := range point {
				spoiled += v * 0
			}
			if p.keys[i] = uint64(i); spoiled != 0 {
				p.keys[i] |= notFinite
			}
		}
	}))
	p.Finite = partition(p.keys, notFinite)
	return err
}

func (p *Planter[T]) splitAll(node int) {
	if node < p.Leaves {
		p.split(node)
		p.splitAll(2 * node)
		p.splitAll(2*node + 1)
	}
}

// split shares a node's points between its children, by the feature in which they spread most.
func (p *Planter[T]) split(node int) {
	rows, middle := p.RowsOf(node), p.RowsOf(2*node).End
	if middle >= p.Finite {
		p.splits[node] = split[T]{value: T(math.Inf(1))}
		return
	}
	keys, middle := p.keys[rows.Start:min(rows.End, p.Finite)], middle-rows.Start
	feature, origin, scale := p.widest(keys, node)
	column, stride := p.source.Data[feature:], p.source.Stride
	for start := 0; start < len(keys) && (start == 0 || p.ctx.Err() == nil); start += 8 * pointsPerTask {
		stretch := keys[start:min(start+8*pointsPerTask, len(keys))]
		for i, key := range stretch {
			rounded := math.Float32bits(float32((column[numberIn(key)*stride] - origin) * scale))
			rounded ^= uint32(int32(rounded)>>31) | 1<<31 // the bits now have the order of the numbers
			stretch[i] = uint64(rounded)<<pointBits | key&MaxInTree
		}
	}
	splitAtRank(p.ctx, keys, middle)
	p.splits[node] = split[T]{column[numberIn(keys[middle])*stride], int32(feature)}
}

// widest returns the feature in which a sample of some points spreads most, and a map of it to about [0, 1].
func (p *Planter[T]) widest(keys []uint64, node int) (feature int, origin, scale T) {
	var room [64]int
	sample := room[:min(12+len(keys)/64, len(room), len(keys))]
	for i, step := 0, len(keys)/len(sample); i < len(sample); i++ {
		sample[i] = numberIn(keys[i*step]) * p.source.Stride
	}
	// If the sample is all one point, the features take turns.
	feature, scale = node%p.set.P, 1
	origin, most := p.source.Data[sample[0]+feature], 0.0
	for l := range p.set.P {
		column := p.source.Data[l:]
		first, sum, squares := column[sample[0]], 0.0, 0.0
		for _, at := range sample[1:] {
			d := float64(column[at] - first)
			sum, squares = sum+d, squares+d*d
		}
		spread := math.Sqrt(squares - sum*sum/float64(len(sample)))
		weighted := spread
		if p.weights != nil {
			weighted *= float64(p.weights[l])
		}
		if weighted > most {
			feature, origin, scale, most = l, first, T(1/spread), weighted
		}
	}
	if !(scale > 0 && float64(scale) <= math.MaxFloat64) {
		scale = 1
	}
	return feature, origin, scale
}

// settle writes the order of the points under a node and, for a whole tree, their rows and boxes.
func (p *Planter[T]) settle(node int) {
	rows, features := p.RowsOf(node), p.set.P
	order := p.Order[rows.Start:rows.End]
	for row, key := range p.keys[rows.Start:rows.End] {
		order[row] = p.at.At(numberIn(key))
	}
	if !p.boxed {
		return
	}
	to := p.Rows.Data[rows.Start*features:]
	if p.set.Storage() == InRows {
		dense.Gather(to, p.set.matrix.Strided(), order, features)
	} else {
		for row, i := range order {
			p.set.CopyFeatures(to[row*features:][:features], i, 0)
		}
	}
	for row, i := range order {
		p.places[i-p.first] = int32(rows.Start + row)
	}
	p.findBoxes(node)
}

func (p *Planter[T]) box(node int) (lows, highs []T) {
	features := p.set.P
	box := p.Boxes[2*features*node:][:2*features]
	return box[:features], box[features:]
}

func (p *Planter[T]) findBoxes(node int) {
	if node < p.Leaves {
		p.findBoxes(2 * node)
		p.findBoxes(2*node + 1)
		p.uniteBoxes(node)
		return
	}
	rows, features := p.RowsOf(node), p.set.P
	lows, highs := p.box(node)
	asm.Box(p.Rows.Strided().From(rows.Start, 0), rows.Len(), features, lows, highs)
}

func (p *Planter[T]) uniteBoxes(node int) {
	lows, highs := p.box(node)
	firstLows, firstHighs := p.box(2 * node)
	secondLows, secondHighs := p.box(2*node + 1)
	for l := range lows {
		lows[l], highs[l] = min(firstLows[l], secondLows[l]), max(firstHighs[l], secondHighs[l])
	}
}
