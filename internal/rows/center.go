package rows

import (
	"context"
	"math"
	"math/bits"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/pool"
	"github.com/simdkern/simdkern/internal/precision"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/tune"
	"github.com/simdkern/simdkern/internal/vector"
)

// Centers are the means of rows, as high + low. Their error is relative to each row's
// spread: a high is a rough mean, and a low is the mean of the differences from it.
type Centers[T asm.Float] struct{ highs, lows []T }

func (b *block[T]) centers() Centers[T] {
	c := Centers[T]{b.gather(sum), b.perLine()}
	roughMeans(b.axis, b.src, b.length(), c.highs)
	b.run(&pass[T]{routine: deviations, in: [2][]T{c.highs}, out: [3][]T{c.lows}})
	asm.Divide(c.lows, b.filled(0), b.filled(T(b.length())))
	return c
}

// roughMeans turns the sums of some lines into their rough means. A row's first number stands in for one that
// is within a sum's rounding of it, and so no row lies much further from its rough mean than it is spread.
func roughMeans[T asm.Float](axis asm.Axis, src asm.Strided[T], length int, sums []T) {
	if asm.Scale(1/T(length), sums, sums); axis != asm.Rows {
		return // short rows add nothing plainly to the columns
	}
	rounding := precision.Chunk * precision.Of[T]().Eps
	for i, mean := range sums {
		first := src.Data[i*src.Stride]
		if math.Abs(float64(mean-first)) < rounding*math.Abs(float64(first)) {
			sums[i] = first
		}
	}
}

// ColumnOffsets is [ColumnMeans] less the overall mean, without the digits that the subtraction
// would lose. If it has found the rows' centres on its way, it returns them, in the arena.
func ColumnOffsets[T asm.Float](offsets []T, src asm.Strided[T], rows int, arena *scratch.Arena) (found Centers[T]) {
	cols := len(offsets)
	lows := scratch.Take[T](arena, cols)
	if bands := min(bandsOf(rows), rows*cols/tune.Active.Rows.BandSize); bands > 0 && cols <= vector.Chunk && !Center.findsShort(cols, asm.ShapeOf[T]().Lanes) {
		found = centeredColumnMeans(offsets, lows, src, rows, bands, arena)
	} else {
		columnMeans(offsets, lows, src, rows)
	}
	// The first round leaves small numbers, to which the lows can be added.
	center := func() {
		vector.Run(vector.Shift, -Reduce(Mean, offsets), offsets, offsets)
	}
	center()
	vector.Run(vector.Axpy, 1, lows, offsets)
	center()
	return found
}

// centeredColumnMeans is columnMeans for rows less their rough means. That moves all columns
// alike, and leaves numbers so small that a few rows of them can be added plainly.
func centeredColumnMeans[T asm.Float](highs, lows []T, src asm.Strided[T], rows, count int, arena *scratch.Arena) Centers[T] {
	cols := len(highs)
	job := centeredBands[T]{
		bands[T]{src: src, rows: rows, cols: cols, bandRows: dense.CeilDiv(rows, count), sums: scratch.Take[T](arena, 2*count*cols)},
		Centers[T]{scratch.Take[T](arena, rows), scratch.Take[T](arena, rows)},
	}
	_ = pool.Run(context.Background(), pool.WorkersFor(cycles[T](Center, rows, cols)), count, job)
	clear(highs)
	clear(lows)
	addRows(asm.Strided[T]{Data: job.sums, Stride: cols}, 2*count, highs, lows)
	asm.Divide(highs, lows, scratch.Filled(arena, cols, T(rows)))
	return job.Centers
}

// centeredBands gives each row the bits that [block.centers] gives it.
type centeredBands[T asm.Float] struct {
	bands[T]
	Centers[T]
}

// plainRows is how many centred rows are added plainly, and batchRows how many before those totals are added exactly.
const plainRows, batchRows = 16, 128

// Do implements [pool.Job].
func (b centeredBands[T]) Do(task int) error {
	arena := scratch.Get()
	defer arena.Free()
	band, sums := dense.Upto(b.rows).Piece(task*b.bandRows, b.bandRows), b.sums[2*task*b.cols:][:2*b.cols]
	clear(sums)
	for first, mark := band.Start, arena.Mark(); first < band.End; first += batchRows {
		batch, stride := band.Piece(first, batchRows), dense.RoundUp(b.cols, asm.ShapeOf[T]().Lanes)
		count := dense.CeilDiv(batch.Len(), plainRows)
		totals := asm.Strided[T]{Data: scratch.Take[T](arena, count*stride), Stride: stride}
		b.deviate(batch, totals)
		addRows(totals, count, sums[:b.cols], sums[b.cols:])
		asm.Divide(b.lows[first:batch.End], scratch.Filled[T](arena, batch.Len(), 0), scratch.Filled(arena, batch.Len(), T(b.cols)))
		arena.Release(mark)
	}
	return nil
}

// deviate finds the rough means of some rows, and sums the differences from those along the rows and into totals.
func (b *centeredBands[T]) deviate(batch dense.Span, totals asm.Strided[T]) {
	// With a power of two, blocks and totals end together.
	size := 1 << bits.Len(uint(Center.blockBytes()/(b.cols*asm.SizeOf[T]())/2))
	for top := batch.Start; top < batch.End; top += size {
		block := batch.Piece(top, size)
		highs := b.highs[top:block.End]
		asm.Sum(asm.Rows, b.src.From(top, 0), len(highs), b.cols, highs)
		roughMeans(asm.Rows, b.src.From(top, 0), b.cols, highs)
		for i := top; i < block.End; i += plainRows {
			total := totals.Row((i-batch.Start)/plainRows, totals.Stride)
			if (i-batch.Start)%plainRows == 0 {
				clear(total)
			}
			asm.TotalDeviations(b.src.From(i, 0), block.Piece(i, plainRows).Len(), b.cols, b.highs[i:], b.lows[i:], total, size*b.src.Stride)
		}
	}
}
