package kern_test

import (
	"math"
	"math/big"
	"slices"
	"testing"
	"unsafe"

	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/internal/oracle"
	"github.com/simdkern/simdkern/kern"
)

// largestExponent is that of the greatest power of two in T.
func largestExponent[T kern.Float]() int {
	if oracle.Eps[T]() < 1e-10 {
		return 1023
	}
	return 127
}

// checkEverywhere puts a pair among ordinary points, and checks its value through each kind of call.
func checkEverywhere[T kern.Float](t *testing.T, kernel func(p int) kern.Kernel, a, b []T, want, tolerance float64) {
	t.Helper()
	for _, s := range []pairShape{{1, 1, 2}, {1, 60, 20}, {70, 90, 3}} {
		x, y, k := cloud[T](1, s.n, s.p), cloud[T](2, s.k, s.p), kernel(s.p)
		i, j := s.n/2, s.k/2
		copy(x.Row(i), append(slices.Clone(a), make([]T, s.p)...))
		copy(y.Row(j), append(slices.Clone(b), make([]T, s.p)...))
		pairs := kern.Pairwise(k, x, y)
		index, value := pairs.Smallest(s.k).Row(i)
		for how, got := range map[string]T{
			"Matrix": pairs.Matrix().At(i, j), "Eval": kern.Eval(k, x.Row(i), y.Row(j)), "Smallest": value[slices.Index(index, j)],
			"MulVec": kern.Pairwise(k, x, y.Slice(j, j+1, 0, s.p)).MulVec([]T{1})[i],
			"Diag":   kern.Pairwise(k, kern.Select(x, slices.Repeat([]int{i}, 20)), kern.Select(y, slices.Repeat([]int{j}, 20))).Diag()[19],
		} {
			if rounded := float64(T(want)); oracle.RelErr(float64(got), rounded) > tolerance && oracle.ULPs(got, big.NewFloat(rounded)) > 1 {
				t.Fatalf("%.70v of %v and %v in %v: %s gives %v, want %v", k, a, b, s, how, got, want)
			}
		}
	}
}

func TestKernelsOnDistancesOverTheWholeRange(t *testing.T) {
	backends.Both(t, testWholeRange[float64], testWholeRange[float32])
}

