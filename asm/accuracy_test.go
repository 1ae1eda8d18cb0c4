package asm_test

import (
	"flag"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/internal/cpu"
	"github.com/simdkern/simdkern/internal/oracle"
	"github.com/simdkern/simdkern/internal/precision"
	"github.com/simdkern/simdkern/purego"
)

var samples = flag.Int("samples", 500, "random inputs of each kind in TestAccuracy")

var negativeZero = math.Copysign(0, -1)

// A function is a map with its stated error in ULP.
type function[T asm.Float] struct {
	name   string
	bound  float64
	run    func(dst, src asm.Strided[T], n int)
	exact  func(float64) *big.Float
	rough  func(float64) float64 // has the right zeros and signs, and is exact enough for float32
	ranges []float64             // pairs of ends between which the error is largest or the method changes
}

func (f function[T]) apply(dst, x []T) { f.run(purego.Vector(dst), purego.Vector(x), len(x)) }

func elementary[T asm.Float]() []function[T] {
	type matrix = asm.Strided[T]
	return []function[T]{
		{
			"Exp", 2, func(dst, src matrix, n int) { asm.Exp(dst, src, 1, n, 1, false) },
			oracle.Exp, math.Exp, []float64{-1, 1, -105, 90, -746, 710, -746, -707, 709, 710},
		},
		{
			"Log", 2, func(dst, src matrix, n int) { asm.Log(dst, src, 1, n, false) },
			oracle.Log, math.Log, []float64{0.5, 3, 0.99, 1.01, 0, 1e-38, 0, 3e-308},
		},
		{
			"Tanh", 3, func(dst, src matrix, n int) { asm.Tanh(dst, src, 1, n, 1, T(negativeZero), false) },
			oracle.Tanh, math.Tanh, []float64{-0.3, 0.3, 0.17, 0.26, -1, 1, -21, 21},
		},
		{
			"Log1p", 2, func(dst, src matrix, n int) { asm.Log1p(dst, src, 1, n, 1, false) },
			oracle.Log1p, math.Log1p, []float64{-1, 2, -1e-7, 1e-6, -1e-15, 1e-15},
		},
		{
			"Sqrt", 0.5, func(dst, src matrix, n int) { asm.Sqrt(dst, src, 1, n, false) },
			oracle.Sqrt, math.Sqrt, []float64{0, 4},
		},
	}
}

func powers[T asm.Float]() (all []function[T]) {
	for _, degree := range []T{0.3, -0.5, 2.5, -7.25, 65, -100, 230.5, 2001, 1e-30, 1e30} {
		y := float64(degree)
		all = append(all, function[T]{
			fmt.Sprint("Pow", degree), 2 + min(math.Abs(y), 1e4)/64,
			func(dst, src asm.Strided[T], n int) { asm.Pow(dst, src, 1, n, 1, T(negativeZero), degree, false) },
			func(x float64) *big.Float { return oracle.Pow(x, y) },
			func(x float64) float64 { return math.Pow(x, y) },
			[]float64{-2, 2, 1.3, 1.5},
		})
	}
	for _, halves := range []int{1, -1, 3, -3, 5, -5, 15, -15} {
		y := float64(halves) / 2
		edge := math.Pow(precision.Of[T]().Largest, 1/math.Abs(y)) // where the power or its reciprocal leaves the range
		all = append(all, function[T]{
			fmt.Sprint("RootPower", y), 2,
			func(dst, src asm.Strided[T], n int) { asm.RootPower(dst, src, 1, n, 1, T(negativeZero), halves, false) },
			func(x float64) *big.Float { return oracle.Pow(max(x, -1), y) },
			func(x float64) float64 { return math.Pow(x, y) },
			[]float64{1, 1.1, 0, 5, 0, min(9*edge, math.MaxFloat64), 0, 2 / edge},
		})
	}
	for _, degree := range []int{-1, -2, -3} {
		y := float64(degree)
		all = append(all, function[T]{
			fmt.Sprint("WholePower", y), -y,
			func(dst, src asm.Strided[T], n int) {
				asm.WholePower(dst, src, 1, n, 1, T(negativeZero), degree, false)
			},
			func(x float64) *big.Float { return oracle.Pow(x, y) },
			func(x float64) float64 { return math.Pow(x, y) },
			[]float64{-2, 2, 0, 9 * math.Pow(precision.Of[T]().Largest, -1/y), 0, 2 * math.Pow(precision.Of[T]().Largest, 1/y)},
		})
	}
	return all
}

