// Package matern computes the Matérn function f = 2^(1−ν)/Γ(ν)·z^ν·K_ν(z) for any finite ν > 0.
//
// It works with g = log f as a function of u = z²/(2ν) = d²/ρ², which stays tame where Γ, z^ν and K_ν overflow.
// [Log] gives single values, and [For] a table of polynomials that vector code can evaluate.
package matern

import "math"

// Log returns log f at u ≥ 0, within about 1e-15·max(1, |log f|). It is never positive.
func Log(nu, u float64) float64 { return newShape(nu).log(u) }

// HalfInteger returns the polynomial p, in ascending powers, for which f = p(z)·exp(−z), if ν is one of ½, 1½, …, 10½.
// It is shared, and must not be changed.
func HalfInteger[T Float](nu float64) (coeffs []T, ok bool) {
	k := nu - 0.5
	if k < 0 || k >= closedForms || k != math.Trunc(k) {
		return nil, false
	}
	if all, ok := any(singlePolynomials).(*[closedForms][]T); ok {
		return all[int(k)], true
	}
	return any(doublePolynomials).(*[closedForms][]T)[int(k)], true
}

const closedForms = 11

var singlePolynomials, doublePolynomials = polynomials[float32](), polynomials[float64]()

func polynomials[T Float]() *[closedForms][]T {
	var all [closedForms][]T
	for k := range all {
		// Both products stay exact, so each coefficient is rounded once.
		numerator, denominator := 1.0, 1.0
		for j := range k + 1 {
			all[k] = append(all[k], T(numerator/denominator))
			numerator *= float64(2 * (k - j))
			denominator *= float64((2*k - j) * (j + 1))
		}
	}
	return &all
}

// shape holds what depends on ν alone.
//
// The Matérn function is a mixture of Gaussians: f is the mean of exp(−u/2w) over a gamma variable w with shape and
// rate ν. As an integral over log w it has one smooth positive peak, on which the trapezoidal rule converges
// geometrically, with no special case at whole or large ν.
type shape struct {
	nu      float64
	scale   float64 // 1/peakArea(ν, 0), which makes f(0) = 1
	logCusp float64 // for ν < 1, f approaches 1 − exp(logCusp)·u^ν at small u
}

// heavyTail is the ν below which the integrand decays too slowly to be summed as u approaches 0.
const heavyTail = 0.5

func newShape(nu float64) shape {
	s := shape{nu: nu}
	if nu < 1 {
		s.logCusp = logGammaRatio(nu) + nu*(log(nu)-math.Ln2)
	}
	if nu < heavyTail {
		s.scale = nu * math.Exp(nu*(log(nu)-1)) / math.Gamma(1+nu)
	} else {
		s.scale = 1 / peakArea(nu, 0)
	}
	return s
}

func (s shape) log(u float64) float64 {
	nu := s.nu
	switch {
	case u == 0:
		return 0
	case !(u > 0):
		return math.NaN()
	case math.IsInf(u, 1):
		return math.Inf(-1)
	case nu < heavyTail && nu*u < 0x1p-60:
		return log(-math.Expm1(s.logCusp + nu*log(u)))
	}
	// The peak is at w = 1 + b/ν, where b = u/2w.
	b := u / (1 + math.Sqrt(1+2*(u/nu)))
	if u/nu > 1e300 {
		b = math.Sqrt(nu) * math.Sqrt(u/2)
	}
	logHeight := -b - (b - nu*math.Log1p(min(b/nu, math.MaxFloat64)))
	return min(0, logHeight+log(max(s.scale*peakArea(nu, b), math.SmallestNonzeroFloat64)))
}

// peakArea returns the integral over all t of exp(−ν·(eᵗ−1−t) − 2b·(cosh t − 1)).
func peakArea(nu, b float64) float64 {
	// The rule's error is the integrand's Fourier transform at 2π/step. That falls like exp(−π·ω/2) for a wide peak
	// and like a Gaussian for a narrow one; this step takes both below 2⁻⁵³.
	step := 2 * math.Pi / math.Hypot(27, 13.5*math.Sqrt(nu/2+b))
	const negligible = 38
	sum, lost := 1.0, 0.0
	for k := 1.0; ; k++ {
		below, above := expRemainders(k * step)
		bend := b * (below + above)
		left, right := bend+nu*below, bend+nu*above
		if !(left < negligible) {
			return (sum + lost) * step
		}
		term := math.Exp(-left)
		if right < negligible {
			term += math.Exp(-right)
		}
		next := sum + term
		sum, lost = next, lost+(term-(next-sum))
	}
}

// expRemainders returns eˣ−1−x at x = −t and x = t, for t ≥ 0, without cancellation.
func expRemainders(t float64) (below, above float64) {
	if t >= 1 {
		e := math.Exp(t)
		return 1/e + (t - 1), e - (t + 1)
	}
	square, even, odd := t*t, 0.0, 0.0
	for k := len(inverseFactorials) - 2; k >= 2; k -= 2 {
		even = (even + inverseFactorials[k]) * square
		odd = (odd + inverseFactorials[k+1]) * square
	}
	return even - odd*t, even + odd*t
}

var inverseFactorials = func() (inverses [20]float64) {
	for k := range inverses {
		inverses[k] = 1 / math.Gamma(float64(k+1))
	}
	return inverses
}()

// logGammaRatio returns log(Γ(1−ν)/Γ(1+ν)) for ν < 1.
func logGammaRatio(nu float64) float64 {
	if nu > 0.02 {
		return math.Log(math.Gamma(1-nu) / math.Gamma(1+nu))
	}
	// Forming 1±ν would lose the digits of a small ν.
	const euler, zeta3, zeta5, zeta7 = 0.5772156649015329, 1.2020569031595942, 1.03692775514337, 1.008349277381923
	square := nu * nu
	return 2 * nu * (euler + square*(zeta3/3+square*(zeta5/5+square*zeta7/7)))
}

// log is math.Log, made right for subnormals on amd64 too.
func log(x float64) float64 {
	if x < 0x1p-1022 {
		return math.Log(x*0x1p52) - 52*math.Ln2
	}
	return math.Log(x)
}
