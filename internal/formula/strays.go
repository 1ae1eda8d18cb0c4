package formula

import (
	"math"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/matern"
	"github.com/simdkern/simdkern/internal/vector"
)

// A Stray is an entry whose measure lies outside its [Range].
type Stray struct {
	Row, Col int
	Measure  Wide
}

// Exactly returns a measure of two points that may be of any size. It is slow.
func Exactly[T asm.Float](m *Measure, x, y []T) Wide {
	if m.Base == SqDist && m.Scales == nil {
		// This fails only if a difference overflows.
		if sum, scale := vector.ScaledSqDist(x, y); isFinite(sum) {
			return Widen(sum).Over(Widen(float64(scale)).Times(Widen(float64(scale))))
		}
	}
	var sum, xx, yy Wide
	for l := range x {
		a, b, scale := Widen(float64(x[l])), Widen(float64(y[l])), Widen(m.Scale(l))
		switch difference := a.Plus(Widen(-float64(y[l]))).Over(scale); m.Base {
		case SqDist:
			sum = sum.Plus(difference.Times(difference))
		case Manhattan:
			sum = sum.Plus(difference.Abs())
		case Chord:
			sin, _ := sincosOfDifference(float64(x[l]), float64(y[l]), m.Scale(l))
			sum = sum.Plus(Widen(sin).Times(Widen(sin)))
		default:
			a, b = a.Over(scale), b.Over(scale)
			sum, xx, yy = sum.Plus(a.Times(b)), xx.Plus(a.Times(a)), yy.Plus(b.Times(b))
		}
	}
	if m.Base == Cosine && sum.fraction != 0 {
		return Widen(max(-1, min(sum.Over(xx.Times(yy).Sqrt()).Float(), 1)))
	}
	return sum
}

// sincosOfDifference takes the angle (x−y)/scale. What the subtraction and the division round off is a real angle.
func sincosOfDifference(x, y, scale float64) (sin, cos float64) {
	difference := x - y
	taken, angle := x-difference, difference/scale
	s0, c0 := math.Sincos(angle)
	s1, c1 := math.Sincos((math.FMA(-angle, scale, difference) + (x - (difference + taken) + (taken - y))) / scale)
	return s0*c1 + c0*s1, c0*c1 - s0*s1
}

// at returns the curve's value for one argument of any size.
func (c *Curve) at(x Wide) float64 { return c.wideAt(x).Float() }

// wideAt is at without the rounding of a power that leaves the range.
func (c *Curve) wideAt(x Wide) Wide {
	if c.rho != 0 && c.rho != 1 {
		unit := *c
		unit.setLength(1)
		return unit.wideAt(x.Over(Widen(c.rho).Times(Widen(c.rho))))
	}
	w := x.pow(c.gamma)
	if c.takesRoot() || c.shape == squareRoot {
		w = w.Sqrt()
	}
	if c.shape == same || c.shape == squareRoot {
		return w
	}
	a := w.Times(Widen(c.scale))
	argument := a.Float()
	huge, tiny := math.IsInf(argument, 0), math.Abs(argument) < 0x1p-1022
	switch {
	case c.isPower() && (huge || tiny && c.offset == 0):
		return a.pow(c.degree)
	case c.shape == affine && (huge || tiny && c.offset == 0 && c.scale != 0):
		return a
	case c.shape == log1p && huge:
		return Widen(a.log())
	case c.shape == tabledMatern && tiny && c.degree < 1:
		table := matern.TableOf[float64](c.tables)
		return Widen(-math.Expm1(table.LogCusp + table.Nu*a.log()))
	}
	// The ordinary maps serve, if the whole argument takes the place of the scale.
	whole, one := *c, [1]float64{1}
	if whole.gamma, whole.scale = 1, argument; whole.shape == decay {
		whole.shape = exp
	}
	run := asm.Vector(one[:])
	(&Pass[float64]{M: 1, N: 1}).apply(&whole, run, run, run, false, 0)
	return Widen(one[0])
}
