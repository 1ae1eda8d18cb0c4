package main

import (
	"github.com/viterin/vek"
	"github.com/viterin/vek/vek32"
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/mat"

	"github.com/simdkern/simdkern/f32"
	"github.com/simdkern/simdkern/f64"
	"github.com/simdkern/simdkern/gonumx"
	"github.com/simdkern/simdkern/kern"
)

var (
	plainBLAS gonum.Implementation
	fastBLAS  gonumx.BLAS
)

type gemmFunc[T kern.Float] = func(tA, tB blas.Transpose, m, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int)

func productOperations[T kern.Float]() descriptions[T] {
	return descriptions[T]{
		"gemm":   gemm[T](blas.NoTrans, blas.NoTrans),
		"gemmnt": gemm[T](blas.NoTrans, blas.Trans),
		"gemmtn": gemm[T](blas.Trans, blas.NoTrans),
		"gemmtt": gemm[T](blas.Trans, blas.Trans),
	}
}

func ourGemm[T kern.Float]() func(bool, bool, int, int, int, T, []T, int, []T, int, T, []T, int) {
	return either[func(bool, bool, int, int, int, T, []T, int, []T, int, T, []T, int)](f64.Gemm, f32.Gemm)
}

// gemm multiplies n×p by p×k.
func gemm[T kern.Float](tA, tB blas.Transpose) func(*stage[T]) {
	ours := ourGemm[T]()
	plain := either[gemmFunc[T]](plainBLAS.Dgemm, plainBLAS.Sgemm)
	matMul := either[func(dst, x, y []T, n int) []T](vek.MatMul_Into, vek32.MatMul_Into)
	return func(s *stage[T]) {
		a, b, c := s.operand(tA, s.n, s.p), s.operand(tB, s.p, s.k), s.output(s.n, s.k)
		s.flops = 2 * float64(s.n) * float64(s.k) * float64(s.p)
		s.run = func() {
			ours(tA == blas.Trans, tB == blas.Trans, s.n, s.k, s.p, 1, a.Data, a.Stride, b.Data, b.Stride, 0, c.Data, c.Stride)
		}
		s.rival("gonum", func() { plain(tA, tB, s.n, s.k, s.p, 1, a.Data, a.Stride, b.Data, b.Stride, 0, c.Data, c.Stride) })
		if s.op == "gemm" && !s.has(layoutOptions...) {
			s.rival("vek", func() { matMul(c.Data, a.Data, b.Data, s.p) })
		}
	}
}

func (s *stage[T]) operand(t blas.Transpose, rows, cols int) kern.Matrix[T] {
	if t == blas.Trans {
		return s.input(cols, rows)
	}
	return s.input(rows, cols)
}

