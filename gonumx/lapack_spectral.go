package gonumx

import (
	"context"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/gemm"
	"github.com/simdkern/simdkern/internal/linalg"
	"github.com/simdkern/simdkern/internal/linalg/spectral"
	"github.com/simdkern/simdkern/internal/scratch"
)

// Dsyev finds the eigenvalues of a symmetric matrix, in ascending order, and can replace the
// matrix by their vectors. If an entry is not finite, it returns false and the values are NaN.
func (impl LAPACK) Dsyev(jobz lapack.EVJob, uplo blas.Uplo, n int, a []float64, lda int, w, work []float64, lwork int) (ok bool) {
	vectors := jobz == lapack.EVCompute
	valid := suffices(work, lwork, 3*n-1) && (vectors || jobz == lapack.EVNone) && isHalf(uplo) && n > 0 && holds(n, n, a, lda) && len(w) >= n
	if !valid || !spectrumPays(n, n, vectors, leastOrder.Eigenvalues, leastOrder.Eigenvectors) && isTame(n, n, a, lda, half(uplo)) {
		return impl.plainLAPACK.Dsyev(jobz, uplo, n, a, lda, w, work, lwork)
	}
	problem := spectral.Eigen{A: matrix(a, lda), Half: half(uplo), Values: w[:n]}
	if vectors {
		problem.Vectors = rows(a, lda).T()
	}
	impl.plainLAPACK.Dsyev(jobz, uplo, n, a, lda, w, work, query)
	return succeeded(problem.Run(context.Background()), problem.Values)
}

// Dgesvd finds the singular values of a matrix, in descending order, and the vectors that the
// jobs ask for. If an entry is not finite, it returns false and the values are NaN.
func (impl LAPACK) Dgesvd(jobU, jobVT lapack.SVDJob, m, n int, a []float64, lda int, s, u []float64, ldu int,
	vt []float64, ldvt int, work []float64, lwork int,
) (ok bool) {
	k := min(m, n)
	lefts, rights := vectorCount(jobU, k, m), vectorCount(jobVT, k, n)
	valid := suffices(work, lwork, max(3*k+max(m, n), 5*k)) && k > 0 && holds(m, n, a, lda) && len(s) >= k &&
		(lefts == 0 && ldu > 0 || lefts > 0 && holds(m, lefts, u, ldu)) && (rights == 0 && ldvt > 0 || rights > 0 && holds(rights, n, vt, ldvt))
	if !valid || !spectrumPays(m, n, lefts+rights > 0, leastOrder.SingularValues, leastOrder.SingularVectors) && isTame(m, n, a, lda, gemm.Whole) {
		return impl.plainLAPACK.Dgesvd(jobU, jobVT, m, n, a, lda, s, u, ldu, vt, ldvt, work, lwork)
	}
	impl.plainLAPACK.Dgesvd(jobU, jobVT, m, n, a, lda, s, u, ldu, vt, ldvt, work, query)
	return succeeded(spectral.SVD{
		A: matrix(a, lda), M: m, N: n, Values: s[:k],
		Iterate: func(d, e []float64) bool { // Without vectors, this is dqds.
			return impl.Dbdsqr(blas.Upper, k, 0, 0, 0, d, e, nil, 1, nil, 1, nil, 1, work[1:])
		},
		Left:  spectral.Vectors{Matrix: rows(u, ldu).T(), Count: lefts},
		Right: spectral.Vectors{Matrix: rows(vt, ldvt), Count: rights},
	}.Run(context.Background()), s[:k])
}

func rows(a []float64, stride int) linalg.Matrix { return linalg.Matrix{Strided: matrix(a, stride)} }

// vectorCount returns how many vectors a job asks for, or −1 for one that gonum refuses.
func vectorCount(job lapack.SVDJob, thin, all int) int {
	switch job {
	case lapack.SVDNone:
		return 0
	case lapack.SVDStore:
		return thin
	case lapack.SVDAll:
		return all
	}
	return -1
}

// spectrumPays is for an m×n matrix, given the least orders for its values alone and with vectors.
func spectrumPays(m, n int, vectors bool, leastAlone, leastWithVectors int) bool {
	if !asm.Vectorised() {
		leastAlone, leastWithVectors = leastOrder.Fallback, leastOrder.FallbackVectors
	}
	return vectors && min(m, n) >= leastWithVectors || min(m, n) >= leastAlone || isLong(m, n)
}

// isTame guards gonum's iterations. They panic on a NaN or run to their
// limit, and the one for eigenvalues alone panics on a tiny matrix.
func isTame(m, n int, a []float64, stride int, h gemm.Half) bool {
	sum := 0.0
	for i := range m {
		first, end := h.Span(i, n)
		for _, v := range a[i*stride:][first:end] {
			sum += math.Abs(v)
		}
	}
	return sum == 0 || 0x1p-300 < sum && sum <= math.MaxFloat64
}

// succeeded spoils the values of a call that failed, so that they cannot pass for a result.
func succeeded(err error, values []float64) bool {
	if err != nil {
		scratch.Fill(values, math.NaN())
	}
	return err == nil
}
