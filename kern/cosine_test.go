package kern_test

import (
	"math"
	"testing"

	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/internal/oracle"
	"github.com/simdkern/simdkern/internal/precision"
	"github.com/simdkern/simdkern/kern"
)

func TestCosinesAtEveryScale(t *testing.T) {
	backends.Both(t, testCosinesAtEveryScale[float64], testCosinesAtEveryScale[float32])
}

// The points are one vector times each power of two that fits, after a zero vector.
func testCosinesAtEveryScale[T kern.Float](t *testing.T) {
	limits := precision.Of[T]()
	for _, features := range []int{3, 19} {
		vector, data := make([]float64, features), make([]T, features)
		for l := range vector {
			vector[l] = float64(1021 - 333*l%1500)
		}
		for scale := limits.Smallest(); scale < limits.Largest/1024; scale *= 2 {
			for _, v := range vector {
				data = append(data, T(v*scale))
			}
		}
		y := kern.View(len(data)/features, features, data)
		for _, queries := range []int{1, 5} {
			x := kern.View(queries, features, oracle.Normal[T](1, queries*features))
			got := kern.Pairwise(kern.Cosine(), x, y).Matrix()
			for i := range queries {
				query := widened(x.Row(i))
				want := oracle.Dot(query, vector) / math.Sqrt(oracle.Dot(query, query)*oracle.Dot(vector, vector))
				for j, cosine := range got.Row(i) {
					if j == 0 && cosine != 0 || j > 0 && !closeTo(cosine, want, 3) {
						t.Fatalf("the cosine with %v is %v, want %v", y.Row(j), cosine, want)
					}
				}
			}
		}
	}
}
