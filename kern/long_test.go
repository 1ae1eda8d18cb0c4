package kern_test

import (
	"math"
	"slices"
	"testing"

	"github.com/simdkern/simdkern/f32"
	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/kern"
)

// stalling returns n terms on which a float32 sum loses all that it can: 4096², then many ones, then next to nothing.
func stalling(n int) (roots []float32, sum float64) {
	roots = slices.Repeat([]float32{0x1p-20}, n)
	copy(roots, append([]float32{4096}, slices.Repeat([]float32{1}, 20_000)...))
	return roots, 0x1p24 + 20_000
}

func TestLongSumsDoNotStall(t *testing.T) {
	n := 1 << 22
	if testing.Short() {
		n = 1 << 17
	}
	x, want := stalling(n)
	one, long, wide := kern.View(1, 1, []float32{1}), kern.View(n, 1, x), kern.View(1, n, x)
	squares, ones := moved(long.Clone(), func(_ int, v float32) float32 { return v * v }), kern.Lift(nil, slices.Repeat([]float32{1}, 70), 1)
	twice := kern.Select(wide, make([]int, 6))
	gemm := func(transposed bool) float32 {
		var c [1]float32
		f32.Gemv(transposed, either(transposed, 1, n), either(transposed, n, 1), 1, x, either(transposed, n, 1), x, 0, c[:])
		return c[0]
	}
	backends.Each(t, func(t *testing.T) {
		c := make([]float32, 25)
		f32.Gemm(false, false, 1, 5, n/5, 1, x, n, kern.Lift(nil, x[:n/5], 5).Data, 5, 0, c, 5)
		for name, got := range map[string]float32{
			"Dot": f32.Dot(x, x), "Sum": f32.Sum(squares.Data), "RowSqNorms": kern.RowSqNorms(nil, wide)[0],
			"Gemv": gemm(false), "transposed Gemv": gemm(true), "Gemm": c[4],
			"Eval": kern.Eval(kern.Linear(), x, x), "Manhattan": kern.Eval(kern.Manhattan(), squares.Data, make([]float32, n)),
			"deep tiles":   kern.Gram(kern.Linear(), twice).Matrix().At(5, 0),
			"MulVec":       kern.Pairwise(kern.Linear(), one, long).MulVec(x)[0],
			"Mul":          kern.Pairwise(kern.Linear(), one, long).Mul(kern.Lift(nil, x, 2)).At(0, 1),
			"many queries": kern.Pairwise(kern.Linear(), ones, long.Slice(0, n/16+20_001, 0, 1)).MulVec(x[:n/16+20_001])[69],
		} {
			if off := float64(got)/want - 1; !(math.Abs(off) <= 1e-5) {
				t.Errorf("%s is off by %.2g", name, off)
			}
		}
	})
}

func either[E any](second bool, a, b E) E {
	if second {
		return b
	}
	return a
}

func TestLongProductsDoNotStall(t *testing.T) {
	if testing.Short() {
		t.Skip("needs 256 MB")
	}
	const n = 1 << 26
	tenths := slices.Repeat([]float32{0.1}, n)
	want, square := n*float64(tenths[0]), float64(tenths[0]*tenths[0])
	one, long := kern.View(1, 1, []float32{1}), kern.View(n, 1, tenths)
	for name, got := range map[string]float64{
		"MulVec":       float64(kern.Pairwise(kern.Linear(), one, long).MulVec(tenths)[0]) / (n * square),
		"LogSumExp":    math.Exp(float64(kern.Pairwise(kern.Linear(), one, long).LogSumExp()[0]-0.1)) / n,
		"Eval":         float64(kern.Eval(kern.Linear(), tenths, tenths)) / (n * square),
		"SoftmaxMul":   float64(kern.Pairwise(kern.Linear(), one, long).SoftmaxMul(long).Data[0]) * n / want,
		"many queries": float64(kern.Pairwise(kern.RBF(1), kern.View(64, 1, tenths), long.Slice(0, n/16, 0, 1)).MulVec(tenths[:n/16])[63]) * 16 / want,
		"deep tiles":   float64(kern.Gram(kern.Linear(), kern.View(8, n/8, tenths)).Matrix().At(7, 0)) * 8 / (n * square),
	} {
		if !(math.Abs(got-1) <= 1e-5) {
			t.Errorf("%s is off by %.2g", name, got-1)
		}
	}
}
