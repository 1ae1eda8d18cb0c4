package kern_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/internal/tune"
	"github.com/simdkern/simdkern/kern"
)

// throughCodes runs a test on each way to multiply bytes, with codes taken however small the call is.
func throughCodes(t *testing.T, test func(*testing.T)) {
	t.Helper()
	defer func(own tune.Search) { tune.Active.Search = own }(tune.Active.Search)
	search := &tune.Active.Search
	search.Codes.Gain, search.Codes.Looseness, search.Codes.LeastFeatures = 0, 0, 1
	backends.Bytes(t, test)
}

// stubbornly has body keep to the codes, however many pairs survive.
func stubbornly(body func()) {
	defer func(own tune.Search) { tune.Active.Search = own }(tune.Active.Search)
	tune.Active.Search.SurvivorCycles, tune.Active.Search.GatherCycles = 1e-9, 0
	body()
}

// codeTerrains are hard on codes. Large is near the root of the greatest number.
func codeTerrains(large float64) []terrain {
	embedding := func(i, l int, v float64) float64 {
		return math.Exp(math.Sin(float64(i))) * (v*[]float64{40, 1}[min(l%29, 1)] + 3*math.Cos(float64(l*l)))
	}
	return []terrain{
		{"embeddings", embedding},
		{"codes at their extremes", func(i, _ int, v float64) float64 { return []float64{1, -1, math.Copysign(1, v)}[min(i%9, 2)] }},
		{"some zero", func(i, l int, v float64) float64 { return float64(min(i%13, 1)) * embedding(i, l, v) }},
		{"sparse", func(_, _ int, v float64) float64 { return v * math.Floor(math.Abs(v)/2) }},
		{"rare outliers", func(i, _ int, v float64) float64 { return v * []float64{large, 1 / large, 1e5, 1e-9, 1}[min(i%31, 4)] }},
		{"large", func(i, l int, v float64) float64 { return embedding(i, l, v) * math.Sqrt(large) }},
		{"small", func(i, l int, v float64) float64 { return embedding(i, l, v) / math.Sqrt(large) }},
	}
}

func TestCodesChangeNoSearch(t *testing.T) {
	throughCodes(t, func(t *testing.T) {
		t.Run("f64", testCodedSearches[float64])
		t.Run("f32", testCodedSearches[float32])
	})
}

func testCodedSearches[T kern.Float](t *testing.T) {
	shapes, rounds := []pairShape{{14, 600, 70}, {70, 200, 33}, {7, 260, 301}, {3, 130, 1100}}, *searchRounds*2/3
	if testing.Short() {
		shapes, rounds = []pairShape{{7, 140, 66}}, 2
	}
	lands := slices.Concat(terrains(hugeFor[T]()), codeTerrains(math.Pow(hugeFor[T](), 0.8)))
	rng := rand.New(rand.NewPCG(2, uint64(len(t.Name()))))
	if asm.Bytes() == asm.ByteLoops {
		rounds = min(rounds, 4) // they are slow, and only tests take them
	}
	for round := range rounds {
		s, land := shapes[rng.IntN(len(shapes))], lands[(round+len(t.Name())*5)%len(lands)]
		g := 1 / float64(s.p)
		kernel := []kern.Kernel{kern.SqDist(), kern.Linear(), kern.Cosine(), kern.Dist(), kern.RBF(g), kern.Sigmoid(g, 1), kern.Cosine().Scaled(-2)}[rng.IntN(3+4*rng.IntN(2))]
		queries := []terrain{land, lands[rng.IntN(len(lands))]}[rng.IntN(4)/3]
		x, y := terrainOf[T](queries, rng.Uint64(), s.n, s.p), terrainOf[T](land, rng.Uint64(), s.k, s.p)
		table := tabulate(t, kern.Pairwise(kernel, x, y))
		for _, kind := range []int{indexed, rng.IntN(storageKinds)} {
			batch, k, keep, share := 1+rng.IntN(s.n), 1+rng.IntN(12), make([]bool, s.k), []float64{1, 1, 0.9, 0.4}[rng.IntN(4)]
			for j := range keep {
				keep[j] = rng.Float64() < share
			}
			table.sees = func(_, j int) bool { return keep[j] }
			what := fmt.Sprintf("%v of %s on %s %v, %d queries, storage %d, %v kept", kernel, queries.name, land.name, s, batch, kind, share)
			pairs := kern.Pairwise(kernel, stored(x.Slice(0, batch, 0, s.p), kind*3), stored(y, kind)).Where(keep)
			check := func() { backends.WithWorkers(1+rng.IntN(5), func() { table.check(t, what, pairs, 0, k) }) }
			if rng.IntN(4) == 0 {
				check()
			} else {
				stubbornly(check)
			}
		}
	}
}

