package kern_test

import (
	"fmt"
	"math"

	"github.com/simdkern/simdkern/kern"
)

func ExampleRBF() {
	x := kern.FromRows([][]float64{{0, 0}, {3, 4}, {1, 1}})
	c := kern.FromRows([][]float64{{0, 0}, {3, 0}})
	k := kern.Pairwise(kern.RBF(0.5), x, c).Matrix()
	for i := range k.Rows {
		fmt.Printf("%.6f\n", k.Row(i))
	}
	// Output:
	// [1.000000 0.011109]
	// [0.000004 0.000335]
	// [0.367879 0.082085]
}

func ExampleLinear() {
	x := kern.FromRows([][]float64{{0, 0}, {3, 4}, {1, 1}})
	c := kern.FromRows([][]float64{{0, 0}, {3, 0}})
	fmt.Println(kern.Pairwise(kern.Linear(), x, c).Matrix())
	// Output:
	// [0 0]
	// [0 9]
	// [0 3]
}

func ExamplePolynomial() {
	x := kern.FromRows([][]float64{{0, 0}, {3, 4}, {1, 1}})
	c := kern.FromRows([][]float64{{0, 0}, {3, 0}})
	fmt.Println(kern.Pairwise(kern.Polynomial(1, 1, 2), x, c).Matrix())
	// Output:
	// [1   1]
	// [1 100]
	// [1  16]
}

func ExampleLaplacian() {
	x := kern.FromRows([][]float64{{0, 0}, {3, 4}, {1, 1}})
	c := kern.FromRows([][]float64{{0, 0}, {3, 0}})
	k := kern.Pairwise(kern.Laplacian(1), x, c).Matrix()
	for i := range k.Rows {
		fmt.Printf("%.6f\n", k.Row(i))
	}
	// Output:
	// [1.000000 0.049787]
	// [0.006738 0.018316]
	// [0.243117 0.106878]
}

func ExampleKernel_Plus() {
	k := kern.Matern(2.5, 1).WithLengthScales([]float64{2, 10}).Scaled(4).Plus(kern.Linear())
	fmt.Println(k)
	fmt.Println(k.IsMercer(), k.IsStationary())
	fmt.Println(kern.Eval(k, []float64{1, 2}, []float64{1, 2}))
	// Output:
	// Matern(2.5, 1).WithLengthScales({2, 10}).Scaled(4).Plus(Linear())
	// true false
	// 9
}

// The angle between two vectors is a function of their cosine.
func ExampleKernel_Map() {
	degrees := kern.Cosine().Map(func(values []float64) {
		for i, v := range values {
			values[i] = math.Acos(v) * 180 / math.Pi
		}
	}, kern.Properties{NegDef: true})
	fmt.Printf("%.1f\n", kern.Eval(degrees, []float32{1, 0}, []float32{3, 3}))
	// Output: 45.0
}

// The overlap of two histograms is a Mercer kernel.
func ExampleFunc() {
	overlap := kern.Func(func(x, y []float64) (sum float64) {
		for i := range x {
			sum += min(x[i], y[i])
		}
		return sum
	}, kern.Properties{Mercer: true})
	fmt.Println(kern.Gram(overlap, kern.FromRows([][]float64{{3, 1, 0}, {1, 1, 2}})).Matrix())
	// Output:
	// [4 2]
	// [2 4]
}
