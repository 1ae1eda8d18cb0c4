package nystrom_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/kern"
	"github.com/simdkern/simdkern/nystrom"
)

// A formula is a kernel beside its value in plain arithmetic.
type formula struct {
	kern.Kernel
	of func(x, y []float64) float64
}

func dot(x, y []float64) (sum float64) {
	for i, v := range x {
		sum += v * y[i]
	}
	return sum
}

func sqDist(x, y []float64) (sum float64) {
	for i, v := range x {
		sum += (v - y[i]) * (v - y[i])
	}
	return sum
}

var (
	linear        = formula{kern.Linear(), dot}
	exponentiated = formula{kern.Exponentiated(1), func(x, y []float64) float64 { return math.Exp(dot(x, y)) }}
)

func rbf(g float64) formula {
	return formula{kern.RBF(g), func(x, y []float64) float64 { return math.Exp(-g * sqDist(x, y)) }}
}

func cubic(g, r float64) formula {
	return formula{kern.Polynomial(g, r, 3), func(x, y []float64) float64 { s := g*dot(x, y) + r; return s * s * s }}
}

func (k formula) plus(c float64) formula {
	return formula{k.Plus(constant(c)), func(x, y []float64) float64 { return k.of(x, y) + c }}
}

func (k formula) unlabelled() formula { return formula{unlabelled(k.Kernel), k.of} }

func (k formula) gram(x dense) dense {
	return tabulate(x.Rows, x.Rows, func(i, j int) float64 { return k.of(x.Row(i), x.Row(j)) })
}

// within fails the test unless each entry of got is within bound·size(i, j) of want's.
func within[T kern.Float](t *testing.T, name string, got kern.Matrix[T], want dense, bound float64, size func(i, j int) float64) {
	t.Helper()
	for i := range want.Rows {
		for j, w := range want.Row(i) {
			if g := float64(got.At(i, j)); !(math.Abs(g-w) <= bound*size(i, j)) {
				t.Errorf("%s: entry (%d, %d) is %v, want %v ± %.2g", name, i, j, g, w, bound*size(i, j))
				return
			}
		}
	}
}

// ownSize returns the size of the entries of a definite matrix, by its diagonal.
func ownSize(k dense) func(i, j int) float64 {
	return func(i, j int) float64 { return math.Sqrt(k.At(i, i)) * math.Sqrt(k.At(j, j)) }
}

// reproduces checks each way to the Gram matrix of x, and judges each entry by the size of its own two points.
func reproduces[T kern.Float](t *testing.T, f *nystrom.Factor[T], k formula, x kern.Matrix[T], rank int) {
	t.Helper()
	if f.Rank() != rank {
		t.Errorf("%v has rank %d, want %d", k, f.Rank(), rank)
	}
	want, bound := k.gram(widen(x)), byPrecision[T](1e-12, 1e-5)
	within(t, fmt.Sprint(k, ": Matrix"), f.Matrix(), want, bound, ownSize(want))
	z := widen(features(t, f, x))
	within(t, fmt.Sprint(k, ": features"), dots(z, z), want, bound, ownSize(want))
	for _, j := range []int{0, x.Rows - 1} {
		v := make([]T, x.Rows)
		v[j] = 1
		within(t, fmt.Sprint(k, ": MulVec"), column(f.MulVec(v)...), want.Slice(0, x.Rows, j, j+1), bound, func(i, _ int) float64 { return ownSize(want)(i, j) })
	}
}

func TestEachLandmarkHasItsOwnScale(t *testing.T) {
	backends.Both(t, ownScale[float64], ownScale[float32])
}

func ownScale[T kern.Float](t *testing.T) {
	far := T(byPrecision[T](1e100, 1e18))
	for _, c := range []struct {
		k    formula
		x    kern.Matrix[T]
		rank int
	}{
		{cubic(1, 1), column[T](0, 0.5, 1, -1, 30), 4},
		{cubic(1, 1), column[T](1e5, 1e5, 30, 0, 0.5, 1, -1), 4},
		{cubic(1, 1), column[T](0, 0.5, 1, -1, 1e4, 1e4+1, 1e4+2, 1e4+3, 1e4+4), 4},
		{exponentiated, column[T](0, 1, 7), 3},
		{exponentiated, column[T](0, 7, 8, 9, 9), 4},
		{linear, kern.FromRows([][]T{{0, 1}, {200, 0}}), 2},
		{linear, kern.FromRows([][]T{{1, 1, 0}, {far, 0, 0}, {0, 0, 0}, {3 * far, 0, 0}, {0, 1 / far, 1 / far}}), 3},
		{rbf(1), column[T](0, 0.007), 2},
		{rbf(1), column[T](0, 1e-6), 2},
		{rbf(1).plus(1e9), column[T](0, 1, 2), 3},
	} {
		for _, k := range []formula{c.k, c.k.unlabelled()} {
			all := upTo(c.x.Rows)
			reproduces(t, fitAll(t, k.Kernel, c.x), k, c.x, c.rank)
			for _, sample := range [][]int{slices.Repeat(all, 150), append(all, make([]int, 998)...), append(slices.Repeat(all[len(all)-1:], 998), all...)} {
				reproduces(t, fit(t, k.Kernel, c.x, nystrom.Options{Sample: sample}), k, c.x, c.rank)
			}
		}
	}
}

