package kern

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/check"
	"github.com/simdkern/simdkern/internal/scratch"
)

// MergeSmallest takes in what [Pairs.Smallest] found in another shard of y, whose
// first point has the number offset, and keeps the k smallest of each row. The
// zero Neighbors is empty. If each search and merge asks for k, then shards
// in any order and grouping give exactly what one call on all the points gives.
//
// It reuses n's storage, and neither changes nor keeps the shard's. It panics with
// an error, and leaves n as it was, if the two have different numbers of rows.
func (n *Neighbors[T]) MergeSmallest(shard Neighbors[T], offset, k int) {
	check.Must("kern.Neighbors.MergeSmallest", n.merge(shard, offset, k, lowFirst))
}

// MergeLargest is MergeSmallest for the results of [Pairs.Largest].
func (n *Neighbors[T]) MergeLargest(shard Neighbors[T], offset, k int) {
	check.Must("kern.Neighbors.MergeLargest", n.merge(shard, offset, k, highFirst))
}

func (n *Neighbors[T]) merge(shard Neighbors[T], offset, k int, sign T) error {
	rows, err := n.validMerge(shard, offset, k)
	if err != nil {
		return err
	}
	old, storage := *n, *n
	k = min(k, old.K+shard.K)
	if reused(old.Index, rows*k).Overlaps(check.Span(shard.Index)) || reused(old.Value, rows*k).Overlaps(check.Span(shard.Value)) {
		storage = Neighbors[T]{}
	}
	*n = Neighbors[T]{k, scratch.Resize(storage.Index, rows*k), scratch.Resize(storage.Value, rows*k)}
	if rows == 0 {
		return nil
	}

	arena := scratch.Get()
	defer arena.Free()
	merged := ranking[T]{scratch.Take[int](arena, k), scratch.Take[T](arena, k)}
	for step := range rows {
		i := step
		if k > old.K { // rows that grow in place would overwrite those after them
			i = rows - 1 - step
		}
		merged.merge(old.ranking(i), shard.ranking(i), offset, sign)
		copy(n.Index[i*k:], merged.index)
		copy(n.Value[i*k:], merged.value)
	}
	return nil
}

// A ranking is one row of some Neighbors.
type ranking[T Float] struct {
	index []int
	value []T
}

func (n *Neighbors[T]) ranking(i int) ranking[T] {
	return ranking[T]{n.Index[i*n.K:][:n.K], n.Value[i*n.K:][:n.K]}
}

// merge fills r with the best of a and b, whose indices count from offset.
func (r ranking[T]) merge(a, b ranking[T], offset int, sign T) {
	i, j := 0, 0
	for at := range r.index {
		// Compare puts NaN below every number, so on negated scores the greater goes first and NaN last.
		if j == len(b.index) || i < len(a.index) && cmp.Or(cmp.Compare(-sign*a.value[i], -sign*b.value[j]), cmp.Compare(b.index[j]+offset, a.index[i])) >= 0 {
			r.index[at], r.value[at] = a.index[i], a.value[i]
			i++
		} else {
			r.index[at], r.value[at] = b.index[j]+offset, b.value[j]
			j++
		}
	}
}

// validMerge returns the number of rows in the result.
func (n *Neighbors[T]) validMerge(shard Neighbors[T], offset, k int) (int, error) {
	if n == nil {
		return 0, errNilReceiver
	}
	if err := cmp.Or(n.valid("the receiver"), shard.valid("the shard")); err != nil {
		return 0, err
	}
	switch {
	case k < 0:
		return 0, fmt.Errorf("k is %d", k)
	case offset < 0 || len(shard.Index) > 0 && slices.Max(shard.Index) > math.MaxInt-offset:
		return 0, fmt.Errorf("the offset is %d: it is negative, or makes an index overflow", offset)
	case n.K > 0 && shard.K > 0 && n.rows() != shard.rows():
		return 0, fmt.Errorf("the receiver has %d rows and the shard has %d; both must answer the same queries", n.rows(), shard.rows())
	}
	rows := max(n.rows(), shard.rows())
	return rows, check.Allocation(rows, min(k, n.K+shard.K), intBytes+asm.SizeOf[T]())
}

func (n *Neighbors[T]) rows() int { return len(n.Index) / max(n.K, 1) }

func (n *Neighbors[T]) valid(name string) error {
	if n.K < 0 || len(n.Index) != n.rows()*n.K || len(n.Value) != len(n.Index) {
		return fmt.Errorf("%s has %d indices and %d values, which are not rows of K = %d", name, len(n.Index), len(n.Value), n.K)
	}
	return nil
}
