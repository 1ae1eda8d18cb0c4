package asm_test

import (
	"math"
	"testing"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/backends"
)

// eachAxis calls body for every shape along both axes, with a source in which
// some entries are special. each visits the source with each entry's line.
func (b *bench[T]) eachAxis(body func(axis asm.Axis, src asm.Strided[T], m, n int, each func(visit func(i, j, line int, x T)))) {
	for _, axis := range []asm.Axis{asm.Rows, asm.Columns} {
		b.shapes([]int{0, 1, 4}, func(m, n int) {
			src := b.matrix(m, n)
			if m*n > 0 && b.rng.IntN(2) == 0 {
				*src.At(b.rng.IntN(m), b.rng.IntN(n)) = T([]float64{math.NaN(), math.Inf(1), math.Inf(-1)}[b.rng.IntN(3)])
			}
			body(axis, src, m, n, func(visit func(i, j, line int, x T)) {
				for i := range m {
					for j, x := range src.Row(i, n) {
						visit(i, j, axis.Lines(i, j), x)
					}
				}
			})
		})
	}
}

func TestLines(t *testing.T) { backends.Both(t, testLines[float64], testLines[float32]) }

func testLines[T asm.Float](t *testing.T) {
	b := newBench[T](t)
	b.eachAxis(func(axis asm.Axis, src asm.Strided[T], m, n int, each func(func(i, j, line int, x T))) {
		lines := axis.Lines(m, n)
		given, out, dst := b.slice(lines), b.slice(lines), b.matrix(m, n)
		lows, highs, sums, scaled := make([]T, lines), make([]T, lines), make([]T, lines), clone(dst)
		for l := range lines {
			lows[l], highs[l] = T(math.Inf(1)), T(math.Inf(-1))
		}
		each(func(i, j, l int, x T) {
			lows[l], highs[l], sums[l], *scaled.At(i, j) = min(lows[l], x), max(highs[l], x), sums[l]+x, x*given[l]
		})
		asm.Least(axis, src, m, n, 1, out)
		b.equal("Least", m, n, out, lows)
		asm.Least(axis, src, m, n, -1, out)
		b.equal("Least, negated", m, n, out, highs)
		asm.Sum(axis, src, m, n, out)
		b.equal("Sum", m, n, out, sums)
		asm.ScaleLines(axis, src, m, n, given, dst)
		b.equal("ScaleLines", m, n, dst.Data, scaled.Data)
	})
}
