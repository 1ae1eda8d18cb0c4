package nystrom

import (
	"context"

	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/linalg"
	"github.com/simdkern/simdkern/internal/pool"
	"github.com/simdkern/simdkern/internal/tune"
	"github.com/simdkern/simdkern/kern"
)

// A projection is the arithmetic of a Basis, in one precision. A point's
// features are its kernel values against the active landmarks, divided by the
// transform if that is triangular, or else multiplied by it.
type projection[T kern.Float] struct {
	kernel     kern.Kernel
	active     kern.Points[T]
	transform  kern.Matrix[T]
	triangular bool
	negative   int // the first so many features count against a dot product
}

// apply sets dst to the features of y.
func (p *projection[T]) apply(ctx context.Context, dst kern.Matrix[T], y kern.Points[T]) error {
	// One call for all of y, so that equal points get equal bits.
	values := kern.Pairwise(p.kernel, y, p.active)
	if !p.triangular {
		return values.MulInto(ctx, dst, p.transform)
	}
	if err := values.MatrixInto(ctx, dst); err != nil || dst.Cols == 0 {
		return err
	}
	d := division[T]{ctx, dst, triangle(p.transform), dense.CeilDiv(dst.Rows, tune.Active.Linalg.BandRows)}
	return pool.Run(ctx, pool.WorkersFor(float64(dst.Rows)*float64(dst.Cols)*float64(dst.Cols)/32), d.bands, d)
}

// weigh multiplies a number for each active landmark by their W, in place.
func (p *projection[T]) weigh(ctx context.Context, sums []T) error {
	column := kern.View(len(sums), 1, sums)
	if p.triangular {
		return solveBoth(ctx, p.transform, column)
	}
	along := kern.Pairwise(kern.Linear(), kern.ByCols(column), kern.ByCols(p.transform)).Matrix()
	return kern.Pairwise(kern.Linear(), p.transform, signed(along, p.negative)).MatrixInto(ctx, column)
}

// A division divides a matrix by a triangle, in bands whose heights differ by at
// most a row: a short one would be summed in another order.
type division[T kern.Float] struct {
	ctx     context.Context
	m       kern.Matrix[T]
	divisor linalg.Triangular[T]
	bands   int
}

func (d division[T]) Do(band int) error {
	top := func(band int) int { return int(int64(d.m.Rows) * int64(band) / int64(d.bands)) }
	return solve(d.ctx, linalg.Right, d.divisor, d.m.Slice(top(band), top(band+1), 0, d.m.Cols))
}
