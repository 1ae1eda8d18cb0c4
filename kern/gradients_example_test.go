package kern_test

import (
	"fmt"

	"github.com/simdkern/simdkern/kern"
)

// With weights of 1, the gradient is that of the sum of the matrix.
func ExamplePairs_GradParams() {
	k := kern.RBF(0.5).Scaled(2)
	x, w := kern.FromRows([][]float64{{0}, {1}}), kern.FromRows([][]float64{{1, 1}, {1, 1}})
	fmt.Printf("%v: %.4f\n", k.Params(), kern.Gram(k, x).GradParams(w))
	// Output: [0.5 2]: [-2.4261 3.2131]
}

// The gradient of a distance points away from the other point.
func ExamplePairs_GradX() {
	x, origin := kern.FromRows([][]float64{{3, 4}, {0, 0}}), kern.New[float64](1, 2)
	fmt.Printf("%.2f\n", kern.Pairwise(kern.Dist(), x, origin).GradX([]float64{1}))
	// Output:
	// [0.60 0.80]
	// [0.00 0.00]
}

func ExampleKernel_WithParams() {
	k := kern.Matern(2.5, 1).WithLengthScales([]float64{2, 10}).Scaled(4)
	fmt.Println(k.Params())
	fmt.Println(k.WithParams([]float64{1, 3, 9, 5}))
	// Output:
	// [1 2 10 4]
	// Matern(2.5, 1).WithLengthScales({3, 9}).Scaled(5) <nil>
}
