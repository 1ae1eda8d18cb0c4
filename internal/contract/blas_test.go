package contract_test

import (
	"gonum.org/v1/gonum/blas"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/gonumx"
	"github.com/simdkern/simdkern/kern"
)

// blasOptions are a scene's flags as BLAS takes them.
type blasOptions struct {
	tA, tB blas.Transpose
	ul     blas.Uplo
	side   blas.Side
}

func either[V any](second bool, a, b V) V {
	if second {
		return b
	}
	return a
}

// blasCalls take the triangles for units, so that random ones are not singular.
func blasCalls[T kern.Float]() (all []call[T]) {
	var impl gonumx.BLAS
	type (
		uplo  = blas.Uplo
		trans = blas.Transpose
	)
	single := asm.SizeOf[T]() == 4
	add := func(name string, prepare func(s *scene[T], o blasOptions, n, k int) func()) {
		name = either(single, "D", "S") + name
		if name[1:] == "amax" {
			name = either(single, "Idamax", "Isamax")
		}
		all = append(all, call[T]{"gonumx.BLAS." + name, gonums, func(s *scene[T]) func() error {
			o := blasOptions{
				either(s.flag(0), blas.NoTrans, blas.Trans), either(s.flag(1), blas.NoTrans, blas.Trans),
				either(s.flag(2), blas.Upper, blas.Lower), either(s.flag(1), blas.Left, blas.Right),
			}
			// Gonum wants data even for a matrix without columns.
			return do(prepare(s, o, min(max(s.n, 1), maxSquare), max(s.k, 1)))
		}})
	}
	// strided returns n numbers at the distance that it gives too.
	strided := func(s *scene[T], n int, r role) ([]T, int) {
		column := s.supply(n, 1, r, false)
		return column.Data, column.Stride
	}
	add("dot", func(s *scene[T], _ blasOptions, _, k int) func() {
		f := pick[func(int, []T, int, []T, int) T](impl.Ddot, impl.Sdot)
		x, incX := strided(s, k, input)
		y, incY := strided(s, k, input)
		return func() { s.numbers[0] = f(k, x, incX, y, incY) }
	})
	add("nrm2", func(s *scene[T], _ blasOptions, _, k int) func() {
		f := pick[func(int, []T, int) T](impl.Dnrm2, impl.Snrm2)
		x, incX := strided(s, k, input)
		return func() { s.numbers[0] = f(k, x, incX) }
	})
	add("amax", func(s *scene[T], _ blasOptions, _, k int) func() {
		f := pick[func(int, []T, int) int](impl.Idamax, impl.Isamax)
		x, incX := strided(s, k, input)
		return func() { s.numbers[0] = T(f(k, x, incX)) }
	})
	add("axpy", func(s *scene[T], _ blasOptions, _, k int) func() {
		f := pick[func(int, T, []T, int, []T, int)](impl.Daxpy, impl.Saxpy)
		x, incX := strided(s, k, input)
		y, incY := strided(s, k, inputAndOutput)
		return func() { f(k, 2, x, incX, y, incY) }
	})
	add("scal", func(s *scene[T], _ blasOptions, _, k int) func() {
		f := pick[func(int, T, []T, int)](impl.Dscal, impl.Sscal)
		x, incX := strided(s, k, inputAndOutput)
		return func() { f(k, 2, x, incX) }
	})
	add("swap", func(s *scene[T], _ blasOptions, _, k int) func() {
		f := pick[func(int, []T, int, []T, int)](impl.Dswap, impl.Sswap)
		x, incX := strided(s, k, inputAndOutput)
		y, incY := strided(s, k, inputAndOutput)
		return func() { f(k, x, incX, y, incY) }
	})
	add("gemv", func(s *scene[T], o blasOptions, n, k int) func() {
		f := pick[func(trans, int, int, T, []T, int, []T, int, T, []T, int)](impl.Dgemv, impl.Sgemv)
		a := s.in(s.turned(0, n, k))
		x, incX := strided(s, k, input)
		y, incY := strided(s, n, inputAndOutput)
		return func() { f(o.tA, a.Rows, a.Cols, 2, a.Data, a.Stride, x, incX, 3, y, incY) }
	})
	add("symv", func(s *scene[T], o blasOptions, n, _ int) func() {
		f := pick[func(uplo, int, T, []T, int, []T, int, T, []T, int)](impl.Dsymv, impl.Ssymv)
		a := s.in(n, n)
		x, incX := strided(s, n, input)
		y, incY := strided(s, n, inputAndOutput)
		return func() { f(o.ul, n, 2, a.Data, a.Stride, x, incX, 3, y, incY) }
	})
	add("trsv", func(s *scene[T], o blasOptions, n, _ int) func() {
		f := pick[func(uplo, trans, blas.Diag, int, []T, int, []T, int)](impl.Dtrsv, impl.Strsv)
		a := s.in(n, n)
		x, incX := strided(s, n, inputAndOutput)
		return func() { f(o.ul, o.tA, blas.Unit, n, a.Data, a.Stride, x, incX) }
	})
	add("ger", func(s *scene[T], _ blasOptions, n, k int) func() {
		f := pick[func(int, int, T, []T, int, []T, int, []T, int)](impl.Dger, impl.Sger)
		x, incX := strided(s, n, input)
		y, incY := strided(s, k, input)
		a := s.inOut(n, k)
		return func() { f(n, k, 2, x, incX, y, incY, a.Data, a.Stride) }
	})
	add("syr", func(s *scene[T], o blasOptions, n, _ int) func() {
		f := pick[func(uplo, int, T, []T, int, []T, int)](impl.Dsyr, impl.Ssyr)
		x, incX := strided(s, n, input)
		a := s.inOut(n, n)
		return func() { f(o.ul, n, 2, x, incX, a.Data, a.Stride) }
	})
	add("syr2", func(s *scene[T], o blasOptions, n, _ int) func() {
		f := pick[func(uplo, int, T, []T, int, []T, int, []T, int)](impl.Dsyr2, impl.Ssyr2)
		x, incX := strided(s, n, input)
		y, incY := strided(s, n, input)
		a := s.inOut(n, n)
		return func() { f(o.ul, n, 2, x, incX, y, incY, a.Data, a.Stride) }
	})
	add("gemm", func(s *scene[T], o blasOptions, n, k int) func() {
		f, p := pick[func(trans, trans, int, int, int, T, []T, int, []T, int, T, []T, int)](impl.Dgemm, impl.Sgemm), max(s.p, 1)
		a, b, c := s.in(s.turned(0, n, p)), s.in(s.turned(1, p, k)), s.inOut(n, k)
		return func() { f(o.tA, o.tB, n, k, p, 2, a.Data, a.Stride, b.Data, b.Stride, 3, c.Data, c.Stride) }
	})
	add("symm", func(s *scene[T], o blasOptions, n, k int) func() {
		f := pick[func(blas.Side, uplo, int, int, T, []T, int, []T, int, T, []T, int)](impl.Dsymm, impl.Ssymm)
		a, b, c := s.in(n, n), s.in(s.turned(1, n, k)), s.inOut(s.turned(1, n, k))
		return func() { f(o.side, o.ul, c.Rows, c.Cols, 2, a.Data, a.Stride, b.Data, b.Stride, 3, c.Data, c.Stride) }
	})
	add("syrk", func(s *scene[T], o blasOptions, n, k int) func() {
		f := pick[func(uplo, trans, int, int, T, []T, int, T, []T, int)](impl.Dsyrk, impl.Ssyrk)
		a, c := s.in(s.turned(0, n, k)), s.inOut(n, n)
		return func() { f(o.ul, o.tA, n, k, 2, a.Data, a.Stride, 3, c.Data, c.Stride) }
	})
	add("syr2k", func(s *scene[T], o blasOptions, n, k int) func() {
		f := pick[func(uplo, trans, int, int, T, []T, int, []T, int, T, []T, int)](impl.Dsyr2k, impl.Ssyr2k)
		a, b, c := s.in(s.turned(0, n, k)), s.in(s.turned(0, n, k)), s.inOut(n, n)
		return func() { f(o.ul, o.tA, n, k, 2, a.Data, a.Stride, b.Data, b.Stride, 3, c.Data, c.Stride) }
	})
	type triangular = func(blas.Side, uplo, trans, blas.Diag, int, int, T, []T, int, []T, int)
	byTriangle := func(name string, f triangular) {
		add(name, func(s *scene[T], o blasOptions, n, k int) func() {
			a, b := s.in(n, n), s.inOut(s.turned(1, n, k))
			return func() { f(o.side, o.ul, o.tA, blas.Unit, b.Rows, b.Cols, 2, a.Data, a.Stride, b.Data, b.Stride) }
		})
	}
	byTriangle("trmm", pick[triangular](impl.Dtrmm, impl.Strmm))
	byTriangle("trsm", pick[triangular](impl.Dtrsm, impl.Strsm))
	return all
}
