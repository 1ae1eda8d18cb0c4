package oracle

import (
	"math"
	"math/big"
	"slices"
)

const (
	precision = 192
	// expLimit is where Exp saturates to +Inf or 0, far outside the range of float64.
	expLimit = 1e4
)

var (
	one, two = number(1), number(2)
	ln2      = log1pNear0(one)

	// expm1Series holds 1/1!, 1/2!, …, enough for arguments up to 2⁻⁸.
	expm1Series = func() []*big.Float {
		series := []*big.Float{one}
		for k := 2.0; k <= 17; k++ {
			series = append(series, quo(series[len(series)-1], number(k)))
		}
		return series
	}()
)

// Exp returns eˣ.
func Exp(x float64) *big.Float {
	if !finite(x) {
		return number(math.Exp(x))
	}
	return exp(number(x))
}

// Log returns the natural logarithm of x.
func Log(x float64) *big.Float {
	if !finite(x) || x <= 0 {
		return number(math.Log(x))
	}
	return log(number(x))
}

// Log1p returns log(1+x).
func Log1p(x float64) *big.Float {
	if !finite(x) || x <= -1 || x == 0 {
		return number(math.Log1p(x))
	}
	return log1p(number(x))
}

// Tanh returns the hyperbolic tangent of x.
func Tanh(x float64) *big.Float {
	if !finite(x) || x == 0 || math.Abs(x) > precision {
		return number(math.Tanh(x))
	}
	var e *big.Float
	if math.Abs(x) < 0.5 {
		e = expm1Near0(number(2 * x))
	} else {
		e = sub(Exp(2*x), one)
	}
	return quo(e, add(e, two))
}

// Pow returns xʸ, with the special cases of math.Pow.
func Pow(x, y float64) *big.Float {
	if !finite(x) || !finite(y) || x == 0 || x < 0 && y != math.Trunc(y) {
		return number(math.Pow(x, y))
	}
	power := exp(mul(number(y), Log(math.Abs(x))))
	if x < 0 && math.Mod(y, 2) != 0 {
		power.Neg(power)
	}
	return power
}

// Sqrt returns the square root of x.
func Sqrt(x float64) *big.Float {
	if !(x >= 0) {
		return nil
	}
	return newFloat().Sqrt(number(x))
}

// LogSumExp returns log Σ exp(xᵢ), rounded from at least 128 bits. It is NaN if x holds one, and −Inf for no terms.
func LogSumExp[T Float](x []T) float64 {
	if len(x) == 0 {
		return math.Inf(-1)
	}
	largest := slices.Max(x)
	if !finite(float64(largest)) {
		return float64(largest)
	}
	// The largest term is exactly 1. Leaving it to log1p keeps the digits of a tiny remainder.
	shift, at, rest := number(float64(largest)), slices.Index(x, largest), newFloat()
	for i, v := range x {
		if i != at {
			rest.Add(rest, exp(sub(number(float64(v)), shift)))
		}
	}
	return Round[float64](add(shift, log1p(rest)))
}

func exp(x *big.Float) *big.Float {
	rough := Round[float64](x)
	if math.Abs(rough) > expLimit {
		return number(math.Exp(rough))
	}
	k := math.Round(rough / math.Ln2)
	return ldexp(add(one, expm1Near0(sub(x, mul(number(k), ln2)))), int(k))
}

// expm1Near0 returns eˣ−1 for |x| ≤ 1: a Taylor series at x/2⁸, then e²ˣ−1 = (eˣ−1)(eˣ−1+2) eight times.
func expm1Near0(x *big.Float) *big.Float {
	const halvings = 8
	small, e, scratch := ldexp(x, -halvings), newFloat(), newFloat()
	for _, c := range slices.Backward(expm1Series) {
		e.Mul(scratch.Add(e, c), small)
	}
	for range halvings {
		e.Mul(scratch.Add(e, two), e)
	}
	return e
}

func log(x *big.Float) *big.Float {
	mantissa := newFloat()
	k := x.MantExp(mantissa)
	return add(mul(number(float64(k-1)), ln2), log1pNear0(sub(ldexp(mantissa, 1), one)))
}

func log1p(x *big.Float) *big.Float {
	if math.Abs(Round[float64](x)) < 0.5 {
		return log1pNear0(x)
	}
	return log(add(one, x))
}

// log1pNear0 returns log(1+x) for −½ ≤ x ≤ 1. It corrects a float64 guess y by log(1+d), where 1+d = (1+x)/eʸ.
func log1pNear0(x *big.Float) *big.Float {
	y := number(math.Log1p(Round[float64](x)))
	e := expm1Near0(y)
	d := quo(sub(x, e), add(e, one))
	square := mul(d, d)
	return add(y, add(sub(d, ldexp(square, -1)), quo(mul(square, d), number(3))))
}

func number(x float64) *big.Float {
	if math.IsNaN(x) {
		return nil
	}
	return newFloat().SetFloat64(x)
}

func newFloat() *big.Float                 { return new(big.Float).SetPrec(precision) }
func add(x, y *big.Float) *big.Float       { return newFloat().Add(x, y) }
func sub(x, y *big.Float) *big.Float       { return newFloat().Sub(x, y) }
func mul(x, y *big.Float) *big.Float       { return newFloat().Mul(x, y) }
func quo(x, y *big.Float) *big.Float       { return newFloat().Quo(x, y) }
func ldexp(x *big.Float, k int) *big.Float { return newFloat().SetMantExp(x, k) }
