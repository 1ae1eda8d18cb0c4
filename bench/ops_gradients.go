package main

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"

	"github.com/simdkern/simdkern/f64"
	"github.com/simdkern/simdkern/gonumx"
	"github.com/simdkern/simdkern/kern"
)

var (
	gradientFamily = &family{nkp, true, pairOptions, [][]int{counts[:6], counts[:6], features}, pairShapes}
	processFamily  = &family{sizes: []string{"n", "p"}, grid: [][]int{solverFamily.grid[0], features[:3]}}
)

var gradientSection = section{"gradients", "Gradients",
	"`gradparams` is that of `maternscales`, a Matérn 5/2 kernel with a length scale for each feature and an amplitude. `gradx` is " +
		"that of `rbfmul`. `likelihood` is a Gaussian process's log marginal likelihood and its gradient, with the same Matérn kernel and noise.",
	slices.Concat(
		versus("gradparams:3000:3000:8", "maternscales:3000:3000:8"),
		versus("gradparams:3000:3000:8:gram", "maternscales:3000:3000:8:gram"),
		versus("gradparams:3000:3000:8:upper", "maternscales:3000:3000:8:upper"),
		versus("gradx:20000:20000:3", "rbfmul:20000:20000:3"),
		only("likelihood:f64:3000:8"))}

func gradientOperations[T kern.Float]() descriptions[T] {
	return descriptions[T]{"maternscales": stored[T](maternWithScales, 2), "gradparams": gradParams[T], "gradx": gradX[T]}
}

// maternWithScales is the kernel of peers/gradients.py too.
func maternWithScales(g float64) kern.Kernel {
	return kern.Matern(2.5, 1).WithLengthScales(slices.Repeat([]float64{1 / math.Sqrt(g)}, int(math.Round(1/g)))).Scaled(2)
}

func gradParams[T kern.Float](s *stage[T]) {
	p := s.pairs(maternWithScales, 2)
	w, dst := s.input(s.n, s.k), make([]float64, s.p+2)
	s.flops *= 2
	s.reset, s.result = func() { clear(dst) }, func() []float64 { return slices.Clone(dst) }
	s.forms(func() { s.err = p.GradParamsInto(s.ctx, dst, w) }, func() { dst = p.GradParams(w) })
}

func gradX[T kern.Float](s *stage[T]) {
	p := s.pairs(kern.RBF, 1)
	v, dst := s.weights(1).Data, s.output(s.n, s.p)
	s.flops += 2 * float64(s.n) * float64(s.k) * float64(s.p)
	s.forms(func() { s.err = p.GradXInto(s.ctx, dst, v) }, func() { s.out = p.GradX(v) })
}

// likelihood gives the value, and then the derivatives by the logarithms of the scales, the amplitude and the noise.
func likelihood(s *stage[float64]) {
	const noise = 0.1
	n, k := s.n, maternWithScales(1/float64(s.k))
	x, y, w, out := s.input(n, s.k), s.input(1, n).Data, s.matrix(n, n), s.output(1, s.k+3).Data
	pairs, alpha := kern.Gram(k, x).Upper(), make([]float64, n)
	symmetric := blas64.Symmetric{N: n, Stride: w.Stride, Data: w.Data, Uplo: blas.Upper}
	s.flops = math.Pow(float64(n), 3)
	s.run = func() {
		gonumx.Use()
		if s.err = pairs.MatrixInto(s.ctx, w); s.err != nil {
			return
		}
		for i := range n {
			w.Row(i)[i] += noise
		}
		factor, ok := lapack64.Potrf(symmetric)
		if !ok {
			s.err = mat.ErrSingular
			return
		}
		copy(alpha, y)
		lapack64.Potrs(factor, blas64.General{Rows: n, Cols: 1, Stride: 1, Data: alpha})
		value, trace := -(f64.Dot(y, alpha)+float64(n)*math.Log(2*math.Pi))/2, 0.0
		for i := range n {
			value -= math.Log(w.At(i, i))
		}
		lapack64.Potri(factor)
		blas64.Syr(-1, blas64.Vector{N: n, Inc: 1, Data: alpha}, symmetric) // −2 times the derivatives by the entries
		for i := range n {
			trace += w.At(i, i)
		}
		s.err = pairs.GradParamsInto(s.ctx, out[:s.k+2], w)
		for i, param := range k.Params() {
			out[i] *= -param / 2
		}
		out[0], out[s.k+2] = value, -noise*trace/2 // ρ stays at 1
	}
}
