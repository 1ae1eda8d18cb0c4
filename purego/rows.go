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

// An Errand is memory traffic for a routine to run while it computes, where
// it costs next to nothing.
type Errand[T Float] struct {
	// Ahead has the routine's shape, and is asked of the caches. It is never read, and may be too short.
	Ahead Strided[T]
	// To is whole cache lines, to which From is streamed. From may lie in a
	// contiguous dst: each number leaves before its place is written.
	To, From []T
}

func (e *Errand[T]) run() { copy(e.To, e.From) }

// Peak sets peaks to each line's maximum, which is unspecified for a line with a NaN.
func Peak[T Float](axis Axis, src Strided[T], m, n int, peaks []T) { Least(axis, src, m, n, -1, peaks) }

// PeakExpSum is [ExpSum] with an errand, for peaks that no entry exceeds.
func PeakExpSum[T Float](axis Axis, src Strided[T], m, n int, peaks []T, dst Strided[T], sums []T, errand *Errand[T]) {
	errand.run()
	ExpSum(axis, src, m, n, peaks, dst, sums)
}

// PeakExpTail is [ExpTail] with an errand, for peaks that no entry exceeds.
func PeakExpTail[T Float](axis Axis, src Strided[T], m, n int, peaks, ties, tails []T, errand *Errand[T]) {
	errand.run()
	ExpTail(axis, src, m, n, peaks, ties, tails)
}

// LogSums finishes what [ExpTail] began. It replaces ties by each line's
// log-sum-exp, and tails by its excess over the peak: NaN if that is infinite.
func LogSums[T Float](peaks, ties, tails []T) {
	for i, peak := range peaks {
		excess := T(math.Log1p(float64(ties[i] - 1 + tails[i])))
		ties[i], tails[i] = peak+excess, 0*peak+excess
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
