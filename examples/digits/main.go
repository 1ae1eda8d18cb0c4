// Digits computes the squared-distance and RBF matrices of 1,797 handwritten
// digits, checks them against plain Go loops, and compares the times.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"time"

	"github.com/simdkern/simdkern"
	"github.com/simdkern/simdkern/internal/digits"
	"github.com/simdkern/simdkern/kern"
)

func main() {
	pixels, _ := digits.Load[float64]()
	if err := run(os.Stdout, kern.View(digits.Count, digits.Features, pixels)); err != nil {
		log.Fatal(err)
	}
}

const gamma = 0.001

func run(w io.Writer, x kern.Matrix[float64]) error {
	fmt.Fprintf(w, "%d points of %d features, back end %s\n", x.Rows, x.Cols, simdkern.Backend())
	if err := compare(w, x, kern.SqDist(), sqDist); err != nil {
		return err
	}
	return compare(w, x, kern.RBF(gamma), func(a, b []float64) float64 { return math.Exp(-gamma * sqDist(a, b)) })
}

// compare computes the matrix of x against itself with a kernel and with its plain equivalent.
func compare(w io.Writer, x kern.Matrix[float64], k kern.Kernel, plain func(a, b []float64) float64) error {
	got, want := kern.New[float64](x.Rows, x.Rows), kern.New[float64](x.Rows, x.Rows)
	var err error
	fast := bestOf(10, func() { err = kern.Pairwise(k, x, x).MatrixInto(context.Background(), got) })
	if err != nil {
		return err
	}
	slow := bestOf(3, func() {
		for i := range x.Rows {
			for j := range x.Rows {
				want.Set(i, j, plain(x.Row(i), x.Row(j)))
			}
		}
	})

	sum := 0.0
	for i, v := range want.Data {
		if !(math.Abs(got.Data[i]-v) <= 1e-12*v) {
			return fmt.Errorf("%v: entry (%d, %d) is %v, but plain Go gives %v", k, i/x.Rows, i%x.Rows, got.Data[i], v)
		}
		sum += got.Data[i]
	}
	_, err = fmt.Fprintf(w, "%-10v  simdkern %6.2f ms   plain Go %6.1f ms   %5.1f× as fast   all entries agree, sum %.10g\n",
		k, 1000*fast.Seconds(), 1000*slow.Seconds(), slow.Seconds()/fast.Seconds(), sum)
	return err
}

func sqDist(a, b []float64) (sum float64) {
	for i, v := range a {
		d := v - b[i]
		sum += d * d
	}
	return sum
}

func bestOf(runs int, f func()) time.Duration {
	best := time.Duration(math.MaxInt64)
	for range runs {
		start := time.Now()
		f()
		best = min(best, time.Since(start))
	}
	return best
}
