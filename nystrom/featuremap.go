package nystrom

import (
	"context"
	"fmt"
	"slices"

	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/kern"
)

// A featureMap is all that it takes to give a point its features. It refers to
// neither x nor the inverse that it came from.
type featureMap[T kern.Float] struct {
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

func newFeatureMap[T kern.Float](ctx context.Context, k kern.Kernel, landmarks kern.Matrix[T], inv *inverse) (m featureMap[T], err error) {
	m = featureMap[T]{kernel: k, rank: inv.rank, negative: inv.negative}
	// Only a Mercer kernel promises that the pivots speak for the other landmarks at every point.
	triangular := inv.triangular() && (k.IsMercer() || inv.rank == len(inv.scales))
	places := inv.groups.first
	var transform kern.Matrix[float64]
	if triangular {
		places, transform, err = pivotsOf(ctx, inv)
	} else {
		transform, err = inv.basis(ctx, maxSpread)
	}
	if err != nil {
		return m, err
	}
	if m.active, err = gathered[T](ctx, landmarks, places); err != nil {
		return m, err
	}
	if isFloat32[T]() && !suitsFloat32(inv) {
		m.wide, err = projectionOf[float64](ctx, &m, transform, triangular)
	} else {
		m.native, err = projectionOf[T](ctx, &m, transform, triangular)
	}
	return m, err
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

func projectionOf[Work, T kern.Float](ctx context.Context, m *featureMap[T], transform kern.Matrix[float64], triangular bool) (*projection[Work], error) {
	active, err := converted[Work](ctx, m.active)
	if err != nil {
		return nil, err
	}
	p := &projection[Work]{kernel: m.kernel, active: kern.Pack(active), triangular: triangular, negative: m.negative}
	p.transform, err = converted[Work](ctx, transform)
	return p, err
}

func (m *featureMap[T]) made() bool { return m.native != nil || m.wide != nil }

// accept returns the number of points in y, or the reason why they have no features.
func (m *featureMap[T]) accept(ctx context.Context, y kern.Points[T]) (int, error) {
	if m.negative > 0 {
		return 0, fmt.Errorf("%v is indefinite on the landmarks (negative eigenvalues: %d of %d), so no features have it as "+
			"their dot product; Matrix and MulVec still work", m.kernel, m.negative, m.active.Rows)
	}
	if err := validPairs(ctx, m.kernel, "y", y, m.active); err != nil {
		return 0, err
	}
	set := setOf(y)
	return set.N, set.Finite(ctx, "y")
}

// project sets dst to the coordinates of y in which the approximation is S.
func (m *featureMap[T]) project(ctx context.Context, dst kern.Matrix[T], y kern.Points[T]) error {
	set := setOf(y)
	if err := set.Apart(ctx, "dst", dense.Matrix[T](dst).Region(), "y"); err != nil {
		return err
	}
	if m.wide == nil {
		return m.native.apply(ctx, dst, y)
	}
	return wideApply(ctx, m.wide, dst, y)
}

// mulVec returns the approximation on the points x, times v.
func (m *featureMap[T]) mulVec(ctx context.Context, x kern.Matrix[T], v []T) ([]T, error) {
	if m.wide != nil {
		return wideMulVec(ctx, m.wide, x, v)
	}
	sums := kern.Pairwise(m.kernel, m.native.active, x).MulVec(v)
	if err := m.native.weigh(ctx, sums); err != nil {
		return nil, err
	}
	return kern.Pairwise(m.kernel, x, m.native.active).MulVec(sums), nil
}
