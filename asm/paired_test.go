package asm_test

import (
	"slices"
	"testing"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/backends"
)

func TestPairedRows(t *testing.T) { backends.Both(t, testPairedRows[float64], testPairedRows[float32]) }

func testPairedRows[T asm.Float](t *testing.T) {
	b, n := newBench[T](t), asm.ShapeOf[T]().Lanes
	b.shapes([]int{0, 3}, func(from, k int) {
		var x, y [][]T
		xs, ys, want := b.matrix(n, from+k), b.matrix(n, from+k), make([]T, 4*n)
		for j := range n {
			x, y = append(x, xs.Row(j, from+k)), append(y, ys.Row(j, from+k))
			for l := from; l < from+k; l++ {
				u, v := x[j][l], y[j][l]
				want[j], want[n+j], want[2*n+j], want[3*n+j] = want[j]+(u-v)*(u-v), want[n+j]+u*v, want[2*n+j]+u*u, want[3*n+j]+v*v
			}
		}
		d, xy, xx, yy := b.slice(n), b.slice(n), b.slice(n), b.slice(n)
		asm.PairedDistances(d, x, y, from, from+k)
		asm.PairedProducts(xy, xx, yy, x, y, from, from+k)
		b.equal("the distances and the products", from, k, slices.Concat(d, xy, xx, yy), want)
	})
}
