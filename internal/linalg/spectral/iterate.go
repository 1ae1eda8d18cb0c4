package spectral

import (
	"context"
	"math"
	"slices"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/linalg/secular"
	"github.com/simdkern/simdkern/internal/pool"
)

// roundoff is the relative error of one rounding.
const roundoff = 0x1p-53

// iterateQL replaces the diagonal d of a symmetric tridiagonal matrix by its eigenvalues, in
// ascending order, and uses up the off-diagonal e. It is the QL iteration without square roots,
// of Pal, Walker and Kahan. Gonum's cannot be cancelled, and panics when it has to rescale.
func iterateQL(ctx context.Context, d, e []float64) error {
	for first, last := 0, 0; last < len(d); last++ {
		if last < len(e) && math.Abs(e[last]) > roundoff*math.Sqrt(math.Abs(d[last]))*math.Sqrt(math.Abs(d[last+1])) {
			continue
		}
		if first < last {
			if err := iterateBlock(ctx, d[first:last+1], e[first:last]); err != nil {
				return err
			}
		}
		first = last + 1
	}
	slices.Sort(d)
	return nil
}

// iterateBlock is for a matrix that does not fall apart.
func iterateBlock(ctx context.Context, d, e []float64) error {
	if math.Abs(d[len(e)]) < math.Abs(d[0]) {
		// Values emerge at the top, which had best be the small end.
		slices.Reverse(d)
		slices.Reverse(e)
	}
	// A norm just below where squares overflow leaves the most room for those of small entries.
	for _, scale := range [...]float64{secular.Normalizer(max(asm.LargestAbs(d), asm.LargestAbs(e))), 0x1p500} {
		asm.Scale(scale, d, d)
		asm.Scale(scale, e, e)
		defer asm.Scale(1/scale, d, d)
	}
	for i, v := range e {
		e[i] = v * v
	}
	const sweepsPerValue, leastSquare = 30, 0x1p-1000
	for top, sweeps := 0, 0; top < len(e); {
		end := top
		for end < len(e) && e[end] > roundoff*roundoff*math.Abs(d[end]*d[end+1])+leastSquare {
			end++
		}
		if end < len(e) {
			e[end] = 0
		}
		if end == top {
			top++
			continue
		}
		if sweeps++; sweeps > sweepsPerValue*len(d) {
			return ErrConvergence
		}
		if err := pool.Poll(ctx); err != nil {
			return err
		}
		sweep(d[top:end+1], e[top:end])
	}
	return nil
}

// sweep is one step of QL, on the squares of the off-diagonal. It has only the squares of the cosines and sines too.
func sweep(d, squares []float64) {
	// Wilkinson's shift is that eigenvalue of the top 2×2 matrix which is nearer to its first entry.
	half := (d[1] - d[0]) / 2
	shift := d[0] - squares[0]/(half+math.Copysign(math.Sqrt(half*half+squares[0]), half))

	last := len(squares)
	cos, sin, gamma := 1.0, 0.0, d[last]-shift
	pivot := gamma * gamma
	for i := last - 1; i >= 0; i-- {
		square, oldCos, oldGamma := squares[i], cos, gamma
		sum := pivot + square
		if i+1 < last {
			squares[i+1] = sin * sum
		}
		cos, sin = pivot/sum, square/sum
		gamma = cos*(d[i]-shift) - sin*oldGamma
		d[i+1] = oldGamma + (d[i] - gamma)
		if cos > 0x1p-1000 {
			pivot = gamma * (gamma * (sum / pivot)) // This division need not wait for gamma.
		} else {
			pivot = oldCos * square
		}
	}
	squares[0], d[0] = sin*pivot, shift+gamma
}
