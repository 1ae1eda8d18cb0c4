// Package precision holds what accuracy rests on: the limits of float32 and
// float64, and how long a sum may run before it starts afresh.
package precision

import (
	"math"

	"github.com/simdkern/simdkern/asm"
)

// Limits describes a floating-point type.
type Limits struct {
	Eps                     float64 // the gap between 1 and the next number
	SmallestNormal, Largest float64
	DistanceTolerance       float64 // the relative error that is promised of a squared distance
}

// Of returns the limits of T.
func Of[T asm.Float]() Limits {
	if asm.SizeOf[T]() == 4 {
		return Limits{0x1p-23, 0x1p-126, math.MaxFloat32, 1e-4}
	}
	return Limits{0x1p-52, 0x1p-1022, math.MaxFloat64, 1e-12}
}

// Roundoff is the greatest relative error of one rounding.
func (l Limits) Roundoff() float64 { return l.Eps / 2 }

// Smallest is the least positive number.
func (l Limits) Smallest() float64 { return l.SmallestNormal * l.Eps }

// SquaresFloor is the sum of squares below which terms that underflow may matter.
func (l Limits) SquaresFloor() float64 { return l.SmallestNormal / l.Roundoff() }

// Holds reports whether x keeps its digits in the type: it is 0 or a normal number.
func (l Limits) Holds(x float64) bool {
	x = math.Abs(x)
	return x == 0 || l.SmallestNormal <= x && x <= l.Largest
}

const signBit = 1 << 63

// Ordinal numbers the values that are not NaN in their order, with −0 equal to 0.
func Ordinal(x float64) uint64 {
	bits := math.Float64bits(x + 0)
	return bits ^ (uint64(int64(bits)>>63) | signBit)
}

// FromOrdinal undoes [Ordinal]. Beyond that of +Inf it gives NaN.
func FromOrdinal(ordinal uint64) float64 {
	return math.Float64frombits(ordinal ^ (uint64(int64(^ordinal)>>63) | signBit))
}
