package purego

import (
	"math"
	"unsafe"
)

// A longSum is high + low, where low gathers the rounding errors of high.
type longSum struct{ high, low float64 }

func (s longSum) plus(x float64) longSum { return plus(s, x) }

func (s longSum) total() float64 { return s.high + ifFinite(s.low) }

// plus is generic so that it is always inlined. A method is not, in
// generic code that is compiled for a package which does not import this one.
func plus[T Float](s longSum, term T) longSum {
	x := float64(term)
	sum := s.high + x
	fromX := sum - s.high
	return longSum{sum, s.low + ((s.high - (sum - fromX)) + (x - fromX))}
}

// split returns the number nearest to s, and what remains.
func split[T Float](s longSum) (high, low T) {
	high = T(s.high + ifFinite(s.low))
	return high, T(ifFinite(s.high - float64(high) + s.low))
}

// ifFinite drops a correction that an infinite sum has spoilt.
func ifFinite[T Float](x T) T {
	if 0*x == 0 {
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
		if step == 1 && len(x) >= 32 { // two sums wait less for their last steps
			var other longSum
			for ; len(x) >= 2; x = x[2:] {
				sum, other = plus(sum, x[0]), plus(other, x[1])
			}
			sum = plus(sum, other.high)
			sum.low += other.low
		}
		for at := uint(0); at < uint(len(x)); at += step {
			sum = plus(sum, x[at])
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
				sum = plus(sum, x[at])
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
		quotient := float64(high / counts[i])
		rest := sum - quotient*count // exact for float32
		if unsafe.Sizeof(high) == 8 {
			rest = math.FMA(-quotient, count, sum)
		}
		highs[i], lows[i] = split[T](longSum{quotient, (rest + float64(lows[i])) / count})
	}
}

// CenterLines is [ShiftLines] that also subtracts an offset for each place along a line.
func CenterLines[T Float](axis Axis, src Strided[T], m, n int, highs, lows, offsets []T, dst Strided[T], errand *Errand[T]) {
	errand.run()
	for i := range m {
		out := dst.Row(i, n)
		if axis == Rows {
			high, low, offsets := highs[i], lows[i], offsets[:len(out)]
			for j, x := range src.Row(i, n)[:len(out)] {
				out[j] = x - high - low - offsets[j]
			}
			continue
		}
		for j, x := range src.Row(i, n) {
			out[j] = x - highs[j] - lows[j] - offsets[i]
		}
	}
}
