package formula

import "math"

// Traits is a set of guarantees. Each includes the bits of those that it
// implies, so a sum has just the bits that both of its terms have.
type Traits uint8

// The traits.
const (
	posDef     Traits = 1 << 0            // conditionally: −k is NegDef
	NegDef     Traits = 1 << 1            // conditionally
	Mercer            = 1<<2 | posDef     // positive semidefinite
	antiMercer        = 1<<3 | NegDef     // −k is Mercer
	Stationary Traits = 1 << 4            // a function of x−y
	Isotropic         = 1<<5 | Stationary // a function of ‖x−y‖₂
	flat              = 1<<6 | Isotropic  // a constant
)

func (t Traits) has(all Traits) bool { return t&all == all }

// When returns t if a condition holds, and no traits otherwise.
func (t Traits) When(condition bool) Traits {
	if !condition {
		return 0
	}
	return t
}

func constant(value float64) Traits {
	return flat | (posDef | NegDef | Mercer.When(value >= 0) | antiMercer.When(value <= 0)).When(isFinite(value))
}

func (t Traits) negated() Traits {
	return t&flat | NegDef.When(t.has(posDef)) | posDef.When(t.has(NegDef)) |
		antiMercer.When(t.has(Mercer)) | Mercer.When(t.has(antiMercer))
}

// times follows Schur's product theorem. Conditional definiteness survives only a constant factor.
func (t Traits) times(u Traits) Traits { return t&u&flat | t.timesSigned(u) | u.timesSigned(t) }

// timesSigned is what a product gains from u's being Mercer, or the negative of that.
func (t Traits) timesSigned(u Traits) Traits {
	if u.has(flat | Mercer | antiMercer) {
		return constant(0)
	}
	if !u.has(flat) {
		t = Mercer.When(t.has(Mercer)) | antiMercer.When(t.has(antiMercer))
	}
	return t.When(u.has(Mercer)) | t.negated().When(u.has(antiMercer))
}

// radial describes a function of g·d^2γ. By Schoenberg's theorems it is definite
// in every dimension for g > 0 and γ in (0, 1]. Where g or γ is 0 it is a
// constant with the sign of level.
func radial(g, gamma float64, definite Traits, level float64) Traits {
	if g == 0 || gamma == 0 {
		return constant(level)
	}
	return Isotropic | definite.When(g > 0 && 0 < gamma && gamma <= 1)
}

// exponentiated describes exp(g·k) for a conditionally positive definite k.
func exponentiated(g float64) Traits { return Mercer.When(g > 0) | constant(1).When(g == 0) }

func polynomial(g, r, degree float64) Traits {
	if g == 0 || degree == 0 {
		return constant(math.Pow(r, degree))
	}
	base := constant(g).times(Mercer) & constant(r)
	switch {
	case degree == 1:
		return base
	case degree < 0 || degree != math.Trunc(degree):
		return 0
	case math.Mod(degree, 2) == 0:
		return base.times(base)
	}
	return base.times(base).times(base)
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
