package rows

import (
	"context"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/pool"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/vector"
)

const (
	stripCols = 4096 // of a task, so that its sums stay in cache
	stepRows  = 8    // the least that a routine adds before it stores its sums
	maxBands  = 16   // into which the rows are cut, by the shape alone
	foldCols  = 256  // that narrow contiguous rows are strung together to reach
)

// ColumnMeans sets means to those of the columns of a rows×len(means) matrix.
func ColumnMeans[T asm.Float](means []T, src asm.Strided[T], rows int) {
	columnMeans(means, nil, src, rows)
}

// ColumnOffsets is [ColumnMeans] less the overall mean, without the digits
// that the subtraction would lose.
func ColumnOffsets[T asm.Float](offsets []T, src asm.Strided[T], rows int) {
	arena := scratch.Get()
	defer arena.Free()
	lows := scratch.Take[T](arena, len(offsets))
	columnMeans(offsets, lows, src, rows)
	// The first round leaves small numbers, to which the lows can be added.
	center := func() {
		vector.Run(vector.Shift, -Reduce(Mean, offsets), offsets, offsets)
	}
	center()
	vector.Run(vector.Axpy, 1, lows, offsets)
	center()
}

// columnMeans gives each mean as high + low. lows may be nil.
func columnMeans[T asm.Float](highs, lows []T, src asm.Strided[T], rows int) {
	const stretch = 16 * stripCols // bounds the scratch memory
	if rows == 0 {
		src = asm.Strided[T]{}
	}
	arena := scratch.Get()
	defer arena.Free()
	for j := 0; j < len(highs); j += stretch {
		cols := min(len(highs)-j, stretch)
		sums, rests := sumColumns(arena, from(src, 0, j), rows, cols)
		asm.Divide(sums, rests, scratch.Filled(arena, cols, T(rows)))
		copy(highs[j:], sums)
		if lows != nil {
			copy(lows[j:], rests)
		}
		arena.Release(0)
	}
}

func sumColumns[T asm.Float](arena *scratch.Arena, src asm.Strided[T], rows, cols int) (highs, lows []T) {
	highs, lows = scratch.Filled[T](arena, cols, 0), scratch.Filled[T](arena, cols, 0)
	if rows == 0 {
		return highs, lows
	}
	// Narrow rows that lie end to end are read several to a row, to fill the registers.
	fold := 1
	if src.Stride == cols && cols < foldCols/4 && rows >= foldCols {
		fold = foldCols / cols
		if whole := rows / fold * fold; whole < rows {
			asm.AddUp(asm.Columns, src.From(whole, 0), rows-whole, cols, highs, lows, src.Data)
		}
	}
	s := columnSums[T]{src: asm.Strided[T]{Data: src.Data, Stride: src.Stride * fold}, rows: rows / fold, cols: cols * fold}
	cacheLines := s.rows * scratch.CeilDiv(s.cols*asm.SizeOf[T](), asm.CacheLine)
	s.strips = scratch.CeilDiv(s.cols, stripCols)
	bands := max(1, min(maxBands/s.strips, s.rows/64, cacheLines/2048))
	s.bandRows = scratch.CeilDiv(s.rows, bands)
	bands = scratch.CeilDiv(s.rows, s.bandRows)
	s.partials = scratch.Take[T](arena, 2*bands*s.cols)
	clear(s.partials)
	_ = pool.Run(context.Background(), pool.WorkersFor(4*float64(cacheLines)), bands*s.strips, s)
	asm.AddUp(asm.Columns, asm.Strided[T]{Data: s.partials, Stride: cols}, 2*bands*fold, cols, highs, lows, s.partials)
	return highs, lows
}

// columnSums has a task for each strip of columns in each band of rows.
type columnSums[T asm.Float] struct {
	src              asm.Strided[T]
	rows, cols       int
	strips, bandRows int
	partials         []T // a row of highs and a row of lows for each band
}

// Do implements [pool.Job].
func (s columnSums[T]) Do(task int) error {
	band, j := task/s.strips, task%s.strips*stripCols
	cols, end := min(s.cols-j, stripCols), min(s.rows, (band+1)*s.bandRows)
	highs, lows := s.partials[2*band*s.cols+j:], s.partials[(2*band+1)*s.cols+j:]
	step := max(stepRows, min(blockBytes/(cols*asm.SizeOf[T]()), 128))
	for i := band * s.bandRows; i < end; i += step {
		asm.AddUp(asm.Columns, s.src.From(i, j), min(step, end-i), cols, highs, lows, s.src.From(min(i+step, end-1), j).Data)
	}
	return nil
}
