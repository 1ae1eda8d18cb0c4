// Package vector runs the vector routines on slices of any length, in chunks
// that neither hold up the collector nor let a sum stall. It stays on the
// caller's goroutine, so nothing escapes to the heap. It validates nothing.
package vector

import (
	"math"

	"github.com/simdkern/simdkern/asm"
)

// Chunk is the most numbers that go to one call of a routine. No lane then
// adds more than 128 terms, which keeps float32 sums within 1e-5.
const Chunk = 4096

// An Op is something to do with two vectors x and y of one length.
type Op int

// The operations.
const (
	Dot    Op = iota // Σ x·y
	SqDist           // Σ (x−y)²
	Axpy             // y += alpha·x
	Scale            // y = alpha·x
	Shift            // y = x + alpha
	Sqrt             // y = √x, and likewise below
	Exp
	Log
	Tanh
)

// Run does op, and returns its sum if it has one.
func Run[T asm.Float](op Op, alpha T, x, y []T) T {
	if len(x) <= Chunk {
		return runChunk(op, alpha, x, y)
	}
	return T(sumChunks(len(x), func(start, end int) T { return runChunk(op, alpha, x[start:end], y[start:end]) }))
}

// sumChunks adds up what sum gives for each chunk of n numbers.
func sumChunks[T asm.Float](n int, sum func(start, end int) T) (total float64) {
	for start := 0; start < n; start += Chunk {
		total += float64(sum(start, min(start+Chunk, n)))
	}
	return total
}

func runChunk[T asm.Float](op Op, alpha T, x, y []T) T {
	src, dst, n := asm.Vector(x), asm.Vector(y), len(x)
	switch op {
	case Dot:
		return asm.Dot(x, y)
	case SqDist:
		return asm.SqDist(x, y)
	case Axpy:
		asm.Axpy(alpha, x, y)
	case Scale:
		asm.Scale(alpha, x, y)
	case Shift:
		asm.Affine(dst, src, 1, n, 1, alpha, false)
	case Sqrt:
		asm.Sqrt(dst, src, 1, n, false)
	case Exp:
		asm.Exp(dst, src, 1, n, 1, false)
	case Log:
		asm.Log(dst, src, 1, n, false)
	case Tanh:
		asm.Tanh(dst, src, 1, n, 1, negativeZero[T](), false)
	}
	return 0
}

// negativeZero is the offset that changes nothing, not even the sign of a zero.
func negativeZero[T asm.Float]() T { return T(math.Copysign(0, -1)) }
