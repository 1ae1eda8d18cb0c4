package nystrom

import (
	"context"
	"errors"

	"github.com/simdkern/simdkern/internal/check"
	"github.com/simdkern/simdkern/internal/dense"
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
	half, err := f.inverse.moorePenrose(context.Background())
	check.Must(name, err)
	w, err := converted[T](context.Background(), signedGram(half, f.inverse.negative).Matrix())
	check.Must(name, err)
	return w
}

// C returns the s×n matrix of the kernel between the landmarks and the points.
func (f *Factor[T]) C() kern.Matrix[T] {
	const name = "nystrom.Factor.C"
	check.Must(name, f.valid())
	c, err := allocate[T](f.landmarks.Rows, f.x.Rows)
	check.Must(name, err)
	check.Must(name, kern.Pairwise(f.basis.kernel, f.landmarks, f.x).MatrixInto(context.Background(), c))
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
	return check.In("nystrom.Factor.MatrixInto", f.matrix(ctx, dst))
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
	if f.basis.wide != nil && (f.inverse.negative > 0 || f.inverse.lopsided()) {
		// The terms of an entry may be far larger than their sum, so the features cannot be rounded first.
		return wideMatrix(ctx, f.basis.wide, dst, f.x)
	}
	features, err := allocate[T](f.x.Rows, f.Rank())
	if err != nil {
		return err
	}
	if err := f.basis.project(ctx, features, f.x); err != nil {
		return err
	}
	return signedGram(features, f.inverse.negative).MatrixInto(ctx, dst)
}

// MulVec returns CᵀWC·v, where v has an element for each point. It evaluates the
// kernel up to 2·n·s times, and stores no matrix.
func (f *Factor[T]) MulVec(v []T) []T {
	const name = "nystrom.Factor.MulVec"
	check.Must(name, f.valid())
	check.Must(name, check.Length("v", len(v), f.x.Rows))
	product, err := f.basis.mulVec(context.Background(), f.x, v)
	check.Must(name, err)
	return product
}

// Features returns a row of Rank numbers for each point of y, which may be x or
// new points. The dot product of two rows approximates the kernel of their points.
//
// No such numbers exist if the kernel is indefinite on the landmarks, and that
// is an error. Otherwise the kernel need not be known to be Mercer.
func (f *Factor[T]) Features(y kern.Points[T]) (kern.Matrix[T], error) {
	const name = "nystrom.Factor.Features"
	if err := f.valid(); err != nil {
		return kern.Matrix[T]{}, check.In(name, err)
	}
	dst, err := f.basis.features(y)
	return dst, check.In(name, err)
}

// FeaturesInto is Features into dst, which has a row for each point of y and Rank columns.
func (f *Factor[T]) FeaturesInto(ctx context.Context, dst kern.Matrix[T], y kern.Points[T]) error {
	err := f.valid()
	if err == nil {
		err = f.basis.featuresInto(ctx, dst, y)
	}
	return check.In("nystrom.Factor.FeaturesInto", err)
}
