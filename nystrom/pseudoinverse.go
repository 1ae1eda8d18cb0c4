package nystrom

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/linalg"
	"github.com/simdkern/simdkern/kern"
)

// moorePenrose returns the matrix B, with a row for each landmark, for which W = B·S·Bᵀ.
func (inv *inverse) moorePenrose(ctx context.Context) (kern.Matrix[float64], error) {
	shared, err := inv.leastSquares(ctx, math.Inf(1))
	if err != nil || shared.Rows == len(inv.groups.of) {
		return shared, err
	}
	for i, count := range inv.groups.count {
		asm.Scale(1/float64(count), shared.Row(i), shared.Row(i))
	}
	return copied(ctx, kern.Select(shared, inv.groups.of))
}

// leastSquares returns the matrix, with a row for each different landmark, that
// takes a point's kernel values to the features that fit them best.
//
// If A is singular, that depends on the weight of each scaled value. W gives it its
// landmark's scale, once for each repeat. Here no weight exceeds spread times the least.
func (inv *inverse) leastSquares(ctx context.Context, spread float64) (kern.Matrix[float64], error) {
	r, s := inv.rank, len(inv.scales)
	transform, weights := kern.New[float64](s, r), inv.weights(spread)
	if r == 0 {
		return transform, nil
	}
	m, err := inv.span(ctx)
	if err == nil && r < s {
		m, err = weightedInverse(ctx, m, weights)
	}
	if err != nil {
		return transform, err
	}
	columns := kern.ByCols(m)
	err = eachRow(ctx, transform, func(i int, row []float64) {
		asm.Scale(weights[i]/inv.scales[i], columns.CopyPoint(row, i), row)
		for j, value := range inv.values {
			row[j] /= math.Sqrt(math.Abs(value))
		}
	})
	if err != nil || !inv.triangular() {
		return transform, err
	}
	return transform, solve(ctx, linalg.Right, triangle(inv.upper), transform)
}

// weights returns those of leastSquares, with a common factor that centres them on 1.
func (inv *inverse) weights(spread float64) []float64 {
	weights := slices.Repeat([]float64{1}, len(inv.scales))
	if inv.rank == len(weights) {
		return weights // the fit is exact
	}
	for i, scale := range inv.scales {
		weights[i] = scale * math.Sqrt(float64(inv.groups.count[i]))
	}
	least := slices.Min(weights)
	greatest := min(slices.Max(weights), spread*least)
	for i, weight := range weights {
		weights[i] = min(weight, greatest) / (math.Sqrt(least) * math.Sqrt(greatest))
	}
	return weights
}

// span returns a well-conditioned M whose rows span those of the scaled matrix.
//
// In the triangular form, upper = U·M, with U its leading triangle and M = [I Z]
// in the pivots' order. Pivoting keeps Z modest, so all the ill-conditioning is
// in U, which is never squared.
func (inv *inverse) span(ctx context.Context) (kern.Matrix[float64], error) {
	if !inv.triangular() {
		return copied(ctx, inv.vectors)
	}
	r, s := inv.upper.Dims()
	z, err := copied(ctx, inv.upper.Slice(0, r, r, s))
	if err == nil {
		err = solve(ctx, linalg.Left, triangle(inv.upper), z)
	}
	if err != nil {
		return z, err
	}
	m := kern.New[float64](r, s)
	return m, eachRow(ctx, m, func(i int, row []float64) {
		row[inv.order[i]] = 1
		for j, v := range z.Row(i) {
			row[inv.order[r+j]] = v
		}
	})
}

// weightedInverse returns the transposed pseudo-inverse of m·diag(weights), where
// m is well-conditioned and has independent rows. It overwrites m.
func weightedInverse(ctx context.Context, m kern.Matrix[float64], weights []float64) (kern.Matrix[float64], error) {
	// The normal equations lose the square of the ratio between the weights, so they can take only a small one.
	const mild = 4
	err := eachRow(ctx, m, func(_ int, row []float64) {
		for j, weight := range weights {
			row[j] *= weight
		}
	})
	if err != nil {
		return m, err
	}
	if slices.Max(weights) <= mild*slices.Min(weights) {
		return m, divideByGram(ctx, m)
	}
	steps, err := eliminate(ctx, m)
	if err == nil {
		err = divideByGram(ctx, m)
	}
	if err != nil {
		return m, err
	}
	out := kern.New[float64](m.Dims())
	return out, kern.Pairwise(kern.Linear(), kern.ByCols(steps), kern.ByCols(m)).MatrixInto(ctx, out)
}

// eliminate multiplies m from the left by the matrix that it returns, so that m
// has modest entries and the identity among its columns. It is Gauss–Jordan with
// complete pivoting, which keeps the digits of columns of any size.
func eliminate(ctx context.Context, m kern.Matrix[float64]) (kern.Matrix[float64], error) {
	steps := kern.New[float64](m.Rows, m.Rows)
	largest := make([]float64, m.Rows) // in each row, or −1 once it has had its pivot
	err := eachRow(ctx, m, func(i int, row []float64) {
		steps.Set(i, i, 1)
		largest[i] = asm.LargestAbs(row)
	})
	for done := 0; done < m.Rows && err == nil; done++ {
		top := slices.Index(largest, slices.Max(largest))
		if top < 0 || largest[top] == 0 {
			return steps, errIllConditioned
		}
		source, step := m.Row(top), steps.Row(top)
		column := slices.IndexFunc(source, func(v float64) bool { return math.Abs(v) == largest[top] })
		asm.Scale(1/source[column], step, step)
		asm.Scale(1/source[column], source, source)
		source[column], largest[top] = 1, -1
		err = eachRow(ctx, m, func(i int, row []float64) {
			if i == top || row[column] == 0 {
				return
			}
			asm.Axpy(-row[column], step, steps.Row(i))
			asm.Axpy(-row[column], source, row)
			if largest[i] >= 0 {
				largest[i] = asm.LargestAbs(row)
			}
		})
	}
	return steps, err
}

var errIllConditioned = errors.New("the landmarks' Gram matrix is too ill-conditioned for its pseudo-inverse to be formed")

// divideByGram sets m, whose rows are independent, to (m·mᵀ)⁻¹·m.
func divideByGram(ctx context.Context, m kern.Matrix[float64]) error {
	g, order := kern.New[float64](m.Rows, m.Rows), make([]int, m.Rows)
	if err := kern.Gram(kern.Linear(), m).Upper().MatrixInto(ctx, g); err != nil {
		return err
	}
	rank, err := linalg.PivotedCholesky(ctx, strided(g), g.Rows, 0, order)
	if err != nil {
		return err
	}
	if rank < g.Rows {
		return errIllConditioned
	}
	ordered, err := copied(ctx, kern.Select(m, order))
	if err != nil {
		return err
	}
	if err := solveBoth(ctx, g, ordered); err != nil {
		return err
	}
	return eachRow(ctx, ordered, func(i int, row []float64) { copy(m.Row(order[i]), row) })
}
