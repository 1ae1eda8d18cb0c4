package formula

import (
	"math"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/matern"
	"github.com/simdkern/simdkern/internal/tune"
)

// A Curve is a function of one number x: a shape applied to w = x^gamma.
type Curve struct {
	shape                        shape
	gamma, scale, offset, degree float64
	tables                       *matern.Tables
	rho                          float64 // of a Matérn function, whose scale may be too far from 1 to hold it
}

type shape int

const (
	same         shape = iota // w
	affine                    // scale·w + offset
	wholePower                // (scale·w + offset)^degree, by multiplication
	rootPower                 // the same for a half-integer, by a root and multiplication
	realPower                 // the same for any degree
	steepPower                // (1 + scale·w)^degree, where rounding the base would cost too many digits
	squareRoot                // √w
	exp                       // exp(scale·w)
	decay                     // the same where w ≥ 0 > scale
	expSqrt                   // exp(scale·√w)
	tanh                      // tanh(scale·w + offset)
	log1p                     // log(1 + scale·w)
	closedMatern              // at z = scale·√w, for ν = degree
	tabledMatern              // at u = scale·w, for ν = degree
)

func identity() Curve { return Curve{shape: same, gamma: 1} }

// scaling returns a shape of scale·x^gamma. A scale of 0 gives a constant
// even where x has overflowed, since x⁰ is 1 for all but a NaN.
func scaling(s shape, scale, gamma float64) Curve {
	if scale == 0 {
		gamma = 0
	}
	return Curve{shape: s, gamma: gamma, scale: scale}
}

// These are the highest whole and half-integer degrees that are multiplied out.
const longestProduct, longestRootProduct = 64, 7.5

// power is (scale·x^gamma + offset)^degree.
func power(scale, gamma, offset, degree float64) Curve {
	c := scaling(realPower, scale, gamma)
	c.offset, c.degree = offset, degree
	switch plain := scale == 1 && offset == 0; {
	case plain && degree == 1:
		c.shape = same
	case plain && degree == 0.5:
		c.shape = squareRoot
	case degree == 1:
		c.shape = affine
	case degree == math.Trunc(degree) && math.Abs(degree) <= longestProduct:
		c.shape = wholePower
	case 2*degree == math.Trunc(2*degree) && math.Abs(degree) <= longestRootProduct:
		c.shape = rootPower
	}
	return c
}

// rational is (1 + scale·x^gamma)^degree.
func rational(scale, gamma, degree float64) Curve {
	const steep = 16
	c := power(scale, gamma, 1, degree)
	if scale > 0 && math.Abs(degree) > steep {
		c.shape = steepPower
	}
	return c
}

// exponential is exp(scale·x^gamma).
func exponential(scale, gamma float64) Curve {
	if gamma == 0.5 {
		return scaling(expSqrt, scale, 1)
	}
	return scaling(exp, scale, gamma)
}

// decaying is exponential(−rate, gamma) for an x that is not negative.
func decaying(rate, gamma float64) Curve {
	c := exponential(-rate, gamma)
	if c.shape == exp && rate >= asm.LeastRate && rate <= asm.GreatestRate {
		c.shape = decay
	}
	return c
}

// maternCurve is the Matérn function of a squared distance, for positive ν and ρ. Only ν may be infinite.
func maternCurve(nu, rho float64) Curve {
	c := Curve{shape: tabledMatern, gamma: 1, degree: nu}
	switch _, closed := matern.HalfInteger[float64](nu); {
	case nu == 0.5:
		c.shape = expSqrt
	case math.IsInf(nu, 1):
		c.shape = exp
	case closed:
		c.shape = closedMatern
	default:
		c.tables = matern.For(nu)
	}
	c.setLength(rho)
	return c
}

// setLength sets the ρ of a Matérn function.
func (c *Curve) setLength(rho float64) {
	// A scale that overflowed would turn a zero distance into NaN, and one that underflowed an infinite one.
	clamped := func(scale float64) float64 { return max(min(scale, math.MaxFloat64), math.SmallestNonzeroFloat64) }
	switch c.rho = rho; c.shape {
	case expSqrt:
		c.scale = -clamped(1 / rho)
	case closedMatern:
		c.scale = clamped(math.Sqrt(2*c.degree) / rho)
	case tabledMatern:
		c.scale = clamped(1 / rho / rho)
	default:
		limit := decaying(clamped(0.5/rho/rho), 1)
		c.shape, c.scale = limit.shape, limit.scale
	}
}

func (c *Curve) isIdentity() bool { return c.shape == same && c.gamma == 1 }

// inner is the curve that gives w.
func (c *Curve) inner() Curve { return power(1, 1, 0, c.gamma) }

// takesRoot reports whether the shape scales √w, and not w.
func (c *Curve) takesRoot() bool { return c.shape == expSqrt || c.shape == closedMatern }

func (c *Curve) isPower() bool {
	return c.shape == wholePower || c.shape == rootPower || c.shape == realPower || c.shape == steepPower
}

// cycles estimates the work for 64 bytes of values.
func (c *Curve) cycles() float64 {
	t := &tune.Active.Cycles
	of := [...]float64{
		affine: t.Arithmetic, wholePower: 1.5 * t.Arithmetic, rootPower: 2 * t.Root, realPower: t.Pow,
		steepPower: t.Log + t.Exp, squareRoot: t.Root,
		exp: t.Exp, decay: t.Exp, expSqrt: t.Root + t.Exp/2, tanh: t.Tanh, log1p: t.Log, closedMatern: t.Matern, tabledMatern: t.Table,
	}
	if c.gamma == 1 {
		return of[c.shape]
	}
	return of[c.inner().shape] + of[c.shape]
}

// fitsFloat32 reports whether the parameters keep their digits in float32.
func (c *Curve) fitsFloat32() bool {
	return fits(c.scale) && fits(c.gamma) && fits(c.offset) && (!c.isPower() || fits(c.degree))
}

func fits(x float64) bool { return x == 0 || 0x1p-126 <= math.Abs(x) && math.Abs(x) <= math.MaxFloat32 }
