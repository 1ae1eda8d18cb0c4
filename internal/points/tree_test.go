package points

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/oracle"
)

func TestATreeHoldsEachPointInItsBoxes(t *testing.T) {
	sizes := []int{1, 16, 17, 33, 80, 1000, 70_001}
	if testing.Short() {
		sizes = sizes[:6]
	}
	for _, n := range sizes {
		const p = 3
		m := dense.Matrix[float64]{Rows: n, Cols: p, Data: oracle.Normal[float64](1, n*p), Stride: p}
		m.Data[n/2] = math.NaN()
		set := Rows(m)
		var one, many Planter[float64]
		for workers, planter := range map[int]*Planter[float64]{1: &one, 5: &many} {
			backends.WithWorkers(workers, func() {
				if err := planter.Plant(t.Context(), &set, dense.Run(dense.Upto(n)), nil); err != nil {
					t.Fatal(err)
				}
			})
		}
		if !slices.Equal(one.Order, many.Order) || one.Finite != n-1 || one.Order[n-1] != n/2/p {
			t.Fatalf("%d points: the order depends on the workers, or the NaN is not last", n)
		}
		for i := range n {
			row, point := many.Place(i), m.Strided().Row(i, p)
			if many.Order[row] != i || !oracle.SameBits(many.Rows.Strided().Row(row, p), point) {
				t.Fatalf("point %d of %d is not in row %d", i, n, row)
			}
			for node := many.LeafOf(row); node > 0; node /= 2 {
				rows := many.RowsOf(node)
				lows, highs := many.box(node)
				for l, v := range point {
					if v < lows[l] || v > highs[l] || row < rows.Start || row >= rows.End {
						t.Fatalf("point %d of %d is outside node %d", i, n, node)
					}
				}
			}
		}
	}
}

func TestSplitAtRank(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, n := range []int{2, 3, 32, 255, 256, 9000} {
		for name, key := range map[string]func(i int) int{
			"rising": func(i int) int { return i }, "falling": func(i int) int { return n - i },
			"a peak": func(i int) int { return min(i, n-i) }, "random": func(int) int { return rng.IntN(n) },
		} {
			keys, rank := make([]uint64, n), rng.IntN(n)
			for i := range keys {
				keys[i] = uint64(key(i))<<pointBits | uint64(i)
			}
			sorted := slices.Sorted(slices.Values(keys))
			splitAtRank(t.Context(), keys, rank)
			slices.Sort(keys[:rank])
			if slices.Sort(keys[rank+1:]); !slices.Equal(keys, sorted) {
				t.Errorf("%d keys, %s, are not split at %d", n, name, rank)
			}
		}
	}
}
