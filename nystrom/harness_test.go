package nystrom_test

import (
	"math"
	"slices"
	"testing"

	"github.com/simdkern/simdkern/internal/oracle"
	"github.com/simdkern/simdkern/kern"
	"github.com/simdkern/simdkern/nystrom"
)

// A dense is a matrix for the tests' own arithmetic, in plain float64 loops.
type dense = kern.Matrix[float64]

func tabulate(rows, cols int, entry func(i, j int) float64) dense {
	m := kern.New[float64](rows, cols)
	for i := range rows {
		for j := range cols {
			m.Data[i*cols+j] = entry(i, j)
		}
	}
	return m
}

func widen[T kern.Float](m kern.Matrix[T]) dense {
	return tabulate(m.Rows, m.Cols, func(i, j int) float64 { return float64(m.At(i, j)) })
}

func transpose(m dense) dense {
	return tabulate(m.Cols, m.Rows, func(i, j int) float64 { return m.At(j, i) })
}

// dots returns a·bᵀ.
func dots(a, b dense) dense {
	return tabulate(a.Rows, b.Rows, func(i, j int) (sum float64) {
		y := b.Row(j)
		for l, v := range a.Row(i) {
			sum += v * y[l]
		}
		return sum
	})
}

func product(first dense, rest ...dense) dense {
	for _, m := range rest {
		first = dots(first, transpose(m))
	}
	return first
}

// distance returns ‖got − want‖/‖want‖ in the Frobenius norm.
func distance[T kern.Float](got kern.Matrix[T], want dense) float64 {
	if got.Rows != want.Rows || got.Cols != want.Cols {
		return math.Inf(1)
	}
	var errors, norm float64
	for i := range want.Rows {
		row := got.Row(i)
		for j, w := range want.Row(i) {
			errors += (float64(row[j]) - w) * (float64(row[j]) - w)
			norm += w * w
		}
	}
	if errors == 0 {
		return 0
	}
	return math.Sqrt(errors / norm)
}

// near fails the test unless got is within so many of T's eps of want.
func near[T kern.Float](t *testing.T, name string, got kern.Matrix[T], want dense, eps float64) {
	t.Helper()
	if d := distance(got, want) / oracle.Eps[T](); !(d <= eps) {
		t.Errorf("%s is off by %.3g eps, want at most %g\ngot\n%v\nwant\n%v", name, d, eps, got, want)
	}
}

// nearAs is near for a float64 result that came from T.
func nearAs[T kern.Float](t *testing.T, name string, got, want dense, eps float64) {
	t.Helper()
	near(t, name, got, want, eps*oracle.Eps[T]()/oracle.Eps[float64]())
}

func normal[T kern.Float](seed uint64, n, p int) kern.Matrix[T] {
	return kern.View(n, p, oracle.Normal[T](seed, n*p))
}

func column[T kern.Float](values ...T) kern.Matrix[T] { return kern.View(len(values), 1, values) }

func upTo(n int) []int {
	s := make([]int, n)
	for i := range s {
		s[i] = i
	}
	return s
}

func distinct(sample []int) int { return len(slices.Compact(slices.Sorted(slices.Values(sample)))) }

func fit[T kern.Float](t testing.TB, k kern.Kernel, x kern.Points[T], o nystrom.Options) *nystrom.Factor[T] {
	t.Helper()
	f, err := nystrom.New(t.Context(), k, x, o)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func features[T kern.Float](t testing.TB, f *nystrom.Factor[T], y kern.Points[T]) kern.Matrix[T] {
	t.Helper()
	m, err := f.Features(y)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// sized returns full, or under -short, short.
func sized(full, short int) int {
	if testing.Short() {
		return short
	}
	return full
}

// byPrecision returns the value for T.
func byPrecision[T kern.Float](of64, of32 float64) float64 {
	if oracle.Eps[T]() == oracle.Eps[float32]() {
		return of32
	}
	return of64
}

// rounded returns m in the precision T.
func rounded[T kern.Float](m dense) kern.Matrix[T] {
	out := kern.New[T](m.Dims())
	for i := range m.Rows {
		for j, v := range m.Row(i) {
			out.Set(i, j, T(v))
		}
	}
	return out
}

// fitAll makes every point a landmark.
func fitAll[T kern.Float](t testing.TB, k kern.Kernel, x kern.Matrix[T]) *nystrom.Factor[T] {
	t.Helper()
	f, err := nystrom.FromLandmarks(t.Context(), k, x, x)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func constant(c float64) kern.Kernel { return kern.RBF(0).Scaled(c) }

// unlabelled is k without its properties.
func unlabelled(k kern.Kernel) kern.Kernel { return k.Map(func([]float64) {}, kern.Properties{}) }

var samplers = []nystrom.Sampler{nystrom.Uniform, nystrom.PivotedCholesky}
