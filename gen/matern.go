package main

import (
	"math"

	"github.com/simdkern/simdkern/gen/simd"
)

// polyExpSqrt is p(z)·e^−z at z = scale·√x. The exponential comes in two
// halves, since it underflows before the product does.
func polyExpSqrt(f *simd.Func) mapper {
	scale := f.Splat("scale")
	slice := f.Array("coeffs")
	coeffs, last := slice.Start(), f.Minus(f.Len(slice).Bytes(), simd.Imm(f.ElemBytes()))
	return func(x simd.Vec) simd.Vec {
		z := f.AtMost(f.Mul(f.Sqrt(x), scale), f.Const(simd.Pick(f.Variant, 1500.0, 210)))
		half := expOfNegative(f, f.Mul(z, f.Const(-0.5)))
		at := f.Int(last)
		p := f.Var(len(x), f.Broadcast(simd.At(coeffs).Index(at)))
		f.While(at.Greater(simd.Imm(0)), func() {
			f.Advance(at, simd.Imm(-f.ElemBytes()))
			f.Set(p, f.MulAdd(p, z, f.Broadcast(simd.At(coeffs).Index(at))))
		})
		return f.AtMost(f.Mul(f.Mul(p, half), half), f.Const(1))
	}
}

// intervalBits is how many leading bits of the fraction choose an interval of a Matérn table.
const intervalBits = 4

func intervalTerms(f *simd.Func) int { return simd.Pick(f.Variant, 8, 4) }

// tabulatedMatern evaluates a table of internal/matern.
func tabulatedMatern(f *simd.Func) mapper {
	argument := scaled(f)
	low, high, nu, logCusp := f.Arg("low"), f.Arg("high"), f.Arg("nu"), f.Arg("logCusp")
	coeffs := f.Array("coeffs").Start()
	offsets := f.Local(f.Unroll * f.VectorBytes)
	return func(x simd.Vec) simd.Vec {
		u := argument(x)
		// Even a NaN must come out as a place in the table.
		inside := f.Select(f.NotAtLeast(u, low.Splat()), low.Splat(), f.AtMost(u, f.SubBits(high.Splat(), f.ConstBits(1))))
		within := f.Mantissa() - intervalBits
		interval := f.ShiftBits(f.SubBits(inside, low.Splat()), -within)
		f.Store(offsets, f.ShiftBits(interval, simd.Log2(intervalTerms(f)*f.ElemBytes())), nil)
		t := f.Sub(f.Or(f.And(inside, f.ConstBits(1<<within-1)), f.Const(1)), f.Const(1+0.5/(1<<intervalBits)))
		var g simd.Vec
		for i := range t {
			g = append(g, gatheredPolynomial(f, t[i:i+1], coeffs, offsets.Plus(i*f.VectorBytes))...)
		}
		// On either side of the table e^−u will do: 1 below it, 0 above, and NaN for NaN.
		y := exp(f, f.Select(f.Equal(u, inside), g, f.Xor(u, f.SignBit())))
		onCusp := func(u simd.Vec) simd.Mask { return f.Less(f.Const(0), f.Keep(f.Less(u, low.Splat()), u)) }
		f.If(f.Any(onCusp(u)), func() {
			for i := range u {
				u, y := u[i:i+1], y[i:i+1]
				f.Set(y, f.Select(onCusp(u), oneMinusExp(f, f.MulAdd(logarithm(f, u), nu.Splat(), logCusp.Splat())), y))
			}
		})
		return y
	}
}

// gatheredPolynomial evaluates for each lane of one register the polynomial
// that lies at the lane's offset in a table.
func gatheredPolynomial(f *simd.Func, t simd.Vec, table simd.Int, offsets simd.Addr) (y simd.Vec) {
	terms := intervalTerms(f)
	for first := terms - min(terms, f.Lanes()); first >= 0; first -= f.Lanes() {
		columns := gather(f, terms, func(lane int) simd.Addr {
			return simd.At(table).Index(laneBits(f, offsets, lane)).Plus(first * f.ElemBytes())
		})
		for k := len(columns) - 1; k >= 0; k-- {
			if y == nil {
				y = columns[k : k+1]
			} else {
				y = f.MulAdd(y, t, columns[k:k+1])
			}
		}
	}
	return y
}

// gather returns the first columns of a row for each lane: Lanes of them if the rows are that long, else QuadLanes.
func gather(f *simd.Func, length int, row func(lane int) simd.Addr) (rows simd.Vec) {
	if length < f.Lanes() {
		return f.LoadColumns(row, nil)
	}
	for lane := range f.Lanes() {
		rows = append(rows, f.Load(row(lane), 1, nil)...)
	}
	return f.Transposed(rows)
}

// laneBits reads one lane of a stored register as an integer.
func laneBits(f *simd.Func, stored simd.Addr, lane int) simd.Int {
	word := f.LoadInt(stored.Plus(lane * f.ElemBytes() &^ 7))
	switch {
	case f.Bits == 64:
		return word
	case lane%2 == 0:
		return f.Masked(word, simd.Imm(math.MaxInt32))
	}
	return f.Shifted(word, -32)
}

// oneMinusExp returns 1 − e^x for x ≤ 0, without cancellation.
func oneMinusExp(f *simd.Func, x simd.Vec) simd.Vec {
	return f.Mul(halfExpm1(f, f.AtLeast(f.Mul(x, f.Const(0.5)), f.Const(-saturation(f)))), f.Const(-2))
}
