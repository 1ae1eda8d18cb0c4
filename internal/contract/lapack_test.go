package contract_test

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack"

	"github.com/simdkern/simdkern/gonumx"
	"github.com/simdkern/simdkern/kern"
)

// lapackCalls exist in float64 alone.
func lapackCalls[T kern.Float]() []call[T] {
	calls, _ := any(driverCalls()).([]call[T])
	return calls
}

// A driverScene has sizes that keep the cubic work short, and room to work in.
type driverScene struct {
	*scene[float64]
	m, n  int
	uplo  blas.Uplo
	norm  lapack.MatrixNorm
	work  []float64
	iwork []int
}

func driverCalls() (all []call[float64]) {
	var impl gonumx.LAPACK
	add := func(name string, prepare func(s driverScene) func()) {
		all = append(all, call[float64]{"gonumx.LAPACK." + name, gonums | allocates, func(s *scene[float64]) func() error {
			const longest = 130
			m, n := min(max(s.k, 1), longest), min(max(s.n, 1), longest)
			uplo, norm := either(s.flag(0), blas.Upper, blas.Lower), either(s.flag(1), lapack.MaxRowSum, lapack.MaxColumnSum)
			return do(prepare(driverScene{s, m, n, uplo, norm, make([]float64, 5*(m+n)), make([]int, n)}))
		}})
	}
	add("Dsyev", func(s driverScene) func() {
		a, w := s.inOut(s.n, s.n), s.vector(s.n, output)
		return func() { impl.Dsyev(lapack.EVCompute, s.uplo, s.n, a.Data, a.Stride, w, s.work, len(s.work)) }
	})
	add("Dgesvd", func(s driverScene) func() {
		k := min(s.m, s.n)
		a, values, u, vt := s.inOut(s.m, s.n), s.vector(k, output), s.out(s.m, k), s.out(s.n, s.n)
		return func() {
			impl.Dgesvd(lapack.SVDStore, lapack.SVDAll, s.m, s.n, a.Data, a.Stride, values, u.Data, u.Stride, vt.Data, vt.Stride, s.work, len(s.work))
		}
	})
	add("Dpotrf", func(s driverScene) func() {
		a := s.inOut(s.n, s.n)
		return func() {
			for i := 0; i < len(a.Data) && a.Stride > 0; i += a.Stride + 1 {
				a.Data[i] = float64(4 * s.n) // This makes the matrix positive definite.
			}
			impl.Dpotrf(s.uplo, s.n, a.Data, a.Stride)
		}
	})
	add("Dgetrf", func(s driverScene) func() {
		a := s.inOut(s.m, s.n)
		return func() { impl.Dgetrf(s.m, s.n, a.Data, a.Stride, s.iwork[:min(s.m, s.n)]) }
	})
	add("Dgetrs", func(s driverScene) func() {
		a, b := s.in(s.n, s.n), s.inOut(s.n, s.m)
		return func() {
			impl.Dgetrs(either(s.flag(0), blas.NoTrans, blas.Trans), s.n, s.m, a.Data, a.Stride, s.iwork, b.Data, b.Stride)
		}
	})
	byReflections := func(name string, factor func(m, n int, a []float64, lda int, tau, work []float64, lwork int)) {
		add(name, func(s driverScene) func() {
			a, tau := s.inOut(s.m, s.n), s.vector(min(s.m, s.n), output)
			return func() { factor(s.m, s.n, a.Data, a.Stride, tau, s.work, len(s.work)) }
		})
	}
	byReflections("Dgeqrf", impl.Dgeqrf)
	byReflections("Dgelqf", impl.Dgelqf)
	expanding := func(name string, wide bool, expand func(m, n, k int, a []float64, lda int, tau, work []float64, lwork int)) {
		add(name, func(s driverScene) func() {
			short, long := min(s.m, s.n), max(s.m, s.n)
			m, n, k := either(wide, long, short), either(wide, short, long), min(short, 30) // Many random reflections would overflow.
			a, tau := s.inOut(m, n), s.vector(k, input)
			return func() { expand(m, n, k, a.Data, a.Stride, tau, s.work, len(s.work)) }
		})
	}
	expanding("Dorgqr", false, impl.Dorgqr)
	expanding("Dorglq", true, impl.Dorglq)
	measure := func(name string, of func(s driverScene, a []float64, lda int) float64) {
		add(name, func(s driverScene) func() {
			a := s.in(s.n, s.n)
			return func() { s.numbers[0] = of(s, a.Data, a.Stride) }
		})
	}
	measure("Dpocon", func(s driverScene, a []float64, lda int) float64 {
		return impl.Dpocon(s.uplo, s.n, a, lda, 1, s.work, s.iwork)
	})
	measure("Dgecon", func(s driverScene, a []float64, lda int) float64 {
		return impl.Dgecon(s.norm, s.n, a, lda, 1, s.work, s.iwork)
	})
	measure("Dtrcon", func(s driverScene, a []float64, lda int) float64 {
		return impl.Dtrcon(s.norm, s.uplo, blas.Unit, s.n, a, lda, s.work, s.iwork)
	})
	measure("Dlange", func(s driverScene, a []float64, lda int) float64 {
		return impl.Dlange(s.norm, s.n, s.n, a, lda, s.work)
	})
	measure("Dlansy", func(s driverScene, a []float64, lda int) float64 {
		return impl.Dlansy(s.norm, s.uplo, s.n, a, lda, s.work)
	})
	measure("Dlantr", func(s driverScene, a []float64, lda int) float64 {
		return impl.Dlantr(s.norm, s.uplo, blas.NonUnit, s.n, s.n, a, lda, s.work)
	})
	return all
}
