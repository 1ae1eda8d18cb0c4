package kern_test

import (
	"cmp"
	"math"
	"slices"

	"github.com/simdkern/simdkern/internal/oracle"
	"github.com/simdkern/simdkern/kern"
)

type number = oracle.Number

var zeroNumber, oneNumber = oracle.Exact(0), oracle.Exact(1)

func asNumbers(x []float64) (numbers []number) {
	for _, v := range x {
		numbers = append(numbers, oracle.Exact(v))
	}
	return numbers
}

// A model is a kernel beside its formula in high precision, as a function of its Params too.
type model struct {
	kernel kern.Kernel
	value  func(p, x, y []number) number
}

type exactMeasure func(x, y []number) number

func overFeatures(term func(x, y number) number) exactMeasure {
	return func(x, y []number) number {
		sum := zeroNumber
		for l := range x {
			sum = sum.Plus(term(x[l], y[l]))
		}
		return sum
	}
}

var (
	exactDot       = overFeatures(number.Times)
	exactSqDist    = overFeatures(func(x, y number) number { return x.Minus(y).Times(x.Minus(y)) })
	exactManhattan = overFeatures(func(x, y number) number { return x.Minus(y).Abs() })
	exactChord     = overFeatures(func(x, y number) number { sin := x.Minus(y).Sin(); return sin.Times(sin) })
)

func exactDist(x, y []number) number { return exactSqDist(x, y).Sqrt() }

func exactCosine(x, y []number) number {
	if norms := exactDot(x, x).Times(exactDot(y, y)); !norms.IsZero() {
		return exactDot(x, y).Over(norms.Sqrt())
	}
	return zeroNumber
}

func modelOf(k kern.Kernel, measure exactMeasure, f func(p []number, m number) number) model {
	return model{k, func(p, x, y []number) number { return f(p, measure(x, y)) }}
}

func bare(k kern.Kernel, measure exactMeasure) model {
	return modelOf(k, measure, func(_ []number, m number) number { return m })
}

func decaying(k kern.Kernel, measure exactMeasure) model {
	return modelOf(k, measure, func(p []number, m number) number { return p[0].Times(m).Neg().Exp() })
}

func constantModel(c float64) model {
	return model{kern.Constant(c), func(p, _, _ []number) number { return p[0] }}
}

func powerModel(gamma float64) model {
	return modelOf(kern.Power(gamma), exactSqDist, func(p []number, m number) number { return m.Pow(p[0]) })
}

func sigmoidModel(g, r float64) model {
	return modelOf(kern.Sigmoid(g, r), exactDot, func(p []number, s number) number {
		a := p[0].Times(s).Plus(p[1])
		return a.Exp().Minus(a.Neg().Exp()).Over(a.Exp().Plus(a.Neg().Exp()))
	})
}

func rationalModel(g, beta float64) model {
	return modelOf(kern.RationalQuadratic(g, beta), exactSqDist, func(p []number, m number) number {
		return oneNumber.Plus(p[0].Times(m)).Pow(p[1].Neg())
	})
}

// maternModel integrates K_ν(z) = ∫ exp(−z·cosh t)·cosh νt dt over t > 0, for z from 0.1 to 10 and ν up to 4.
func maternModel(nu, rho float64) model {
	const step, steps = 0.25, 28
	var coshes, weights []number
	for i := range steps {
		t := step * float64(i)
		coshes, weights = append(coshes, oracle.Exact(math.Cosh(t))), append(weights, oracle.Exact(math.Cosh(nu*t)*step*math.Pow(2, 1-nu)/math.Gamma(nu)))
	}
	weights[0] = weights[0].Over(oracle.Exact(2))
	return modelOf(kern.Matern(nu, rho), exactDist, func(p []number, d number) number {
		z, sum := d.Times(oracle.Exact(math.Sqrt(2*nu))).Over(p[0]), zeroNumber
		if z.Float() < 1e-9 {
			return oneNumber // the differences about a kink are symmetric
		}
		for i, cosh := range coshes {
			sum = sum.Plus(weights[i].Times(z.Times(cosh).Neg().Exp()))
		}
		return sum.Times(z.Pow(oracle.Exact(nu)))
	})
}

func (a model) joined(k kern.Kernel, b model, op func(a, b number) number) model {
	count := len(a.kernel.Params())
	return model{k, func(p, x, y []number) number { return op(a.value(p[:count], x, y), b.value(p[count:], x, y)) }}
}

func (a model) plus(b model) model  { return a.joined(a.kernel.Plus(b.kernel), b, number.Plus) }
func (a model) times(b model) model { return a.joined(a.kernel.Times(b.kernel), b, number.Times) }
func (a model) scaled(c float64) model {
	return a.joined(a.kernel.Scaled(c), constantModel(c), number.Times)
}

func (a model) over(scales ...float64) model {
	count := len(a.kernel.Params())
	return model{a.kernel.WithLengthScales(scales), func(p, x, y []number) number {
		x, y = slices.Clone(x), slices.Clone(y)
		for l, scale := range p[count:] {
			x[l], y[l] = x[l].Over(scale), y[l].Over(scale)
		}
		return a.value(p[:count], x, y)
	}}
}

// A sample is a model's derivatives at each pair of a few points. Larger sets repeat those points.
type sample struct {
	kernel           kern.Kernel
	points           [][]float64
	params, features []int         // that it has derivatives by
	byParam, byPoint [][][]float64 // for each pair
}

// someOf returns all the numbers below n, or a few that lie about the edges of slabs.
func someOf(n int) (some []int) {
	for i := range n {
		if n <= 32 || i == 0 || i == 64 || i == n/2 || i >= n-2 {
			some = append(some, i)
		}
	}
	return some
}

// sampled takes differences. The points lie about a given length apart.
func (a model) sampled(points [][]float64, length float64) *sample {
	values := a.kernel.Params()
	s, p := &sample{kernel: a.kernel, points: points, params: someOf(len(values)), features: someOf(len(points[0]))}, asNumbers(values)
	for _, own := range points {
		byParam, byPoint := make([][]float64, len(points)), make([][]float64, len(points))
		for j, other := range points {
			x, y := asNumbers(own), asNumbers(other)
			value := func() number { return a.value(p, x, y) }
			for _, i := range s.params {
				byParam[j] = append(byParam[j], oracle.Derivative(value, p, i, cmp.Or(math.Abs(values[i]), 1)))
			}
			for _, l := range s.features {
				byPoint[j] = append(byPoint[j], oracle.Derivative(value, x, l, length))
			}
		}
		s.byParam, s.byPoint = append(s.byParam, byParam), append(s.byPoint, byPoint)
	}
	return s
}
