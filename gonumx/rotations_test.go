package gonumx

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/blas"

	"github.com/simdkern/simdkern/internal/oracle"
)

// TestRotg wants a rotation that takes (a, b) to (r, 0), even where their squares are out of range.
func TestRotg(t *testing.T) {
	testRotg(t, BLAS{}.Drotg, 0x1p1000)
	testRotg(t, BLAS{}.Srotg, 0x1p120)
}

func testRotg[T oracle.Float](t *testing.T, rotg func(a, b T) (c, s, r, z T), huge T) {
	values, bound := []T{0, 1, -1, 3, -0.7, huge, -3 * huge, 1 / huge, -3 / huge}, 4*oracle.Eps[T]()
	for _, a := range values {
		for _, b := range values {
			c, s, r, _ := rotg(a, b)
			length := math.Hypot(float64(a), float64(b))
			miss := math.Hypot(float64(c*a+s*b-r), float64(c*b-s*a))
			if !(miss <= bound*length) || oracle.RelErr(math.Hypot(float64(c), float64(s)), 1) > bound {
				t.Errorf("Rotg(%v, %v) gives c = %v, s = %v, r = %v", a, b, c, s, r)
			}
		}
	}
}

// TestRotmg wants a matrix H that takes (x, y) to (r, 0), and new weights under which H keeps lengths.
func TestRotmg(t *testing.T) {
	testRotmg(t, func(d1, d2, x, y float64) (blas.Flag, [4]float64, float64, float64, float64) {
		p, e1, e2, r := BLAS{}.Drotmg(d1, d2, x, y)
		return p.Flag, p.H, e1, e2, r
	})
	testRotmg(t, func(d1, d2, x, y float32) (blas.Flag, [4]float32, float32, float32, float32) {
		p, e1, e2, r := BLAS{}.Srotmg(d1, d2, x, y)
		return p.Flag, p.H, e1, e2, r
	})
}

func testRotmg[T oracle.Float](t *testing.T, rotmg func(d1, d2, x, y T) (flag blas.Flag, h [4]T, e1, e2, r T)) {
	weights, numbers := []T{1, 0.3, 1e9, 1e-9}, []T{0, 1, -2.5, 1e3}
	for i := range 256 {
		d1, d2, x, y := weights[i%4], weights[i/4%4], numbers[i/16%4], numbers[i/64]
		flag, stored, e1, e2, r := rotmg(d1, d2, x, y)
		var wide [4]complex128
		for j, v := range stored {
			wide[j] = complex(float64(v), 0)
		}
		h := implied(flag, wide)
		h11, h21, h12, h22 := T(real(h[0])), T(real(h[1])), T(real(h[2])), T(real(h[3]))
		for _, sum := range [][3]T{ // The first two terms of each add up to the third.
			{h11 * x, h12 * y, r},
			{h21 * x, h22 * y, 0},
			{e1 * h11 * h11, e2 * h21 * h21, d1},
			{e1 * h12 * h12, e2 * h22 * h22, d2},
			{e1 * h11 * h12, e2 * h21 * h22, 0},
		} {
			if size := math.Hypot(float64(sum[0]), float64(sum[1])); !(math.Abs(float64(sum[0]+sum[1]-sum[2])) <= 8*oracle.Eps[T]()*size) {
				t.Errorf("Rotmg(%v, %v, %v, %v): %v + %v is not %v", d1, d2, x, y, sum[0], sum[1], sum[2])
			}
		}
	}
}
