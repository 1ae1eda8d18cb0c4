// Package householder reduces matrices by reflections: to a triangle, to three
// diagonals, or to two. A reflection is H = I − τ·v·vᵀ, where v starts with a 1.
// The signs and the storage are LAPACK's.
//
// Vectors are rows here, and reflections act from the right. A transposed
// operand gives the other side.
package householder

import (
	"math"

	"github.com/simdkern/simdkern/internal/linalg"
	"github.com/simdkern/simdkern/internal/precision"
	"github.com/simdkern/simdkern/internal/vector"
)

// reflect finds the reflection that takes x to beta times the first unit vector, and replaces x by its v.
func reflect(x []float64) (beta, tau float64) {
	head, tail := x[0], x[1:]
	norm := vector.Norm(tail)
	if x[0] = 1; norm == 0 {
		return head, 0
	}
	beta = -math.Copysign(math.Hypot(head, norm), head)
	if floor := precision.Of[float64]().SquaresFloor(); math.Abs(beta) < floor {
		// A norm near the subnormal numbers has too few digits to keep H orthogonal.
		x[0] = head
		linalg.Divide(x, floor)
		beta, tau = reflect(x)
		return beta * floor, tau
	}
	linalg.Divide(tail, head-beta)
	return beta, (beta - head) / beta
}
