package main

import (
	"math"
	"math/big"

	"github.com/simdkern/simdkern/gen/approx"
	"github.com/simdkern/simdkern/gen/simd"
)

// wholePower multiplies. Squares, cubes and reciprocals, the usual cases, skip the loop over the degree's bits.
func wholePower(f *simd.Func) mapper {
	base, degree := affine(f), f.Arg("degree").Load()
	return func(x simd.Vec) simd.Vec {
		y := base(x)
		f.IfElse(degree.Equal(simd.Imm(3)), func() { f.Set(y, f.Mul(f.Mul(y, y), y)) }, func() {
			f.IfElse(degree.Equal(simd.Imm(2)), func() { f.Set(y, f.Mul(y, y)) }, func() {
				f.IfElse(degree.Equal(simd.Imm(-1)), func() { f.Set(y, f.Div(f.Const(1), y)) }, func() { f.Set(y, bySquaring(f, y, degree)) })
			})
		})
		return y
	}
}

func bySquaring(f *simd.Func, x simd.Vec, degree simd.Int) simd.Vec {
	zero, size := simd.Imm(0), f.Int(degree)
	f.If(degree.Less(zero), func() { f.SetInt(size, f.Minus(f.Int(zero), degree)) })
	raise := func(x simd.Vec) simd.Vec {
		product, square, bits := f.Var(len(x), f.Const(1)), f.Var(len(x), x), f.Int(size)
		f.DoWhile(bits.NotEqual(zero), func() {
			f.If(f.Masked(bits, simd.Imm(1)).NotEqual(zero), func() { f.Set(product, f.Mul(product, square)) })
			f.SetInt(bits, f.Shifted(bits, -1))
			f.If(bits.NotEqual(zero), func() { f.Set(square, f.Mul(square, square)) })
		})
		return product
	}
	product := raise(x)
	f.If(degree.Equal(zero), func() { f.Set(product, f.Select(f.Equal(x, x), product, x)) })
	f.If(degree.Less(zero), func() {
		// A power that has overflowed may have a subnormal reciprocal, and a subnormal one has lost digits.
		// Either leaves the alarm not finite, as may some that need nothing.
		alarm, nothing := f.Zeros(1), f.Zeros(1)
		for i := range x {
			y := product[i : i+1]
			f.AddProduct(alarm, y, nothing)
			f.Set(y, f.Div(f.Const(1), y))
			f.AddProduct(alarm, y, y)
		}
		f.If(f.Any(f.NotAtLeast(f.Const(largest(f)), alarm)), func() {
			for i := range x {
				x, y := x[i:i+1], product[i:i+1]
				f.Set(y, f.Select(f.Equal(y, f.Zeros(1)), raise(f.Div(f.Const(1), x)), y))
				doubled := raise(f.Add(x, x))
				f.Set(y, f.Select(f.NotLess(f.Abs(y), f.Const(math.Ldexp(1, f.Bias()-1))), f.Div(raise(f.Const(2)), doubled), y))
			}
		})
	})
	return product
}

// rootPower is x^(halves/2) for odd halves, within 1.5 ULP.
func rootPower(f *simd.Func) mapper {
	scale, offset, halves := f.Arg("scale"), f.Arg("offset"), f.Arg("halves").Load()
	return func(x simd.Vec) simd.Vec {
		x = f.MulAdd(x, scale.Splat(), offset.Splat())
		quickly := func(odd int) func() {
			return func() {
				f.IfElse(f.Any(anyExtreme(f, x)), func() {
					for i := range x {
						x := x[i : i+1]
						f.Set(x, f.Select(anyExtreme(f, x), powerByRoot(f, x, halves), inverseRootPower(f, x, odd)))
					}
				}, func() { f.Set(x, inverseRootPower(f, x, odd)) })
			}
		}
		f.IfElse(halves.Equal(simd.Imm(-1)), quickly(1), func() {
			f.IfElse(halves.Equal(simd.Imm(-3)), quickly(3), func() { f.Set(x, powerByRoot(f, x, halves)) })
		})
		return x
	}
}

// anyExtreme is true in a lane where some register of x is not a positive number in the middle half of the exponents.
func anyExtreme(f *simd.Func, x simd.Vec) simd.Mask {
	excess := f.SubBits(x, f.ConstBits(1<<(f.Bits-3)))
	for len(excess) > 1 {
		excess = append(f.Or(excess[:1], excess[1:2]), excess[2:]...)
	}
	return f.LessBits(f.Zeros(1), f.ShiftBits(excess, 2-f.Bits))
}

