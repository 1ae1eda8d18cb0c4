// Package f64 computes with vectors and row-major matrices held in slices of float64.
//
// Vectors that meet have one length. A dst may be the very slice that is the
// source, but may not overlap it otherwise. A call that breaks these rules
// panics with an error before it writes anything.
//
// The vector functions stay on the caller's goroutine and allocate nothing.
// Large calls of Gemv and Gemm use the workers (see simdkern.SetWorkers), and
// give the same bits at any number of them. A NaN spoils the results that
// depend on it, and no others.
package f64
