package asm_test

import (
	"math"
	"testing"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/backends"
)

func TestFunctions(t *testing.T) { backends.Both(t, testFunctions[float64], testFunctions[float32]) }

func testFunctions[T asm.Float](t *testing.T) {
	type matrix = asm.Strided[T]
	b := newBench[T](t)
	b.checkMap("Log", 3, asm.Log[T], math.Log)
	b.checkMap("Log1p", 3, func(dst, src matrix, m, n int, stream bool) { asm.Log1p(dst, src, m, n, 0.25, stream) },
		func(x float64) float64 { return math.Log1p(x / 4) })
	b.checkMap("Tanh", 4, func(dst, src matrix, m, n int, stream bool) { asm.Tanh(dst, src, m, n, 0.25, 0.5, stream) },
		func(x float64) float64 { return math.Tanh(x/4 + 0.5) })
}
