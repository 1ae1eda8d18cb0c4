package rows

import (
	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/vector"
)

// The functions of this file take a slice as one row. They stay on the caller's
// goroutine, and nothing escapes from them.

// Reduce returns the value of op for x.
func Reduce[T asm.Float](op Op, x []T) T {
	var value [1]T
	switch {
	case len(x) <= vector.Chunk && op == Sum:
		asm.Sum(asm.Rows, asm.Vector(x), 1, len(x), value[:])
	case len(x) <= vector.Chunk && (op == Min || op == Max):
		asm.Least(asm.Rows, asm.Vector(x), 1, len(x), T(op.sign()), value[:])
	default:
		arena := scratch.Get()
		b := oneRow(arena, nil, x)
		value[0] = b.reduce(op)[0]
		arena.Free()
	}
	return value[0]
}

// Locate returns the index of op for x.
func Locate[T asm.Float](op Op, x []T) int {
	if 0 < len(x) && len(x) <= vector.Chunk {
		var best [1]T
		asm.Least(asm.Rows, asm.Vector(x), 1, len(x), T(op.sign()), best[:])
		asm.Find(asm.Rows, asm.Vector(x), 1, len(x), best[:], best[:])
		return int(best[0])
	}
	var index [1]int
	arena := scratch.Get()
	b := oneRow(arena, nil, x)
	b.locate(op.sign(), index[:])
	arena.Free()
	return index[0]
}

// Rewrite sets dst to op of x.
func Rewrite[T asm.Float](op Op, dst, x []T) {
	arena := scratch.Get()
	b := oneRow(arena, dst, x)
	b.rewrite(op)
	arena.Free()
}

func oneRow[T asm.Float](arena *scratch.Arena, dst, x []T) (b block[T]) {
	b.m, b.n, b.src.Data, b.dst.Data, b.errand.Ahead.Data, b.arena = 1, len(x), x, dst, x, arena
	return b
}
