package asm_test

import (
	"math"
	"slices"
	"testing"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/internal/oracle"
)

func TestInverseRoots(t *testing.T) {
	backends.Both(t, testInverseRoots[float64], testInverseRoots[float32])
}

// A rational kernel is 1 at no distance and never more, and an extreme neighbour must not change its bits.
func testInverseRoots[T asm.Float](t *testing.T) {
	x := make([]T, 300)
	for i := range x {
		x[i] = 1 + T(float64(i*i*i)*oracle.Eps[T]())
	}
	mixed := slices.Clone(x)
	for i := 2; i < len(x); i += 3 {
		mixed[i] = T(math.Inf(1))
	}
	for _, halves := range []int{-1, -3} {
		power := func(x []T) []T {
			y := make([]T, len(x))
			asm.RootPower(asm.Vector(y), asm.Vector(x), 1, len(x), 1, 0, halves, false)
			return y
		}
		want := power(x)
		if want[0] != 1 || slices.Max(want) != 1 {
			t.Errorf("%d halves: 1 gives %v, and the most is %v", halves, want[0], slices.Max(want))
		}
		for i := 2; i < len(x); i += 3 {
			want[i] = 0
		}
		if !slices.Equal(power(mixed), want) {
			t.Errorf("%d halves: an infinity changes its neighbours", halves)
		}
	}
}
