package kern

import (
	"math"

	"github.com/simdkern/simdkern/internal/formula"
)

// SqDist is the squared Euclidean distance d².
func SqDist() Kernel { return called("SqDist").power(1) }

// Dist is the Euclidean distance d. It is the root of d², so it overflows and underflows where that does.
func Dist() Kernel { return called("Dist").power(0.5) }

// Power is d^2γ. It is conditionally negative definite for γ in [0, 1].
func Power(gamma float64) Kernel { return called("Power", argument{"gamma", gamma}).power(gamma) }

func (c call) power(gamma float64) Kernel {
	return c.kernel(formula.SqDist, formula.Power(1, 0, gamma), radial(1, gamma, negDef, 1))
}

// Manhattan is the distance ‖x−y‖₁.
func Manhattan() Kernel {
	return called("Manhattan").kernel(formula.Manhattan, formula.Identity(), negDef|stationary)
}

// Linear is the dot product s.
func Linear() Kernel { return called("Linear").kernel(formula.Dot, formula.Identity(), mercer) }

// Cosine is the cosine similarity s/‖x‖‖y‖, and 0 for a zero vector.
func Cosine() Kernel { return called("Cosine").kernel(formula.Cosine, formula.Identity(), mercer) }

// RBF is the Gaussian kernel exp(−g·d²). A length scale σ is g = 1/(2σ²).
// It is a Mercer kernel for g ≥ 0.
func RBF(g float64) Kernel { return called("RBF", argument{"g", g}).exponential(g, 1) }

// Laplacian is exp(−g·d), on the Euclidean distance. It is a Mercer kernel for
// g ≥ 0. What scikit-learn calls by this name is [LaplacianL1].
func Laplacian(g float64) Kernel { return called("Laplacian", argument{"g", g}).exponential(g, 0.5) }

// GammaExponential is exp(−g·d^2γ). It is a Mercer kernel for g ≥ 0 and γ in [0, 1].
func GammaExponential(g, gamma float64) Kernel {
	return called("GammaExponential", argument{"g", g}, argument{"gamma", gamma}).exponential(g, gamma)
}

func (c call) exponential(g, gamma float64) Kernel {
	return c.kernel(formula.SqDist, formula.Decay(g, gamma), radial(g, gamma, mercer, 1))
}

// LaplacianL1 is exp(−g·‖x−y‖₁). It is a Mercer kernel for g ≥ 0.
func LaplacianL1(g float64) Kernel {
	return called("LaplacianL1", argument{"g", g}).kernel(formula.Manhattan, formula.Decay(g, 1), exponentiated(g)|stationary)
}

// Periodic is exp(−g·Σ sin²(xᵢ−yᵢ)). Its period is π in each feature; length
// scales of p/π make it p. It is a Mercer kernel for g ≥ 0.
func Periodic(g float64) Kernel {
	return called("Periodic", argument{"g", g}).kernel(formula.Chord, formula.Decay(g/4, 1), exponentiated(g)|stationary)
}

// Exponentiated is exp(g·s). It is a Mercer kernel for g ≥ 0.
func Exponentiated(g float64) Kernel {
	return called("Exponentiated", argument{"g", g}).kernel(formula.Dot, formula.Exp(g, 1), exponentiated(g))
}

// Polynomial is (g·s + r)^degree. A negative base gives NaN unless the degree
// is whole. It is a Mercer kernel for g ≥ 0, r ≥ 0 and a whole degree ≥ 0.
func Polynomial(g, r, degree float64) Kernel {
	c := called("Polynomial", argument{"g", g}, argument{"r", r}, argument{"degree", degree})
	return c.kernel(formula.Dot, formula.Power(g, r, degree), polynomial(g, r, degree))
}

// Sigmoid is tanh(g·s + r). It is not a Mercer kernel, unless g = 0 makes it a constant.
func Sigmoid(g, r float64) Kernel {
	c := called("Sigmoid", argument{"g", g}, argument{"r", r})
	return c.kernel(formula.Dot, formula.Tanh(g, r), constant(r).when(g == 0))
}

// Log is log(1 + g·d^2γ). It is conditionally negative definite for g ≥ 0 and γ in [0, 1].
func Log(g, gamma float64) Kernel {
	c := called("Log", argument{"g", g}, argument{"gamma", gamma})
	return c.kernel(formula.SqDist, formula.Log1p(g, gamma), radial(g, gamma, negDef, math.Log1p(g)))
}

// RationalQuadratic is (1 + g·d²)^−β. For g ≥ 0 it is a Mercer kernel if
// β ≥ 0, and conditionally negative definite if β is in [−1, 0].
func RationalQuadratic(g, beta float64) Kernel {
	return called("RationalQuadratic", argument{"g", g}, argument{"beta", beta}).rational(g, beta, 1)
}

// GammaRationalQuadratic is (1 + g·d^2γ)^−β. For γ in [0, 1] it has the properties of [RationalQuadratic].
func GammaRationalQuadratic(g, beta, gamma float64) Kernel {
	c := called("GammaRationalQuadratic", argument{"g", g}, argument{"beta", beta}, argument{"gamma", gamma})
	return c.rational(g, beta, gamma)
}

func (c call) rational(g, beta, gamma float64) Kernel {
	definite := mercer.when(beta > 0) | negDef.when(-1 <= beta && beta < 0)
	t := radial(g, gamma, definite, math.Pow(1+g, -beta)) | constant(1).when(beta == 0)
	return c.kernel(formula.SqDist, formula.Rational(g, gamma, -beta), t)
}

// Matern is the Mercer kernel 2^(1−ν)/Γ(ν)·z^ν·K_ν(z), where z = √(2ν)·d/ρ. It is
// exactly 1 at d = 0. Both parameters are positive; ν = +Inf gives the limit, exp(−d²/2ρ²).
//
// The half-integers up to 10½ have closed forms and are the fastest. Any other
// ν builds a table on first use in each precision.
func Matern(nu, rho float64) Kernel {
	argument{"nu", nu}.require("Matern", nu > 0, "positive")
	argument{"rho", rho}.requireLength("Matern")
	c := call{name: "Matern", args: [3]float64{nu, rho}, count: 2, plain: true}
	return c.kernel(formula.SqDist, formula.Matern(nu, rho), mercer|isotropic)
}

func (a argument) requireLength(function string) {
	a.require(function, isLength(a.value), "positive and finite")
}
