package nystrom

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/kern"
)

// matchPoints calls visit with each of the n points of p features in x, in order,
// and with the first point that equals it, which may be itself.
func matchPoints[T kern.Float](ctx context.Context, x kern.Points[T], n, p int, visit func(i, first int)) error {
	if n == 0 {
		return nil // no points may have more features than memory could hold
	}
	arena := scratch.Get()
	defer arena.Free()
	// A slot is 0 if it is free. Otherwise its low bits are a point's number plus 1, and the rest are of that point's hash.
	slots, low := scratch.Take[int](arena, n+n/2+1), 1<<bits.Len(uint(n))-1
	for piece := range slices.Chunk(slots, numbersPerLook) {
		if err := ctx.Err(); err != nil {
			return err
		}
		clear(piece)
	}
	step := min(pointsPerLook(p), n)
	index, points := scratch.Take[int](arena, step), kern.View(step, p, scratch.Take[T](arena, step*p))
	candidate, earlier := scratch.Take[int](arena, 1), kern.View(1, p, scratch.Take[T](arena, p))
	for top := 0; top < n; top += step {
		index = index[:min(step, n-top)]
		for j := range index {
			index[j] = top + j
		}
		if err := gather(ctx, points, x, index); err != nil {
			return err
		}
		for j, i := range index {
			point := points.Data[j*p:][:p]
			hash := hashOf(point)
			tag, first := int(hash)&^low, i
			at, _ := bits.Mul64(hash*golden, uint64(len(slots)))
			for ; slots[at] != 0; at = (at + 1) % uint64(len(slots)) {
				if slots[at]&^low != tag {
					continue
				}
				candidate[0] = slots[at]&low - 1
				if err := gather(ctx, earlier, x, candidate); err != nil {
					return err
				}
				if slices.Equal(point, earlier.Data) {
					first = candidate[0]
					break
				}
			}
			slots[at] = tag | (first + 1)
			visit(i, first)
		}
	}
	return nil
}

// golden is 2⁶⁴ over the golden ratio, whose multiples spread evenly.
const golden = 0x9e3779b97f4a7c15

// hashOf gives equal points one hash.
func hashOf[T kern.Float](point []T) uint64 {
	hash := uint64(golden)
	for _, v := range point {
		high, low := bits.Mul64(hash^math.Float64bits(float64(v)+0), golden) // adding 0 turns −0 into 0
		hash = high ^ low
	}
	return hash
}

// A grouping sorts landmarks into groups of equal ones, numbered in order of appearance.
type grouping struct {
	of           []int // the group of each landmark
	first, count []int // of each group's landmarks
}

func groupEqual[T kern.Float](ctx context.Context, landmarks kern.Matrix[T]) (grouping, error) {
	g := grouping{of: make([]int, landmarks.Rows)}
	err := matchPoints(ctx, landmarks, landmarks.Rows, landmarks.Cols, func(i, first int) {
		if first == i {
			g.of[i], g.first, g.count = len(g.first), append(g.first, i), append(g.count, 0)
		}
		g.of[i] = g.of[first]
		g.count[g.of[i]]++
	})
	return g, err
}
