package kern_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/internal/digits"
	"github.com/simdkern/simdkern/internal/oracle"
	"github.com/simdkern/simdkern/kern"
)

// A reductionCase is pairs whose exact matrix is known, with the columns that each row's reductions see.
type reductionCase[T kern.Float] struct {
	kern.Pairs[T]
	matrix      kern.Matrix[T]
	offDiagonal bool
	keep        []bool
}

func (c reductionCase[T]) sees(i, j int) bool {
	return (!c.offDiagonal || i != j) && (c.keep == nil || c.keep[j])
}

// varied adds two masks, a bias, both or neither, by a number.
func (c reductionCase[T]) varied(variant int) reductionCase[T] {
	rng := rand.New(rand.NewPCG(uint64(variant), 1))
	if share := []float64{1, 0.99, 0.5, 1, 0.9, 0.03, 1}[variant%7]; share < 1 {
		first, second := make([]bool, c.matrix.Cols), make([]bool, c.matrix.Cols)
		c.keep = make([]bool, c.matrix.Cols)
		for j := range c.keep {
			first[j], second[j] = rng.Float64() < share, j != 1
			c.keep[j] = first[j] && second[j]
		}
		c.Pairs = c.Where(first).Where(second)
	}
	if variant%3 == 1 {
		b := make([]T, c.matrix.Cols)
		for j := range b {
			b[j] = T(rng.IntN(9)) / 8
		}
		for at := range c.matrix.Data {
			c.matrix.Data[at] += b[at%len(b)]
		}
		c.Pairs = c.Bias(b)
	}
	return c
}

func (c reductionCase[T]) seen(i int) (columns []int, values []T) {
	for j, v := range c.matrix.Row(i) {
		if c.sees(i, j) {
			columns, values = append(columns, j), append(values, v)
		}
	}
	return columns, values
}

// leastSeen returns how many columns every row sees.
func (c reductionCase[T]) leastSeen() int {
	row := 0
	if c.offDiagonal {
		row = max(slices.Index(c.keep, true), 0)
	}
	columns, _ := c.seen(row)
	return len(columns)
}

// someRows yields the first and last rows and a few between.
func (c reductionCase[T]) someRows(yield func(int) bool) {
	n := c.matrix.Rows
	for i := range n {
		if (i < 2 || i >= n-2 || i%(n/12+1) == 0) && !yield(i) {
			return
		}
	}
}

// eachReductionCase runs body on lattices, with a NaN and an infinite point if special.
func eachReductionCase[T kern.Float](t *testing.T, special bool, body func(c reductionCase[T])) {
	t.Helper()
	for c, s := range pairShapes() {
		x, y, kernel := lattice[T](uint64(c), s.n, s.p), lattice[T](uint64(c+31), s.k, s.p), kern.SqDist().Scaled(-1.0/64)
		if special && s.n > 2 && s.k > 2 && s.p > 0 {
			x.Set(s.n-1, 0, T(math.NaN()))
			x.Set(s.n-2, 0, T(math.Inf(1)))
			y.Set(0, 0, T(math.NaN()))
			y.Set(s.k/2, 0, T(math.Inf(-1)))
		}
		for turn, kind := range []int{0, packed, []int{c, indexed}[c%2]} {
			inCase(t, func() {
				body(reductionCase[T]{kern.Pairwise(kernel, stored(x, kind+c), stored(y, kind)), kern.Pairwise(kernel, x, y).Matrix(), false, nil}.varied(c + 2*turn))
				if s.k < 1200 && turn != c%3 {
					body(reductionCase[T]{kern.Gram(kernel, stored(y, kind)).OffDiagonal(), kern.Gram(kernel, y).Matrix(), true, nil}.varied(2*c + turn))
				}
			}, s.n, s.k, s.p, kind)
		}
	}
}

func TestRanking(t *testing.T) { backends.Both(t, testRanking[float64], testRanking[float32]) }

