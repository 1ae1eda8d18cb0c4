package oracle

import "math/big"

// A Number has 192 bits and no limit to its range, for formulas that a test writes out. It is never NaN: what would be panics.
type Number struct{ big *big.Float }

// Exact returns x.
func Exact(x float64) Number { return Number{number(x)} }

// Float rounds to float64.
func (x Number) Float() float64 { return Round[float64](x.big) }

// IsZero reports whether x is 0.
func (x Number) IsZero() bool { return x.big.Sign() == 0 }

// Plus returns x + y.
func (x Number) Plus(y Number) Number { return Number{add(x.big, y.big)} }

// Minus returns x − y.
func (x Number) Minus(y Number) Number { return Number{sub(x.big, y.big)} }

// Times returns x·y.
func (x Number) Times(y Number) Number { return Number{mul(x.big, y.big)} }

// Over returns x/y.
func (x Number) Over(y Number) Number { return Number{quo(x.big, y.big)} }

// Neg returns −x.
func (x Number) Neg() Number { return Number{newFloat().Neg(x.big)} }

// Abs returns |x|.
func (x Number) Abs() Number { return Number{newFloat().Abs(x.big)} }

// Sqrt returns √x.
func (x Number) Sqrt() Number { return Number{newFloat().Sqrt(x.big)} }

// Exp returns eˣ.
func (x Number) Exp() Number { return Number{exp(x.big)} }

// Log returns the logarithm of a positive x.
func (x Number) Log() Number { return Number{log(x.big)} }

// Pow returns xʸ. A negative x needs a whole y, and 0 gives 0.
func (x Number) Pow(y Number) Number {
	if x.IsZero() {
		return x
	}
	power := x.Abs().Log().Times(y).Exp()
	if x.big.Sign() < 0 && !ldexp(y.big, -1).IsInt() {
		return power.Neg()
	}
	return power
}

// Sin doubles a tiny angle again and again, and so loses as many bits as x has before the point.
func (x Number) Sin() Number {
	const tiny = -24
	doublings := max(x.big.MantExp(nil)-tiny, 0)
	angle, sin := ldexp(x.big, -doublings), newFloat()
	for k, term := 1.0, angle; k < 10; k += 2 {
		sin, term = add(sin, term), quo(mul(term, mul(angle, angle)), number(-(k+1)*(k+2)))
	}
	cos := newFloat().Sqrt(sub(one, mul(sin, sin)))
	for range doublings {
		sin, cos = ldexp(mul(sin, cos), 1), mul(sub(cos, sin), add(cos, sin))
	}
	return Number{sin}
}

// Derivative returns that of f by x[i], from a central difference whose step is tiny beside a given length.
func Derivative(f func() Number, x []Number, i int, length float64) float64 {
	step, at := Number{ldexp(number(length), -50)}, x[i]
	defer func() { x[i] = at }()
	x[i] = at.Plus(step)
	above := f()
	x[i] = at.Minus(step)
	return above.Minus(f()).Over(step.Plus(step)).Float()
}
