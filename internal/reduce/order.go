package reduce

import (
	"math/bits"
	"slices"

	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/scratch"
)

// ascending returns the places of some columns, in the order that sorts them. It is a radix sort,
// which has no branch to mispredict, with digits that are short enough for a short list.
func ascending(cols []int, arena *scratch.Arena) []int {
	order, differing := scratch.Take[int](arena, len(cols)), 0
	for i, col := range cols {
		order[i], differing = i, differing|(col^cols[0])
	}
	width, other := bits.Len(uint(differing)), scratch.Take[int](arena, len(cols))
	passes := 1 + (width-1)/min(max(bits.Len(uint(len(cols)))+1, 4), 10)
	digit := (width + passes - 1) / passes
	starts := scratch.Take[int](arena, 1<<digit)
	for shift, mask := 0, len(starts)-1; shift < width; shift += digit {
		clear(starts)
		for _, col := range cols {
			starts[col>>(shift&63)&mask]++
		}
		sum := 0
		for d, count := range starts {
			starts[d], sum = sum, sum+count
		}
		for _, i := range order {
			next := &starts[cols[i]>>(shift&63)&mask]
			other[*next] = i
			*next++
		}
		order, other = other, order
	}
	return order
}

// compare orders entries, the best first.
func compare(a, b entry) int { return a.after(b) - b.after(a) }

// arrange moves the entries of the ranks in a span to their places, with the better ones before them.
// It is a quicksort that skips the other ranks. No two entries are equal.
func arrange(entries []entry, ranks dense.Span) {
	for patience := 48; len(entries) > 8 && patience > 0; patience-- {
		n := len(entries)
		three := [3]entry{entries[n/5], entries[n/2], entries[n-n/4]}
		slices.SortFunc(three[:], compare)
		better := 0
		for i, e := range entries { // this has no branch to mispredict
			entries[i] = entries[better]
			entries[better] = e
			better += three[1].after(e)
		}
		if ranks.End <= better {
			entries = entries[:better]
			continue
		}
		if ranks.Start < better {
			arrange(entries[:better], ranks)
		}
		entries, ranks = entries[better:], ranks.Shift(-better)
	}
	slices.SortFunc(entries, compare)
}
