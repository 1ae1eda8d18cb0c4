package rows

import (
	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/vector"
)

// The functions of this file take a slice as one row. Nothing escapes from them.

// Reduce returns the value of op for x.
func Reduce[T asm.Float](op Op, x []T) T {
	var value [1]T
	switch src := (asm.Strided[T]{Data: x}); {
	case len(x) <= vector.Chunk && op == Sum:
		asm.Sum(asm.Rows, src, 1, len(x), value[:])
	case len(x) <= vector.Chunk && op <= Max:
		asm.Least(asm.Rows, src, 1, len(x), T(op.sign()), value[:])
	default:
		j := Job[T]{Op: op, Values: vector.Untracked(value[:])}
		j.runOnSlice(x)
	}
	return value[0]
}

// Locate returns the index of op for x.
func Locate[T asm.Float](op Op, x []T) int {
	var index [1]int
	j := Job[T]{Op: op, Index: vector.Untracked(index[:])}
	j.runOnSlice(x)
	return index[0]
}

// Rewrite sets dst to op of x.
func Rewrite[T asm.Float](op Op, dst, x []T) {
	j := Job[T]{Op: op, Dst: asm.Strided[T]{Data: vector.Untracked(dst)}}
	j.runOnSlice(x)
}

// runOnSlice shares out only the chunks of x and Dst, so Values and Index may lie on the stack.
func (j *Job[T]) runOnSlice(x []T) {
	j.Rows, j.Cols, j.Src.Data = 1, len(x), vector.Untracked(x)
	j.runOn(vector.Workers(j.cycles(), x))
}
