package asm_test

import (
	"math"
	"slices"
	"testing"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/backends"
)

func TestTriangle(t *testing.T) { backends.Both(t, testTriangle[float64], testTriangle[float32]) }

func testTriangle[T asm.Float](t *testing.T) {
	b := newBench[T](t)
	b.shapes([]int{1, 2, 6, 7}, func(m, n int) {
		upper, unit := b.rng.IntN(2) == 0, b.rng.IntN(2) == 0
		x, a, step := b.matrix(m, n), b.matrix(m, m), 1
		if b.rng.IntN(2) == 0 {
			a.Stride, step = 1, a.Stride
		}
		before, want := clone(x), clone(x)
		for i := range m {
			*a.At(i, i*step) = T(3 + i)
			if unit {
				*a.At(i, i*step) = T(math.NaN())
			}
			for j := 0; j < n && !unit; j++ {
				*want.At(i, j) *= T(3 + i)
			}
			for l := range m {
				if l != i && upper != (l > i) {
					*a.At(i, l*step) = T(math.NaN())
					continue
				}
				for j := 0; j < n && l != i; j++ {
					*want.At(i, j) += *a.At(i, l*step) * *x.At(l, j)
				}
			}
		}
		asm.Triangle(x, m, n, a, step, upper, unit, false)
		b.equal("Triangle's product", m, n, x.Data, want.Data)
		asm.Triangle(x, m, n, a, step, upper, unit, true)
		b.equal("Triangle's solution", m, n, x.Data, before.Data)
	})
}

func TestLargestAbs(t *testing.T) { backends.Both(t, testLargestAbs[float64], testLargestAbs[float32]) }

func testLargestAbs[T asm.Float](t *testing.T) {
	b := newBench[T](t)
	b.shapes([]int{1}, func(_, n int) {
		x, want := b.slice(n), T(0)
		if n > 0 {
			x[b.rng.IntN(n)] = T(math.NaN())
			x[b.rng.IntN(n)], want = T(9-18*b.rng.IntN(2)), 9
		}
		b.equal("LargestAbs", 1, n, []T{asm.LargestAbs(x)}, []T{want})
	})
}

func TestSwap(t *testing.T) { backends.Both(t, testSwap[float64], testSwap[float32]) }

func testSwap[T asm.Float](t *testing.T) {
	b := newBench[T](t)
	b.shapes([]int{1}, func(_, n int) {
		x, y := b.slice(n), b.slice(n)
		want := slices.Concat(y, x)
		asm.Swap(x, y)
		b.equal("Swap", 1, n, slices.Concat(x, y), want)
	})
}
