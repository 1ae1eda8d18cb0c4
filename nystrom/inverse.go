package nystrom

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/check"
	"github.com/simdkern/simdkern/internal/precision"
	"github.com/simdkern/simdkern/kern"
)

// cutoff is the share of a landmark's own size that is taken for rounding: 32 of float64's eps.
const cutoff = 0x1p-47

// An inverse holds the Gram matrix A of the different landmarks in factors that
// are easy to invert. A factor has only the square root of A's condition number,
// so products with its inverse keep the digits that products with W would lose.
// It is in float64 for either precision, so that rounding is not mistaken for rank.
//
// What is factored is the scaled matrix, of the entries A[i][j]/(scales[i]·scales[j]).
// They are at most about 1, so one cutoff judges each landmark by its own size.
type inverse struct {
	groups         grouping
	scales         []float64
	rank, negative int
	weakest        float64 // the least pivot or eigenvalue that was kept, over the largest entry

	// The triangular form: the scaled matrix, with its rows and columns in this order, is upperᵀ·upper.
	order []int
	upper kern.Matrix[float64] // rank rows, with nothing of use below the diagonal

	// The spectral form: the scaled matrix is vectorsᵀ·diag(values)·vectors, and the negative values come first.
	values  []float64
	vectors kern.Matrix[float64]
}

func (inv *inverse) triangular() bool { return inv.order != nil }

func invert[T kern.Float](ctx context.Context, k kern.Kernel, landmarks kern.Matrix[T]) (inverse, error) {
	if err := check.Allocation(landmarks.Rows, landmarks.Rows, asm.SizeOf[float64]()); err != nil { // W has the repeats too
		return inverse{}, err
	}
	groups, err := groupEqual(ctx, landmarks)
	if err != nil {
		return inverse{}, err
	}
	points, err := gathered[float64](ctx, landmarks, groups.first)
	if err != nil {
		return inverse{}, err
	}
	a := gram[T]{k, points, groups.first}
	inv, definite, err := byPivots(ctx, a)
	if err == nil && !definite {
		inv, err = byEigenvalues(ctx, a)
	}
	inv.groups = groups
	return inv, err
}

// A gram describes A. Each attempt to factor it overwrites a fresh copy.
type gram[T kern.Float] struct {
	kernel kern.Kernel
	points kern.Matrix[float64]
	places []int // of the points among the caller's landmarks
}

// upper returns the upper triangle of A, or an error if T cannot hold it.
func (g gram[T]) upper(ctx context.Context) (kern.Matrix[float64], error) {
	a := kern.New[float64](g.points.Rows, g.points.Rows)
	if err := kern.Gram(g.kernel, g.points).Upper().MatrixInto(ctx, a); err != nil {
		return a, err
	}
	largest := precision.Of[T]().Largest
	for i := 0; i < a.Rows && ctx.Err() == nil; i++ {
		for j, v := range a.Row(i)[i:] {
			if !(math.Abs(v) <= largest) {
				return a, fmt.Errorf("%v is not finite on landmarks %d and %d: it is %v", g.kernel, g.places[i], g.places[i+j], T(v))
			}
		}
	}
	return a, ctx.Err()
}

// divideByScales turns an upper triangle into that of the scaled matrix.
func divideByScales(ctx context.Context, a kern.Matrix[float64], scales []float64) error {
	if !slices.ContainsFunc(scales, isNotOne) {
		return nil
	}
	factors := make([]float64, len(scales))
	for i, scale := range scales {
		factors[i] = 1 / scale
	}
	return eachRow(ctx, a, func(i int, row []float64) {
		for j := i; j < len(row); j++ {
			row[j] = row[j] * factors[i] * factors[j]
		}
	})
}

func isNotOne(scale float64) bool { return scale != 1 }

// lopsided reports whether some landmark dwarfs the typical one. Its rounding
// errors then dwarf the typical kernel value, in any sum that holds both.
func (inv *inverse) lopsided() bool {
	const ratio = 64
	return len(inv.scales) > 0 && slices.Max(inv.scales) > ratio*lowerMedian(inv.scales)
}

func lowerMedian(values []float64) float64 {
	sorted := slices.Clone(values)
	slices.Sort(sorted)
	return sorted[(len(sorted)-1)/2]
}
