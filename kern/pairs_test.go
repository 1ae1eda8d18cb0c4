package kern_test

import (
	"math"
	"slices"
	"testing"

	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/internal/digits"
	"github.com/simdkern/simdkern/internal/oracle"
	"github.com/simdkern/simdkern/kern"
)

func TestMatrixOfEveryShapeAndStorage(t *testing.T) {
	backends.Both(t, testMatrixShapes[float64], testMatrixShapes[float32])
}

// On a lattice every measure is exact, so all entries can be compared with plain loops.
func testMatrixShapes[T kern.Float](t *testing.T) {
	for c, s := range pairShapes() {
		x, y, halves := lattice[T](uint64(c), s.n, s.p), lattice[T](uint64(c+31), s.k, s.p), slices.Repeat([]float64{0.5, 1}, s.p+1)[:max(s.p, 1)]
		user := kern.Func(func(x, y []float64) float64 { return oracle.Sum(x[:min(len(x), 2)]) - 3*oracle.Sum(y[:min(len(y), 2)]) }, kern.Properties{})
		for which, m := range []struct {
			kernel kern.Kernel
			term   func(x, y T, l int) T
		}{
			{kern.SqDist(), func(x, y T, _ int) T { return (x - y) * (x - y) }},
			{kern.Linear(), func(x, y T, _ int) T { return x * y }},
			{kern.Manhattan().Plus(kern.Linear()), func(x, y T, _ int) T { return max(x-y, y-x) + x*y }},
			{kern.SqDist().WithLengthScales(halves), func(x, y T, l int) T { return (x - y) * (x - y) * T(4-3*(l%2)) }},
			{kern.Linear().Plus(kern.Manhattan()).WithLengthScales(halves), func(x, y T, l int) T { return x*y*T(4-3*(l%2)) + max(x-y, y-x)*T(2-l%2) }},
			{user, func(x, y T, l int) T { return (x - 3*y) * T(1-min(l/2, 1)) }},
		} {
			if s.p == 0 && (which == 3 || which == 4) {
				continue // there is nothing to scale
			}
			want := cloud[T](2, s.n, s.k)
			for i := range s.n {
				for j := range s.k {
					var sum T
					for l, v := range y.Row(j) {
						sum += m.term(x.Data[i*x.Stride+l], v, l)
					}
					want.Set(i, j, sum)
				}
			}
			for kind := which % 4; kind < storageKinds; kind += 1 + 3*min(s.n*s.k*s.p/5000, 1) {
				dst := cloud[T](2, s.n, s.k)
				must(t, kern.Pairwise(m.kernel, stored(x, kind*3+c), stored(y, kind)).MatrixInto(t.Context(), dst))
				if !slices.EqualFunc(dst.Data, want.Data, func(a, b T) bool {
					return a == b || math.IsNaN(float64(a+b)) && math.IsNaN(float64(a)) == math.IsNaN(float64(b))
				}) {
					t.Fatalf("%v of %v, stored as kind %d:\n%v\nwant\n%v", m.kernel, s, kind, dst, want)
				}
			}
		}
	}
}

func TestDistancesAreAccurateWhereverTheDataSit(t *testing.T) {
	onEveryPath(t, testAccurateDistances[float64], testAccurateDistances[float32])
}

