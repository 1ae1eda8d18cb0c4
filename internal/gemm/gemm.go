// Package gemm multiplies matrices: blocked for the caches, threaded, and with
// the same bits at any number of workers. It validates nothing.
package gemm

import (
	"context"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/pool"
	"github.com/simdkern/simdkern/internal/precision"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/tune"
)

// A Product is C = Alpha·A·B + Beta·C, where C is M×N and A is M×K. If Beta is
// 0, C is not read; if Alpha is 0, A and B are not.
type Product[T asm.Float] struct {
	M, N, K     int
	Alpha, Beta T
	A, B        dense.Operand[T]
	C           asm.Strided[T]
	Half        Half // of a square C; the rest is neither read nor written

	diagonal int // the column where a task's first row meets it
}

// Run computes the product on the workers. Only ctx can make it fail.
//
//go:noinline
func (p Product[T]) Run(ctx context.Context) error { return p.Consume(ctx) }

// Consume is Run without a copy of p, which it uses up.
func (p *Product[T]) Consume(ctx context.Context) error {
	if p.M == 0 || p.N == 0 {
		return nil
	}
	if p.N == 1 && p.M > 1 && p.C.Stride == 1 {
		// A column that is contiguous is a row, and a row fills the registers.
		p.flip()
		p.C.Stride = p.N
	}
	if p.B.Stride == 1 && min(p.N, p.K) == 1 {
		// A vector can be read either way, and is best read along its length.
		if along := p.K > 1; along != p.B.Transposed {
			p.B.Transposed, p.B.Stride = along, max(p.N, p.K)
		}
	}
	switch {
	case p.Alpha == 0:
		p.K = 0
	case p.isOneCall():
		return p.inOneCall(ctx)
	}
	f := chooseForm(p, asm.ShapeOf[T]())
	if p.K > 0 && p.cycles() < 2*tune.Active.Grain {
		return p.alone(ctx, f)
	}
	return newJob(ctx, p, f).run()
}

// flip turns A·B into Bᵀ·Aᵀ. It leaves C to the caller.
func (p *Product[T]) flip() {
	p.M, p.N, p.A.Strided, p.B.Strided = p.N, p.M, p.B.Strided, p.A.Strided
	p.A.Transposed, p.B.Transposed = !p.B.Transposed, !p.A.Transposed
}

// isOneCall reports whether the product is one chunk of one block, and planning would cost more than it saves.
func (p *Product[T]) isOneCall() bool {
	stride := p.B.Stride
	if p.B.Transposed {
		stride = p.N
	}
	return p.Half == Whole && 0 < p.K && p.K <= precision.Chunk && !isFar[T](stride, p.K-1) &&
		float64(p.M)*float64(p.N)*float64(p.K) <= tune.Active.Gemm.OneCallProducts &&
		(!isFar[T](p.M, 4*p.K) || p.N >= asm.ShapeOf[T]().Lanes) // or else flipping may pay
}

func (p *Product[T]) inOneCall(ctx context.Context) error {
	shape, b := asm.ShapeOf[T](), p.B.Strided
	if p.B.Transposed {
		arena := scratch.Get()
		defer arena.Free()
		if _, scans := p.outline().cycles(shape); scans {
			return p.scan(ctx, arena)
		}
		b = transposed(b, p.N, p.K, arena)
	}
	p.tile(p.C, p.M, p.N, &p.A, b, shape.Panel, nil)
	return ctx.Err()
}

func (p *Product[T]) cycles() float64 {
	m, n, k := float64(p.M), float64(p.N), float64(p.K)
	return (m*n*k/2 + 2*(m*k+k*n+m*n)) * float64(asm.SizeOf[T]()) / 64
}

func (j job[T]) run() error {
	if j.parts == 1 {
		return pool.Run(j.ctx, j.workers, j.tasks(), j)
	}

	arena := scratch.Get()
	defer arena.Free()
	j.partials = scratch.Matrix[T](arena, (j.parts-1)*j.M, j.N)
	if err := pool.Run(j.ctx, j.workers, j.tasks(), j); err != nil {
		return err
	}
	// The parts meet in pairs, so that many of them add few roundings.
	for gap := 1; gap < j.parts; gap *= 2 {
		for part := 0; part+gap < j.parts; part += 2 * gap {
			j.add(j.result(part), j.result(part+gap))
		}
	}
	return nil
}

