package rows

import (
	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/vector"
)

// The functions of this file take a slice as one row. Nothing escapes from them.

// Reduce returns the value of op for x.
func Reduce[T asm.Float](op Op, x []T) T {
	var value [1]T
	switch {
	case len(x) <= vector.Chunk && op == Sum:
		asm.Sum(asm.Rows, asm.Vector(x), 1, len(x), value[:])
	case len(x) <= vector.Chunk && (op == Min || op == Max):
		asm.Least(asm.Rows, asm.Vector(x), 1, len(x), T(op.sign()), value[:])
	default:
		var b block[T]
		b.hold(op, x)
		value[0] = b.reduce(op)[0]
		b.arena.Free()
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
	var b block[T]
	var index [1]int
	b.hold(op, x)
	b.locate(op.sign(), index[:])
	b.arena.Free()
	return index[0]
}

// Rewrite sets dst to op of x.
func Rewrite[T asm.Float](op Op, dst, x []T) {
	var b block[T]
	b.hold(op, x)
	b.dst.Data = vector.Untracked(dst)
	b.rewrite(op)
	b.arena.Free()
}

// hold makes x the one row of an empty block, with an arena for the caller to free.
func (b *block[T]) hold(op Op, x []T) {
	b.m, b.n, b.src.Data, b.arena = 1, len(x), vector.Untracked(x), scratch.Get()
	b.errand.Ahead.Data = b.src.Data
	if len(x) > vector.Chunk {
		b.workers = vector.Workers(cycles[T](op, 1, len(x))/passesPerRow, x)
	}
}
