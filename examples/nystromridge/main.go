// Nystromridge fits kernel ridge regression to 200,000 points, whose Gram
// matrix would take 320 GB, as a linear model on Nyström features.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/simdkern/simdkern/f64"
	"github.com/simdkern/simdkern/gonumx"
	"github.com/simdkern/simdkern/kern"
	"github.com/simdkern/simdkern/nystrom"
)

const (
	noise  = 1.0  // the standard deviation of the training targets about the truth
	lambda = 1e-4 // the ridge penalty
	batch  = 4096 // points whose features are in memory at once
)

func main() {
	gonumx.Use()
	const points, landmarks = 200_000, 500
	start := time.Now()
	rms, err := trial(context.Background(), points, landmarks)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d points with noise %g, %d landmarks, %.2f s\n", points, noise, landmarks, time.Since(start).Seconds())
	fmt.Printf("root mean square error on new points: %.3f\n", rms)
}

// trial trains on noisy points, and returns the error against the truth at new ones.
func trial(ctx context.Context, points, landmarks int) (float64, error) {
	random := rand.New(rand.NewPCG(1, 2))
	x, y := friedman(random, points, noise)
	f, err := nystrom.New(ctx, kern.RBF(0.5), x, nystrom.Options{Size: landmarks})
	if err != nil {
		return 0, err
	}
	weights, err := fit(ctx, f, x, y)
	if err != nil {
		return 0, err
	}

	test, truth := friedman(random, 2000, 0)
	z, err := f.Features(test)
	if err != nil {
		return 0, err
	}
	var predicted mat.VecDense
	predicted.MulVec(gonumx.Dense(z), weights)
	return f64.Dist(predicted.RawVector().Data, truth) / math.Sqrt(float64(len(truth))), nil
}

// fit solves (ZᵀZ + λI)·weights = Zᵀy, where Z is the features of x.
func fit(ctx context.Context, f *nystrom.Factor[float64], x kern.Matrix[float64], y []float64) (*mat.VecDense, error) {
	r := f.Rank()
	zz, zy, buffer := mat.NewSymDense(r, nil), make([]float64, r), kern.New[float64](batch, r)
	for i := range r {
		zz.SetSym(i, i, lambda)
	}
	for start := 0; start < x.Rows; start += batch {
		end := min(start+batch, x.Rows)
		z := buffer.Slice(0, end-start, 0, r)
		if err := f.FeaturesInto(ctx, z, x.Slice(start, end, 0, x.Cols)); err != nil {
			return nil, err
		}
		zz.SymRankK(zz, 1, gonumx.Dense(z).T())
		f64.Gemv(true, z.Rows, z.Cols, 1, z.Data, z.Stride, y[start:end], 1, zy)
	}
	var cholesky mat.Cholesky
	if !cholesky.Factorize(zz) {
		return nil, errors.New("the matrix ZᵀZ + λI is not positive definite")
	}
	var weights mat.VecDense
	return &weights, cholesky.SolveVecTo(&weights, mat.NewVecDense(r, zy))
}

// friedman draws from Friedman's first regression problem (1991), whose targets
// have a standard deviation of about 4.9.
func friedman(random *rand.Rand, n int, sigma float64) (x kern.Matrix[float64], y []float64) {
	x, y = kern.New[float64](n, 5), make([]float64, n)
	for i := range n {
		p := x.Row(i)
		for j := range p {
			p[j] = random.Float64()
		}
		y[i] = 10*math.Sin(math.Pi*p[0]*p[1]) + 20*(p[2]-0.5)*(p[2]-0.5) + 10*p[3] + 5*p[4] + sigma*random.NormFloat64()
	}
	return x, y
}
