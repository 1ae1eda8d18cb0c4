package f64

import (
	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/rows"
)

// Sum returns Σ x[i]. It does not stall on long vectors.
//
//go:noinline
func Sum(x []float64) float64 {
	if !isFew(x) {
		return rows.Reduce(rows.Sum, x)
	}
	var sum float64
	for _, v := range x {
		sum += v
	}
	return sum
}

// Min returns the least element, as the built-in min does: NaN if there is one. It is +Inf for an empty x.
func Min(x []float64) float64 {
	if isFew(x) {
		if at := firstLeast(x); x[at] != 0 { // a comparison cannot tell −0 from 0
			return x[at]
		}
	}
	return rows.Reduce(rows.Min, x)
}

// Max returns the greatest element, as the built-in max does: NaN if there is one. It is −Inf for an empty x.
func Max(x []float64) float64 {
	if isFew(x) {
		if at := firstGreatest(x); x[at] != 0 {
			return x[at]
		}
	}
	return rows.Reduce(rows.Max, x)
}

// ArgMin returns the index of the first NaN, or else of the first least element. It is −1 for an empty x.
func ArgMin(x []float64) int {
	if isFew(x) || len(x) > 0 && !asm.Vectorised() {
		return firstLeast(x)
	}
	return rows.Locate(rows.ArgMin, x)
}

// ArgMax returns the index of the first NaN, or else of the first greatest element. It is −1 for an empty x.
func ArgMax(x []float64) int {
	if isFew(x) || len(x) > 0 && !asm.Vectorised() {
		return firstGreatest(x)
	}
	return rows.Locate(rows.ArgMax, x)
}

// LogSumExp returns log Σ exp(x[i]), without overflow on the way. It is −Inf
// if x is empty or all −Inf, and +Inf if x holds +Inf.
//
//go:noinline
func LogSumExp(x []float64) float64 { return rows.Reduce(rows.LogSumExp, x) }

// Softmax sets dst[i] to exp(x[i]) / Σ exp(x[j]), without overflow on the way.
// A score of −Inf gets exactly 0. Where [LogSumExp] is not finite, all of dst is NaN.
func Softmax(dst, x []float64) {
	mustFit("f64.Softmax", "dst", dst, x)
	rows.Rewrite(rows.Softmax, dst, x)
}
