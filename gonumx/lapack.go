package gonumx

import (
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/gonum"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/tune"
)

// LAPACK is gonum's implementation, with the drivers that take the most time
// replaced. The zero value is a [lapack.Float64]. What it leaves to gonum runs on
// the BLAS in blas64.
//
// Gonum still gets the calls that are small or invalid and the workspace
// queries, so the panics and the sizes are its own. The replaced drivers find
// their own working memory. An eigenvector or a pair of singular vectors may have
// the other sign than gonum's.
type LAPACK struct {
	plainLAPACK
	_ *byte // This makes LAPACK the shape of a pointer, as in BLAS.
}

type plainLAPACK = gonum.Implementation

var _ lapack.Float64 = LAPACK{}

// leastOrder holds the sizes from which a call is worth taking.
var leastOrder = tune.Active.LAPACK.Least

// hasOrder reports whether a shorter side of n is worth taking. Without vector instructions only large ones are.
func hasOrder(n, least int) bool { return n >= least && (asm.Vectorised() || n >= leastOrder.Fallback) }

// query is the lwork that asks for the best one. A driver leaves the answer in work[0] in any case.
const query = -1

// suffices reports whether a call has the least workspace that gonum demands, and so is no query.
func suffices(work []float64, lwork, least int) bool { return least <= lwork && lwork <= len(work) }

// isLong reports whether a matrix makes up for a short side with the other.
func isLong(m, n int) bool {
	return hasOrder(min(m, n), leastOrder.Thin) && max(m, n) >= leastOrder.Long
}
