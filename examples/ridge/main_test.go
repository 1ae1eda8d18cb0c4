package main

import (
	"math"
	"testing"

	"github.com/simdkern/simdkern/gonumx"
	"github.com/simdkern/simdkern/kern"
)

func TestMatchesScikitLearn(t *testing.T) {
	if testing.Short() {
		t.Skip("factors a 1000×1000 matrix")
	}
	gonumx.Use()
	if right, total, err := classify(); right != 778 || total != 797 || err != nil {
		t.Errorf("%d of %d right, error %v; want 778 of 797", right, total, err)
	}
}

func TestFit(t *testing.T) {
	// K + I is [[2, 2], [2, 5]].
	weights, err := fit(kern.Linear(), kern.View(2, 1, []float64{1, 2}), kern.View(2, 1, []float64{4, 1}), 1)
	if err != nil || math.Hypot(weights.At(0, 0)-3, weights.At(1, 0)+1) > 1e-14 {
		t.Errorf("got %v and error %v, want 3 and -1", weights.Data, err)
	}
}
