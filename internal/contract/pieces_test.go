package contract_test

import (
	"math"
	"testing"

	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/internal/oracle"
	"github.com/simdkern/simdkern/kern"
)

// Long points go in pieces, and each piece must meet its own length scales.
func TestLengthScalesOfManyFeatures(t *testing.T) {
	const p = 4500
	scales := make([]float64, p)
	for l := range scales {
		scales[l] = 1 + float64(l)/500
	}
	terms := []struct {
		kernel kern.Kernel
		term   func(a, b float64) float64
		finish func(sum float64) float64
	}{
		{kern.SqDist(), func(a, b float64) float64 { return (a - b) * (a - b) }, math.Abs},
		{kern.Manhattan(), func(a, b float64) float64 { return math.Abs(a - b) }, math.Abs},
		{kern.Exponentiated(1e-3), func(a, b float64) float64 { return a * b / 1e3 }, math.Exp},
		{kern.Periodic(1e-3), func(a, b float64) float64 { return -math.Pow(math.Sin(a-b), 2) / 1e3 }, math.Exp},
	}
	backends.Each(t, func(t *testing.T) {
		for number, c := range terms {
			for _, n := range []int{2, 5} { // scanned, and tiled
				s := newScene[float64](shape{n, 5, p, 0})
				s.kernel, s.storage = c.kernel.WithLengthScales(scales), 3*number+n
				xs, ys := s.x(), s.y(s.k)
				x, y, sum := xs.CopyPoint(nil, 1), ys.CopyPoint(nil, 4), 0.0
				for l, scale := range scales {
					sum += c.term(x[l]/scale, y[l]/scale)
				}
				for _, got := range []float64{kern.Pairwise(s.kernel, xs, ys).Matrix().At(1, 4), kern.Eval(s.kernel, x, y)} {
					if oracle.RelErr(got, c.finish(sum)) > 1e-12 {
						t.Errorf("%v: got %v, want %v", s, got, c.finish(sum))
					}
				}
			}
		}
	})
}

// A wide v goes in strips.
func TestProductsOfManyColumns(t *testing.T) {
	s := newScene[float64](shape{3, 4, 2, 9001})
	s.place = padded(1, onHeap[float64])
	p, v := s.pairs(), s.in(s.k, s.w)
	m, columns := p.Matrix(), kern.ByCols(v)
	for _, c := range [][2]kern.Matrix[float64]{{m, p.Mul(v)}, {kern.Softmax(nil, m), p.SoftmaxMul(v)}} {
		for j := 0; j < s.w; j += 50 {
			if got, want := c[1].At(2, j), oracle.Dot(c[0].Row(2), columns.CopyPoint(nil, j)); !(math.Abs(got-want) < 1e-14) {
				t.Fatalf("column %d is %v, want %v", j, got, want)
			}
		}
	}
}

// Among points that suit ‖x‖²+‖y‖²−2x·y, a few pairs come ever closer, so that
// some lie just on either side of the margin at which that stops being enough.
func TestDistancesAtEveryCloseness(t *testing.T) {
	backends.Routes(t, func(t *testing.T) { backends.Both(t, closeness[float64], closeness[float32]) })
}

func closeness[T kern.Float](t *testing.T) {
	s := newScene[T](shape{64, 1100, 32, 0})
	x, y := s.in(s.n, s.p), s.in(s.k, s.p)
	for i := range s.n {
		for l, v := range y.Row(i) {
			y.Set(i, l, x.At(i, l)+v*T(math.Pow(10, -0.5-float64(i)/24)))
		}
	}
	m := kern.Pairwise(kern.SqDist(), x, y).Matrix()
	for i := range s.n {
		if want, slack := distance(oracle.SqDist[T])(x.Row(i), y.Row(i)); !(math.Abs(float64(m.At(i, i))-want) <= slack) {
			t.Errorf("pair %d: got %v, want %v", i, m.At(i, i), want)
		}
	}
}
