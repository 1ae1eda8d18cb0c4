package kern_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"unsafe"

	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/internal/oracle"
	"github.com/simdkern/simdkern/kern"
)

// A definition is a kernel beside its formula, written out plainly.
type definition struct {
	kernel kern.Kernel
	value  func(x, y []float64) float64
}

func ofDistance(k kern.Kernel, f func(d float64) float64) definition {
	return definition{k, func(x, y []float64) float64 { return f(math.Sqrt(oracle.SqDist(x, y))) }}
}

func ofProduct(k kern.Kernel, f func(s float64) float64) definition {
	return definition{k, func(x, y []float64) float64 { return f(oracle.Dot(x, y)) }}
}

// besselMatern integrates K_ν(z) = ∫ exp(−z·cosh t)·cosh νt dt over t > 0.
func besselMatern(nu, z float64) float64 {
	if z == 0 {
		return 1
	}
	const step = 0.125
	sum := math.Exp(-z) / 2
	for t := step; z*math.Cosh(t) < z+50+nu*t; t += step {
		sum += math.Exp(-z*math.Cosh(t)) * math.Cosh(nu*t)
	}
	return math.Pow(2, 1-nu) / math.Gamma(nu) * math.Pow(z, nu) * sum * step
}

func sumOfSquaredSines(x, y []float64) (sum float64) {
	for i := range x {
		sum += math.Pow(math.Sin(x[i]-y[i]), 2)
	}
	return sum
}

// plainDefinitions has parameters for each route that a kernel can take.
func plainDefinitions() []definition {
	all := []definition{
		ofDistance(kern.SqDist(), func(d float64) float64 { return d * d }),
		ofDistance(kern.Dist(), func(d float64) float64 { return d }),
		ofDistance(kern.Matern(math.Inf(1), 2), func(d float64) float64 { return math.Exp(-d * d / 8) }),
		{kern.Manhattan(), oracle.Manhattan[float64]},
		{kern.Linear(), oracle.Dot[float64]},
		{kern.Cosine(), func(x, y []float64) float64 { return oracle.Dot(x, y) / math.Sqrt(oracle.Dot(x, x)*oracle.Dot(y, y)) }},
	}
	for _, g := range []float64{0.375, 0, -0.125} {
		all = append(all,
			ofDistance(kern.Constant(g), func(float64) float64 { return g }),
			ofDistance(kern.RBF(g), func(d float64) float64 { return math.Exp(-g * d * d) }),
			ofDistance(kern.Laplacian(g), func(d float64) float64 { return math.Exp(-g * d) }),
			ofProduct(kern.Exponentiated(g), func(s float64) float64 { return math.Exp(g * s) }),
			ofProduct(kern.Sigmoid(g, -0.5), func(s float64) float64 { return math.Tanh(g*s - 0.5) }),
			definition{kern.LaplacianL1(g), func(x, y []float64) float64 { return math.Exp(-g * oracle.Manhattan(x, y)) }},
			definition{kern.Periodic(g), func(x, y []float64) float64 { return math.Exp(-g * sumOfSquaredSines(x, y)) }},
		)
		for _, degree := range []float64{0, 1, 2, 3, 6, -1, -3, 0.5, 2.5, -0.25, 65} {
			all = append(all, ofProduct(kern.Polynomial(g, 0.25, degree), func(s float64) float64 { return math.Pow(g*s+0.25, degree) }))
		}
	}
	for _, gamma := range []float64{1, 0.5, 0.3, 2, 0, -1} {
		w := func(d float64) float64 { return math.Pow(d, 2*gamma) }
		all = append(all,
			ofDistance(kern.Power(gamma), w),
			ofDistance(kern.GammaExponential(0.01, gamma), func(d float64) float64 { return math.Exp(-0.01 * w(d)) }),
			ofDistance(kern.Log(1e-9, gamma), func(d float64) float64 { return math.Log1p(1e-9 * w(d)) }),
			ofDistance(kern.GammaRationalQuadratic(0.3, 1.5, gamma), func(d float64) float64 { return math.Pow(1+0.3*w(d), -1.5) }),
		)
	}
	for _, beta := range []float64{1, 2, 0.5, -1, 17, 1e12} {
		g := 0.3 / math.Abs(beta)
		all = append(all, ofDistance(kern.RationalQuadratic(g, beta), func(d float64) float64 { return math.Exp(-beta * math.Log1p(g*d*d)) }))
	}
	for _, nu := range []float64{0.5, 1.5, 2.5, 10.5, 0.1, 1, 3.7, 11.5} {
		all = append(all, ofDistance(kern.Matern(nu, 2), func(d float64) float64 { return besselMatern(nu, math.Sqrt(2*nu)*d/2) }))
	}
	return all
}

