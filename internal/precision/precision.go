// Package precision gives the limits of float32 and float64 to generic code.
package precision

import (
	"math"

	"github.com/simdkern/simdkern/asm"
)

// Limits describes a floating-point type.
type Limits struct {
	Eps                     float64 // the gap between 1 and the next number
	SmallestNormal, Largest float64
}

// Of returns the limits of T.
func Of[T asm.Float]() Limits {
	if asm.SizeOf[T]() == 4 {
		return Limits{0x1p-23, 0x1p-126, math.MaxFloat32}
	}
	return Limits{0x1p-52, 0x1p-1022, math.MaxFloat64}
}

// Roundoff is the greatest relative error of one rounding.
func (l Limits) Roundoff() float64 { return l.Eps / 2 }
