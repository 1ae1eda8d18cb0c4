package nystrom

import (
	"context"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/pool"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/tune"
	"github.com/simdkern/simdkern/kern"
)

// The functions here compute in float64 for float32 points. They widen a band of
// the points at a time, so that their scratch memory holds no whole copy.

const (
	bandNumbers    = 1 << 18 // is about how many float64s a worker has in hand
	bandsPerWorker = 4       // evens out the workers' speeds within a batch
)

// wideApply sets dst to the features of y.
func wideApply[Out, In kern.Float](ctx context.Context, p *projection[float64], dst kern.Matrix[Out], y kern.Points[In]) error {
	n := dst.Rows
	if n == 0 || dst.Cols == 0 {
		return nil
	}
	// The bits depend on a band's height, so that is the same for all, and for any number of workers.
	const leastRows = 16
	active, features := p.active.Dims()
	rows := dense.EvenSize(n, max(bandNumbers/(dst.Cols+bandsPerWorker*(features+1)), leastRows), 1)
	workers := pool.WorkersFor(float64(n) * float64(active) * float64(features+dst.Cols+16) / 8)
	batch := rows * min(dense.CeilDiv(n, rows), bandsPerWorker*workers)

	// Handing y to the workers would make it escape, so they get a batch of copies at a time.
	arena := scratch.Get()
	defer arena.Free()
	points, index := kern.View(batch, features, scratch.Take[float64](arena, batch*features)), scratch.Take[int](arena, batch)
	for top := 0; top < n; top += batch {
		end := min(top+batch, n)
		bands := dense.CeilDiv(end-top, rows)
		for i := range bands * rows {
			index[i] = min(top+i, n-1)
		}
		if err := gather(ctx, points, y, index[:bands*rows]); err != nil {
			return err
		}
		if err := pool.Run(ctx, workers, bands, wideBands[Out]{ctx, p, dst.Slice(top, end, 0, dst.Cols), points, rows}); err != nil {
			return err
		}
	}
	if n <= rows || features < tune.Active.Pairs.ExpandFeatures {
		return nil
	}
	// Each band chose its own route to the distances, so equal points in two of them may differ in their last bits.
	return matchPoints(ctx, y, n, features, func(i, first int) {
		if first != i {
			copy(dst.Row(i), dst.Row(first))
		}
	})
}

// wideBands are the tasks of one batch. Its last band may have more points than dst has rows.
type wideBands[Out kern.Float] struct {
	ctx        context.Context
	projection *projection[float64]
	dst        kern.Matrix[Out]
	points     kern.Matrix[float64]
	rows       int
}

func (b wideBands[Out]) Do(band int) error {
	arena := scratch.Get()
	defer arena.Free()
	top, cols := band*b.rows, b.dst.Cols
	features := kern.View(b.rows, cols, scratch.Take[float64](arena, b.rows*cols))
	if err := b.projection.apply(b.ctx, features, b.points.Slice(top, top+b.rows, 0, b.points.Cols)); err != nil {
		return err
	}
	place(b.dst, top, 0, features.Slice(0, min(b.rows, b.dst.Rows-top), 0, cols))
	return nil
}

// place rounds a block into dst, with its first entry at row i and column j.
func place[T kern.Float](dst kern.Matrix[T], i, j int, block kern.Matrix[float64]) {
	for row := range block.Rows {
		convert(dst.Data[(i+row)*dst.Stride+j:], block.Data[row*block.Stride:][:block.Cols])
	}
}

// wideMatrix sets dst to the approximation on the points x, and rounds nothing but its entries.
func wideMatrix[T kern.Float](ctx context.Context, p *projection[float64], dst, x kern.Matrix[T]) error {
	features, err := allocate[float64](x.Rows, p.transform.Cols)
	if err != nil {
		return err
	}
	if err := wideApply(ctx, p, features, x); err != nil {
		return err
	}
	return signedGram(features, p.negative).Blocks(ctx, func(i, j int, block kern.Matrix[float64]) error {
		place(dst, i, j, block)
		return nil
	})
}

// wideMulVec returns the approximation on the points x, times v.
func wideMulVec[T kern.Float](ctx context.Context, p *projection[float64], x kern.Matrix[T], v []T) ([]T, error) {
	sums, err := wideSums(ctx, p, x, v)
	if err == nil {
		err = p.weigh(ctx, sums)
	}
	if err != nil {
		return nil, err
	}
	product := scratch.Result[T](x.Rows)
	sum := projection[float64]{kernel: p.kernel, active: p.active, transform: kern.View(len(sums), 1, sums)}
	return product, wideApply(ctx, &sum, kern.View(x.Rows, 1, product), x)
}

// wideSums returns C·v for the active landmarks.
func wideSums[T kern.Float](ctx context.Context, p *projection[float64], x kern.Matrix[T], v []T) ([]float64, error) {
	arena := scratch.Get()
	defer arena.Free()
	rows := dense.EvenSize(x.Rows, max(bandNumbers/(x.Cols+2), 1), 1)
	points, weights := kern.View(rows, x.Cols, scratch.Take[float64](arena, rows*x.Cols)), scratch.Take[float64](arena, rows)
	index := scratch.Take[int](arena, rows)
	sums, part := make([]float64, p.transform.Rows), scratch.Take[float64](arena, p.transform.Rows)
	for top := 0; top < x.Rows; top += rows {
		size := min(rows, x.Rows-top)
		for i := range size {
			index[i] = top + i
		}
		if err := gather(ctx, points, x, index[:size]); err != nil {
			return nil, err
		}
		convert(weights, v[top:top+size])
		if err := kern.Pairwise(p.kernel, p.active, points.Slice(0, size, 0, x.Cols)).MulVecInto(ctx, part, weights[:size]); err != nil {
			return nil, err
		}
		asm.Axpy(1, part, sums)
	}
	return sums, nil
}
