package purego

import "math"

// each sets the m×n matrix dst to g of each entry of src.
func each[T Float](dst, src Strided[T], m, n int, g func(T) T) {
	for i := range m {
		out := dst.Row(i, n)
		for j, x := range src.Row(i, n) {
			out[j] = g(x)
		}
	}
}

func combine[T Float](dst, a, b Strided[T], m, n int, g func(x, y T) T) {
	for i := range m {
		out, y := dst.Row(i, n), b.Row(i, n)
		for j, x := range a.Row(i, n) {
			out[j] = g(x, y[j])
		}
	}
}

func sqrt[T Float](x T) T { return T(math.Sqrt(float64(x))) }

// exp works around amd64's math.Exp, which overflows early.
func exp[T Float](x T) T {
	if x > 709 {
		return T(expOfSum(float64(x), 0))
	}
	return T(math.Exp(float64(x)))
}

// Affine sets the m×n matrix dst to scale·src + offset.
func Affine[T Float](dst, src Strided[T], m, n int, scale, offset T, _ bool) {
	each(dst, src, m, n, func(x T) T { return scale*x + offset })
}

// Sqrt sets dst to √src.
func Sqrt[T Float](dst, src Strided[T], m, n int, _ bool) {
	each(dst, src, m, n, sqrt[T])
}

// Exp sets dst to exp(scale·src).
func Exp[T Float](dst, src Strided[T], m, n int, scale T, _ bool) {
	each(dst, src, m, n, func(x T) T { return exp(scale * x) })
}

// The rates that [Decay] takes: within them, nothing that it derives from one overflows or underflows.
const (
	LeastRate    = 1e-20
	GreatestRate = 1e20
)

// Decay sets dst to exp(−rate·src), for a src that is not negative.
func Decay[T Float](dst, src Strided[T], m, n int, rate T, stream bool) {
	Exp(dst, src, m, n, -rate, stream)
}

// ExpSqrt sets dst to exp(scale·√src).
func ExpSqrt[T Float](dst, src Strided[T], m, n int, scale T, _ bool) {
	each(dst, src, m, n, func(x T) T { return exp(scale * sqrt(x)) })
}

// Add sets dst to a + b.
func Add[T Float](dst, a, b Strided[T], m, n int, _ bool) {
	combine(dst, a, b, m, n, func(x, y T) T { return x + y })
}

// Mul sets dst to a·b, entry by entry.
func Mul[T Float](dst, a, b Strided[T], m, n int, _ bool) {
	combine(dst, a, b, m, n, func(x, y T) T { return x * y })
}
