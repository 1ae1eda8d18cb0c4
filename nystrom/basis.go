package nystrom

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/simdkern/simdkern/internal/check"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/kern"
)

// A Basis is all that it takes to give a point its features: the kernel, the
// landmarks and one matrix. It holds nothing else of x, so it is what a fitted
// model keeps and stores. It is safe to share, except while it is unmarshalled into.
type Basis[T kern.Float] struct {
	kernel         kern.Kernel
	active         kern.Matrix[T] // the landmarks that a point is compared with
	rank, negative int

	// One of these is set: wide, if T is float32 and would drown the signal.
	native *projection[T]
	wide   *projection[float64]
}

// float32Resolves is the least pivot or eigenvalue that float32 arithmetic is
// trusted with. Its rounding errors are then about 1% of the weakest feature.
const float32Resolves = 0x1p-16

// maxSpread bounds the weights of the features' least squares. A large landmark's
// errors reach a small point's features multiplied by as much.
const maxSpread = 64

func newBasis[T kern.Float](ctx context.Context, k kern.Kernel, landmarks kern.Matrix[T], inv *inverse) (b Basis[T], err error) {
	b = Basis[T]{kernel: k, rank: inv.rank, negative: inv.negative}
	// Only a Mercer kernel promises that the pivots speak for the other landmarks at every point.
	triangular := inv.triangular() && (k.IsMercer() || inv.rank == len(inv.scales))
	places := inv.groups.first
	var transform kern.Matrix[float64]
	if triangular {
		places, transform, err = pivotsOf(ctx, inv)
	} else {
		transform, err = inv.leastSquares(ctx, maxSpread)
	}
	if err != nil {
		return b, err
	}
	if b.active, err = gathered[T](ctx, landmarks, places); err != nil {
		return b, err
	}
	if isFloat32[T]() && !suitsFloat32(inv) {
		b.wide, err = projectionOf[float64](ctx, &b, transform, triangular)
	} else {
		b.native, err = projectionOf[T](ctx, &b, transform, triangular)
	}
	return b, err
}

// pivotsOf returns the pivots' places among the landmarks, and the Cholesky factor of their part of A.
func pivotsOf(ctx context.Context, inv *inverse) (places []int, upper kern.Matrix[float64], err error) {
	places, scales := make([]int, inv.rank), make([]float64, inv.rank)
	for i, group := range inv.order[:inv.rank] {
		places[i], scales[i] = inv.groups.first[group], inv.scales[group]
	}
	if !slices.ContainsFunc(scales, isNotOne) {
		return places, inv.upper.Slice(0, inv.rank, 0, inv.rank), nil
	}
	upper = kern.New[float64](inv.rank, inv.rank)
	return places, upper, eachRow(ctx, upper, func(i int, row []float64) {
		for j, v := range inv.upper.Row(i)[i:inv.rank] {
			row[i+j] = v * scales[i+j]
		}
	})
}

// suitsFloat32 reports whether float32 has the digits and the range for products with inv.
func suitsFloat32(inv *inverse) bool {
	// Kernel values within the square of this leave room for sums of them, and for their reciprocals.
	const reach = 0x1p40
	if inv.rank == 0 {
		return true
	}
	inReach := func(group int) bool { return 1/reach <= inv.scales[group] && inv.scales[group] <= reach }
	for group := range inv.scales {
		if !inReach(group) && (!inv.triangular() || slices.Contains(inv.order[:inv.rank], group)) {
			return false
		}
	}
	return inv.weakest >= float32Resolves && !inv.lopsided()
}

func projectionOf[Work, From, T kern.Float](ctx context.Context, b *Basis[T], transform kern.Matrix[From], triangular bool) (*projection[Work], error) {
	active, err := converted[Work](ctx, b.active)
	if err != nil {
		return nil, err
	}
	p := &projection[Work]{kernel: b.kernel, active: kern.Pack(active), triangular: triangular, negative: b.negative}
	p.transform, err = converted[Work](ctx, transform)
	return p, err
}

func (b *Basis[T]) made() bool { return b.native != nil || b.wide != nil }

// Rank returns the number of features.
func (b *Basis[T]) Rank() int { return b.rank }

// Features is [Factor.Features].
func (b *Basis[T]) Features(y kern.Points[T]) (kern.Matrix[T], error) {
	dst, err := b.features(y)
	return dst, check.In("nystrom.Basis.Features", err)
}

// FeaturesInto is Features into dst, which has a row for each point of y and Rank columns.
func (b *Basis[T]) FeaturesInto(ctx context.Context, dst kern.Matrix[T], y kern.Points[T]) error {
	return check.In("nystrom.Basis.FeaturesInto", b.featuresInto(ctx, dst, y))
}

func (b *Basis[T]) features(y kern.Points[T]) (kern.Matrix[T], error) {
	ctx := context.Background()
	n, err := b.accept(ctx, y)
	if err != nil {
		return kern.Matrix[T]{}, err
	}
	dst, err := allocate[T](n, b.rank)
	if err != nil {
		return dst, err
	}
	return dst, b.project(ctx, dst, y)
}

func (b *Basis[T]) featuresInto(ctx context.Context, dst kern.Matrix[T], y kern.Points[T]) error {
	n, err := b.accept(ctx, y)
	if err != nil {
		return err
	}
	if err := dense.Matrix[T](dst).Shaped("dst", n, b.rank); err != nil {
		return err
	}
	return b.project(ctx, dst, y)
}

// usable returns the reason why no point has features, if there is one.
func (b *Basis[T]) usable() error {
	switch {
	case b == nil || !b.made():
		return errors.New("the Basis is nil or the zero value; get one from Factor.Basis or UnmarshalBinary")
	case b.negative > 0:
		return fmt.Errorf("%v is indefinite on the landmarks (negative eigenvalues: %d of %d), so no features have it as "+
			"their dot product; a Factor's Matrix and MulVec still work", b.kernel, b.negative, b.active.Rows)
	}
	return nil
}

// accept returns the number of points in y, or the reason why they have no features.
func (b *Basis[T]) accept(ctx context.Context, y kern.Points[T]) (int, error) {
	if err := b.usable(); err != nil {
		return 0, err
	}
	if err := validPairs(ctx, b.kernel, "y", y, b.active); err != nil {
		return 0, err
	}
	set := setOf(y)
	return set.N, set.Finite(ctx, "y")
}

// project sets dst to the coordinates of y in which the approximation is S.
func (b *Basis[T]) project(ctx context.Context, dst kern.Matrix[T], y kern.Points[T]) error {
	set := setOf(y)
	if err := set.Apart(ctx, "dst", dense.Matrix[T](dst).Region(), "y"); err != nil {
		return err
	}
	if b.wide == nil {
		return b.native.apply(ctx, dst, y)
	}
	return wideApply(ctx, b.wide, dst, y)
}

// mulVec returns the approximation on the points x, times v.
func (b *Basis[T]) mulVec(ctx context.Context, x kern.Matrix[T], v []T) ([]T, error) {
	if b.wide != nil {
		return wideMulVec(ctx, b.wide, x, v)
	}
	sums := kern.Pairwise(b.kernel, b.native.active, x).MulVec(v)
	if err := b.native.weigh(ctx, sums); err != nil {
		return nil, err
	}
	return kern.Pairwise(b.kernel, x, b.native.active).MulVec(sums), nil
}
