package purego

import (
	"math"
	"slices"
	"unsafe"
)

func horner[T Float](coeffs []T, x T) (y T) {
	for _, c := range slices.Backward(coeffs) {
		y = y*x + c
	}
	return y
}

// PolyExpSqrt sets the m×n matrix dst to p(z)·exp(−z), cut off at 1, where
// z = scale·√src. That is the Matérn function at a half-integer ν. The
// polynomial p is given in ascending powers, and scale is positive.
func PolyExpSqrt[T Float](dst, src Strided[T], m, n int, scale T, coeffs []T, _ bool) {
	each(dst, src, m, n, func(x T) T {
		z := min(scale*T(math.Sqrt(float64(x))), 1500)
		half := T(exp(float64(-z / 2))) // exp(−z) would underflow before the product does
		return min(horner(coeffs, z)*half*half, 1)
	})
}

// maternIntervals is the number of a Matérn table's polynomials in each octave.
const maternIntervals = 16

// maternTerms is the number of coefficients of each: 8 in float64 and 4 in float32.
func maternTerms[T Float]() int { return int(unsafe.Sizeof(T(0))) }

// MaternCoeffs returns the length of a table for [Matern].
func MaternCoeffs[T Float](low, high T) int {
	return (math.Ilogb(float64(high)) - math.Ilogb(float64(low))) * maternIntervals * maternTerms[T]()
}

// Matern sets dst to the Matérn function of u = scale·src ≥ 0, from the fields
// of a table of internal/matern: 1 − exp(logCusp)·u^nu below low, the
// exponential of the table's polynomial from there, and 0 from high on.
// Low and high are normal powers of two, and low is the smaller.
func Matern[T Float](dst, src Strided[T], m, n int, scale, low, high, nu, logCusp T, coeffs []T, _ bool) {
	terms, lowest := maternTerms[T](), math.Ilogb(float64(low))
	each(dst, src, m, n, func(x T) T {
		u := scale * x
		switch {
		case u >= low && u < high:
			fraction, exponent := math.Frexp(float64(u))
			interval, t := math.Modf((2*fraction - 1) * maternIntervals)
			at := ((exponent-1-lowest)*maternIntervals + int(interval)) * terms
			return T(exp(float64(horner(coeffs[at:at+terms], T((t-0.5)/maternIntervals)))))
		case u > 0 && u < low:
			return T(-math.Expm1(float64(logCusp) + float64(nu)*log(float64(u))))
		}
		return T(exp(float64(-u)))
	})
}
