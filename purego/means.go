package purego

import "math"

// A longSum is high + low, where low gathers the rounding errors of high.
type longSum struct{ high, low float64 }

func (s longSum) plus(x float64) longSum {
	sum := s.high + x
	fromX := sum - s.high
	return longSum{sum, s.low + ((s.high - (sum - fromX)) + (x - fromX))}
}

func (s longSum) total() float64 { return s.high + ifFinite(s.low) }

// split returns the number nearest to s, and what remains.
func split[T Float](s longSum) (high, low T) {
	high = T(s.total())
	return high, T(ifFinite(s.high - float64(high) + s.low))
}

// ifFinite drops a correction that an infinite sum has spoilt.
func ifFinite(x float64) float64 {
	if x-x == 0 {
		return x
	}
	return 0
}

// AddUp adds each line to its high + low, a sum at about twice the precision
// of T. It leaves in high the nearest T, and in low the rest, which is finite.
// Its last argument starts memory to prefetch, about as much as it reads.
func AddUp[T Float](axis Axis, src Strided[T], m, n int, highs, lows, _ []T) {
	for l := range axis.Lines(m, n) {
		x, step := lineOf(axis, src, m, n, l)
		sum := longSum{float64(highs[l]), float64(lows[l])}
		for at := uint(0); at < uint(len(x)); at += step {
			sum = sum.plus(float64(x[at]))
		}
		highs[l], lows[l] = split[T](sum)
	}
}

// AddUpMarked is [AddUp] of the entries at which mask is not 0. It sets counts to their number.
func AddUpMarked[T Float](axis Axis, src Strided[T], m, n int, mask Strided[T], highs, lows, counts []T) {
	for l := range axis.Lines(m, n) {
		x, step := lineOf(axis, src, m, n, l)
		marks, marksStep := lineOf(axis, mask, m, n, l)
		sum, count := longSum{float64(highs[l]), float64(lows[l])}, 0
		for at, mark := uint(0), uint(0); at < uint(len(x)); at, mark = at+step, mark+marksStep {
			if marks[mark] != 0 {
				sum = sum.plus(float64(x[at]))
				count++
			}
		}
		highs[l], lows[l] = split[T](sum)
		counts[l] = T(count)
	}
}

// Divide divides each high + low, as [AddUp] leaves them, by its count.
func Divide[T Float](highs, lows, counts []T) {
	for i, high := range highs {
		sum, count := float64(high), float64(counts[i])
		quotient := sum / count
		highs[i], lows[i] = split[T](longSum{quotient, (math.FMA(-quotient, count, sum) + float64(lows[i])) / count})
	}
}

// CenterLines is [ShiftLines] that also subtracts an offset for each place along a line.
func CenterLines[T Float](axis Axis, src Strided[T], m, n int, highs, lows, offsets []T, dst Strided[T], errand *Errand[T]) {
	errand.run()
	for i := range m {
		out := dst.Row(i, n)
		high, mask := across(axis, highs, i)
		low, _ := across(axis, lows, i)
		offset, _ := across(axis.Other(), offsets, i)
		for j, x := range src.Row(i, n) {
			out[j] = x - high[j&mask] - low[j&mask] - offset[j&^mask]
		}
	}
}
