package formula

import (
	"math"

	"github.com/simdkern/simdkern/internal/matern"
)

// partials are a leaf's value, and its derivatives by its measure and by its Params.
type partials struct {
	measure  int
	constant bool
	value    quantity
	slope    derivative
	params   [3]derivative
	count    int // of the params that the family has; the rest are ignored
}

// A derivative is a product by the chain rule. Those of a leaf mostly share the outer factor.
type derivative struct{ outer, inner quantity }

// partialsOf differentiates a leaf, whose measure is in the slot m.
func (d *Deriver) partialsOf(leaf *Formula, m int) (p partials) {
	a, b, c, one := leaf.args[0], leaf.args[1], leaf.args[2], d.number(1)
	switch leaf.family {
	case ConstantFamily:
		return partials{constant: true, value: d.number(a), params: [3]derivative{{one, one}}, count: 1}
	case SqDistFamily, ManhattanFamily, LinearFamily, CosineFamily:
		p = d.power(m, 1)
	case DistFamily:
		p = d.power(m, 0.5)
	case PowerFamily:
		p = d.power(m, a)
	case RBFFamily, LaplacianL1Family, PeriodicFamily:
		p = d.decay(d.power(m, 1), a)
	case LaplacianFamily:
		p = d.decay(d.power(m, 0.5), a)
	case GammaExponentialFamily:
		p = d.decay(d.power(m, b), a)
	case ExponentiatedFamily:
		value := inSlot(d.curve(exponential(a, 1), m))
		p = d.ofProduct(m, a, value, value)
	case PolynomialFamily:
		p = d.ofProduct(m, a, inSlot(d.curve(leaf.curve, m)), inSlot(d.curve(power(a, 1, b, c-1), m)).by(c))
	case SigmoidFamily:
		p = d.ofProduct(m, a, inSlot(d.curve(leaf.curve, m)), d.squaredSech(d.curve(power(a, 1, b, 1), m)))
	case LogFamily:
		w := d.power(m, b)
		p = ofPower(w, a, inSlot(d.curve(scaling(log1p, a, 1), w.value.slot)), inSlot(d.curve(rational(a, 1, -1), w.value.slot)))
	case RationalQuadraticFamily:
		p = d.rationalQuadratic(d.power(m, 1), a, b)
	case GammaRationalQuadraticFamily:
		p = d.rationalQuadratic(d.power(m, c), a, b)
	case MaternFamily:
		p = d.matern(m, leaf.curve, a, b)
	default:
		panic("formula: " + leaf.family.Name + " has no derivative")
	}
	d.guard(m, leaf.curve)
	p.measure, p.count = m, leaf.ParamCount()
	return p
}

func (d *Deriver) guard(m int, c Curve) {
	if g := &d.gradient; g.Measures[m].isDistance() {
		g.guards = append(g.guards, guard{m, c})
	}
}

// raised is m^gamma.
func raised(gamma float64) Curve { return scaling(same, 1, gamma) }

// power differentiates m^gamma, with gamma as its parameter. Where m is 0, both derivatives count as 0.
func (d *Deriver) power(m int, gamma float64) partials {
	w, one := d.curve(raised(gamma), m), d.number(1)
	slope, log := one, d.combine(maskedBy, d.combine(logOf, m, m), m)
	if gamma != 1 {
		slope = inSlot(d.combine(maskedBy, d.combine(quotientOf, w, m), m)).by(gamma)
		d.guard(m, raised(gamma))
		d.guard(m, raised(gamma-1))
	}
	return partials{value: inSlot(w), slope: derivative{one, slope}, params: [3]derivative{{one, d.product(inSlot(w), inSlot(log))}}}
}

// ofPower differentiates a function of g·w by g and by gamma, given its value and its own derivative.
func ofPower(w partials, g float64, value, rate quantity) partials {
	return partials{
		value: value, slope: derivative{rate, w.slope.inner.by(g)},
		params: [3]derivative{{rate, w.value}, {rate, w.params[0].inner.by(g)}},
	}
}

// ofProduct differentiates a function of g·m + r by g and by r, given its value and its own derivative.
func (d *Deriver) ofProduct(m int, g float64, value, rate quantity) partials {
	return partials{value: value, slope: derivative{rate, d.number(g)}, params: [3]derivative{{rate, inSlot(m)}, {rate, d.number(1)}}}
}

func (d *Deriver) decay(w partials, g float64) partials {
	value := inSlot(d.curve(decaying(g, 1), w.value.slot))
	return ofPower(w, g, value, value.by(-1))
}

func (d *Deriver) rationalQuadratic(w partials, g, beta float64) partials {
	of := func(c Curve) int { return d.curve(c, w.value.slot) }
	value, lower := of(rational(g, 1, -beta)), of(rational(g, 1, -beta-1))
	if g > 0 { // the base is not 0, and a division costs less than a second power
		lower = d.combine(quotientOf, value, of(rational(g, 1, 1)))
	}
	p := ofPower(w, g, inSlot(value), inSlot(lower).by(-beta))
	p.params[1], p.params[2] = derivative{inSlot(value), inSlot(of(scaling(log1p, g, 1))).by(-1)}, p.params[1]
	return p
}

// squaredSech is the derivative of tanh, as 4/(1 + e²ˣ)(1 + e⁻²ˣ). In 1 − tanh² x the digits would cancel.
func (d *Deriver) squaredSech(x int) quantity {
	onePlus := func(rate float64) quantity {
		return inSlot(d.curve(rational(1, 1, 1), d.curve(exponential(rate, 1), x)))
	}
	return inSlot(d.combine(quotientOf, d.gradient.onesSlot(), d.product(onePlus(2), onePlus(-2)).slot)).by(4)
}

// matern differentiates by u = m/ρ², of which the slope is another Matérn function times a power.
func (d *Deriver) matern(m int, c Curve, nu, rho float64) partials {
	order, factor, exponent := matern.Slope(nu)
	lower, square := c, Widen(rho).Times(Widen(rho))
	if order != nu {
		lower = maternCurve(order, min(rho*(math.Sqrt(order)/math.Sqrt(nu)), math.MaxFloat64))
	}
	d.guard(m, lower)
	rate, cusp := quantity{Widen(factor).Over(square), d.curve(lower, m)}, d.number(1)
	if exponent != 0 {
		cusp = quantity{square.pow(-exponent), d.combine(maskedBy, d.curve(raised(exponent), m), m)}
		d.guard(m, raised(exponent))
	}
	byRho := d.product(cusp, quantity{Widen(-2).Over(Widen(rho)), m})
	return partials{value: inSlot(d.curve(c, m)), slope: derivative{rate, cusp}, params: [3]derivative{{rate, byRho}}}
}
