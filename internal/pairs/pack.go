package pairs

import (
	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/check"
	"github.com/simdkern/simdkern/internal/gemm"
	"github.com/simdkern/simdkern/internal/pool"
	"github.com/simdkern/simdkern/internal/scratch"
)

// packed is a copy of some points as the tile reads them, with their squared norms.
type packed[T asm.Float] struct {
	gemm.Panels[T]
	norms []T
}

// Pack returns a prepared copy of the points.
func (p Points[T]) Pack() (Points[T], error) {
	if err := p.Valid("x"); err != nil {
		return p, err
	}
	if err := check.Copy(scratch.RoundUp(p.N, asm.ShapeOf[T]().Panel), max(p.P, 1), asm.SizeOf[T]()); err != nil {
		return p, err
	}
	memory := scratch.AlignedResult[T](gemm.PanelsSize[T](p.P, p.N))
	to := &packed[T]{gemm.NewPanels(memory, p.P), make([]T, p.N)}
	if p.P > 0 {
		size := scratch.RoundUp(gemm.PackedBytes/asm.SizeOf[T]()/p.P+1, to.Stride)
		cycles := float64(len(memory)) * float64(asm.SizeOf[T]()) / 4
		pool.For(pool.WorkersFor(cycles), scratch.CeilDiv(p.N, size), func(task int) {
			arena := scratch.Get()
			defer arena.Free()
			from, points := side[T]{Points: &p}, span{0, p.N}.piece(task*size, size)
			for l := 0; l < p.P; l += slabDepth {
				from.pack(to.From(l, points.start), points, span{0, p.P}.piece(l, slabDepth), arena)
			}
			from.norms(nil, to.norms[points.start:points.end], points, arena)
		})
	}
	return Points[T]{N: p.N, P: p.P, layout: inPanels, packed: to}, nil
}
