package nystrom

import (
	"context"
	"math"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/gemm"
	"github.com/simdkern/simdkern/internal/linalg"
	"github.com/simdkern/simdkern/internal/linalg/spectral"
	"github.com/simdkern/simdkern/kern"
)

// byEigenvalues factors any symmetric A. Where there is more than one way to
// scale it, the first that finds the greatest rank wins.
func byEigenvalues[T kern.Float](ctx context.Context, g gram[T]) (best inverse, err error) {
	a, err := g.upper(ctx)
	if err != nil {
		return best, err
	}
	candidates, err := scalings(ctx, a)
	if err != nil {
		return best, err
	}
	for i, scales := range candidates {
		inv, err := spectrum(ctx, a, scales)
		if err != nil || inv.rank == a.Rows {
			return inv, err
		}
		if i == 0 || inv.rank > best.rank {
			best = inv
		}
	}
	return best, nil
}

// spectrum returns the spectral form for the upper triangle a under the given scales.
func spectrum(ctx context.Context, a kern.Matrix[float64], scales []float64) (inverse, error) {
	inv := inverse{scales: scales, weakest: 1}
	scaled, err := copied(ctx, a)
	if err == nil {
		err = divideByScales(ctx, scaled, scales)
	}
	if err != nil {
		return inv, err
	}
	largest, err := largestEntry(ctx, scaled)
	if err != nil {
		return inv, err
	}
	values, vectors := make([]float64, a.Rows), linalg.Matrix{Strided: strided(scaled)}
	if err := (spectral.Eigen{A: vectors.Strided, Half: gemm.Upper, Values: values, Vectors: vectors}).Run(ctx); err != nil {
		return inv, err
	}
	// Every eigenvalue has the rounding error of the greatest.
	negligible := cutoff * asm.LargestAbs(values)
	for j, value := range values {
		if math.Abs(value) <= negligible {
			continue
		}
		copy(scaled.Row(inv.rank), scaled.Row(j))
		inv.values, inv.weakest = append(inv.values, value), min(inv.weakest, math.Abs(value)/largest)
		if inv.rank++; value < 0 {
			inv.negative++
		}
	}
	inv.vectors = scaled.Slice(0, inv.rank, 0, a.Rows)
	return inv, ctx.Err()
}
