package pairs

import (
	"cmp"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/pool"
	"github.com/simdkern/simdkern/internal/scratch"
)

// Run gives every band of a planned call to a copy of a sink. The recycler is for that type of sink alone.
func Run[T asm.Float, S any, P Sink[T, S]](c *Call[T], prototype S, recycler *scratch.Recycler) error {
	if err := c.survey(); err != nil {
		return err
	}
	j := job[T, S, P]{c, scratch.Reuse[T, sinks[T, S]](recycler), recycler, false}
	defer j.release(j.shared)
	j.shared.prototype = prototype
	if c.boxes.used {
		return j.runInTrees()
	}
	if !j.merges() {
		return pool.Run(c.ctx, c.route.Workers, c.route.Tasks(), j)
	}
	bands := j.startAll()
	if err := pool.Run(c.ctx, c.route.Workers, c.route.Tasks(), j); err != nil {
		return err
	}
	return pool.Run(c.ctx, c.route.Workers, bands, merging[T, S, P](j))
}

// startAll starts every part of every band, and returns the number of bands.
// Their states outlive their tasks, and so lie in the call's arena.
func (j job[T, S, P]) startAll() int {
	c := j.call
	parts, bands := c.route.Parts, c.route.XTasks*j.bandsPerTask()
	j.shared.started = scratch.Resized(j.shared.started, bands*parts)
	for i := range j.shared.started {
		if number := i / parts; j.shared.band.set(c, number/j.bandsPerTask(), number%j.bandsPerTask(), c.arena) {
			j.start(&j.shared.started[i], &j.shared.band)
		}
	}
	return bands
}

// survey looks at the points once, where that can save work on every block.
func (c *Call[T]) survey() error {
	for i := range c.measures {
		c.surveyRange(i)
		c.surveyExpansion(&c.measures[i])
		if err := c.surveyNorms(&c.measures[i]); err != nil {
			return err
		}
	}
	return c.ctx.Err()
}

// sinks is the recycled memory for the sinks of a call, or for the one of a task.
type sinks[T asm.Float, S any] struct {
	prototype S
	band      Band[T]
	started   []started[T, S] // for each band and each part
}

type started[T asm.Float, S any] struct {
	sink   S
	intake Intake[T]
}

type job[T asm.Float, S any, P Sink[T, S]] struct {
	call     *Call[T]
	shared   *sinks[T, S]
	recycler *scratch.Recycler
	sharded  bool // each band meets several trees in turn
}

func (j job[T, S, P]) merges() bool {
	return j.sharded || j.call.route.Parts > 1 && j.call.needs.MaxParts > 0
}

func (j job[T, S, P]) bandsPerTask() int { return dense.CeilDiv(j.call.route.XSize, j.call.route.Band) }

func (j job[T, S, P]) release(s *sinks[T, S]) {
	clear(s.started)
	*s = sinks[T, S]{started: s.started[:0]}
	scratch.Recycle[T](j.recycler, s)
}

func (j job[T, S, P]) start(s *started[T, S], band *Band[T]) {
	s.sink = j.shared.prototype
	s.intake = P(&s.sink).Start(band)
}

// set makes b a band of a task of X, and reports whether it has points. The last task may have some bands without.
func (b *Band[T]) set(c *Call[T], task, number int, arena *scratch.Arena) bool {
	lines := dense.Upto(c.rows.Len()).Piece(task*c.route.XSize, c.route.XSize)
	lines = lines.Piece(lines.Start+number*c.route.Band, c.route.Band)
	b.Call, b.Arena, b.X, b.Lines = c, arena, c.rows.Part(lines), lines.Shift(c.firstLine)
	return lines.Len() > 0
}

// Do walks a task's bands against its part of Y. Neighbouring tasks differ in X,
// so they fault in different pages of a new result.
func (j job[T, S, P]) Do(task int) (err error) {
	c, w, own := j.call, newWalker(j.call), scratch.Reuse[T, sinks[T, S]](j.recycler)
	returned := false
	defer func() {
		if !returned || err != nil {
			c.failed.Store(true)
		}
		w.free()
		j.release(own)
	}()
	own.started = scratch.Resized(own.started, 1)
	part, xTask, bands := task/c.route.XTasks, task%c.route.XTasks, j.bandsPerTask()
	y := c.cols.Part(dense.Upto(c.cols.Len()).Piece(part*c.route.YSize, c.route.YSize))
	for number := 0; number < bands && err == nil && !c.Stopped(); number++ {
		switch w.arena.Release(0); {
		case !own.band.set(c, xTask, number, w.arena):
		case j.merges():
			err = w.walk(own.band.X, y, &j.shared.started[(xTask*bands+number)*c.route.Parts+part].intake)
		default:
			j.start(&own.started[0], &own.band)
			if err = w.walk(own.band.X, y, &own.started[0].intake); err == nil && !c.Stopped() {
				err = P(&own.started[0].sink).Finish(&own.band)
			}
		}
	}
	returned = true
	return cmp.Or(err, c.ctx.Err())
}

// merging is the job that follows: it merges and finishes each band.
type merging[T asm.Float, S any, P Sink[T, S]] job[T, S, P]

// Do implements [pool.Job].
func (m merging[T, S, P]) Do(number int) error {
	j, arena, own := job[T, S, P](m), scratch.Get(), scratch.Reuse[T, sinks[T, S]](m.recycler)
	defer arena.Free()
	defer j.release(own)
	if !own.band.set(j.call, number/j.bandsPerTask(), number%j.bandsPerTask(), arena) {
		return nil
	}
	parts := j.shared.started[number*j.call.route.Parts:][:j.call.route.Parts]
	for i := 1; i < len(parts); i++ {
		P(&parts[0].sink).Merge(&parts[i].sink)
	}
	return cmp.Or(P(&parts[0].sink).Finish(&own.band), j.call.ctx.Err())
}
