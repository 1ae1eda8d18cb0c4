package main

import (
	"bytes"
	"fmt"
	"math"
	"math/big"
	"sync"

	"github.com/simdkern/simdkern/gen/approx"
	"github.com/simdkern/simdkern/gen/simd"
)

// An exponential is 2^n·e^r, where n is x/ln 2 rounded to [expSteps] and r is what remains.
//
// Many cores take a slow microcode path for each result that underflows, and
// kernels are full of them. So a result of 0 never comes from an underflow. With
// Tables its lane is masked. Without, 2^n has an exponent field that is too high by
// [lift], and e^r is too low by as much. The field then reaches 0 just where the
// result does, and one multiplication gives the subnormal results too.

// lift is how many binades below the least normal number a result rounds to 0. A further
// eighth keeps the lowered e^r just under a power of two, where it rounds least.
func lift(f *simd.Func) float64 {
	if f.Eighths {
		return float64(f.Mantissa()+1) + 1.0/8
	}
	return float64(f.Mantissa() + 1)
}

// vanishing is an x whose exponential rounds to 0, and whose lifted exponent field is 0.
func vanishing(f *simd.Func) float64 { return -(float64(f.Bias()) + lift(f)) * math.Ln2 }

// exp returns e^x.
func exp(f *simd.Func, x simd.Vec) simd.Vec { return expAdjusted(f, x, unchanged(f)) }

// expAdjusted is exp with a hook that may add digits to r which x could not hold.
func expAdjusted(f *simd.Func, x simd.Vec, adjust mapper) simd.Vec {
	if f.Tables {
		x = f.AtMost(x, f.Const(simd.Pick(f.Variant, 710.0, 89)))
	}
	e := reduce(f, x)
	if e.r = adjust(e.r); f.Tables {
		return e.raise()
	}
	// The lift leaves the largest results no room in the field, so they take it in two steps.
	bitsOf := func(n float64) simd.Vec { return f.Const(shifter(f) + n) }
	highest, overflow := bitsOf(0), float64(f.Bias()+1)
	for i := range e.bits {
		highest = f.Higher(highest, e.bits[i:i+1])
	}
	rare := f.Any(f.Less(bitsOf(overflow-1-lift(f)), highest))
	y := e.fraction()
	f.If(rare, func() {
		const firstStep = 64
		for i := range y {
			y, bits := y[i:i+1], e.bits[i:i+1]
			f.Set(y, f.Select(f.Less(bitsOf(overflow), bits), f.Const(math.Inf(1)), y))
			f.Set(bits, f.AtMost(bits, bitsOf(overflow)))
			rises := f.Less(bitsOf(0), bits)
			f.Set(y, f.Select(rises, f.Mul(y, f.Const(1<<firstStep)), y))
			f.Set(bits, f.Sub(bits, f.Keep(rises, f.Const(firstStep))))
		}
	})
	return f.Mul(y, e.power())
}

// expOfNegative is exp for an x that is not positive.
func expOfNegative(f *simd.Func, x simd.Vec) simd.Vec { return reduce(f, x).raise() }

// decay is e^(−rate·x) for x ≥ 0. It works in base 2, where the rate joins a
// constant: that saves an operation and a rounding.
func decay(f *simd.Func) mapper {
	rate := f.Splat("rate")
	log2High, log2Low := split(f, approx.Number(0).Quo(approx.Number(-1), ln2()))
	high := f.Mul(rate, f.Const(log2High))
	low := f.MulAdd(rate, f.Const(log2Low), f.MulSub(rate, f.Const(-log2High), f.Xor(high, f.SignBit())))
	last := f.Div(f.Const(-vanishing(f)), rate)
	return func(x simd.Vec) simd.Vec {
		e := reduced{Func: f, unit: -math.Ln2}
		if f.Tables {
			e.live = f.NotLess(last, x)
		} else {
			x = f.AtMost(x, last)
		}
		e.round(x, high)
		e.r = f.MulSub(x, low, f.MulSub(x, high, e.n))
		return e.raise()
	}
}

// reduced stands for 2^n·e^(unit·r).
type reduced struct {
	*simd.Func
	n, r simd.Vec
	unit float64
	bits simd.Vec  // n as an integer, in the low bits of a number
	live simd.Mask // with Tables, false where the result is 0
}

