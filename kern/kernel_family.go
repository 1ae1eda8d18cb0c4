package kern

import (
	"github.com/simdkern/simdkern/internal/formula"
)

// Constant is c for every pair. It is a Mercer kernel for c ≥ 0.
func Constant(c float64) Kernel { return member(formula.ConstantFamily, c, 0, 0) }

// SqDist is the squared Euclidean distance d².
func SqDist() Kernel { return member(formula.SqDistFamily, 0, 0, 0) }

// Dist is the Euclidean distance d. It is right even where d² would overflow or underflow.
func Dist() Kernel { return member(formula.DistFamily, 0, 0, 0) }

// Power is d^2γ. It is conditionally negative definite for γ in [0, 1].
func Power(gamma float64) Kernel { return member(formula.PowerFamily, gamma, 0, 0) }

// Manhattan is the distance ‖x−y‖₁.
func Manhattan() Kernel { return member(formula.ManhattanFamily, 0, 0, 0) }

// Linear is the dot product s.
func Linear() Kernel { return member(formula.LinearFamily, 0, 0, 0) }

// Cosine is the cosine similarity s/‖x‖‖y‖, and 0 for a zero vector.
func Cosine() Kernel { return member(formula.CosineFamily, 0, 0, 0) }

// RBF is the Gaussian kernel exp(−g·d²). A length scale σ is g = 1/(2σ²).
// It is a Mercer kernel for g ≥ 0.
func RBF(g float64) Kernel { return member(formula.RBFFamily, g, 0, 0) }

// Laplacian is exp(−g·d), on the Euclidean distance. It is a Mercer kernel for
// g ≥ 0. What scikit-learn calls by this name is [LaplacianL1].
func Laplacian(g float64) Kernel { return member(formula.LaplacianFamily, g, 0, 0) }

// GammaExponential is exp(−g·d^2γ). It is a Mercer kernel for g ≥ 0 and γ in [0, 1].
func GammaExponential(g, gamma float64) Kernel {
	return member(formula.GammaExponentialFamily, g, gamma, 0)
}

// LaplacianL1 is exp(−g·‖x−y‖₁). It is a Mercer kernel for g ≥ 0.
func LaplacianL1(g float64) Kernel { return member(formula.LaplacianL1Family, g, 0, 0) }

// Periodic is exp(−g·Σ sin²(xᵢ−yᵢ)). Its period is π in each feature; length
// scales of p/π make it p. It is a Mercer kernel for g ≥ 0.
func Periodic(g float64) Kernel { return member(formula.PeriodicFamily, g, 0, 0) }

// Exponentiated is exp(g·s). It is a Mercer kernel for g ≥ 0.
func Exponentiated(g float64) Kernel { return member(formula.ExponentiatedFamily, g, 0, 0) }

// Polynomial is (g·s + r)^degree. A negative base gives NaN unless the degree
// is whole. It is a Mercer kernel for g ≥ 0, r ≥ 0 and a whole degree ≥ 0.
func Polynomial(g, r, degree float64) Kernel { return member(formula.PolynomialFamily, g, r, degree) }

// Sigmoid is tanh(g·s + r). It is not a Mercer kernel, unless g = 0 makes it a constant.
func Sigmoid(g, r float64) Kernel { return member(formula.SigmoidFamily, g, r, 0) }

// Log is log(1 + g·d^2γ). It is conditionally negative definite for g ≥ 0 and γ in [0, 1].
func Log(g, gamma float64) Kernel { return member(formula.LogFamily, g, gamma, 0) }

// RationalQuadratic is (1 + g·d²)^−β. For g ≥ 0 it is a Mercer kernel if
// β ≥ 0, and conditionally negative definite if β is in [−1, 0].
func RationalQuadratic(g, beta float64) Kernel {
	return member(formula.RationalQuadraticFamily, g, beta, 0)
}

// GammaRationalQuadratic is (1 + g·d^2γ)^−β. For γ in [0, 1] it has the properties of [RationalQuadratic].
func GammaRationalQuadratic(g, beta, gamma float64) Kernel {
	return member(formula.GammaRationalQuadraticFamily, g, beta, gamma)
}

// Matern is the Mercer kernel 2^(1−ν)/Γ(ν)·z^ν·K_ν(z), where z = √(2ν)·d/ρ. It is
// exactly 1 at d = 0. Both parameters are positive; ν = +Inf gives the limit, exp(−d²/2ρ²).
//
// The half-integers up to 10½ have closed forms and are the fastest. Any other
// ν builds a table on first use in each precision.
func Matern(nu, rho float64) Kernel { return member(formula.MaternFamily, nu, rho, 0) }
