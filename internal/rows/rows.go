// Package rows reduces and rewrites the rows of a matrix, with the same bits
// for equal rows and at any number of workers. It validates nothing.
//
// Each operation is written once, as passes over a block of lines that stays
// in cache (ops.go). This file cuts a matrix into such blocks. Short rows are
// transposed, so that a register holds a number from each of many rows. A long
// row is a block of its own, whose passes go a chunk at a time (passes.go).
package rows

import (
	"context"
	"math/bits"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/pool"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/tune"
	"github.com/simdkern/simdkern/internal/vector"
)

// A Job is an operation on each row of a Rows×Cols matrix. It needs only the
// fields that its [Op] names. An output may be the very memory of Src.
type Job[T asm.Float] struct {
	Op             Op
	Rows, Cols     int
	Src, Mask, Dst asm.Strided[T]
	Values         []T        // a number for each row
	Index          []int      // likewise
	Offsets        []T        // a number for each column; see [ColumnOffsets]
	Centers        Centers[T] // if that has found them
}

// A plan is how a job is cut up. The results depend only on transposed, which follows from the shape.
type plan[T asm.Float] struct {
	Job[T]
	transposed   bool
	stream       bool
	lookAhead    bool // each block prefetches the next
	top          int  // the rows above it are left to another plan
	blockRows    int
	rounds       int // of a task for each worker; see [plan.firstRow]
	workers      int // that share the blocks
	chunkWorkers int // that share each pass over a long row
}

// cycles estimates the work of op on a matrix.
func cycles[T asm.Float](op Op, rows, cols int) float64 {
	return op.cost() * float64(rows) * float64(cols+1) * float64(asm.SizeOf[T]()) / asm.CacheLine
}

// passesPerRow is about how often workers that share a row must meet.
const passesPerRow = 2

// Run does the job.
func (j *Job[T]) Run() {
	if j.Rows == 0 || j.Cols == 0 && j.Op.rewrites() {
		return
	}
	workers := pool.WorkersFor(cycles[T](j.Op, j.Rows, j.Cols))
	p := plan[T]{Job: *j, blockRows: 1, rounds: 1, workers: workers, chunkWorkers: 1}
	if j.Cols == 0 { // the data may be missing
		p.Src.Stride, p.Mask.Stride = 0, 0
	}
	// The long rows that do not go round are taken in turn, by all workers together.
	if left := j.Rows % workers; j.Cols > vector.Chunk && left != 0 {
		if sharing := min(workers, pool.WorkersFor(cycles[T](j.Op, 1, j.Cols)/passesPerRow)); sharing > left {
			last := p
			last.top, last.workers, last.chunkWorkers = j.Rows-left, 1, sharing
			last.run()
			p.Rows = last.top
		}
	}
	p.run()
}

func (p *plan[T]) run() {
	if p.Rows <= 1 {
		p.workers = 1
	} else {
		p.cut()
	}
	_ = pool.Run(context.Background(), p.workers, p.rounds*p.workers, *p)
}

// cut sizes the blocks and the tasks of a job with several rows.
func (p *plan[T]) cut() {
	lanes, rowBytes := asm.ShapeOf[T]().Lanes, max(p.Cols, 1)*asm.SizeOf[T]()
	bundle := 4 * lanes // of columns that a routine takes at once
	if p.Cols <= vector.Chunk {
		p.blockRows = max(p.Op.blockBytes()/rowBytes, 1)
	}
	if p.transposed = asm.Vectorised() && p.Cols > 0 && p.Op.findsShort(p.Cols, lanes) && p.Rows >= lanes; p.transposed {
		p.blockRows = max(tune.Active.L1/((2*p.Cols+2)*asm.SizeOf[T]())/bundle, 1) * bundle // room for the copy and the sums
	}
	// Without arithmetic to hide behind, prefetching pays only from memory, and for a block that will stay in the cache.
	fromMemory := p.Rows > tune.Active.Rows.StreamBytes/rowBytes || p.Src.Stride != p.Cols
	p.lookAhead = p.Op.takesExp() || p.Op == Mean || p.transposed || fromMemory && rowBytes <= tune.Active.PackedBytes()
	if p.workers > 1 {
		p.rounds = max(bits.Len(uint(p.Rows/p.workers/dense.CeilDiv(tune.Active.Rows.TaskBytes, rowBytes))), 1)
	}
	p.stream = p.chunkWorkers == 1 && p.worthStreaming()
	if p.stream && p.Dst.Stride != p.Cols {
		p.blockRows = 1
	}
}