func testAccurateDistances[T kern.Float](t *testing.T) {
	shapes, far := []pairShape{{130, 131, 130}}, T(0.01/oracle.Eps[T]())
	if !testing.Short() {
		shapes = append(shapes, pairShape{500, 400, 13}, pairShape{70, 66, 4096}, pairShape{2, 300, 4096}, pairShape{40, 900, 601})
	}
	for _, s := range shapes {
		for name, place := range map[string]func(i int, v T) T{
			"at the origin":    func(_ int, v T) T { return v },
			"far away":         func(_ int, v T) T { return v + far },
			"in tight knots":   func(i int, v T) T { return T(i%5) + v/1024 },
			"a few far away":   func(i int, v T) T { return v + far*T(1-min(i/2, 1)) },
			"a few overflowed": func(i int, v T) T { return v + T(math.Sqrt(math.MaxFloat32))*T(1-min(i/2, 1)) },
			"of one size":      func(i int, _ T) T { return 0.1 + 0.3*T(i%2) },
		} {
			x, y := moved(cloud[T](1, s.n, s.p), place), moved(cloud[T](2, s.k, s.p), place)
			copy(y.Row(s.k-1), x.Row(s.n-1))
			copy(y.Row(0), x.Row(s.n-1))
			y.Set(0, 0, y.At(0, 0)*1.01)
			got := kern.Pairwise(kern.SqDist(), stored(x, s.p), stored(y, len(name))).Matrix()
			spotCheck(s.n, s.k, s.p, func(i, j int) {
				if want := float64(T(oracle.SqDist(x.Row(i), y.Row(j)))); oracle.RelErr(float64(got.At(i, j)), want) > distanceBound[T]() {
					t.Fatalf("%v %s: (%d, %d) is %v, want %v", s, name, i, j, got.At(i, j), want)
				}
			})
		}
	}
}

func TestWholeDistancesAreExactUpToTheMantissa(t *testing.T) {
	onEveryPath(t, testWholeDistances[float64], testWholeDistances[float32])
}

// Among small points, a few have nearly all that the mantissa holds in two neighbouring features.
func testWholeDistances[T kern.Float](t *testing.T) {
	const large, p = 12, 16
	x, y, limit := lattice[T](1, 4000, p), lattice[T](2, 40, p), 2/oracle.Eps[T]()
	for i := range large {
		size := T(math.Floor(math.Sqrt(limit / 2 * math.Pow(0.85, float64(i+1)))))
		x.Set(i, i, size)
		x.Set(i, i+1, size-1)
	}
	got := kern.Pairwise(kern.SqDist(), x, y).Matrix()
	for i := range 2 * large {
		for j := range y.Rows {
			if want := oracle.SqDist(x.Row(i), y.Row(j)); float64(got.At(i, j)) != want {
				t.Fatalf("(%d, %d) is %v, want %v", i, j, got.At(i, j), want)
			}
		}
	}
}

func TestHardPairs(t *testing.T) { onEveryPath(t, testHardPairs[float64], testHardPairs[float32]) }

