package spectral

import (
	"context"
	"math"
	"slices"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/gemm"
	"github.com/simdkern/simdkern/internal/linalg"
	"github.com/simdkern/simdkern/internal/linalg/householder"
	"github.com/simdkern/simdkern/internal/linalg/secular"
	"github.com/simdkern/simdkern/internal/scratch"
)

// An Eigen asks for the eigenvalues of a symmetric matrix.
type Eigen struct {
	A      asm.Strided[float64] // Its Half holds the matrix, and may be overwritten.
	Half   gemm.Half
	Values []float64 // gets them in ascending order, and has the matrix's order as its length
	// Vectors gets the unit eigenvectors as its rows, unless it has no data. It may share A's memory.
	Vectors linalg.Matrix
}

// Run solves the problem.
func (p Eigen) Run(ctx context.Context) error {
	n := len(p.Values)
	scale, err := normalize(ctx, p.A, n, n, p.Half)
	if err != nil {
		return err
	}
	// A large matrix has an arena to itself, which need not then grow beyond it.
	arena, large := scratch.Get(), scratch.Get()
	defer arena.Free()
	defer large.Free()
	a, e, tau := linalg.Scratch(large, n, n, false), scratch.Take[float64](arena, n-1), scratch.Take[float64](arena, n-1)
	if err := p.load(ctx, a); err != nil {
		return err
	}
	reflections, err := householder.Tridiagonalize(ctx, a, p.Values, e, tau)
	if err != nil {
		return err
	}
	defer asm.Scale(1/scale, p.Values, p.Values)
	iterate := func() error { return iterateQL(ctx, p.Values, e) }
	if p.Vectors.Data == nil {
		return iterate()
	}
	d, offDiagonal := clone(arena, p.Values), clone(arena, e)
	if isGraded(d, e) {
		// The iteration keeps the digits of small values where divide and conquer may not.
		return linalg.Beside(ctx, iterationCycles(n), func() error { return p.vectors(ctx, d, offDiagonal, reflections) }, iterate)
	}
	err = p.vectors(ctx, d, offDiagonal, reflections)
	copy(p.Values, d)
	return err
}

// load copies the matrix to the upper half of a. LAPACK reduces an upper half from
// its last row, and a graded matrix notices the direction, so that one is turned round.
func (p Eigen) load(ctx context.Context, a linalg.Matrix) error {
	const size = 32
	n := len(p.Values)
	return linalg.Each(ctx, float64(n)*float64(n), dense.CeilDiv(n, size), func(task int) {
		top := task * size
		for j := top; j < n; j++ {
			column, height := a.From(top, j), min(size, j+1-top)
			if p.Half == gemm.Lower {
				for i, v := range p.A.Row(j, top+height)[top:] {
					column.Data[i*a.Stride] = v
				}
				continue
			}
			for i, v := range p.A.Row(n-1-j, n-top)[n-top-height:] {
				column.Data[(height-1-i)*a.Stride] = v
			}
		}
	})
}

// vectors finds those of a tridiagonal matrix, and takes them back. It leaves the eigenvalues in d.
func (p Eigen) vectors(ctx context.Context, d, e []float64, reflections householder.Sequence) error {
	arena, large := scratch.Get(), scratch.Get()
	defer arena.Free()
	defer large.Free()
	n := len(d)
	z := linalg.Scratch(large, n, n, false)
	if err := secular.Tridiagonal(ctx, d, e, z); err != nil {
		return err
	}
	if n > 1 {
		if err := reflections.Apply(ctx, z.From(0, 1), n, true); err != nil {
			return err
		}
	}
	if p.Half == gemm.Upper {
		if err := linalg.Each(ctx, float64(n)*float64(n), n, func(i int) { slices.Reverse(z.Row(i, n)) }); err != nil {
			return err
		}
	}
	order := secular.Ascending(arena, d)
	slices.Sort(d)
	return gather(ctx, p.Vectors, z, order)
}

// isGraded reports whether some rows of a tridiagonal matrix are so much smaller than
// others that an error of the size of the largest one's rounding would cost them many digits.
func isGraded(d, e []float64) bool {
	least, greatest := math.Inf(1), 0.0
	for i, v := range d {
		size := math.Abs(v)
		if len(e) > 0 {
			size += math.Abs(e[min(i, len(e)-1)])
		}
		least, greatest = min(least, size), max(greatest, size)
	}
	return least < 0x1p-10*greatest
}

// iterationCycles is about what the values of a condensed matrix cost by themselves.
func iterationCycles(n int) float64 { return 40 * float64(n) * float64(n) }

func clone(arena *scratch.Arena, x []float64) []float64 {
	return append(scratch.Take[float64](arena, len(x))[:0], x...)
}
