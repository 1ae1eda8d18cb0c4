package purego

import (
	"math"
	"unsafe"
)

// WholePower sets the m×n matrix dst to (scale·src + offset)^degree by
// multiplication, within a relative |degree|·eps/2 of that function of the
// rounded base. Degree 0 gives 1, except that a NaN stays.
func WholePower[T Float](dst, src Strided[T], m, n int, scale, offset T, degree int, _ bool) {
	each(dst, src, m, n, func(x T) T {
		base := scale*x + offset
		if math.IsNaN(float64(base)) {
			return base
		}
		if degree >= 0 {
			return bySquaring(base, degree)
		}
		switch power := 1 / bySquaring(base, -degree); {
		case power == 0: // what has overflowed may have a subnormal reciprocal
			return bySquaring(1/base, -degree)
		case math.IsInf(float64(4*power), 0): // what is subnormal has lost digits
			return bySquaring(T(2), -degree) / bySquaring(2*base, -degree)
		default:
			return power
		}
	})
}

func bySquaring[T Float](x T, degree int) T {
	product := T(1)
	for ; degree != 0; degree, x = degree>>1, x*x {
		if degree&1 != 0 {
			product *= x
		}
	}
	return product
}

// RootPower is [Pow] for the degree halves/2, where halves is odd. It takes a step
// for each whole unit of the degree. The base −Inf gives NaN, as other negative ones do.
func RootPower[T Float](dst, src Strided[T], m, n int, scale, offset T, halves int, _ bool) {
	each(dst, src, m, n, func(x T) T {
		base := float64(scale*x + offset)
		switch root := math.Sqrt(base + 0); {
		case halves == 1 || math.IsNaN(root):
			return T(root)
		case halves == -1:
			return T(1 / root)
		case halves == 3:
			return T(root * (base + 0))
		case halves == -3:
			return T(math.Sqrt(1/(base+0)) / (base + 0))
		}
		return T(pow(base, float64(halves)/2))
	})
}

// Pow sets dst to (scale·src + offset)^degree, within 2 + |degree|/64 ULP of
// that function of the rounded base, and with the special cases of [math.Pow].
// The degree is finite and not 0.
func Pow[T Float](dst, src Strided[T], m, n int, scale, offset, degree T, _ bool) {
	power := pow
	if unsafe.Sizeof(degree) == 4 {
		power = math.Pow
	}
	each(dst, src, m, n, func(x T) T { return T(power(float64(scale*x+offset), float64(degree))) })
}

// pow is math.Pow without its error, which grows to hundreds of ULP with y·log x.
func pow(x, y float64) float64 {
	if x == 0 || !(math.Abs(x) <= math.MaxFloat64) || x < 0 && y != math.Trunc(y) {
		return math.Pow(x, y)
	}
	high, low := logInParts(math.Abs(x))
	exponent := float64(y * high)
	power := expOfSum(exponent, math.FMA(y, high, -exponent)+y*low)
	if x < 0 && math.Mod(y, 2) != 0 {
		return -power
	}
	return power
}

// logInParts returns log x as a sum, from 2·atanh s = 2s + 2s³/3 + ….
func logInParts(x float64) (high, low float64) {
	fraction, k := math.Frexp(x)
	if fraction < math.Sqrt2/2 {
		fraction, k = 2*fraction, k-1
	}
	t := fraction - 1
	s := t / (2 + t)
	z, tail := s*s, 0.0
	for odd := 25.0; odd > 1; odd -= 2 {
		tail = (tail + 2/odd) * z
	}
	low = s*tail + math.FMA(-s, t, t-2*s)/(1+s) + float64(k)*ln2Low
	high, lost := addExactly(float64(k)*ln2High, 2*s)
	return addExactly(high, low+lost)
}

// addExactly returns the rounded sum and its error. Large is 0, or no smaller than small.
func addExactly(large, small float64) (sum, lost float64) {
	sum = large + small
	return sum, small - (sum - large)
}
