package pairs

import (
	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/gemm"
	"github.com/simdkern/simdkern/internal/pool"
	"github.com/simdkern/simdkern/internal/scratch"
)

// A sweep is one worker's walk over a band.
type sweep[T asm.Float] struct {
	*plan[T]
	arena      *scratch.Arena
	task, part int
	x, y       span

	stripe  span // of the wide side, to which the current blocks belong
	stripes []stripe[T]
	buffers []asm.Strided[T] // a block for each measure
}

// A stripe is what one measure keeps of the wide side while the tall side passes by.
type stripe[T asm.Float] struct {
	panels gemm.Panels[T] // nil where each block reads the points itself
	norms  []T
}

func (s *sweep[T]) free() {
	s.arena.Free()
	clear(s.stripes)
	clear(s.buffers)
	*s = sweep[T]{stripes: s.stripes, buffers: s.buffers}
	recycle[T](&sweeps, s)
}

// sides returns a measure's tall and wide sides.
func (s *sweep[T]) sides(m *measure[T]) (tall, wide side[T]) {
	if s.flipped {
		return m.y, m.x
	}
	return m.x, m.y
}

// pairAt turns a row and a column into points of X and Y.
func (s *sweep[T]) pairAt(row, col int) (i, j int) {
	if s.flipped {
		return col, row
	}
	return row, col
}

// A region is a rectangle of pairs.
type region struct{ tall, wide span }

// A block is the values of a region, a row for each point of the tall side.
type block[T asm.Float] struct {
	region
	asm.Strided[T]
}

// part returns the values of a region within the block.
func (b block[T]) part(r region) block[T] {
	return block[T]{r, b.From(r.tall.start-b.tall.start, r.wide.start-b.wide.start)}
}

// within is part for some points of X and some of Y.
func (s *sweep[T]) within(b block[T], x, y span) block[T] {
	if s.flipped {
		x, y = y, x
	}
	return b.part(region{x, y})
}

// lines returns the block's points of X and of Y.
func (s *sweep[T]) lines(b block[T]) (x, y span) {
	if s.flipped {
		return b.wide, b.tall
	}
	return b.tall, b.wide
}

// regions is the one loop over blocks. Each point of X meets the points of Y
// in order. What its body takes from the arena lasts for one turn.
func (s *sweep[T]) regions(yield func(region) bool) {
	tall, wide := s.x, s.y
	if s.flipped {
		tall, wide = wide, tall
	}
	s.stripes, s.buffers = resized(s.stripes, len(s.measures)), resized(s.buffers, len(s.measures))
	for i := range s.buffers {
		s.buffers[i] = s.newBlock(min(s.rows, tall.len()), min(s.cols, wide.len()))
	}
	mark := s.arena.Mark()
	defer s.arena.Release(mark)
	for col := wide.start; col < wide.end; col += s.cols {
		s.stripe = wide.piece(col, s.cols)
		if s.Upper {
			tall.end = min(s.x.end, s.stripe.end)
		}
		if tall.len() <= 0 {
			continue
		}
		s.arena.Release(mark)
		s.packStripes()
		packed := s.arena.Mark()
		for row := tall.start; row < tall.end; row += s.rows {
			r := region{tall.piece(row, s.rows), s.stripe}
			if s.Upper && row > col {
				r.wide.start += (row - col) / s.shape.Panel * s.shape.Panel
			}
			if pool.Poll(s.ctx) != nil || s.failed.Load() || !yield(r) {
				return
			}
			s.arena.Release(packed)
		}
	}
}

// blocks yields the values of the band: all of them, or those in the upper
// triangle, or those off the diagonal.
func (s *sweep[T]) blocks(yield func(block[T]) bool) {
	for r := range s.regions {
		b := block[T]{r, s.buffers[0]}
		s.compute(b, false)
		if s.stopped() {
			return
		}
		diagonal := span{max(r.tall.start, r.wide.start), min(r.tall.end, r.wide.end)}
		if !s.Upper && !s.OffDiagonal || diagonal.len() <= 0 {
			if !yield(b) {
				return
			}
		} else if !s.aroundDiagonal(b, diagonal, yield) {
			return
		}
	}
}

// aroundDiagonal yields a block in pieces, so that no sink has to know about the diagonal.
func (s *sweep[T]) aroundDiagonal(b block[T], diagonal span, yield func(block[T]) bool) bool {
	piece := func(tall, wide span, below bool) bool {
		if tall.len() <= 0 || wide.len() <= 0 || below && s.Upper {
			return true
		}
		return yield(b.part(region{tall, wide}))
	}
	ok := piece(span{b.tall.start, diagonal.start}, b.wide, false) && piece(diagonal, span{b.wide.start, diagonal.start}, true)
	for i := diagonal.start; ok && i < diagonal.end; i++ {
		right := span{i + 1, diagonal.end}
		if s.Upper {
			right.start = i
		}
		ok = piece(span{i, i + 1}, span{diagonal.start, i}, true) && piece(span{i, i + 1}, right, false)
	}
	return ok && piece(diagonal, span{diagonal.end, b.wide.end}, false) && piece(span{diagonal.end, b.tall.end}, b.wide, true)
}

// newBlock returns room for values. Short rows have no padding, so that a map can take them as one.
func (s *sweep[T]) newBlock(rows, cols int) asm.Strided[T] {
	if cols*asm.SizeOf[T]() < shortRowBytes {
		return asm.Strided[T]{Data: scratch.Take[T](s.arena, rows*cols), Stride: cols}
	}
	return scratch.Matrix[T](s.arena, rows, cols)
}

// hitsFor returns room for the hits in a block.
func (s *sweep[T]) hitsFor(b block[T]) []asm.Hit {
	return scratch.Take[asm.Hit](s.arena, b.tall.len()*scratch.CeilDiv(b.wide.len(), s.shape.Lanes))
}
