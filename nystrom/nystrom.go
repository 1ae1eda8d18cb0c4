// Package nystrom approximates the n×n Gram matrix K of a kernel from s of its
// points, the landmarks:
//
//	K ≈ CᵀWC
//
// C is the s×n matrix of the kernel between the landmarks and the points, and W
// is the pseudo-inverse of the landmarks' own Gram matrix. [Factor.Features]
// turns the approximation into explicit coordinates, so that a linear model can
// stand in for a kernel machine at a cost that is linear in n. A
// [Basis] is the part of a Factor that does so, and can be stored.
//
// The conventions are those of package kern. Here, a point that is not finite
// is an error too, since one such landmark would spoil every result.
package nystrom

import (
	"context"
	"errors"
	"slices"

	"github.com/simdkern/simdkern/internal/check"
	"github.com/simdkern/simdkern/kern"
)

// A Factor is a Nyström approximation. It keeps its own copy of the points, so
// the caller may change them afterwards, and it stores nothing of size n×s: each
// method computes what it returns. It is immutable and safe to share.
type Factor[T kern.Float] struct {
	x, landmarks kern.Matrix[T]
	sample       []int
	inverse      inverse
	basis        Basis[T]
}

// New approximates the Gram matrix of x, with some of its own points as the landmarks.
func New[T kern.Float](ctx context.Context, k kern.Kernel, x kern.Points[T], o Options) (*Factor[T], error) {
	f, err := fromSample(ctx, k, x, o)
	return f, check.In("nystrom.New", err)
}

// FromLandmarks is [New] with any points as the landmarks, such as the centres from k-means.
func FromLandmarks[T kern.Float](ctx context.Context, k kern.Kernel, x, landmarks kern.Points[T]) (*Factor[T], error) {
	f, err := fromLandmarks(ctx, k, x, landmarks)
	return f, check.In("nystrom.FromLandmarks", err)
}

func fromSample[T kern.Float](ctx context.Context, k kern.Kernel, x kern.Points[T], o Options) (*Factor[T], error) {
	points, err := keep(ctx, k, "x", x)
	if err != nil {
		return nil, err
	}
	sample, err := choose(ctx, k, points, o)
	if err != nil {
		return nil, err
	}
	landmarks, err := copied(ctx, kern.Select(points, sample))
	if err != nil {
		return nil, err
	}
	return fit(ctx, k, points, landmarks, sample)
}

func fromLandmarks[T kern.Float](ctx context.Context, k kern.Kernel, x, landmarks kern.Points[T]) (*Factor[T], error) {
	points, err := keep(ctx, k, "x", x)
	if err != nil {
		return nil, err
	}
	marks, err := keep(ctx, k, "landmarks", landmarks)
	if err != nil {
		return nil, err
	}
	if marks.Rows == 0 && marks.Cols == 0 {
		marks.Cols = points.Cols // an empty list cannot state its own
	}
	if err := validPairs(ctx, k, "x", points, marks); err != nil {
		return nil, err
	}
	return fit(ctx, k, points, marks, nil)
}

func fit[T kern.Float](ctx context.Context, k kern.Kernel, x, landmarks kern.Matrix[T], sample []int) (*Factor[T], error) {
	inv, err := invert(ctx, k, landmarks)
	if err != nil {
		return nil, err
	}
	basis, err := newBasis(ctx, k, landmarks, &inv)
	if err != nil {
		return nil, err
	}
	return &Factor[T]{x: x, landmarks: landmarks, sample: sample, inverse: inv, basis: basis}, nil
}

func (f *Factor[T]) valid() error {
	if f == nil || !f.basis.made() {
		return errors.New("the Factor is nil or the zero value; make one with New or FromLandmarks")
	}
	return nil
}

// Sample returns the landmarks' places in x, in the order of the rows of W and
// C. It is nil after [FromLandmarks].
func (f *Factor[T]) Sample() []int { return slices.Clone(f.sample) }

// Rank returns the rank of W, which is the number of features. Landmarks that
// repeat, or that the others explain to within float64's rounding of their own
// size, do not add to it.
func (f *Factor[T]) Rank() int { return f.inverse.rank }

// Basis returns the part of f that gives points their features. It does not keep x alive.
func (f *Factor[T]) Basis() *Basis[T] {
	check.Must("nystrom.Factor.Basis", f.valid())
	basis := f.basis
	return &basis
}
