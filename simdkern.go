// Package simdkern is the root of a library of SIMD kernels for distance- and
// kernel-based learners, in float64 and float32, with no cgo.
//
//   - [github.com/simdkern/simdkern/kern]: distance and kernel matrices, nearest
//     neighbours and other matrix-free reductions, softmax, masks and centring.
//   - [github.com/simdkern/simdkern/f64] and [github.com/simdkern/simdkern/f32]:
//     vector functions, Gemv and Gemm on slices.
//   - [github.com/simdkern/simdkern/nystrom]: low-rank approximation of a kernel matrix.
//   - [github.com/simdkern/simdkern/gonumx]: a BLAS and a LAPACK that speed up gonum programs.
//
// This package holds the two things that they share: the back end and the
// number of workers.
package simdkern

import (
	"fmt"

	"github.com/simdkern/simdkern/internal/cpu"
	"github.com/simdkern/simdkern/internal/pool"
)

// Backend names the instruction set in use: "avx512", "avx2", "neon" or "purego".
//
// To step down a level, set GODEBUG=cpu.avx512f=off or GODEBUG=cpu.avx2=off,
// or build with -tags purego.
func Backend() string { return cpu.Active.String() }

// SetWorkers caps the goroutines that work on a call, and returns the previous
// cap. The cap is process-wide: all calls share n−1 helpers, and each caller
// works too. The default, 0, follows GOMAXPROCS. A negative n panics.
//
// Results do not depend on the number of workers. Helpers start on demand and
// exit after 50 ms without work.
func SetWorkers(n int) (previous int) {
	if n < 0 {
		panic(fmt.Errorf("simdkern.SetWorkers: %d workers", n))
	}
	return pool.SetLimit(n)
}
