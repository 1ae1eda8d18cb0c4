// Knn labels each handwritten digit by a vote of its nearest neighbours among the others.
package main

import (
	"fmt"

	"github.com/simdkern/simdkern/internal/digits"
	"github.com/simdkern/simdkern/kern"
)

const classes = 10

func main() {
	pixels, labels := digits.Load[float32]()
	x := kern.View(digits.Count, digits.Features, pixels)

	// OffDiagonal leaves each point out of its own search. The neighbours come
	// nearest first, so one search serves every smaller k.
	nearest := kern.Gram(kern.SqDist(), x).OffDiagonal().Smallest(5)
	for _, k := range []int{1, 3, 5} {
		right := 0
		for i, label := range labels {
			if index, _ := nearest.Row(i); vote(index[:k], labels) == label {
				right++
			}
		}
		fmt.Printf("k = %d: %d of %d right\n", k, right, x.Rows)
	}

	// Whole-number pixels give exact distances, even in float32, so ties are real.
	tied := 0
	for i := range x.Rows {
		if _, distance := nearest.Row(i); distance[0] == distance[1] {
			tied++
		}
	}
	fmt.Printf("%d points have a tie for nearest\n", tied)
}

// vote returns the commonest label among the neighbours: of several, the first to reach that count.
func vote(neighbours, labels []int) (winner int) {
	var votes [classes]int
	for _, j := range neighbours {
		if votes[labels[j]]++; votes[labels[j]] > votes[winner] {
			winner = labels[j]
		}
	}
	return winner
}
