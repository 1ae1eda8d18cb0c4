package kern_test

import (
	"fmt"
	"math"

	"github.com/simdkern/simdkern/kern"
)

func ExampleMinMask() {
	d := kern.FromRows([][]float64{{2, 1, 1}, {0, 5, 3}})
	fmt.Println(kern.MinMask(nil, d))
	fmt.Println(kern.RowMin(nil, d), kern.RowArgMin(nil, d))
	// Output:
	// [0 1 1]
	// [1 0 0]
	// [1 0] [1 0]
}

func ExampleMaxMask() {
	fmt.Println(kern.MaxMask(nil, kern.FromRows([][]float64{{2, 1, 1}, {0, 5, 3}})))
	// Output:
	// [1 0 0]
	// [0 1 0]
}

// Each point's distance to its nearest centre, read through a mask.
func ExampleRowMarked() {
	d := kern.FromRows([][]float64{{0, 3}, {5, 4}, {math.Sqrt(2), math.Sqrt(5)}})
	nearest := kern.MinMask(nil, d)
	fmt.Println(nearest)
	fmt.Printf("%.6g\n", kern.RowMarked(nil, d, nearest))
	// Output:
	// [1 0]
	// [0 1]
	// [1 0]
	// [0 4 1.41421]
}

func ExampleLift() {
	fmt.Println(kern.Lift(nil, []float64{1, 2}, 3))
	// Output:
	// [1 1 1]
	// [2 2 2]
}

func ExampleSoftmax() {
	z := kern.FromRows([][]float64{{0, 0, math.Log(2)}, {1000, 1000, 1000}})
	fmt.Printf("%.6g\n", kern.RowLogSumExp(nil, z))
	kern.Softmax(&z, z) // in place
	fmt.Println(z)
	// Output:
	// [1.38629 1001.1]
	// [    0.25     0.25      0.5]
	// [0.333333 0.333333 0.333333]
}

func ExampleCenter() {
	fmt.Println(kern.Center(nil, kern.FromRows([][]float64{{2, 1}, {1, 2}})))
	// Output:
	// [ 0.5 -0.5]
	// [-0.5  0.5]
}

// The linear kernel of the training points 0 and 2, whose mean is 1, and of
// the new point 5. Centred, those are −1, 1 and 4.
func ExampleCenterer() {
	train := kern.FromRows([][]float64{{0, 0}, {0, 4}})
	test := kern.FromRows([][]float64{{0, 10}})
	fmt.Println(kern.NewCenterer(train).Apply(nil, test))
	// Output: [-4 4]
}
