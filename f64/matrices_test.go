package f64_test

import (
	"math"
	"slices"
	"testing"

	"github.com/simdkern/simdkern/f64"
	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/internal/oracle"
)

// A stored is a matrix of small whole numbers with a gap after each row, or its transpose.
type stored struct {
	data       []float64
	stride     int
	transposed bool
}

func store(transposed bool, rows, cols, gap int) stored {
	if transposed {
		rows, cols = cols, rows
	}
	data := make([]float64, max(rows*(cols+gap)-gap, 0))
	for i := range data {
		data[i] = float64(i*i%11 - 5)
	}
	return stored{data, cols + gap, transposed}
}

func (s stored) at(i, j int) *float64 {
	if s.transposed {
		i, j = j, i
	}
	return &s.data[i*s.stride+j]
}

// product returns the data of 2·a·b − c.
func product(m, n, k int, a, b, c stored) []float64 {
	c.data = slices.Clone(c.data)
	for i := range m {
		for j := range n {
			*c.at(i, j) *= -1
			for l := range k {
				*c.at(i, j) += 2 * *a.at(i, l) * *b.at(l, j)
			}
		}
	}
	return c.data
}

func TestProducts(t *testing.T) {
	backends.Each(t, func(t *testing.T) {
		for _, shape := range [][3]int{{0, 2, 3}, {2, 0, 3}, {2, 3, 0}, {1, 1, 1}, {7, 19, 5}, {3, 67, 513}} {
			for variant := range 4 {
				m, n, k := shape[0], shape[1], shape[2]
				a, b, c := store(variant%2 == 1, m, k, 2), store(variant >= 2, k, n, 1), store(false, m, n, 3)
				want := product(m, n, k, a, b, c)
				f64.Gemm(a.transposed, b.transposed, m, n, k, 2, a.data, a.stride, b.data, b.stride, -1, c.data, c.stride)
				if !slices.Equal(c.data, want) {
					t.Errorf("Gemm %v, variant %d, is wrong", shape, variant)
				}

				x, y := store(false, k, 1, 0), store(false, m+1, 1, 0)
				want = product(m, 1, k, a, x, y)
				if a.transposed {
					m, k = k, m
				}
				if f64.Gemv(a.transposed, m, k, 2, a.data, a.stride, x.data, -1, y.data); !slices.Equal(y.data, want) {
					t.Errorf("Gemv %v, variant %d, is wrong", shape, variant)
				}
			}
		}
		stale := []float64{nan, nan}
		f64.Gemm(false, false, 1, 1, 1, 1, []float64{2}, 1, []float64{3}, 1, 0, stale, 1)
		f64.Gemv(true, 1, 1, 1, []float64{2}, 1, []float64{3}, 0, stale[1:])
		if stale[0] != 6 || stale[1] != 6 {
			t.Errorf("with beta 0, stale outputs become %v", stale)
		}
	})
}

func TestSmallProductsDoNotAllocate(t *testing.T) {
	a, c := oracle.Normal[float64](1, 100), make([]float64, 100)
	backends.NoAllocs(t, "Gemm or Gemv", func() {
		f64.Gemm(false, true, 10, 10, 10, 1, a, 10, a, 10, 0, c, 10)
		f64.Gemv(false, 10, 10, 1, a, 10, a, 0, c)
	})
}

func TestBadProducts(t *testing.T) {
	v := oracle.Normal[float64](5, 30)
	a, b, c := v[:6], v[10:16], v[20:24]
	const huge = math.MaxInt/2 + 1
	refuses(t, v, map[string]func(){
		"f64.Gemm: a is -1×3":                  func() { f64.Gemm(false, false, -1, 2, 3, 1, a, 3, b, 2, 0, c, 2) },
		"f64.Gemm: b is 2×3 but its stride":    func() { f64.Gemm(false, true, 2, 2, 3, 1, a, 3, b, 2, 0, c, 2) },
		"f64.Gemm: c is 2×2 with stride 3 but": func() { f64.Gemm(false, false, 2, 2, 3, 1, a, 3, b, 2, 0, c, 3) },
		"f64.Gemm: a is 5×1 with stride":       func() { f64.Gemm(false, false, 5, 1, 1, 1, a, huge, b, 1, 0, v[20:], 1) },
		"f64.Gemm: c overlaps a":               func() { f64.Gemm(false, false, 2, 2, 3, 1, a, 3, b, 2, 0, v[5:], 2) },
		"f64.Gemm: c overlaps b":               func() { f64.Gemm(false, false, 2, 2, 3, 1, a, 3, b, 2, 0, b, 2) },
		"f64.Gemv: x is 3×1 with stride 1 but": func() { f64.Gemv(false, 2, 3, 1, a, 3, b[:2], 0, c) },
		"f64.Gemv: y is 3×1 with stride 1 but": func() { f64.Gemv(true, 2, 3, 1, a, 3, b, 0, c[:2]) },
		"f64.Gemv: y overlaps x":               func() { f64.Gemv(false, 2, 3, 1, a, 3, b, 0, b) },
	})
}
