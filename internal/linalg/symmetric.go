// Package linalg holds the symmetric and triangular operations, blocked so that
// package gemm does nearly all the work. They are threaded, give the same bits
// at any number of workers, and validate nothing. Only a context can make one
// fail, and its output is then unspecified.
//
// Of a symmetric or triangular matrix, the other half is neither read nor written.
package linalg

import (
	"context"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/gemm"
)

// Syrk sets a half of the n×n matrix c to alpha·a·aᵀ + beta·c, where a is n×k.
func Syrk[T asm.Float](ctx context.Context, half gemm.Half, n, k int, alpha T, a gemm.Operand[T], beta T, c asm.Strided[T]) error {
	return gemm.Product[T]{M: n, N: n, K: k, Alpha: alpha, Beta: beta, A: a, B: a.T(), C: c, Half: half}.Run(ctx)
}