// The points are 5·2ᵉ apart, and each kernel's parameters make its value a plain number.
func testWholeRange[T kern.Float](t *testing.T) {
	top, tolerance := largestExponent[T](), 200*oracle.Eps[T]()
	exponents := []int{-top - 18, -top, -top * 3 / 4, -top/2 - 8, -top / 2, -top / 3, top / 3, top/2 - 2, top / 2, top * 3 / 4, top - 3}
	if testing.Short() {
		exponents = []int{-top * 3 / 4, top * 3 / 4}
	}
	for _, e := range exponents {
		u := math.Ldexp(1, e)
		check := func(want float64, kernel func(p int) kern.Kernel) {
			t.Helper()
			checkEverywhere(t, kernel, []T{T(3 * u), 0}, []T{0, T(-4 * u)}, want, tolerance)
		}
		plain := func(want float64, k kern.Kernel) { t.Helper(); check(want, func(int) kern.Kernel { return k }) }
		scaled := func(want float64, k kern.Kernel) {
			t.Helper()
			check(want, func(p int) kern.Kernel { return k.WithLengthScales(slices.Repeat([]float64{u}, p)) })
		}
		plain(5*u, kern.Dist())
		plain(math.Sqrt(5)*math.Sqrt(u), kern.Power(0.25))
		plain(10*u, kern.Dist().Plus(kern.Dist().Map(func([]float64) {}, kern.Properties{})))
		plain(math.Exp(-5), kern.Matern(0.5, u))
		plain((1+5*math.Sqrt(3))*math.Exp(-5*math.Sqrt(3)), kern.Matern(1.5, u))
		plain(besselMatern(0.3, 5*math.Sqrt(0.6)), kern.Matern(0.3, u))
		plain(math.Exp(-12.5), kern.Matern(math.Inf(1), u))
		plain(math.Exp(-math.Sqrt(5)), kern.GammaExponential(1/math.Sqrt(u), 0.25))
		if e > top/4 {
			plain(2*math.Log(5)+float64(2*e+40)*math.Ln2, kern.Log(0x1p40, 1))
			plain(math.Pow(5*u, -0.25)/32, kern.RationalQuadratic(0x1p40, 0.125))
		}
		if !math.IsInf(1/u, 0) {
			plain(math.Exp(-5), kern.Laplacian(1/u))
			plain(25*u, kern.SqDist().Scaled(1/u))
		}
		if g := 1 / u / u; g > 0x1p-1000 && g < 0x1p1000 {
			plain(math.Exp(-25.0/16), kern.RBF(g/16))
		}
		scaled(25, kern.SqDist())
		scaled(5, kern.Dist())
		scaled(7, kern.Manhattan())
		scaled(math.Exp(-25.0/16), kern.RBF(1.0/16))
		scaled(math.Exp(-math.Pow(math.Sin(3), 2)-math.Pow(math.Sin(4), 2)), kern.Periodic(1))
		over := func(k kern.Kernel) func(int) kern.Kernel {
			return func(p int) kern.Kernel { return k.WithLengthScales(slices.Repeat([]float64{u}, p)) }
		}
		checkEverywhere(t, over(kern.Linear()), []T{T(3 * u), T(u)}, []T{T(u), T(2 * u)}, 5, tolerance)
		checkEverywhere(t, over(kern.Cosine()), []T{3, 4}, []T{T(u), 0}, 0.6, tolerance)
	}

	// The difference itself overflows, and a feature is switched off.
	edge := T(math.Ldexp(1.5, top))
	for _, c := range []struct {
		kernel      kern.Kernel
		scale, want float64
	}{{kern.Manhattan(), 8, float64(edge) / 4}, {kern.Dist(), 8, float64(edge) / 4}, {kern.SqDist(), float64(edge), 4}} {
		kernel := func(p int) kern.Kernel { return c.kernel.WithLengthScales(slices.Repeat([]float64{c.scale}, p)) }
		checkEverywhere(t, kernel, []T{edge}, []T{-edge}, c.want, tolerance)
	}
	off := func(p int) kern.Kernel {
		return kern.Dist().WithLengthScales(append([]float64{math.MaxFloat64}, slices.Repeat([]float64{1}, p-1)...))
	}
	checkEverywhere(t, off, []T{7, 1}, []T{-9, 4}, 3, 0)
}

func TestReportedRangeFaults(t *testing.T) {
	backends.Each(t, func(t *testing.T) {
		fixed := func(k kern.Kernel) func(int) kern.Kernel { return func(int) kern.Kernel { return k } }
		checkEverywhere(t, fixed(kern.Dist()), []float32{0}, []float32{2e19}, 2e19, 0)
		checkEverywhere(t, fixed(kern.Dist()), []float32{0}, []float32{1e-23}, 1e-23, 0)
		checkEverywhere(t, fixed(kern.Laplacian(1e-20)), []float32{0}, []float32{1e20}, 1/math.E, 1e-6)
		scaled := func(p int) kern.Kernel { return kern.SqDist().WithLengthScales(slices.Repeat([]float64{1e-40}, p)) }
		checkEverywhere(t, scaled, []float32{0}, []float32{1e-37}, 1e6, 1e-6)
		for _, k := range []int{2, 5000} {
			y := slices.Repeat([]float32{5e19}, k)
			y[k-1] = 2e19
			if got := kern.Pairwise(kern.Dist(), kern.New[float32](1, 1), kern.View(k, 1, y)).Smallest(1); got.Index[0] != k-1 || got.Value[0] != 2e19 {
				t.Errorf("the nearest of %d is %v", k, got)
			}
		}
	})
}

