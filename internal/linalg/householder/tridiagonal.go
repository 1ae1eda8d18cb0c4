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

// Tridiagonalize reduces the symmetric matrix whose upper half is in a, which is
// stored by rows, to the diagonal d and the off-diagonal e, which is one shorter.
// The result is Pᵀ·a·P, where P acts on all coordinates but the first. Its vectors
// replace a, of which the lower half is scratch, and tau is as long as e.
func Tridiagonalize(ctx context.Context, a linalg.Matrix, d, e, tau []float64) (Sequence, error) {
	arena := scratch.Get()
	defer arena.Free()
	n := len(d)
	held := newPending(arena, n, n)
	product := &symmetricProduct{partials: newPartials(arena, halfSquare(n), n), a: a, v: scratch.Filled(arena, n, 0.0)}
	for i := range n {
		clear(a.Row(i, i)[aligned(i):])
	}
	for k := range n - 1 {
		if rest := (dense.Span{Start: k, End: n}); held.isFull() {
			if err := held.flush(ctx, a, rest, rest, gemm.Upper); err != nil {
				return Sequence{}, err
			}
		}
		row := a.Row(k, n)[k:]
		held.correctRow(row, k, k)
		v := row[1:]
		d[k] = row[0]
		if e[k], tau[k] = reflect(v); tau[k] == 0 {
			continue
		}
		// H·A·H = A − v·wᵀ − w·vᵀ, where w is τ·A·v less its part that would count twice.
		w, err := product.times(ctx, v)
		if err != nil {
			return Sequence{}, err
		}
		held.correctProduct(w, v, k+1, k+1)
		asm.Scale(tau[k], w, w)
		asm.Axpy(-tau[k]/2*asm.Dot(w, v), v, w)
		held.add(v, k+1, w, k+1)
		held.add(w, k+1, v, k+1)
	}
	d[n-1] = *a.At(n-1, n-1)
	held.correctRow(d[n-1:], n-1, n-1)
	return Sequence{a.From(0, 1), tau, n - 1}, ctx.Err()
}

func halfSquare(n int) float64 { return float64(n) * float64(n) / 2 }

// A symmetricProduct multiplies a vector by the last rows and columns of a, and reads each entry once.
type symmetricProduct struct {
	partials
	a     linalg.Matrix // has zeros to the left of the diagonal, as far as the start of the cache line
	v     []float64
	first int
}

// times returns the product, which lasts until the next.
func (p *symmetricProduct) times(ctx context.Context, v []float64) ([]float64, error) {
	p.first = len(p.v) - len(v)
	clear(p.v[aligned(p.first):p.first])
	copy(p.v[p.first:], v)
	return p.run(ctx, p, halfSquare(len(v)), p.first, len(p.v))
}

// top returns the first row of a part. The parts have about the same area.
func (p *symmetricProduct) top(part int) int {
	n := len(p.v)
	if part == p.parts {
		return n
	}
	below := float64(n-p.first) * math.Sqrt(float64(p.parts-part)/float64(p.parts))
	return max(p.first, aligned(n-int(below)))
}

func (p *symmetricProduct) Do(part int) error {
	var dots [band]float64
	n := len(p.v)
	sums := p.start(part, p.first, n)
	for i, end := p.top(part), p.top(part+1); i < end; i = aligned(i) + band {
		j := aligned(i)
		factors := p.v[i:min(j+band, end)]
		asm.AddRowsAndScan(sums[j:], factors, p.a.From(i, j).Strided, dots[:], p.v[j:])
		for l, factor := range factors {
			sums[i+l] += dots[l] - factor**p.a.At(i+l, i+l) // Both directions counted the diagonal.
		}
	}
	return nil
}
