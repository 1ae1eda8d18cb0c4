package kern_test

import (
	"context"
	"fmt"
	"math"
	"sync/atomic"

	"github.com/simdkern/simdkern/kern"
)

// The distances from three points to two centres, and each point's nearest centre.
func ExamplePairwise() {
	x := kern.FromRows([][]float64{{0, 0}, {3, 4}, {1, 1}})
	c := kern.FromRows([][]float64{{0, 0}, {3, 0}})
	d := kern.Pairwise(kern.Dist(), x, c).Matrix()
	nearest := kern.MinMask(nil, d)
	fmt.Println(d)
	fmt.Println(nearest)
	fmt.Printf("%.6g\n", kern.RowMarked(nil, d, nearest))
	// Output:
	// [      0       3]
	// [      5       4]
	// [1.41421 2.23607]
	// [1 0]
	// [0 1]
	// [1 0]
	// [0 4 1.41421]
}

// Distances stay accurate far from the origin, as between these timestamps.
func ExampleGram() {
	times := kern.View(3, 1, []float64{1.7e9, 1.7e9 + 1, 1.7e9 + 3})
	fmt.Println(kern.Gram(kern.SqDist(), times).Matrix())
	// Output:
	// [0 1 9]
	// [1 0 4]
	// [9 4 0]
}

// Zeros in the shape of another matrix.
func ExampleNew() {
	a := kern.FromRows([][]float64{{5, 6}})
	fmt.Println(kern.New[float64](a.Dims()))
	// Output: [0 0]
}

func ExamplePairs_Smallest() {
	queries := kern.FromRows([][]float64{{0, 0}, {6, 5}})
	points := kern.FromRows([][]float64{{6, 8}, {0, 1}, {2, 5}, {1, 0}})
	nearest := kern.Pairwise(kern.Dist(), queries, points).Smallest(2)
	for i := range queries.Rows {
		fmt.Println(nearest.Row(i))
	}
	// Output:
	// [1 3] [1 1]
	// [0 2] [3 4]
}

// The points within a distance of 2.
func ExamplePairs_AtMost() {
	queries := kern.View(3, 1, []float64{0, 5, 10})
	points := kern.View(4, 1, []float64{2, 9, -1, 0.5})
	within := kern.Pairwise(kern.Dist(), queries, points).AtMost(2)
	for i := range queries.Rows {
		fmt.Println(within.Row(i))
	}
	// Output:
	// [0 2 3] [2 1 0.5]
	// [] []
	// [1] [1]
}

// A kernel machine predicts Σⱼ αⱼ·k(x, supportⱼ).
func ExamplePairs_MulVec() {
	support, alpha := kern.View(2, 1, []float64{0, 2}), []float64{1, -1}
	x := kern.View(3, 1, []float64{0, 0.5, 2})
	fmt.Printf("%.4f\n", kern.Pairwise(kern.RBF(0.5), x, support).MulVec(alpha))
	// Output: [0.8647 0.5578 -0.8647]
}

// Scaled dot-product attention.
func ExamplePairs_SoftmaxMul() {
	queries := kern.FromRows([][]float32{{0, 0}, {1000, 0}})
	keys := kern.FromRows([][]float32{{1, 0}, {0, 1}})
	values := kern.FromRows([][]float32{{10, 20}, {30, 40}})
	score := kern.Linear().Scaled(1 / math.Sqrt(float64(keys.Cols)))
	fmt.Println(kern.Pairwise(score, queries, keys).SoftmaxMul(values))
	// Output:
	// [20 30]
	// [10 20]
}

// The log of an RBF density stays finite where the density underflows.
func ExamplePairs_LogSumExp() {
	x, sample := kern.View(2, 1, []float64{0, 101}), kern.View(2, 1, []float64{-1, 1})
	fmt.Printf("%.4f\n", kern.Pairwise(kern.RBF(0.5), x, sample).MulVec([]float64{1, 1}))
	fmt.Printf("%.4f\n", kern.Pairwise(kern.SqDist().Scaled(-0.5), x, sample).LogSumExp())
	// Output:
	// [1.2131 0.0000]
	// [0.1931 -5000.0000]
}

// Each point's nearest neighbour other than itself.
func ExamplePairs_OffDiagonal() {
	x := kern.View(4, 1, []float64{0, 1, 5, 7})
	nearest := kern.Gram(kern.Dist(), x).OffDiagonal().Smallest(1)
	fmt.Println(nearest.Index, nearest.Value)
	// Output: [1 0 3 2] [1 1 2 2]
}

