package main

import (
	tphakala32 "github.com/tphakala/simd/f32"
	tphakala64 "github.com/tphakala/simd/f64"
	"github.com/viterin/vek"
	"github.com/viterin/vek/vek32"
	"gonum.org/v1/gonum/floats"

	"github.com/simdkern/simdkern/f32"
	"github.com/simdkern/simdkern/f64"
	"github.com/simdkern/simdkern/kern"
)

func vectorOperations[T kern.Float]() descriptions[T] {
	type (
		pair    = func(x, y []T) T
		fold    = func(x []T) T
		find    = func(x []T) int
		mapping = func(dst, x []T)
	)
	rbf := kern.RBF(1e-3)
	return descriptions[T]{
		"dot":     dot[T],
		"axpy":    axpy[T],
		"exp":     exp[T],
		"scale":   scale[T],
		"vsqdist": ofTwo(either[pair](f64.SqDist, f32.SqDist)),
		"vdist": ofTwo(either[pair](f64.Dist, f32.Dist),
			pairRival[T]{"vek", either[pair](vek.Distance, vek32.Distance)},
			pairRival[T]{"tphakala/simd", either[pair](tphakala64.EuclideanDistance, tphakala32.EuclideanDistance)}),
		"vcosine":   ofTwo(either[pair](f64.Cosine, f32.Cosine), pairRival[T]{"vek", either[pair](vek.CosineSimilarity, vek32.CosineSimilarity)}),
		"eval":      ofTwo(func(x, y []T) T { return kern.Eval(rbf, x, y) }),
		"sum":       ofOne(either[fold](f64.Sum, f32.Sum), 1),
		"norm":      norm[T],
		"min":       ofOne(either[fold](f64.Min, f32.Min), 1),
		"max":       ofOne(either[fold](f64.Max, f32.Max), 1),
		"argmin":    ofOne(either[find](f64.ArgMin, f32.ArgMin), 1),
		"argmax":    ofOne(either[find](f64.ArgMax, f32.ArgMax), 1),
		"vlogsum":   ofOne(either[fold](f64.LogSumExp, f32.LogSumExp), functionFlops),
		"log":       elementwise(either[mapping](f64.Log, f32.Log)),
		"tanh":      elementwise(either[mapping](f64.Tanh, f32.Tanh)),
		"sqrt":      elementwise(either[mapping](f64.Sqrt, f32.Sqrt)),
		"vsoftmax":  elementwise(either[mapping](f64.Softmax, f32.Softmax)),
		"blasiamax": ofOne(iamax[T](), 1),
	}
}

// vector returns an input of a function that stays on its caller's goroutine.
func (s *stage[T]) vector(flopsEach int) []T {
	s.oneCore, s.flops = true, float64(flopsEach)*float64(s.n)
	return s.data(1, s.n).Data
}

func ofOne[T kern.Float, R kern.Float | int](f func([]T) R, flops int) func(*stage[T]) {
	return func(s *stage[T]) {
		x, out := s.vector(flops), s.output(1, 1).Data
		s.run = func() { out[0] = T(f(x)) }
	}
}

type pairRival[T kern.Float] struct {
	name string
	f    func(x, y []T) T
}

func ofTwo[T kern.Float](f func(x, y []T) T, rivals ...pairRival[T]) func(*stage[T]) {
	return func(s *stage[T]) {
		x, y, out := s.vector(2), s.vector(2), s.output(1, 1).Data
		s.run = func() { out[0] = f(x, y) }
		for _, r := range rivals {
			s.rival(r.name, func() { out[0] = r.f(x, y) })
		}
	}
}

func norm[T kern.Float](s *stage[T]) {
	ofOne(either[func([]T) T](f64.Norm, f32.Norm), 2)(s)
	x, out, theirs := s.matrices[0].Data, s.out.Data, either[func([]T) T](vek.Norm, vek32.Norm)
	s.rival("vek", func() { out[0] = theirs(x) })
}

func elementwise[T kern.Float](f func(dst, x []T)) func(*stage[T]) {
	return func(s *stage[T]) {
		x, dst := s.vector(functionFlops), s.output(1, s.n).Data
		update(asRow(x), func(_, _ int, v T) T { return max(v, -v) })
		s.run = func() { f(dst, x) }
	}
}

func scale[T kern.Float](s *stage[T]) {
	x, f := s.vector(1), either[func(T, []T)](f64.Scale, f32.Scale)
	s.inPlace(asRow(x))
	s.run = func() { f(-1, x) }
}

// inPlace makes an input the output.
func (s *stage[T]) inPlace(m kern.Matrix[T]) {
	original := append([]T(nil), m.Data...)
	s.out, s.reset = m, func() { copy(m.Data, original) }
}

// The calls below take nanoseconds, so each is made directly, as a program would make it.

func dot[T kern.Float](s *stage[T]) {
	x, y, out := s.vector(2), s.vector(2), s.output(1, 1).Data
	if s.precision == "f64" {
		x, y, out := doubles(x), doubles(y), doubles(out)
		s.run = func() { out[0] = f64.Dot(x, y) }
		s.rival("gonum", func() { out[0] = floats.Dot(x, y) })
		s.rival("vek", func() { out[0] = vek.Dot(x, y) })
		s.rival("tphakala/simd", func() { out[0] = tphakala64.DotProduct(x, y) })
	} else {
		x, y, out := singles(x), singles(y), singles(out)
		s.run = func() { out[0] = f32.Dot(x, y) }
		s.rival("gonum", func() { out[0] = plainBLAS.Sdot(len(x), x, 1, y, 1) })
		s.rival("vek", func() { out[0] = vek32.Dot(x, y) })
		s.rival("tphakala/simd", func() { out[0] = tphakala32.DotProduct(x, y) })
	}
}

func axpy[T kern.Float](s *stage[T]) {
	x, y := s.vector(2), s.vector(2)
	s.inPlace(asRow(y))
	if s.precision == "f64" {
		x, y := doubles(x), doubles(y)
		s.run = func() { f64.Axpy(0.5, x, y) }
		s.rival("gonum", func() { floats.AddScaled(y, 0.5, x) })
		s.rival("tphakala/simd", func() { tphakala64.AddScaled(y, 0.5, x) })
	} else {
		x, y := singles(x), singles(y)
		s.run = func() { f32.Axpy(0.5, x, y) }
		s.rival("gonum", func() { plainBLAS.Saxpy(len(x), 0.5, x, 1, y, 1) })
		s.rival("tphakala/simd", func() { tphakala32.AddScaled(y, 0.5, x) })
	}
}

func exp[T kern.Float](s *stage[T]) {
	x, dst := s.vector(functionFlops), s.output(1, s.n).Data
	s.tolerance = max(s.tolerance, 1e-5) // tphakala/simd's exp has five digits
	if s.precision == "f64" {
		x, dst := doubles(x), doubles(dst)
		s.run = func() { f64.Exp(dst, x) }
		s.rival("tphakala/simd", func() { tphakala64.Exp(dst, x) })
	} else {
		x, dst := singles(x), singles(dst)
		s.run = func() { f32.Exp(dst, x) }
		s.rival("vek", func() { vek32.Exp_Into(dst, x) })
		s.rival("tphakala/simd", func() { tphakala32.Exp(dst, x) })
	}
}

func doubles[T kern.Float](x []T) []float64 { return any(x).([]float64) }
func singles[T kern.Float](x []T) []float32 { return any(x).([]float32) }