func testRanking[T kern.Float](t *testing.T) {
	for _, special := range []bool{false, true} {
		var best kern.Neighbors[T]
		turn := 0
		eachReductionCase(t, special, func(c reductionCase[T]) {
			for _, k := range []int{1, []int{0, 3, 10, 100, 70}[turn%5]} {
				turn++
				sign, into := T(1), c.SmallestInto
				if turn%3 == 0 {
					sign, into = -1, c.LargestInto
				}
				must(t, into(t.Context(), &best, k))
				for i := range c.someRows {
					want, _ := c.seen(i)
					// cmp.Compare puts NaN first, so compare the other way round, negated.
					slices.SortStableFunc(want, func(a, b int) int { return cmp.Compare(-sign*c.matrix.At(i, b), -sign*c.matrix.At(i, a)) })
					index, value := best.Row(i)
					if want = want[:best.K]; best.K != min(k, c.leastSeen()) || !slices.Equal(index, want) {
						t.Fatalf("k = %d, sign %v: row %d is %v, want %v", k, sign, i, index, want)
					}
					for place, j := range index {
						if cmp.Compare(value[place], c.matrix.At(i, j)) != 0 {
							t.Fatalf("k = %d: (%d, %d) is %v, want %v", k, i, j, value[place], c.matrix.At(i, j))
						}
					}
				}
			}
		})
	}
}

func TestMatching(t *testing.T) { backends.Both(t, testMatching[float64], testMatching[float32]) }

func testMatching[T kern.Float](t *testing.T) {
	var found kern.Matches[T]
	turn := 0
	eachReductionCase(t, true, func(c reductionCase[T]) {
		turn++
		bound, sign, into := []T{0, T(math.Inf(1)), T(math.Inf(-1))}[turn/5%3], T(1), c.AtMostInto
		if turn%5 > 0 && len(c.matrix.Data) > 0 {
			bound = cmp.Or(slices.MaxFunc(c.matrix.Data[:min(len(c.matrix.Data), 9)], cmp.Compare), 0)
		}
		if math.IsNaN(float64(bound)) {
			bound = -1
		}
		if turn%2 == 0 {
			sign, into = -1, c.AtLeastInto
		}
		must(t, into(t.Context(), &found, bound))
		if len(found.Start) != c.matrix.Rows+1 || found.Start[c.matrix.Rows] != len(found.Index) {
			t.Fatalf("%d rows and %d matches start at %v", c.matrix.Rows, len(found.Index), found.Start)
		}
		for i := range c.someRows {
			want, values := c.seen(i)
			want = slices.DeleteFunc(want, func(j int) bool { return !(sign*c.matrix.At(i, j) <= sign*bound) })
			values = slices.DeleteFunc(values, func(v T) bool { return !(sign*v <= sign*bound) })
			if index, value := found.Row(i); !slices.Equal(index, want) || !slices.Equal(value, values) {
				t.Fatalf("bound %v, sign %v: row %d is %v, want %v", bound, sign, i, index, want)
			}
		}
	})
}

func TestWeightedSums(t *testing.T) {
	backends.Both(t, testWeightedSums[float64], testWeightedSums[float32])
}

func testWeightedSums[T kern.Float](t *testing.T) {
	turn := 0
	eachReductionCase(t, false, func(c reductionCase[T]) {
		turn++
		v := cloud[T](uint64(turn), c.matrix.Cols, []int{1, 1, 3, 19}[turn%4])
		first := v.Slice(0, v.Rows, 0, 1).Clone().Data
		product, attended, mulVec, logSums := c.Mul(v), c.SoftmaxMul(v), c.MulVec(first), c.LogSumExp()
		near := func(name string, i int, got T, want, scale float64) {
			if !(math.Abs(float64(got)-want) <= 40*oracle.Eps[T]()*scale) && oracle.RelErr(float64(got), want) != 0 {
				t.Fatalf("%s of %d columns: row %d is %v, want %v", name, v.Cols, i, got, want)
			}
		}
		for i := range c.someRows {
			columns, values := c.seen(i)
			logSum := math.Inf(-1)
			weights := make([]float64, len(values))
			if len(values) > 0 {
				peak := float64(slices.Max(values))
				for j, value := range values {
					weights[j] = math.Exp(float64(value) - peak)
				}
				logSum = peak + math.Log(oracle.Sum(weights))
			}
			near("LogSumExp", i, logSums[i], logSum, max(1, min(math.Abs(logSum), 1e9)))
			for _, col := range []int{0, v.Cols - 1} {
				column, wide := make([]T, len(columns)), make([]float64, len(columns))
				for at, j := range columns {
					column[at], wide[at] = v.At(j, col), float64(v.At(j, col))
				}
				near("Mul", i, product.At(i, col), oracle.Dot(values, column), oracle.AbsDot(values, column))
				near("SoftmaxMul", i, attended.At(i, col), oracle.Dot(weights, wide)/oracle.Sum(weights), oracle.AbsDot(weights, wide)/oracle.Sum(weights))
				if col == 0 {
					near("MulVec", i, mulVec[i], oracle.Dot(values, column), oracle.AbsDot(values, column))
				}
			}
		}
	})
}

