package formula

import (
	"math"
	"slices"

	"github.com/simdkern/simdkern/asm"
)

// AddExactly adds one pair's weighted gradient to sums, which has an element for each parameter or for each
// feature. It is slow, but nothing leaves the range on the way, and a factor of 0 overrules an infinite one.
func AddExactly[T asm.Float](g *Gradient, sums []float64, x, y []T, weight float64) {
	slots := slices.Grow(make([]Wide, 0, 32), g.Slots)[:g.Slots]
	for i := range g.Measures {
		slots[i] = Exactly(&g.Measures[i], x, y)
	}
	slots[g.WeightSlot()], slots[g.onesSlot()] = Widen(weight), Widen(1)
	for i := range g.instructions {
		if in := &g.instructions[i]; in.operation == innerOf {
			sums[in.to] += in.of(slots).overruling(in.factor).Float()
		} else {
			slots[in.to] = in.of(slots)
		}
	}
	for i := range g.Slopes {
		s := &g.Slopes[i]
		slope := slots[s.Slot].overruling(s.Factor)
		pair := pairIn[T]{Measure: &g.Measures[s.Measure], x: x, y: y, value: slots[s.Measure]}
		pair.findNorms()
		for l := range x {
			if byPoint, byLogScale := pair.derivatives(l); g.By == ByPoint {
				sums[l] += slope.overruling(Widen(weight)).overruling(byPoint).Float()
			} else {
				s.AddToScales(sums, l, slope.overruling(byLogScale).Float())
			}
		}
	}
}

func (e *expression) of(slots []Wide) Wide {
	switch a, b := slots[e.a], slots[e.b]; {
	case e.operation == curveOf:
		return e.curve.wideAt(a)
	case e.operation == logOf:
		return Widen(a.log())
	case e.operation == sumOf:
		return a.Plus(b)
	case e.operation == productOf || e.operation == innerOf:
		return a.overruling(b)
	case e.operation == maskedBy && b.IsZero():
		return Wide{}
	case e.operation == maskedBy || a.isInf() && b.isInf(): // a NaN could not be overruled
		return a
	default:
		return a.Over(b)
	}
}

func (w Wide) isInf() bool { return math.IsInf(w.fraction, 0) }

// overruling returns w·v, which is 0 if one is 0 and the other infinite.
func (w Wide) overruling(v Wide) Wide {
	if w.IsZero() && v.isInf() || w.isInf() && v.IsZero() {
		return Wide{}
	}
	return w.Times(v)
}

// A pairIn is two points as a measure sees them.
type pairIn[T asm.Float] struct {
	*Measure
	x, y         []T
	value        Wide
	xNorm, yNorm Wide // for a cosine
}

func (p *pairIn[T]) findNorms() {
	if product := (Measure{Base: Dot, Scales: p.Scales}); p.Base == Cosine {
		p.xNorm, p.yNorm = Exactly(&product, p.x, p.x).Sqrt(), Exactly(&product, p.y, p.y).Sqrt()
	}
}

// derivatives returns those of the measure by a feature of x, and by the logarithm of that feature's scale.
func (p *pairIn[T]) derivatives(l int) (byPoint, byLogScale Wide) {
	x, y, scale, minus := float64(p.x[l]), float64(p.y[l]), Widen(p.Scale(l)), Widen(-1)
	a, b, difference := Widen(x).Over(scale), Widen(y).Over(scale), Widen(x).Plus(Widen(-y)).Over(scale)
	var pull Wide // by the scaled difference
	switch p.Base {
	case Dot:
		return b.Over(scale), a.Times(b).Times(Widen(-2))
	case Cosine:
		if p.xNorm.IsZero() || p.yNorm.IsZero() {
			return Wide{}, Wide{}
		}
		a, b = a.Over(p.xNorm), b.Over(p.yNorm)
		byA, byB := b.Plus(minus.Times(p.value).Times(a)), a.Plus(minus.Times(p.value).Times(b))
		return byA.Over(p.xNorm).Over(scale), minus.Times(a.Times(byA).Plus(b.Times(byB)))
	case SqDist:
		pull = difference.Times(Widen(2))
	case Manhattan:
		if pull = Widen(sign(difference.fraction)); math.IsNaN(difference.fraction) {
			pull = difference
		}
	default:
		sin, cos := sincosOfDifference(x, y, p.Scale(l))
		pull = Widen(2 * sin * cos)
	}
	return pull.Over(scale), minus.Times(pull).Times(difference)
}
