package pairs

import (
	"context"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/formula"
)

const (
	// A result of streamBytes would not stay in the cache, so its old contents need not be read.
	streamBytes = 24 << 20
	// From mirrorCycles for 64 bytes, an entry costs more to compute than to transpose.
	mirrorCycles = 24
	mirrorRows   = 96
	// From hiddenCycles, the tile takes long enough to fetch its part of the result meanwhile.
	hiddenCycles = 16
)

// Store writes the matrix, or its upper triangle.
func (pairs *Pairs[T]) Store(ctx context.Context, dst asm.Strided[T]) error {
	if pairs.empty() {
		return ctx.Err()
	}
	p, err := newPlan(ctx, pairs)
	defer p.free()
	if err != nil {
		return err
	}
	sink := store[T]{dst: dst, stream: float64(p.X.N)*float64(p.Y.N) >= float64(streamBytes/asm.SizeOf[T]())}
	if p.Y.N*asm.SizeOf[T]() < shortRowBytes && dst.Stride != p.Y.N {
		sink.stream = false // only whole cache lines gain from it
	}
	if p.Formula.Bare() && !asm.Aligned(dst) && p.cycles() >= hiddenCycles {
		sink.stream = false // the tile cannot stream these rows itself, and has time to fetch them
	}
	sink.mirror = p.Gram && !p.Upper && (p.hasCallback() || p.cycles() >= mirrorCycles && p.X.N > 2*mirrorRows)
	p.Upper, p.OffDiagonal = p.Upper || sink.mirror, false
	p.arrange(p.storeNeeds(p.Upper))
	return run(p, sink)
}

func (p *plan[T]) storeNeeds(triangle bool) needs {
	if triangle {
		return needs{cycles: 2, rows: mirrorRows, triangle: true}
	}
	return needs{cycles: 2}
}

// hasCallback reports whether a measure is a user's, which may not be symmetric to the bit.
func (p *plan[T]) hasCallback() bool {
	for i := range p.measures {
		if p.measures[i].Base == formula.Custom {
			return true
		}
	}
	return false
}

type store[T asm.Float] struct {
	dst            asm.Strided[T]
	stream, mirror bool
}

func (st store[T]) consume(s *sweep[T]) error {
	if st.stream {
		defer asm.Fence[T]()
	}
	if !s.flipped && !s.Upper {
		for r := range s.regions {
			s.compute(block[T]{r, st.dst.From(r.tall.start, r.wide.start)}, st.stream)
		}
		return nil
	}
	for b := range s.blocks {
		m, n := b.tall.len(), b.wide.len()
		if !s.flipped {
			asm.Copy(st.dst.From(b.tall.start, b.wide.start), b.Strided, m, n, st.stream)
		}
		if !st.mirror && !s.flipped {
			continue
		}
		if to := st.dst.From(b.wide.start, b.tall.start); st.stream && m > 1 || s.flipped && m == 1 {
			from := s.transposed(b)
			rows, cols := flatten(to, from, n, m)
			asm.Copy(to, from, rows, cols, st.stream)
		} else {
			asm.Transpose(to, b.Strided, m, n)
		}
	}
	return nil
}

func (s *sweep[T]) transposed(b block[T]) asm.Strided[T] {
	if b.tall.len() == 1 {
		return asm.Strided[T]{Data: b.Data, Stride: 1}
	}
	out := s.newBlock(b.wide.len(), b.tall.len())
	asm.Transpose(out, b.Strided, b.tall.len(), b.wide.len())
	return out
}
