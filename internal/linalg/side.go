package linalg

import (
	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/gemm"
	"github.com/simdkern/simdkern/internal/precision"
)

// A Side says where a square matrix stands in a product.
type Side bool

// The sides.
const (
	Left  Side = false
	Right Side = true
)

// fromLeft restates a product with the m×n matrix b so that the square matrix
// stands on the left: b·a is the transpose of aᵀ·bᵀ. The new b is order×lines.
func fromLeft[T asm.Float](side Side, m, n int, b asm.Strided[T]) (order, lines int, _ dense.Operand[T]) {
	if side == Right {
		m, n = n, m
	}
	return m, n, dense.Operand[T]{Strided: b, Transposed: side == Right}
}

// Product describes c = alpha·a·b + beta·c for a c that may be transposed.
func Product[T asm.Float](m, n, k int, alpha T, a, b dense.Operand[T], beta T, c dense.Operand[T]) gemm.Product[T] {
	if c.Transposed {
		m, n, a, b = n, m, b.T(), a.T()
	}
	return gemm.Product[T]{M: m, N: n, K: k, Alpha: alpha, Beta: beta, A: a, B: b, C: c.Strided}
}

// isLeaf reports whether a square matrix is best not halved. One that meets
// few lines is, for longer: package gemm has faster forms for those.
func isLeaf(order, lines int) bool {
	return order <= precision.Chunk/8 || order <= precision.Chunk && lines > 4
}

// firstHalf returns where to cut a square matrix.
func firstHalf[T asm.Float](order int) int {
	return dense.RoundUp(order/2, asm.CacheLine/asm.SizeOf[T]())
}
