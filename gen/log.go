package main

import (
	"math"

	"github.com/simdkern/simdkern/gen/approx"
	"github.com/simdkern/simdkern/gen/simd"
)

// logarithm returns the natural logarithm of x, within 2 ULP.
func logarithm(f *simd.Func, x simd.Vec) simd.Vec {
	k, t := splitOctave(f, x)
	return joinLog(f, k, t, func(k simd.Vec) simd.Vec { return f.Mul(k, f.Const(ln2Low(f))) })
}

// log1p returns log(1+x), within 2 ULP. It corrects the logarithm of the
// rounded sum by what the rounding lost.
func log1p(f *simd.Func, x simd.Vec) simd.Vec {
	signed, sum := f.Park(x), f.Add(x, f.Const(1))
	lost := f.Park(zeroIfNaN(f, f.Div(f.Sub(x, f.Sub(sum, f.Const(1))), sum)))
	k, t := splitOctave(f, sum)
	y := joinLog(f, k, t, func(k simd.Vec) simd.Vec { return f.MulAdd(k, f.Const(ln2Low(f)), lost()) })
	return withSignOf(f, signed(), y)
}

// joinLog returns k·ln2High + log(1+t) + small. With s = t/(2+t), log(1+t) is
// 2·atanh s, and 2s = t − s·t keeps the rounding of s out of the leading term.
func joinLog(f *simd.Func, k, t simd.Vec, small mapper) simd.Vec {
	octave, fraction := f.Park(k), f.Park(t)
	s := f.Div(t, f.Add(t, f.Const(2)))
	z := f.Mul(s, s)
	quotient := f.Park(s)
	tail := f.Polynomial(z, atanhTail(simd.Pick(f.Variant, 6, 2)))
	bend := f.MulSub(z, tail, fraction())
	rest := small(octave())
	rest = f.MulSub(quotient(), bend, rest)
	rest = f.Add(fraction(), rest)
	return f.MulAdd(octave(), f.Const(ln2High(f)), rest)
}

// logInParts returns log x as a sum that is good to about six more bits.
// The low part means nothing where the high part is not finite.
func logInParts(f *simd.Func, x simd.Vec) (high, low simd.Vec) {
	k, t := splitOctave(f, x)
	octave := f.Park(k)
	s := f.Div(t, f.Add(t, f.Const(2)))
	twice := f.Park(f.Add(s, s))
	// The division's remainder, times the slope of 2·atanh s and over 2+t, is remainder/(1+s).
	remainder, z := f.MulSub(s, t, f.Sub(t, twice())), f.Mul(s, s)
	correction := f.Park(f.MulAdd(remainder, f.Sub(z, s), remainder))
	cube := f.Mul(s, z)
	tail := f.Polynomial(z, atanhTail(simd.Pick(f.Variant, 7, 3)))
	low = f.MulAdd(cube, tail, correction())
	small := f.Park(f.MulAdd(octave(), f.Const(ln2Low(f)), low))
	high, lost := addExactly(f, f.Mul(octave(), f.Const(ln2High(f))), twice())
	lost = zeroIfNaN(f, lost)
	return addExactly(f, high, f.Add(small(), lost))
}

// addExactly returns the rounded sum and its error. Large is 0, or no smaller than small.
func addExactly(f *simd.Func, large, small simd.Vec) (sum, lost simd.Vec) {
	sum = f.Add(large, small)
	return sum, f.Sub(small, f.Sub(sum, large))
}

// splitOctave writes x as 2^k·(1+t), with 1+t in [√½, √2). Where log x is not
// finite, k is that value and t is harmless.
func splitOctave(f *simd.Func, x simd.Vec) (k, t simd.Vec) {
	smallest, inf := math.Ldexp(1, 1-f.Bias()), math.Inf(1)
	parked := f.Park(x)
	rare := f.Any(f.NotEqual(x, f.AtMost(f.AtLeast(x, f.Const(smallest)), f.Const(largest(f)))))
	k, t = splitNormal(f, x)
	f.If(rare, func() {
		for i := range x {
			x := parked()[i : i+1]
			tiny := f.Less(x, f.Const(smallest))
			kRare, tRare := splitNormal(f, f.Select(tiny, f.Mul(x, f.Const(math.Ldexp(1, f.Mantissa()))), x))
			kRare = f.Sub(kRare, f.Keep(tiny, f.Const(float64(f.Mantissa()))))
			kRare = f.Select(f.Equal(x, f.Const(inf)), x, kRare)
			kRare = f.Select(f.Equal(x, f.Const(0)), f.Const(-inf), kRare)
			f.Set(k[i:i+1], f.Select(f.NotAtLeast(x, f.Const(0)), quietNaN(f), kRare))
			f.Set(t[i:i+1], tRare)
		}
	})
	return k, t
}

// splitNormal is splitOctave for positive normal numbers.
func splitNormal(f *simd.Func, x simd.Vec) (k, t simd.Vec) {
	start, whole := f.BitsOf(math.Sqrt2/2), math.Ldexp(1, f.Mantissa())
	bits := f.AddBits(x, f.ConstBits(f.BitsOf(1)-start))
	k = f.Sub(f.Or(f.ShiftBits(bits, -f.Mantissa()), f.Const(whole)), f.Const(whole+float64(f.Bias())))
	return k, f.Sub(f.AddBits(f.And(bits, f.ConstBits(1<<f.Mantissa()-1)), f.ConstBits(start)), f.Const(1))
}

// ln2High is short enough that its product with any exponent is exact. It is
// rounded down, so that both parts of an infinite product have one sign.
func ln2High(f *simd.Func) float64 {
	bits := simd.Pick(f.Variant, 42, 16)
	return math.Ldexp(math.Floor(math.Ldexp(math.Ln2, bits)), -bits)
}

func ln2Low(f *simd.Func) float64 {
	return approx.Nearest(approx.Number(0).Sub(ln2(), approx.Number(ln2High(f))))
}

// atanhTail approximates (2·atanh s − 2s)/s³ as a polynomial in s².
func atanhTail(degree int) []float64 {
	const reach = (math.Sqrt2 - 1) / (math.Sqrt2 + 1)
	coefficients := approx.Fit(approx.Atanh.From(1).At, 0, reach*reach, degree)
	for i := range coefficients {
		coefficients[i] *= 2
	}
	return coefficients
}
