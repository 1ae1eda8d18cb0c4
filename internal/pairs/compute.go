package pairs

import (
	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/formula"
	"github.com/simdkern/simdkern/internal/gemm"
	"github.com/simdkern/simdkern/internal/scratch"
)

// packStripes readies the wide side's current stripe for each measure.
func (s *sweep[T]) packStripes() {
	for i := range s.measures {
		m, to := &s.measures[i], &s.stripes[i]
		_, wide := s.sides(m)
		*to = stripe[T]{}
		if wide.P == 0 || m.Base == formula.Custom {
			continue
		}
		if !s.scanned && !s.inPlace && (wide.P <= s.slab || wide.prepared()) {
			to.panels = s.panels(wide, s.stripe, span{0, wide.P})
		}
		if m.usesNorms() {
			to.norms = scratch.Take[T](s.arena, s.stripe.len())
			m.normsOf(to.norms, wide, s.stripe, s.arena)
		}
	}
}

func (s *sweep[T]) panels(wide side[T], points, features span) gemm.Panels[T] {
	if wide.prepared() {
		return wide.packed.From(features.start, points.start)
	}
	if s.inPlace && wide.layout == byCols && wide.factors == nil {
		return gemm.Panels[T]{Strided: wide.view(points, features, s.arena).Strided, Step: s.shape.Panel}
	}
	panels := gemm.NewPanels(scratch.Take[T](s.arena, gemm.PanelsSize[T](features.len(), points.len())), features.len())
	wide.pack(panels, points, features, s.arena)
	return panels
}

// compute fills a block with the formula's values. The block may lie in the
// result itself: whichever stage comes last writes it, and streams if asked.
func (s *sweep[T]) compute(b block[T], stream bool) {
	if m := &s.measures[0]; s.Formula.Bare() {
		oneWrite := !s.scanned && !m.usesNorms() && m.x.P <= s.chunk && asm.Aligned(b.Strided) && b.wide.len() >= s.shape.Panel
		if !stream || oneWrite {
			s.measure(0, b, stream)
			return
		}
	}
	for i, buffer := range s.buffers {
		s.measure(i, block[T]{b.region, buffer}, false)
	}
	if s.stopped() {
		return // a measure may have left off, and a user's map must not see what the memory held
	}
	rows, cols := flatten(b.Strided, s.buffers[0], b.tall.len(), b.wide.len())
	formula.Apply(&s.Formula, b.Strided, s.buffers, rows, cols, stream, s.arena)
}

// flatten makes one row of a shape that has no gaps in either matrix, so that short rows fill the registers.
func flatten[T asm.Float](a, b asm.Strided[T], m, n int) (rows, cols int) {
	if a.Stride == n && b.Stride == n {
		return 1, m * n
	}
	return m, n
}

// measure fills a block with one of the measures.
func (s *sweep[T]) measure(which int, b block[T], stream bool) {
	m, stripe := &s.measures[which], &s.stripes[which]
	tall, wide := s.sides(m)
	mark := s.arena.Mark()
	switch {
	case m.Base == formula.Custom:
		s.callEach(m, b)
	case wide.P == 0:
		for i := range b.tall.len() {
			clear(b.Row(i, b.wide.len()))
		}
		return
	case s.scanned:
		for i := range b.tall.len() {
			byHalves(s.plan, b.Row(i, b.wide.len()), span{0, wide.P}, s.arena, func(out []T, features span) {
				wide.scan(m.term, out, tall.run(b.tall.start+i, features, s.arena), b.wide, features, m.weightsFrom(features.start), s.arena)
			})
		}
	default:
		s.tiles(m, stripe.panels, b, span{0, wide.P}, stream)
	}
	s.arena.Release(mark)
	if m.usesNorms() {
		s.finish(m, b, stripe.norms[b.wide.start-s.stripe.start:])
	}
}

// tiles sums some features into a block, a chunk at a time, and very many of them by halves.
func (s *sweep[T]) tiles(m *measure[T], kept gemm.Panels[T], b block[T], features span, stream bool) {
	rows, cols := b.tall.len(), b.wide.len()
	mark := s.arena.Mark()
	if features.len() > gemm.Chain*s.chunk {
		half, rest := features.start+scratch.RoundUp(features.len()/2, s.slab), scratch.Matrix[T](s.arena, rows, cols)
		s.tiles(m, kept, b, span{features.start, half}, false)
		if !s.stopped() {
			s.tiles(m, kept, block[T]{b.region, rest}, span{half, features.end}, false)
			asm.Add(b.Strided, b.Strided, rest, rows, cols, false)
		}
		s.arena.Release(mark)
		return
	}
	tall, wide := s.sides(m)
	term, beta, ahead := m.term, T(0), s.ahead(tall, wide, b.region)
	if m.expanded {
		term = asm.Product
	}
	for start := features.start; start < features.end; start += s.slab {
		slab := features.piece(start, s.slab)
		var panels gemm.Panels[T]
		if kept.Data != nil {
			panels = kept.From(start, b.wide.start-s.stripe.start)
		} else {
			panels = s.panels(wide, b.wide, slab)
		}
		points := tall.rows(b.tall, slab, s.arena)
		for l := 0; l < slab.len(); l, beta = l+s.chunk, 1 {
			depth := min(s.chunk, slab.len()-l)
			share := len(ahead) / (features.end - start - l) * depth
			asm.Tile(term, b.Strided, rows, cols, depth, points.From(0, l), 1, panels.Strided.From(l, 0), panels.Step,
				m.weightsFrom(start+l), 1, beta, stream, ahead[:share])
			ahead = ahead[share:]
		}
		s.arena.Release(mark)
	}
}

// ahead returns the memory that is worth prefetching while a region is
// computed: a share of the next stripe if the tall side is short enough to stay
// in the cache, and otherwise the next block's rows.
func (s *sweep[T]) ahead(tall, wide side[T], r region) []T {
	if tall.N > 2*s.cols {
		return tall.memory(span{r.tall.end, r.tall.end + r.tall.len()})
	}
	share := func(rows int) int { return s.stripe.end + rows*s.cols/tall.N }
	return wide.memory(span{share(r.tall.start), share(r.tall.end)})
}

// callEach fills a block from a user's function.
func (s *sweep[T]) callEach(m *measure[T], b block[T]) {
	xs, ys := s.lines(b)
	x, y := m.widened(m.x, xs, s.arena), m.widened(m.y, ys, s.arena)
	for row := 0; row < b.tall.len() && !s.stopped(); row++ {
		for col := range b.wide.len() {
			i, j := s.pairAt(row, col)
			*b.At(row, col) = T(m.Func(x.Row(i, m.x.P), y.Row(j, m.y.P)))
		}
	}
}
