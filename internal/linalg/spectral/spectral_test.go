package spectral_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync/atomic"
	"testing"

	"gonum.org/v1/gonum/lapack/gonum"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/internal/gemm"
	"github.com/simdkern/simdkern/internal/linalg"
	"github.com/simdkern/simdkern/internal/linalg/spectral"
	"github.com/simdkern/simdkern/internal/oracle"
)

// Package gonumx tests accuracy on hard matrices, through LAPACK's interface.

func matrix(data []float64, cols int) linalg.Matrix {
	return linalg.Matrix{Strided: asm.Strided[float64]{Data: data, Stride: cols}}
}

func dqds(d, e []float64) bool {
	return gonum.Implementation{}.Dlasq1(len(d), d, e, make([]float64, 4*len(d))) == 0
}

// The matrix min(i, j) is LLᵀ, where L has ones on and below its diagonal, and both have known spectra.
func TestKnownSpectra(t *testing.T) {
	n := 517
	if testing.Short() {
		n = 45
	}
	backends.Each(t, func(t *testing.T) {
		a, l, v := make([]float64, n*n), make([]float64, n*n), make([]float64, n*n)
		for i := range n {
			for j := range i + 1 {
				a[i*n+j], l[i*n+j] = float64(j+1), 1
			}
		}
		eigen := spectral.Eigen{A: matrix(a, n).Strided, Half: gemm.Lower, Values: make([]float64, n), Vectors: matrix(a, n)}
		svd := spectral.SVD{A: matrix(l, n).Strided, M: n, N: n, Values: make([]float64, n), Iterate: dqds}
		svd.Left = spectral.Vectors{Matrix: matrix(v, n), Count: n}
		if err := errors.Join(eigen.Run(t.Context()), svd.Run(t.Context())); err != nil {
			t.Fatal(err)
		}
		for k := range n {
			angle := math.Pi * float64(2*k+1) / float64(2*n+1)
			want := 1 / (2 * math.Sin(angle/2))
			value, singular := eigen.Values[n-1-k], svd.Values[k]
			if !(math.Abs(value-want*want) <= 1e-14*eigen.Values[n-1] && math.Abs(singular-want) <= 1e-14*svd.Values[0]) {
				t.Fatalf("value %d is %v and %v, want %v and %v", k, value, singular, want*want, want)
			}
			for _, vector := range [][]float64{a[(n-1-k)*n:][:n], v[k*n:][:n]} {
				cosine := 0.0
				for i, entry := range vector {
					cosine += entry * math.Sin(float64(i+1)*angle) * 2 / math.Sqrt(float64(2*n+1))
				}
				if !(math.Abs(math.Abs(cosine)-1) <= 1e-12) {
					t.Fatalf("vector %d has a cosine of %v with the true one", k, cosine)
				}
			}
		}
	})
}

// A countdown is a context that ends after it has been asked so many times.
type countdown struct {
	context.Context
	left atomic.Int64
}

func (c *countdown) Err() error {
	if c.left.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

// Wherever a call is cancelled, it says so or has finished.
func TestCancellation(t *testing.T) {
	const n = 21
	eigen := func(grading float64) func(context.Context) ([]float64, error) {
		return func(ctx context.Context) ([]float64, error) {
			a, values := oracle.Normal[float64](1, n*n), make([]float64, n)
			for i := range a {
				a[i] *= math.Pow(grading, float64(i/n+i%n))
			}
			err := spectral.Eigen{A: matrix(a, n).Strided, Half: gemm.Upper, Values: values, Vectors: matrix(a, n)}.Run(ctx)
			return append(a, values...), err
		}
	}
	svd := func(ctx context.Context) ([]float64, error) {
		u, v, values := make([]float64, 2*n*n), make([]float64, n*n), make([]float64, n)
		err := spectral.SVD{
			A: matrix(oracle.Normal[float64](1, 2*n*n), n).Strided, M: 2 * n, N: n, Values: values, Iterate: dqds,
			Left: spectral.Vectors{Matrix: matrix(u, n).T(), Count: n}, Right: spectral.Vectors{Matrix: matrix(v, n), Count: n},
		}.Run(ctx)
		return slices.Concat(u, v, values), err
	}
	for name, call := range map[string]func(context.Context) ([]float64, error){"eigen": eigen(1), "graded": eigen(2), "svd": svd} {
		want, _ := call(t.Context())
		for looks := int64(0); ; looks++ {
			if testing.Short() {
				looks += looks / 4
			}
			ctx := &countdown{Context: t.Context()}
			ctx.left.Store(looks)
			got, err := call(ctx)
			if !errors.Is(err, context.Canceled) && (err != nil || looks < 5*n || !slices.Equal(got, want)) {
				t.Fatalf("%s, cancelled after %d looks: the error is %v", name, looks, err)
			}
			if ctx.left.Load() >= 0 {
				break
			}
		}
	}
}
