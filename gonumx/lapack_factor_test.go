package gonumx

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/mat"
)

var factorShapes = [][2]int{{5, 14}, {25, 25}, {1, 1}, {2, 2}, {22, 22}, {47, 20}, {33, 60}, {64, 64}, {130, 130}}

// trapezoid returns the first m rows and n columns of a half of a.
func trapezoid(a *mat.Dense, m, n int, uplo blas.Uplo, diag blas.Diag) *mat.Dense {
	part := mat.NewDense(m, n, nil)
	part.Apply(func(i, j int, v float64) float64 {
		switch {
		case i == j && diag == blas.Unit:
			return 1
		case i != j && (i < j) != (uplo == blas.Upper):
			return 0
		}
		return v
	}, a.Slice(0, m, 0, n))
	return part
}

// likeGonum compares a condition estimate, which can be trusted only so far where it is near 0.
func (t trial) likeGonum(what string, estimate func(impl lapack.Float64, work []float64, iwork []int) float64) {
	t.Helper()
	work, iwork := make([]float64, 4*t.n), make([]int, t.n)
	got, want := estimate(LAPACK{}, work, iwork), estimate(plainLAPACK{}, work, iwork)
	if !(math.Abs(got-want) <= 1e-9*want+1e-16) && !(math.IsNaN(got) && math.IsNaN(want)) {
		t.Errorf("%s: %s is %v, want %v", t.name, what, got, want)
	}
}

func TestHardLU(t *testing.T) {
	eachHardMatrix(t, factorShapes, false, func(t trial) {
		k := min(t.m, t.n)
		a, data, stride := t.input()
		pivots, swapped := make([]int, k), mat.DenseCopyOf(t.a)
		ok := LAPACK{}.Dgetrf(t.m, t.n, data, stride, pivots)
		singular := false
		for i, pivot := range pivots {
			row := slices.Clone(swapped.RawRowView(i))
			swapped.SetRow(i, swapped.RawRowView(pivot))
			swapped.SetRow(pivot, row)
			singular = singular || a.At(i, i) == 0
		}
		l, u := trapezoid(a, t.m, k, blas.Lower, blas.Unit), trapezoid(a, k, t.n, blas.Upper, blas.NonUnit)
		if t.near("L·U", product(l, u), swapped, largest(u)); ok == singular || largest(l) > 1+0x1p-52 {
			t.Errorf("%s: Dgetrf returned %v, and L has an entry of %v", t.name, ok, largest(l))
		}
		for _, norm := range []lapack.MatrixNorm{lapack.MaxRowSum, lapack.MaxColumnSum} {
			t.likeGonum("Dgecon", func(impl lapack.Float64, work []float64, iwork []int) float64 {
				return impl.Dgecon(norm, k, data, stride, impl.Dlange(norm, k, k, t.a.RawMatrix().Data, t.n, work), work, iwork)
			})
			t.likeGonum("Dtrcon", func(impl lapack.Float64, work []float64, iwork []int) float64 {
				return impl.Dtrcon(norm, blas.Upper, blas.NonUnit, k, data, stride, work, iwork)
			})
		}
	})
}

func TestHardQR(t *testing.T) {
	eachHardMatrix(t, factorShapes, false, func(t trial) {
		k := min(t.m, t.n)
		tau, work, norm := make([]float64, k), make([]float64, t.m+t.n), largest(t.a)*math.Sqrt(float64(max(t.m, t.n)))
		a, data, stride := t.input()
		LAPACK{}.Dgeqrf(t.m, t.n, data, stride, tau, work, len(work))
		r := trapezoid(a, k, t.n, blas.Upper, blas.NonUnit)
		q, qData, qStride := t.padded(t.m, t.m)
		q.Copy(a)
		LAPACK{}.Dorgqr(t.m, t.m, k, qData, qStride, tau, work, len(work))
		t.orthonormal("Q", q)
		t.near("Q·R", product(q.Slice(0, t.m, 0, k), r), t.a, norm)

		a, data, stride = t.input()
		LAPACK{}.Dgelqf(t.m, t.n, data, stride, tau, work, len(work))
		l := trapezoid(a, t.m, k, blas.Lower, blas.NonUnit)
		LAPACK{}.Dorglq(k, t.n, k, data, stride, tau, work, len(work))
		t.near("L·Q", product(l, a.Slice(0, k, 0, t.n)), t.a, norm)
	})
}

func TestHardCholesky(t *testing.T) {
	eachHardMatrix(t, [][2]int{{3, 3}, {25, 25}, {1, 1}, {22, 22}, {60, 60}, {200, 200}}, true, func(t trial) {
		for i := range t.n { // A dominant diagonal keeps each row's scale.
			t.a.Set(i, i, 1.001*floats.Norm(t.a.RawRowView(i), 1)+0x1p-1000)
		}
		for _, uplo := range []blas.Uplo{blas.Upper, blas.Lower} {
			a, data, stride := t.input()
			if !(LAPACK{}).Dpotrf(uplo, t.n, data, stride) {
				t.Fatalf("%s is not positive definite", t.name)
			}
			u, other := mat.Matrix(trapezoid(a, t.n, t.n, uplo, blas.NonUnit)), blas.Lower
			if uplo == blas.Lower {
				u, other = u.T(), blas.Upper
			}
			t.near("UᵀU", product(u.T(), u), t.a, largest(t.a))
			t.near("the other half", trapezoid(a, t.n, t.n, other, blas.Unit), trapezoid(t.a, t.n, t.n, other, blas.Unit), 0)
			t.likeGonum("Dpocon", func(impl lapack.Float64, work []float64, iwork []int) float64 {
				return impl.Dpocon(uplo, t.n, data, stride, impl.Dlansy(lapack.MaxRowSum, uplo, t.n, t.a.RawMatrix().Data, t.n, work), work, iwork)
			})
			a.Copy(t.a)
			if a.Set(t.n*2/3, t.n*2/3, 0); (LAPACK{}).Dpotrf(uplo, t.n, data, stride) {
				t.Errorf("%s is positive definite with a zero on its diagonal", t.name)
			}
		}
	})
}
