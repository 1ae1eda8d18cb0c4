package nystrom_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/kern"
	"github.com/simdkern/simdkern/nystrom"
)

var (
	dist    = formula{kern.Dist(), func(x, y []float64) float64 { return math.Sqrt(sqDist(x, y)) }}
	squared = formula{kern.SqDist(), sqDist}
)

func sigmoid(g, r float64) formula {
	return formula{kern.Sigmoid(g, r), func(x, y []float64) float64 { return math.Tanh(g*dot(x, y) + r) }}
}

func byHand(of func(x, y []float64) float64, p kern.Properties) formula {
	return formula{kern.Func(of, p), of}
}

func TestErrorsAreNotIndefiniteness(t *testing.T) {
	backends.Both(t, errorsAreNotIndefiniteness[float64], errorsAreNotIndefiniteness[float32])
}

func errorsAreNotIndefiniteness[T kern.Float](t *testing.T) {
	weekly := func(d float64) float64 { return math.Exp(-2 * math.Pow(math.Sin(math.Pi*d/7), 2)) }
	periodic := formula{
		kern.Dist().Map(func(values []float64) {
			for i, d := range values {
				values[i] = weekly(d)
			}
		}, kern.Properties{}),
		func(x, y []float64) float64 { return weekly(math.Mod(x[0]-y[0], 7)) },
	}
	days := func(step float64) kern.Matrix[T] {
		return rounded[T](tabulate(20, 1, func(i, _ int) float64 { return step * float64(i) }))
	}
	// A process that is known at 0 has a variance there that is all cancellation.
	pinned := func(x, y []float64) float64 { return rbf(1).of(x, y) - math.Exp(-dot(x, x))*math.Exp(-dot(y, y)) }
	nearZero := column[T](1e-9, 1e-5, 0, 1e-7, -2, -1, -0.5, 0.5, 1, 1.5, 2)
	for _, c := range []struct {
		k     formula
		x     kern.Matrix[T]
		rank  int
		bound float64 // in float64
	}{
		{periodic, days(365), 7, 1e-11},
		{periodic, days(36500), 7, 1e-9},
		{byHand(pinned, kern.Properties{}), nearZero, 8, 1e-13},
		{byHand(pinned, kern.Properties{Mercer: true}), nearZero, 8, 1e-13},
		{cubic(1, 1).plus(-1), nearZero, 3, 1e-13},
	} {
		f := fitAll(t, c.k.Kernel, c.x)
		if f.Rank() != c.rank {
			t.Errorf("%v has rank %d, want %d", c.k, f.Rank(), c.rank)
		}
		z, want := widen(features(t, f, c.x)), c.k.gram(widen(c.x))
		within(t, c.k.String(), dots(z, z), want, byPrecision[T](c.bound, 1e-6), func(int, int) float64 { return slices.Max(want.Data) })
	}
}

func TestIndefiniteKernelsKeepTheSignal(t *testing.T) {
	backends.Both(t, indefiniteSignal[float64], indefiniteSignal[float32])
}

// indefiniteSignal judges the entries among the ordinary points by their own size, and then the whole matrix.
func indefiniteSignal[T kern.Float](t *testing.T) {
	const n = 20
	with := func(outliers ...T) kern.Matrix[T] {
		return kern.View(n+len(outliers)/2, 2, append(normal[T](1, n, 2).Data, outliers...))
	}
	for _, c := range []struct {
		k     formula
		x     kern.Matrix[T]
		rank  int
		bound float64 // in float64
	}{
		{dist, with(), n, 1e-13},
		{dist, with(1e6, 0), n + 1, 1e-12},
		{dist, with(1e14, 0), n + 1, 1e-8},
		{dist, with(1e6, 0, 0, -1e6), n + 2, 1e-9},
		{dist, with(1e12, 0, 1e12, 1), n + 2, 1e-3},
		{dist.plus(1e4), with(), n, 1e-13},
		{squared, with(1e4, 0), 4, 1e-11},
		{squared, with(1e7, 0), 4, 1e-8},
		{cubic(1, -1), with(1e5, 0), 10, 1e-13},
		{sigmoid(1, 0), with(1e6, 0, 1e-20, 0, 0, 0), n + 2, 1e-13},
		// One landmark meets all the others, which do not meet each other.
		{byHand(func(x, y []float64) float64 { return math.Abs(math.Floor(x[0]/100+0.5) - math.Floor(y[0]/100+0.5)) }, kern.Properties{}), with(100, 0), 2, 1e-13},
	} {
		all, want := upTo(c.x.Rows), c.k.gram(widen(c.x))
		bulk, eps := want.Slice(0, n, 0, n), max(c.bound, byPrecision[T](0, 2e-6))/byPrecision[T](0x1p-52, 0x1p-23)
		for _, sample := range [][]int{all, append(slices.Repeat(all[len(all)-1:], 500), all...), append(all, make([]int, 500)...)} {
			name, f := fmt.Sprint(c.k, " on ", c.x.Data[2*n:]), fit(t, c.k.Kernel, c.x, nystrom.Options{Sample: sample})
			if _, err := f.Features(c.x); f.Rank() != c.rank || err == nil {
				t.Errorf("%s has rank %d, want %d, and Features returned %v", name, f.Rank(), c.rank, err)
			}
			m, v := f.Matrix(), make([]T, c.x.Rows)
			near(t, name, m, want, eps)
			near(t, name+", transposed", m, transpose(widen(m)), 0)
			if v[3] = 1; bulk.At(0, 1) != 0 {
				near(t, name+", ordinary points", m.Slice(0, n, 0, n), bulk, eps)
				near(t, name+", MulVec", column(f.MulVec(v)[:n]...), bulk.Slice(0, n, 3, 4), eps)
			}
		}
	}
}

func TestFaintIndefiniteness(t *testing.T) {
	backends.Each(t, func(t *testing.T) {
		x := normal[float64](1, 20, 2)
		for _, k := range []formula{sigmoid(1e-5, 1), dist.plus(1e9)} {
			near(t, k.String(), fitAll(t, k.Kernel, x).Matrix(), k.gram(x), 100)
		}
		// Float32 cannot show what is negative here, so it has features.
		narrow := rounded[float32](x)
		z := widen(features(t, fitAll(t, kern.Sigmoid(1e-5, 1), narrow), narrow))
		nearAs[float32](t, "features", dots(z, z), sigmoid(1e-5, 1).gram(widen(narrow)), 16)
		// Only the smallest landmarks show that this is indefinite.
		k, y := cubic(1, -1), column[float32](0, 0.5, 100, 200, 300)
		within(t, k.String(), fitAll(t, k.Kernel, y).Matrix(), k.gram(widen(y)).Slice(0, 2, 0, 2), 1e-6, func(int, int) float64 { return 1 })
	})
}
