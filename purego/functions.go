package purego

import "math"

// log works around amd64's math.Log, which is wrong for subnormal numbers.
func log(x float64) float64 {
	if x < 0x1p-1022 {
		return math.Log(x*0x1p52) - 52*math.Ln2
	}
	return math.Log(x)
}

// Log sets the m×n matrix dst to the natural logarithm of src, within 2 ULP.
func Log[T Float](dst, src Strided[T], m, n int, _ bool) {
	each(dst, src, m, n, func(x T) T { return T(log(float64(x))) })
}

// Log1p sets dst to log(1 + scale·src), within 2 ULP of that function of the rounded product.
func Log1p[T Float](dst, src Strided[T], m, n int, scale T, _ bool) {
	each(dst, src, m, n, func(x T) T { return T(math.Log1p(float64(scale * x))) })
}

// Tanh sets dst to tanh(scale·src + offset), within 3 ULP of that function of
// the rounded argument. An offset of −0 keeps the sign of a zero.
func Tanh[T Float](dst, src Strided[T], m, n int, scale, offset T, _ bool) {
	each(dst, src, m, n, func(x T) T { return T(math.Tanh(float64(scale*x + offset))) })
}
