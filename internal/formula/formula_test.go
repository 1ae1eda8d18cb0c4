package formula

import (
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/internal/oracle"
	"github.com/simdkern/simdkern/internal/scratch"
)

func must(f Formula, err error) Formula {
	if err != nil {
		panic(err)
	}
	return f
}

func leaf(family *Family, args ...float64) Formula {
	return must(New(family, [3]float64(append(args, 0, 0, 0))))
}

func (f Formula) and(g Formula) Formula          { return must(f.Plus(g)) }
func (f Formula) by(g Formula) Formula           { return must(f.Times(g)) }
func (f Formula) factor(c float64) Formula       { return must(f.Scaled(c)) }
func (f Formula) over(scales ...float64) Formula { return must(f.WithLengthScales(scales)) }
func (f Formula) compiled() *Program             { return f.Program(new(Room)) }

var rbf, dist, square, dot = leaf(RBFFamily, 1), leaf(DistFamily), leaf(SqDistFamily), leaf(LinearFamily)

func TestTermsShareMeasures(t *testing.T) {
	fn := func(_, _ []float64) float64 { return 1 }
	custom, other, mixed := must(OfFunc(fn, 0)), must(OfFunc(fn, 0)), rbf.and(dot)
	for _, c := range []struct {
		f    Formula
		want int
	}{
		{rbf.and(dist), 1}, {mixed, 2}, {mixed.by(mixed), 2}, {custom.by(custom), 1}, {custom.by(other), 2},
		{rbf.over(2, 3).and(dist.over(2, 3)), 1}, {rbf.over(2, 3).and(dist.over(3, 2)), 2}, {rbf.over(2, 3).and(dist), 2},
		{rbf.over(2).over(3).and(dist.over(6)), 1}, {leaf(ConstantFamily, 2).by(dot.over(3)), 1}, {leaf(ConstantFamily, 2).over(3), 1},
	} {
		if got := len(c.f.compiled().Measures); got != c.want {
			t.Errorf("%v has %d measures, want %d", &c.f, got, c.want)
		}
	}
}

func TestBare(t *testing.T) {
	for _, f := range []Formula{square, square.over(2), must(OfFunc(oracle.Dot[float64], 0))} {
		if p := f.compiled(); !p.Bare() || p.Cycles != 0 {
			t.Errorf("%v is not bare and free", &f)
		}
	}
	for _, f := range []Formula{dist, dist.over(2), square.and(square), square.factor(2), must(square.Map(slices.Reverse, 0))} {
		if p := f.compiled(); p.Bare() || p.Cycles == 0 {
			t.Errorf("%v is bare or free", &f)
		}
	}
}

// Time follows the memory that is allocated, which a test can count.
func TestBuildingASumTakesLinearWork(t *testing.T) {
	allocated := func(terms int) uint64 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		left, right := rbf, rbf
		for i := range terms {
			term := rbf.over(float64(i+2), 3)
			left, right = left.and(term), term.by(right)
		}
		for _, f := range []Formula{left, right} {
			if p := f.compiled(); len(p.Measures) != terms+1 || p.Slots > terms+3 || len(f.String()) < 30*terms {
				t.Fatalf("%d terms have %d measures and %d slots", terms, len(p.Measures), p.Slots)
			}
		}
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	if few, many := allocated(500), allocated(4000); many > 12*few {
		t.Errorf("eight times the terms allocate %d bytes against %d", many, few)
	}
}

func TestATreeThatDoublesItselfIsRefused(t *testing.T) {
	f, err := rbf, error(nil)
	for i := 0; i < 60 && err == nil; i++ {
		f, err = f.Plus(f)
	}
	if err == nil {
		t.Error("a sum of 2⁶⁰ terms is accepted")
	}
}

func TestApply(t *testing.T) { backends.Both(t, testApply[float64], testApply[float32]) }

