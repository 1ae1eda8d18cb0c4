package kern_test

import (
	"fmt"
	"testing"

	"github.com/simdkern/simdkern/internal/oracle"
	"github.com/simdkern/simdkern/kern"
)

func BenchmarkKernels(b *testing.B) {
	b.Run("f64", benchmarkKernels[float64])
	b.Run("f32", benchmarkKernels[float32])
}

func benchmarkKernels[T kern.Float](b *testing.B) {
	const n = 4000
	dst := kern.New[T](n, n)
	for _, p := range []int{3, 32} {
		x, y, g := kern.View(n, p, oracle.Normal[T](1, n*p)), kern.View(n, p, oracle.Normal[T](2, n*p)), 1/float64(p)
		for _, c := range []struct {
			name   string
			kernel kern.Kernel
		}{
			{"Linear", kern.Linear()},
			{"RBF", kern.RBF(g)},
			{"Laplacian", kern.Laplacian(g)},
			{"Polynomial", kern.Polynomial(g, 1, 3)},
			{"Sigmoid", kern.Sigmoid(g, 1)},
			{"Gamma", kern.GammaExponential(g, 0.7)},
			{"ClosedMatern", kern.Matern(2.5, 3)},
			{"Matern", kern.Matern(1.2, 3)},
			{"Sum", kern.RBF(g).Scaled(2).Plus(kern.RationalQuadratic(g, 1))},
		} {
			b.Run(fmt.Sprintf("p%d/%s", p, c.name), func(b *testing.B) {
				for b.Loop() {
					if err := kern.Pairwise(c.kernel, x, y).MatrixInto(b.Context(), dst); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