// Each pair is tried alone, and padded with zeros among ordinary points at many tile positions.
func testHardPairs[T kern.Float](t *testing.T) {
	type hard struct {
		kernel kern.Kernel
		scale  float64
		x, y   []T
		want   float64
		exact  bool
	}
	nan := T(math.NaN())
	cases := []hard{
		{kern.SqDist(), 1, []T{8192}, []T{8193}, 1, true},
		{kern.SqDist(), 3, []T{8192}, []T{8193}, 1.0 / 9, false},
		{kern.SqDist(), 1, []T{3001.5}, []T{3001.75}, 0.0625, true},
		{kern.RBF(1), 1, []T{3001.5}, []T{3001.75}, math.Exp(-0.0625), false},
		{kern.RBF(1), 1, []T{4096}, []T{4098}, math.Exp(-4), false},
		{kern.SqDist(), 1, []T{4000, 1}, []T{3000, 2000}, 4996001, true},
		{kern.Dist(), 1, []T{0x1p70, 0}, []T{0x1p70, 3}, 3, true},
		{kern.SqDist(), 1, []T{2896}, []T{2895}, 1, true},
		{kern.SqDist(), 1, []T{0.1}, []T{0.3}, 0.04, false},
		{kern.Dist(), 1, []T{nan}, []T{1}, math.NaN(), true},
		{kern.RBF(1), 1, []T{nan}, []T{1}, math.NaN(), true},
		{kern.Cosine(), 1, []T{0x1p100, 0x1p100}, []T{0x1p-100, 0}, math.Sqrt(0.5), false},
		{kern.Cosine(), 1, []T{0, 0}, []T{1, 2}, 0, true},
		{kern.Cosine(), 1, []T{0, 0}, []T{1, nan}, math.NaN(), true},
	}
	if oracle.Eps[T]() < 1e-10 {
		big := math.Ldexp(1, 600)
		cases = append(cases,
			hard{kern.SqDist(), 1, []T{1.7e9}, []T{1.7e9 + 1}, 1, true},
			hard{kern.SqDist(), 3, []T{1.7e9}, []T{1.7e9 + 1}, 1.0 / 9, false},
			hard{kern.Dist(), 1, []T{T(big), 0}, []T{T(big), 3}, 3, true},
			hard{kern.Cosine(), 1, []T{T(big), T(big)}, []T{T(1 / big), 0}, math.Sqrt(0.5), false},
			hard{kern.Periodic(1), 3, []T{1e15}, []T{1e15 + 1}, math.Exp(-math.Pow(math.Sin(1.0/3), 2)), false})
	}
	for c, h := range cases {
		for _, s := range []pairShape{{1, 1, len(h.x)}, {9, 70, 3}, {140, 141, 110}} {
			if testing.Short() && s.n > 100 && c%5 != 0 {
				continue
			}
			kernel := h.kernel
			if h.scale != 1 {
				kernel = kernel.WithLengthScales(slices.Repeat([]float64{h.scale}, s.p))
			}
			x, y := cloud[T](3, s.n, s.p), cloud[T](4, s.k, s.p)
			rows, cols := []int{c % s.n, s.n - 1}, []int{5 * c % s.k, s.k / 2, s.k - 1}
			for _, i := range rows {
				copy(x.Row(i), append(slices.Clone(h.x), make([]T, s.p)...))
			}
			for _, j := range cols {
				copy(y.Row(j), append(slices.Clone(h.y), make([]T, s.p)...))
			}
			got := kern.Pairwise(kernel, x, y).Matrix()
			for i := range s.n {
				for j, v := range got.Row(i) {
					hardRow, hardCol := slices.Contains(rows, i), slices.Contains(cols, j)
					if err := oracle.RelErr(float64(v), h.want); hardRow && hardCol && (err > distanceBound[T]() || h.exact && err > 0) {
						t.Fatalf("%v of %v and %v in %v: (%d, %d) is %v, want %v", h.kernel, h.x, h.y, s, i, j, v, h.want)
					}
					if spoiled := hardRow && math.IsNaN(oracle.Sum(h.x)) || hardCol && math.IsNaN(oracle.Sum(h.y)); spoiled != math.IsNaN(float64(v)) {
						t.Fatalf("%v of %v and %v in %v: (%d, %d) is %v", h.kernel, h.x, h.y, s, i, j, v)
					}
				}
			}
		}
	}
}

func TestEqualPairsTie(t *testing.T) {
	onEveryPath(t, testEqualPairsTie[float64], testEqualPairsTie[float32])
}

func testEqualPairsTie[T kern.Float](t *testing.T) {
	const period = 131
	for c, s := range pairShapes() {
		repeat := func(n int) kern.Matrix[T] {
			m := cloud[T](5, n, s.p)
			for i := min(period, n/2+1); i < n; i++ {
				copy(m.Row(i), m.Row(i-min(period, n/2+1)))
			}
			return m
		}
		kernel := []kern.Kernel{kern.Cosine(), kern.RBF(1 / float64(s.p+1)), kern.SqDist()}[c%3]
		got := kern.Pairwise(kernel, repeat(s.n), stored(repeat(s.k), c)).Matrix()
		for i := range s.n {
			for j, v := range got.Row(i) {
				if twin := got.At(i%min(period, s.n/2+1), j%min(period, s.k/2+1)); v != twin {
					t.Fatalf("%v of %v: (%d, %d) is %v, but its twin is %v", kernel, s, i, j, v, twin)
				}
			}
		}
	}
}