// The expression has every kind of step, and needs its first measure again at the end.
func testApply[T asm.Float](t *testing.T) {
	const m, n, stride = 40, 37, 41
	f := leaf(GammaRationalQuadraticFamily, 0.5, 20, 2).and(dot)
	f = must(must(f.Map(slices.Reverse, 0)).Map(slices.Reverse, 0)).factor(3)
	f = f.by(leaf(SigmoidFamily, 1e-60, 1).and(leaf(MaternFamily, 2.5, math.Sqrt(5)))).by(square)
	value := func(d, s float64) float64 {
		z := math.Sqrt(d)
		return 3 * (math.Pow(1+d*d/2, -20) + s) * (math.Tanh(1) + (1+z+d/3)*math.Exp(-z)) * d
	}
	program, arena := f.compiled(), scratch.Get()
	defer arena.Free()
	for _, inPlace := range []bool{false, true} {
		var slots []asm.Strided[T]
		for i := range program.Slots + 1 {
			slots = append(slots, squares[T](uint64(i), m, stride))
		}
		dst := slots[program.Slots]
		if inPlace {
			dst = slots[0]
		}
		want := slices.Clone(dst.Data)
		for i := range want {
			if i%stride < n {
				want[i] = T(value(float64(slots[0].Data[i]), float64(slots[1].Data[i])))
			}
		}
		(&Pass[T]{M: m, N: n, Arena: arena, Stream: !inPlace}).Apply(program, dst, slots)
		asm.Fence[T]()
		for i, got := range dst.Data {
			if oracle.RelErr(float64(got), float64(want[i])) > 20*oracle.Eps[T]() {
				t.Fatalf("in place %v: element %d is %v, want %v", inPlace, i, got, want[i])
			}
		}
	}
	if arena.Mark() != 0 {
		t.Error("Apply keeps scratch memory")
	}
}

func squares[T asm.Float](seed uint64, rows, stride int) asm.Strided[T] {
	data := oracle.Normal[T](seed, rows*stride)
	for i, x := range data {
		data[i] = x * x
	}
	return asm.Strided[T]{Data: data, Stride: stride}
}

var trends = []struct {
	f    Formula
	want int
}{
	{square, 1}, {dist, 1}, {dot, 1}, {dot.factor(-2), -1}, {rbf, -1}, {leaf(RBFFamily, -1), 1}, {leaf(RBFFamily, 0), 0},
	{leaf(LaplacianFamily, 2), -1}, {leaf(PowerFamily, -0.3), -1}, {leaf(LogFamily, 2, 0.7), 1}, {leaf(LogFamily, -1, 1), 0},
	{leaf(GammaExponentialFamily, 30, -0.4), 1}, {leaf(RationalQuadraticFamily, 1, 2), -1}, {leaf(RationalQuadraticFamily, 0.1, 30), -1},
	{leaf(RationalQuadraticFamily, -1, 2), 0}, {leaf(MaternFamily, 2.5, 1), -1}, {leaf(MaternFamily, 0.7, 1), -1},
	{leaf(PolynomialFamily, -1, 1, 3), -1}, {leaf(PolynomialFamily, 1, 1, 2), 0}, {leaf(PolynomialFamily, 1, 1, -1), 0},
	{leaf(SigmoidFamily, 1, -1), 1}, {leaf(ExponentiatedFamily, 2), 1},
	{rbf.and(dist), 0}, {rbf.and(dist.factor(-1)), -1}, {rbf.by(dist), 0}, {rbf.factor(-1).by(rbf), 1}, {dot.by(dot), 0},
	{dist.factor(-1).by(dist.factor(-1)), 1}, {leaf(RBFFamily, 0).and(rbf.factor(-1)), 1}, {rbf.and(dot), 0}, {must(rbf.Map(slices.Reverse, 0)), 0},
}

func TestThresholds(t *testing.T) { backends.Both(t, testThresholds[float64], testThresholds[float32]) }

