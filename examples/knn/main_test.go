package main

import "testing"

// The first and last lines are SciPy's.
func Example() {
	main()
	// Output:
	// k = 1: 1776 of 1797 right
	// k = 3: 1777 of 1797 right
	// k = 5: 1775 of 1797 right
	// 18 points have a tie for nearest
}

func TestVote(t *testing.T) {
	labels := []int{7, 0, 0, 7, 3}
	for k, want := range []int{7, 7, 0, 0, 0} {
		if got := vote([]int{0, 1, 2, 3, 4}[:k+1], labels); got != want {
			t.Errorf("the first %d of %v voted for %d, want %d", k+1, labels, got, want)
		}
	}
}
