package formula

import (
	"math"
	"slices"
	"testing"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/internal/oracle"
	"github.com/simdkern/simdkern/internal/scratch"
)

func TestTermsShareMeasures(t *testing.T) {
	rbf, dist, dot := New(SqDist, Exp(-1, 1)), New(SqDist, Power(1, 0, 0.5)), New(Dot, Identity())
	fn := func(_, _ []float64) float64 { return 1 }
	custom, other := OfFunc(fn), OfFunc(fn)
	rbf23, dist23, dist32 := rbf.WithScales([]float64{2, 3}), dist.WithScales([]float64{2, 3}), dist.WithScales([]float64{3, 2})
	mixed := rbf.Plus(&dot)
	for i, c := range []struct {
		f    Formula
		want int
	}{
		{rbf.Plus(&dist), 1},
		{mixed, 2},
		{mixed.Times(&mixed), 2},
		{custom.Times(&custom), 1},
		{custom.Times(&other), 2},
		{rbf23.Plus(&dist23), 1},
		{rbf23.Plus(&dist32), 2},
		{rbf23.Plus(&dist), 2},
	} {
		if got := c.f.Measures(); got != c.want {
			t.Errorf("case %d has %d measures, want %d", i, got, c.want)
		}
	}
}

func TestBare(t *testing.T) {
	square, root := New(SqDist, Power(1, 0, 1)), New(SqDist, Power(1, 0, 0.5))
	for i, f := range []Formula{square, square.WithScales([]float64{2}), OfFunc(nil)} {
		if !f.Bare() || f.Cost() != 0 {
			t.Errorf("case %d is not bare and free", i)
		}
	}
	for i, f := range []Formula{root, root.WithScales([]float64{2}), square.Plus(&square), square.Then(Power(2, 0, 1)), square.Map(nil)} {
		if f.Bare() || f.Cost() == 0 {
			t.Errorf("case %d is bare or free", i)
		}
	}
}

func TestApply(t *testing.T) { backends.Both(t, testApply[float64], testApply[float32]) }

// The expression has every kind of step, and needs its first block again at the end.
func testApply[T asm.Float](t *testing.T) {
	const m, n, stride = 40, 37, 41
	square, dot, decay := New(SqDist, Identity()), New(Dot, Identity()), New(SqDist, Rational(0.5, 2, -20))
	tiny, bessel := New(Dot, Tanh(1e-60, 1)), New(SqDist, Matern(2.5, math.Sqrt(5)))
	f := decay.Plus(&dot)
	f = f.Map(slices.Reverse)
	f = f.Map(slices.Reverse)
	f = f.Then(Power(3, 0, 1))
	for _, right := range []Formula{tiny.Plus(&bessel), square} {
		f = f.Times(&right)
	}
	value := func(d, s float64) float64 {
		z := math.Sqrt(d)
		return 3 * (math.Pow(1+d*d/2, -20) + s) * (math.Tanh(1) + (1+z+d/3)*math.Exp(-z)) * d
	}

	arena := scratch.Get()
	defer arena.Free()
	for _, inPlace := range []bool{false, true} {
		blocks := []asm.Strided[T]{positive[T](1, m, stride), positive[T](2, m, stride)}
		dst := positive[T](3, m, stride)
		if inPlace {
			dst = blocks[0]
		}
		want := slices.Clone(dst.Data)
		for i := range want {
			if i%stride < n {
				want[i] = T(value(float64(blocks[0].Data[i]), float64(blocks[1].Data[i])))
			}
		}
		Apply(&f, dst, blocks, m, n, !inPlace, arena)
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

	table := New(Dot, Matern(1.2, 1))
	f = f.Plus(&table)
	backends.NoAllocs(t, "Apply", func() {
		var a, b [4]T
		f, blocks := f, [2]asm.Strided[T]{{Data: a[:]}, {Data: b[:]}}
		Apply(&f, blocks[0], blocks[:], 1, len(a), false, arena)
	})
}

func positive[T asm.Float](seed uint64, rows, stride int) asm.Strided[T] {
	data := oracle.Normal[T](seed, rows*stride)
	for i, x := range data {
		data[i] = x * x
	}
	return asm.Strided[T]{Data: data, Stride: stride}
}

func BenchmarkCurves(b *testing.B) {
	b.Run("f64", benchmarkCurves[float64])
	b.Run("f32", benchmarkCurves[float32])
}

// benchmarkCurves times a block that fits the first-level cache, in the unit of Cost.
func benchmarkCurves[T asm.Float](b *testing.B) {
	const m, lines = 4, 64
	n, arena := lines*asm.CacheLine/asm.SizeOf[T](), scratch.Get()
	defer arena.Free()
	dst, src := scratch.Matrix[T](arena, m, n), scratch.Matrix[T](arena, m, n)
	copy(src.Data, positive[T](1, m, src.Stride).Data)
	for i := range src.Data {
		src.Data[i] += 0.01
	}
	for _, c := range []struct {
		name  string
		curve Curve
	}{
		{"affine", Power(2, 1, 1)}, {"square", Power(2, 1, 2)}, {"cube", Power(2, 1, 3)}, {"fifth", Power(2, 1, 5)},
		{"pow", Power(2, 1, 2.5)}, {"steep", Rational(1, 1, -20)}, {"sqrt", Power(1, 0, 0.5)}, {"exp", Exp(-1, 1)},
		{"expSqrt", Exp(-1, 0.5)}, {"tanh", Tanh(1, 1)}, {"log1p", Log1p(1, 1)},
		{"closedMatern", Matern(2.5, 1)}, {"tabledMatern", Matern(1.2, 1)},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				pass[T]{m, n, arena}.curve(&c.curve, dst, dst, src, false)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*m*lines), "ns/line")
		})
	}
}
