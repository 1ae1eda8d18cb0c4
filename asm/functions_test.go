package asm_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/internal/matern"
	"github.com/simdkern/simdkern/internal/oracle"
)

func TestFunctions(t *testing.T) { backends.Both(t, testFunctions[float64], testFunctions[float32]) }

func testFunctions[T asm.Float](t *testing.T) {
	type matrix = asm.Strided[T]
	b := newBench[T](t)
	b.checkMap("Log", 3, asm.Log[T], math.Log)
	b.checkMap("Log1p", 3, func(dst, src matrix, m, n int, stream bool) { asm.Log1p(dst, src, m, n, 0.25, stream) },
		func(x float64) float64 { return math.Log1p(x / 4) })
	b.checkMap("Tanh", 4, func(dst, src matrix, m, n int, stream bool) { asm.Tanh(dst, src, m, n, 0.25, 0.5, stream) },
		func(x float64) float64 { return math.Tanh(x/4 + 0.5) })
	for _, degree := range []int{-3, -1, 0, 1, 2, 3, 4, 5} {
		b.checkMap(fmt.Sprint("WholePower ", degree), 0,
			func(dst, src matrix, m, n int, stream bool) { asm.WholePower(dst, src, m, n, 2, 4, degree, stream) },
			func(x float64) float64 { return math.Pow(2*x+4, float64(degree)) })
	}
	b.checkMap("Pow", 4, func(dst, src matrix, m, n int, stream bool) { asm.Pow(dst, src, m, n, 2, 4, 1.5, stream) },
		func(x float64) float64 { return math.Pow(2*x+4, 1.5) })
	b.checkMap("PolyExpSqrt", 6,
		func(dst, src matrix, m, n int, stream bool) {
			asm.PolyExpSqrt(dst, src, m, n, 2, []T{1, 1, 0.25}, stream)
		},
		func(x float64) float64 {
			z := 2 * float64(T(math.Sqrt(x)))
			return (1 + z + z*z/4) * math.Exp(-z)
		})
}

func TestMatern(t *testing.T) { backends.Both(t, testMatern[float64], testMatern[float32]) }

// The table lies against guard pages too, and the inputs reach both of its ends and beyond.
func testMatern[T asm.Float](t *testing.T) {
	const nu = 0.25
	b, table := newBench[T](t), matern.TableOf[T](matern.For(nu))
	tolerance := max(1e-12, 80*oracle.Eps[T]())
	us := []T{0, table.Low / 1024, table.Low, 0.3, 7, table.High * 0.999, table.High, T(math.Inf(1)), T(math.NaN())}
	values := make([]T, len(us))
	for i, u := range us {
		values[i] = T(math.Exp(matern.Log(nu, float64(u))))
	}
	b.shapes([]int{2}, func(m, n int) {
		src, dst, coeffs := b.matrix(m, n), b.matrix(m, n), b.slice(len(table.Coeffs))
		copy(coeffs, table.Coeffs)
		want := clone(dst)
		for i := range m {
			for j := range n {
				pick := b.rng.IntN(len(us))
				*src.At(i, j), *want.At(i, j) = us[pick]/2, values[pick]
			}
		}
		asm.Matern(dst, src, m, n, 2, table.Low, table.High, table.Nu, table.LogCusp, coeffs, b.rng.IntN(2) == 0)
		asm.Fence[T]()
		b.near("Matern", m, n, dst.Data, want.Data, tolerance)
	})
}

func TestCircle(t *testing.T) { backends.Both(t, testCircle[float64], testCircle[float32]) }

// With a factor of 1/π in two parts the angle is x itself, which package math reduces exactly.
func testCircle[T asm.Float](t *testing.T) {
	const wide, rest = 0x1.45f306dc9c883p-2, 1/math.Pi - 0x1.45f306dc9c883p-2
	b, high := newBench[T](t), T(wide)
	highs, lows := []T{high, high}, slices.Repeat([]T{T(wide - float64(high) + rest)}, 2)
	b.shapes([]int{2}, func(m, n int) {
		squares, products := b.matrix(m, n), b.matrix(m, n)
		for i := range m {
			for j := range n {
				*squares.At(i, j) = T(math.Ldexp(b.rng.Float64()-0.5, b.rng.IntN(22)-2))
			}
		}
		angles := clone(squares)
		if asm.Circle(squares, products, m, n, highs, lows) != 0 {
			t.Fatalf("%v are called far", angles)
		}
		for i := range m {
			for j, x := range angles.Row(i, n) {
				sin, cos := math.Sincos(float64(x))
				if off := max(math.Abs(float64(*squares.At(i, j))+0.5-sin*sin), math.Abs(float64(*products.At(i, j))-sin*cos)); !(off <= 4*oracle.Eps[T]()) {
					t.Fatalf("the angle %v is off by %.2g eps", x, off/oracle.Eps[T]())
				}
			}
		}
		if n > 0 {
			if *squares.At(1, n-1) = 4 * asm.NearTurns[T](); asm.Circle(squares, products, m, n, highs, lows) == 0 {
				t.Fatal("a far angle goes unnoticed")
			}
		}
	})
}
