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

// lineOf returns a row or a column as every step-th number of a slice. An unsigned index needs no second bounds check.
func lineOf[T Float](axis Axis, src Strided[T], m, n, l int) (data []T, step uint) {
	switch {
	case m == 0 || n == 0:
		return nil, 1
	case axis == Rows:
		return src.Data[l*src.Stride:][:n], 1
	}
	return src.Data[l:][:(m-1)*src.Stride+1], uint(max(src.Stride, 1))
}

// across returns the lines' numbers as row i meets them: that of column j is at j&mask.
func across[T Float](axis Axis, perLine []T, i int) (numbers []T, mask int) {
	if axis == Rows {
		return perLine[i:], 0
	}
	return perLine, -1
}

// Least sets out to each line's minimum if sign is 1, or its maximum if sign
// is −1, with NaN and zeros as in Go's min and max.
func Least[T Float](axis Axis, src Strided[T], m, n int, sign T, out []T) {
	for l := range axis.Lines(m, n) {
		x, step := lineOf(axis, src, m, n, l)
		best := T(math.Inf(1))
		second, third, fourth := best, best, best
		for ; step == 1 && len(x) >= 4; x = x[4:] {
			best, second, third, fourth = min(best, sign*x[0]), min(second, sign*x[1]), min(third, sign*x[2]), min(fourth, sign*x[3])
		}
		for at := uint(0); at < uint(len(x)); at += step {
			best = min(best, sign*x[at])
		}
		out[l] = sign * min(best, min(second, third, fourth))
	}
}

// Sum sets sums to each line's sum.
func Sum[T Float](axis Axis, src Strided[T], m, n int, sums []T) {
	for l := range axis.Lines(m, n) {
		x, step := lineOf(axis, src, m, n, l)
		var s0, s1, s2, s3 float64
		for ; step == 1 && len(x) >= 4; x = x[4:] {
			s0, s1, s2, s3 = s0+float64(x[0]), s1+float64(x[1]), s2+float64(x[2]), s3+float64(x[3])
		}
		for at := uint(0); at < uint(len(x)); at += step {
			s0 += float64(x[at])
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
		x, step := lineOf(axis, src, m, n, l)
		out, outStep := lineOf(axis, dst, m, n, l)
		peak, sum := peaks[l], longSum{}
		if math.IsInf(float64(peak), -1) {
			peak = 0
		}
		for at, to := uint(0), uint(0); at < uint(len(x)); at, to = at+step, to+outStep {
			e := exp(float64(x[at]) - float64(peak))
			out[to], sum = T(e), sum.plus(e)
		}
		sums[l] = T(sum.total())
	}
}

// ExpTail counts in ties the entries of each line that equal its peak, and
// sums exp(src − peak) over the others in tails. Kept apart, they give a
// log-sum-exp that is accurate when one entry dominates. Peaks are as for [ExpSum].
func ExpTail[T Float](axis Axis, src Strided[T], m, n int, peaks, ties, tails []T, errand *Errand[T]) {
	errand.run()
	for l := range axis.Lines(m, n) {
		x, step := lineOf(axis, src, m, n, l)
		peak, tied, tail := peaks[l], 0, longSum{}
		for at := uint(0); at < uint(len(x)); at += step {
			if v := x[at]; v == peak {
				tied++
			} else {
				tail = tail.plus(exp(float64(v) - float64(peak)))
			}
		}
		ties[l], tails[l] = T(tied), T(tail.total())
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
	for i := range m {
		out := dst.Row(i, n)
		factor, mask := across(axis, factors, i)
		for j, x := range src.Row(i, n) {
			out[j] = x * factor[j&mask]
		}
	}
}
