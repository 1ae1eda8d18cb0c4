// Package oracle gives tests right answers that share no code with the library, and ways to compare with them.
//
// The elementary functions return a *big.Float good to at least 128 bits, with nil standing for NaN.
// The sums return the exact value, rounded once to float64.
package oracle

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"unsafe"
)

// Wide names float64 for tests whose source is translated to the other precision.
type Wide = float64

// Float is either precision.
type Float interface{ float32 | float64 }

// format returns the bits in T's significand and the exponent of its smallest subnormal.
func format[T Float]() (bits, minExp int) {
	if unsafe.Sizeof(T(0)) == 4 {
		return 24, -149
	}
	return 53, -1074
}

// Eps returns the gap between 1 and the next T: 2⁻⁵² or 2⁻²³.
func Eps[T Float]() float64 {
	bits, _ := format[T]()
	return math.Ldexp(1, 1-bits)
}

// Round returns the T nearest to x, or NaN for nil.
func Round[T Float](x *big.Float) T {
	if x == nil {
		return T(math.NaN())
	}
	if unsafe.Sizeof(T(0)) == 4 {
		v, _ := x.Float32()
		return T(v)
	}
	v, _ := x.Float64()
	return T(v)
}

// ULPs returns |got − want| in units of T's spacing at want. A NaN or an infinity scores 0 if want rounds to it and
// +Inf otherwise, as does any other answer where want rounds to one. The sign of a zero is ignored.
func ULPs[T Float](got T, want *big.Float) float64 {
	if rounded := float64(Round[T](want)); !finite(float64(got)) || !finite(rounded) {
		return RelErr(float64(got), rounded)
	}
	bits, ulpExp := format[T]()
	if want.Sign() != 0 {
		ulpExp = max(ulpExp, want.MantExp(nil)-bits)
	}
	return math.Abs(Round[float64](ldexp(sub(number(float64(got)), want), -ulpExp)))
}

// RelErr returns |got − want| / |want|. It is 0 for equal values or two NaNs, and +Inf for any other mismatch that
// involves a NaN, an infinity or a wanted zero. It is never NaN, so a comparison with a bound cannot pass by accident.
func RelErr(got, want float64) float64 {
	switch {
	case got == want || math.IsNaN(got) && math.IsNaN(want):
		return 0
	case !finite(got) || !finite(want):
		return math.Inf(1)
	}
	return math.Abs((got - want) / want)
}

// SameBits reports whether a and b are identical. All NaNs count as one value; 0 and −0 differ.
func SameBits[T Float](a, b []T) bool {
	return slices.EqualFunc(a, b, func(p, q T) bool {
		x, y := float64(p), float64(q)
		return math.Float64bits(x) == math.Float64bits(y) || math.IsNaN(x) && math.IsNaN(y)
	})
}

// Normal returns n standard normal values that depend only on the seed.
func Normal[T Float](seed uint64, n int) []T {
	random := rand.New(rand.NewPCG(seed, 0x9e3779b97f4a7c15))
	x := make([]T, n)
	for i := range x {
		x[i] = T(random.NormFloat64())
	}
	return x
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
