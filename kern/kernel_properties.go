package kern

import "math"

// IsMercer reports whether every Gram matrix of the kernel is positive
// semidefinite. As with all four properties, false means "not guaranteed".
func (k Kernel) IsMercer() bool { return k.traits.has(mercer) }

// IsNegDef reports whether the kernel is conditionally negative definite:
// cᵀKc ≤ 0 for every Gram matrix K and every c that sums to 0.
func (k Kernel) IsNegDef() bool { return k.traits.has(negDef) }

// IsStationary reports whether the kernel depends on x−y alone.
func (k Kernel) IsStationary() bool { return k.traits.has(stationary) }

// IsIsotropic reports whether the kernel depends on the Euclidean distance alone.
func (k Kernel) IsIsotropic() bool { return k.traits.has(isotropic) }

// Properties are what the caller of [Func] or [Kernel.Map] promises about the
// new kernel. Nothing checks them. Isotropic implies Stationary.
type Properties struct{ Mercer, NegDef, Stationary, Isotropic bool }

func (p Properties) traits() traits {
	return mercer.when(p.Mercer) | negDef.when(p.NegDef) | stationary.when(p.Stationary) | isotropic.when(p.Isotropic)
}

// traits is a set of guarantees. Each includes the bits of those that it
// implies, so a sum has just the bits that both of its terms have.
type traits uint8

const (
	posDef     traits = 1 << 0            // conditionally: −k is negDef
	negDef     traits = 1 << 1            // conditionally
	mercer            = 1<<2 | posDef     // positive semidefinite
	antiMercer        = 1<<3 | negDef     // −k is mercer
	stationary traits = 1 << 4            // a function of x−y
	isotropic         = 1<<5 | stationary // a function of ‖x−y‖₂
	flat              = 1<<6 | isotropic  // a constant
)

func (t traits) has(all traits) bool { return t&all == all }

func (t traits) when(condition bool) traits {
	if !condition {
		return 0
	}
	return t
}

func constant(value float64) traits {
	return flat | (posDef | negDef | mercer.when(value >= 0) | antiMercer.when(value <= 0)).when(isFinite(value))
}

func (t traits) negated() traits {
	return t&flat | negDef.when(t.has(posDef)) | posDef.when(t.has(negDef)) |
		antiMercer.when(t.has(mercer)) | mercer.when(t.has(antiMercer))
}

// times follows Schur's product theorem. Conditional definiteness survives only a constant factor.
func (t traits) times(u traits) traits { return t&u&flat | t.timesSigned(u) | u.timesSigned(t) }

// timesSigned is what a product gains from u's being Mercer, or the negative of that.
func (t traits) timesSigned(u traits) traits {
	if u.has(flat | mercer | antiMercer) {
		return constant(0)
	}
	if !u.has(flat) {
		t = mercer.when(t.has(mercer)) | antiMercer.when(t.has(antiMercer))
	}
	return t.when(u.has(mercer)) | t.negated().when(u.has(antiMercer))
}

// radial describes a function of g·d^2γ. By Schoenberg's theorems it is definite
// in every dimension for g > 0 and γ in (0, 1]. Where g or γ is 0 it is a
// constant with the sign of level.
func radial(g, gamma float64, definite traits, level float64) traits {
	if g == 0 || gamma == 0 {
		return constant(level)
	}
	return isotropic | definite.when(g > 0 && 0 < gamma && gamma <= 1)
}

// exponentiated describes exp(g·k) for a conditionally positive definite k.
func exponentiated(g float64) traits { return mercer.when(g > 0) | constant(1).when(g == 0) }

func polynomial(g, r, degree float64) traits {
	if g == 0 || degree == 0 {
		return constant(math.Pow(r, degree))
	}
	base := constant(g).times(mercer) & constant(r)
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
