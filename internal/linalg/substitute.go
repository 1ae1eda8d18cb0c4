package linalg

import (
	"context"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/gemm"
	"github.com/simdkern/simdkern/internal/tune"
)

// SolveVector is [Solve] for one vector, at the speed at which a core reads the triangle.
func SolveVector(ctx context.Context, a Triangular[float64], x []float64) error {
	n, forwards := len(x), (a.Half == gemm.Lower) != a.Transposed
	if n <= tune.Active.LAPACK.VectorOrder {
		substitute(a, x, forwards)
		return nil
	}
	// The rectangle between the halves is worth several workers.
	middle := firstHalf[float64](n)
	first, last := dense.Upto(middle), dense.Span{Start: middle, End: n}
	if !forwards {
		first, last = last, first
	}
	half := func(s dense.Span) error {
		return SolveVector(ctx, Triangular[float64]{a.From(s.Start, s.Start), a.Half, a.Unit}, x[s.Start:s.End])
	}
	if err := half(first); err != nil {
		return err
	}
	between := a.From(last.Start, first.Start)
	if err := Product(1, last.Len(), first.Len(), -1, Row(x[first.Start:]), between.T(), 1, Row(x[last.Start:])).Run(ctx); err != nil {
		return err
	}
	return half(last)
}

// substitute goes through the stored rows a band at a time. They either take in
// the unknowns that are done or, if transposed, pass their own on to the rest.
func substitute(a Triangular[float64], x []float64, forwards bool) {
	const band = 8
	n := len(x)
	for step, bands := 0, dense.CeilDiv(n, band); step < bands; step++ {
		top := step * band
		if !forwards {
			top = (bands - 1 - step) * band
		}
		var room [band]float64
		own := x[top:min(top+band, n)]
		others, beside := x[:top], a.Strided.From(top, 0)
		if a.Half == gemm.Upper {
			others, beside = x[top+len(own):], a.Strided.From(top, top+len(own))
		}
		if !a.Transposed {
			asm.Scan(asm.Product, room[:len(own)], others, beside, nil)
			for i := range own {
				own[i] -= room[i]
			}
		}
		corner, along := a.From(top, top).Steps()
		for done := range own {
			i, rest := done, dense.Span{Start: done + 1, End: len(own)}
			if !forwards {
				i, rest = len(own)-1-done, dense.Upto(len(own)-1-done)
			}
			v := own[i]
			if !a.Unit {
				v /= *corner.At(i, i*along)
			}
			own[i], room[i] = v, -v
			for l := rest.Start; l < rest.End; l++ {
				own[l] -= v * *corner.At(l, i*along)
			}
		}
		if a.Transposed {
			asm.AddRows(others, room[:len(own)], beside)
		}
	}
}
