package reduce

import (
	"math/bits"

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