func (d definition) plus(e definition) definition {
	return definition{d.kernel.Plus(e.kernel), func(x, y []float64) float64 { return d.value(x, y) + e.value(x, y) }}
}

func (d definition) times(e definition) definition {
	return definition{d.kernel.Times(e.kernel), func(x, y []float64) float64 { return d.value(x, y) * e.value(x, y) }}
}

func (d definition) scaled(c float64) definition {
	return definition{d.kernel.Scaled(c), func(x, y []float64) float64 { return c * d.value(x, y) }}
}

func (d definition) over(scales ...float64) definition {
	divided := func(x []float64) []float64 { return []float64{x[0] / scales[0], x[1] / scales[1], x[2] / scales[2]} }
	return definition{d.kernel.WithLengthScales(scales), func(x, y []float64) float64 { return d.value(divided(x), divided(y)) }}
}

func (d definition) mapped(f func(float64) float64) definition {
	each := func(values []float64) {
		for i, v := range values {
			values[i] = f(v)
		}
	}
	return definition{d.kernel.Map(each, kern.Properties{}), func(x, y []float64) float64 { return f(d.value(x, y)) }}
}

func compositeDefinitions() []definition {
	plain := plainDefinitions()
	square, dist, smooth, manhattan, linear, cosine := plain[0], plain[1], plain[2], plain[3], plain[4], plain[5]
	periodic := definition{kern.Periodic(1), func(x, y []float64) float64 { return math.Exp(-sumOfSquaredSines(x, y)) }}
	first := func(x, y []float64) float64 { return math.Abs(x[0] - 2*y[0]) }
	custom := definition{kern.Func(first, kern.Properties{}), first}
	two := ofDistance(kern.Constant(2), func(float64) float64 { return 2 })
	return []definition{
		two.times(linear).plus(two.over(1, 2, 3)),
		two.plus(two).scaled(3),
		custom.plus(two),
		custom,
		custom.over(2, 1, 1).plus(custom).times(custom),
		smooth.plus(dist).plus(square),
		square.plus(smooth.times(manhattan.plus(linear.times(linear)))),
		smooth.scaled(-2).scaled(0.3),
		smooth.over(1, 2, 3).times(periodic.over(3, 2, 1)).over(2, 0.7, 5).plus(manhattan),
		linear.over(2, 4, 0.5),
		cosine.over(2, 4, 0.5).mapped(math.Exp).plus(manhattan.over(3, 5, 7)),
		dist.mapped(math.Atan).times(dist).mapped(math.Cbrt),
	}
}

// quarters returns points whose distances and products are exact in float32.
func quarters[T kern.Float](seed uint64, n int) kern.Matrix[T] {
	data := oracle.Normal[T](seed, 3*n)
	for i, x := range data {
		data[i] = T(math.Floor(3*float64(x))/4 + 0.125)
	}
	return kern.View(n, 3, data)
}

func TestKernelsFollowTheirFormulas(t *testing.T) {
	rows, cols := 7, 70
	if testing.Short() {
		rows, cols = 2, 9
	}
	x, y := quarters[float64](1, rows), quarters[float64](1, cols)
	all := append(plainDefinitions(), compositeDefinitions()...)
	want := make([][]float64, len(all))
	for k, d := range all {
		for at := range rows * cols {
			want[k] = append(want[k], d.value(x.Row(at/cols), y.Row(at%cols)))
		}
	}
	backends.Both(t,
		func(t *testing.T) { checkDefinitions[float64](t, all, want, rows, cols, 1e-13) },
		func(t *testing.T) { checkDefinitions[float32](t, all, want, rows, cols, 1e-5) })
}

