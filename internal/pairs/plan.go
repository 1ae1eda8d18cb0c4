package pairs

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/check"
	"github.com/simdkern/simdkern/internal/pool"
	"github.com/simdkern/simdkern/internal/scratch"
)

// A plan is one call: its pairs, how it measures them, and how it cuts them up.
type plan[T asm.Float] struct {
	Pairs[T]
	geometry
	ctx      context.Context
	measures []measure[T]
	arena    *scratch.Arena // lasts as long as the call
	failed   atomic.Bool    // a task has ended with an error or a panic
}

// A recycler keeps objects between calls, so that small calls allocate
// nothing. It has a pool for each precision.
type recycler [2]sync.Pool

var plans, sweeps recycler

func reuse[T asm.Float, Object any](r *recycler) *Object {
	if o, ok := r[asm.SizeOf[T]()/8].Get().(*Object); ok {
		return o
	}
	return new(Object)
}

func recycle[T asm.Float, Object any](r *recycler, o *Object) { r[asm.SizeOf[T]()/8].Put(o) }

// resized returns s with length n, and keeps its storage if it can.
func resized[E any](s []E, n int) []E {
	if cap(s) < n {
		return make([]E, n)
	}
	return s[:n]
}

// newPlan readies the measures. The caller frees the plan, whatever the error.
func newPlan[T asm.Float](ctx context.Context, pairs *Pairs[T]) (*plan[T], error) {
	p := reuse[T, plan[T]](&plans)
	p.Pairs, p.ctx, p.arena = *pairs, ctx, scratch.Get()
	if p.empty() {
		p.X.P, p.Y.P = 0, 0 // none is read, and there may be more than memory could hold
	}
	p.measures = resized(p.measures, p.Formula.Measures())
	for i := range p.measures {
		if err := p.measures[i].prepare(p, p.Formula.Measure(i)); err != nil {
			return p, err
		}
	}
	return p, ctx.Err()
}

func (p *plan[T]) free() {
	p.arena.Free()
	clear(p.measures)
	*p = plan[T]{measures: p.measures}
	recycle[T](&plans, p)
}

// stopped reports whether the call has been cancelled, or one of its tasks has failed.
func (p *plan[T]) stopped() bool { return p.ctx.Err() != nil || p.failed.Load() }

// cycles estimates the work for 64 bytes of values.
func (p *plan[T]) cycles() float64 {
	cycles := p.Formula.Cost()
	for i := range p.measures {
		cycles += p.measures[i].cycles()
	}
	return cycles
}

// A sink takes the blocks of a band: some points of X against one part of Y.
type sink[T asm.Float] interface {
	consume(s *sweep[T]) error
}

// run gives every band to the sink.
func run[T asm.Float, S sink[T]](p *plan[T], sink S) error {
	for i := range p.measures {
		p.measures[i].chooseRoute(p.arena)
	}
	return pool.Run(p.ctx, p.workers, p.tasks(), job[T, S]{p, sink})
}

type job[T asm.Float, S sink[T]] struct {
	*plan[T]
	sink S
}

// Do runs a task. Neighbouring tasks differ in X, so they fault in different pages of a new result.
func (j job[T, S]) Do(task int) error {
	s := reuse[T, sweep[T]](&sweeps)
	s.plan, s.arena, s.task, s.part = j.plan, scratch.Get(), task, task/j.xTasks
	s.y = span{0, j.Y.N}.piece(s.part*j.ySize, j.ySize)
	succeeded := false
	defer func() {
		if !succeeded {
			j.failed.Store(true)
		}
		s.free()
	}()
	for x, start := (span{0, j.X.N}).piece(task%j.xTasks*j.xSize, j.xSize), 0; start < x.len(); start += j.band {
		s.x = x.piece(x.start+start, j.band)
		s.arena.Release(0)
		if err := j.sink.consume(s); err != nil {
			return err
		}
		if s.stopped() {
			return j.ctx.Err()
		}
	}
	succeeded = true
	return nil
}

func rowsOf[T asm.Float](data []T, n, p int) Points[T] {
	return Rows(check.Matrix[T]{Rows: n, Cols: p, Data: data, Stride: p})
}
