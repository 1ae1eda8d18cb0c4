package linalg

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/gemm"
	"github.com/simdkern/simdkern/internal/oracle"
)

var halves = []gemm.Half{gemm.Upper, gemm.Lower}

// whole returns an m×n matrix of small whole numbers, on which every order of
// summation is exact, with NaN outside a half.
func whole[T asm.Float](rng *rand.Rand, m, n int, half gemm.Half) asm.Strided[T] {
	a := asm.Strided[T]{Stride: n + []int{0, 3, 300}[rng.IntN(3)]}
	a.Data = slices.Repeat([]T{T(math.NaN())}, (m-1)*a.Stride+n)
	for i := range m {
		for j, end := half.Span(i, n); j < end; j++ {
			*a.At(i, j) = T(rng.IntN(7) - 3)
		}
	}
	return a
}

func clone[T asm.Float](a asm.Strided[T]) asm.Strided[T] {
	return asm.Strided[T]{Data: slices.Clone(a.Data), Stride: a.Stride}
}

func at[T asm.Float](a dense.Operand[T], i, j int) T {
	if a.Transposed {
		i, j = j, i
	}
	return *a.At(i, j)
}

func equal[T asm.Float](t *testing.T, name string, err error, got, want asm.Strided[T]) {
	t.Helper()
	if err != nil {
		t.Fatal(name, err)
	}
	for i, w := range want.Data {
		if g := got.Data[i]; g != w && !(math.IsNaN(float64(g)) && math.IsNaN(float64(w))) {
			t.Fatalf("%s: entry (%d, %d) is %v, want %v", name, i/want.Stride, i%want.Stride, g, w)
		}
	}
}

// shapes adds the long ones unless the run is short.
func shapes(short [][2]int, long ...[2]int) [][2]int {
	if testing.Short() {
		return short
	}
	return append(short, long...)
}

func TestSyrk(t *testing.T) { backends.Both(t, testSyrk[float64], testSyrk[float32]) }

func testSyrk[T asm.Float](t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, s := range shapes([][2]int{{1, 1}, {3, 20}, {13, 1}, {70, 5}}, [2]int{5, 9000}, [2]int{67, 300}, [2]int{530, 7}, [2]int{30, 3000}) {
		for flags := range 4 {
			n, k, half := s[0], s[1], halves[flags&1]
			a := dense.Operand[T]{Strided: whole[T](rng, n, k, gemm.Whole)}
			if flags&2 != 0 {
				a = dense.Operand[T]{Strided: whole[T](rng, k, n, gemm.Whole), Transposed: true}
			}
			a.Data[len(a.Data)/a.Stride/2*a.Stride] = T(math.Inf(1))
			c, alpha, beta := whole[T](rng, n, n, half), T(rng.IntN(4)-1), T(rng.IntN(3))
			for i, v := range c.Data { // a NaN would hide a stray write
				if math.IsNaN(float64(v)) {
					c.Data[i] = 0.5
				}
			}
			want := clone(c)
			for i := range n {
				for j, end := half.Span(i, n); j < end; j++ {
					var sum T
					for l := 0; l < k && alpha != 0; l++ {
						sum += at(a, i, l) * at(a, j, l)
					}
					*want.At(i, j) = alpha*sum + beta**c.At(i, j)
				}
			}
			equal(t, fmt.Sprint(s, flags), Syrk(t.Context(), half, n, k, alpha, a, beta, c), c, want)
		}
	}
}

func TestTriangular(t *testing.T) { backends.Both(t, testTriangular[float64], testTriangular[float32]) }

