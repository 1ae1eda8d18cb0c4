package nystrom

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/gemm"
	"github.com/simdkern/simdkern/internal/linalg"
	"github.com/simdkern/simdkern/internal/precision"
	"github.com/simdkern/simdkern/kern"
)

// proposals is how many points a round considers: enough for its update to run at the speed of GEMM.
const proposals = 192

// A pivoter runs randomly pivoted Cholesky in rounds. A round proposes many
// points by the residual that it starts with, and accepts each with the ratio of
// its residual by then to that one. So the pivots have the same distribution as
// if they were drawn one at a time (Epperly, Tropp and Webber, "Embrace
// rejection", 2024), and all of a round's columns are computed together.
type pivoter[T kern.Float] struct {
	kernel kern.Kernel
	x      kern.Matrix[T]
	random *rand.Rand

	pivots    []int
	factor    kern.Matrix[T] // K ≈ factor·factorᵀ, with a column for each pivot so far
	residual  []T            // the diagonal of K − factor·factorᵀ
	tolerance T              // a residual up to this counts as 0

	cumulative []float64 // of the residuals
	explained  []T       // by one round
}

// drawPivots returns up to size different points: fewer if those explain all the rest.
func drawPivots[T kern.Float](ctx context.Context, k kern.Kernel, x kern.Matrix[T], size int, random *rand.Rand) ([]int, error) {
	factor, err := allocate[T](x.Rows, size)
	if err != nil {
		return nil, err
	}
	p := pivoter[T]{
		kernel: k, x: x, random: random, factor: factor,
		residual: make([]T, x.Rows), cumulative: make([]float64, x.Rows), explained: make([]T, x.Rows),
	}
	if err := kern.Gram(k, x).DiagInto(ctx, p.residual); err != nil {
		return nil, err
	}
	greatest := 0.0
	for i, v := range p.residual {
		if !(math.Abs(float64(v)) <= math.MaxFloat64) {
			return nil, fmt.Errorf("%v is not finite on point %d of x and itself: it is %v", k, i, v)
		}
		greatest = max(greatest, float64(v))
	}
	p.tolerance = T(negligible(precision.Of[T](), size, greatest))
	for len(p.pivots) < size {
		proposed := p.propose(min(proposals, 2*size), greatest)
		if proposed == nil {
			break
		}
		if err := p.round(ctx, proposed); err != nil {
			return nil, err
		}
	}
	return p.pivots, nil
}

// propose draws points with replacement, in proportion to their residuals, or
// none if all are 0. No residual is above greatest, which keeps their sum finite.
func (p *pivoter[T]) propose(count int, greatest float64) []int {
	total := 0.0
	for i, v := range p.residual {
		if v > p.tolerance {
			total += float64(v) / greatest
		}
		p.cumulative[i] = total
	}
	if total == 0 {
		return nil
	}
	proposed := make([]int, count)
	for i := range proposed {
		proposed[i], _ = slices.BinarySearch(p.cumulative, (1-p.random.Float64())*total)
	}
	return proposed
}

func (p *pivoter[T]) round(ctx context.Context, proposed []int) error {
	// The residual among the proposals is all that it takes to judge them.
	known, err := copied(ctx, kern.Select(p.columns(0, len(p.pivots)), proposed))
	if err != nil {
		return err
	}
	points, among := kern.Select(p.x, proposed), kern.New[T](len(proposed), len(proposed))
	if err := p.unexplained(ctx, among, points, points, known, known); err != nil {
		return err
	}
	accepted := p.thin(among, proposed)
	if len(accepted) == 0 {
		return nil
	}

	first, upper := len(p.pivots), kern.New[T](len(accepted), len(accepted))
	for i, row := range accepted {
		for j := i; j < len(accepted); j++ {
			upper.Set(i, j, among.At(row, accepted[j]))
		}
		copy(known.Row(i), known.Row(row))
		p.pivots = append(p.pivots, proposed[row])
	}
	if len(p.pivots) == p.factor.Cols {
		return nil
	}
	fresh := p.columns(first, len(p.pivots))
	err = p.unexplained(ctx, fresh, p.x, kern.Select(points, accepted), p.columns(0, first), known)
	if err == nil {
		err = solve(ctx, linalg.Right, triangle(upper), fresh)
	}
	if err == nil {
		err = kern.Gram(kern.Linear(), fresh).DiagInto(ctx, p.explained)
	}
	for i, v := range p.explained {
		p.residual[i] -= v
	}
	return err
}

func (p *pivoter[T]) columns(first, end int) kern.Matrix[T] {
	return p.factor.Slice(0, p.x.Rows, first, end)
}

// unexplained sets dst to k(x, y) − xRows·yRowsᵀ, given the points' rows of the factor.
func (p *pivoter[T]) unexplained(ctx context.Context, dst kern.Matrix[T], x, y kern.Points[T], xRows, yRows kern.Matrix[T]) error {
	if err := kern.Pairwise(p.kernel, x, y).MatrixInto(ctx, dst); err != nil {
		return err
	}
	return gemm.Product[T]{
		M: dst.Rows, N: dst.Cols, K: xRows.Cols, Alpha: -1, Beta: 1,
		A: dense.Operand[T]{Strided: strided(xRows)}, B: dense.Operand[T]{Strided: strided(yRows), Transposed: true}, C: strided(dst),
	}.Run(ctx)
}

// thin returns the places of the proposals that it accepts. It eliminates each
// from the upper triangle of among, and leaves its row of the Cholesky factor there.
func (p *pivoter[T]) thin(among kern.Matrix[T], proposed []int) (accepted []int) {
	// Where rounding has let a residual drift, a point must not be proposed and refused for ever.
	for i, point := range proposed {
		p.residual[point] = min(p.residual[point], among.At(i, i))
	}
	for i, point := range proposed {
		row, before := among.Row(i), p.residual[point]
		if !(before > p.tolerance && row[i] > max(p.tolerance, T(p.random.Float64())*before)) {
			continue
		}
		p.residual[point], accepted = 0, append(accepted, i)
		if len(p.pivots)+len(accepted) == p.factor.Cols {
			break
		}
		root := T(math.Sqrt(float64(row[i])))
		for j := i; j < len(row); j++ {
			row[j] /= root
		}
		for j := i + 1; j < len(row); j++ {
			asm.Axpy(-row[j], row[j:], among.Row(j)[j:])
		}
	}
	return accepted
}
