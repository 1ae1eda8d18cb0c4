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
	zero, size := simd.Imm(0), f.Int(degree)
	f.If(degree.Less(zero), func() { f.SetInt(size, f.Minus(f.Int(zero), degree)) })
	raise := func(x simd.Vec) simd.Vec {
		product, square, bits := f.Select(f.Equal(x, x), f.Const(1), x), f.Var(len(x), x), f.Int(size)
		f.DoWhile(bits.NotEqual(zero), func() {
			f.If(f.Masked(bits, simd.Imm(1)).NotEqual(zero), func() { f.Set(product, f.Mul(product, square)) })
			f.SetInt(bits, f.Shifted(bits, -1))
			f.If(bits.NotEqual(zero), func() { f.Set(square, f.Mul(square, square)) })
		})
		return product
	}
	product := raise(x)
	f.If(degree.Less(zero), func() {
		f.Set(product, f.Div(f.Const(1), product))
		// A power that has overflowed may have a subnormal reciprocal.
		f.If(f.Any(f.Equal(product, f.Zeros(1))), func() {
			for i := range x {
				y := product[i : i+1]
				f.Set(y, f.Select(f.Equal(y, f.Zeros(1)), raise(f.Div(f.Const(1), x[i:i+1])), y))
			}
		})
	})
	return product
}

// rootPower is x^(halves/2) for odd halves, within 1.5 ULP. It multiplies √x by
// x again and again, and carries what each product loses.
func rootPower(f *simd.Func) mapper {
	base, steps, negative := affine(f), f.DerivedInt("steps", "max(halves, -halves)/2"), f.Arg("halves")
	return func(x simd.Vec) simd.Vec {
		x = f.Add(base(x), f.Zeros(1)) // turns −0 into 0
		// The products stay clear of both ends of the range until the last step.
		const room = 8
		shrink := f.Park(f.Select(f.Less(f.Const(1), x), f.Const(math.Ldexp(1, -f.Mantissa()-room)), f.Const(math.Ldexp(1, f.Mantissa()+room))))
		high, low, left := f.Mul(f.Sqrt(x), shrink()), f.Zeros(len(x)), steps.Load()
		f.While(left.Greater(simd.Imm(0)), func() {
			for i := range x {
				x, high, low := x[i:i+1], high[i:i+1], low[i:i+1]
				product := f.Mul(high, x)
				f.Set(low, f.MulAdd(low, x, f.MulSub(high, x, product)))
				f.Set(high, product)
			}
			f.Advance(left, simd.Imm(-1))
		})
		// The power is now high − low. Where a correction is NaN, the result is 0, infinite or NaN without it.
		ifNumber := func(corrected, plain simd.Vec) simd.Vec {
			return f.Select(f.Equal(corrected, corrected), corrected, plain)
		}
		f.IfElse(negative.Load().Less(simd.Imm(0)), func() {
			for i := range x {
				r := f.Div(f.Const(1), high[i:i+1])
				excess := f.MulAdd(r, low[i:i+1], f.MulSub(r, high[i:i+1], f.Const(1)))
				f.Set(high[i:i+1], ifNumber(f.MulAdd(r, excess, r), r))
			}
			f.Set(high, f.Mul(high, shrink()))
		}, func() {
			f.Set(high, ifNumber(f.Sub(high, low), high))
			f.Set(high, f.Mul(high, f.SubBits(f.ConstBits(2*f.BitsOf(1)), shrink())))
		})
		return high
	}
}

// realPower is exp(degree·log|x|), within 2 + |degree|/64 ULP. The exponent
// is carried in two parts, since exp magnifies its error by up to 745.
func realPower(f *simd.Func) mapper {
	scale, offset, degree := f.Arg("scale"), f.Arg("offset"), f.Arg("degree")
	fractional := isFractional(f, degree.Splat())
	oddSign := f.Park(f.Select(fractional, f.Const(0), f.Keep(isFractional(f, f.Mul(degree.Splat(), f.Const(0.5))), f.SignBit())))
	ofNegative := f.Park(f.Keep(fractional, quietNaN(f)))
	return func(x simd.Vec) simd.Vec {
		x = f.MulAdd(x, scale.Splat(), offset.Splat())
		negative := f.Less(f.Keep(f.Less(f.Const(math.Inf(-1)), x), x), f.Const(0))
		marks := f.Park(f.Or(f.Keep(negative, ofNegative()), f.And(x, oddSign())))
		high, low := logInParts(f, f.Abs(x))
		y := degree.Splat()
		exponent := f.Mul(y, high)
		lost := f.MulSub(y, low, f.MulSub(y, high, exponent))
		excess := f.Park(f.Keep(f.Less(f.Abs(exponent), f.Const(1000)), lost))
		power := expAdjusted(f, exponent, func(r simd.Vec) simd.Vec { return f.Sub(r, excess()) })
		return f.Or(marks(), power)
	}
}

func isFractional(f *simd.Func, x simd.Vec) simd.Mask {
	whole := f.Const(math.Ldexp(1, f.Mantissa()))
	x = f.AtMost(f.Abs(x), whole)
	return f.NotEqual(x, f.Sub(f.Add(x, whole), whole))
}