// testTriangular multiplies, solves back, and multiplies again with an infinity in b.
func testTriangular[T asm.Float](t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for _, s := range shapes([][2]int{{1, 1}, {7, 35}, {67, 2}}, [2]int{20, 300}, [2]int{270, 5}) {
		for flags := range 16 {
			order, m, n, side := s[0], s[0], s[1], Side(flags&8 != 0)
			if side == Right {
				m, n = n, m
			}
			a := Triangular[T]{Half: halves[flags&1], Unit: flags&2 != 0}
			a.Operand = dense.Operand[T]{Strided: whole[T](rng, order, order, a.Half), Transposed: flags&4 != 0}
			for i := range order {
				*a.At(i, i) = T(3 + i%5)
				if a.Unit {
					*a.At(i, i) = T(math.NaN())
				}
			}
			b, alpha, name := whole[T](rng, m, n, gemm.Whole), T(1+rng.IntN(2)), fmt.Sprint(s, flags)
			before, want := clone(b), plainTrmm(side, m, n, alpha, a, b)
			equal(t, name+" Trmm", Trmm(t.Context(), side, m, n, alpha, a, b), b, want)
			equal(t, name+" Trsm", Trsm(t.Context(), side, m, n, 1/alpha, a, b), b, before)
			*b.At(m/2, n/2) = T(math.Inf(1))
			want = plainTrmm(side, m, n, alpha, a, b)
			equal(t, name+" Trmm of Inf", Trmm(t.Context(), side, m, n, alpha, a, b), b, want)
		}
	}
}

func plainTrmm[T asm.Float](side Side, m, n int, alpha T, a Triangular[T], b asm.Strided[T]) asm.Strided[T] {
	out, half := clone(b), a.Half
	if a.Transposed {
		half = half.T()
	}
	entry := func(i, j int) T {
		if i == j && a.Unit {
			return 1
		}
		return at(a.Operand, i, j)
	}
	for i := range m {
		for j := range n {
			var sum T
			for l, end := half.Span(i, m); l < end && side == Left; l++ {
				sum += entry(i, l) * *b.At(l, j)
			}
			for l, end := half.T().Span(j, n); l < end && side == Right; l++ {
				sum += *b.At(i, l) * entry(l, j)
			}
			*out.At(i, j) = alpha * sum
		}
	}
	return out
}

// gram returns the upper half of an n×n matrix of the given rank, with NaN below.
func gram[T asm.Float](n, rank int) asm.Strided[T] {
	a := whole[T](rand.New(rand.NewPCG(5, 6)), n, n, gemm.Upper)
	x := dense.Operand[T]{Strided: asm.Strided[T]{Data: oracle.Normal[T](7, n*rank), Stride: rank}}
	_ = Syrk(context.Background(), gemm.Upper, n, rank, 1/T(max(rank, 1)), x, 0, a)
	return a
}

func TestPivotedCholesky(t *testing.T) {
	backends.Both(t, testPivotedCholesky[float64], testPivotedCholesky[float32])
}

func testPivotedCholesky[T asm.Float](t *testing.T) {
	for _, s := range shapes([][2]int{{1, 1}, {5, 0}, {9, 3}, {60, choleskyBlock}}, [2]int{96, 300}, [2]int{150, 101}) {
		n, a := s[0], gram[T](s[0], s[1])
		u, order := clone(a), make([]int, n)
		rank, err := PivotedCholesky(t.Context(), u, n, 1e-4, order)
		if err != nil || rank != min(n, s[1]) {
			t.Fatalf("%v: rank %d, error %v", s, rank, err)
		}
		for i := range n {
			if 0 < i && i < rank && *u.At(i, i) > *u.At(i-1, i-1) {
				t.Fatalf("%v: pivot %d grew", s, i)
			}
			if i > 0 && !math.IsNaN(float64(*u.At(i, i-1))) {
				t.Fatalf("%v: wrote below the diagonal", s)
			}
			for j := i; j < n; j++ {
				residual := -float64(*a.At(min(order[i], order[j]), max(order[i], order[j])))
				if i >= rank {
					residual += float64(*u.At(i, j))
				}
				for l := range min(i+1, rank) {
					residual += float64(*u.At(l, i)) * float64(*u.At(l, j))
				}
				if !(math.Abs(residual) <= 4*float64(n)*oracle.Eps[T]()) {
					t.Fatalf("%v: entry (%d, %d) is off by %v", s, i, j, residual)
				}
			}
		}
	}
}

