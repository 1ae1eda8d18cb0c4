package pairs

import (
	"context"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/formula"
	"github.com/simdkern/simdkern/internal/scratch"
)

const (
	// A result of streamBytes would not stay in the cache, so its old contents need not be read.
	streamBytes = 24 << 20
	// From mirrorCycles for 64 bytes, an entry costs more to compute than to transpose.
	mirrorCycles = 24
	mirrorRows   = 96
)

// Store writes the matrix, or its upper triangle.
func (pairs *Pairs[T]) Store(ctx context.Context, dst asm.Strided[T]) error {
	if pairs.X.N == 0 || pairs.Y.N == 0 {
		return ctx.Err()
	}
	p, err := newPlan(ctx, pairs)
	defer p.free()
	if err != nil {
		return err
	}
	sink := store[T]{dst: dst, stream: float64(p.X.N)*float64(p.Y.N) >= float64(streamBytes/asm.SizeOf[T]())}
	sink.mirror = p.Gram && !p.Upper && (p.hasCallback() || p.cycles() >= mirrorCycles && p.X.N > 2*mirrorRows)
	p.Upper, p.OffDiagonal = p.Upper || sink.mirror, false
	need := needs{cycles: 2}
	if p.Upper {
		need.rows, need.triangle = mirrorRows, true
	}
	p.arrange(need)
	return run(p, sink)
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
		switch {
		case st.mirror && st.stream && m > 1:
			asm.Copy(st.dst.From(b.wide.start, b.tall.start), b.transposed(s.arena), n, m, true)
		case st.mirror || s.flipped:
			asm.Transpose(st.dst.From(b.wide.start, b.tall.start), b.Strided, m, n)
		}
	}
	return nil
}

func (b block[T]) transposed(arena *scratch.Arena) asm.Strided[T] {
	out := scratch.Matrix[T](arena, b.wide.len(), b.tall.len())
	asm.Transpose(out, b.Strided, b.tall.len(), b.wide.len())
	return out
}
