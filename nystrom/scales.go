package nystrom

import (
	"context"
	"math"
	"slices"

	"github.com/simdkern/simdkern/internal/precision"
	"github.com/simdkern/simdkern/kern"
)

// scalings returns one or two sets of scales for an indefinite matrix, whose
// diagonal may be all zeros and says nothing of a landmark's size.
//
// The plain set makes each row's largest entry 1. But the distance L to one outlier
// is the largest of every row, and leaves the other entries L times the rounding
// error that they deserve. Making each row add up to 1 cures them, and moves that
// factor to the outlier's own entry. Halfway between, each has only √L.
func scalings(ctx context.Context, a kern.Matrix[float64]) ([][]float64, error) {
	const (
		maxStretch   = 0x1p26 // with more, the outlier's entry would lose over half its digits
		leastStretch = 4      // with less, the two sets are as good as one
	)
	plain, err := balance(ctx, a, slices.Repeat([]float64{1}, a.Rows), math.Inf(1), func(size, entry float64) float64 { return max(size, entry) })
	if err != nil {
		return nil, err
	}
	halfway, err := balance(ctx, a, plain, maxStretch, func(size, entry float64) float64 { return size + entry })
	if err != nil {
		return nil, err
	}
	least, greatest := math.Inf(1), 0.0
	for i, scale := range plain {
		stretch := math.Sqrt(halfway[i] / scale)
		halfway[i], least, greatest = scale*stretch, min(least, stretch), max(greatest, stretch)
	}
	if greatest < leastStretch*least {
		return [][]float64{plain}, nil
	}
	return [][]float64{halfway, plain}, nil
}

// balance returns scales, within a factor of limit of those at the start, under
// which each row of the upper triangle a's matrix has a size near 1. A row's size
// is what include makes of the magnitudes of its entries.
//
// Some patterns of zeros have no such scales, and would drive them apart for ever.
// So it ends when no entry has more to gain, and not when the sizes are 1.
func balance(ctx context.Context, a kern.Matrix[float64], start []float64, limit float64, include func(size, entry float64) float64) ([]float64, error) {
	const maxSweeps, settled = 128, 1.1
	scales, sizes := slices.Clone(start), make([]float64, a.Rows)
	factors, gains := make([]float64, a.Rows), make([]float64, a.Rows)
	floor := math.Sqrt(precision.Of[float64]().SmallestNormal)
	for sweep := range maxSweeps {
		for i, scale := range scales {
			sizes[i], factors[i] = 0, 1/scale
		}
		gained := 0.0 // by any entry in the last sweep
		err := eachRow(ctx, a, func(i int, row []float64) {
			for j := i; j < len(row); j++ {
				if row[j] == 0 {
					continue
				}
				entry := math.Abs(row[j]) * factors[i] * factors[j]
				sizes[i], gained = include(sizes[i], entry), max(gained, gains[i]*gains[j])
				if j > i {
					sizes[j] = include(sizes[j], entry)
				}
			}
		})
		// The first sweep may only shrink the entries.
		if err != nil || sweep > 1 && gained < settled {
			return scales, err
		}
		for i, size := range sizes {
			before := scales[i]
			if size > 0 {
				scales[i] = min(max(before*math.Sqrt(size), start[i]/limit, floor), start[i]*limit)
			}
			gains[i] = before / scales[i]
		}
	}
	return scales, nil
}
