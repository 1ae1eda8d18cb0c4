package formula

import (
	"math"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/matern"
	"github.com/simdkern/simdkern/internal/scratch"
)

// A Curve is a function of one number x: a shape applied to w = x^gamma.
type Curve struct {
	shape                        shape
	gamma, scale, offset, degree float64
	tables                       *matern.Tables
}

type shape int

const (
	same         shape = iota // w
	affine                    // scale·w + offset
	wholePower                // (scale·w + offset)^degree, by multiplication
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

// Costs are in cycles for each 64 bytes of values.
const (
	arithmeticCost = 2
	callbackCost   = 100
)

var shapeCosts = [...]float64{
	affine: arithmeticCost, wholePower: 3, realPower: 35, steepPower: 20, squareRoot: 7,
	exp: 6, decay: 6, expSqrt: 10, tanh: 10, log1p: 13, closedMatern: 14, tabledMatern: 32,
}

// Identity is x.
func Identity() Curve { return Curve{shape: same, gamma: 1} }

// scaling returns a shape of scale·x^gamma. A scale of 0 gives a constant
// even where x has overflowed, since x⁰ is 1 for all but a NaN.
func scaling(s shape, scale, gamma float64) Curve {
	if scale == 0 {
		gamma = 0
	}
	return Curve{shape: s, gamma: gamma, scale: scale}
}

// Power is (scale·x + offset)^degree.
func Power(scale, offset, degree float64) Curve { return powerOf(scale, 1, offset, degree) }

// longestProduct is the highest degree that is multiplied out.
const longestProduct = 64

func powerOf(scale, gamma, offset, degree float64) Curve {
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
	}
	return c
}

// Rational is (1 + scale·x^gamma)^degree.
func Rational(scale, gamma, degree float64) Curve {
	const steep = 16
	c := powerOf(scale, gamma, 1, degree)
	if scale > 0 && math.Abs(degree) > steep {
		c.shape = steepPower
	}
	return c
}

// Exp is exp(scale·x^gamma).
func Exp(scale, gamma float64) Curve {
	if gamma == 0.5 {
		return scaling(expSqrt, scale, 1)
	}
	return scaling(exp, scale, gamma)
}

// Decay is Exp(−rate, gamma) for an x that is not negative.
func Decay(rate, gamma float64) Curve {
	c := Exp(-rate, gamma)
	if c.shape == exp && rate >= asm.LeastRate && rate <= asm.GreatestRate {
		c.shape = decay
	}
	return c
}

// Tanh is tanh(scale·x + offset).
func Tanh(scale, offset float64) Curve {
	c := scaling(tanh, scale, 1)
	c.offset = offset
	return c
}

// Log1p is log(1 + scale·x^gamma).
func Log1p(scale, gamma float64) Curve { return scaling(log1p, scale, gamma) }

// Matern is the Matérn function of a squared distance, for positive ν and ρ. Only ν may be infinite.
func Matern(nu, rho float64) Curve {
	// A scale that overflowed would turn a zero distance into NaN.
	finite := func(scale float64) float64 { return min(scale, math.MaxFloat64) }
	var c Curve
	switch _, closed := matern.HalfInteger[float64](nu); {
	case nu == 0.5:
		return Exp(-finite(1/rho), 0.5)
	case math.IsInf(nu, 1):
		return Decay(finite(0.5/rho/rho), 1)
	case closed:
		c = scaling(closedMatern, finite(math.Sqrt(2*nu)/rho), 1)
	default:
		c = scaling(tabledMatern, finite(1/rho/rho), 1)
		c.tables = matern.For(nu)
	}
	c.degree = nu
	return c
}

func (c *Curve) isIdentity() bool { return c.shape == same && c.gamma == 1 }

func (c *Curve) cost() float64 {
	return shapeCosts[Power(1, 0, c.gamma).shape] + shapeCosts[c.shape]
}

// fitsFloat32 reports whether the parameters keep their digits in float32.
func (c *Curve) fitsFloat32() bool {
	for _, p := range [...]float64{c.gamma, c.scale, c.offset, c.degree} {
		if p = math.Abs(p); p != 0 && (p < 0x1p-126 || p > math.MaxFloat32) {
			return false
		}
	}
	return true
}

// A pass is the size of the matrices that maps run over, and their working memory.
type pass[T asm.Float] struct {
	m, n  int
	arena *scratch.Arena
}

// curve sets dst to c of src. If that takes several maps, all but the last write to work, which may be either.
func (p pass[T]) curve(c *Curve, dst, work, src asm.Strided[T], stream bool) {
	if asm.SizeOf[T]() == 4 && !c.fitsFloat32() {
		p.inFloat64(dst, src, func(values []float64) {
			run := asm.Strided[float64]{Data: values}
			pass[float64]{m: 1, n: len(values)}.curve(c, run, run, run, false)
		})
		return
	}
	if c.gamma != 1 {
		inner := Power(1, 0, c.gamma)
		p.shape(&inner, work, work, src, false)
		src = work
	}
	p.shape(c, dst, work, src, stream)
}

func (p pass[T]) shape(c *Curve, dst, work, src asm.Strided[T], stream bool) {
	m, n, scale, offset := p.m, p.n, T(c.scale), T(c.offset)
	switch c.shape {
	case same:
		if &dst.Data[0] != &src.Data[0] {
			asm.Copy(dst, src, m, n, stream)
		}
	case affine:
		asm.Affine(dst, src, m, n, scale, offset, stream)
	case wholePower:
		asm.WholePower(dst, src, m, n, scale, offset, int(c.degree), stream)
	case realPower:
		asm.Pow(dst, src, m, n, scale, offset, T(c.degree), stream)
	case steepPower:
		asm.Log1p(work, src, m, n, scale, false)
		asm.Exp(dst, work, m, n, T(c.degree), stream)
	case squareRoot:
		asm.Sqrt(dst, src, m, n, stream)
	case exp:
		asm.Exp(dst, src, m, n, scale, stream)
	case decay:
		asm.Decay(dst, src, m, n, -scale, stream)
	case expSqrt:
		asm.ExpSqrt(dst, src, m, n, scale, stream)
	case tanh:
		asm.Tanh(dst, src, m, n, scale, offset, stream)
	case log1p:
		asm.Log1p(dst, src, m, n, scale, stream)
	case closedMatern:
		coeffs, _ := matern.HalfInteger[T](c.degree)
		asm.PolyExpSqrt(dst, src, m, n, scale, coeffs, stream)
	case tabledMatern:
		t := matern.TableOf[T](c.tables)
		asm.Matern(dst, src, m, n, scale, t.Low, t.High, t.Nu, t.LogCusp, t.Coeffs, stream)
	}
}
