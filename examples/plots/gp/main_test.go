package main

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"

	"github.com/simdkern/simdkern/kern"
)

// With the linear kernel the process is a line through the origin, whose slope
// has mean Σxy/(Σx² + noise²) and variance noise²/(Σx² + noise²).
func TestPosteriorOfALine(t *testing.T) {
	mean, deviation, err := process{kern.Linear(), 4}.posterior(kern.View(2, 1, []float64{1, 2}), []float64{4, 7}, kern.View(3, 1, []float64{-3, 0, 6}))
	if err != nil {
		t.Fatal(err)
	}
	if !floats.EqualApprox(mean, []float64{-6, 0, 12}, 1e-14) || !floats.EqualApprox(deviation, []float64{2, 0, 4}, 1e-14) {
		t.Errorf("mean %v and deviation %v, want [-6 0 12] and [2 0 4]", mean, deviation)
	}
}

func TestGradientOfTheLoss(t *testing.T) {
	p, x, y := process{kern.Matern(2.5, 0.7).Scaled(2), 0.1}, kern.View(4, 1, []float64{0, 0.5, 2, 2.25}), []float64{1, 0.5, -1, 0}
	want := fd.Gradient(nil, func(logs []float64) float64 {
		moved, _ := p.withLogs(logs)
		loss, _, _ := moved.loss(x, y)
		return loss
	}, p.logs(), &fd.Settings{Formula: fd.Central})
	if _, got, err := p.loss(x, y); err != nil || !floats.EqualApprox(got, want, 1e-7) {
		t.Errorf("got %v and the error %v, want %v", got, err, want)
	}
}

func TestBandHoldsTheCurve(t *testing.T) {
	path := filepath.Join(t.TempDir(), "gp.png")
	fitted, covered, err := run(path)
	if err != nil || covered < 0.9 {
		t.Fatalf("the band holds %v of the curve, error %v", covered, err)
	}
	if noise := math.Sqrt(fitted.noise); math.Abs(noise-trueNoise) > trueNoise/3 {
		t.Errorf("the noise is fitted as %v", noise)
	}
	if _, err := os.Stat(path); err != nil {
		t.Error(err)
	}
}
