package nystrom

import (
	"context"
	"errors"
	"fmt"

	"github.com/simdkern/simdkern/internal/check"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/linalg"
	"github.com/simdkern/simdkern/internal/pool"
	"github.com/simdkern/simdkern/kern"
)

// W returns the s×s pseudo-inverse of the landmarks' Gram matrix. It keeps the
// signs of negative eigenvalues.
//
// W is often ill-conditioned, and a product with it then loses most of its
// digits. Matrix, MulVec and Features never form it, and do not lose them.
func (f *Factor[T]) W() kern.Matrix[T] {
	const name = "nystrom.Factor.W"
	check.Must(name, f.valid())
	basis, err := f.inverse.dense(context.Background())
	check.Must(name, err)
	w, err := converted[T](context.Background(), signedGram(basis, f.inverse.negative).Matrix())
	check.Must(name, err)
	return w
}

// C returns the s×n matrix of the kernel between the landmarks and the points.
func (f *Factor[T]) C() kern.Matrix[T] {
	const name = "nystrom.Factor.C"
	check.Must(name, f.valid())
	c, err := allocate[T](f.landmarks.Rows, f.x.Rows)
	check.Must(name, err)
	check.Must(name, kern.Pairwise(f.kernel, f.landmarks, f.x).MatrixInto(context.Background(), c))
	return c
}

// Matrix returns the n×n approximation CᵀWC, which is exactly symmetric.
func (f *Factor[T]) Matrix() kern.Matrix[T] {
	const name = "nystrom.Factor.Matrix"
	check.Must(name, f.valid())
	dst, err := allocate[T](f.x.Rows, f.x.Rows)
	check.Must(name, err)
	check.Must(name, f.matrix(context.Background(), dst))
	return dst
}

// MatrixInto is Matrix into dst, which is n×n. It allocates the n×Rank features on the way.
func (f *Factor[T]) MatrixInto(ctx context.Context, dst kern.Matrix[T]) error {
	return named("nystrom.Factor.MatrixInto", f.matrix(ctx, dst))
}

func (f *Factor[T]) matrix(ctx context.Context, dst kern.Matrix[T]) error {
	if ctx == nil {
		return errors.New("the context is nil")
	}
	if err := f.valid(); err != nil {
		return err
	}
	if err := dense.Matrix[T](dst).Shaped("dst", f.x.Rows, f.x.Rows); err != nil {
		return err
	}
	features, err := allocate[T](f.x.Rows, f.Rank())
	if err != nil {
		return err
	}
	if err := f.project(ctx, features, f.x); err != nil {
		return err
	}
	return signedGram(features, f.inverse.negative).MatrixInto(ctx, dst)
}

// MulVec returns CᵀWC·v, where v has an element for each point. It evaluates the
// kernel up to 2·n·s times, and stores no matrix.
func (f *Factor[T]) MulVec(v []T) []T {
	const name = "nystrom.Factor.MulVec"
	check.Must(name, f.valid())
	ctx := context.Background()
	check.Must(name, check.Length("v", len(v), f.x.Rows))
	sums, err := converted[float64](ctx, kern.Pairwise(f.kernel, f.active, f.x).Mul(kern.View(len(v), 1, v)))
	check.Must(name, err)
	sums, err = f.inverse.times(ctx, sums)
	check.Must(name, err)
	weights, err := converted[T](ctx, sums)
	check.Must(name, err)
	return kern.Pairwise(f.kernel, f.x, f.active).MulVec(weights.Data)
}

// Features returns a row of Rank numbers for each point of y, which may be x or
// new points. The dot product of two rows approximates the kernel of their points.
//
// No such numbers exist if the kernel is indefinite on the landmarks, and that
// is an error. Otherwise the kernel need not be known to be Mercer.
func (f *Factor[T]) Features(y kern.Points[T]) (kern.Matrix[T], error) {
	const name = "nystrom.Factor.Features"
	ctx := context.Background()
	n, err := f.accept(ctx, y)
	if err != nil {
		return kern.Matrix[T]{}, named(name, err)
	}
	dst, err := allocate[T](n, f.Rank())
	if err != nil {
		return dst, named(name, err)
	}
	return dst, named(name, f.project(ctx, dst, y))
}

// FeaturesInto is Features into dst, which has a row for each point of y and Rank columns.
func (f *Factor[T]) FeaturesInto(ctx context.Context, dst kern.Matrix[T], y kern.Points[T]) error {
	n, err := f.accept(ctx, y)
	if err == nil {
		err = dense.Matrix[T](dst).Shaped("dst", n, f.Rank())
	}
	if err == nil {
		err = f.project(ctx, dst, y)
	}
	return named("nystrom.Factor.FeaturesInto", err)
}

// accept returns the number of points in y, or the reason why they have no features.
func (f *Factor[T]) accept(ctx context.Context, y kern.Points[T]) (int, error) {
	if err := f.valid(); err != nil {
		return 0, err
	}
	if negative := f.inverse.negative; negative > 0 {
		return 0, fmt.Errorf("%v is indefinite on the landmarks (negative eigenvalues: %d of %d), so no features have it as "+
			"their dot product; Matrix and MulVec still work", f.kernel, negative, f.landmarks.Rows)
	}
	n, err := count(ctx, f.kernel, "y", y)
	if err != nil {
		return 0, err
	}
	if err := sameFeatures("y", y, n, f.landmarks); err != nil {
		return 0, err
	}
	return n, finite(ctx, "y", y, n, f.landmarks.Cols)
}

// project sets dst to the coordinates of y in which the approximation is S.
func (f *Factor[T]) project(ctx context.Context, dst kern.Matrix[T], y kern.Points[T]) error {
	// One call for all of y, so that equal points get equal bits.
	values := kern.Pairwise(f.kernel, y, f.active)
	if !f.inverse.triangular() {
		return about("y", values.MulInto(ctx, dst, f.transform))
	}
	if err := values.MatrixInto(ctx, dst); err != nil || dst.Cols == 0 {
		return about("y", err)
	}
	d := division[T]{ctx, dst, triangle(f.transform), dense.CeilDiv(dst.Rows, bandRows)}
	return pool.Run(ctx, pool.WorkersFor(float64(dst.Rows)*float64(dst.Cols)*float64(dst.Cols)/32), d.bands, d)
}

// bandRows keeps a band in the cache through all the passes of its division.
const bandRows = 512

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
