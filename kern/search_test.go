package kern_test

import (
	"cmp"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/internal/oracle"
	"github.com/simdkern/simdkern/kern"
)

// A terrain moves a normal number, of feature l of point i, to where searches find it hard.
type terrain struct {
	name string
	move func(i, l int, v float64) float64
}

// terrains takes a magnitude whose square overflows.
func terrains(huge float64) []terrain {
	special := []float64{math.NaN(), math.Inf(1), math.Inf(-1)}
	return []terrain{
		{"normal", func(_, _ int, v float64) float64 { return v }},
		{"lattice", func(_, _ int, v float64) float64 { return math.Round(1.5 * v) }},
		{"grid of tenths", func(_, _ int, v float64) float64 { return math.Round(2*v) / 10 }},
		{"ten distinct", func(i, l int, _ float64) float64 { return math.Sin(float64(i%10*(l+1) + l)) }},
		{"all equal", func(_, l int, _ float64) float64 { return float64(l % 3) }},
		{"sorted", func(i, _ int, v float64) float64 { return 5 - float64(i)/100 + v/1e4 }},
		{"clustered", func(i, l int, v float64) float64 { return 3*math.Sin(float64(i%7*(l+2))) + v/1e3 }},
		{"far", func(_, _ int, v float64) float64 { return v + 1e4 }},
		{"heavy tails", func(i, _ int, v float64) float64 { return v * math.Exp(9*math.Sin(float64(i*i))) }},
		{"near duplicates", func(i, l int, v float64) float64 { return math.Cos(float64(i%3+l)) * (1 + v*1e-7) }},
		{"huge and tiny", func(i, _ int, v float64) float64 { return v * []float64{huge, 1 / huge, 1, 0, 1 / huge}[i%5] }},
		{"not finite", func(i, l int, v float64) float64 {
			if i%11 == 3 && l == i%2 {
				return special[i/11%3]
			}
			return v
		}},
	}
}

func hugeFor[T kern.Float]() float64 {
	if oracle.Eps[T]() < 1e-10 {
		return 1e170
	}
	return 1e24
}

func terrainOf[T kern.Float](land terrain, seed uint64, n, p int) kern.Matrix[T] {
	m := cloud[T](seed, n, p)
	for i := range n {
		for l, v := range m.Row(i) {
			m.Set(i, l, T(land.move(i, l, float64(v))))
		}
	}
	return m
}

// searchKernels are monotone in each measure, some so flat or so steep that different measures give equal values, and two are not monotone.
func searchKernels(p int) []kern.Kernel {
	g, scales := 1/float64(p), slices.Repeat([]float64{0.7, 3}, p)[:p]
	return []kern.Kernel{
		kern.SqDist(), kern.Dist(), kern.Manhattan(), kern.Linear(), kern.Cosine(), kern.RBF(g), kern.RBF(1e-7 * g), kern.RBF(300 * g),
		kern.Laplacian(g), kern.LaplacianL1(g), kern.Matern(2.5, 3), kern.Matern(0.8, 3), kern.Power(0.3), kern.Power(-1), kern.Log(g, 1),
		kern.RationalQuadratic(g, 1.5), kern.GammaRationalQuadratic(g, 20, 0.6), kern.Periodic(g), kern.Sigmoid(3*g, 1), kern.Polynomial(g, 1, 3),
		kern.Exponentiated(-g), kern.SqDist().Scaled(-g), kern.Cosine().Scaled(-2), kern.Dist().WithLengthScales(scales),
		kern.Manhattan().WithLengthScales(scales), kern.Linear().WithLengthScales(scales), kern.RBF(g).Scaled(-3).Plus(kern.RBF(0).Scaled(1e3)),
		kern.RBF(g).Times(kern.Matern(1.5, 2)).Plus(kern.Dist().Scaled(-1e-3)), kern.Polynomial(g, 1, 2), kern.RBF(g).Plus(kern.Linear()),
	}
}