// Runs of neighbouring numbers are where a computed map can run against its trend.
func testThresholds[T asm.Float](t *testing.T) {
	arena := scratch.Get()
	defer arena.Free()
	for _, c := range trends {
		p := c.f.compiled()
		if p.Trend() != c.want {
			t.Errorf("%v has the trend %d, want %d", &c.f, p.Trend(), c.want)
		}
		if c.want == 0 {
			continue
		}
		var measures []T
		for _, start := range []float64{-3, -0.4, 1e-9, 0.0217, 0.35, 0.9, 7, 95, 730, 1e9} {
			for i := 0; i < 200 && (start > 0 || p.Measures[0].Base == Dot); i++ {
				measures = append(measures, T(start*(1+float64(i)*oracle.Eps[T]())))
			}
		}
		slices.Sort(measures)
		values := slices.Clone(measures)
		(&Pass[T]{M: 1, N: len(values), Arena: arena}).ApplyInPlace(p, values)
		for _, toward := range []int{1, -1} {
			envelope, worse := slices.Clone(measures), T(toward*c.want)
			Envelope(p, envelope, toward, arena)
			for i := 0; i < len(measures); i += 23 {
				threshold := []T{values[i]}
				Thresholds(p, threshold, toward, Closely, arena)
				for j, m := range measures {
					if T(toward)*m >= T(toward)*measures[i] && worse*values[j] < worse*envelope[i] {
						t.Fatalf("%v at %v is %v, past the envelope %v at %v", &c.f, m, values[j], envelope[i], measures[i])
					}
					if T(toward)*m > T(toward)*threshold[0] && worse*values[j] <= worse*values[i] {
						t.Fatalf("%v at %v is %v, although the threshold for %v is %v", &c.f, m, values[j], values[i], threshold[0])
					}
				}
				if m := float64(measures[i]); 0.3 < m && m < 0.4 && math.Abs(float64(values[i])) < 1e9 && !(math.Abs(float64(threshold[0])-m) < 1e-3) {
					t.Errorf("%v: the threshold for the value at %v is as far as %v", &c.f, m, threshold[0])
				}
			}
		}
	}
}

func BenchmarkCurves(b *testing.B) {
	b.Run("f64", benchmarkCurves[float64])
	b.Run("f32", benchmarkCurves[float32])
}

// benchmarkCurves times a block that fits the first-level cache, for the costs in package tune.
func benchmarkCurves[T asm.Float](b *testing.B) {
	const m, lines = 4, 64
	n, arena := lines*asm.CacheLine/asm.SizeOf[T](), scratch.Get()
	defer arena.Free()
	dst, src := scratch.Matrix[T](arena, m, n), scratch.Matrix[T](arena, m, n)
	copy(src.Data, squares[T](1, m, src.Stride).Data)
	for i := range src.Data {
		src.Data[i] += 0.01
	}
	for _, f := range []Formula{
		leaf(PolynomialFamily, 2, 1, 1), leaf(PolynomialFamily, 2, 1, 3), leaf(PolynomialFamily, 2, 1, 5), leaf(PolynomialFamily, 2, 1, 2.3),
		leaf(RationalQuadraticFamily, 1, 20), leaf(RationalQuadraticFamily, 1, 2), leaf(RationalQuadraticFamily, 1, 1.5), dist, rbf,
		leaf(ExponentiatedFamily, 1), leaf(LaplacianFamily, 1), leaf(SigmoidFamily, 1, 1), leaf(LogFamily, 1, 1),
		leaf(MaternFamily, 2.5, 1), leaf(MaternFamily, 1.2, 1),
	} {
		b.Run(f.String(), func(b *testing.B) {
			for b.Loop() {
				(&Pass[T]{M: m, N: n, Arena: arena}).curve(&f.curve, dst, dst, src, false)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*m*lines), "ns/line")
		})
	}
}
