package points

import (
	"math/bits"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
)

// A Tree is a copy of some points, sorted into nested boxes.
//
// Its shape follows from the number of points alone. The root is node 1, and
// node i has the children 2i and 2i+1. The nodes from Leaves on are the leaves.
// Each holds a run of LeafSize rows, but the last run may be shorter.
type Tree[T asm.Float] struct {
	Rows             dense.Matrix[T]
	Order            []int // the original index of each row
	Leaves, LeafSize int
	// Boxes are laid out as [asm.BoxTest] says. They leave out NaN.
	Boxes []T
	// Finite is how many rows have no NaN or infinity. They come first.
	Finite int
	// Dimension is the number of directions in which the points spread out, if the tree is an index's.
	Dimension float64

	first  int     // the least original index that it may hold
	places []int32 // the row of each original index from there on, or −1
	splits []split[T]
	extent Extent
}

// A split sends the points whose feature is below a value to a node's first child. Ties may lie on either side.
type split[T asm.Float] struct {
	value   T
	feature int32
}

// Tree returns that of an index, or nil.
func (s *Set[T]) Tree() *Tree[T] {
	if s.index == nil {
		return nil
	}
	return s.index.tree
}

// Place returns the row of the point that has an original index, or −1 if the tree does not hold it.
func (t *Tree[T]) Place(i int) int {
	if uint(i-t.first) >= uint(len(t.places)) {
		return -1
	}
	return int(t.places[i-t.first])
}

// Depth returns that of the deepest leaves, which hold the first rows. The other leaves lie one level higher.
func (t *Tree[T]) Depth() int { return bits.Len(uint(t.Leaves - 1)) }

// LeafOf returns the leaf that holds a row.
func (t *Tree[T]) LeafOf(row int) int {
	node := row>>bits.TrailingZeros(uint(t.LeafSize)) + 1<<t.Depth()
	if node >= 2*t.Leaves {
		node -= t.Leaves
	}
	return node
}

// RowsOf returns the rows under a node.
func (t *Tree[T]) RowsOf(node int) dense.Span {
	depth := t.Depth()
	down := depth + 1 - bits.Len(uint(node))
	// Below the higher leaves the deepest level is empty, and two of its places stand for one leaf.
	start := func(deepest int) int { return min(deepest, deepest/2+t.Leaves) - 1<<depth }
	return dense.Span{Start: start(node<<down) * t.LeafSize, End: min(start((node+1)<<down)*t.LeafSize, len(t.Order))}
}

// Descend sets each node to the leaf in whose cell a column of queries lies, or the one on the far side of every split.
func (t *Tree[T]) Descend(nodes []int, queries asm.Strided[T], far bool) {
	flip := 0
	if far {
		flip = 1
	}
	for j := range nodes {
		nodes[j] = 1
	}
	// The queries take each level together, so that their loads overlap.
	for range t.Depth() {
		for j, node := range nodes {
			if node < t.Leaves {
				s, side := t.splits[node], 0
				if *queries.At(int(s.feature), j) >= s.value {
					side = 1
				}
				nodes[j] = 2*node + (side ^ flip)
			}
		}
	}
}

// FetchAround asks for what a lone query in a node will most likely read: the boxes near it and on its way up, and the nearest rows.
func (t *Tree[T]) FetchAround(node int) {
	const nearBoxes, nearRows = 4, 2 // levels
	p := t.Rows.Cols
	if rows := t.RowsOf(max(node>>nearRows, 1)); rows.Len() <= t.LeafSize<<nearRows {
		asm.FetchLeaf(t.Rows.Data[rows.Start*p:rows.End*p], t.Order[rows.Start:rows.End])
	}
	for up := 0; up < 2*nearBoxes && node>>up > 1; up++ {
		count := 1 << max(nearBoxes-up, 1)
		first := node >> up &^ (count - 1)
		asm.FetchLeaf(t.Boxes[2*p*first:min(2*p*(first+count), len(t.Boxes))], nil)
	}
}

// Listed returns some rows as the points whose original indices are in a list.
// The set can be read only at runs of that very list.
func Listed[T asm.Float](rows dense.Matrix[T], list *[]int) Set[T] {
	set := Rows(rows)
	set.order = list
	return set
}
