package vector

import (
	"math"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/scratch"
)

// Norm returns ‖x‖₂, without overflow or underflow on the way.
func Norm[T asm.Float](x []T) T {
	sum, scale := squares(Dot, x, x)
	return T(math.Sqrt(sum) / float64(scale))
}

// Dist returns ‖x−y‖₂, without overflow or underflow on the way.
func Dist[T asm.Float](x, y []T) T {
	sum, scale := squares(SqDist, x, y)
	return T(math.Sqrt(sum) / float64(scale))
}

// ScaledSqDist returns ‖x−y‖²·scale², where scale is a power of two that keeps that within the range.
func ScaledSqDist[T asm.Float](x, y []T) (sum float64, scale T) { return squares(SqDist, x, y) }

// Cosine returns x·y/‖x‖‖y‖, or 0 for a zero vector, without overflow or
// underflow on the way. It lies in [−1, 1], and swapping x and y changes no bit.
func Cosine[T asm.Float](x, y []T) T {
	var xy, xx, yy float64
	for start := 0; start < len(x); start += Chunk {
		both, first, second := asm.Dots(x[start:min(start+Chunk, len(x))], y[start:])
		xy, xx, yy = xy+float64(both), xx+float64(first), yy+float64(second)
	}
	if !inRange(T(xx)) || !inRange(T(yy)) {
		var xScale, yScale T
		xx, xScale = squares(Dot, x, x)
		yy, yScale = squares(Dot, y, y)
		xy = scaledSum(Dot, x, y, xScale, yScale)
	}
	if xx == 0 || yy == 0 {
		return T(xy) // 0, unless the other vector is not finite
	}
	norms := math.Sqrt(xx * yy) // exact for a vector with itself
	if norms < 0x1p-500 || norms > 0x1p500 {
		norms = math.Sqrt(xx) * math.Sqrt(yy)
	}
	return T(max(-1, min(xy/norms, 1)))
}

// step is a power of two that brings the largest term of any sum of squares that has left the range well within it.
func step[T asm.Float]() float64 {
	if asm.SizeOf[T]() == 8 {
		return 0x1p600
	}
	return 0x1p90
}

// inRange reports whether a sum of squares has lost nothing to overflow or underflow.
func inRange[T asm.Float](sum T) bool {
	return float64(sum)*step[T]() >= 1 && !math.IsInf(float64(sum), 1)
}

// Widest is float64, under a name that stays when package f32 is derived from f64.
type Widest = float64

// squares returns a sum of squares, and the power of two that its terms were
// scaled by before squaring. That is 1 unless the plain sum leaves the range.
func squares[T asm.Float](op Op, x, y []T) (sum float64, scale T) {
	switch sum = float64(Run(op, 0, x, y)); {
	case sum*step[T]() < 1:
		scale = T(step[T]())
	case math.IsInf(sum, 1):
		scale = T(1 / step[T]())
	default:
		return sum, 1
	}
	return scaledSum(op, x, y, scale, scale), scale
}

// scaledSum returns Σ (xScale·x)(yScale·y) for Dot, and Σ (xScale·(x−y))² for SqDist.
func scaledSum[T asm.Float](op Op, x, y []T, xScale, yScale T) float64 {
	arena := scratch.Get()
	defer arena.Free()
	xRoom, yRoom := scratch.Take[T](arena, min(len(x), Chunk)), scratch.Take[T](arena, min(len(x), Chunk))
	return sumChunks(len(x), func(start, end int) T {
		a, b := xRoom[:end-start], yRoom[:end-start]
		if op == SqDist {
			copy(a, x[start:])
			asm.Axpy(-1, y[start:end], a)
			asm.Scale(xScale, a, a)
			return asm.Dot(a, a)
		}
		asm.Scale(xScale, x[start:end], a)
		asm.Scale(yScale, y[start:end], b)
		return asm.Dot(a, b)
	})
}