// blasOperations are the routines on an n×k matrix.
func blasOperations[T kern.Float]() descriptions[T] {
	gemv := func(trans bool) func(*stage[T]) {
		f := either[func(bool, int, int, T, []T, int, []T, T, []T)](f64.Gemv, f32.Gemv)
		return func(s *stage[T]) {
			in, out := s.k, s.n
			if trans {
				in, out = out, in
			}
			a, x, y := s.scores(2), s.input(1, in).Data, s.output(1, out).Data
			s.run = func() { f(trans, s.n, s.k, 1, a.Data, a.Stride, x, 0, y) }
		}
	}
	type trFunc = func(blas.Side, blas.Uplo, blas.Transpose, blas.Diag, int, int, T, []T, int, []T, int)
	triangular := func(f trFunc) func(*stage[T]) {
		return func(s *stage[T]) {
			a, b := s.triangle(), s.scores(s.n)
			s.inPlace(b)
			s.run = func() {
				f(blas.Left, blas.Upper, blas.NoTrans, blas.NonUnit, s.n, s.k, 1, a.Data, a.Stride, b.Data, b.Stride)
			}
		}
	}
	return descriptions[T]{
		"gemv":  gemv(false),
		"gemvt": gemv(true),
		"trmm":  triangular(either[trFunc](fastBLAS.Dtrmm, fastBLAS.Strmm)),
		"trsm":  triangular(either[trFunc](fastBLAS.Dtrsm, fastBLAS.Strsm)),
		"ger": func(s *stage[T]) {
			f := either[func(int, int, T, []T, int, []T, int, []T, int)](fastBLAS.Dger, fastBLAS.Sger)
			a, x, y := s.scores(2), s.input(1, s.n).Data, s.input(1, s.k).Data
			s.inPlace(a)
			s.run = func() { f(s.n, s.k, 1, x, 1, y, 1, a.Data, a.Stride) }
		},
		"syrk": func(s *stage[T]) {
			f := either[func(blas.Uplo, blas.Transpose, int, int, T, []T, int, T, []T, int)](fastBLAS.Dsyrk, fastBLAS.Ssyrk)
			a, c := s.scores(s.n), s.output(s.n, s.n)
			s.run = func() { f(blas.Upper, blas.NoTrans, s.n, s.k, 1, a.Data, a.Stride, 0, c.Data, c.Stride) }
		},
		"syr2k": func(s *stage[T]) {
			f := either[func(blas.Uplo, blas.Transpose, int, int, T, []T, int, []T, int, T, []T, int)](fastBLAS.Dsyr2k, fastBLAS.Ssyr2k)
			a, b, c := s.scores(2*s.n), s.input(s.n, s.k), s.output(s.n, s.n)
			s.run = func() {
				f(blas.Upper, blas.NoTrans, s.n, s.k, 1, a.Data, a.Stride, b.Data, b.Stride, 0, c.Data, c.Stride)
			}
		},
		"symm": func(s *stage[T]) {
			f := either[func(blas.Side, blas.Uplo, int, int, T, []T, int, []T, int, T, []T, int)](fastBLAS.Dsymm, fastBLAS.Ssymm)
			a, b, c := s.triangle(), s.scores(2*s.n), s.output(s.n, s.k)
			s.run = func() { f(blas.Left, blas.Upper, s.n, s.k, 1, a.Data, a.Stride, b.Data, b.Stride, 0, c.Data, c.Stride) }
		},
	}
}

// squareOperations are the routines on an n×n matrix.
func squareOperations[T kern.Float]() descriptions[T] {
	type trFunc = func(blas.Uplo, blas.Transpose, blas.Diag, int, []T, int, []T, int)
	triangular := func(f trFunc) func(*stage[T]) {
		return func(s *stage[T]) {
			a, x := s.triangle(), s.input(1, s.n)
			s.inPlace(x)
			s.run = func() { f(blas.Upper, blas.NoTrans, blas.NonUnit, s.n, a.Data, a.Stride, x.Data, 1) }
		}
	}
	return descriptions[T]{
		"centerer": centerer[T],
		"trmv":     triangular(either[trFunc](fastBLAS.Dtrmv, fastBLAS.Strmv)),
		"trsv":     triangular(either[trFunc](fastBLAS.Dtrsv, fastBLAS.Strsv)),
		"symv": func(s *stage[T]) {
			f := either[func(blas.Uplo, int, T, []T, int, []T, int, T, []T, int)](fastBLAS.Dsymv, fastBLAS.Ssymv)
			a, x, y := s.triangle(), s.input(1, s.n).Data, s.output(1, s.n).Data
			s.run = func() { f(blas.Upper, s.n, 1, a.Data, a.Stride, x, 1, 0, y, 1) }
		},
		"syr": func(s *stage[T]) {
			f := either[func(blas.Uplo, int, T, []T, int, []T, int)](fastBLAS.Dsyr, fastBLAS.Ssyr)
			a, x := s.triangle(), s.input(1, s.n).Data
			s.inPlace(a)
			s.run = func() { f(blas.Upper, s.n, 1, x, 1, a.Data, a.Stride) }
		},
		"syr2": func(s *stage[T]) {
			f := either[func(blas.Uplo, int, T, []T, int, []T, int, []T, int)](fastBLAS.Dsyr2, fastBLAS.Ssyr2)
			a, x, y := s.triangle(), s.input(1, s.n).Data, s.input(1, s.n).Data
			s.inPlace(a)
			s.run = func() { f(blas.Upper, s.n, 1, x, 1, y, 1, a.Data, a.Stride) }
		},
	}
}