func checkDefinitions[T kern.Float](t *testing.T, all []definition, want [][]float64, rows, cols int, tolerance float64) {
	x, y := quarters[T](1, rows), quarters[T](1, cols)
	for k, d := range all {
		got := kern.Pairwise(d.kernel, x, y).Matrix()
		// A cosine's error is absolute, and a subnormal number has few digits.
		floor := 0x1p-126
		if strings.Contains(d.kernel.String(), "Cosine") {
			floor = 1
		}
		for at, exact := range want[k] {
			g, w := float64(got.At(at/cols, at%cols)), float64(T(exact))
			if oracle.RelErr(g, w) > tolerance && !(math.Abs(g-w) <= tolerance*floor) {
				t.Errorf("%v of %v and %v is %v, want %v", d.kernel, x.Row(at/cols), y.Row(at%cols), g, w)
				break
			}
		}
	}
}

func TestKernelsAtTheExtremes(t *testing.T) {
	backends.Both(t, testKernelsAtTheExtremes[float64], testKernelsAtTheExtremes[float32])
}

func testKernelsAtTheExtremes[T kern.Float](t *testing.T) {
	point, spoiled := []T{1, 2, 3}, []T{1, T(math.NaN()), 3}
	for _, d := range append(plainDefinitions(), ofProduct(kern.Linear().Scaled(0), nil)) {
		if got := kern.Eval(d.kernel, point, spoiled); !math.IsNaN(float64(got)) {
			t.Errorf("%v turns NaN into %v", d.kernel, got)
		}
	}

	far := []T{1, T(math.Inf(1)), 3}
	for _, p := range []float64{5e-324, 1e-200, 1e-50, 1, 1e50, 1e200, math.MaxFloat64} {
		for _, k := range []kern.Kernel{
			kern.RBF(p), kern.Laplacian(p), kern.LaplacianL1(p), kern.Periodic(p), kern.GammaExponential(p, p),
			kern.RationalQuadratic(p, p), kern.RationalQuadratic(1, p), kern.GammaRationalQuadratic(p, 2, 0.3),
			kern.Matern(0.5, p), kern.Matern(1.5, p), kern.Matern(0.3, p), kern.Matern(math.Inf(1), p), kern.Matern(p, 1),
			kern.RBF(1).WithLengthScales([]float64{p, 1, p}), kern.LaplacianL1(1).WithLengthScales([]float64{1, p, 1}),
			kern.Dist().Scaled(p).Plus(kern.Log(p, 1)).Plus(kern.RBF(1)),
		} {
			if got := kern.Eval(k, point, point); got != 1 {
				t.Errorf("%v is %v at distance 0", k, got)
			}
		}
	}
	for _, nu := range []float64{0.5, 2.5, 1e-3, 0.3, 4} {
		if got := kern.Eval(kern.Matern(nu, 1), point, far); got != 0 {
			t.Errorf("Matérn %v is %v at an infinite distance", nu, got)
		}
	}

	for _, c := range []struct {
		k          kern.Kernel
		x, y, want float64
	}{
		{kern.RBF(0x1p130), 0, 0x1p-65, 1 / math.E},
		{kern.Log(0x1p-200, 1), 0, 0x1p60, 0x1p-80},
		{kern.Linear().Scaled(0x1p200), 0x1p-50, 0x1p-50, 0x1p100},
		{kern.Matern(1.5, math.Sqrt(3)), 0, 90, 91 * math.Exp(-90)},
	} {
		if got := kern.Eval(c.k, []T{T(c.x)}, []T{T(c.y)}); oracle.RelErr(float64(got), c.want) > 8*oracle.Eps[T]() {
			t.Errorf("%v of %v and %v is %v, want %v", c.k, c.x, c.y, got, c.want)
		}
	}
}

func TestMaternNearZero(t *testing.T) {
	backends.Both(t, testMaternNearZero[float64], testMaternNearZero[float32])
}

