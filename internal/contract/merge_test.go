package contract_test

import "github.com/simdkern/simdkern/kern"

func mergeCalls[T kern.Float]() []call[T] {
	merging := func(name string, merge func(n *kern.Neighbors[T], shard kern.Neighbors[T], offset, k int)) call[T] {
		return call[T]{"kern.Neighbors." + name, 0, func(s *scene[T]) func() error {
			first := kern.Neighbors[T]{K: 1, Index: make([]int, s.n), Value: s.vector(s.n, input)}
			second := kern.Neighbors[T]{K: 1, Index: first.Index, Value: s.vector(s.n, input)}
			var best kern.Neighbors[T]
			return do(func() {
				best = kern.Neighbors[T]{Index: best.Index[:0], Value: best.Value[:0]}
				merge(&best, first, 0, 2)
				merge(&best, second, 1, 2)
				s.best = best
			})
		}}
	}
	return []call[T]{merging("MergeSmallest", (*kern.Neighbors[T]).MergeSmallest), merging("MergeLargest", (*kern.Neighbors[T]).MergeLargest)}
}