// inputs returns the special numbers, numbers of every magnitude, and some from each range.
func inputs[T asm.Float](ranges []float64) (x []T) {
	for _, v := range []float64{
		0, 1, 2, math.Inf(1), math.NaN(), math.MaxFloat64, math.MaxFloat32, 0x1p-1022, 0x1p-1074, 0x1p-126, 0x1p-149,
		1e-10, 0.5, 95, 88.72283, 88.72284, 103.97, 709.782712893384, 709.7827128933841, 745.13, 745.14,
	} {
		x = append(x, T(v), T(-v))
	}
	random, count := rand.New(rand.NewPCG(3, 4)), *samples
	if testing.Short() {
		count /= 50
	}
	for range count {
		if asm.SizeOf[T]() == 4 {
			x = append(x, T(math.Float32frombits(random.Uint32())))
		} else {
			x = append(x, T(math.Float64frombits(random.Uint64())))
		}
		for i := 0; i < len(ranges); i += 2 {
			x = append(x, T(ranges[i]+random.Float64()*(ranges[i+1]-ranges[i])))
		}
	}
	return x
}

func TestAccuracy(t *testing.T) {
	t.Run("f64", testAccuracy[float64])
	t.Run("f32", testAccuracy[float32])
}

func testAccuracy[T asm.Float](t *testing.T) {
	for _, f := range append(elementary[T](), powers[T]()...) {
		t.Run(f.name, func(t *testing.T) {
			x := inputs[T](f.ranges)
			want := make([]*big.Float, len(x))
			for i, v := range x {
				want[i] = f.exact(float64(v))
			}
			backends.Each(t, func(t *testing.T) { checkAccuracy(t, f, x, want) })
		})
	}
}

func checkAccuracy[T asm.Float](t *testing.T, f function[T], x []T, want []*big.Float) {
	got, alone := make([]T, len(x)), make([]T, len(x))
	f.apply(got, x)
	worst, at := 0.0, 0
	for i, v := range x {
		if e := oracle.ULPs(got[i], want[i]); e > worst {
			worst, at = e, i
		}
		if got[i] == 0 && math.Signbit(float64(got[i])) != math.Signbit(f.rough(float64(v))) {
			t.Errorf("at %v: the zero has the wrong sign", v)
		}
		f.apply(alone[i:i+1], x[i:i+1])
	}
	if !oracle.SameBits(got, alone) {
		t.Error("a result depends on its neighbours")
	}
	report(t, worst, f.bound, float64(x[at]))
}

func report(t *testing.T, worst, bound, x float64) {
	t.Helper()
	t.Logf("%s: %.3f ULP at %x", t.Name(), worst, x)
	if worst > bound {
		t.Errorf("the bound is %v ULP", bound)
	}
}

var everyFloat32 = flag.Bool("every-float32", false, "run TestEveryFloat32, which takes minutes")

// TestEveryFloat32 compares with float64 results, whose own error is a billionth of an ULP of float32.
// Its subtests split the inputs by their first hexadecimal digit.
func TestEveryFloat32(t *testing.T) {
	if !*everyFloat32 {
		t.Skip("needs -every-float32")
	}
	for _, f := range elementary[float32]()[:3] {
		for digit := range uint32(16) {
			t.Run(fmt.Sprintf("%s/%x", f.name, digit), func(t *testing.T) { checkEveryFloat32(t, f, digit<<28, 1<<28) })
		}
	}
}

// checkEveryFloat32 shares each costly reference value among the back ends.
func checkEveryFloat32(t *testing.T, f function[float32], first, count uint32) {
	defer func(level cpu.Level) { cpu.Active = level }(cpu.Active)
	const run = 1024
	var x, got [run]float32
	var want [run]float64
	levels := cpu.Levels
	worst, at := make([]float64, len(levels)), make([]float32, len(levels))
	for done := uint32(0); done < count; done += run {
		for i := range x {
			x[i] = math.Float32frombits(first + done + uint32(i))
		}
		for i, v := range x {
			want[i] = f.rough(float64(v))
		}
		for l, level := range levels {
			cpu.Active = level
			f.apply(got[:], x[:])
			for i, v := range got {
				if e := ulps32(v, want[i]); e > worst[l] {
					worst[l], at[l] = e, x[i]
				}
			}
		}
	}
	for l, level := range levels {
		t.Run(level.String(), func(t *testing.T) { report(t, worst[l], f.bound, float64(at[l])) })
	}
}

func ulps32(got float32, want float64) float64 {
	exponent := max(math.Float64bits(want)>>52&0x7ff, 1023-126)
	if exponent <= 1023+127 && got-got == 0 {
		return math.Abs(float64(got)-want) * math.Float64frombits((2*1023+23-exponent)<<52)
	}
	return oracle.RelErr(float64(got), float64(float32(want)))
}
