package main

import (
	"math"
	"math/big"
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
	return f.NotLess(x, f.Const(expUnderflow(f)))
}

func expUnderflow(f *simd.Func) float64 { return simd.Pick(f.Variant, -745.2, -104) }

// expWhere is e^x where live is true and 0 elsewhere, for an x that is not far past overflow.
func expWhere(f *simd.Func, live simd.Mask, x simd.Vec, adjust mapper) simd.Vec {
	x = harmless(f, live, x)
	bits, n := roundExponent(f, x, f.Const(math.Log2E))
	high, low := split(f, ln2())
	r := f.MulSub(n, f.Const(low), f.MulSub(n, f.Const(high), x))
	return raise(f, live, bits, n, adjust(r), 1)
}

// decay is e^(−rate·x) for x ≥ 0. It cannot overflow, and it works in base 2,
// where the rate joins a constant: that saves two operations and a rounding.
func decay(f *simd.Func) mapper {
	rate := f.Splat("rate")
	log2High, log2Low := split(f, approx.Number(0).Quo(approx.Number(-1), ln2()))
	high := f.Mul(rate, f.Const(log2High))
	low := f.MulAdd(rate, f.Const(log2Low), f.MulSub(rate, f.Const(-log2High), f.Xor(high, f.SignBit())))
	last := f.Div(f.Const(-expUnderflow(f)), rate)
	return func(x simd.Vec) simd.Vec {
		live := f.NotLess(last, x)
		x = harmless(f, live, x)
		bits, n := roundExponent(f, x, high)
		return raise(f, live, bits, n, f.MulSub(x, low, f.MulSub(x, high, n)), -math.Ln2)
	}
}

// harmless clears the lanes that would underflow, unless [raise] can mask them.
func harmless(f *simd.Func, live simd.Mask, x simd.Vec) simd.Vec {
	if f.Tables {
		return x
	}
	return f.Keep(live, x)
}

// expSteps is how finely n is rounded: to sixteenths where a table can hold their powers.
func expSteps(f *simd.Func) float64 {
	if f.Tables {
		return 16
	}
	return 1
}

// roundExponent returns n, which is x·factor rounded, and the same as an integer in the low bits of a number.
func roundExponent(f *simd.Func, x, factor simd.Vec) (bits, n simd.Vec) {
	shift := math.Ldexp(1.5, f.Mantissa()) / expSteps(f)
	if !f.Tables {
		shift += float64(2 * f.Bias()) // one for each half of 2^n
	}
	shifter := f.Const(shift)
	bits = f.MulAdd(x, factor, shifter)
	return bits, f.Sub(bits, shifter)
}

// raise returns 2^n·e^(unit·r) where live is true, and 0 elsewhere.
func raise(f *simd.Func, live simd.Mask, bits, n, r simd.Vec, unit float64) simd.Vec {
	if f.Tables {
		power := f.Lookup(f.Table(sixteenthsOfTwo()), bits)
		slope := f.Polynomial(r, expSlope(f, simd.Pick(f.Variant, 6, 3), unit))
		return f.Scale(live, f.MulAdd(slope, f.Mul(power, r), power), n)
	}
	y := f.MulAdd(f.Polynomial(r, expSlope(f, simd.Pick(f.Variant, 11, 6), unit)), r, f.Const(1))
	// 2^n comes in two halves, each a normal number, so that a subnormal result rounds once.
	half := f.ShiftBits(bits, -1)
	y = f.Mul(y, f.ShiftBits(f.SubBits(bits, half), f.Mantissa()))
	return f.Keep(live, f.Mul(y, f.ShiftBits(half, f.Mantissa())))
}

// split returns x as the sum of two numbers of the routine's precision.
func split(f *simd.Func, x *big.Float) (high, low float64) {
	high = f.Round(approx.Nearest(x))
	return high, approx.Nearest(approx.Number(0).Sub(x, approx.Number(high)))
}

var ln2 = sync.OnceValue(approx.Ln2)

var sixteenthsOfTwo = sync.OnceValue(func() []float64 {
	powers := make([]float64, 16)
	for i := range powers {
		powers[i] = approx.Nearest(approx.Exp.At(approx.Number(0).Mul(ln2(), approx.Number(float64(i)/16))))
	}
	return powers
})

// expSlope approximates (e^(unit·r) − 1)/r over what rounding n leaves, so that
// the exponential has the given degree. It starts with exactly unit, which keeps small r exact.
func expSlope(f *simd.Func, degree int, unit float64) []float64 {
	radius := math.Ln2 / 2 / expSteps(f)
	slope := append([]float64{1}, approx.Fit(approx.Exp.From(2).At, -radius, radius, degree-2)...)
	for k, power := 0, unit; k < len(slope); k, power = k+1, power*unit {
		slope[k] *= power
	}
	return slope
}
