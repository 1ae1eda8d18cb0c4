package main

import (
	"math"

	"github.com/simdkern/simdkern/gen/simd"
)

// wholePower multiplies. Squares and cubes, the usual cases, skip the loop over the degree's bits.
func wholePower(f *simd.Func) mapper {
	base, degree := affine(f), f.Arg("degree").Load()
	return func(x simd.Vec) simd.Vec {
		y := base(x)
		f.IfElse(degree.Equal(simd.Imm(3)), func() { f.Set(y, f.Mul(f.Mul(y, y), y)) }, func() {
			f.IfElse(degree.Equal(simd.Imm(2)), func() { f.Set(y, f.Mul(y, y)) }, func() {
				f.Set(y, bySquaring(f, y, degree))
			})
		})
		return y
	}
}

func bySquaring(f *simd.Func, x simd.Vec, degree simd.Int) simd.Vec {
	zero := simd.Imm(0)
	product, square, bits := f.Select(f.Equal(x, x), f.Const(1), x), f.Var(len(x), x), f.Int(degree)
	f.If(degree.Less(zero), func() { f.SetInt(bits, f.Minus(f.Int(zero), degree)) })
	f.DoWhile(bits.NotEqual(zero), func() {
		f.If(f.Masked(bits, simd.Imm(1)).NotEqual(zero), func() { f.Set(product, f.Mul(product, square)) })
		f.SetInt(bits, f.Shifted(bits, -1))
		f.If(bits.NotEqual(zero), func() { f.Set(square, f.Mul(square, square)) })
	})
	f.If(degree.Less(zero), func() { f.Set(product, f.Div(f.Const(1), product)) })
	return product
}

// realPower is exp(degree·log|x|), within 2 + |degree|/64 ULP. The exponent
// is carried in two parts, since exp magnifies its error by up to 745.
func realPower(f *simd.Func) mapper {
	base, degree := affine(f), f.Splat("degree")
	fractional := isFractional(f, degree)
	oddSign := f.Select(fractional, f.Const(0), f.Keep(isFractional(f, f.Mul(degree, f.Const(0.5))), f.SignBit()))
	ofNegative := f.Keep(fractional, quietNaN(f))
	return func(x simd.Vec) simd.Vec {
		x = base(x)
		negative := f.Less(f.Keep(f.Less(f.Const(math.Inf(-1)), x), x), f.Const(0))
		marks := f.Or(f.And(x, oddSign), f.Keep(negative, ofNegative))
		high, low := logInParts(f, f.Abs(x))
		exponent := f.Mul(degree, high)
		excess := f.MulSub(degree, low, f.MulSub(degree, high, exponent))
		excess = f.Keep(f.Less(f.Abs(exponent), f.Const(1000)), excess)
		return f.Or(marks, expAdjusted(f, exponent, func(r simd.Vec) simd.Vec { return f.Sub(r, excess) }))
	}
}

func isFractional(f *simd.Func, x simd.Vec) simd.Mask {
	whole := f.Const(math.Ldexp(1, f.Mantissa()))
	x = f.AtMost(f.Abs(x), whole)
	return f.NotEqual(x, f.Sub(f.Add(x, whole), whole))
}
