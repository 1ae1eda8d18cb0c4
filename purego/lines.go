package purego

import "math"

// An Axis says which way the lines of a matrix run. The line routines read an
// m×n matrix, and their slices hold one number for each line.
type Axis int

// The axes.
const (
	Rows    Axis = iota // each row is a line
	Columns             // each column is a line
)

// Lines returns the number of lines in an m×n matrix.
func (a Axis) Lines(m, n int) int {
	if a == Rows {
		return m
	}
	return n
}

// Other returns the axis at right angles to a.
func (a Axis) Other() Axis { return Columns - a }

// Orient returns the shape of a matrix that has so many lines of a length. It places an entry likewise.
func (a Axis) Orient(lines, length int) (m, n int) {
	return a.Lines(lines, length), a.Length(lines, length)
}

// Length returns the length of each line of an m×n matrix.
func (a Axis) Length(m, n int) int { return a.Lines(n, m) }

// A line is a row or a column. At four words it stays in registers.
type line[T Float] struct {
	data []T
	step int
}

func lineOf[T Float](axis Axis, src Strided[T], m, n, l int) line[T] {
	switch {
	case m == 0 || n == 0:
		return line[T]{}
	case axis == Rows:
		return line[T]{src.Data[l*src.Stride:], 1}
	}
	return line[T]{src.Data[l:], src.Stride}
}

func (l line[T]) at(i int) *T { return &l.data[i*l.step] }

// Least sets out to each line's minimum if sign is 1, or its maximum if sign
// is −1, with NaN and zeros as in Go's min and max.
func Least[T Float](axis Axis, src Strided[T], m, n int, sign T, out []T) {
	for l := range axis.Lines(m, n) {
		x, best := lineOf(axis, src, m, n, l), T(math.Inf(1))
		for i := range axis.Length(m, n) {
			if v := sign * *x.at(i); !(v > best) {
				best = min(best, v)
			}
		}
		out[l] = sign * best
	}
}

// Sum sets sums to each line's sum.
func Sum[T Float](axis Axis, src Strided[T], m, n int, sums []T) {
	for l := range axis.Lines(m, n) {
		x, left := lineOf(axis, src, m, n, l), axis.Length(m, n)
		var s0, s1, s2, s3 float64
		for ; x.step == 1 && left >= 4 && len(x.data) >= 4; x.data, left = x.data[4:], left-4 {
			s0, s1, s2, s3 = s0+float64(x.data[0]), s1+float64(x.data[1]), s2+float64(x.data[2]), s3+float64(x.data[3])
		}
		for i := range left {
			s0 += float64(*x.at(i))
		}
		sums[l] = T((s0 + s1) + (s2 + s3))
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

// ExpSum sets dst to exp(src − peak), and sums to each line's sum of those. No
// entry exceeds its peak, unless the line has a NaN. A line of −Inf gives zeros.
func ExpSum[T Float](axis Axis, src Strided[T], m, n int, peaks []T, dst Strided[T], sums []T, errand *Errand[T]) {
	errand.run()
	for l := range axis.Lines(m, n) {
		x, out, peak, sum := lineOf(axis, src, m, n, l), lineOf(axis, dst, m, n, l), peaks[l], longSum{}
		if math.IsInf(float64(peak), -1) {
			peak = 0
		}
		for i := range axis.Length(m, n) {
			e := exp(*x.at(i) - peak)
			*out.at(i) = e
			sum = sum.plus(float64(e))
		}
		sums[l], _ = split[T](sum)
	}
}

// ExpTail counts in ties the entries of each line that equal its peak, and
// sums exp(src − peak) over the others in tails. Kept apart, they give a
// log-sum-exp that is accurate when one entry dominates. Peaks are as for [ExpSum].
func ExpTail[T Float](axis Axis, src Strided[T], m, n int, peaks, ties, tails []T, errand *Errand[T]) {
	errand.run()
	for l := range axis.Lines(m, n) {
		x, peak, tied, tail := lineOf(axis, src, m, n, l), peaks[l], 0, longSum{}
		for i := range axis.Length(m, n) {
			if v := *x.at(i); v == peak {
				tied++
			} else {
				tail = tail.plus(float64(exp(v - peak)))
			}
		}
		ties[l] = T(tied)
		tails[l], _ = split[T](tail)
	}
}

// LogSums finishes what [ExpTail] began. It replaces ties by each line's
// log-sum-exp, and tails by its excess over the peak: NaN if that is infinite.
func LogSums[T Float](peaks, ties, tails []T) {
	for i, peak := range peaks {
		excess := T(math.Log1p(float64(ties[i] - 1 + tails[i])))
		ties[i], tails[i] = peak+excess, 0*peak+excess
	}
}

// ScaleLines sets dst to each line times its factor.
func ScaleLines[T Float](axis Axis, src Strided[T], m, n int, factors []T, dst Strided[T]) {
	for l := range axis.Lines(m, n) {
		x, out := lineOf(axis, src, m, n, l), lineOf(axis, dst, m, n, l)
		for i := range axis.Length(m, n) {
			*out.at(i) = *x.at(i) * factors[l]
		}
	}
}
