package nystrom

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/gemm"
	"github.com/simdkern/simdkern/internal/linalg"
	"github.com/simdkern/simdkern/internal/precision"
	"github.com/simdkern/simdkern/kern"
)

// An inverse is the pseudo-inverse W of the landmarks' Gram matrix A, in one of
// two factored forms. A factor has only the square root of A's condition number,
// so products with it keep the digits that products with W would lose. It is in
// float64 for either precision, so that rounding is not mistaken for rank.
type inverse struct {
	rank int

	// The triangular form: A, with its rows and columns in this order, is upperᵀ·upper.
	order []int
	upper kern.Matrix[float64] // rank×s, with nothing of use below the diagonal

	// The dense form: W = basis·S·basisᵀ, where S is diagonal, with so many −1s and then +1s.
	basis    kern.Matrix[float64] // s×rank
	negative int
}

func (inv *inverse) triangular() bool { return inv.order != nil }

func invert[T kern.Float](ctx context.Context, k kern.Kernel, landmarks kern.Matrix[T]) (inverse, error) {
	s, limits := landmarks.Rows, precision.Of[T]()
	a, err := gram(ctx, k, landmarks)
	if err != nil {
		return inverse{}, err
	}
	greatest := 0.0
	for i := range s {
		greatest = max(greatest, a.At(i, i))
	}
	tolerance, order := negligible(limits, s, greatest), make([]int, s)
	rank, err := linalg.PivotedCholesky(ctx, strided(a), s, tolerance, order)
	if err != nil {
		return inverse{}, err
	}
	inv := inverse{rank: rank, order: order, upper: a.Slice(0, rank, 0, s)}
	if k.IsMercer() || rank == s {
		return inv, nil
	}
	if _, _, found := exceeds(ctx, a.Slice(rank, s, rank, s), tolerance); !found {
		// A is semi-definite. But only a Mercer kernel promises that the pivots
		// speak for the other landmarks at every point, so all must stay active.
		basis, err := inv.dense(ctx)
		return inverse{rank: rank, basis: basis}, err
	}
	if a, err = gram(ctx, k, landmarks); err != nil {
		return inverse{}, err
	}
	return byEigenvalues(a, limits)
}

// gram returns the upper triangle of A.
func gram[T kern.Float](ctx context.Context, k kern.Kernel, landmarks kern.Matrix[T]) (kern.Matrix[float64], error) {
	a, err := allocate[float64](landmarks.Rows, landmarks.Rows)
	if err != nil {
		return a, err
	}
	points, err := converted[float64](ctx, landmarks)
	if err != nil {
		return a, err
	}
	if err := kern.Gram(k, points).Upper().MatrixInto(ctx, a); err != nil {
		return a, err
	}
	if i, j, found := exceeds(ctx, a, precision.Of[T]().Largest); found {
		return a, fmt.Errorf("%v is not finite on landmarks %d and %d: it is %v", k, i, j, T(a.At(i, j)))
	}
	return a, ctx.Err()
}

// exceeds finds an entry of an upper triangle that is NaN or beyond ±bound. It gives up when ctx ends.
func exceeds(ctx context.Context, a kern.Matrix[float64], bound float64) (i, j int, found bool) {
	for i := 0; i < a.Rows && ctx.Err() == nil; i++ {
		for j, v := range a.Row(i)[i:] {
			if !(math.Abs(v) <= bound) {
				return i, i + j, true
			}
		}
	}
	return 0, 0, false
}

// byEigenvalues inverts any symmetric matrix, slowly.
func byEigenvalues(a kern.Matrix[float64], limits precision.Limits) (inverse, error) {
	s := a.Rows
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(s, a.Data), true) {
		return inverse{}, errors.New("the eigenvalues of the landmarks' Gram matrix did not converge")
	}
	values, vectors := eigen.RawValues(), eigen.RawQ() // in ascending order
	tolerance := negligible(limits, s, max(-values[0], values[s-1]))
	if math.IsInf(tolerance, 0) {
		return inverse{}, errors.New("the eigenvalues of the landmarks' Gram matrix overflow")
	}
	var inv inverse
	for j, value := range values {
		if math.Abs(value) <= tolerance {
			continue
		}
		for i := range s {
			a.Set(i, inv.rank, vectors.At(i, j)/math.Sqrt(math.Abs(value)))
		}
		if inv.rank++; value < 0 {
			inv.negative++
		}
	}
	inv.basis = a.Slice(0, s, 0, inv.rank)
	return inv, nil
}

