package f64

import (
	"math"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/check"
	"github.com/simdkern/simdkern/internal/tune"
	"github.com/simdkern/simdkern/internal/vector"
)

// On a few numbers, each level of calls costs as much as the arithmetic. The
// compiler inlines no function that makes two calls, unless it calls its own
// parameters. So Dot, SqDist and Axpy pass their two ways to measure or update,
// and a short call goes from the user's code straight to the routine.
//
// Every other function that is small enough to inline and calls a generic one
// is marked go:noinline: inlined in another package, it would let its slices escape.

func measure(x, y []float64, short, long func(x, y []float64) float64) float64 {
	if len(x) == len(y) && len(x) <= vector.Chunk {
		return short(x, y)
	}
	return long(x, y)
}

func longDot(x, y []float64) float64    { return longSum("f64.Dot", vector.Dot, x, y) }
func longSqDist(x, y []float64) float64 { return longSum("f64.SqDist", vector.SqDist, x, y) }

func longSum(function string, op vector.Op, x, y []float64) float64 {
	mustMatch(function, x, y)
	return vector.Run(op, 0, x, y)
}

func update(alpha float64, x, y []float64, isShort func(x, y []float64) bool, short, long func(alpha float64, x, y []float64)) {
	if isShort(x, y) {
		short(alpha, x, y)
	} else {
		long(alpha, x, y)
	}
}

func isShortAxpy(x, y []float64) bool {
	return len(x) == len(y) && len(x) <= vector.Chunk && !check.Staggered(x, y)
}

func longAxpy(alpha float64, x, y []float64) {
	mustFit("f64.Axpy", "y", y, x)
	vector.Run(vector.Axpy, alpha, x, y)
}

// ordinary reports whether a sum of squares, and its product with another, is far from the ends of either precision's range.
// It compares the bits, which takes one step on the integer pipes.
func ordinary(sum float64) bool {
	return math.Float64bits(sum)-math.Float64bits(0x1p-60) < math.Float64bits(0x1p60)-math.Float64bits(0x1p-60)
}

// root returns √x, rounded once. Inlined from another package, it would call math.Sqrt instead of using the instruction.
func root(x float64) float64 { return float64(math.Sqrt(vector.Widest(x))) }

// isFew reports whether x has some numbers, but so few that a plain loop ends before a routine has begun.
func isFew(x []float64) bool {
	return len(x) > 0 && (len(x) <= tune.FewNumbers || len(x) <= tune.FewNumbersInGo && !asm.Vectorised())
}

// firstLeast is ArgMin of some numbers. One comparison finds both a lesser one and a NaN.
func firstLeast(x []float64) (at int) {
	least := x[0]
	for i, v := range x {
		if !(v >= least) {
			if at, least = i, v; v != v {
				break
			}
		}
	}
	return at
}

func firstGreatest(x []float64) (at int) {
	greatest := x[0]
	for i, v := range x {
		if !(v <= greatest) {
			if at, greatest = i, v; v != v {
				break
			}
		}
	}
	return at
}
