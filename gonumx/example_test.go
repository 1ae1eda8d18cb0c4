package gonumx_test

import (
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/simdkern/simdkern/gonumx"
	"github.com/simdkern/simdkern/kern"
)

// Gonum solves a system whose matrices belong to simdkern.
func Example() {
	gonumx.Use()

	k := kern.FromRows([][]float64{{4, 2}, {2, 3}})
	var cholesky mat.Cholesky
	if !cholesky.Factorize(gonumx.Sym(k)) {
		log.Fatal("not positive definite")
	}
	y, weights := kern.View(2, 1, []float64{8, 8}), kern.New[float64](2, 1)
	if err := cholesky.SolveTo(gonumx.Dense(weights), gonumx.Dense(y)); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.3f\n", weights.Data)
	// Output: [1.000 2.000]
}
