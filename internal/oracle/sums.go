package oracle

import (
	"math"
	"math/big"
)

// Sum returns Σ xᵢ.
func Sum[T Float](x []T) float64 {
	return sumPairs(x, x, func(s *accumulator, a, _ float64) { s.addProduct(a, 1) })
}

// Dot returns Σ xᵢ·yᵢ.
func Dot[T Float](x, y []T) float64 {
	return sumPairs(x, y, (*accumulator).addProduct)
}

// AbsDot returns Σ |xᵢ·yᵢ|, the scale of a dot product's rounding error.
func AbsDot[T Float](x, y []T) float64 {
	return sumPairs(x, y, func(s *accumulator, a, b float64) { s.addProduct(math.Abs(a), math.Abs(b)) })
}

// SqDist returns Σ (xᵢ−yᵢ)².
func SqDist[T Float](x, y []T) float64 {
	return sumPairs(x, y, func(s *accumulator, a, b float64) {
		d, rest := twoSum(a, -b)
		s.addProduct(d, d)
		if rest != 0 && finite(d) {
			s.addProduct(d, 2*rest)
			s.addProduct(rest, rest)
		}
	})
}

// Manhattan returns Σ |xᵢ−yᵢ|.
func Manhattan[T Float](x, y []T) float64 {
	return sumPairs(x, y, func(s *accumulator, a, b float64) {
		d, rest := twoSum(a, -b)
		sign := math.Copysign(1, d)
		s.addProduct(d, sign)
		if finite(d) {
			s.addProduct(rest, sign)
		}
	})
}

// sumPairs adds up a term for each pair: in double-double if that settles the rounding, and otherwise on math/big.
func sumPairs[T Float](x, y []T, addTerm func(s *accumulator, a, b float64)) float64 {
	if len(x) != len(y) {
		panic("oracle: lengths differ")
	}
	var s accumulator
	addAll := func() {
		for i := range x {
			addTerm(&s, float64(x[i]), float64(y[i]))
		}
	}
	addAll()
	if sum, certain := s.rounded(); certain {
		return sum
	}
	// Products span 2⁻²¹⁴⁸ to 2²⁰⁴⁸, and their count fits 64 bits.
	s.exact = new(big.Float).SetPrec(2148 + 2048 + 64)
	addAll()
	return Round[float64](s.exact)
}

// accumulator is a sum of products.
type accumulator struct {
	high, low float64
	lost      float64    // the total magnitude that high+low dropped
	nonFinite float64    // the sum of the products that have a NaN or an infinity as a factor
	exact     *big.Float // when set, it takes the place of high and low
}

func (s *accumulator) addProduct(a, b float64) {
	switch {
	case !finite(a) || !finite(b):
		s.nonFinite += a * b
	case s.exact != nil:
		s.exact.Add(s.exact, mul(number(a), number(b)))
	case a != 0 && b != 0:
		product := float64(a * b) // the conversion forbids fusing
		if math.Abs(product) < 0x1p-960 {
			s.lost += 0x1p-1070 // the product's own rounding error may underflow
		}
		s.add(product)
		if rest := math.FMA(a, b, -product); rest != 0 {
			s.add(rest)
		}
	}
}

func (s *accumulator) add(v float64) {
	s.high, v = twoSum(s.high, v)
	s.low, v = twoSum(s.low, v)
	s.lost += math.Abs(v)
}

// rounded returns the sum, and whether it is sure to be correctly rounded. An overflow makes it unsure through a NaN.
func (s *accumulator) rounded() (sum float64, certain bool) {
	if s.nonFinite != 0 {
		return s.nonFinite, true
	}
	sum, rest := twoSum(s.high, s.low)
	gap := math.Abs(sum - math.Nextafter(sum, 0))
	return sum, s.lost == 0 || math.Abs(rest)+2*s.lost < gap/2
}

// twoSum returns a+b and its rounding error. Ordering the operands keeps every step finite when the sum is.
func twoSum(a, b float64) (sum, rest float64) {
	sum = a + b
	if math.Abs(a) < math.Abs(b) {
		return sum, a - (sum - b)
	}
	return sum, b - (sum - a)
}
