package main

import (
	"math"

	"github.com/simdkern/simdkern/gen/approx"
	"github.com/simdkern/simdkern/gen/simd"
)

// tanh is h/(h+1) with h = (e^2|x| − 1)/2. It is odd, never beyond ±1, and
// within 3 ULP. The error is largest near |x| = 0.21.
func tanh(f *simd.Func, x simd.Vec) simd.Vec {
	signed := f.Park(x)
	h := halfExpm1(f, f.AtMost(f.Abs(x), f.Const(saturation(f))))
	return withSignOf(f, signed(), f.Div(h, f.Add(h, f.Const(1))))
}

// saturation is an x at which e^−2x is lost beside 1.
func saturation(f *simd.Func) float64 { return simd.Pick(f.Variant, 20.0, 10) }

// halfExpm1 returns (e^2x − 1)/2 for |x| up to saturation. One word of ln 2 is
// enough for its callers, whose results level off as its error grows.
func halfExpm1(f *simd.Func, x simd.Vec) simd.Vec {
	shifter := f.Const(math.Ldexp(1.5, f.Mantissa()) + float64(f.Bias()))
	bits := f.MulAdd(x, f.Const(2*math.Log2E), shifter)
	r := f.MulSub(f.Sub(bits, shifter), f.Const(math.Ln2/2), x)
	parked := f.Park(bits)
	tail := f.Polynomial(r, halfExpm1Tail(simd.Pick(f.Variant, 10, 4)))
	reduced := f.MulAdd(f.Mul(r, r), tail, r)
	power := f.ShiftBits(parked(), f.Mantissa())
	halfPower := f.SubBits(power, f.ConstBits(1<<f.Mantissa()))
	return f.MulAdd(reduced, power, f.Sub(halfPower, f.Const(0.5)))
}

// halfExpm1Tail approximates ((e^2r − 1)/2 − r)/r² for |r| ≤ ln 2/4.
func halfExpm1Tail(degree int) []float64 {
	coefficients := approx.Fit(approx.Exp.From(2).At, -math.Ln2/2, math.Ln2/2, degree)
	for i, c := range coefficients {
		coefficients[i] = math.Ldexp(c, i+1)
	}
	return coefficients
}
