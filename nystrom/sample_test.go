package nystrom_test

import (
	"math"
	"slices"
	"testing"

	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/internal/oracle"
	"github.com/simdkern/simdkern/kern"
	"github.com/simdkern/simdkern/nystrom"
)

func TestSampleSize(t *testing.T) {
	for _, sampler := range samplers {
		for _, c := range []struct{ n, size, want int }{{1, 0, 1}, {6, 0, 1}, {19, 0, 2}, {200, 0, 30}, {7000, 0, 1000}, {50, 50, 50}} {
			// The rank is 2, so pivots run out early.
			sample := fit(t, kern.Linear(), normal[float64](1, c.n, 2), nystrom.Options{Size: c.size, Sampler: sampler}).Sample()
			if len(sample) != c.want || distinct(sample) != c.want {
				t.Errorf("sampler %d, %+v: %d points, %d of them different", sampler, c, len(sample), distinct(sample))
			}
		}
	}
}

func TestSeeds(t *testing.T) {
	x := normal[float64](1, 100, 4)
	for _, sampler := range samplers {
		draw := func(seed uint64) []int {
			return fit(t, kern.RBF(1), x, nystrom.Options{Sampler: sampler, Seed: seed}).Sample()
		}
		if first := draw(0); !slices.Equal(first, draw(0)) || slices.Equal(first, draw(1)) {
			t.Errorf("sampler %d drew %v, then %v, and from another seed %v", sampler, first, draw(0), draw(1))
		}
	}
}

// TestDistribution compares how often each ordered pair is drawn with its exact probability.
func TestDistribution(t *testing.T) {
	x := kern.FromRows([][]float64{{2, 0}, {1.8, 0.5}, {0, 1}, {-1, 1}})
	k, draws := dots(x, x), sized(6000, 600)
	pivoted := func(i, j int) float64 {
		var trace, rest float64
		left := func(l int) float64 { return k.At(l, l) - k.At(i, l)*k.At(i, l)/k.At(i, i) }
		for l := range x.Rows {
			trace, rest = trace+k.At(l, l), rest+left(l)
		}
		return k.At(i, i) / trace * left(j) / rest
	}
	for s, chance := range []func(i, j int) float64{func(int, int) float64 { return 1. / 12 }, pivoted} {
		var counts [4][4]float64
		for seed := range draws {
			sample := fit(t, kern.Linear(), x, nystrom.Options{Size: 2, Sampler: samplers[s], Seed: uint64(seed)}).Sample()
			counts[sample[0]][sample[1]]++
		}
		for i, row := range counts {
			for j, got := range row {
				want := 0.0
				if i != j {
					want = chance(i, j) * float64(draws)
				}
				if math.Abs(got-want) > 4*math.Sqrt(want) {
					t.Errorf("sampler %d drew (%d, %d) %v times, want about %.0f", s, i, j, got, want)
				}
			}
		}
	}
}

func TestPivotsFindClusters(t *testing.T) {
	backends.Both(t, pivotsFindClusters[float64], pivotsFindClusters[float32])
}

// pivotsFindClusters has most of the points in one cluster, and more clusters than one round can accept.
func pivotsFindClusters[T kern.Float](t *testing.T) {
	const clusters = 210
	x := normal[T](1, sized(3000, 400), 1)
	cluster := func(i int) int { return min(i, clusters-1) }
	for i := range x.Data {
		x.Data[i] = T(10*(clusters-1-cluster(i))) + x.Data[i]/1e5
	}
	sample := fit(t, kern.RBF(1), x, nystrom.Options{Size: clusters, Sampler: nystrom.PivotedCholesky}).Sample()
	for at, i := range sample {
		sample[at] = cluster(i)
	}
	if found := distinct(sample); found != clusters {
		t.Errorf("the sample is in %d clusters of %d", found, clusters)
	}
}