// A searchTable holds every value that a search can report, so that all searches can be held to it.
type searchTable[T kern.Float] struct {
	kern.Matrix[T]
	sees func(i, j int) bool
}

// tabulate asks for all entries, which no filter can thin out. Those that are missing are NaN.
func tabulate[T kern.Float](t *testing.T, pairs kern.Pairs[T]) searchTable[T] {
	t.Helper()
	all := pairs.AtLeast(T(math.Inf(-1)))
	table := moved(kern.New[T](pairs.Dims()), func(int, T) T { return T(math.NaN()) })
	for i := range table.Rows {
		index, value := all.Row(i)
		for at, j := range index {
			table.Set(i, j, value[at])
		}
	}
	for at, v := range pairs.Matrix().Data {
		// Products that overflow may meet in another order.
		if math.IsNaN(float64(table.Data[at])) && math.Abs(float64(v)) < 1 {
			t.Fatalf("entry %d is %v, but is not at least −Inf", at, v)
		}
	}
	return searchTable[T]{table, func(int, int) bool { return true }}
}

func (s searchTable[T]) columns(i int, wanted func(v T) bool) (columns []int) {
	for j, v := range s.Row(i) {
		if s.sees(i, j) && wanted(v) {
			columns = append(columns, j)
		}
	}
	return columns
}

func (s searchTable[T]) checkRow(t *testing.T, what string, i int, index []int, value []T, want []int) {
	t.Helper()
	same := slices.Equal(index, want)
	for at := 0; same && at < len(want); at++ {
		v := s.At(i, want[at])
		same = oracle.SameBits(value[at:at+1], []T{v}) || math.IsNaN(float64(v)) && math.IsNaN(float64(value[at]))
	}
	if !same {
		t.Fatalf("%s: row %d has the columns %v with %v, want %v", what, i, index[:min(len(index), 40)], value[:min(len(index), 40)], want[:min(len(want), 40)])
	}
}

// check holds the four searches of some pairs, whose rows are the table's from first on, to the table.
func (s searchTable[T]) check(t *testing.T, what string, pairs kern.Pairs[T], first, k int) {
	t.Helper()
	rows, _ := pairs.Dims()
	for _, sign := range []T{1, -1} {
		what, rank, match := fmt.Sprintf("%s, k = %d, sign %v", what, k, sign), pairs.Smallest, pairs.AtMost
		if sign < 0 {
			rank, match = pairs.Largest, pairs.AtLeast
		}
		best, bound := rank(k), T(0)
		for i := 0; i < rows; i += 1 + i%7*(rows/40) {
			want := s.columns(first+i, func(T) bool { return true })
			// cmp.Compare puts NaN first, so this compares the other way round, negated.
			slices.SortStableFunc(want, func(a, b int) int { return cmp.Compare(-sign*s.At(first+i, b), -sign*s.At(first+i, a)) })
			index, value := best.Row(i)
			if s.checkRow(t, what, first+i, index, value, want[:best.K]); best.K > 0 && !math.IsNaN(float64(value[best.K-1])) {
				bound = value[best.K-1]
			}
		}
		found := match(bound)
		for i := range rows {
			index, value := found.Row(i)
			s.checkRow(t, fmt.Sprint(what, ", bound ", bound), first+i, index, value, s.columns(first+i, func(v T) bool { return sign*v <= sign*bound }))
		}
	}
}

func TestASearchValueDependsOnItsPairAlone(t *testing.T) {
	onEveryPath(t, testPairAlone[float64], testPairAlone[float32])
}