func TestCodesSkipTheDiagonal(t *testing.T) {
	if testing.Short() {
		t.Skip("it is slow under emulation")
	}
	test := func(t *testing.T) {
		x := kern.Index(cloud[float32](5, 70, 64))
		table := tabulate(t, kern.Gram(kern.Dist(), x))
		table.sees = func(i, j int) bool { return i != j }
		stubbornly(func() { table.check(t, "a Gram matrix", kern.Gram(kern.Dist(), x).OffDiagonal(), 0, 3) })
	}
	throughCodes(t, test)
}

func TestCodesHoldWhereEveryErrorPointsOneWay(t *testing.T) {
	throughCodes(t, func(t *testing.T) {
		t.Run("f64", testAlignedErrors[float64])
		t.Run("f32", testAlignedErrors[float32])
	})
}

// Each pair here meets the bound, or all but, and a search is asked for just its value.
func testAlignedErrors[T kern.Float](t *testing.T) {
	const p, planted = 80, 4
	// The planted points are so long that the frame ignores them, and share no feature with the rest.
	// So each is coded as it stands, at a step of 64.
	y := cloud[T](3, 64, p)
	for i := range y.Rows {
		clear(y.Row(i)[4:])
		if i < 2*planted {
			clear(y.Row(i))
			for l := 4; l < p; l++ {
				off := []float64{0, 0.499, -0.499, 0.25}[i%planted]
				y.Set(i, l, T(64*(126+off)*float64(1-l/2%3%2*2)*float64(1-i/planted*2)))
			}
			y.Set(i, 4, 64*127)
		}
	}
	x := y.Slice(0, 2*planted, 0, p)
	for _, kernel := range []kern.Kernel{kern.Linear(), kern.SqDist(), kern.Cosine()} {
		table, index := tabulate(t, kern.Pairwise(kernel, x, y)), kern.Index(y)
		for i := 0; i < x.Rows && (i < 2 || !testing.Short()); i++ {
			pairs := kern.Pairwise(kernel, x.Slice(i, i+1, 0, p), index)
			for j, value := range table.Row(i)[:2*planted] {
				stubbornly(func() {
					if !slices.Contains(pairs.AtMost(value).Index, j) || !slices.Contains(pairs.AtLeast(value).Index, j) {
						t.Errorf("%v: the codes rule out the pair %d, %d at its own value", kernel, i, j)
					}
				})
			}
		}
	}
}

func TestAnIndexWithCodesKeepsToItsSize(t *testing.T) {
	if testing.Short() {
		t.Skip("it needs megabytes of points")
	}
	inUse := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // empties the pools
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	for _, p := range []int{40, 64, 100} {
		y := terrainOf[float32](codeTerrains(1)[0], 3, 20_000, p)
		before := inUse()
		index := kern.Index(y)
		if size := (inUse() - before) / float64(4*len(y.Data)); size > 1.36 {
			t.Errorf("an index of %d features takes %.2f times its points", p, size)
		}
		runtime.KeepAlive([]kern.Points[float32]{index, y})
	}
}

func TestASearchThroughCodesAllocatesNothing(t *testing.T) {
	pairs, best := kern.Pairwise(kern.Cosine(), cloud[float32](1, 1, 64), kern.Index(cloud[float32](2, 3000, 64))), new(kern.Neighbors[float32])
	backends.WithWorkers(1, func() { backends.NoAllocs(t, "Largest", func() { must(t, pairs.LargestInto(t.Context(), best, 5)) }) })
}
