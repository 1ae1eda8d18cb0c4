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
	return 4
}

// Run does op, and returns its sum if it has one. Neither x nor y escapes.
func Run[T asm.Float](op Op, alpha T, x, y []T) T {
	if len(x) <= Chunk {
		return runChunk(op, alpha, x, y)
	}
	var j job[T]
	j.op, j.alpha, j.x, j.y = op, alpha, x, y
	return T(j.run())
}

type job[T asm.Float] struct {
	op          Op
	alpha, beta T
	x, y        []T
	sums        []float64 // of each task, when workers share them
}

func (j *job[T]) run() (total float64) {
	tasks := scratch.CeilDiv(len(j.x), taskSize)
	workers := Workers(j.op.cost()*float64(len(j.x)*asm.SizeOf[T]()/asm.CacheLine), j.x)
	if workers == 1 {
		for task := range tasks {
			total += j.sum(task)
		}
		return total
	}
	arena := scratch.Get()
	defer arena.Free()
	shared := job[T]{j.op, j.alpha, j.beta, Untracked(j.x), Untracked(j.y), scratch.Take[float64](arena, tasks)}
	_ = pool.Run(context.Background(), workers, tasks, shared)
	for _, sum := range shared.sums {
		total += sum
	}
	return total
}

// Do implements [pool.Job].
func (j job[T]) Do(task int) error {
	j.sums[task] = j.sum(task)
	return nil
}

func (j *job[T]) sum(task int) (sum float64) {
	x, y := j.x[task*taskSize:], j.y[task*taskSize:]
	for x = x[:min(len(x), taskSize)]; len(x) > 0; {
		n := min(len(x), Chunk)
		if j.op >= scaledDot {
			sum += float64(j.scaledChunk(x[:n], y[:n]))
		} else {
			sum += float64(runChunk(j.op, j.alpha, x[:n], y[:n]))
		}
		x, y = x[n:], y[n:]
	}
	return sum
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