// A histogram of the distances, in bins of width 2.
func ExamplePairs_Blocks() {
	x := kern.View(4, 1, []float64{0, 1, 5, 7})
	var bins [4]atomic.Int64
	err := kern.Gram(kern.Dist(), x).OffDiagonal().Blocks(context.Background(), func(_, _ int, block kern.Matrix[float64]) error {
		var counts [len(bins)]int64 // calls run concurrently, so each counts by itself first
		for i := range block.Rows {
			for _, d := range block.Row(i) {
				counts[int(d/2)]++
			}
		}
		for bin, count := range counts {
			bins[bin].Add(count)
		}
		return nil
	})
	fmt.Println(bins[0].Load(), bins[1].Load(), bins[2].Load(), bins[3].Load(), err)
	// Output: 2 2 4 4 <nil>
}

// An Into form reuses its destination, and returns an error for a bad request.
func ExamplePairs_SmallestInto() {
	centres := kern.FromRows([][]float32{{0, 0}, {3, 0}})
	var nearest kern.Neighbors[float32]
	for _, request := range [][][]float32{{{3, 4}, {1, 1}}, {{1, 2, 3}}} {
		pairs := kern.Pairwise(kern.SqDist(), kern.Slices(request), centres)
		if err := pairs.SmallestInto(context.Background(), &nearest, 1); err != nil {
			fmt.Println(err)
			continue
		}
		fmt.Println(nearest.Index, nearest.Value)
	}
	// Output:
	// [1 0] [16 2]
	// kern.Pairs.SmallestInto: x is 1×3 and y is 2×2, as points by features: the features differ
}

func ExampleByCols() {
	m := kern.FromRows([][]float64{{0, 3, 6}, {0, 4, 8}}) // three points of two features
	fmt.Println(kern.Gram(kern.Dist(), kern.ByCols(m)).Matrix())
	// Output:
	// [ 0 5 10]
	// [ 5 0  5]
	// [10 5  0]
}

func ExampleSlices() {
	embeddings := [][]float32{{1, 0}, {3, 4}, {0, 2}}
	query := kern.View(1, 2, []float32{0, 1})
	best := kern.Pairwise(kern.Cosine(), query, kern.Slices(embeddings)).Largest(2)
	fmt.Printf("%v %.2f\n", best.Index, best.Value)
	// Output: [2 1] [1.00 0.80]
}

// A search among some of the points. Its results are places in the index.
func ExampleSelect() {
	prices, inStock := kern.View(5, 1, []float64{10, 20, 30, 40, 50}), []int{0, 3, 4}
	wanted := kern.View(1, 1, []float64{29})
	place := kern.Pairwise(kern.Dist(), wanted, kern.Select(prices, inStock)).Smallest(1).Index[0]
	fmt.Println(place, inStock[place])
	// Output: 1 3
}

// Pack once, and search many times.
func ExamplePack() {
	index := kern.Pack(kern.Slices([][]float32{{1, 0}, {3, 4}, {0, 2}}))
	for _, query := range [][]float32{{5, 1}, {1, 1}} {
		fmt.Println(kern.Pairwise(kern.Cosine(), kern.View(1, len(query), query), index).Largest(1).Index)
	}
	// Output:
	// [0]
	// [1]
}

// Index once, and delete by a mask.
func ExampleIndex() {
	index := kern.Index(kern.View(4, 2, []float64{0, 0, 1, 0, 0, 2, 3, 4}))
	near := kern.Pairwise(kern.Dist(), kern.View(1, 2, []float64{0, 0}), index)
	fmt.Println(near.Smallest(2))
	fmt.Println(near.Where([]bool{false, false, true, true}).Smallest(2))
	// Output:
	// {2 [0 1] [0 1]}
	// {2 [2 3] [2 5]}
}

// The log of a weighted density stays finite where the density would underflow.
func ExamplePairs_Bias() {
	y, logWeights := kern.View(2, 1, []float64{100, -100}), []float64{math.Log(0.25), math.Log(0.75)}
	fmt.Printf("%.2f\n", kern.Pairwise(kern.SqDist().Scaled(-1), kern.New[float64](1, 1), y).Bias(logWeights).LogSumExp())
	// Output: [-10000.00]
}