// firstRow returns where a task starts. Each round of tasks takes half of the
// rows that are left: long tasks keep the errands going, and short ones at the
// end let the workers finish together.
func (p *plan[T]) firstRow(task int) int {
	round, blocks := task/p.workers, dense.CeilDiv(p.Rows, p.blockRows)
	if round == p.rounds {
		return p.Rows
	}
	left, after := blocks>>round, blocks>>(round+1)
	if round == p.rounds-1 {
		after = 0
	}
	share := dense.CeilDiv(left-after, p.workers)
	return min(p.Rows, (blocks-max(left-task%p.workers*share, after))*p.blockRows)
}

// Do implements [pool.Job].
func (p plan[T]) Do(task int) error {
	arena := scratch.Get()
	defer arena.Free()
	top, end := p.top, p.Rows
	if p.workers > 1 {
		top, end = p.firstRow(task), p.firstRow(task+1)
	}
	var out outbox[T]
	if p.stream {
		out.stage = scratch.Take[T](arena, p.blockRows*p.Cols)
		defer out.flush()
	}
	for mark := arena.Mark(); top < end; top += p.blockRows {
		p.doBlock(arena, &out, top, min(p.blockRows, end-top))
		arena.Release(mark)
	}
	return nil
}

func (p *plan[T]) doBlock(arena *scratch.Arena, out *outbox[T], top, rows int) {
	b := block[T]{arena: arena}
	b.axis, b.m, b.n, b.offsets = asm.Rows, rows, p.Cols, p.Offsets
	b.src, b.mask, b.dst = from(p.Src, top, 0), from(p.Mask, top, 0), from(p.Dst, top, 0)
	if p.stream {
		b.dst = asm.Strided[T]{Data: out.stage, Stride: p.Cols}
	}
	b.errand = asm.Errand[T]{Ahead: b.src, To: out.to, From: out.from}
	if p.Op == Lift {
		b.errand.Ahead = b.dst
	} else if p.lookAhead && top+rows < p.Rows && p.Cols > 0 {
		b.errand.Ahead = p.Src.From(top+rows, 0)
	}
	dst := b.dst
	if p.transposed {
		b.transpose()
	}
	if p.chunkWorkers > 1 {
		b.shared = &sharedRow[T]{b.lines, p.chunkWorkers}
	}

	switch {
	case p.Op == Lift:
		b.write(fill, p.Values[top:], nil)
	case p.Centers.highs != nil:
		b.write(center, p.Centers.highs[top:], p.Centers.lows[top:])
	case p.Op.rewrites():
		b.rewrite(p.Op)
	case p.Op == ArgMin || p.Op == ArgMax:
		b.locate(p.Op.sign(), p.Index[top:][:rows])
	default:
		copy(p.Values[top:], b.reduce(p.Op))
	}

	if p.transposed && p.Op.rewrites() {
		transpose(dst, b.dst, p.Cols, rows)
	}
	if p.stream {
		out.post(p.Dst.Row(top, rows*p.Cols))
	}
}

// transpose turns a block of rows into one of columns, in scratch memory.
func (b *block[T]) transpose() {
	rows, cols := b.m, b.n
	turned := func(m asm.Strided[T]) asm.Strided[T] {
		t := scratch.Matrix[T](b.arena, cols, rows)
		if m.Data != nil {
			transpose(t, m, rows, cols)
		}
		return t
	}
	b.axis, b.m, b.n, b.src = asm.Columns, cols, rows, turned(b.src)
	if b.mask.Data != nil {
		b.mask = turned(b.mask)
	}
	b.dst = b.src
	b.errand.Ahead.Stride = rows // the same stretch of memory, if the rows are contiguous
}

// transpose is asm.Transpose, but a contiguous column is a row already.
func transpose[T asm.Float](dst, src asm.Strided[T], m, n int) {
	if n == 1 && src.Stride == 1 || m == 1 && dst.Stride == 1 {
		copy(dst.Data[:m*n], src.Data)
		return
	}
	asm.Transpose(dst, src, m, n)
}

// from is m.From for a matrix that the job may not have.
func from[T asm.Float](m asm.Strided[T], i, j int) asm.Strided[T] {
	if m.Data == nil {
		return m
	}
	return m.From(i, j)
}