func testMaternNearZero[T kern.Float](t *testing.T) {
	ratio, tolerance := T(1.3), max(1e-12, 80*oracle.Eps[T]())
	if testing.Short() {
		ratio = 100
	}
	var distances []T
	for d := T(1e-15); d < 1; d *= ratio {
		distances = append(distances, d)
	}
	for _, nu := range []float64{0.01, 0.3, 0.9, 1, 1.5, 2.5, 3.2, 7.5} {
		values := kern.Pairwise(kern.Matern(nu, 1), kern.New[T](1, 1), kern.View(len(distances), 1, distances)).Matrix()
		for j, d := range distances {
			got, want := float64(values.At(0, j)), besselMatern(nu, math.Sqrt(2*nu)*float64(d))
			if got > 1 || oracle.RelErr(got, want) > tolerance {
				t.Errorf("ν = %v at %v: got %v, want %v", nu, d, got, want)
			}
		}
	}
}

func TestKernelRefusals(t *testing.T) {
	var zero kern.Kernel
	nan, inf, rbf := math.NaN(), math.Inf(1), kern.RBF(1)
	one, two := rbf.WithLengthScales([]float64{1e200}), rbf.WithLengthScales([]float64{1, 2})
	for want, call := range map[string]func(){
		"kern.RBF: g is NaN":                        func() { kern.RBF(nan) },
		"kern.Polynomial: degree is +Inf":           func() { kern.Polynomial(1, 1, inf) },
		"kern.GammaRationalQuadratic: gamma is NaN": func() { kern.GammaRationalQuadratic(1, 1, nan) },
		"kern.Matern: nu is 0":                      func() { kern.Matern(0, 1) },
		"kern.Matern: nu is NaN":                    func() { kern.Matern(nan, 1) },
		"kern.Matern: rho is -1":                    func() { kern.Matern(1, -1) },
		"kern.Func: f is nil":                       func() { kern.Func(nil, kern.Properties{}) },
		"kern.Kernel.Map: f is nil":                 func() { rbf.Map(nil, kern.Properties{}) },
		"kern.Kernel.Scaled: c is NaN":              func() { rbf.Scaled(nan) },
		"Scaled: the receiver is the zero Kernel":   func() { zero.Scaled(1) },
		"Plus: the argument is the zero Kernel":     func() { rbf.Plus(zero) },
		"Times: the receiver is the zero Kernel":    func() { zero.Times(rbf) },
		"Map: the receiver is the zero Kernel":      func() { zero.Map(func([]float64) {}, kern.Properties{}) },
		"Scales: the receiver is the zero Kernel":   func() { zero.WithLengthScales([]float64{1}) },
		"Scales: scales is empty":                   func() { rbf.WithLengthScales(nil) },
		"Scales: scales[1] is 0":                    func() { rbf.WithLengthScales([]float64{1, 0}) },
		"nested scales[0] is +Inf":                  func() { one.WithLengthScales([]float64{1e200}) },
		"Scales: the receiver has 2 length scales":  func() { two.WithLengthScales([]float64{1}) },
		"Plus: the receiver has 1 length scales":    func() { one.Plus(two) },
		"kern.Eval":                                 func() { kern.Eval(one, []float64{1, 2}, []float64{3, 4}) },
	} {
		func() {
			defer func() {
				if err, _ := recover().(error); err == nil || !strings.Contains(err.Error(), want) {
					t.Errorf("got %v, want a panic with an error that says %q", err, want)
				}
			}()
			call()
		}()
	}
}

func TestKernelsAreValues(t *testing.T) {
	if size := unsafe.Sizeof(kern.Kernel{}); size > 128 {
		t.Errorf("a Kernel takes %d bytes", size)
	}
	var kept [4]kern.Kernel
	backends.NoAllocs(t, "a constructor", func() {
		kept = [...]kern.Kernel{kern.RBF(1), kern.Polynomial(1, 2, 3), kern.Matern(2.5, 1), kern.Matern(1.2, 1)}
	})
	if got, want := fmt.Sprint(kept, kern.Kernel{}), "[RBF(1) Polynomial(1, 2, 3) Matern(2.5, 1) Matern(1.2, 1)] Kernel{}"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}

	scales := []float64{2}
	k := kern.SqDist().WithLengthScales(scales)
	scales[0] = 4
	k.WithLengthScales(scales)
	if got := kern.Eval(k, []float64{0}, []float64{6}); got != 9 {
		t.Errorf("a kernel's scales have changed: got %v, want 9", got)
	}
}
