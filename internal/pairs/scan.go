package pairs

import (
	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/formula"
	"github.com/simdkern/simdkern/internal/points"
	"github.com/simdkern/simdkern/internal/precision"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/tune"
)

// scanDepth is how many of some features a scan sums before each lane holds a chunk.
func scanDepth[T asm.Float](features int) int {
	return precision.ChunkFor[T](features) * asm.ShapeOf[T]().Lanes
}

// scan fills dst with a measure, running along the features of each pair.
func (w *walker[T]) scan(m *measure[T], tall, wide group[T], dst asm.Strided[T]) {
	if m.Base == formula.Cosine {
		w.scanCosines(tall, wide, dst)
		return
	}
	for i := range tall.len() {
		w.scanSums(dst.From(i, 0), 1, tall.point(i), wide, m.term, m)
	}
}

// scanSums sets the first row of out to the sums of a term over a query, or the
// origin if that is the zero group, and each point of a group. If out has two rows, the term
// is Product, and the second gets the points' squared norms. The measure gives the weights.
func (w *walker[T]) scanSums(out asm.Strided[T], rows int, query, g group[T], term asm.Term, m *measure[T]) {
	n := g.len()
	precision.ByHalves(out, rows, n, dense.Upto(g.features), scanDepth[T](g.features), w.arena, func(out asm.Strided[T], features dense.Span) {
		if features.Start > 0 && w.call.Stopped() {
			return
		}
		s, mark := scanning[T]{term: term, sums: out.Row(0, n)}, w.arena.Mark()
		if rows == 2 {
			s.norms = out.Row(1, n)
		} else if term.Weighted() {
			s.weights = m.weightsFrom(features.Start)
		}
		if query.side == nil {
			s.query = scratch.Filled[T](w.arena, features.Len(), 0)
		} else {
			s.query = query.rows(features, w.arena).Row(0, features.Len())
		}
		s.over(g, features, w.arena)
		w.arena.Release(mark)
	}, func(to, from asm.Strided[T]) { asm.Add(to, to, from, rows, n, false) })
}

// A scanning is one run of features of one query.
type scanning[T asm.Float] struct {
	term           asm.Term
	query, weights []T
	sums, norms    []T
}

func (s *scanning[T]) over(g group[T], features dense.Span, arena *scratch.Arena) {
	all, mark := dense.Upto(g.len()), arena.Mark()
	if g.storage() == points.Scattered {
		var room points.Batch[T]
		for done := 0; done < all.End; {
			rows := g.Slices(g.at.Part(all.Piece(done, len(room))), features.Start, &room)
			if sums := s.sums[done:][:len(rows)]; s.norms != nil {
				asm.ScanSlicesNorms(sums, s.norms[done:], s.query, rows)
			} else {
				asm.ScanSlices(s.term, sums, s.query, rows, s.weights)
			}
			done += len(rows)
		}
		return
	}
	size := tune.Active.PackedBytes() / asm.SizeOf[T]() / features.Len()
	for done := 0; done < all.End; done += size {
		piece := g.part(all.Piece(done, size))
		if sums, rows := s.sums[done:][:piece.len()], piece.rows(features, arena); s.norms != nil {
			asm.ScanNorms(sums, s.norms[done:], s.query, rows)
		} else {
			asm.Scan(s.term, sums, s.query, rows, s.weights)
		}
		arena.Release(mark)
	}
}