func reduce(f *simd.Func, x simd.Vec) reduced {
	e := reduced{Func: f, unit: 1}
	if f.Tables {
		e.live = f.NotLess(x, f.Const(vanishing(f)))
	} else {
		x = f.AtLeast(x, f.Const(vanishing(f)))
	}
	e.round(x, f.Const(math.Log2E))
	high, low := split(f, ln2())
	e.r = f.MulSub(e.n, f.Const(low), f.MulSub(e.n, f.Const(high), x))
	return e
}

// expSteps is how finely n is rounded: as finely as a table can hold the powers of its fractions.
func expSteps(f *simd.Func) float64 {
	switch {
	case f.Tables:
		return 16
	case f.Eighths:
		return 8
	}
	return 1
}

// shifter is so large that adding it rounds a number to whole steps. Without Tables it adds the field's bias too.
func shifter(f *simd.Func) float64 {
	large := math.Ldexp(1.5, f.Mantissa()) / expSteps(f)
	if f.Tables {
		return large
	}
	return large + float64(f.Bias()) + lift(f)
}

// round sets n to x·factor, rounded.
func (e *reduced) round(x, factor simd.Vec) {
	shift := e.Const(shifter(e.Func))
	e.bits = e.MulAdd(x, factor, shift)
	e.n = e.Sub(e.bits, shift)
}

// raise returns the value. Without Tables, n is not positive.
func (e reduced) raise() simd.Vec {
	f := e.Func
	if !f.Tables {
		return f.Mul(e.fraction(), e.power())
	}
	power := f.Lookup(f.Table(powersOfTwo(16)), e.bits)
	slope := f.Polynomial(e.r, expSlope(f, simd.Pick(f.Variant, 6, 3), e.unit))
	return f.Scale(e.live, f.MulAdd(slope, f.Mul(power, e.r), power), e.n)
}

// power returns 2^n, raised by the lift.
func (e reduced) power() simd.Vec {
	if e.Eighths {
		return e.PowerOfEighths(powersOfTwo(8), e.bits)
	}
	return e.ShiftBits(e.bits, e.Mantissa())
}

// fraction returns e^(unit·r), lowered by the lift.
func (e reduced) fraction() simd.Vec {
	degree := simd.Pick(e.Variant, 11, 6)
	if e.Eighths {
		degree = simd.Pick(e.Variant, 7, 3)
	}
	coefficients, lowering := append([]float64{1}, expSlope(e.Func, degree, e.unit)...), powerOfTwo(-lift(e.Func))
	for i := range coefficients {
		coefficients[i] *= lowering
	}
	return e.Polynomial(e.r, coefficients)
}

// split returns x as the sum of two numbers of the routine's precision.
func split(f *simd.Func, x *big.Float) (high, low float64) {
	high = f.Round(approx.Nearest(x))
	return high, approx.Nearest(approx.Number(0).Sub(x, approx.Number(high)))
}

var ln2 = sync.OnceValue(approx.Ln2)

// powersFile is the table of the fallback's exp.
func powersFile() []byte {
	w := bytes.NewBufferString(simd.Header + "package purego\n\n// powersOfTwo holds 2^(i/256).\nvar powersOfTwo = [256]float64{")
	for i, power := range powersOfTwo(256) {
		fmt.Fprintf(w, "%s%x,", "\n"[min(i%4, 1):], power)
	}
	return append(w.Bytes(), "\n}\n"...)
}

// powersOfTwo returns 2^(i/steps) for each i below steps.
func powersOfTwo(steps int) []float64 {
	powers := make([]float64, steps)
	for i := range powers {
		powers[i] = powerOfTwo(float64(i) / float64(steps))
	}
	return powers
}

// powerOfTwo returns 2^x, correctly rounded.
func powerOfTwo(x float64) float64 {
	whole, fraction := math.Modf(x)
	return math.Ldexp(approx.Nearest(approx.Exp.At(approx.Number(0).Mul(ln2(), approx.Number(fraction)))), int(whole))
}

// expSlope approximates (e^(unit·r) − 1)/r over what rounding n leaves, so that
// the exponential has the given degree. It starts with exactly unit, which keeps small r exact.
func expSlope(f *simd.Func, degree int, unit float64) []float64 {
	radius := math.Ln2 / 2 / expSteps(f)
	if degree == 3 && f.Eighths {
		radius *= 1.29 // r² multiplies the fit's error, which nodes further out make even; so short a fit has none to spare
	}
	slope := append([]float64{1}, approx.Fit(approx.Exp.From(2).At, -radius, radius, degree-2)...)
	for k, power := 0, unit; k < len(slope); k, power = k+1, power*unit {
		slope[k] *= power
	}
	return slope
}
