package f64_test

import (
	"fmt"

	"github.com/simdkern/simdkern/f64"
)

func ExampleDot() {
	fmt.Println(f64.Dot([]float64{1, 2, 3}, []float64{4, 5, 6}))
	// Output: 32
}

func ExampleAxpy() {
	y := []float64{10, 20, 30}
	f64.Axpy(2, []float64{1, 2, 3}, y)
	fmt.Println(y)
	// Output: [12 24 36]
}

func ExampleCosine() {
	fmt.Println(f64.Cosine([]float64{3, 4}, []float64{1, 0}), f64.Cosine([]float64{3, 4}, []float64{0, 0}))
	// Output: 0.6 0
}

func ExampleExp() {
	x := []float64{0, 1, -1000}
	f64.Exp(x, x)
	fmt.Printf("%.5g\n", x)
	// Output: [1 2.7183 0]
}

func ExampleArgMax() {
	fmt.Println(f64.ArgMax([]float64{1, 7, 3, 7}), f64.ArgMax(nil))
	// Output: 1 -1
}

func ExampleSoftmax() {
	scores := []float64{1000, 1001, 1000}
	p := make([]float64, len(scores))
	f64.Softmax(p, scores)
	fmt.Printf("%.3f %.2f\n", p, f64.LogSumExp(scores))
	// Output: [0.212 0.576 0.212] 1001.55
}

func ExampleGemv() {
	a := []float64{
		1, 2, 3,
		4, 5, 6,
	}
	y := make([]float64, 3)
	f64.Gemv(true, 2, 3, 1, a, 3, []float64{1, 10}, 0, y) // aᵀ·x
	fmt.Println(y)
	// Output: [41 52 63]
}

func ExampleGemm() {
	a := []float64{
		1, 2, 3,
		4, 5, 6,
	}
	c := make([]float64, 2*2)
	f64.Gemm(false, true, 2, 2, 3, 1, a, 3, a, 3, 0, c, 2) // a·aᵀ
	fmt.Println(c)
	// Output: [14 32 32 77]
}
