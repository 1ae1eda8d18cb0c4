// Package vector runs the vector routines on slices of any length: in chunks
// that neither hold up the collector nor let a sum stall, and on the workers
// with the same bits at any number of them. It validates nothing.
package vector

import (
	"context"
	"math"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/pool"
	"github.com/simdkern/simdkern/internal/scratch"
)

// Chunk is the most numbers that go to one call of a routine. No lane then
// adds more than 256 terms, which keeps float32 sums within 1e-5.
const Chunk = 4096

// taskSize is the numbers in a task. It does not depend on the workers, so neither do sums.
const taskSize = 8 * Chunk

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

	scaledDot    // Σ (alpha·x)(beta·y)
	scaledSqDist // Σ (alpha·(x−y))²
)

// cost is the cycles that a cache line of x takes.
func (op Op) cost() float64 {
	if op >= Sqrt {
		return 10
	}
	return 2
}

// Run does op, and returns its sum if it has one. Neither x nor y escapes.
func Run[T asm.Float](op Op, alpha T, x, y []T) float64 {
	j := job[T]{op: op, alpha: alpha, x: x, y: y}
	return j.run()
}

type job[T asm.Float] struct {
	op          Op
	alpha, beta T
	x, y        []T
	sums        []float64 // of each task
}

func (j *job[T]) run() float64 {
	if len(j.x) <= Chunk {
		return float64(j.chunk(j.x, j.y))
	}
	tasks := scratch.CeilDiv(len(j.x), taskSize)
	workers := Workers(j.op.cost()*float64(len(j.x)*asm.SizeOf[T]()/asm.CacheLine), j.x)
	arena := scratch.Get()
	defer arena.Free()
	shared := job[T]{j.op, j.alpha, j.beta, Untracked(j.x), Untracked(j.y), scratch.Take[float64](arena, tasks)}
	_ = pool.Run(context.Background(), workers, tasks, shared)
	total := 0.0
	for _, sum := range shared.sums {
		total += sum
	}
	return total
}

// Do implements [pool.Job].
func (j job[T]) Do(task int) error {
	x, y, sum := j.x[task*taskSize:], j.y[task*taskSize:], 0.0
	for x = x[:min(len(x), taskSize)]; len(x) > 0; {
		n := min(len(x), Chunk)
		sum += float64(j.chunk(x[:n], y[:n]))
		x, y = x[n:], y[n:]
	}
	j.sums[task] = sum
	return nil
}

func (j *job[T]) chunk(x, y []T) T {
	src, dst, n := asm.Vector(x), asm.Vector(y), len(x)
	switch j.op {
	case Dot:
		return asm.Dot(x, y)
	case SqDist:
		return asm.SqDist(x, y)
	case Axpy:
		asm.Axpy(j.alpha, x, y)
	case Scale:
		scale(y, j.alpha, x)
	case Shift:
		asm.Affine(dst, src, 1, n, 1, j.alpha, false)
	case Sqrt:
		asm.Sqrt(dst, src, 1, n, false)
	case Exp:
		asm.Exp(dst, src, 1, n, 1, false)
	case Log:
		asm.Log(dst, src, 1, n, false)
	case Tanh:
		asm.Tanh(dst, src, 1, n, 1, negativeZero[T](), false)
	default:
		return j.scaledChunk(x, y)
	}
	return 0
}

func scale[T asm.Float](dst []T, alpha T, x []T) {
	asm.Affine(asm.Vector(dst), asm.Vector(x), 1, len(x), alpha, negativeZero[T](), false)
}

// negativeZero is the offset that changes nothing, not even the sign of a zero.
func negativeZero[T asm.Float]() T { return T(math.Copysign(0, -1)) }
