package points

import (
	"math"
	"slices"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/tune"
)

// fewFeatures is the number up to which points are taken to spread in every direction.
const fewFeatures = 4

// Dimension estimates in how many directions some points spread out, near one another: 1 for points on a curve.
//
// In d directions, the number of neighbours within r grows as r to the d. This is the
// maximum-likelihood estimate of d from the nearest few, in a sample, of a few points.
// Clusters that lie far apart count as the directions in which a tree would meet as many points as one holds.
func (s *Set[T]) Dimension(at dense.Places) float64 {
	const queries, neighbours, largest, apart = 16, 8, 2048, 3
	if s.P <= fewFeatures || at.Len() < 4*neighbours {
		return float64(s.P)
	}
	arena := scratch.Get()
	defer arena.Free()
	sample := scratch.Matrix[T](arena, min(at.Len()/2, largest), s.P)
	distances := scratch.Take[T](arena, min(at.Len()/2, largest))
	for draw := range distances {
		s.CopyFeatures(sample.Row(draw, s.P), at.At(dense.Drawn(draw, at.Len())), 0)
	}
	logs, count, near := 0.0, 0.0, 0.0
	for query := range queries {
		asm.Scan(asm.SquaredDifference, distances, sample.Row(query, s.P), sample, nil)
		nearest := leastPositive(distances, scratch.Filled(arena, neighbours, T(math.Inf(1))))
		for _, d := range distances {
			if !(d > apart*apart*nearest[neighbours-1]) {
				near++
			}
		}
		for _, d := range nearest[:neighbours-1] {
			if log := math.Log(float64(nearest[neighbours-1])/float64(d)) / 2; log < math.Inf(1) {
				logs, count = logs+log, count+1
			}
		}
	}
	if logs == 0 {
		return float64(s.P)
	}
	return min(count/logs, float64(s.P), tune.Active.Tree.DimensionOfCluster(near/float64(queries*len(distances))*float64(at.Len())))
}

// leastPositive puts the positive values in a sorted list, as far as they beat its entries.
func leastPositive[T asm.Float](values, list []T) []T {
	for _, v := range values {
		if v < list[len(list)-1] && v > 0 {
			at, _ := slices.BinarySearch(list, v)
			copy(list[at+1:], list[at:])
			list[at] = v
		}
	}
	return list
}