func TestEqualVectorsHaveACosineOfOne(t *testing.T) {
	backends.Both(t, testUnitCosines[float64], testUnitCosines[float32])
}

func testUnitCosines[T kern.Float](t *testing.T) {
	shapes, top := []pairShape{{1, 1, 3}, {2, 40, 33}, {40, 2, 33}, {9, 70, 20}, {70, 70, 5}}, largestExponent[T]()
	if !testing.Short() {
		shapes = append(shapes, pairShape{30, 30, 300}, pairShape{3, 20, 5000}, pairShape{20, 20, 5000})
	}
	for c, s := range shapes {
		sizes := []int{0, 0, -top / 2, top - 3, -top - 10}
		all := moved(cloud[T](7, max(s.n, s.k), s.p), func(i int, v T) T { return T(math.Ldexp(float64(v), sizes[i%len(sizes)*(c%2)])) })
		copy(all.Row(0), []T{1, 2, 3})
		for kind := range storageKinds {
			x, y := stored(all.Slice(0, s.n, 0, s.p), kind*3+c), stored(all.Slice(0, s.k, 0, s.p), kind)
			pairs := kern.Pairwise(kern.Cosine(), x, y)
			m, best, found, diagonal := pairs.Matrix(), pairs.Largest(1), pairs.AtLeast(1), kern.Gram(kern.Cosine(), x).Diag()
			for i := range min(s.n, s.k) {
				index, _ := found.Row(i)
				if m.At(i, i) != 1 || best.Value[i] != 1 || diagonal[i] != 1 || !slices.Contains(index, i) || kern.Eval(kern.Cosine(), all.Row(i), all.Row(i)) != 1 {
					t.Fatalf("%v, storage %d: point %d has %v in the matrix, %v as its best, %v on the diagonal, and matches %v", s, kind, i, m.At(i, i), best.Value[i], diagonal[i], index)
				}
			}
			// The scale of a point changes no cosine.
			i, j := s.n-1, s.k/2
			a, b := slices.Clone(all.Row(i)), slices.Clone(all.Row(j))
			for _, v := range [][]T{a, b} {
				_, exponent := math.Frexp(float64(slices.Max(v) - slices.Min(v)/2))
				moved(kern.View(1, s.p, v), func(_ int, x T) T { return T(math.Ldexp(float64(x), -exponent)) })
			}
			if want := oracle.Dot(a, b) / math.Sqrt(oracle.Dot(a, a)*oracle.Dot(b, b)); !(math.Abs(float64(m.At(i, j))-want) <= 20*oracle.Eps[T]()) {
				t.Fatalf("%v, storage %d: (%d, %d) is %v, want %v", s, kind, i, j, m.At(i, j), want)
			}
		}
	}
}

func TestSoftmaxMulOfHugeValues(t *testing.T) {
	backends.Both(t, testHugeMeans[float64], testHugeMeans[float32])
}

func testHugeMeans[T kern.Float](t *testing.T) {
	largest, tiny := T(math.Ldexp(2-oracle.Eps[T](), largestExponent[T]())), T(math.Ldexp(5, 1-largestExponent[T]()))
	for _, c := range []struct {
		count                               int
		score, value, last, lastValue, want T
	}{
		{1000, 0, largest / 340, 0, largest / 340, largest / 340},
		{1000, 3, -largest, 3, -largest, -largest},
		{5000, -1000, largest / 34, 0, 5, 5},
		{5000, -1000, largest / 34, 0, tiny, tiny},
		{5000, 0, largest, 0, T(math.Inf(1)), T(math.Inf(1))},
	} {
		for _, s := range [][2]int{{1, 1}, {70, 1}, {2, 3}, {70, 3}} {
			y, v := slices.Repeat([]T{c.score}, c.count), kern.Lift(nil, append(slices.Repeat([]T{c.value}, c.count-1), c.lastValue), s[1])
			y[c.count-1] = c.last
			got := kern.Pairwise(kern.Linear(), kern.Lift(nil, slices.Repeat([]T{1}, s[0]), 1), kern.View(c.count, 1, y)).SoftmaxMul(v)
			if off := oracle.RelErr(float64(got.At(s[0]-1, s[1]-1)), float64(c.want)); off > 50*oracle.Eps[T]() {
				t.Errorf("%+v, %v: got %v", c, s, got.At(s[0]-1, s[1]-1))
			}
		}
	}
}

