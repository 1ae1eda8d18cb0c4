package reduce

import (
	"context"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/pairs"
)

// multiplySymmetric multiplies a symmetric matrix by v, and uses each block twice. It reports false if that would not pay.
func multiplySymmetric[T asm.Float](context.Context, *pairs.Request[T], asm.Strided[T], dense.Matrix[T]) (done bool, err error) {
	return false, nil
}
