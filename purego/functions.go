package purego

import (
	"math"
	"unsafe"
)

// log works around amd64's math.Log, which is wrong for subnormal numbers.
func log(x float64) float64 {
	if x < 0x1p-1022 {
		return math.Log(x*0x1p52) - 52*math.Ln2
	}
	return math.Log(x)
}

// Log sets the m×n matrix dst to the natural logarithm of src, within 2 ULP.
func Log[T Float](dst, src Strided[T], m, n int, _ bool) {
	for i := range m {
		out := dst.Row(i, n)
		for j, x := range src.Row(i, n) {
			out[j] = T(log(float64(x)))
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
			out[j] = T(math.Tanh(float64(scale*x + offset)))
		}
	}
}

// NearTurns is the most half-turns that [Circle] takes off an angle accurately.
func NearTurns[T Float]() T {
	if unsafe.Sizeof(T(0)) == 4 {
		return 0x1p20
	}
	return 0x1p49
}

// Circle replaces each x of squares by sin² a and sets products to sin a·cos a,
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
			row[j], out[j] = T(sin*sin), T(sin*cos)
		}
	}
	return far
}
