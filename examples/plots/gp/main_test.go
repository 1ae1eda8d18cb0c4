package main

import (
	"os"
	"path/filepath"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/simdkern/simdkern/kern"
)

// With the linear kernel the process is a line through the origin, whose slope
// has mean Σxy/(Σx² + noise²) and variance noise²/(Σx² + noise²).
func TestPosteriorOfALine(t *testing.T) {
	mean, deviation, err := posterior(kern.Linear(), 2, kern.View(2, 1, []float64{1, 2}), []float64{4, 7}, kern.View(3, 1, []float64{-3, 0, 6}))
	if err != nil {
		t.Fatal(err)
	}
	if !floats.EqualApprox(mean, []float64{-6, 0, 12}, 1e-14) || !floats.EqualApprox(deviation, []float64{2, 0, 4}, 1e-14) {
		t.Errorf("mean %v and deviation %v, want [-6 0 12] and [2 0 4]", mean, deviation)
	}
}

func TestBandHoldsTheCurve(t *testing.T) {
	path := filepath.Join(t.TempDir(), "gp.png")
	if covered, err := run(path); err != nil || covered < 0.9 {
		t.Errorf("the band holds %v of the curve, error %v", covered, err)
	}
	if _, err := os.Stat(path); err != nil {
		t.Error(err)
	}
}
