package main

import (
	"slices"
	"testing"

	"github.com/simdkern/simdkern/kern"
)

// The sum is scikit-learn's, from the same start.
func Example() {
	main()
	// Output:
	// 10 clusters after 13 rounds
	// sum of squared distances: 1167859.384007
}

func TestEmptyClusterStays(t *testing.T) {
	centres := kern.View(3, 1, []float64{0, 1, 100})
	lloyd(kern.View(4, 1, []float64{0, 1, 8, 10}), centres)
	if want := []float64{0.5, 9, 100}; !slices.Equal(centres.Data, want) {
		t.Errorf("the centres are %v, want %v", centres.Data, want)
	}
}
