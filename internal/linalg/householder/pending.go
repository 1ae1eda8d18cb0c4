package householder

import (
	"context"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/gemm"
	"github.com/simdkern/simdkern/internal/linalg"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/tune"
)

// pending holds outer products that have yet to be subtracted from a matrix:
// its true value is the stored one less leftᵀ·right. Subtracting many at
// once is a job for package gemm. A term is read only where the matrix is
// still being reduced, so what it holds before that does not matter.
type pending struct {
	left, right linalg.Matrix // a row for each term
	terms       int
}

// maxTerms bounds tune's PendingTerms.
const maxTerms = 64

func termLimit() int { return min(tune.Active.LAPACK.PendingTerms, maxTerms) }

func newPending(arena *scratch.Arena, m, n int) pending {
	return pending{left: linalg.Scratch(arena, termLimit(), m, false), right: linalg.Scratch(arena, termLimit(), n, false)}
}

// transposed returns what is pending for the matrix's transpose.
func (p *pending) transposed() *pending { return &pending{p.right, p.left, p.terms} }

// add holds back one more term, which starts at row i and column j.
func (p *pending) add(left []float64, i int, right []float64, j int) {
	copy(p.left.From(p.terms, i).Data, left)
	copy(p.right.From(p.terms, j).Data, right)
	p.terms++
}

// isFull reports whether there is no room for the two terms of a step.
func (p *pending) isFull() bool { return p.terms+2 > termLimit() }

// correctRow turns the stored row i into the true one. It starts at column j.
func (p *pending) correctRow(row []float64, i, j int) {
	var factors [maxTerms]float64
	for l := range p.terms {
		factors[l] = -*p.left.At(l, i)
	}
	asm.AddRows(row, factors[:p.terms], p.right.From(0, j).Strided)
}

// correctProduct does the same for the product of x with the matrix from row i and column j on.
func (p *pending) correctProduct(product, x []float64, i, j int) {
	var room [maxTerms]float64
	factors := room[:p.terms]
	asm.Scan(asm.Product, factors, x, p.left.From(0, i).Strided, nil)
	asm.Scale(-1, factors, factors)
	asm.AddRows(product, factors, p.right.From(0, j).Strided)
}

// flush subtracts the terms from some rows and columns of a, or from a half of them.
func (p *pending) flush(ctx context.Context, a linalg.Matrix, rows, cols dense.Span, half gemm.Half) error {
	update := linalg.Product(rows.Len(), cols.Len(), p.terms,
		-1, p.left.From(0, rows.Start).T(), p.right.From(0, cols.Start), 1, a.From(rows.Start, cols.Start))
	update.Half, p.terms = half, 0
	return update.Run(ctx)
}