// dense returns the basis of the dense form.
//
// Write upper = U·M, with U its leading triangle and M = [I Z]. Its
// pseudo-inverse is the basis, Mᵀ·(M·Mᵀ)⁻¹·U⁻¹. Pivoting keeps Z modest, so all
// the ill-conditioning is in U, which is never squared.
func (inv *inverse) dense(ctx context.Context) (kern.Matrix[float64], error) {
	if !inv.triangular() {
		return inv.basis, nil
	}
	r, s := inv.upper.Dims()
	m := kern.New[float64](r, s)
	for i := range r {
		m.Set(i, i, 1)
		copy(m.Row(i)[r:], inv.upper.Row(i)[r:])
	}
	if r < s {
		if err := solve(ctx, linalg.Left, triangle(inv.upper), m.Slice(0, r, r, s)); err != nil {
			return m, err
		}
		if err := divideByGram(ctx, m); err != nil {
			return m, err
		}
	}
	basis := kern.New[float64](s, r)
	for j, landmark := range inv.order {
		if err := ctx.Err(); err != nil {
			return basis, err
		}
		kern.ByCols(m).CopyPoint(basis.Row(landmark), j)
	}
	return basis, solve(ctx, linalg.Right, triangle(inv.upper), basis)
}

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
		return errors.New("the landmarks' Gram matrix is too ill-conditioned for its pseudo-inverse to be formed")
	}
	ordered, err := copied(ctx, kern.Select(m, order))
	if err != nil {
		return err
	}
	if err := solveBoth(ctx, g, ordered); err != nil {
		return err
	}
	for i, row := range order {
		copy(m.Row(row), ordered.Row(i))
	}
	return nil
}

// times returns W·v, or in the triangular form, the inverse of the pivots' part
// of A times v. It may overwrite v, which is a column.
func (inv *inverse) times(ctx context.Context, v kern.Matrix[float64]) (kern.Matrix[float64], error) {
	if inv.triangular() {
		return v, solveBoth(ctx, inv.upper, v)
	}
	along := kern.Pairwise(kern.Linear(), kern.ByCols(v), kern.ByCols(inv.basis)).Matrix()
	return v, kern.Pairwise(kern.Linear(), inv.basis, signed(along, inv.negative)).MatrixInto(ctx, v)
}

// signed returns m·S.
func signed[T kern.Float](m kern.Matrix[T], negative int) kern.Matrix[T] {
	m = m.Clone()
	for i := range m.Rows {
		row := m.Row(i)
		for j, v := range row[:negative] {
			row[j] = -v
		}
	}
	return m
}

// signedGram describes m·S·mᵀ. A change of sign is exact, so it is exactly symmetric.
func signedGram[T kern.Float](m kern.Matrix[T], negative int) kern.Pairs[T] {
	if negative == 0 {
		return kern.Gram(kern.Linear(), m)
	}
	return kern.Pairwise(kern.Linear(), signed(m, negative), m)
}

// triangle returns the leading upper triangle of u.
func triangle[T kern.Float](u kern.Matrix[T]) linalg.Triangular[T] {
	return linalg.Triangular[T]{Operand: dense.Operand[T]{Strided: strided(u)}, Half: gemm.Upper}
}

// solve divides b by a triangle.
func solve[T kern.Float](ctx context.Context, side linalg.Side, u linalg.Triangular[T], b kern.Matrix[T]) error {
	return linalg.Trsm(ctx, side, b.Rows, b.Cols, 1, u, strided(b))
}

// solveBoth sets b to (UᵀU)⁻¹·b, where U is the leading upper triangle of u.
func solveBoth(ctx context.Context, u, b kern.Matrix[float64]) error {
	lower := triangle(u)
	lower.Transposed = true
	if err := solve(ctx, linalg.Left, lower, b); err != nil {
		return err
	}
	return solve(ctx, linalg.Left, triangle(u), b)
}
