package main

import (
	"math"

	"github.com/simdkern/simdkern/gen/approx"
	"github.com/simdkern/simdkern/gen/simd"
)

// circle takes whole quarter-turns off the angle, each of which only changes the sign of both results.
func circle(f *simd.Func) {
	squares, products, highs, lows := f.Array("squares"), f.Array("products"), f.Array("highs"), f.Array("lows")
	sine := ofHalfTurns(approx.SinOverRoot, simd.Pick(f.Variant, 6, 3), -math.Pi) // negated, as r is below
	cosine := ofHalfTurns(approx.CosOfRoot, simd.Pick(f.Variant, 6, 3), 1)
	// The shifter leaves the quarter-turns in the low bits. It adds half of the range that counts as near.
	nearBits := f.Mantissa() - 4
	origin := math.Ldexp(1.5, f.Mantissa()-1)
	shifter, strays := origin+math.Ldexp(1, nearBits-2), f.Zeros(1)
	f.Rows(f.Arg("m"), f.Arg("n"), func(l simd.Line) {
		high, low := l.Get(highs), l.Get(lows)
		f.ForEachBy(tileRegisters(f.Variant), f.Arg("n"), func(at simd.Lanes) { // a row is mostly that of one panel
			x, shift := at.Load(squares), f.Const(shifter)
			bits := f.MulAdd(x, high, shift)
			r := f.MulSub(x, low, f.MulSub(x, high, f.Sub(bits, shift))) // minus what is left, in half-turns
			quarters := f.Xor(bits, f.Const(origin))
			for i := range quarters {
				f.Set(strays, f.Or(strays, quarters[i:i+1]))
			}
			square, sign := f.Mul(r, r), f.ShiftBits(bits, f.Bits-1)
			sin := f.Mul(r, f.Polynomial(square, sine))
			signed := f.Xor(sin, sign)
			at.Store(products, f.Mul(signed, f.Polynomial(square, cosine)))
			at.Store(squares, f.MulAdd(signed, sin, f.Xor(sign, f.Const(-0.5))))
		})
	})
	f.ReturnInt(f.MaskBits(f.LessBits(f.Zeros(1), f.ShiftBits(strays, -nearBits))))
}

// ofHalfTurns approximates factor·g((πr)²) as a polynomial in r², for |r| a little beyond ¼.
func ofHalfTurns(g approx.Series, degree int, factor float64) []float64 {
	const reach = math.Pi * (0.25 + 1.0/64)
	coefficients := approx.Fit(g.At, 0, reach*reach, degree)
	for i := range coefficients {
		coefficients[i] *= factor * math.Pow(math.Pi*math.Pi, float64(i))
	}
	return coefficients
}
