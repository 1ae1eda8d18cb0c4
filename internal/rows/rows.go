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

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/pool"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/vector"
)

// A Job is an operation on each row of a Rows×Cols matrix. It sets the fields
// that its [Op] names. An output may be the very memory of Src.
type Job[T asm.Float] struct {
	Op             Op
	Rows, Cols     int
	Src, Mask, Dst asm.Strided[T]
	Values         []T   // a number for each row
	Index          []int // likewise
	Means          Means[T]
}

var (
	blockBytes  = 16 << 10  // of a block's source, so that its passes meet in the first cache
	taskBytes   = 128 << 10 // likewise for a task
	streamBytes = 8 << 20   // of an output that is not worth keeping in the caches
	shortLanes  = 3
	useAhead    = true
)

// A plan is how a job is cut up. Only the workers depend on more than its shape.
type plan[T asm.Float] struct {
	Job[T]
	transposed          bool
	stream              bool
	blockRows, taskRows int
	chunkWorkers        int // that share each pass over a long row
}

// Run does the job.
func (j *Job[T]) Run() { j.runOn(pool.WorkersFor(j.cycles())) }

func (j *Job[T]) cycles() float64 {
	return j.Op.cost() * float64(j.Rows) * float64(j.Cols+1) * float64(asm.SizeOf[T]()) / asm.CacheLine
}

func (j *Job[T]) runOn(workers int) {
	if j.Rows == 0 || j.Cols == 0 && j.Op.rewrites() {
		return
	}
	p := plan[T]{Job: *j, blockRows: 1, taskRows: 1, chunkWorkers: 1}
	if j.Cols == 0 { // the data may be missing
		p.Src.Stride, p.Mask.Stride = 0, 0
	}
	if j.Rows > 1 {
		p.cut()
	}
	if j.Cols > vector.Chunk && j.Rows < 4*workers && j.Rows%workers != 0 {
		if sharing := min(workers, pool.WorkersFor(j.cycles()/float64(2*j.Rows))); sharing > j.Rows || sharing == workers {
			p.chunkWorkers, workers = sharing, 1
		}
	}
	_ = pool.Run(context.Background(), workers, scratch.CeilDiv(j.Rows, p.taskRows), p)
}

func (p *plan[T]) cut() {
	lanes, rowBytes := asm.ShapeOf[T]().Lanes, max(p.Cols, 1)*asm.SizeOf[T]()
	p.blockRows = max(blockBytes/rowBytes, 1)
	if p.transposed = asm.Vectorised() && p.Cols > 0 && p.Cols < shortLanes*lanes && p.Rows >= lanes; p.transposed {
		bundle := 4 * lanes
		p.blockRows = min(max(p.blockRows/2/bundle, 1), 8) * bundle
	}
	p.taskRows = p.blockRows * max(taskBytes/(p.blockRows*rowBytes), 1)
	p.stream = p.Op.rewrites() && asm.Vectorised() && p.Rows > streamBytes/rowBytes && rowBytes <= 4*taskBytes &&
		(p.Op == Lift || &p.Dst.Data[0] != &p.Src.Data[0]) && (p.Dst.Stride == p.Cols || rowBytes >= 16*asm.CacheLine)
}

// Do implements [pool.Job].
func (p plan[T]) Do(task int) error {
	arena := scratch.Get()
	defer arena.Free()
	end := min(p.Rows, (task+1)*p.taskRows)
	for top := task * p.taskRows; top < end; top += p.blockRows {
		p.doBlock(arena, top, min(p.blockRows, end-top))
		arena.Release(0)
	}
	if p.stream {
		asm.Fence[T]()
	}
	return nil
}

func (p *plan[T]) doBlock(arena *scratch.Arena, top, rows int) {
	b := block[T]{arena: arena, workers: p.chunkWorkers}
	b.lines = lines[T]{axis: asm.Rows, m: rows, n: p.Cols, means: p.Means}
	b.src, b.mask, b.dst = from(p.Src, top, 0), from(p.Mask, top, 0), from(p.Dst, top, 0)
	b.ahead = b.src
	if useAhead && top+rows < p.Rows {
		b.ahead = from(p.Src, top+rows, 0)
	}
	out := b.dst
	if p.stream {
		b.dst = asm.Strided[T]{Data: scratch.Take[T](arena, rows*p.Cols), Stride: p.Cols}
	}
	staged := b.dst
	if p.transposed {
		b.transpose()
	}

	switch {
	case p.Op == Lift:
		b.run(&pass[T]{routine: fill, in: [2][]T{p.Values[top:]}})
	case p.Op.rewrites():
		b.rewrite(p.Op)
	case p.Op == ArgMin || p.Op == ArgMax:
		b.locate(p.Op.sign(), p.Index[top:][:rows])
	default:
		copy(p.Values[top:], b.reduce(p.Op))
	}

	if p.transposed && p.Op.rewrites() {
		asm.Transpose(staged, b.dst, p.Cols, rows)
	}
	if p.stream && out.Stride == p.Cols {
		asm.Copy(out, staged, 1, rows*p.Cols, true)
	} else if p.stream {
		asm.Copy(out, staged, rows, p.Cols, true)
	}
}

// transpose turns a block of rows into one of columns, in scratch memory.
func (b *block[T]) transpose() {
	rows, cols := b.m, b.n
	turned := func(m asm.Strided[T]) asm.Strided[T] {
		t := scratch.Matrix[T](b.arena, cols, rows)
		if m.Data != nil {
			asm.Transpose(t, m, rows, cols)
		}
		return t
	}
	b.axis, b.m, b.n, b.src = asm.Columns, cols, rows, turned(b.src)
	if b.mask.Data != nil {
		b.mask = turned(b.mask)
	}
	b.dst = b.src
	b.ahead.Stride = rows // the same stretch of memory, if the rows are contiguous
}

// from is m.From for a matrix that the job may not have.
func from[T asm.Float](m asm.Strided[T], i, j int) asm.Strided[T] {
	if m.Data == nil {
		return m
	}
	return m.From(i, j)
}