// A job cuts C into tasks. Where C is too small to share out, it also cuts
// the sums into parts, by the shape alone, so that the bits stay the same.
type job[T asm.Float] struct {
	Product[T]
	ctx        context.Context
	form       form
	workers    int
	rows, cols int // of a task
	parts      int
	partials   asm.Strided[T] // C for each part after the first
}

// result returns where a part of the sums goes.
func (j *job[T]) result(part int) asm.Strided[T] {
	if part == 0 {
		return j.C
	}
	return j.partials.From((part-1)*j.M, 0)
}

func newJob[T asm.Float](ctx context.Context, p *Product[T], f form) job[T] {
	shape, t := asm.ShapeOf[T](), &tune.Active.Gemm
	j := job[T]{Product: *p, ctx: ctx, form: f, parts: 1}
	m, n, k, cycles := float64(p.M), float64(p.N), float64(p.K), p.cycles()
	j.workers = pool.WorkersFor(cycles)
	partTerms, long := 4.0*precision.Chunk, k >= 4*max(m, n)
	if f.method == streamed && !p.B.Transposed { // cutting the columns would break up the stream
		partTerms, long = precision.Chunk, true
	}
	if room := float64(t.PartialsLimit) / (m * float64(scratch.Stride[T](p.N))); room >= 2 && long {
		j.parts = max(1, int(min(tune.ManyCores, room, k/partTerms, cycles/tune.Active.Grain)))
	}

	j.cols = dense.RoundUp(p.N, shape.Panel)
	if !f.flipped {
		blocks := 1 // in a task
		if p.Half == Whole {
			blocks = int(min(t.TaskCycles/cycles*n/float64(f.cols), n)) + 1
		}
		j.cols = dense.EvenSize(p.N, blocks*f.cols, shape.Panel)
	}
	j.rows = dense.EvenSize(p.M, t.TaskBytes/asm.SizeOf[T]()/min(j.cols, f.cols), shape.Rows)
	// Each task packs its own columns of B, so narrow tasks cost less than short ones, unless B stays in place.
	// More than two for each worker even out the load, but only ample ones are worth cutting.
	wanted := 2 * j.workers
	if p.Half != Whole {
		wanted *= 2
	}
	for j.workers > 1 && (j.tasks() < wanted || !j.isBalanced() && j.rows*j.cols > t.AmpleTask) {
		switch {
		case j.cols > shape.Panel && 4*j.cols > j.rows && (f.method != inPlace || j.rows <= t.StripRows):
			j.cols = dense.RoundUp(j.cols/2, shape.Panel)
		case j.rows > 2*shape.Rows:
			j.rows = dense.RoundUp(j.rows/2, shape.Rows)
		default:
			return j
		}
	}
	return j
}

// isBalanced reports whether the workers would end at about the same time.
func (j *job[T]) isBalanced() bool {
	tasks := j.tasks()
	return tasks >= 8*j.workers || tasks >= 4*j.workers && tasks%j.workers == 0 && j.Half == Whole
}

func (j *job[T]) tasks() int {
	return dense.CeilDiv(j.M, j.rows) * dense.CeilDiv(j.N, j.cols) * j.parts
}

func (j job[T]) Do(task int) error {
	across := dense.CeilDiv(j.N, j.cols)
	part, task := task%j.parts, task/j.parts
	row, col := task/across*j.rows, task%across*j.cols
	if j.Half == Upper { // the long tasks first
		col = (across-1)*j.cols - col
	}

	p := j.Product
	if part > 0 {
		p.C, p.Beta = j.result(part), 0
	}
	p.M, p.N = min(j.rows, p.M-row), min(j.cols, p.N-col)
	switch p.Half {
	case Upper:
		p.M = min(p.M, col+p.N-row)
	case Lower:
		skipped := max(0, col-row)
		row, p.M = row+skipped, p.M-skipped
	}
	if p.M <= 0 {
		return nil
	}
	p.C, p.diagonal = p.C.From(row, col), row-col
	if p.K == 0 {
		p.scaleC()
		return nil
	}
	first, last := int(int64(p.K)*int64(part)/int64(j.parts)), int(int64(p.K)*int64(part+1)/int64(j.parts))
	p.K, p.A, p.B = last-first, p.A.From(row, first), p.B.From(first, col)
	return p.alone(j.ctx, j.form)
}

func (p *Product[T]) scaleC() {
	for i := range p.M {
		first, end := p.columns(i)
		switch row := p.C.From(i, first); p.Beta {
		case 0:
			clear(row.Data[:end-first])
		case 1:
			return
		default:
			asm.ScaleLines(asm.Rows, row, 1, end-first, []T{p.Beta}, row)
		}
	}
}
