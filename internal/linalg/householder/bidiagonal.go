package householder

import (
	"context"
	"math"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/gemm"
	"github.com/simdkern/simdkern/internal/linalg"
	"github.com/simdkern/simdkern/internal/scratch"
)

// Bidiagonalize reduces the matrix a, which is stored by rows and has m ≥ len(d) of
// them, to the diagonal d and the superdiagonal e, which is one shorter. The result
// is leftᵀ·a·right, where right acts on all coordinates but the first. Their vectors
// replace a, and tau is as long as d and e together. The squares of a's entries must not overflow.
func Bidiagonalize(ctx context.Context, a linalg.Matrix, m int, d, e, tau []float64) (left, right Sequence, err error) {
	arena := scratch.Get()
	defer arena.Free()
	n := len(d)
	left, right = Sequence{a.T(), tau[:n], m}, Sequence{a.From(0, 1), tau[n:], n - 1}
	b := &bidiagonalizer{
		partials: newPartials(arena, float64(m)*float64(n), n), held: newPending(arena, m, n), a: a, m: m, n: n,
		column: scratch.Take[float64](arena, m), u: scratch.Take[float64](arena, m), x: scratch.Take[float64](arena, m),
		v: scratch.Take[float64](arena, n),
	}
	for i := range m {
		b.column[i] = *a.At(i, 0)
	}
	for b.k = 0; err == nil; b.k++ {
		k := b.k
		head := b.column[k]
		u := b.u[k:]
		copy(u, b.column[k:])
		if d[k], left.Tau[k] = reflect(u); k == n-1 {
			for i := k; i < m; i++ {
				*a.At(i, k) = b.u[i]
			}
			break
		}
		if err = b.reflectRows(ctx, left.Tau[k], head-d[k]); err == nil {
			e[k], right.Tau[k], err = b.reflectColumns(ctx)
		}
	}
	return left, right, err
}

// A bidiagonalizer takes step k, in which u clears column k and then v clears row k.
// Each reflection needs a product with the rest of the matrix. One pass gives
// both: once a row has met v, its entry of the next column is known, and the next
// u is a multiple of that column. The vectors are indexed as the whole matrix is.
type bidiagonalizer struct {
	partials
	held            pending
	a               linalg.Matrix
	m, n, k         int
	column, u, x, v []float64
	tau             float64 // of v
}

// leastDivisor keeps the products of a pass that underflowed from mattering.
const leastDivisor = 0x1p-450

// reflectRows holds back u·yᵀ, where y = τ·Aᵀ·u. Past its 1, u is the column over
// the divisor, and the last pass has left the column's product with the stored rows in the sums.
func (b *bidiagonalizer) reflectRows(ctx context.Context, tau, divisor float64) error {
	if tau == 0 {
		return nil
	}
	k, u, y := b.k, b.u[b.k:], b.sums.Row(0, b.n)[b.k+1:]
	if k > 0 && math.Abs(divisor) >= leastDivisor {
		asm.Scale(1/divisor, y, y)
		asm.Axpy(1, b.a.Row(k, b.n)[k+1:], y)
	} else if err := linalg.Product(1, len(y), len(u), 1, linalg.Row(u), b.a.From(k, k+1), 0, linalg.Row(y)).Run(ctx); err != nil {
		return err
	}
	b.held.correctProduct(y, u, k, k+1)
	asm.Scale(tau, y, y)
	b.held.add(u, k, y, k+1)
	return nil
}

// reflectColumns finds v, holds back x·vᵀ, where x = τ·A·v, and readies the next step.
func (b *bidiagonalizer) reflectColumns(ctx context.Context) (beta, tau float64, err error) {
	k, next := b.k, b.k+1
	if b.held.isFull() {
		if err := b.held.flush(ctx, b.a, dense.Span{Start: k, End: b.m}, dense.Span{Start: next, End: b.n}, gemm.Whole); err != nil {
			return 0, 0, err
		}
	}
	v := b.a.Row(k, b.n)[next:]
	b.held.correctRow(v, k, next)
	beta, b.tau = reflect(v)
	clear(b.v[aligned(next):next])
	copy(b.v[next:], v)

	// The corrections come first, and the pass adds what is stored.
	x, column := b.x[next:], b.column[next:]
	clear(x)
	clear(column)
	b.held.transposed().correctProduct(x, v, next, next)
	b.held.transposed().correctRow(column, next, next)
	_, err = b.run(ctx, b, float64(len(x))*float64(len(v)), next, b.n)
	b.held.add(x, next, v, next)
	return beta, b.tau, err
}

// Do passes over a part of the rows below k, and stores their entries of u on the way.
func (b *bidiagonalizer) Do(part int) error {
	next := b.k + 1
	j, sums := aligned(next), b.start(part, next, b.n)
	size := dense.RoundUp(dense.CeilDiv(b.m-next, b.parts), band)
	for top, end := next+part*size, min(next+(part+1)*size, b.m); top < end; top += band {
		var dots, factors [band]float64
		height, rows := min(band, end-top), b.a.From(top, j).Strided
		asm.Scan(asm.Product, dots[:height], b.v[j:], rows, nil)
		for l := range height {
			i := top + l
			row := b.a.Row(i, b.n)
			b.x[i] = b.tau * (b.x[i] + dots[l])
			b.column[i] += row[next] - b.x[i]
			if row[b.k] = b.u[i]; i > next {
				factors[l] = b.column[i]
			}
		}
		asm.AddRows(sums[j:], factors[:height], rows)
	}
	return nil
}
