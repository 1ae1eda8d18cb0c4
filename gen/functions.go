package main

import (
	"math"

	"github.com/simdkern/simdkern/gen/simd"
)

var functionRoutines = simd.Group{Name: "functions", Routines: []simd.Routine{
	mapping("Log", "", of(logarithm, unchanged)),
	mapping("Log1p", "scale T,", of(log1p, scaled)),
	mapping("Tanh", "scale, offset T,", of(tanh, affine)),
	mapping("WholePower", "scale, offset T, degree int,", wholePower),
	mapping("RootPower", "scale, offset T, halves int,", rootPower),
	mapping("Pow", "scale, offset, degree T,", realPower),
	mapping("PolyExpSqrt", "scale T, coeffs [1]T,", polyExpSqrt),
	mapping("Matern", "scale, low, high, nu, logCusp T, coeffs [purego.MaternCoeffs(low, high)]T,", tabulatedMatern),
	{Signature: "Circle(squares, products [m][n]T, m, n int, highs, lows [m]T) int", Body: circle},
}}

// of composes a function with the map that prepares its argument.
func of(outer func(*simd.Func, simd.Vec) simd.Vec, prepare func(*simd.Func) mapper) func(*simd.Func) mapper {
	return func(f *simd.Func) mapper {
		inner := prepare(f)
		return func(x simd.Vec) simd.Vec { return outer(f, inner(x)) }
	}
}

func unchanged(*simd.Func) mapper { return func(x simd.Vec) simd.Vec { return x } }

func scaled(f *simd.Func) mapper {
	scale := f.Splat("scale")
	return func(x simd.Vec) simd.Vec { return f.Mul(x, scale) }
}

// withSignOf makes y negative where x is.
func withSignOf(f *simd.Func, x, y simd.Vec) simd.Vec { return f.Or(y, f.And(x, f.SignBit())) }

func zeroIfNaN(f *simd.Func, x simd.Vec) simd.Vec { return f.Keep(f.Equal(x, x), x) }

// quietNaN has all bits set, so that it also turns any number into NaN through Or.
func quietNaN(f *simd.Func) simd.Vec { return f.ConstBits(1<<f.Bits - 1) }

func largest(f *simd.Func) float64 { return simd.Pick(f.Variant, math.MaxFloat64, math.MaxFloat32) }