// An outlier's products with the other points are far smaller than its features.
func TestEntriesBesideAnOutlier(t *testing.T) {
	backends.Each(t, func(t *testing.T) {
		k, x := cubic(1, 1), column[float32](0.5, 30, 0, 1, -1)
		f, want := fitAll(t, k.Kernel, x), k.gram(widen(x))
		entry := func(i, j int) float64 { return max(math.Abs(want.At(i, j)), 1) }
		within(t, "Matrix", f.Matrix(), want, 1e-6, entry)
		within(t, "MulVec", column(f.MulVec([]float32{0, 1, 0, 0, 0})...), want.Slice(0, x.Rows, 1, 2), 1e-6, func(i, _ int) float64 { return entry(i, 1) })
	})
}

// Float32 cannot hold these kernel values, but it can hold the features.
func TestFeaturesOfTinyPoints(t *testing.T) {
	backends.Each(t, func(t *testing.T) {
		x := kern.FromRows([][]float32{{3e-25, 0}, {1e-25, 2e-25}, {0, 1e-25}})
		for _, sampler := range samplers {
			z := widen(features(t, fit(t, kern.Linear(), x, nystrom.Options{Size: 2, Sampler: sampler}), x))
			nearAs[float32](t, "features", dots(z, z), linear.gram(widen(x)), 4)
		}
	})
}

func TestLargeSamplesKeepTheirRank(t *testing.T) {
	backends.Both(t, largeSamples[float64], largeSamples[float32])
}

func largeSamples[T kern.Float](t *testing.T) {
	n := sized(7000, 1000)
	stretched, logNormal := normal[T](1, n, 2), normal[T](2, n, 5)
	for i := range n {
		stretched.Row(i)[0] *= 100
	}
	for i, v := range logNormal.Data {
		logNormal.Data[i] = T(math.Exp(float64(v)))
	}
	for _, c := range []struct {
		k    formula
		x    kern.Matrix[T]
		rank int
	}{{linear, stretched, 2}, {cubic(0.2, 1), logNormal, 56}} {
		for _, sampler := range samplers {
			f, some := fit(t, c.k.Kernel, c.x, nystrom.Options{Sampler: sampler}), c.x.Slice(0, 100, 0, c.x.Cols)
			if f.Rank() != c.rank {
				t.Errorf("%v, sampler %d: rank %d, want %d", c.k, sampler, f.Rank(), c.rank)
			}
			z, want := widen(features(t, f, some)), c.k.gram(widen(some))
			within(t, c.k.String(), dots(z, z), want, byPrecision[T](1e-11, 1e-5), ownSize(want))
		}
	}
}

func TestRoundingIsNotRank(t *testing.T) {
	backends.Both(t, roundingIsNotRank[float64], roundingIsNotRank[float32])
}

// roundingIsNotRank has barely more landmarks than features, which magnifies the errors most.
func roundingIsNotRank[T kern.Float](t *testing.T) {
	for seed := range uint64(sized(30, 3)) {
		for _, c := range []struct {
			k       kern.Kernel
			p, rank int
		}{{kern.Linear(), 60, 60}, {unlabelled(kern.Cosine()), 30, 30}, {kern.Polynomial(1, 1, 6), 3, 84}} {
			if rank := fitAll(t, c.k, normal[T](seed, c.rank+10, c.p)).Rank(); rank != c.rank {
				t.Errorf("%v, seed %d: rank %d, want %d", c.k, seed, rank, c.rank)
			}
		}
	}
}

func TestMoreLandmarksDoNoHarm(t *testing.T) {
	backends.Both(t, moreLandmarks[float64], moreLandmarks[float32])
}

// moreLandmarks has a vector that cancels the kernel's constant, and leaves only what the constant hides.
func moreLandmarks[T kern.Float](t *testing.T) {
	n, k := sized(1000, 250), rbf(1).plus(1e4)
	x, v := kern.New[T](n, 1), make([]T, n)
	for i := range n {
		x.Data[i], v[i] = T(10*float64(i)/float64(n)), T(math.Cos(8*math.Pi*float64(i)/float64(n)))
	}
	want, best := dots(k.gram(widen(x)), transpose(widen(column(v...)))), math.Inf(1)
	var sample []int
	for _, step := range []int{n / 5, n / 10, n / 30, n / 50, 5, 1} {
		for i := 0; i < n; i += step {
			sample = append(sample, i)
		}
		got := distance(column(fit(t, k.Kernel, x, nystrom.Options{Sample: sample}).MulVec(v)...), want)
		if rounding := byPrecision[T](1e-9, 1e-6); !(got <= best+rounding) || step == 1 && got > rounding {
			t.Errorf("%d landmarks are off by %.3g, and fewer by %.3g", len(sample), got, best)
		}
		best = min(best, got)
	}
}
