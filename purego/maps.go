package purego

import "math"

// The loops of the simple maps are written out, since a call for each number would cost more than they do.

// each sets the m×n matrix dst to g of each entry of src.
func each[T Float](dst, src Strided[T], m, n int, g func(T) T) {
	for i := range m {
		out := dst.Row(i, n)
		for j, x := range src.Row(i, n) {
			out[j] = g(x)
		}
	}
}

// Affine sets the m×n matrix dst to scale·src + offset.
func Affine[T Float](dst, src Strided[T], m, n int, scale, offset T, _ bool) {
	for i := range m {
		out := dst.Row(i, n)
		for j, x := range src.Row(i, n) {
			out[j] = scale*x + offset
		}
	}
}

// Sqrt sets dst to √src.
func Sqrt[T Float](dst, src Strided[T], m, n int, _ bool) {
	for i := range m {
		out := dst.Row(i, n)
		for j, x := range src.Row(i, n) {
			out[j] = T(math.Sqrt(float64(x)))
		}
	}
}

// Exp sets dst to exp(scale·src).
func Exp[T Float](dst, src Strided[T], m, n int, scale T, _ bool) {
	for i := range m {
		out := dst.Row(i, n)
		for j, x := range src.Row(i, n) {
			out[j] = T(exp(float64(scale * x)))
		}
	}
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
func ExpSqrt[T Float](dst, src Strided[T], m, n int, scale T, stream bool) {
	Sqrt(dst, src, m, n, false)
	Exp(dst, dst, m, n, scale, stream)
}

// Add sets dst to a + b.
func Add[T Float](dst, a, b Strided[T], m, n int, _ bool) {
	for i := range m {
		out, y := dst.Row(i, n), b.Row(i, n)
		for j, x := range a.Row(i, n) {
			out[j] = x + y[j]
		}
	}
}

// Mul sets dst to a·b, entry by entry.
func Mul[T Float](dst, a, b Strided[T], m, n int, _ bool) {
	for i := range m {
		out, y := dst.Row(i, n), b.Row(i, n)
		for j, x := range a.Row(i, n) {
			out[j] = x * y[j]
		}
	}
}
