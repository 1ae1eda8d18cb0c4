package purego

import (
	"math"
	"unsafe"
)

// log is faster than math.Log, which on amd64 is also wrong for subnormal numbers.
// It writes x as 2ⁿ·(1+f) with 1+f within √2 of 1, and sums the series of log(1+f) = 2·atanh s.
func log[T Float](number T) float64 {
	const rootHalf = 0x3fe6a09e667f3bcd // the bits of √½
	x, n := float64(number), 0.0
	if !(x >= 0x1p-1022 && x <= math.MaxFloat64) {
		if !(x > 0 && x < 1) {
			return math.Log(x)
		}
		x, n = x*0x1p52, -52
	}
	exponent := int64(math.Float64bits(x)-rootHalf) >> 52
	f := math.Float64frombits(math.Float64bits(x)-uint64(exponent)<<52) - 1
	n += float64(exponent)
	s, half := f/(2+f), f*f/2
	z := s * s
	z2 := z * z
	z4 := z2 * z2
	rest := z * (2./3 + z*(2./5) + z2*(2./7+z*(2./9)) + z4*(2./11+z*(2./13)+z2*(2./15+z*(2./17))+z4*(2./19+z*(2./21))))
	return n*ln2High + (f - (half - (s*(half+rest) + n*ln2Low)))
}

// tanh takes the faster exp wherever the result is too large to lose digits by it.
func tanh(x float64) float64 {
	if size := math.Abs(x); size > 0.625 {
		return math.Copysign(1-2/(exp(2*size)+1), x)
	}
	return math.Tanh(x)
}

// Log sets the m×n matrix dst to the natural logarithm of src, within 2 ULP.
func Log[T Float](dst, src Strided[T], m, n int, _ bool) {
	for i := range m {
		out := dst.Row(i, n)
		for j, x := range src.Row(i, n) {
			out[j] = T(log(x))
		}
	}
}

// Log1p sets dst to log(1 + scale·src), within 2 ULP of that function of the rounded product.
func Log1p[T Float](dst, src Strided[T], m, n int, scale T, _ bool) {
	each(dst, src, m, n, func(x T) T { return T(math.Log1p(float64(scale * x))) })
}

// Tanh sets dst to tanh(scale·src + offset), within 3 ULP of that function of
// the rounded argument. An offset of −0 keeps the sign of a zero.
func Tanh[T Float](dst, src Strided[T], m, n int, scale, offset T, _ bool) {
	for i := range m {
		out := dst.Row(i, n)
		for j, x := range src.Row(i, n) {
			out[j] = T(tanh(float64(scale*x + offset)))
		}
	}
}

// NearTurns is the most half-turns that [Circle] takes off an angle accurately.
func NearTurns[T Float]() T {
	if unsafe.Sizeof(T(0)) == 4 {
		return 0x1p18
	}
	return 0x1p47
}

// Circle replaces each x of squares by sin² a − ½ and sets products to sin a·cos a,
// where a = π·x·(highs[i] + lows[i]) in row i. Each is within 4 eps. If it
// returns 0, every |x·highs[i]| is a number up to [NearTurns]; any other gives
// unspecified results.
func Circle[T Float](squares, products Strided[T], m, n int, highs, lows []T) (far int) {
	for i := range m {
		high, low, row, out := float64(highs[i]), float64(lows[i]), squares.Row(i, n), products.Row(i, n)
		for j, v := range row {
			x := float64(v)
			turns := math.RoundToEven(x * high)
			if !(math.Abs(turns) <= float64(NearTurns[T]()/2)) {
				far = 1
			}
			sin, cos := math.Sincos(math.Pi * (math.FMA(x, high, -turns) + x*low))
			row[j], out[j] = T(sin*sin-0.5), T(sin*cos)
		}
	}
	return far
}
