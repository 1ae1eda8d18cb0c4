// Sinkhorn moves a blob of points onto a ring by entropic optimal transport.
// It works with logarithms, so nothing underflows, and it never stores the plan.
package main

import (
	"errors"
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"github.com/simdkern/simdkern/f64"
	"github.com/simdkern/simdkern/kern"
)

func main() {
	const n, epsilon = 1000, 0.05
	random := rand.New(rand.NewPCG(1, 2))
	blob, ring := kern.New[float64](n, 2), kern.New[float64](n, 2)
	for i := range n {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / n)
		copy(ring.Row(i), []float64{2 * cos, 2 * sin})
		copy(blob.Row(i), []float64{random.NormFloat64() / 2, random.NormFloat64() / 2})
	}
	score := kern.SqDist().Scaled(-1 / epsilon)
	_, v, err := potentials(score, blob, ring)
	if err != nil {
		log.Fatal(err)
	}
	// A row of the plan, divided by its sum, is a softmax. So this is the mean of where each point is sent.
	moved := kern.Pairwise(score, blob, ring).Bias(v).SoftmaxMul(ring)
	for i := range 5 {
		fmt.Printf("%+.2f goes to %+.2f\n", blob.Row(i), moved.Row(i))
	}
}

// potentials returns the u and v for which the plan exp(score(xᵢ, yⱼ) + uᵢ + vⱼ)
// takes an equal share from each point of x, and brings an equal share to each point of y.
func potentials(score kern.Kernel, x, y kern.Matrix[float64]) (u, v []float64, err error) {
	const limit, tolerance = 10_000, 1e-6
	v = make([]float64, y.Rows)
	for range limit {
		previous := v
		u = balanced(kern.Pairwise(score, x, y).Bias(v))
		v = balanced(kern.Pairwise(score, y, x).Bias(u))
		if f64.Dist(v, previous) <= tolerance {
			return u, v, nil
		}
	}
	return nil, nil, errors.New("the potentials did not converge; try a larger epsilon")
}

// balanced returns what to add to each of the n rows so that its exponentials add up to 1/n.
func balanced(scores kern.Pairs[float64]) []float64 {
	shifts := scores.LogSumExp()
	for i, sum := range shifts {
		shifts[i] = -math.Log(float64(len(shifts))) - sum
	}
	return shifts
}