// triangle returns a matrix of which one half is used. It is so near the
// identity that applying it again and again neither overflows nor underflows.
func (s *stage[T]) triangle() kern.Matrix[T] {
	a := s.input(s.n, s.n)
	s.bytes, s.flops = s.bytes/2, float64(s.n)*float64(s.n)
	update(a, func(i, j int, v T) T {
		if i == j {
			return 1
		}
		return v * 1e-6
	})
	return a
}

func iamax[T kern.Float]() func([]T) int {
	f := either[func(int, []T, int) int](fastBLAS.Idamax, fastBLAS.Isamax)
	return func(x []T) int { return f(len(x), x, 1) }
}

// A solver runs a function of gonum's mat on a positive definite matrix a and
// a general one b. It returns a way to get its result, which is not timed.
type solver func(a *mat.SymDense, b *mat.Dense) (run func() bool, result func() mat.Matrix)

// solverOperations count flops in units of n³.
var solverOperations = descriptions[float64]{
	"mul": onBothBLAS(2, func(_ *mat.SymDense, b *mat.Dense) (func() bool, func() mat.Matrix) {
		var c mat.Dense
		return func() bool { c.Mul(b, b); return true }, func() mat.Matrix { return &c }
	}),
	"cholesky": onBothBLAS(1.0/3, func(a *mat.SymDense, _ *mat.Dense) (func() bool, func() mat.Matrix) {
		var f mat.Cholesky
		return func() bool { return f.Factorize(a) }, func() mat.Matrix { return f.RawU() }
	}),
	"lu": onBothBLAS(2.0/3, func(_ *mat.SymDense, b *mat.Dense) (func() bool, func() mat.Matrix) {
		var f mat.LU
		return func() bool { f.Factorize(b); return true }, func() mat.Matrix { u := new(mat.TriDense); f.UTo(u); return u }
	}),
	"qr": onBothBLAS(4.0/3, func(_ *mat.SymDense, b *mat.Dense) (func() bool, func() mat.Matrix) {
		var f mat.QR
		return func() bool { f.Factorize(b); return true }, func() mat.Matrix { r := new(mat.Dense); f.RTo(r); return r }
	}),
	"solve": onBothBLAS(8.0/3, func(a *mat.SymDense, b *mat.Dense) (func() bool, func() mat.Matrix) {
		var x mat.Dense
		dense := mat.DenseCopyOf(a)
		return func() bool { return x.Solve(b, dense) == nil }, func() mat.Matrix { return &x }
	}),
	"inverse": onBothBLAS(2, func(_ *mat.SymDense, b *mat.Dense) (func() bool, func() mat.Matrix) {
		var x mat.Dense
		return func() bool { return x.Inverse(b) == nil }, func() mat.Matrix { return &x }
	}),
	"eigensym": onBothBLAS(4, func(a *mat.SymDense, _ *mat.Dense) (func() bool, func() mat.Matrix) {
		var f mat.EigenSym
		return func() bool { return f.Factorize(a, true) }, func() mat.Matrix { return gonumx.Dense(asRow(f.Values(nil))) }
	}),
	"svd": onBothBLAS(8.0/3, func(_ *mat.SymDense, b *mat.Dense) (func() bool, func() mat.Matrix) {
		var f mat.SVD
		return func() bool { return f.Factorize(b, mat.SVDNone) }, func() mat.Matrix { return gonumx.Dense(asRow(f.Values(nil))) }
	}),
}

func onBothBLAS(cubes float64, prepare solver) func(*stage[float64]) {
	return func(s *stage[float64]) {
		a, b, n := definite(s), s.input(s.n, s.n), float64(s.n)
		run, result := prepare(a, gonumx.Dense(b))
		on := func(use func()) func() {
			return func() {
				if use(); !run() {
					s.err = mat.ErrSingular
				}
			}
		}
		s.flops, s.run = cubes*n*n*n, on(gonumx.Use)
		s.result = func() []float64 { return sample(gonumx.From(mat.DenseCopyOf(result()))) }
		s.rival("gonum", on(usePlainGonum))
	}
}