// After the first pivot, the diagonal is what the case gives, and the rest is 0.
func TestPivotedCholeskyStopsAtItsErrors(t *testing.T) {
	for _, c := range []struct {
		diagonal [3]float64
		rank     int
	}{{[3]float64{0.5, 0.25, -0.125}, 3}, {[3]float64{-0.25, 0.125, 0.5}, 2}, {[3]float64{0.5, -0.5, 0.25}, 1}} {
		a := asm.Strided[float64]{Data: slices.Repeat([]float64{2}, 16), Stride: 4}
		*a.At(0, 0) = 4
		for i, d := range c.diagonal {
			copy(a.Row(i+1, 4), []float64{1, 1, 1, 1})
			*a.At(i+1, i+1) += d
		}
		if rank, err := PivotedCholesky(t.Context(), a, 4, 0, make([]int, 4)); err != nil || rank != c.rank {
			t.Errorf("%v: rank %d and error %v, want rank %d", c.diagonal, rank, err, c.rank)
		}
	}
}

// operations returns a lines×n matrix b, and each operation as it writes to b.
func operations[T asm.Float](lines, n int) (b asm.Strided[T], each map[string]func(context.Context) error) {
	a, order := gram[T](n, 2*n), make([]int, n)
	u := Triangular[T]{Operand: dense.Operand[T]{Strided: a}, Half: gemm.Upper}
	b = asm.Strided[T]{Data: oracle.Normal[T](8, lines*n), Stride: n}
	x, wide := dense.Operand[T]{Strided: clone(b), Transposed: true}, asm.Strided[T]{Data: b.Data, Stride: lines}
	return b, map[string]func(context.Context) error{
		"Syrk":      func(ctx context.Context) error { return Syrk(ctx, gemm.Lower, n, lines, 1, x, 0, b) },
		"Symm":      func(ctx context.Context) error { return Symm(ctx, Right, gemm.Upper, lines, n, 1, a, x.Strided, 0, b) },
		"TrmmRight": func(ctx context.Context) error { return Trmm(ctx, Right, lines, n, 1, u, b) },
		"TrsmRight": func(ctx context.Context) error { return Trsm(ctx, Right, lines, n, 1, u, b) },
		"TrsmLeft":  func(ctx context.Context) error { return Trsm(ctx, Left, n, lines, 1, u, wide) },
		"PivotedCholesky": func(ctx context.Context) error {
			asm.Copy(b, a, n, n, false)
			_, err := PivotedCholesky(ctx, b, n, 0, order)
			return err
		},
	}
}

func TestWorkersAndCancellation(t *testing.T) {
	s := shapes([][2]int{{130, 70}}, [2]int{700, 300})
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	backends.Each(t, func(t *testing.T) {
		b, each := operations[float64](s[len(s)-1][0], s[len(s)-1][1])
		before := slices.Clone(b.Data)
		for name, run := range each {
			var results [][]float64
			for _, workers := range []int{1, 7} {
				copy(b.Data, before)
				backends.WithWorkers(workers, func() { _ = run(t.Context()) })
				results = append(results, slices.Clone(b.Data))
			}
			if !oracle.SameBits(results[0], results[1]) {
				t.Errorf("%s: the bits depend on the workers", name)
			}
			if err := run(cancelled); !errors.Is(err, context.Canceled) {
				t.Errorf("%s, cancelled, returned %v", name, err)
			}
		}
	})
}

func benchmarkOperations[T asm.Float](b *testing.B) {
	out, each := operations[T](20000, 1000)
	before := slices.Clone(out.Data)
	for name, run := range each {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if strings.HasPrefix(name, "Tr") { // these work in place
					b.StopTimer()
					copy(out.Data, before)
					b.StartTimer()
				}
				_ = run(b.Context())
			}
		})
	}
}

func BenchmarkOperations(b *testing.B) {
	b.Run("f64", benchmarkOperations[float64])
	b.Run("f32", benchmarkOperations[float32])
}
