package rows

import (
	"context"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/pool"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/tune"
)

// ColumnMeans sets means to those of the columns of a rows×len(means) matrix.
func ColumnMeans[T asm.Float](means []T, src asm.Strided[T], rows int) {
	columnMeans(means, nil, src, rows)
}

// columnMeans gives each mean as high + low. lows may be nil.
func columnMeans[T asm.Float](highs, lows []T, src asm.Strided[T], rows int) {
	if rows == 0 { // the data may be missing
		src = asm.Strided[T]{}
	}
	job := strips[T]{src: src, rows: rows, highs: highs, lows: lows, bands: bandsOf(rows)}
	tasks, workers := dense.CeilDiv(len(highs), tune.Active.Rows.StripCols), 1
	if tasks > max(job.bands/2, 1) {
		job.bands, workers = 0, pool.WorkersFor(cycles[T](Mean, rows+1, len(highs)))
	}
	_ = pool.Run(context.Background(), workers, tasks, job)
}

// bandsOf returns how many bands so many rows are worth.
func bandsOf(rows int) int { return min(rows/(4*tune.Active.Rows.StepRows), tune.Active.Rows.MaxBands) }

// strips has a task for each strip of columns. If there are few, the workers
// share each strip's bands of rows instead.
type strips[T asm.Float] struct {
	src         asm.Strided[T]
	rows, bands int
	highs, lows []T
}

// Do implements [pool.Job].
func (s strips[T]) Do(task int) error {
	arena := scratch.Get()
	defer arena.Free()
	j := task * tune.Active.Rows.StripCols
	cols := min(len(s.highs)-j, tune.Active.Rows.StripCols)
	highs, lows := scratch.Take[T](arena, cols), scratch.Take[T](arena, cols)
	clear(highs)
	clear(lows)
	if bands := min(s.bands, s.rows*cols/tune.Active.Rows.BandSize); bands > 0 {
		addBands(arena, s.src.From(0, j), s.rows, bands, highs, lows)
	} else {
		addRows(from(s.src, 0, j), s.rows, highs, lows)
	}
	asm.Divide(highs, lows, scratch.Filled(arena, cols, T(s.rows)))
	copy(s.highs[j:], highs)
	if s.lows != nil {
		copy(s.lows[j:], lows)
	}
	return nil
}

// addRows adds the rows of src to highs + lows.
func addRows[T asm.Float](src asm.Strided[T], rows int, highs, lows []T) {
	t, rowBytes := &tune.Active, len(highs)*asm.SizeOf[T]()
	step := min(max(t.L1/rowBytes, t.Rows.StepRows), 8*t.Rows.StepRows, max(t.PackedBytes()/2/rowBytes, t.Rows.StepRows/2))
	for i := 0; i < rows; i += step {
		ahead := src.Data[len(highs):] // the next strip
		if i+step < rows {
			ahead = src.From(i+step, 0).Data
		}
		asm.AddUp(asm.Columns, src.From(i, 0), min(step, rows-i), len(highs), highs, lows, ahead)
	}
}

// addBands is addRows on the workers.
func addBands[T asm.Float](arena *scratch.Arena, src asm.Strided[T], rows, count int, highs, lows []T) {
	// Narrow rows that lie end to end are read several to a row, to fill the registers.
	cols, fold := len(highs), 1
	if src.Stride == cols {
		fold = max(tune.Active.Rows.FoldCols/cols, 1)
	}
	job := bands[T]{src: asm.Strided[T]{Data: src.Data, Stride: src.Stride * fold}, rows: rows / fold, cols: cols * fold}
	job.bandRows = dense.CeilDiv(job.rows, count)
	count = dense.CeilDiv(job.rows, job.bandRows)
	job.sums = scratch.Take[T](arena, 2*count*job.cols)
	_ = pool.Run(context.Background(), pool.WorkersFor(cycles[T](Mean, rows, cols)), count, job)
	addRows(asm.Strided[T]{Data: job.sums, Stride: cols}, 2*count*fold, highs, lows)
	if left := rows % fold; left > 0 {
		addRows(src.From(rows-left, 0), left, highs, lows)
	}
}

// bands has a task for each band of rows.
type bands[T asm.Float] struct {
	src                  asm.Strided[T]
	rows, cols, bandRows int
	sums                 []T // a row of highs and a row of lows for each band
}

// Do implements [pool.Job].
func (b bands[T]) Do(task int) error {
	top, sums := task*b.bandRows, b.sums[2*task*b.cols:][:2*b.cols]
	clear(sums)
	addRows(b.src.From(top, 0), min(b.bandRows, b.rows-top), sums[:b.cols], sums[b.cols:])
	return nil
}