// A file's header may leave a mapped matrix at an address that is no multiple of a number's size.
func TestADestinationAtAnyAddress(t *testing.T) {
	if testing.Short() {
		t.Skip("needs a result that is large enough to stream")
	}
	const n = 2048
	x, memory := cloud[float64](1, n, 3), make([]byte, 8*n*n+8)
	backends.Each(t, func(t *testing.T) {
		for offset, pairs := range []kern.Pairs[float64]{1: kern.Pairwise(kern.SqDist(), x, x), 4: kern.Pairwise(kern.RBF(1), x, x), 6: kern.Gram(kern.Matern(1.2, 1), x)} {
			if rows, _ := pairs.Dims(); rows > 0 {
				dst, want := kern.View(n, n, unsafe.Slice((*float64)(unsafe.Pointer(&memory[offset])), n*n)), pairs.Matrix()
				if must(t, pairs.MatrixInto(t.Context(), dst)); !slices.Equal(dst.Data, want.Data) {
					t.Errorf("the matrix at offset %d is wrong", offset)
				}
				if kern.SubRowMax(&dst, want); !slices.Equal(dst.Data, kern.SubRowMax(&want, want).Data) {
					t.Errorf("the rows at offset %d are wrong", offset)
				}
			}
		}
	})
}

func TestSlicesThatAreNotSelectedMayBeAnything(t *testing.T) {
	rows, index := [][]float32{nil, {1, 2}, {9}, {4, 6}}, make([]int, 2)
	x := kern.Select(kern.Select(kern.Slices(rows), []int{2, 1, 3}), index)
	index[0], index[1] = 1, 2
	n, p := x.Dims()
	if d := kern.Gram(kern.Dist(), x).Matrix(); n != 2 || p != 2 || d.At(0, 1) != 5 || !slices.Equal(kern.Pack(x).CopyPoint(nil, 1), x.CopyPoint(nil, 1)) {
		t.Errorf("%d×%d points have the distances %v", n, p, d)
	}
}

// Periodic's documented bound is on the sum of squared sines, which is the kernel's relative error at g = 1.
func TestPeriodicBound(t *testing.T) {
	backends.Both(t, testPeriodicBound[float64], testPeriodicBound[float32])
}

func testPeriodicBound[T kern.Float](t *testing.T) {
	const p = 3
	for _, offset := range []float64{0, 1e3, 0.01 / oracle.Eps[T](), 30 / oracle.Eps[T]()} {
		x := moved(cloud[T](1, 30, p), func(_ int, v T) T { return T(offset)*(1+v/8) + v })
		m := kern.Gram(kern.Periodic(1), x).Matrix()
		spotCheck(x.Rows, x.Rows, 100, func(i, j int) {
			sum, allowed := 0.0, 0.0
			for l := range p {
				sa, ca := math.Sincos(float64(x.At(i, l)))
				sb, cb := math.Sincos(float64(x.At(j, l)))
				sin := sa*cb - ca*sb
				sum, allowed = sum+sin*sin, allowed+24*math.Abs(sin)
			}
			if got := float64(m.At(i, j)); oracle.RelErr(got, math.Exp(-sum)) > (allowed+3)*oracle.Eps[T]() || i == j && got != 1 {
				t.Fatalf("offset %v: (%d, %d) is %v, want %v", offset, i, j, got, math.Exp(-sum))
			}
		})
	}
}
