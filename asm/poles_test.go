package asm_test

import (
	"math"
	"testing"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/backends"
)

func TestPoles(t *testing.T) {
	backends.Each(t, func(t *testing.T) {
		b := newBench[float64](t)
		b.shapes([]int{1, 2}, func(power, n int) {
			// The poles lie above the point, so no sum cancels. The point is 0, where the lanes past the end would have their pole.
			const origin = 3
			raised := func(x float64) float64 { return math.Pow(x, float64(power)) }
			poles, weights, origins, quotients := b.slice(n), b.slice(n), b.slice(n), b.slice(n)
			wantQuotients, sum, slope, squares, product := make([]float64, n), 0.0, 0.0, 0.0, 1.0
			for j := range n {
				poles[j], weights[j], origins[j] = poles[j]+9, weights[j]+9, origins[j]+9
				distance := raised(poles[j])
				wantQuotients[j] = weights[j] / distance
				sum += weights[j] / distance
				slope += weights[j] / distance / distance
				squares += wantQuotients[j] * wantQuotients[j]
				product *= (raised(origins[j]) - raised(0.5) + weights[j]) / (distance - raised(0.5))
			}
			gotSum, gotSlope := asm.PoleSums(poles, weights, origin, -raised(origin), power == 2)
			gotSquares := asm.PoleQuotients(quotients, poles, weights, origin, -raised(origin), power == 2)
			gotProduct := asm.PoleRatios(poles, origins, weights, 0.5, power == 2)
			b.equal("PoleQuotients", power, n, quotients, wantQuotients)
			b.near("the sums and the product", power, n, []float64{gotSum, gotSlope, gotSquares, gotProduct}, []float64{sum, slope, squares, product}, 1e-14)
		})
	})
}
