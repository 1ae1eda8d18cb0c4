package kern_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/internal/oracle"
	"github.com/simdkern/simdkern/internal/tune"
	"github.com/simdkern/simdkern/kern"
)

// inTrees runs body with trees that cost nothing, so that small calls take them. With shards, a call has room for a few hundred points.
func inTrees(shards bool, body func()) {
	defer func(own tune.Tree) { tune.Active.Tree = own }(tune.Active.Tree)
	tune.Active.Tree.LevelCycles, tune.Active.Tree.Penalty, tune.Active.Tree.Band = 0, 0, 64
	defer func(own int) { tune.Active.Where.LongestList = own }(tune.Active.Where.LongestList)
	if shards {
		tune.Active.Tree.CallBytes, tune.Active.Where.LongestList = 40<<10, 650
	}
	body()
}

func withoutTrees(body func()) {
	defer func(own tune.Tree) { tune.Active.Tree = own }(tune.Active.Tree)
	tune.Active.Tree.MostFeatures = 0
	body()
}

// A treeCase is random pairs, as they are stored, masked and biased.
type treeCase[T kern.Float] struct {
	what     string
	kernel   kern.Kernel
	x, y     kern.Matrix[T]
	gram     bool // without its diagonal
	shards   bool
	storages [2]int
	keep     []bool
	bias     []T
}

func drawTreeCase[T kern.Float](rng *rand.Rand, kernels func(p int) []kern.Kernel) (c treeCase[T]) {
	shapes := []pairShape{{150, 700, 2}, {90, 1100, 3}, {1, 900, 3}, {200, 330, 1}, {70, 600, 11}, {5, 17, 2}, {40, 60, 2}}
	if testing.Short() {
		shapes = []pairShape{{70, 170, 2}, {1, 300, 3}, {40, 60, 2}}
	}
	s, lands := shapes[rng.IntN(len(shapes))], terrains(hugeFor[T]())
	land, all := lands[rng.IntN(len(lands))], kernels(s.p)
	c.kernel, c.gram, c.shards = all[rng.IntN(len(all))], rng.IntN(3) == 0, rng.IntN(3) == 0
	if c.gram {
		s.k = min(s.k, 400)
	}
	c.x, c.y = terrainOf[T](land, rng.Uint64(), s.n, s.p), terrainOf[T](land, rng.Uint64(), s.k, s.p)
	if c.gram {
		c.x = c.y
	} else if rng.IntN(4) == 0 {
		moved(c.x, func(i int, v T) T { return v + T(i%3*40) })
	}
	c.storages = [2]int{rng.IntN(storageKinds), []int{indexed, rng.IntN(storageKinds)}[rng.IntN(2)]}
	if share := []float64{1, 1, 0.9, 0.3, 0.02}[rng.IntN(5)]; share < 1 {
		for range s.k {
			c.keep = append(c.keep, rng.Float64() < share)
		}
	}
	if rng.IntN(5) == 0 {
		c.bias = oracle.Normal[T](rng.Uint64(), s.k)
	}
	c.what = fmt.Sprintf("%v on %s %v, Gram %v, shards %v, storages %v, masked %v, biased %v", c.kernel, land.name, s, c.gram, c.shards, c.storages, c.keep != nil, c.bias != nil)
	return c
}

func (c *treeCase[T]) sees(i, j int) bool { return (!c.gram || i != j) && (c.keep == nil || c.keep[j]) }

// whole returns all the entries, hidden ones too.
func (c *treeCase[T]) whole() kern.Pairs[T] {
	pairs := kern.Pairwise(c.kernel, c.x, c.y)
	if c.bias != nil {
		pairs = pairs.Bias(c.bias)
	}
	return pairs
}

func (c *treeCase[T]) pairs() kern.Pairs[T] {
	y := stored(c.y, c.storages[1])
	pairs := kern.Pairwise(c.kernel, stored(c.x, c.storages[0]), y)
	if c.gram {
		pairs = kern.Gram(c.kernel, y).OffDiagonal()
	}
	if c.keep != nil {
		pairs = pairs.Where(c.keep)
	}
	if c.bias != nil {
		pairs = pairs.Bias(c.bias)
	}
	return pairs
}

func TestTreesChangeNoSearch(t *testing.T) {
	backends.Both(t, testTreeSearches[float64], testTreeSearches[float32])
}

func testTreeSearches[T kern.Float](t *testing.T) {
	rng, rounds := rand.New(rand.NewPCG(2, uint64(len(t.Name())))), *searchRounds
	if testing.Short() {
		rounds = 5
	}
	kernels := func(p int) []kern.Kernel {
		all := searchKernels(p)
		return slices.Concat(all, slices.Repeat(all[:3], 6))
	}
	for range rounds {
		c := drawTreeCase[T](rng, kernels)
		var table searchTable[T]
		withoutTrees(func() { table = tabulate(t, c.whole()) })
		table.sees = c.sees
		k := []int{1, 1, 3, 10, 10, 40, 200, c.y.Rows}[rng.IntN(8)]
		backends.WithWorkers(1+rng.IntN(4), func() {
			inTrees(c.shards, func() { table.check(t, c.what, c.pairs(), 0, k) })
		})
	}
}

func TestShortRangeSums(t *testing.T) {
	backends.Both(t, testShortRangeSums[float64], testShortRangeSums[float32])
}

