package asm_test

import (
	"math"
	"testing"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/internal/oracle"
)

// checkMap runs a map over every shape, streamed and not, in place and not.
func (b *bench[T]) checkMap(name string, ulps float64, run func(dst, src asm.Strided[T], m, n int, stream bool), g func(float64) float64) {
	b.t.Helper()
	b.shapes([]int{0, 1, 3}, func(m, n int) {
		src, dst := b.matrix(m, n), b.matrix(m, n)
		if b.rng.IntN(3) == 0 {
			dst = src
		}
		want := clone(dst)
		for i := range m {
			for j, x := range src.Row(i, n) {
				*want.At(i, j) = T(g(float64(x)))
			}
		}
		run(dst, src, m, n, b.rng.IntN(2) == 0)
		asm.Fence[T]()
		b.near(name, m, n, dst.Data, want.Data, ulps*oracle.Eps[T]())
	})
}

func TestMaps(t *testing.T) { backends.Both(t, testMaps[float64], testMaps[float32]) }

func testMaps[T asm.Float](t *testing.T) {
	type matrix = asm.Strided[T]
	b := newBench[T](t)
	b.checkMap("Copy", 0, asm.Copy[T], func(x float64) float64 { return x })
	b.checkMap("Sqrt", 0, asm.Sqrt[T], math.Sqrt)
	b.checkMap("Affine", 0, func(dst, src matrix, m, n int, stream bool) { asm.Affine(dst, src, m, n, 2, 3, stream) },
		func(x float64) float64 { return 2*x + 3 })
	b.checkMap("Exp", 3, func(dst, src matrix, m, n int, stream bool) { asm.Exp(dst, src, m, n, -2, stream) },
		func(x float64) float64 { return math.Exp(-2 * x) })
	b.checkMap("ExpSqrt", 3, func(dst, src matrix, m, n int, stream bool) { asm.ExpSqrt(dst, src, m, n, -2, stream) },
		func(x float64) float64 { return math.Exp(-2 * float64(T(math.Sqrt(x)))) })
	b.checkMap("Add", 0, func(dst, src matrix, m, n int, stream bool) { asm.Add(dst, src, src, m, n, stream) },
		func(x float64) float64 { return x + x })
	b.checkMap("Mul", 0, func(dst, src matrix, m, n int, stream bool) { asm.Mul(dst, src, src, m, n, stream) },
		func(x float64) float64 { return x * x })
}

func TestTranspose(t *testing.T) { backends.Both(t, testTranspose[float64], testTranspose[float32]) }

func testTranspose[T asm.Float](t *testing.T) {
	b := newBench[T](t)
	b.shapes([]int{1, 2, 3, 4, 5, 6, 7, 18}, func(n, m int) {
		src, dst := b.matrix(m, n), b.matrix(n, m)
		want := clone(dst)
		for i := range m {
			for j := range n {
				*want.At(j, i) = *src.At(i, j)
			}
		}
		asm.Transpose(dst, src, m, n)
		b.equal("Transpose", m, n, dst.Data, want.Data)
	})
}

func TestDecay(t *testing.T) { backends.Both(t, testDecay[float64], testDecay[float32]) }

func testDecay[T asm.Float](t *testing.T) {
	b := newBench[T](t)
	b.checkMap("Decay", 3, func(dst, src asm.Strided[T], m, n int, stream bool) {
		asm.Mul(dst, src, src, m, n, false)
		asm.Decay(dst, dst, m, n, 0.25, stream)
	}, func(x float64) float64 { return math.Exp(-x * x / 4) })

	reach, samples := -1.01*math.Log(math.SmallestNonzeroFloat32), 2000
	if asm.SizeOf[T]() == 8 {
		reach = 750
	}
	if testing.Short() {
		samples = 100
	}
	// With these rates the exponent is exact, so the bound of Exp holds.
	for _, rate := range []T{1, 3, 0x1p-66, 5 * 0x1p64} {
		x := []T{0, T(math.Inf(1)), T(math.NaN()), math.MaxFloat32}
		for range samples {
			fraction, exponent := math.Frexp(reach * math.Pow(b.rng.Float64(), float64(1+b.rng.IntN(4))) / float64(rate))
			x = append(x, T(math.Ldexp(math.Round(fraction*0x1p20), exponent-20)))
		}
		got := make([]T, len(x))
		asm.Decay(asm.Vector(got), asm.Vector(x), 1, len(x), rate, false)
		for i, v := range x {
			if ulps := oracle.ULPs(got[i], oracle.Exp(-float64(rate)*float64(v))); ulps > 2 || v == 0 && got[i] != 1 {
				t.Fatalf("exp(−%v·%v) = %v, which is off by %.2f ULP", rate, v, got[i], ulps)
			}
		}
	}
}
