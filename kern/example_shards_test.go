package kern_test

import (
	"fmt"
	"math"

	"github.com/simdkern/simdkern/f64"
	"github.com/simdkern/simdkern/kern"
)

// A summary is what some of y's points say about one query. Its size does not
// depend on how many they are, so it is cheap to send.
type summary struct {
	best      kern.Neighbors[float64] // the largest scores
	sum       float64                 // Σ score·weight
	logSum    float64                 // log Σ exp score
	attention []float64               // Σ softmax(score)·value
}

// summarize reduces a shard whose first point is at offset in y.
func summarize(pairs kern.Pairs[float64], offset, k int, weights []float64, values kern.Matrix[float64]) summary {
	s := summary{sum: pairs.MulVec(weights)[0], logSum: pairs.LogSumExp()[0], attention: pairs.SoftmaxMul(values).Row(0)}
	s.best.MergeLargest(pairs.Largest(k), offset, k) // numbers them as in the whole of y
	return s
}

// merge returns the summary of two sets of points together.
func merge(a, b summary, k int) summary {
	both := summary{
		sum:       a.sum + b.sum,
		logSum:    f64.LogSumExp([]float64{a.logSum, b.logSum}),
		attention: make([]float64, len(a.attention)),
	}
	for _, part := range []summary{a, b} {
		both.best.MergeLargest(part.best, 0, k)
		if !math.IsInf(part.logSum, -1) { // an empty shard has no weight, and its softmax is NaN
			f64.Axpy(math.Exp(part.logSum-both.logSum), part.attention, both.attention)
		}
	}
	return both
}

// Reductions over shards of y, which could lie on different machines, merge
// into the reductions over all of it.
func Example_shards() {
	const k = 3
	query := kern.FromRows([][]float64{{1, 0.5}})
	y := kern.FromRows([][]float64{{1, 0}, {0, 4}, {-1, 1}, {3, 0}, {2, 0}})
	weights := []float64{1, -1, 2, 0.5, 1}
	values := kern.FromRows([][]float64{{1, 10}, {2, 20}, {3, 30}, {4, 40}, {5, 50}})
	shard := func(start, end int) summary {
		pairs := kern.Pairwise(kern.Linear(), query, y.Slice(start, end, 0, y.Cols))
		return summarize(pairs, start, k, weights[start:end], values.Slice(start, end, 0, values.Cols))
	}

	merged := merge(merge(shard(0, 2), shard(2, 2), k), shard(2, 5), k)
	for _, s := range []summary{merged, shard(0, 5)} {
		fmt.Printf("%v %v %v %.6f %.6f\n", s.best.Index, s.best.Value, s.sum, s.logSum, s.attention)
	}
	// Output:
	// [3 1 4] [3 2 2] 1.5 3.642533 [3.577086 35.770861]
	// [3 1 4] [3 2 2] 1.5 3.642533 [3.577086 35.770861]
}
