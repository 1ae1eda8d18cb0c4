package main

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/simdkern/simdkern/kern"
)

// With 5 points needed within 1, the point at 3 only borders on the first cluster, and does not pass it on to 3.75.
func TestBordersAndNoise(t *testing.T) {
	line := []float32{9, 0.25, 1, 2, 2, 3, 3.75, 20, 20, 20.5, 21, 21, 21.5, 22, 22, 22.5, 1.875}
	want := []int{noise, 0, 0, 0, 0, 0, noise, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0}
	if got := dbscan(kern.View(len(line), 1, line), 1, 5); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestEachShapeIsOneCluster(t *testing.T) {
	if testing.Short() {
		t.Skip("clusters all 200,000 points")
	}
	x := shapes(200_000)
	labels := dbscan(x, radius, minPoints)
	// The first 20 points have one from each part of the data, and so does every later 20.
	scattered := 0
	for i, label := range labels {
		switch part := i % 20; {
		case part < 19 && (label == noise || label != labels[part]):
			t.Fatalf("point %d is in cluster %d, and point %d of the same shape in %d", i, label, part, labels[part])
		case label == noise:
			scattered++
		}
	}
	if clusters := slices.Max(labels) + 1; clusters != 5 || scattered < 7000 {
		t.Errorf("found %d clusters, and %d of the 10,000 scattered points as noise", clusters, scattered)
	}
	if err := draw(x, labels, filepath.Join(t.TempDir(), "dbscan.png")); err != nil {
		t.Error(err)
	}
}
