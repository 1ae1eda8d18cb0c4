package reduce

import (
	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/pairs"
)

// put copies a block so that what runs along an axis of it becomes the rows of dst.
func put[T asm.Float](dst asm.Strided[T], b *pairs.Block[T], axis asm.Axis, stream bool) {
	if axis == asm.Columns && (b.M > 1 && !stream || b.M == 1 && dst.Stride > 1) {
		asm.Transpose(dst, b.Strided, b.M, b.N)
		return
	}
	src := asRows(b, axis)
	m, n := dense.Flatten(dst, src, axis.Lines(b.M, b.N), axis.Length(b.M, b.N))
	asm.Copy(dst, src, m, n, stream)
}

// asRows returns a block with what runs along an axis of it as the rows.
func asRows[T asm.Float](b *pairs.Block[T], axis asm.Axis) asm.Strided[T] {
	switch {
	case axis == asm.Rows:
		return b.Strided
	case b.M == 1:
		return asm.Strided[T]{Data: b.Data, Stride: 1}
	}
	rows := pairs.NewBlock[T](b.Arena, b.N, b.M)
	asm.Transpose(rows, b.Strided, b.M, b.N)
	return rows
}

// scatterLines copies each line of a block that covers a band to its point's row of dst.
func scatterLines[T asm.Float](dst asm.Strided[T], band *pairs.Band[T], b *pairs.Block[T]) {
	if band.X.List == nil {
		put(dst.From(band.X.Start, 0), b, b.Axis, false)
		return
	}
	rows, length := asRows(b, b.Axis), b.Axis.Length(b.M, b.N)
	for line := range band.X.Len() {
		copy(dst.Row(band.X.At(line), length), rows.Row(line, length))
	}
}