func TestGram(t *testing.T) { onEveryPath(t, testGram[float64], testGram[float32]) }

func testGram[T kern.Float](t *testing.T) {
	shapes := [][2]int{{0, 2}, {1, 40}, {3, 40}, {40, 19}, {101, 3}}
	if !testing.Short() {
		shapes = append(shapes, [2]int{600, 3}, [2]int{530, 60}, [2]int{200, 1030})
	}
	for c, s := range shapes {
		n, p := s[0], s[1]
		x, kernel := cloud[T](6, n, p), []kern.Kernel{kern.RBF(1 / float64(p)), kern.SqDist(), kern.Cosine()}[c%3]
		full, upper := kern.Gram(kernel, stored(x, c)).Matrix(), moved(cloud[T](1, n, n), func(int, T) T { return 99 })
		backends.WithWorkers(7, func() { must(t, kern.Gram(kernel, stored(x, c+3)).Upper().MatrixInto(t.Context(), upper)) })
		plain, diagonal := kern.Pairwise(kernel, x, x.Clone()).Matrix(), kern.Gram(kernel, x).Diag()
		near := func(a, b T) bool { return math.Abs(float64(a-b)) <= 2*distanceBound[T]()*max(1, float64(b)) }
		for i := range n {
			if want := []T{1, 0, 1}[c%3]; !near(diagonal[i], want) || c%3 < 2 && (full.At(i, i) != want || plain.At(i, i) != want) {
				t.Fatalf("%v of %v: the diagonal has %v, %v and %v", kernel, s, diagonal[i], full.At(i, i), plain.At(i, i))
			}
			for j, v := range full.Row(i) {
				if v != full.At(j, i) || !near(v, plain.At(i, j)) || j < i && upper.At(i, j) != 99 || j >= i && !near(upper.At(i, j), v) {
					t.Fatalf("%v of %v: (%d, %d) is %v; mirrored %v, pairwise %v, upper %v", kernel, s, i, j, v, full.At(j, i), plain.At(i, j), upper.At(i, j))
				}
			}
		}
	}
}

func TestStreamedResults(t *testing.T) {
	if testing.Short() {
		t.Skip("needs results of 25 MB")
	}
	backends.Each(t, func(t *testing.T) {
		for _, n := range []int{1792, 1795} { // rows that start cache lines, and rows that do not
			for _, p := range []int{3, 50} {
				x := lattice[float64](7, n, p)
				for _, pairs := range []kern.Pairs[float64]{kern.Gram(kern.SqDist(), x), kern.Pairwise(kern.SqDist().Scaled(1), x, x)} {
					got, ones := pairs.Matrix(), slices.Repeat([]float64{1}, n)
					for i, want := range pairs.MulVec(ones) {
						if oracle.Sum(got.Row(i)) != want || got.At(i, n-1-i) != oracle.SqDist(x.Row(i), x.Row(n-1-i)) {
							t.Fatalf("%d×%d: row %d is wrong", n, p, i)
						}
					}
				}
			}
		}
	})
}

func TestDigitsMatrices(t *testing.T) {
	if testing.Short() {
		t.Skip("slow under emulation")
	}
	onEveryPath(t, testDigitsMatrices[float64], testDigitsMatrices[float32])
}

func testDigitsMatrices[T kern.Float](t *testing.T) {
	pixels, _ := digits.Load[T]()
	x := kern.View(digits.Count, digits.Features, pixels)
	if d := kern.Gram(kern.SqDist(), x).Matrix().Data; oracle.Sum(d) != 7759651904 || slices.Max(d) != 5935 {
		t.Errorf("the squared distances sum to %v and reach %v", oracle.Sum(d), slices.Max(d))
	}
	if sum := oracle.Sum(kern.Gram(kern.RBF(0.001), x).Matrix().Data); oracle.RelErr(sum, 389665.5681298525) > 8*oracle.Eps[T]() {
		t.Errorf("the RBF matrix sums to %v", sum)
	}
}
