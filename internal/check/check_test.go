package check_test

import (
	"math"
	"math/big"
	"math/bits"
	"math/rand/v2"
	"testing"

	"github.com/simdkern/simdkern/internal/check"
	"github.com/simdkern/simdkern/internal/dense"
)

func TestValidAgreesWithUnboundedArithmetic(t *testing.T) {
	const root = 1 << (bits.UintSize / 2) // its square wraps to 0
	sizes := []int{math.MinInt, -1, 0, 1, 2, 3, 4, 5, 12, 13, root, root + 1, math.MaxInt/2 + 1, math.MaxInt}
	data := make([]float32, 12, 100)
	for _, rows := range sizes {
		for _, cols := range sizes {
			for _, stride := range sizes {
				end := big.NewInt(int64(rows) - 1)
				end.Mul(end, big.NewInt(int64(stride))).Add(end, big.NewInt(int64(cols)))
				want := min(rows, cols, stride) >= 0 && (rows == 0 || cols == 0 || stride >= cols && end.Cmp(big.NewInt(12)) <= 0)
				if err := (dense.Matrix[float32]{Rows: rows, Cols: cols, Data: data, Stride: stride}).Valid("m"); (err == nil) != want {
					t.Errorf("%d×%d with stride %d: %v", rows, cols, stride, err)
				}
			}
		}
	}
}

func TestOverlapsAgreesWithMarkingEachEntry(t *testing.T) {
	rng, memory := rand.New(rand.NewPCG(1, 2)), make([]float32, 100)
	mark := func(bit float32) check.Region {
		m := dense.Matrix[float32]{Rows: rng.IntN(6), Cols: rng.IntN(5), Data: memory[rng.IntN(30):]}
		m.Stride = m.Cols + rng.IntN(9)
		for i := range m.Rows * m.Cols {
			m.Data[i/m.Cols*m.Stride+i%m.Cols] += bit
		}
		return m.Region()
	}
	for range 20000 {
		clear(memory)
		a, b, want := mark(1), mark(2), false
		for _, marks := range memory {
			want = want || marks == 3
		}
		if a.Overlaps(b) != want || b.Overlaps(a) != want {
			t.Fatalf("%v and %v overlap: %t", a, b, want)
		}
	}
}

func TestStaggered(t *testing.T) {
	memory := make([]float64, 12)
	for start := range 9 {
		x, y := memory[4:8], memory[start:start+4]
		if want := start != 0 && start != 4 && start != 8; check.Staggered(x, y) != want {
			t.Errorf("[4, 8) and [%d, %d) are staggered: %t", start, start+4, want)
		}
	}
}

func TestAllocation(t *testing.T) {
	const most = check.MaxResult / 8
	for size, want := range map[[2]int]bool{
		{0, math.MaxInt}: true, {most, 1}: true, {most + 1, 1}: false, {2, most}: false,
		{math.MaxInt, math.MaxInt}: false, {-1, 0}: false, {-1, -1}: false,
	} {
		if err := check.Allocation(size[0], size[1], 8); (err == nil) != want {
			t.Errorf("%v: %v", size, err)
		}
	}
}
