package nystrom_test

import (
	"context"
	"fmt"
	"log"

	"github.com/simdkern/simdkern/f64"
	"github.com/simdkern/simdkern/kern"
	"github.com/simdkern/simdkern/nystrom"
)

func Example() {
	x := kern.New[float64](1000, 1)
	for i := range x.Rows {
		x.Set(i, 0, float64(i)/100)
	}
	k := kern.RBF(0.5)
	f, err := nystrom.New(context.Background(), k, x, nystrom.Options{Size: 25, Sampler: nystrom.PivotedCholesky})
	if err != nil {
		log.Fatal(err)
	}

	// The features of new points have the kernel as their dot product.
	y := kern.FromRows([][]float64{{3.141}, {4.669}})
	features, err := f.Features(y)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d features\n", f.Rank())
	fmt.Printf("approximate %.4f\n", f64.Dot(features.Row(0), features.Row(1)))
	fmt.Printf("exact       %.4f\n", kern.Eval(k, y.Row(0), y.Row(1)))
	// Output:
	// 25 features
	// approximate 0.3112
	// exact       0.3112
}
