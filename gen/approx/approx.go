// Package approx derives the constants of the elementary functions from their
// power series, in high precision.
package approx

import (
	"math"
	"math/big"
)

const (
	precision = 320 // bits
	terms     = 160 // of a series: enough for that precision on the ranges used here
)

// Number returns x in the working precision.
func Number(x float64) *big.Float { return new(big.Float).SetPrec(precision).SetFloat64(x) }

// Nearest rounds x to a float64.
func Nearest(x *big.Float) float64 {
	f, _ := x.Float64()
	return f
}

// A Series gives the coefficient of x^k.
type Series func(k int) *big.Float

// At sums the series.
func (s Series) At(x *big.Float) *big.Float {
	sum := Number(0)
	for k := terms; k >= 0; k-- {
		sum.Add(sum.Mul(sum, x), s(k))
	}
	return sum
}

// From drops the first n terms and divides by x^n.
func (s Series) From(n int) Series { return func(k int) *big.Float { return s(k + n) } }

// Exp is the series of e^x.
var Exp Series = func(k int) *big.Float {
	factorial := Number(0).SetInt(new(big.Int).MulRange(1, int64(k)))
	return factorial.Quo(Number(1), factorial)
}

// Atanh is the series of atanh(√x)/√x.
var Atanh Series = func(k int) *big.Float { return Number(0).Quo(Number(1), Number(float64(2*k+1))) }

// SinOverRoot is the series of sin(√x)/√x.
var SinOverRoot = alternating(Exp.From(1))

// CosOfRoot is the series of cos √x.
var CosOfRoot = alternating(Exp)

// alternating takes every other term of a series, with alternating signs.
func alternating(s Series) Series {
	return func(k int) *big.Float { return Number(0).Mul(s(2*k), Number(float64(1-k%2*2))) }
}

// Ln2 returns log 2, which is 2·atanh(1/3).
func Ln2() *big.Float {
	sum := Atanh.At(Number(0).Quo(Number(1), Number(9)))
	return sum.Quo(sum, Number(1.5))
}

// Fit returns the polynomial, lowest power first, that meets f at the
// Chebyshev points of [low, high]. Its error is close to the least possible.
func Fit(f func(*big.Float) *big.Float, low, high float64, degree int) []float64 {
	nodes, differences := make([]*big.Float, degree+1), make([]*big.Float, degree+1)
	for i := range nodes {
		// Rounding hides the last bits of Cos, which vary between platforms.
		cos := math.Round(math.Cos(math.Pi*float64(2*i+1)/float64(2*degree+2))*(1<<20)) / (1 << 20)
		nodes[i] = Number((low+high)/2 + float64(cos*(high-low)/2))
		differences[i] = f(nodes[i])
	}
	for order := 1; order <= degree; order++ {
		for i := degree; i >= order; i-- {
			d := differences[i]
			d.Quo(d.Sub(d, differences[i-1]), Number(0).Sub(nodes[i], nodes[i-order]))
		}
	}
	// Multiply out Newton's form.
	for i := degree - 1; i >= 0; i-- {
		for j := i; j < degree; j++ {
			differences[j].Sub(differences[j], Number(0).Mul(nodes[i], differences[j+1]))
		}
	}
	coefficients := make([]float64, degree+1)
	for i, c := range differences {
		coefficients[i] = Nearest(c)
	}
	return coefficients
}
