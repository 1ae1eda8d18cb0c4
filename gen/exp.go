package main

import (
	"math"
	"sync"

	"github.com/simdkern/simdkern/gen/approx"
	"github.com/simdkern/simdkern/gen/simd"
)

// exp returns e^x = 2^n·e^r, where n is x/ln 2 rounded and r is what remains.
//
// Lanes that underflow to 0 are masked, not computed: many cores take a slow
// microcode path for each result that underflows.
func exp(f *simd.Func, x simd.Vec) simd.Vec { return expAdjusted(f, x, unchanged(f)) }

// expAdjusted is exp with a hook that may add digits to r which x could not hold.
func expAdjusted(f *simd.Func, x simd.Vec, adjust mapper) simd.Vec {
	return expWhere(f, expIsLive(f, x), expBound(f, x), adjust)
}

// expBound lowers x to just past overflow.
func expBound(f *simd.Func, x simd.Vec) simd.Vec {
	return f.AtMost(x, f.Const(simd.Pick(f.Variant, 710.0, 89)))
}

// expIsLive is false where e^x underflows to 0.
func expIsLive(f *simd.Func, x simd.Vec) simd.Mask {
	return f.NotLess(x, f.Const(simd.Pick(f.Variant, -745.2, -104)))
}

// expWhere is e^x where live is true and 0 elsewhere, for an x that is not far past overflow.
func expWhere(f *simd.Func, live simd.Mask, x simd.Vec, adjust mapper) simd.Vec {
	if f.Tables {
		// n is a multiple of 1/16, and a table holds 2 to the power of its fraction.
		bits, n, r := reduceByLn2(f, x, 16, 0)
		r = adjust(r)
		power := f.Lookup(f.Table(sixteenthsOfTwo()), bits)
		slope := f.Polynomial(r, expSlope(16, simd.Pick(f.Variant, 6, 3)))
		return f.Scale(live, f.MulAdd(slope, f.Mul(power, r), power), n)
	}
	bits, _, r := reduceByLn2(f, f.Keep(live, x), 1, 2*f.Bias())
	r = adjust(r)
	y := f.MulAdd(f.Polynomial(r, expSlope(1, simd.Pick(f.Variant, 11, 6))), r, f.Const(1))
	// 2^n comes in two halves, each a normal number, so that a subnormal result rounds once.
	half := f.ShiftBits(bits, -1)
	y = f.Mul(y, f.ShiftBits(f.SubBits(bits, half), f.Mantissa()))
	return f.Keep(live, f.Mul(y, f.ShiftBits(half, f.Mantissa())))
}

// reduceByLn2 splits x into n·ln 2 + r, where n is a multiple of 1/steps.
// The low bits of the first result hold the integer n·steps + bias.
func reduceByLn2(f *simd.Func, x simd.Vec, steps, bias int) (bits, n, r simd.Vec) {
	high := f.Round(approx.Nearest(ln2()))
	low := approx.Nearest(approx.Number(0).Sub(ln2(), approx.Number(high)))
	shifter := f.Const((math.Ldexp(1.5, f.Mantissa()) + float64(bias)) / float64(steps))
	bits = f.MulAdd(x, f.Const(math.Log2E), shifter)
	n = f.Sub(bits, shifter)
	return bits, n, f.MulSub(n, f.Const(low), f.MulSub(n, f.Const(high), x))
}

var ln2 = sync.OnceValue(approx.Ln2)

var sixteenthsOfTwo = sync.OnceValue(func() []float64 {
	powers := make([]float64, 16)
	for i := range powers {
		powers[i] = approx.Nearest(approx.Exp.At(approx.Number(0).Mul(ln2(), approx.Number(float64(i)/16))))
	}
	return powers
})

// expSlope approximates (e^r − 1)/r for |r| ≤ ln 2/(2·steps), so that e^r has
// the given degree. It starts with exactly 1, which keeps small r exact.
func expSlope(steps, degree int) []float64 {
	radius := math.Ln2 / 2 / float64(steps)
	return append([]float64{1}, approx.Fit(approx.Exp.From(2).At, -radius, radius, degree-2)...)
}