func testShortRangeSums[T kern.Float](t *testing.T) {
	rng, rounds := rand.New(rand.NewPCG(3, uint64(len(t.Name())))), *searchRounds
	if testing.Short() {
		rounds = 4
	}
	kernels := func(p int) []kern.Kernel {
		return []kern.Kernel{
			kern.RBF(30), kern.RBF(500).Scaled(-2), kern.LaplacianL1(40), kern.Matern(1.5, 0.05), kern.RationalQuadratic(90, 12),
			kern.RBF(9).WithLengthScales(slices.Repeat([]float64{0.2, 3}, p)[:p]), kern.SqDist().Scaled(-60), kern.Manhattan().Scaled(-50),
		}
	}
	for range rounds {
		c := drawTreeCase[T](rng, kernels)
		// Weights of very different sizes make far points matter, and zeros make near ones not matter.
		v := moved(cloud[T](rng.Uint64(), c.y.Rows, 1+rng.IntN(3)), func(j int, v T) T { return v * []T{1, 0, 1, 1e-9, 1}[j%5] })
		v.Set(rng.IntN(v.Rows), 0, []T{1, 1e12, 1e25, T(math.NaN()), T(math.Inf(1))}[rng.IntN(5)])
		var entries, product kern.Matrix[T]
		var logSums []T
		withoutTrees(func() { entries = c.whole().Matrix() })
		for _, workers := range []int{1, 3} {
			backends.WithWorkers(workers, func() {
				inTrees(c.shards, func() {
					again, logsAgain := c.pairs().Mul(v), c.pairs().LogSumExp()
					if workers > 1 && !(oracle.SameBits(again.Data, product.Data) && oracle.SameBits(logsAgain, logSums)) {
						t.Fatalf("%s: the bits depend on the workers", c.what)
					}
					product, logSums = again, logsAgain
				})
			})
		}
		for i := 0; i < entries.Rows; i += 1 + i%4 {
			c.checkSums(t, i, entries.Row(i), v, product.Row(i), logSums[i])
		}
	}
}

func (c *treeCase[T]) checkSums(t *testing.T, i int, entries []T, v kern.Matrix[T], product []T, logSum T) {
	t.Helper()
	near := func(name string, got T, want, size float64) {
		if rounded := float64(T(want)); !(math.Abs(float64(got)-want) <= 40*oracle.Eps[T]()*size) && oracle.RelErr(float64(got), rounded) != 0 {
			t.Fatalf("%s: row %d of %s is %v, want %v", c.what, i, name, got, want)
		}
	}
	peak, exps := math.Inf(-1), []float64{}
	for col := range v.Cols {
		var seen, weights []T
		plain := 0.0
		for j, entry := range entries {
			if c.sees(i, j) {
				seen, weights, peak = append(seen, entry), append(weights, v.At(j, col)), max(peak, float64(entry))
				plain += float64(entry) * float64(v.At(j, col))
			}
		}
		switch size := oracle.AbsDot(seen, weights); {
		case math.IsNaN(plain):
			near("Mul", product[col], plain, 0)
		case size < 1/oracle.Eps[T]()*1e20: // beyond that, the order of the sum decides what overflows
			near("Mul", product[col], oracle.Dot(seen, weights), size+1e-30)
		}
		for _, entry := range seen[len(exps):] {
			exps = append(exps, math.Exp(float64(entry)-peak))
		}
	}
	if math.Abs(peak) < math.Inf(1) {
		peak += math.Log(oracle.Sum(exps))
	}
	near("LogSumExp", logSum, peak, max(1, min(math.Abs(peak), math.MaxFloat32)))
}

// Each far term is far below a rounding of the sum, but together they are well above it.
func TestManyFaintTermsAddUp(t *testing.T) {
	backends.Both(t, testFaintTerms[float64], testFaintTerms[float32])
}

func testFaintTerms[T kern.Float](t *testing.T) {
	const near, far = 16, 2032 // the near points fill a leaf, so that no far one is rounded away beside them
	share := 400 * oracle.Eps[T]()
	y := kern.View(near+far, 1, append(make([]T, near), slices.Repeat([]T{1}, far)...))
	g, x := -math.Log(share*near/far), kern.View(1, 1, []T{-1e-30})
	inTrees(false, func() {
		sum := kern.Pairwise(kern.RBF(g), x, kern.Index(y)).MulVec(slices.Repeat([]T{1}, y.Rows))[0]
		logSum := kern.Pairwise(kern.SqDist().Scaled(-g), x, kern.Index(y)).LogSumExp()[0]
		for _, got := range []float64{float64(sum)/near - 1, float64(logSum) - math.Log(near)} {
			if oracle.RelErr(got, share) > 0.05 {
				t.Errorf("the far points add %v of the sum, want %v", got, share)
			}
		}
	})
}

// These plan for a tree, find that it rules out nothing, and start again. They then have the bits of a call that never tried.
func TestACrowdedTreeIsGivenUp(t *testing.T) {
	if testing.Short() {
		t.Skip("needs points enough for a tree to be planned")
	}
	y, oneHot, low := cloud[float64](1, 6000, 2), make([]float64, 6000), make([]float64, 6000)
	oneHot[5], low[5] = 1, -100
	for _, n := range []int{1, 3000} {
		far, near, index := moved(cloud[float64](2, n, 2), func(_ int, v float64) float64 { return v + 1e3 }), cloud[float64](3, n, 2), kern.Index(y)
		all := func() []float64 {
			return slices.Concat(kern.Pairwise(kern.Dist().Scaled(-0.01).Plus(kern.RBF(1e4).Scaled(1e3)), far, index).LogSumExp(),
				kern.Pairwise(kern.Laplacian(90), near, index).MulVec(oneHot), kern.Pairwise(kern.Dist(), near, index).Bias(low).Smallest(3).Value)
		}
		got := all()
		withoutTrees(func() {
			if want := all(); !oracle.SameBits(got, want) {
				t.Errorf("%d queries get other bits than without a tree", n)
			}
		})
	}
}
