package asm_test

import (
	"math"
	"slices"
	"testing"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/backends"
)

func TestAddAbs(t *testing.T) {
	backends.Each(t, func(t *testing.T) {
		b := newBench[float64](t)
		b.shapes([]int{1}, func(_, n int) {
			sums, x := b.slice(n), b.slice(n)
			want := append(slices.Clone(sums), 0)
			for i, v := range x {
				want[i] += math.Abs(v)
				want[n] += math.Abs(v)
			}
			total := asm.AddAbs(sums, x)
			b.equal("AddAbs", 1, n, slices.Concat(sums, []float64{total}), want)
		})
	})
}

func TestAddRows(t *testing.T) {
	backends.Each(t, func(t *testing.T) {
		b := newBench[float64](t)
		b.shapes([]int{0, 1, 3, 4, 9}, func(m, n int) {
			sums, factors, a, dots, x := b.slice(n), b.slice(m), b.matrix(m, n), b.slice(m), b.slice(n)
			once, twice, wantDots := slices.Clone(sums), slices.Clone(sums), make([]float64, m)
			for i, factor := range factors {
				for j, v := range a.Row(i, n) {
					once[j] += factor * v
					twice[j] += 2 * factor * v
					wantDots[i] += v * x[j]
				}
			}
			asm.AddRows(sums, factors, a)
			b.equal("AddRows", m, n, sums, once)
			asm.AddRowsAndScan(sums, factors, a, dots, x)
			b.equal("AddRowsAndScan", m, n, slices.Concat(sums, dots), slices.Concat(twice, wantDots))
		})
	})
}
