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
		a, b, scale := Widen(float64(x[l])), Widen(float64(y[l])), Widen(1)
		if m.Scales != nil {
			scale = Widen(m.Scales[l])
		}
		switch difference := a.Plus(Widen(-float64(y[l]))).Over(scale); m.Base {
		case SqDist:
			sum = sum.Plus(difference.Times(difference))
		case Manhattan:
			sum = sum.Plus(difference.Abs())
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

// at returns the curve's value for one argument of any size.
func (c *Curve) at(x Wide) float64 {
	if c.rho != 0 && c.rho != 1 {
		unit := *c
		unit.setLength(1)
		return unit.at(x.Over(Widen(c.rho).Times(Widen(c.rho))))
	}
	w := x.pow(c.gamma)
	if c.takesRoot() || c.shape == squareRoot {
		w = w.Sqrt()
	}
	if c.shape == same || c.shape == squareRoot {
		return w.Float()
	}
	a := w.Times(Widen(c.scale))
	argument := a.Float()
	huge, tiny := math.IsInf(argument, 0), math.Abs(argument) < 0x1p-1022
	switch {
	case c.isPower() && (huge || tiny && c.offset == 0):
		return a.pow(c.degree).Float()
	case c.shape == log1p && huge:
		return a.log()
	case c.shape == tabledMatern && tiny && c.degree < 1:
		table := matern.TableOf[float64](c.tables)
		return -math.Expm1(table.LogCusp + table.Nu*a.log())
	}
	// The ordinary maps serve, if the whole argument takes the place of the scale.
	whole, one := *c, [1]float64{1}
	if whole.gamma, whole.scale = 1, argument; whole.shape == decay {
		whole.shape = exp
	}
	run := asm.Vector(one[:])
	(&Pass[float64]{M: 1, N: 1}).apply(&whole, run, run, run, false, 0)
	return one[0]
}
