package purego

import "math"

// The three routines that weigh take an m×n block of weights, one for each pair of a line's own point and
// another. Row l < k of own and of other holds feature l of those points, and δ is own − other in it.

// weigh sets sums[l] to each line's sum of weight·pull, or weight·pull·δ if stretch is set.
func weigh[T Float](axis Axis, src Strided[T], m, n, k int, own, other, sums Strided[T], stretch bool, pull func(l int, x, y float64) float64) {
	for line := range axis.Lines(m, n) {
		weights, step := lineOf(axis, src, m, n, line)
		for l := range k {
			x, sum := float64(*own.At(l, line)), 0.0
			for i, y := range other.Row(l, axis.Length(m, n)) {
				term := pull(l, x, float64(y))
				if stretch {
					term *= x - float64(y)
				}
				sum += float64(weights[uint(i)*step]) * term
			}
			*sums.At(l, line) = T(sum)
		}
	}
}

// WeighDifferences sets row l of sums to each line's weighted sum of δ, or of δ² if stretch is set.
func WeighDifferences[T Float](axis Axis, src Strided[T], m, n, k int, own, other, sums Strided[T], stretch bool) {
	// The commonest of the three is written out, since a call for each number would cost more than it does.
	for line := range axis.Lines(m, n) {
		weights, step := lineOf(axis, src, m, n, line)
		for l := range k {
			x, at := *own.At(l, line), uint(0)
			var plain, stretched T
			for _, y := range other.Row(l, axis.Length(m, n)) {
				term := weights[at] * (x - y)
				plain, stretched, at = plain+term, stretched+term*(x-y), at+step
			}
			if *sums.At(l, line) = plain; stretch {
				*sums.At(l, line) = stretched
			}
		}
	}
}

// WeighSigns is [WeighDifferences] for the sign of δ, which is 0 at 0, or for |δ| if stretch is set.
func WeighSigns[T Float](axis Axis, src Strided[T], m, n, k int, own, other, sums Strided[T], stretch bool) {
	weigh(axis, src, m, n, k, own, other, sums, stretch, func(_ int, x, y float64) float64 {
		if d := x - y; !(math.Abs(d) > 0) {
			return d
		}
		return math.Copysign(1, x-y)
	})
}

// WeighSines is [WeighDifferences] for sin(π·δ·(highs[l] + lows[l])), times δ if stretch is set. The
// sine is that of the exact difference, within 4 eps. From a quarter of [NearTurns] half-turns on it is NaN.
func WeighSines[T Float](axis Axis, src Strided[T], m, n, k int, own, other, sums Strided[T], highs, lows []T, stretch bool) {
	weigh(axis, src, m, n, k, own, other, sums, stretch, func(l int, x, y float64) float64 {
		d, high := x-y, float64(highs[l])
		turns, taken := math.RoundToEven(d*high), x-d
		if !(math.Abs(turns) < float64(NearTurns[T]()/4)) {
			return math.NaN()
		}
		lost := (x - (d + taken)) + (taken - y)
		return float64(1-2*(int64(turns)&1)) * math.Sin(math.Pi*(math.FMA(d, high, -turns)+d*float64(lows[l])+lost*high))
	})
}

// Inner returns the sum of the products of the entries of two m×n matrices.
func Inner[T Float](a, b Strided[T], m, n int) T {
	sum := 0.0
	for i := range m {
		sum += float64(Dot(a.Row(i, n), b.Row(i, n)))
	}
	return T(sum)
}

// Div sets the m×n matrix dst to a/b, entry by entry.
func Div[T Float](dst, a, b Strided[T], m, n int, _ bool) {
	for i := range m {
		out, y := dst.Row(i, n), b.Row(i, n)
		for j, x := range a.Row(i, n) {
			out[j] = x / y[j]
		}
	}
}

// Mask sets dst to 0 where b is 0, and to a elsewhere.
func Mask[T Float](dst, a, b Strided[T], m, n int, _ bool) {
	for i := range m {
		out, y := dst.Row(i, n), b.Row(i, n)
		for j, x := range a.Row(i, n) {
			if y[j] == 0 {
				x = 0
			}
			out[j] = x
		}
	}
}