func TestSumsOfSpecialValues(t *testing.T) {
	backends.Both(t, testSpecialSums[float64], testSpecialSums[float32])
}

func testSpecialSums[T kern.Float](t *testing.T) {
	inf, nan := T(math.Inf(1)), T(math.NaN())
	for _, c := range []struct {
		scores       []T
		logSum, mean float64
	}{
		{[]T{0, -50}, 1.9287498479639178e-22, 1},
		{[]T{-inf, 7, 7}, 7 + math.Ln2, 2.5},
		{[]T{-inf, -inf}, math.Inf(-1), math.NaN()},
		{[]T{inf, 2}, math.Inf(1), math.NaN()},
		{[]T{1, nan, inf}, math.NaN(), math.NaN()},
		{[]T{1000, 1000, 1000}, 1000 + math.Log(3), 2},
	} {
		// The scores lie far apart among scores of −Inf, in other blocks and other parts.
		for _, s := range [][2]int{{1, 1}, {70, 1}, {70, 500}, {2, 20000}} {
			y, v := slices.Repeat([]T{-inf}, len(c.scores)*s[1]), kern.New[T](len(c.scores)*s[1], 1)
			for i, score := range c.scores {
				y[i*s[1]], v.Data[i*s[1]] = score, T(i+1)
			}
			pairs := kern.Pairwise(kern.Linear(), kern.View(s[0], 1, slices.Repeat([]T{1}, s[0])), kern.View(len(y), 1, y))
			logSum, mean := pairs.LogSumExp()[s[0]-1], pairs.SoftmaxMul(v).At(s[0]-1, 0)
			if max(oracle.RelErr(float64(logSum), c.logSum), oracle.RelErr(float64(mean), c.mean)) > 4*oracle.Eps[T]() {
				t.Errorf("%v in %v gives %v and %v, want %v and %v", c.scores, s, logSum, mean, c.logSum, c.mean)
			}
		}
	}
	got := kern.Gram(kern.RBF(1), kern.New[T](70, 1)).OffDiagonal().MulVec(append(slices.Repeat([]T{1}, 69), nan))
	if got[69] != 69 || !math.IsNaN(float64(got[68])) {
		t.Errorf("a NaN that only the last row leaves out gives %v", got[68:])
	}
}

func TestBlocksCoverEachEntryOnce(t *testing.T) {
	backends.Both(t, testBlocks[float64], testBlocks[float32])
}

func testBlocks[T kern.Float](t *testing.T) {
	eachReductionCase(t, false, func(c reductionCase[T]) {
		var mu sync.Mutex
		sums := kern.New[T](c.Dims())
		must(t, c.Blocks(t.Context(), func(i, j int, block kern.Matrix[T]) error {
			mu.Lock()
			defer mu.Unlock()
			for row := range block.Rows {
				for col, v := range block.Row(row) {
					sums.Data[(i+row)*sums.Stride+j+col] += v - 1
				}
			}
			return nil
		}))
		for at, got := range sums.Data {
			want := c.matrix.Data[at] - 1
			if !c.sees(at/sums.Cols, at%sums.Cols) {
				want = 0
			}
			if got != want {
				t.Fatalf("entry %d sums to %v, want %v", at, got, want)
			}
		}
	})
}

func TestBitsDoNotDependOnWorkers(t *testing.T) {
	onEveryPath(t, testAnyWorkers[float64], testAnyWorkers[float32])
}

