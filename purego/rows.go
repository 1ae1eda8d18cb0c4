package purego

import "math"

// Find sets places to the first place in each line that holds its target or a
// NaN, or to +Inf if none does. Lines are shorter than 2²⁴.
func Find[T Float](axis Axis, src Strided[T], m, n int, targets, places []T) {
	for l := range axis.Lines(m, n) {
		x, target, place := lineOf(axis, src, m, n, l), targets[l], T(math.Inf(1))
		for i := range axis.Length(m, n) {
			if v := *x.at(i); v == target || math.IsNaN(float64(v)) {
				place = T(i)
				break
			}
		}
		places[l] = place
	}
}

// SumSquares sets sums to each line's sum of squares.
func SumSquares[T Float](axis Axis, src Strided[T], m, n int, sums []T) {
	for l := range axis.Lines(m, n) {
		x, sum := lineOf(axis, src, m, n, l), 0.0
		for i := range axis.Length(m, n) {
			v := float64(*x.at(i))
			sum += v * v
		}
		sums[l] = T(sum)
	}
}

// DivideLines sets dst to each line times the reciprocal of its divisor.
func DivideLines[T Float](axis Axis, src Strided[T], m, n int, divisors []T, dst Strided[T], errand *Errand[T]) {
	errand.run()
	for l := range axis.Lines(m, n) {
		x, out, factor := lineOf(axis, src, m, n, l), lineOf(axis, dst, m, n, l), 1/divisors[l]
		for i := range axis.Length(m, n) {
			*out.at(i) = *x.at(i) * factor
		}
	}
}

// MarkLines sets dst to 1 where a line equals its target, and to 0 elsewhere.
func MarkLines[T Float](axis Axis, src Strided[T], m, n int, targets []T, dst Strided[T], errand *Errand[T]) {
	errand.run()
	for l := range axis.Lines(m, n) {
		x, out, target := lineOf(axis, src, m, n, l), lineOf(axis, dst, m, n, l), targets[l]
		for i := range axis.Length(m, n) {
			var mark T
			if *x.at(i) == target {
				mark = 1
			}
			*out.at(i) = mark
		}
	}
}

// ShiftLines sets dst to each line less its high, and then less its low.
func ShiftLines[T Float](axis Axis, src Strided[T], m, n int, highs, lows []T, dst Strided[T], errand *Errand[T]) {
	errand.run()
	for l := range axis.Lines(m, n) {
		x, out, high, low := lineOf(axis, src, m, n, l), lineOf(axis, dst, m, n, l), highs[l], lows[l]
		for i := range axis.Length(m, n) {
			*out.at(i) = *x.at(i) - high - low
		}
	}
}

// FillLines sets all of each line of dst to its value.
func FillLines[T Float](axis Axis, dst Strided[T], m, n int, values []T, errand *Errand[T]) {
	errand.run()
	for l := range axis.Lines(m, n) {
		out, v := lineOf(axis, dst, m, n, l), values[l]
		for i := range axis.Length(m, n) {
			*out.at(i) = v
		}
	}
}
