package asm_test

import (
	"math"
	"testing"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/internal/oracle"
)

func TestWeighing(t *testing.T) { backends.Both(t, testWeighing[float64], testWeighing[float32]) }

func testWeighing[T asm.Float](t *testing.T) {
	b := newBench[T](t)
	b.eachAxis(func(axis asm.Axis, src asm.Strided[T], m, n int, each func(func(i, j, line int, x T))) {
		if m*n == 0 {
			return
		}
		k, lines, stretch := 1+b.rng.IntN(5), axis.Lines(m, n), b.rng.IntN(2) == 0
		own, other, sums := b.matrix(k, lines), b.matrix(k, axis.Length(m, n)), b.matrix(k, lines)
		want := func(pull func(l int, difference T) T) []T {
			want := clone(sums)
			for l := range k {
				clear(want.Row(l, lines))
				each(func(i, j, line int, weight T) {
					difference := *own.At(l, line) - *other.At(l, axis.Length(i, j))
					term := pull(l, difference)
					if stretch {
						term *= difference
					}
					*want.At(l, line) += weight * term
				})
			}
			return want.Data
		}
		asm.WeighDifferences(axis, src, m, n, k, own, other, sums, stretch)
		b.equal("WeighDifferences", m, n, sums.Data, want(func(_ int, d T) T { return d }))
		asm.WeighSigns(axis, src, m, n, k, own, other, sums, stretch)
		b.equal("WeighSigns", m, n, sums.Data, want(func(_ int, d T) T { return max(-1, min(d, 1)) }))

		highs, lows := b.slice(k), b.slice(k)
		for l := range k {
			highs[l], lows[l] = highs[l]/16+1.0/64, lows[l]/0x1p16
		}
		asm.WeighSines(axis, src, m, n, k, own, other, sums, highs, lows, stretch)
		for at, exact := range want(func(l int, d T) T { return T(math.Sin(math.Pi * float64(d) * float64(highs[l]+lows[l]))) }) {
			if math.Abs(float64(sums.Data[at]-exact)) > 1024*oracle.Eps[T]()*float64(m*n) || math.IsNaN(float64(sums.Data[at])) != math.IsNaN(float64(exact)) {
				t.Fatalf("WeighSines %d×%d: element %d is %v, want %v", m, n, at, sums.Data[at], exact)
			}
		}
	})
}

func TestEntryByEntry(t *testing.T) {
	backends.Both(t, testEntryByEntry[float64], testEntryByEntry[float32])
}

func testEntryByEntry[T asm.Float](t *testing.T) {
	b := newBench[T](t)
	b.shapes([]int{1, 3}, func(m, n int) {
		x, y, dst := b.matrix(m, n), b.matrix(m, n), b.matrix(m, n)
		quotients, masked, inner := clone(dst), clone(dst), T(0)
		for i := range m {
			for j, v := range y.Row(i, n) {
				u := *x.At(i, j)
				*quotients.At(i, j), *masked.At(i, j), inner = u/v, u*min(v*v, 1), inner+u*v
			}
		}
		asm.Div(dst, x, y, m, n, false)
		b.equal("Div", m, n, dst.Data, quotients.Data)
		asm.Mask(dst, x, y, m, n, false)
		b.equal("Mask", m, n, dst.Data, masked.Data)
		b.equal("Inner", m, n, []T{asm.Inner(x, y, m, n)}, []T{inner})
	})
}