func testAnyWorkers[T kern.Float](t *testing.T) {
	shapes := []pairShape{{257, 257, 33}}
	if !testing.Short() {
		shapes = append(shapes, pairShape{1, 40000, 20}, pairShape{20000, 5, 3}, pairShape{70, 9000, 3})
	}
	for _, s := range shapes {
		x, y, v := cloud[T](1, s.n, s.p), cloud[T](2, s.k, s.p), cloud[T](3, s.k, 2)
		pairs := kern.Pairwise(kern.RBF(0.1), x, y)
		if s.n == s.k {
			pairs = kern.Gram(kern.RBF(0.1), x).OffDiagonal()
		}
		var values []T
		var indices []int
		for _, workers := range []int{1, 2, 7} {
			backends.WithWorkers(workers, func() {
				one, five, found := pairs.Largest(1), pairs.Smallest(5), pairs.AtLeast(0.5)
				gotValues := slices.Concat(pairs.Matrix().Data, pairs.Mul(v).Data, pairs.SoftmaxMul(v).Data, pairs.LogSumExp(), one.Value, five.Value, found.Value)
				gotIndices := slices.Concat(one.Index, five.Index, found.Start, found.Index)
				if workers > 1 && (!oracle.SameBits(gotValues, values) || !slices.Equal(gotIndices, indices)) {
					t.Errorf("%v differs at %d workers", s, workers)
				}
				values, indices = gotValues, gotIndices
			})
		}
	}
}

func TestDigitsLeaveOneOut(t *testing.T) {
	if testing.Short() {
		t.Skip("slow under emulation")
	}
	onEveryPath(t, testLeaveOneOut[float64], testLeaveOneOut[float32])
}

func testLeaveOneOut[T kern.Float](t *testing.T) {
	pixels, labels := digits.Load[T]()
	others := kern.Gram(kern.SqDist(), kern.View(digits.Count, digits.Features, pixels)).OffDiagonal()
	nearest, two := others.Smallest(1), others.Smallest(2)
	right, tied := 0, 0
	for i, j := range nearest.Index {
		if labels[i] == labels[j] {
			right++
		}
		if _, d := two.Row(i); d[0] == d[1] {
			tied++
		}
	}
	if right != 1776 || tied != 18 {
		t.Errorf("%d right and %d tied, want 1776 and 18", right, tied)
	}
}

func TestSmallPairsAllocateNothing(t *testing.T) {
	x, y, dst, v, sums := cloud[float64](1, 20, 5), cloud[float64](2, 20, 5), kern.New[float64](20, 20), make([]float64, 20), make([]float64, 20)
	ctx, rows, index, packed, values := t.Context(), [][]float64{x.Row(0), x.Row(1)}, []int{3, 1}, kern.Pack(y), y.Clone()
	var best kern.Neighbors[float64]
	var found kern.Matches[float64]
	keep := slices.Repeat([]bool{true, false}, 10)
	for name, call := range map[string]func() error{
		"MatrixInto": func() error { return kern.Pairwise(kern.RBF(0.5), x, y).MatrixInto(ctx, dst) },
		"Gram":       func() error { return kern.Gram(kern.Cosine(), x).Upper().MatrixInto(ctx, dst) },
		"ByCols":     func() error { return kern.Gram(kern.Dist(), kern.ByCols(x)).MatrixInto(ctx, dst.Slice(0, 5, 0, 5)) },
		"SmallestInto": func() error {
			return kern.Pairwise(kern.SqDist(), kern.Slices(rows), packed).SmallestInto(ctx, &best, 3)
		},
		"AtMostInto": func() error {
			return kern.Pairwise(kern.Manhattan(), x, kern.Select(y, index)).AtMostInto(ctx, &found, 9)
		},
		"Where and Bias": func() error {
			return kern.Pairwise(kern.Dist(), x, packed).Where(keep).Bias(v).SmallestInto(ctx, &best, 3)
		},
		"MulVecInto":     func() error { return kern.Pairwise(kern.Periodic(1), x, y).MulVecInto(ctx, sums, v) },
		"SoftmaxMulInto": func() error { return kern.Pairwise(kern.Linear(), x, y).SoftmaxMulInto(ctx, values, y) },
		"LogSumExpInto":  func() error { return kern.Gram(kern.Linear(), x).OffDiagonal().LogSumExpInto(ctx, sums) },
		"DiagInto":       func() error { return kern.Pairwise(kern.Linear(), x, y).DiagInto(ctx, sums) },
		"Eval":           func() error { sums[0] = kern.Eval(kern.RBF(1), x.Row(0), y.Row(0)); return nil },
	} {
		backends.NoAllocs(t, name, func() { must(t, call()) })
	}
}