// A landmark that the earlier ones explain would leave the rank short. The points'
// sizes fall steadily, so that the pivots take many rounds, each of which must remember the rest.
func TestPivotsAreIndependent(t *testing.T) {
	const p = 100
	x := tabulate(4*p, p, func(i, j int) float64 {
		if j != i%p {
			return 0
		}
		return math.Pow(0.8, float64(j)) * float64(1+i/p)
	})
	for i := range x.Rows {
		x.Row(i)[0] += x.At(i, i%p)
	}
	backends.Each(t, func(t *testing.T) {
		if rank := fit(t, kern.Linear(), x, nystrom.Options{Size: p, Sampler: nystrom.PivotedCholesky}).Rank(); rank != p {
			t.Errorf("the rank is %d, want %d", rank, p)
		}
	})
}

func TestPivotsOfAnIndefiniteKernel(t *testing.T) {
	x := normal[float64](1, 30, 3)
	for _, k := range []kern.Kernel{kern.Dist(), kern.Sigmoid(1, 1), kern.RBF(1).Scaled(-1)} {
		for _, size := range []int{12, 30} {
			f := fit(t, k, x, nystrom.Options{Size: size, Sampler: nystrom.PivotedCholesky})
			m, sample := f.Matrix(), f.Sample()
			if distinct(sample) != size {
				t.Fatalf("%v: the sample is %v, want %d different points", k, sample, size)
			}
			rows := tabulate(size, x.Rows, func(i, j int) float64 { return m.At(sample[i], j) })
			near(t, k.String(), rows, kern.Pairwise(k, kern.Select(x, sample), x).Matrix(), 1e4)
		}
	}
}

func TestPivotsSeePastAnOutlier(t *testing.T) {
	backends.Both(t, pivotsSeePastAnOutlier[float64], pivotsSeePastAnOutlier[float32])
}

// pivotsSeePastAnOutlier has one point along each axis but the first two, which a uniform draw would miss.
// Half of the points lie along one huge vector, and have rounding errors larger than all the rest.
func pivotsSeePastAnOutlier[T kern.Float](t *testing.T) {
	const n, p = 400, 8
	x, lengths := kern.New[T](n, p), oracle.Normal[T](1, n)
	for i, length := range lengths {
		switch {
		case i < p:
			x.Set(i, i, T(math.Pow(10, -float64(i))))
		case i%2 == 0:
			x.Set(i, 0, 1e12*length)
		default:
			x.Set(i, 1, length)
		}
	}
	for seed := range uint64(5) {
		if f := fit(t, kern.Linear(), x, nystrom.Options{Size: p, Sampler: nystrom.PivotedCholesky, Seed: seed}); f.Rank() != p {
			t.Errorf("the sample %v has rank %d, want %d", f.Sample(), f.Rank(), p)
		}
	}
}

// The clusters differ by 1e-9 of the kernel's values, which float32 cannot show.
func TestPivotsSeePastAConstant(t *testing.T) {
	const clusters = 70
	x := kern.View(300, 1, make([]float32, 300))
	for i := range clusters {
		x.Data[i] = float32(10 * i)
	}
	backends.Each(t, func(t *testing.T) {
		k, o := kern.RBF(1).Plus(constant(1e9)), nystrom.Options{Size: clusters, Sampler: nystrom.PivotedCholesky}
		narrow, wide := fit(t, k, x, o), fit(t, k, widen(x), o)
		if narrow.Rank() != clusters || !slices.Equal(narrow.Sample(), wide.Sample()) {
			t.Errorf("float32 drew %v, of rank %d, and float64 %v; want rank %d", narrow.Sample(), narrow.Rank(), wide.Sample(), clusters)
		}
	})
}

func TestPivotsBeatUniformOnDigits(t *testing.T) {
	if testing.Short() {
		t.Skip("computes whole matrices of the digits")
	}
	k, x := kern.RBF(0.001), digitsMatrix[float64]()
	exact := kern.Gram(k, x).Matrix()
	var errors [2]float64
	for s, sampler := range samplers {
		for seed := range uint64(3) {
			errors[s] += distance(fit(t, k, x, nystrom.Options{Size: 800, Sampler: sampler, Seed: seed}).Matrix(), exact) / 3
		}
	}
	if uniform, pivoted := errors[0], errors[1]; !(pivoted < 0.95*uniform) {
		t.Errorf("the mean error is %.4f with pivots and %.4f without", pivoted, uniform)
	}
}
