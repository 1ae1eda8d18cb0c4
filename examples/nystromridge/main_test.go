package main

import (
	"math"
	"testing"

	"github.com/simdkern/simdkern/gonumx"
)

// Least squares with s features on n points adds an error of about noise·√(s/n),
// so a model that has learnt the function is within a small multiple of that.
func TestLearnsTheFunction(t *testing.T) {
	gonumx.Use()
	points, landmarks := 30_000, 300
	if testing.Short() {
		points, landmarks = batch+100, 150
	}
	rms, err := trial(t.Context(), points, landmarks)
	if bound := 1.5 * noise * math.Sqrt(float64(landmarks)/float64(points)); err != nil || !(rms <= bound) {
		t.Errorf("the error is %.3f (%v), want at most %.3f", rms, err, bound)
	}
}
