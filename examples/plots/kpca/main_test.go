package main

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/simdkern/simdkern/gonumx"
)

func TestMatchesSciPy(t *testing.T) {
	if testing.Short() {
		t.Skip("iterates on the whole Gram matrix of the digits")
	}
	gonumx.Use()
	path := filepath.Join(t.TempDir(), "kpca.png")
	got, err := run(path)
	want := []float64{85.2887387359503, 82.63933104445879, 61.448347913774384}
	if err != nil || !floats.EqualApprox(got, want, 1e-11) {
		t.Errorf("got %v and error %v, want %v", got, err, want)
	}
	if _, err := os.Stat(path); err != nil {
		t.Error(err)
	}
}

func TestLeading(t *testing.T) {
	values, vectors, err := leading(mat.NewDense(2, 2, []float64{2, 1, 1, 2}), 1)
	if err != nil {
		t.Fatal(err)
	}
	if math.Abs(values[0]-3) > 1e-14 || math.Abs(vectors.At(0, 0)*vectors.At(1, 0)-0.5) > 1e-14 {
		t.Errorf("got %v with\n%v\nwant 3 with (1, 1)/√2", values, mat.Formatted(vectors))
	}
}
