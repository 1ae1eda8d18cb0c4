package asm_test

import (
	"testing"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/backends"
)

func TestMulAdds(t *testing.T) { backends.Both(t, testMulAdds[float64], testMulAdds[float32]) }

func testMulAdds[T asm.Float](t *testing.T) {
	tile := asm.ShapeOf[T]()
	for _, steps := range []int{0, 1, 1000} {
		if got, want := asm.MulAdds[T](steps, 1), T(steps*tile.Rows*tile.Panel); got != want {
			t.Errorf("%d steps made %v multiply-adds, want %v", steps, got, want)
		}
	}
}
