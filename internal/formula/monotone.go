package formula

import (
	"math"
)

// A trend describes a function of the measure, wherever it is not NaN.
type trend struct {
	rises, falls       bool // it may, somewhere
	positive, negative bool // it may be, somewhere
}

var anyTrend = trend{true, true, true, true}

func (t trend) plus(u trend) trend {
	return trend{t.rises || u.rises, t.falls || u.falls, t.positive || u.positive, t.negative || u.negative}
}

// times follows the product rule.
func (t trend) times(u trend) trend { return t.timesLevel(u).plus(u.timesLevel(t)) }

// timesLevel is the trend of a product whose other factor is held still.
func (t trend) timesLevel(u trend) (product trend) {
	if u.positive {
		product = t
	}
	if u.negative {
		product = product.plus(trend{t.falls, t.rises, t.negative, t.positive})
	}
	return product
}

// slope is the sign of the shape's derivative, where its base is not negative.
func (c *Curve) slope() float64 {
	switch {
	case c.shape == same || c.shape == squareRoot:
		return 1
	case c.shape == closedMatern || c.shape == tabledMatern:
		return -1
	case c.isPower():
		return sign(c.scale) * sign(c.degree)
	}
	return sign(c.scale)
}

// trend describes the curve, given whether its argument may be negative.
func (c *Curve) trend(signed bool) trend {
	slope := c.slope() * sign(c.gamma)
	t := trend{rises: slope > 0, falls: slope < 0, positive: true}
	baseMayBeNegative := signed || c.scale < 0 || c.offset < 0
	switch {
	case slope == 0:
		level := c.at(Widen(1))
		t.positive, t.negative = !(level <= 0), !(level >= 0)
	case c.shape == same:
		t.negative = signed
	case c.shape == affine || c.shape == tanh:
		t.positive, t.negative = signed || c.scale > 0 || c.offset > 0, baseMayBeNegative
	case (c.isPower() || c.shape == log1p) && baseMayBeNegative:
		if t.negative = true; math.Mod(c.degree, 2) != 1 {
			return anyTrend
		}
	}
	return t
}

// Trend returns 1 if the value never falls as the program's one measure rises,
// −1 if it never rises, and 0 for any other program and for a constant.
func (p *Program) Trend() int {
	switch t := p.trend(); {
	case t.rises == t.falls:
		return 0
	case t.rises:
		return 1
	}
	return -1
}

// Decay returns the sign of a program whose values keep that sign, and shrink as its one measure rises. It is 0 for any other.
func (p *Program) Decay() int {
	switch p.trend() {
	case trend{falls: true, positive: true}:
		return 1
	case trend{rises: true, negative: true}:
		return -1
	}
	return 0
}

func (p *Program) trend() trend {
	base := p.Measures[0].Base
	if len(p.Measures) > 1 || base == Custom {
		return anyTrend
	}
	var slots [32]trend // a tree that needed more would have 2³⁰ leaves
	for i := range p.steps {
		switch s := &p.steps[i]; s.kind {
		case term:
			slots[s.to] = s.curve.trend(base == Dot || base == Cosine)
		case outer:
			slots[s.to] = slots[s.a].timesLevel(trend{positive: s.curve.scale > 0, negative: s.curve.scale < 0})
		case callback:
			return anyTrend
		case sum:
			slots[s.to] = slots[s.a].plus(slots[s.b])
		case product:
			slots[s.to] = slots[s.a].times(slots[s.b])
		}
	}
	return slots[p.steps[len(p.steps)-1].to]
}
