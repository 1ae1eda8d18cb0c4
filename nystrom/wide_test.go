package nystrom_test

import (
	"math"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/internal/oracle"
	"github.com/simdkern/simdkern/kern"
	"github.com/simdkern/simdkern/nystrom"
)

// ridgeError fits a smooth function on the first points of x, and returns its error on the last fifth.
func ridgeError[T kern.Float](t *testing.T, k kern.Kernel, x kern.Matrix[T], o nystrom.Options) float64 {
	const penalty = 1e-8
	n := x.Rows * 4 / 5
	z := widen(features(t, fit(t, k, x.Slice(0, n, 0, x.Cols), o), x))
	y := tabulate(x.Rows, 1, func(i, _ int) float64 { return math.Sin(float64(x.At(i, 0))*float64(x.At(i, 1))) + float64(x.At(i, 2)) })
	train := transpose(z.Slice(0, n, 0, z.Cols))
	normal := dots(train, train)
	for i := range z.Cols {
		normal.Row(i)[i] += penalty
	}
	var cholesky mat.Cholesky
	var weights mat.VecDense
	if !cholesky.Factorize(mat.NewSymDense(z.Cols, normal.Data)) {
		t.Fatal("the normal equations are singular")
	}
	if err := cholesky.SolveVecTo(&weights, mat.NewVecDense(z.Cols, dots(train, kern.View(1, n, y.Data)).Data)); err != nil {
		t.Fatal(err)
	}
	return distance(dots(z.Slice(n, z.Rows, 0, z.Cols), kern.View(1, z.Cols, weights.RawVector().Data)), y.Slice(n, y.Rows, 0, 1))
}

func TestFloat32RegressesAsFloat64Does(t *testing.T) {
	x := normal[float32](1, sized(1000, 400), 3)
	for i, v := range x.Data {
		x.Data[i] = float32(math.Tanh(float64(v)))
	}
	backends.Each(t, func(t *testing.T) {
		for _, g := range []float64{0.01, 0.1, 1} {
			for _, sampler := range samplers {
				if g == 1 && sampler == nystrom.PivotedCholesky {
					continue // float32 can draw these pivots itself, and its sample is then another one
				}
				k, o := kern.RBF(g), nystrom.Options{Size: sized(120, 70), Sampler: sampler}
				if got, want := ridgeError(t, k, x, o), ridgeError(t, k, widen(x), o); !(math.Abs(got-want) <= 0.02*want && want < 0.1) {
					t.Errorf("%v, sampler %d: the error is %.4g in float32 and %.4g in float64", k, sampler, got, want)
				}
			}
		}
	})
}

// The first few landmarks nearly coincide, and the second half of the points repeats them. So
// only the bands of the first half can expand their distances, and the features show the last bits.
func TestBands(t *testing.T) {
	const few = 8
	cases := []struct{ n, p, landmarks int }{{sized(70_001, 13_001), 2, 12}, {6001, 16, 150}}
	for _, c := range cases[:sized(2, 1)] {
		n, x, v := c.n, normal[float32](1, c.n, c.p), oracle.Normal[float32](2, c.n)
		for i := c.p; i < few*c.p; i++ {
			x.Data[i] = x.Data[i%c.p] + x.Data[i]/1e5
		}
		for i := n / 2; i < n; i++ {
			copy(x.Row(i), x.Row(i%few))
		}
		k, o := kern.RBF(0.05), nystrom.Options{Sample: upTo(c.landmarks)}
		backends.Each(t, func(t *testing.T) {
			backends.Routes(t, func(t *testing.T) {
				f, reference := fit(t, k, x, o), fit(t, k, widen(x), o)
				var z kern.Matrix[float32]
				var product []float32
				backends.WithWorkers(1, func() { z, product = features(t, f, x), f.MulVec(v) })
				near(t, "Features", z, features(t, reference, widen(x)), 1)
				near(t, "MulVec", column(product...), column(reference.MulVec(widen(column(v...)).Data)...), 1)
				for i := n / 2; i < n; i++ {
					if !oracle.SameBits(z.Row(i), z.Row(i%few)) || product[i] != product[i%few] {
						t.Fatalf("the equal points %d and %d have different bits", i, i%few)
					}
				}
				backends.WithWorkers(7, func() {
					frame := kern.New[float32](n, z.Cols+1)
					if err := f.FeaturesInto(t.Context(), frame.Slice(0, n, 0, z.Cols), kern.Select(x, upTo(n))); err != nil {
						t.Fatal(err)
					}
					near(t, "the margin", frame.Slice(0, n, z.Cols, z.Cols+1), kern.New[float64](n, 1), 0)
					if !oracle.SameBits(frame.Slice(0, n, 0, z.Cols).Clone().Data, z.Data) || !oracle.SameBits(f.MulVec(v), product) {
						t.Error("7 workers give other bits than 1")
					}
				})
			})
		})
	}
}

func TestBandsBoundTheScratch(t *testing.T) {
	if testing.Short() {
		t.Skip("needs a result that is large against the scratch memory")
	}
	const n, p, limit = 100_000, 32, 12 << 20 // in float64 the points take 24 MiB, and the features 38
	x := normal[float32](1, n, p)
	f := fit(t, kern.RBF(1e-6), x, nystrom.Options{Size: 50})
	dst, v := kern.New[float32](n, f.Rank()), slices.Repeat([]float32{1}, n)
	for name, run := range map[string]func() error{
		"FeaturesInto": func() error { return f.FeaturesInto(t.Context(), dst, x) },
		"MulVec":       func() error { f.MulVec(v); return nil },
	} {
		var before, after runtime.MemStats
		var err error
		runtime.ReadMemStats(&before)
		backends.WithWorkers(1, func() { err = run() })
		runtime.ReadMemStats(&after)
		if bytes := after.TotalAlloc - before.TotalAlloc; err != nil || bytes > limit {
			t.Errorf("%s allocates %d bytes, and returns %v", name, bytes, err)
		}
	}
}