func testPairAlone[T kern.Float](t *testing.T) {
	shapes := []pairShape{{70, 300, 3}, {20, 2500, 70}, {66, 200, 19}, {3, 700, 300}}
	rng, rounds := rand.New(rand.NewPCG(1, uint64(len(t.Name())))), *searchRounds
	if testing.Short() {
		shapes, rounds = []pairShape{{20, 100, 3}, {2, 700, 17}}, 6
	}
	for range rounds {
		s := shapes[rng.IntN(len(shapes))]
		lands, kernels := terrains(hugeFor[T]()), searchKernels(s.p)
		land, kernel := lands[rng.IntN(len(lands))], kernels[rng.IntN(len(kernels))]
		if rng.IntN(3) == 0 {
			kernel = kernels[rng.IntN(6)]
		}
		x, y := terrainOf[T](land, rng.Uint64(), s.n, s.p), terrainOf[T](land, rng.Uint64(), s.k, s.p)
		table := tabulate(t, kern.Pairwise(kernel, x, y))
		for _, batch := range []int{s.n, 1, min(2+rng.IntN(15), s.n)} {
			first, k, kind := rng.IntN(s.n-batch+1), []int{1, 1, 3, 10, 40, 90, s.k}[rng.IntN(7)], rng.IntN(3)*rng.IntN(storageKinds)
			what := fmt.Sprintf("%v on %s %v, %d queries, storage %d", kernel, land.name, s, batch, kind)
			backends.WithWorkers(1+rng.IntN(5), func() {
				table.check(t, what, kern.Pairwise(kernel, stored(x.Slice(first, first+batch, 0, s.p), kind*3), stored(y, kind)), first, k)
			})
		}
		table = tabulate(t, kern.Gram(kernel, x))
		table.sees = func(i, j int) bool { return i != j }
		table.check(t, fmt.Sprintf("%v on %s %v, off the diagonal", kernel, land.name, s), kern.Gram(kernel, x).OffDiagonal(), 0, 1+rng.IntN(4))
	}
}

func TestASearchValueOfManyFeaturesIgnoresTheBatch(t *testing.T) {
	if testing.Short() {
		t.Skip("the batch must be large")
	}
	backends.Both(t, testDeepPairAlone[float64], testDeepPairAlone[float32])
}

// A large batch packs these features in other slabs than one query does.
func testDeepPairAlone[T kern.Float](t *testing.T) {
	x := cloud[T](1, 200, 1100)
	for _, kernel := range []kern.Kernel{kern.Periodic(0.005), kern.RBF(0.001), kern.Cosine()} {
		all := kern.Pairwise(kernel, x, x).Largest(2)
		for i := range 8 {
			if one := kern.Pairwise(kernel, x.Slice(i, i+1, 0, x.Cols), x).Largest(2); !slices.Equal(one.Value, all.Value[2*i:][:2]) {
				t.Fatalf("%v: row %d alone has %v, and in the batch %v", kernel, i, one.Value, all.Value[2*i:][:2])
			}
		}
	}
}

var searchRounds = flag.Int("search-rounds", 24, "how many random cases the tests of searches try on each path")

// Every root here rounds to the same number as that of a neighbouring square, which comes first.
func TestAMapMayMakeDifferentDistancesTie(t *testing.T) {
	onEveryPath(t, testMappedTies[float64], testMappedTies[float32])
}

func testMappedTies[T kern.Float](t *testing.T) {
	y := moved(cloud[T](1, 3000, 2), func(_ int, v T) T { return 9 + v })
	copy(y.Row(1700), []T{1, T(math.Sqrt(oracle.Eps[T]()))}) // its square is 1 + eps
	copy(y.Row(2900), []T{1, 0})
	for _, n := range []int{1, 70} {
		pairs := kern.Pairwise(kern.Dist(), kern.New[T](n, 2), y)
		one, two, squared := pairs.Smallest(1), pairs.Smallest(2), kern.Pairwise(kern.SqDist(), kern.New[T](n, 2), y).Smallest(1)
		if got := slices.Concat(one.Index[n-1:], two.Index[2*n-2:], squared.Index[n-1:]); !slices.Equal(got, []int{1700, 1700, 2900, 2900}) || one.Value[0] != 1 {
			t.Errorf("%d queries find %v at %v", n, got, one.Value[0])
		}
	}
}
