package kern_test

import (
	"math"
	"sync/atomic"
	"testing"

	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/internal/oracle"
	"github.com/simdkern/simdkern/internal/tune"
	"github.com/simdkern/simdkern/kern"
)

// withShortSpans lets a few hundred points use each block twice, with so many numbers for the rounds that run at once.
func withShortSpans(t *testing.T, mergeLimit int) {
	table, symmetric := tune.Active, tune.Active.Symmetric
	t.Cleanup(func() { tune.Active, tune.Active.Symmetric = table, symmetric })
	tune.Active.Symmetric.ShortSpan, tune.Active.Symmetric.ColumnCycles, tune.Active.Pairs.MergeLimit, tune.Active.Grain = 1, 0, mergeLimit, 100
}

func TestGramProduct(t *testing.T) {
	withShortSpans(t, 1000)
	backends.Both(t, testGramProduct[float64], testGramProduct[float32])
}

// Whole numbers make every sum exact, so the result is that of the plain loop in any order.
func testGramProduct[T kern.Float](t *testing.T) {
	kinds := storageKinds
	if testing.Short() {
		kinds = 2
	}
	for kind := range kinds {
		n, cols, offDiagonal := 201+37*kind, 1+kind%4, kind%3 == 1
		x, v, got := lattice[T](uint64(kind), n, 3), lattice[T](uint64(kind+1), n, cols), cloud[T](uint64(kind+2), n, cols)
		gram := kern.Gram(kern.Linear(), stored(x, kind))
		if offDiagonal {
			gram = gram.OffDiagonal()
		}
		must(t, gram.MulInto(t.Context(), got, v))
		for i := range n {
			for col := range cols {
				var want T
				for j := range n {
					if a, b := x.Row(i), x.Row(j); j != i || !offDiagonal {
						want += (a[0]*b[0] + a[1]*b[1] + a[2]*b[2]) * v.At(j, col)
					}
				}
				if got.At(i, col) != want {
					t.Fatalf("storage %d: entry (%d, %d) is %v, want %v", kind, i, col, got.At(i, col), want)
				}
			}
		}
	}
}

func TestGramProductRepeatsItsBits(t *testing.T) {
	withShortSpans(t, 1000)
	x, v := cloud[float32](0, 300, 2), oracle.Normal[float32](1, 300)
	gram := kern.Gram(kern.RBF(1), x)
	var first, again []float32
	backends.WithWorkers(1, func() { first = gram.MulVec(v) })
	backends.WithWorkers(7, func() { again = gram.MulVec(v) })
	if !oracle.SameBits(first, again) {
		t.Error("the bits depend on the workers")
	}
	x.Set(150, 1, float32(math.NaN()))
	for i, sum := range gram.MulVec(v) {
		if !math.IsNaN(float64(sum)) {
			t.Fatalf("a NaN did not reach row %d", i)
		}
	}
}

func TestGramProductTakesEachPairAboutOnce(t *testing.T) {
	withShortSpans(t, 1)
	const n = 400
	var calls atomic.Int64
	counted := kern.Func(func(_, _ []float64) float64 { calls.Add(1); return 1 }, kern.Properties{})
	kern.Gram(counted, cloud[float64](0, n, 1)).MulVec(make([]float64, n))
	if calls.Load() > 0.6*n*n {
		t.Errorf("%d calls for %d points", calls.Load(), n)
	}
}
