package pairs

import (
	"context"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/formula"
	"github.com/simdkern/simdkern/internal/pool"
	"github.com/simdkern/simdkern/internal/scratch"
)

// Diag sets dst[i] to the value for point i of X and point i of Y.
func (pairs *Pairs[T]) Diag(ctx context.Context, dst []T) error {
	p, err := newPlan(ctx, pairs)
	defer p.free()
	if err != nil {
		return err
	}
	cycles := p.cycles() + 64 // for a pair, which has the registers to itself
	job := diag[T]{p, dst, int(min(max(pool.Grain/cycles, 1), 512))}
	return pool.Run(ctx, pool.WorkersFor(cycles*float64(len(dst))), scratch.CeilDiv(len(dst), job.size), job)
}

type diag[T asm.Float] struct {
	*plan[T]
	dst  []T
	size int // pairs in a task
}

func (d diag[T]) Do(task int) error {
	s := reuse[T, sweep[T]](&sweeps)
	s.arena, s.buffers = scratch.Get(), resized(s.buffers, len(d.measures))
	defer s.free()
	points := span{0, len(d.dst)}.piece(task*d.size, d.size)
	for which := range d.measures {
		values := scratch.Take[T](s.arena, points.len())
		for i := range values {
			values[i] = d.measures[which].pair(points.start+i, points.start+i, s.arena)
		}
		s.buffers[which] = asm.Vector(values)
	}
	if err := d.ctx.Err(); err != nil {
		return err // a measure may have left off
	}
	formula.Apply(&d.Formula, asm.Vector(d.dst[points.start:points.end]), s.buffers, 1, points.len(), false, s.arena)
	return nil
}
