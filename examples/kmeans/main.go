// Kmeans clusters the handwritten digits with Lloyd's algorithm.
package main

import (
	"fmt"
	"slices"

	"github.com/simdkern/simdkern/f64"
	"github.com/simdkern/simdkern/internal/digits"
	"github.com/simdkern/simdkern/kern"
)

func main() {
	pixels, _ := digits.Load[float64]()
	x := kern.View(digits.Count, digits.Features, pixels)
	centres := x.Slice(0, 10, 0, x.Cols).Clone()
	nearest, rounds := lloyd(x, centres)
	fmt.Printf("%d clusters after %d rounds\n", centres.Rows, rounds)
	fmt.Printf("sum of squared distances: %.6f\n", f64.Sum(nearest.Value))
}

// lloyd moves the centres until no point changes its cluster. It returns each
// point's centre, and its squared distance from there.
func lloyd(x, centres kern.Matrix[float64]) (nearest kern.Neighbors[float64], rounds int) {
	for {
		// The distances are reduced as they are computed, so no n×k matrix is stored.
		next := kern.Pairwise(kern.SqDist(), x, centres).Smallest(1)
		if slices.Equal(next.Index, nearest.Index) {
			return next, rounds
		}
		nearest, rounds = next, rounds+1
		moveToMeans(centres, x, nearest.Index)
	}
}

// moveToMeans puts each centre at the mean of its points. One without any stays where it is.
func moveToMeans(centres, x kern.Matrix[float64], cluster []int) {
	sums, counts := kern.New[float64](centres.Dims()), make([]int, centres.Rows)
	for i, c := range cluster {
		f64.Axpy(1, x.Row(i), sums.Row(c))
		counts[c]++
	}
	for c, count := range counts {
		if count > 0 {
			f64.Scale(1/float64(count), sums.Row(c))
			copy(centres.Row(c), sums.Row(c))
		}
	}
}
