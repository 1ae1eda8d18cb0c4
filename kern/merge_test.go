package kern_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/internal/oracle"
	"github.com/simdkern/simdkern/kern"
)

func sameNeighbors[T kern.Float](a, b kern.Neighbors[T]) bool {
	return a.K == b.K && slices.Equal(a.Index, b.Index) && oracle.SameBits(a.Value, b.Value)
}

func TestMergedShardsAreOneCall(t *testing.T) {
	backends.Both(t, testMergedShards[float64], testMergedShards[float32])
}

// The points have many ties, both zeros, infinities and NaNs. The shards, some of them empty, merge in a random tree.
func testMergedShards[T kern.Float](t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	features := []float64{0, math.Copysign(0, -1), 1, 1, -1, 2, 0.1, 0.7, math.Inf(1), math.NaN()}
	draw := func(n int) kern.Matrix[T] {
		m := kern.New[T](n, 2)
		for i := range m.Data {
			m.Data[i] = T(features[r.IntN(len(features))])
		}
		return m
	}
	for trial := range either(testing.Short(), 600, 30) {
		search, merge := kern.Pairs[T].Smallest, (*kern.Neighbors[T]).MergeSmallest
		if trial%2 == 1 {
			search, merge = kern.Pairs[T].Largest, (*kern.Neighbors[T]).MergeLargest
		}
		kernel := []kern.Kernel{kern.Linear(), kern.Dist(), kern.RBF(400)}[trial%3]
		x, y, k := draw(r.IntN(5)), draw(r.IntN(40)), r.IntN(30)
		var over func(start, end int) kern.Neighbors[T]
		over = func(start, end int) (best kern.Neighbors[T]) {
			if end-start < 4 || r.IntN(5) == 0 {
				return search(kern.Pairwise(kernel, x, y.Slice(start, end, 0, 2)), k)
			}
			// Spare room makes the rows grow in place.
			best = kern.Neighbors[T]{Index: make([]int, 0, r.IntN(150)), Value: make([]T, 0, r.IntN(150))}
			cuts := []int{start, start + r.IntN(end-start), end}
			for _, part := range r.Perm(2) {
				merge(&best, over(cuts[part], cuts[part+1]), cuts[part]-start, k)
			}
			return best
		}
		got := over(0, y.Rows)
		if want := search(kern.Pairwise(kernel, x, y), k); !sameNeighbors(got, want) {
			t.Fatalf("trial %d: got %v, want %v", trial, got, want)
		}
		merge(&got, kern.Neighbors[T]{}, 0, k/2)
		if want := search(kern.Pairwise(kernel, x, y), k/2); !sameNeighbors(got, want) {
			t.Fatalf("trial %d: cut to %v, want %v", trial, got, want)
		}
	}
}

func twoRows() kern.Neighbors[float64] {
	return kern.Neighbors[float64]{K: 2, Index: []int{1, 0, 0, 2}, Value: []float64{1, 2, 3, 4}}
}

func TestMergeLeavesTheShardAlone(t *testing.T) {
	var fresh kern.Neighbors[float64]
	shard := twoRows()
	fresh.MergeSmallest(shard, 0, 2)
	clear(fresh.Value)
	alias := shard
	alias.MergeSmallest(shard, 10, 2)
	if got := fmt.Sprint(alias); got != "{2 [1 11 0 10] [1 1 3 3]}" || !sameNeighbors(shard, twoRows()) {
		t.Errorf("got %s, and the shard is now %v", got, shard)
	}
}

func TestMergeRefusals(t *testing.T) {
	type neighbors = kern.Neighbors[float64]
	for want, merge := range map[string]func(n *neighbors){
		"the receiver is nil": func(*neighbors) { (*neighbors)(nil).MergeSmallest(twoRows(), 0, 1) },
		"k is -1":             func(n *neighbors) { n.MergeSmallest(twoRows(), 0, -1) },
		"the offset is -1":    func(n *neighbors) { n.MergeSmallest(twoRows(), -1, 1) },
		"overflow":            func(n *neighbors) { n.MergeSmallest(twoRows(), math.MaxInt-1, 1) },
		"the receiver has 2 rows and the shard has 1": func(n *neighbors) { n.MergeSmallest(neighbors{1, []int{0}, []float64{0}}, 0, 1) },
		"the shard has 2 indices and 1 values":        func(n *neighbors) { n.MergeSmallest(neighbors{1, []int{0, 1}, []float64{0}}, 0, 1) },
		"not rows of K = 0":                           func(n *neighbors) { n.MergeSmallest(neighbors{0, []int{0}, []float64{0}}, 0, 1) },
		"not rows of K = 2":                           func(n *neighbors) { n.MergeSmallest(neighbors{2, []int{0}, []float64{0}}, 0, 1) },
	} {
		func() {
			n := twoRows()
			defer func() {
				if err, _ := recover().(error); err == nil || !strings.Contains(err.Error(), want) || !sameNeighbors(n, twoRows()) {
					t.Errorf("got %v and %v, want %q", err, n, want)
				}
			}()
			merge(&n)
		}()
	}
}
