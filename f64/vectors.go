package f64

import (
	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/check"
	"github.com/simdkern/simdkern/internal/vector"
)

// Dot returns Σ x[i]·y[i].
func Dot(x, y []float64) float64 { return measure(x, y, asm.DotFloat64, longDot) }

// SqDist returns the squared Euclidean distance Σ (x[i]−y[i])².
func SqDist(x, y []float64) float64 { return measure(x, y, asm.SqDistFloat64, longSqDist) }

// Dist returns the Euclidean distance ‖x−y‖₂. Nothing overflows or underflows on the way.
func Dist(x, y []float64) float64 {
	if len(x) == len(y) && len(x) <= vector.Chunk {
		if sum := asm.SqDistFloat64(x, y); ordinary(sum) {
			return root(sum)
		}
	}
	mustMatch("f64.Dist", x, y)
	return vector.Dist(x, y)
}

// Norm returns the Euclidean norm ‖x‖₂. Nothing overflows or underflows on the way.
func Norm(x []float64) float64 {
	if len(x) <= vector.Chunk {
		if sum := asm.SqNormFloat64(x); ordinary(sum) {
			return root(sum)
		}
	}
	return vector.Norm(x)
}

// Cosine returns the cosine similarity x·y/‖x‖‖y‖, which lies in [−1, 1] and is
// 0 if either vector is zero. Nothing overflows or underflows on the way.
func Cosine(x, y []float64) float64 {
	if len(x) == len(y) && len(x) <= vector.Chunk {
		// The root of a square is exact, so equal vectors give 1.
		if xy, xx, yy := asm.DotsFloat64(x, y); ordinary(xx) && ordinary(yy) {
			if cosine := xy / root(xx*yy); cosine*cosine <= 1 {
				return cosine
			}
		}
	}
	mustMatch("f64.Cosine", x, y)
	return vector.Cosine(x, y)
}

// Axpy adds alpha·x to y, which may be x.
func Axpy(alpha float64, x, y []float64) { update(alpha, x, y, isShortAxpy, asm.AxpyFloat64, longAxpy) }

// Scale multiplies x by alpha.
//
//go:noinline
func Scale(alpha float64, x []float64) {
	if !isFew(x) {
		vector.Run(vector.Scale, alpha, x, x)
		return
	}
	for i := range x {
		x[i] *= alpha
	}
}

// Sqrt sets dst[i] to √x[i], correctly rounded.
func Sqrt(dst, x []float64) { apply("f64.Sqrt", vector.Sqrt, dst, x) }

// Exp sets dst[i] to exp(x[i]), within 2 ULP and with the special cases of [math.Exp].
func Exp(dst, x []float64) { apply("f64.Exp", vector.Exp, dst, x) }

// Log sets dst[i] to the natural logarithm of x[i], within 2 ULP and with the special cases of [math.Log].
func Log(dst, x []float64) { apply("f64.Log", vector.Log, dst, x) }

// Tanh sets dst[i] to tanh(x[i]), within 3 ULP and with the special cases of [math.Tanh].
func Tanh(dst, x []float64) { apply("f64.Tanh", vector.Tanh, dst, x) }

func apply(function string, op vector.Op, dst, x []float64) {
	mustFit(function, "dst", dst, x)
	vector.Run(op, 0, x, dst)
}

func mustMatch(function string, x, y []float64) {
	check.Must(function, check.Length("y", len(y), len(x)))
}

// mustFit panics unless out can take a result for each element of x.
func mustFit(function, name string, out, x []float64) {
	if len(out) != len(x) || check.Staggered(x, out) {
		check.Must(function, check.Length(name, len(out), len(x)))
		check.Must(function, check.Apart(name, check.Span(out), "x", check.Span(x)))
	}
}
