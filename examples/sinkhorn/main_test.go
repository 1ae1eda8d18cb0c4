package main

import (
	"math"
	"testing"

	"github.com/simdkern/simdkern/kern"
)

// The sets are so far apart that every exp(score) is 0. The plan is the only one of its form with these sums.
func TestThePlanHasEqualShares(t *testing.T) {
	const epsilon = 0.5
	x, y := []float64{0, 0.5, 1}, []float64{100, 100.25, 101, 101.5}
	u, v, err := potentials(kern.SqDist().Scaled(-1/epsilon), kern.View(3, 1, x), kern.View(4, 1, y))
	if err != nil {
		t.Fatal(err)
	}
	taken, brought := make([]float64, len(x)), make([]float64, len(y))
	for i := range x {
		for j := range y {
			share := math.Exp(u[i] + v[j] - (x[i]-y[j])*(x[i]-y[j])/epsilon)
			taken[i] += share
			brought[j] += share
		}
	}
	for _, sums := range [][]float64{taken, brought} {
		for _, sum := range sums {
			if !(math.Abs(sum*float64(len(sums))-1) < 1e-5) {
				t.Fatalf("the plan takes %v and brings %v", taken, brought)
			}
		}
	}
}
