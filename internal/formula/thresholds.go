package formula

import (
	"math"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/precision"
	"github.com/simdkern/simdkern/internal/scratch"
)

// wobble is how far, relatively, a shape's computed values may run against its
// slope: twice its error bound. Maps that only round never do.
func (c *Curve) wobble(limits precision.Limits) float64 {
	switch c.shape {
	case same, affine, squareRoot:
		return 0
	case closedMatern, tabledMatern:
		return min(1e4*limits.Eps, 7e-5)
	case wholePower, rootPower, realPower:
		return (8 + math.Abs(c.degree)) * limits.Eps
	}
	return 8 * limits.Eps
}

// nudge moves a shape's values by its wobble, in a direction. An overflow counts as the largest number.
func nudge[T asm.Float](values []T, c *Curve, direction float64) {
	limits := precision.Of[T]()
	if c.wobble(limits) == 0 {
		return
	}
	relative, absolute, largest := T(direction*c.wobble(limits)), T(direction*limits.SmallestNormal), T(limits.Largest)
	odd := c.shape == tanh || c.degree > 0 && math.Mod(c.degree, 2) == 1
	for i, v := range values {
		v = max(-largest, min(v, largest))
		if values[i] = v + (max(v, -v)*relative + absolute); !odd && values[i] < 0 {
			values[i] = 0 // only odd shapes can be negative, and the next map may have no value there
		}
	}
}

// Envelope replaces each measure m of a program that has a trend by a value that
// the computed values of all measures from m on cannot fall short of. If toward
// is 1 those are the measures from m up, and if it is −1 those from m down.
//
// Rounding keeps order, so sums, products and roots need no allowance. The result
// of every other map is moved by its wobble, as if the measure had moved back.
func Envelope[T asm.Float](p *Program, measures []T, toward int, arena *scratch.Arena) {
	(&Pass[T]{M: 1, N: len(measures), Arena: arena, lean: float64(-toward)}).ApplyInPlace(p, measures)
}

// ApplyInPlace is [Pass.Apply] for one row of a program's one measure.
func (p *Pass[T]) ApplyInPlace(program *Program, measures []T) {
	defer p.Arena.Release(p.Arena.Mark())
	slots := append(make([]asm.Strided[T], 0, 4), asm.Vector(measures))
	for len(slots) < program.Slots {
		slots = append(slots, asm.Vector(scratch.Take[T](p.Arena, len(measures))))
	}
	p.Apply(program, slots[0], slots)
}

// Window guesses by how much, relatively and absolutely, two measures must differ
// for the envelope to tell their values apart. A poor guess costs only time.
func (p *Program) Window(limits precision.Limits) (stretch, slack float64) {
	stretch = 16 * limits.Eps
	for i := range p.steps {
		c := &p.steps[i].curve
		wobble := c.wobble(limits)
		if wobble != 0 || c.offset != 0 || p.steps[i].kind == sum {
			stretch = math.Pow(limits.Eps, 0.6)
		}
		if p.steps[i].kind != term || c.gamma <= 0 || wobble == 0 && c.offset == 0 || c.isPower() && c.offset == 0 {
			continue
		}
		// The curve is flat, to within its rounding, over this share of the measure at which it bends.
		flat, bend := 16*max(wobble, limits.Eps), (1+math.Abs(c.offset))/math.Abs(c.scale)
		if c.takesRoot() {
			bend *= bend
		}
		slack = max(slack, flat*math.Pow(bend, 1/c.gamma))
	}
	return stretch, min(slack, limits.Largest)
}

// Rounds says how hard to look for a threshold. Each round of bisection finds a bit of a float64, the exponent's first.
type Rounds int

// A threshold that is found roughly lies up to a hundredth too far.
const (
	Roughly Rounds = 18
	Closely Rounds = 40
)

// Thresholds replaces each value v by a measure beyond which, in the direction
// toward, every computed value is strictly worse than v. A value is worse if the
// trend leads to it from v. A threshold is infinite if there is no such measure.
func Thresholds[T asm.Float](p *Program, values []T, toward int, rounds Rounds, arena *scratch.Arena) {
	limits, away := precision.Of[T](), T(toward)
	if c := &p.steps[0].curve; len(p.steps) == 1 && c.shape == squareRoot {
		for i, v := range values {
			values[i] = v*max(v, -v)*(1+away*T(4*limits.Eps)) + away*T(limits.SmallestNormal)
			if math.IsNaN(float64(v)) {
				values[i] = away * T(math.Inf(1))
			} else if toward < 0 {
				values[i] = min(values[i], T(limits.Largest/2))
			}
		}
		return
	}
	// Bisect the scores, toward·measure, in the order of their bits. The far end is always safe.
	defer arena.Release(arena.Mark())
	nearest, farthest := math.Inf(-1), math.Inf(1)
	if base := p.Measures[0].Base; base != Dot && base != Cosine {
		nearest, farthest = min(0, float64(toward)*farthest), max(0, float64(toward)*farthest)
	}
	brackets := scratch.Filled(arena, len(values), bracket{precision.Ordinal(nearest), precision.Ordinal(farthest)})
	probes, worse := scratch.Take[T](arena, len(values)), T(toward*p.Trend())
	for range rounds {
		for i, b := range brackets {
			probes[i] = away * T(precision.FromOrdinal(b.middle()))
		}
		Envelope(p, probes, toward, arena)
		for i, b := range brackets {
			if worse*probes[i] > worse*values[i] {
				brackets[i].Far = b.middle()
			} else {
				brackets[i].Near = b.middle()
			}
		}
	}
	for i, b := range brackets {
		values[i] = away * T(precision.FromOrdinal(b.Far))
	}
}

type bracket struct{ Near, Far uint64 }

func (b bracket) middle() uint64 { return b.Near + (b.Far-b.Near)/2 }
