package main

import "github.com/simdkern/simdkern/gen/simd"

// Winograd's inner product gives a third of the multipliers' work to the adders. See purego.TileCrossed.

// crossedRows leaves registers for two features of a panel, and for the factors.
const crossedRows = 4

// crossedSteps adds whole triples of features to the sums, and moves along and b past them.
func (t *tiler) crossedSteps(sums []simd.Vec, a []simd.Int, along, b, bStride, aStep, pace simd.Int, last *edge) {
	width, end := len(sums[0]), t.Minus(t.Minus(t.depth.Load(), aStep), aStep)
	nextRow := func() simd.Vec {
		defer t.Advance(b, bStride)
		return t.loadRow(simd.At(b), width, last)
	}
	t.AlignLoop()
	t.While(along.Less(end), func() {
		t.Prefetch(simd.At(t.ahead))
		t.Advance(t.ahead, pace)
		y := nextRow()
		for i, sum := range sums {
			t.AddProduct(sum, y, t.Factor(simd.At(a[i]).Index(along)))
		}
		t.Advance(along, aStep)
		y1, y2, next := nextRow(), nextRow(), t.Plus(along, aStep)
		for i, sum := range sums {
			x1, x2 := t.Broadcast(simd.At(a[i]).Index(along)), t.Broadcast(simd.At(a[i]).Index(next))
			for j := 0; j < width; j += 2 {
				to := min(j+2, width)
				t.AddProduct(sum[j:to], t.Add(x1, y2[j:to]), t.Add(x2, y1[j:to]))
			}
		}
		t.SetInt(along, t.Plus(next, aStep))
	})
}

// scanCrossed multiplies each number of a row by the next.
func scanCrossed(f *simd.Func) {
	s := newScanner(f, matrixRows)
	s.accumulate = func(at simd.Lanes) scanStep {
		return func(sums []simd.Vec, weight, y simd.Vec, row simd.Int) {
			f.AddProduct(sums[0], f.Mul(weight, y), at.LoadFrom(f.Plus(row, simd.Imm(f.ElemBytes()))))
		}
	}
	s.run()
}
