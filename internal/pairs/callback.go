package pairs

import (
	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/precision"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/tune"
)

// callEach fills dst from a user's function. It copies only as many points at a time as its scratch memory holds.
func (w *walker[T]) callEach(m *measure[T], r *region, dst asm.Strided[T]) {
	tallSide, wideSide := tallAndWide(r.axis, &m.x, &m.y)
	p, rows, cols := m.x.P, dense.Upto(r.tall.Len()), dense.Upto(r.wide.Len())
	size := max(tune.Active.Pairs.ScratchBytes/8/max(p, 1), 1)
	for left, mark := 0, w.arena.Mark(); left < cols.End; left += size {
		piece := cols.Piece(left, size)
		wide := w.widened(m, wideSide, r.wide.Part(piece))
		for row, own := 0, w.arena.Mark(); row < rows.End && !w.call.Stopped(); row++ {
			tall, out := w.widened(m, tallSide, r.tall.Part(rows.Piece(row, 1))).Row(0, p), dst.From(row, left).Row(0, piece.Len())
			for col := range out {
				out[col] = T(m.Func(tallAndWide(r.axis, tall, wide.Row(col, p))))
			}
			w.arena.Release(own)
		}
		w.arena.Release(mark)
	}
}

// widened copies points for a user's function, which takes float64.
func (w *walker[T]) widened(m *measure[T], s *side[T], at dense.Places) asm.Strided[float64] {
	out := asm.Strided[float64]{Data: scratch.Take[float64](w.arena, at.Len()*s.P), Stride: s.P}
	for l, mark := 0, w.arena.Mark(); l < s.P; l += precision.Slab {
		slab := dense.Upto(s.P).Piece(l, precision.Slab)
		asm.Widen(out.From(0, l), s.Rows(at, slab, w.arena), at.Len(), slab.Len())
		w.arena.Release(mark)
	}
	for i := 0; i < at.Len() && m.Scales != nil; i++ {
		for l, scale := range m.Scales {
			*out.At(i, l) /= scale
		}
	}
	return out
}
