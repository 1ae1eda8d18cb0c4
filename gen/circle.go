package main

import (
	"math"

	"github.com/simdkern/simdkern/gen/approx"
	"github.com/simdkern/simdkern/gen/simd"
)

// circle needs no quadrants: both of its results have period π, and so are
// the same for the angle that is left when whole half-turns are taken off.
func circle(f *simd.Func) {
	squares, products, highs, lows := f.Array("squares"), f.Array("products"), f.Array("highs"), f.Array("lows")
	shifter, far := math.Ldexp(1.5, f.Mantissa()), f.Int(simd.Imm(0))
	f.Rows(f.Arg("m"), f.Arg("n"), func(l simd.Line) {
		high, low := l.Get(highs), l.Get(lows)
		l.Each(func(at simd.Step) {
			x := at.Load(squares)
			turns := f.Sub(f.MulAdd(x, high, f.Const(shifter)), f.Const(shifter))
			f.If(f.Any(at.Within(f.NotAtLeast(f.Const(math.Ldexp(1, f.Mantissa()-4)), f.Abs(turns)))), func() {
				f.SetInt(far, simd.Imm(1))
			})
			// This is minus the fraction of a half-turn, so the sine's coefficients are negated too.
			r := f.MulSub(x, low, f.MulSub(x, high, turns))
			square := f.Mul(r, r)
			sin := f.Mul(r, f.Polynomial(square, ofHalfTurns(approx.SinOverRoot, simd.Pick(f.Variant, 8, 4), -math.Pi)))
			at.Store(products, f.Mul(sin, f.Polynomial(square, ofHalfTurns(approx.CosOfRoot, simd.Pick(f.Variant, 8, 5), 1))))
			at.Store(squares, f.Mul(sin, sin))
		})
	})
	f.ReturnInt(far)
}

// ofHalfTurns approximates factor·g((πr)²) as a polynomial in r², for |r| a little beyond ½.
func ofHalfTurns(g approx.Series, degree int, factor float64) []float64 {
	const reach = math.Pi * (0.5 + 1.0/16)
	coefficients := approx.Fit(g.At, 0, reach*reach, degree)
	for i := range coefficients {
		coefficients[i] *= factor * math.Pow(math.Pi*math.Pi, float64(i))
	}
	return coefficients
}
