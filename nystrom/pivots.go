package nystrom

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/check"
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

	size     int // how many pivots are wanted
	pivots   []int
	factor   kern.Matrix[T] // K ≈ factor·factorᵀ, with a column for each pivot so far
	diagonal []T            // of K
	residual []T            // the diagonal of K − factor·factorᵀ
	level    T              // a residual up to this share of its own diagonal entry counts as 0

	cumulative []float64 // of the residuals
	explained  []T       // by one round
}

// levels are worked through in order: every point is explained to one before any
// is drawn below it. Otherwise the rounding errors of a large point would outweigh
// all of a small one, and spoil its residual. Float32 can resolve only the first.
var levels = []float64{float32Resolves, 0x1p-32, 2 * cutoff}

// drawPivots returns up to size different points: fewer if those explain all the rest.
func drawPivots[T kern.Float](ctx context.Context, k kern.Kernel, x kern.Matrix[T], size int, source *rand.PCG) ([]int, error) {
	if !isFloat32[T]() {
		return drawThrough(ctx, k, x, size, source, levels)
	}
	start := *source
	pivots, err := drawThrough(ctx, k, x, size, source, levels[:1])
	if err != nil || len(pivots) == size {
		return pivots, err
	}
	wide, err := converted[float64](ctx, x)
	if err != nil {
		return nil, err
	}
	*source = start // so that the sample is the one that float64 points get
	return drawPivots(ctx, k, wide, size, source)
}

func drawThrough[T kern.Float](ctx context.Context, k kern.Kernel, x kern.Matrix[T], size int, source *rand.PCG, levels []float64) ([]int, error) {
	if err := check.Allocation(x.Rows, size, asm.SizeOf[T]()); err != nil { // the factor, before any work on it
		return nil, err
	}
	p := pivoter[T]{
		kernel: k, x: x, random: rand.New(source), size: size, factor: kern.New[T](x.Rows, 0),
		diagonal: make([]T, x.Rows), residual: make([]T, x.Rows), cumulative: make([]float64, x.Rows), explained: make([]T, x.Rows),
	}
	if err := kern.Gram(k, x).DiagInto(ctx, p.diagonal); err != nil {
		return nil, err
	}
	for i, v := range p.diagonal {
		if !(math.Abs(float64(v)) <= math.MaxFloat64) {
			return nil, fmt.Errorf("%v is not finite on point %d of x and itself: it is %v", k, i, v)
		}
		p.residual[i] = v
	}
	for len(levels) > 0 && len(p.pivots) < size {
		p.level = T(levels[0])
		var err error
		if proposed := p.propose(min(proposals, 2*size)); proposed != nil {
			err = p.round(ctx, proposed)
		} else {
			levels, err = levels[1:], ctx.Err()
		}
		if err != nil {
			return nil, err
		}
	}
	return p.pivots, nil
}

// counts reports whether a residual of the given point is worth a pivot.
func (p *pivoter[T]) counts(residual T, point int) bool {
	return residual > p.level*p.diagonal[point] && float64(residual) > precision.Of[T]().SmallestNormal
}

// propose draws points with replacement, in proportion to their residuals, or none if all are 0.
func (p *pivoter[T]) propose(count int) []int {
	// This keeps the sum finite, and takes no normal number to 0.
	const shrink = 0x1p-40
	total := 0.0
	for i, v := range p.residual {
		if p.counts(v, i) {
			total += float64(v) * shrink
		}
		p.cumulative[i] = total
	}
	if total == 0 {
		return nil
	}
	proposed := make([]int, count)
	for i := range proposed {
		target := max((1-p.random.Float64())*total, math.SmallestNonzeroFloat64)
		proposed[i], _ = slices.BinarySearch(p.cumulative, target)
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
	if len(p.pivots) == p.size {
		return nil
	}
	if err := p.makeRoom(ctx); err != nil {
		return err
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

// makeRoom gives the factor a column for each pivot. It takes its full size only
// past a low rank, since so many draws end before that or start again in float64.
func (p *pivoter[T]) makeRoom(ctx context.Context) error {
	const lowRank = 64
	if len(p.pivots) <= p.factor.Cols {
		return nil
	}
	cols := p.size
	if len(p.pivots) <= lowRank {
		cols = min(cols, lowRank)
	}
	old := p.factor
	var err error
	if p.factor, err = allocate[T](old.Rows, cols); err != nil || old.Cols == 0 {
		return err
	}
	return eachRow(ctx, old, func(i int, row []T) { copy(p.factor.Row(i), row) })
}

func (p *pivoter[T]) columns(first, end int) kern.Matrix[T] {
	return p.factor.Slice(0, p.x.Rows, first, end)
}

// unexplained sets dst to k(x, y) − xRows·yRowsᵀ, given the points' rows of the factor.
func (p *pivoter[T]) unexplained(ctx context.Context, dst kern.Matrix[T], x, y kern.Points[T], xRows, yRows kern.Matrix[T]) error {
	if err := kern.Pairwise(p.kernel, x, y).MatrixInto(ctx, dst); err != nil {
		return err
	}
	return addProduct(ctx, dst, -1, xRows, yRows)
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
		if !(p.counts(before, point) && row[i] > T(p.random.Float64())*before && p.counts(row[i], point)) {
			continue
		}
		p.residual[point], accepted = 0, append(accepted, i)
		if len(p.pivots)+len(accepted) == p.size {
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
