package pairs

import (
	"context"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/check"
)

// A Visitor takes the block of the matrix that starts at row i and column j.
type Visitor[T asm.Float] interface {
	Visit(i, j int, block check.Matrix[T]) error
}

// Visit gives v every entry once, a block at a time.
func (pairs *Pairs[T]) Visit(ctx context.Context, v Visitor[T]) error {
	p, err := newReduction(ctx, pairs)
	defer p.free()
	if err != nil {
		return err
	}
	p.arrange(needs{rows: lineRows, cycles: 16})
	return run(p, visit[T]{v})
}

// lineRows is a height at which a sink's work for each line of a block hardly counts.
const lineRows = 48

// newReduction is newPlan for the sinks that see whole rows.
func newReduction[T asm.Float](ctx context.Context, pairs *Pairs[T]) (*plan[T], error) {
	p, err := newPlan(ctx, pairs)
	p.Upper = false
	return p, err
}

type visit[T asm.Float] struct{ Visitor[T] }

func (v visit[T]) consume(s *sweep[T]) error {
	for b := range s.blocks {
		x, y := s.lines(b)
		values := b.Strided
		if s.flipped {
			values = s.transposed(b)
		}
		end := (x.len()-1)*values.Stride + y.len()
		err := v.Visit(x.start, y.start, check.Matrix[T]{Rows: x.len(), Cols: y.len(), Data: values.Data[:end:end], Stride: values.Stride})
		if err != nil {
			return err
		}
	}
	return nil
}