// inverseRootPower is x^(−odd/2) for an odd of 1 or 3 and an x that is not extreme, within 1 ULP.
// It spares the divider, which a root and a quotient would hold for twice as long.
//
// A guess y at 1/√x is cut so short that its cube is exact. Then with e = 1 − x·y²,
// the result is y^odd·(1−e)^(−odd/2), and the last factor is a short series.
func inverseRootPower(f *simd.Func, x simd.Vec, odd int) simd.Vec {
	// Halving the bits halves the logarithm, and this constant centres the error within 3.5%.
	bits, guess := f.ShiftBits(x, -1), simd.Pick[uint64](f.Variant, 0x5fe6ec85e7de30da, 0x5f37642f)
	y, reach := f.SubBits(f.ConstBits(guess), bits), 0.085
	if f.Bits == 64 { // a step of Newton's, raised to centre its error too
		const lift = 0.0018
		factor := f.MulSub(f.Mul(x, y), y, f.Const(3+lift))
		y, reach = f.Mul(f.SubBits(y, f.ConstBits(1<<f.Mantissa())), factor), lift+0.0001
	}
	y = f.And(y, f.ConstBits(1<<f.Bits-1<<(f.Mantissa()+1-(f.Mantissa()+1)/3)))
	square := f.Mul(y, y)
	e := f.MulSub(x, square, f.Const(1))
	if odd == 3 {
		y = f.Mul(y, square)
	}
	series := approx.Fit(binomial(float64(odd)/2).From(1).At, -reach, reach, simd.Pick(f.Variant, 4, 4+odd/3))
	return f.MulAdd(f.Mul(y, e), f.Polynomial(e, series), y)
}

// binomial is the series of (1−x)^−a.
func binomial(a float64) approx.Series {
	return func(k int) *big.Float {
		c := approx.Number(1)
		for i := range k {
			c.Quo(c.Mul(c, approx.Number(a+float64(i))), approx.Number(float64(i+1)))
		}
		return c
	}
}

// powerByRoot multiplies √x by x again and again, and carries what each product loses.
func powerByRoot(f *simd.Func, x simd.Vec, halves simd.Int) simd.Vec {
	x = f.Add(x, f.Zeros(1)) // turns −0 into 0
	// The products stay clear of both ends of the range until the last step.
	const room = 8
	shrink := func(x simd.Vec) simd.Vec {
		return f.Select(f.Less(f.Const(1), x), f.Const(math.Ldexp(1, -f.Mantissa()-room)), f.Const(math.Ldexp(1, f.Mantissa()+room)))
	}
	var high simd.Vec
	for i := range x {
		high = append(high, f.Mul(f.Sqrt(x[i:i+1]), shrink(x[i:i+1]))...)
	}
	low, left := f.Zeros(len(x)), f.Int(halves)
	f.If(halves.Less(simd.Imm(0)), func() { f.SetInt(left, f.Minus(f.Int(simd.Imm(0)), halves)) })
	f.While(left.Greater(simd.Imm(1)), func() {
		for i := range x {
			x, high, low := x[i:i+1], high[i:i+1], low[i:i+1]
			product := f.Mul(high, x)
			f.Set(low, f.MulAdd(low, x, f.MulSub(high, x, product)))
			f.Set(high, product)
		}
		f.Advance(left, simd.Imm(-2))
	})
	// The power is now high − low. Where a correction is NaN, the result is 0, infinite or NaN without it.
	ifNumber := func(corrected, plain simd.Vec) simd.Vec {
		return f.Select(f.Equal(corrected, corrected), corrected, plain)
	}
	f.IfElse(halves.Less(simd.Imm(0)), func() {
		for i := range x {
			r := f.Div(f.Const(1), high[i:i+1])
			excess := f.MulAdd(r, low[i:i+1], f.MulSub(r, high[i:i+1], f.Const(1)))
			f.Set(high[i:i+1], f.Mul(ifNumber(f.MulAdd(r, excess, r), r), shrink(x[i:i+1])))
		}
	}, func() {
		for i := range x {
			power := ifNumber(f.Sub(high[i:i+1], low[i:i+1]), high[i:i+1])
			f.Set(high[i:i+1], f.Mul(power, f.SubBits(f.ConstBits(2*f.BitsOf(1)), shrink(x[i:i+1]))))
		}
	})
	return high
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
