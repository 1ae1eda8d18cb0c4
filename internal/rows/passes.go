package rows

import (
	"context"
	"slices"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/pool"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/vector"
)

// lines are the m×n operands of the line routines.
type lines[T asm.Float] struct {
	axis           asm.Axis
	m, n           int
	src, mask, dst asm.Strided[T]
	errand         asm.Errand[T] // for the first pass that can run one
	offsets        []T           // a number for each place along a line
}

func (l *lines[T]) count() int  { return l.axis.Lines(l.m, l.n) }
func (l *lines[T]) length() int { return l.axis.Length(l.m, l.n) }

// setChunk makes l the part of one long row that starts at a column.
func (l *lines[T]) setChunk(row *lines[T], j int) {
	l.axis, l.m, l.n = asm.Rows, 1, min(row.n-j, vector.Chunk)
	l.src, l.mask, l.dst = from(row.src, 0, j), from(row.mask, 0, j), from(row.dst, 0, j)
	l.offsets = part(row.offsets, j)
	l.errand.Ahead = from(row.errand.Ahead, 0, j)
	l.errand.To, l.errand.From = part(row.errand.To, j), part(row.errand.From, j)
}

// part returns as much of the chunk at j as s has.
func part[T asm.Float](s []T, j int) []T {
	s = s[min(j, len(s)):]
	return s[:min(len(s), vector.Chunk)]
}

type routine int

const (
	least routine = iota
	peak
	sum
	sumSquares
	addUp
	addUpMarked

	// These run the errand.
	expSum
	expTail
	center
	divide
	mark
	shift
	fill
)

// A pass is one routine, with the slices of a number for each line that it reads and writes.
type pass[T asm.Float] struct {
	routine routine
	sign    T
	in      [2][]T
	out     [3][]T
}

func (p *pass[T]) over(l *lines[T]) {
	switch p.routine {
	case least:
		asm.Least(l.axis, l.src, l.m, l.n, p.sign, p.out[0])
	case peak:
		asm.Peak(l.axis, l.src, l.m, l.n, p.out[0])
	case sum:
		asm.Sum(l.axis, l.src, l.m, l.n, p.out[0])
	case sumSquares:
		asm.SumSquares(l.axis, l.src, l.m, l.n, p.out[0])
	case addUp:
		asm.AddUp(l.axis, l.src, l.m, l.n, p.out[0], p.out[1], l.errand.Ahead.Data)
	case addUpMarked:
		asm.AddUpMarked(l.axis, l.src, l.m, l.n, l.mask, p.out[0], p.out[1], p.out[2])
	case expSum:
		asm.ExpSum(l.axis, l.src, l.m, l.n, p.in[0], l.dst, p.out[0], &l.errand)
	case expTail:
		asm.ExpTail(l.axis, l.src, l.m, l.n, p.in[0], p.out[0], p.out[1], &l.errand)
	case center:
		asm.CenterLines(l.axis, l.src, l.m, l.n, p.in[0], p.in[1], l.offsets, l.dst, &l.errand)
	case divide:
		asm.DivideLines(l.axis, l.src, l.m, l.n, p.in[0], l.dst, &l.errand)
	case mark:
		asm.MarkLines(l.axis, l.src, l.m, l.n, p.in[0], l.dst, &l.errand)
	case shift:
		asm.ShiftLines(l.axis, l.src, l.m, l.n, p.in[0], p.in[1], l.dst, &l.errand)
	case fill:
		asm.FillLines(l.axis, l.dst, l.m, l.n, p.in[0], &l.errand)
	}
}

// A block is lines that stay in cache from pass to pass, or one long row.
type block[T asm.Float] struct {
	lines[T]
	arena    *scratch.Arena
	workers  int
	partials [3][]T // of a long row: what the last pass gave for each chunk
}

func (b *block[T]) perLine() []T   { return scratch.Take[T](b.arena, b.count()) }
func (b *block[T]) filled(v T) []T { return scratch.Filled(b.arena, b.count(), v) }

// gather runs a pass that gives a number for each line.
func (b *block[T]) gather(r routine) []T {
	p := pass[T]{routine: r, out: [3][]T{b.perLine()}}
	b.run(&p)
	return p.out[0]
}

// write runs a pass that sets dst.
func (b *block[T]) write(r routine, first, second []T) {
	b.run(&pass[T]{routine: r, in: [2][]T{first, second}})
}

func (b *block[T]) run(p *pass[T]) {
	if b.length() <= vector.Chunk {
		p.over(&b.lines)
	} else {
		b.runInChunks(p)
	}
	if p.routine >= expSum {
		b.errand = asm.Errand[T]{Ahead: b.src}
	}
}

func (b *block[T]) runInChunks(p *pass[T]) {
	chunks := scratch.CeilDiv(b.n, vector.Chunk)
	long := longPass[T]{*p, b.lines}
	for i, out := range p.out {
		if out != nil {
			long.out[i] = scratch.Filled[T](b.arena, chunks, 0)
		}
	}
	_ = pool.Run(context.Background(), b.workers, scratch.CeilDiv(chunks, taskChunks), long)
	b.partials = long.out
	p.merge(long.out)
}

// taskChunks is the chunks of a long row in a task.
const taskChunks = 8

// A longPass has outputs for each chunk of a row.
type longPass[T asm.Float] struct {
	pass[T]
	row lines[T]
}

// Do implements [pool.Job].
func (long longPass[T]) Do(task int) error {
	var chunk lines[T]
	p := long.pass
	for c := task * taskChunks; c < min((task+1)*taskChunks, scratch.CeilDiv(long.row.n, vector.Chunk)); c++ {
		for i, out := range long.out {
			if out != nil {
				p.out[i] = out[c:]
			}
		}
		chunk.setChunk(&long.row, c*vector.Chunk)
		p.over(&chunk)
	}
	return nil
}

// merge sets the outputs for a long row from those for its chunks.
func (p *pass[T]) merge(partials [3][]T) {
	switch p.routine {
	case peak:
		p.out[0][0] = slices.Max(partials[0])
		return
	case least:
		best := p.sign * partials[0][0]
		for _, v := range partials[0] {
			best = min(best, p.sign*v)
		}
		p.out[0][0] = p.sign * best
		return
	case addUp, addUpMarked:
		for i := range 2 {
			for sums := range slices.Chunk(partials[i], vector.Chunk) {
				asm.AddUp(asm.Rows, asm.Vector(sums), 1, len(sums), p.out[0], p.out[1], sums)
			}
			partials[i] = nil
		}
	}
	for i, sums := range partials {
		if sums != nil {
			total := 0.0
			for _, v := range sums {
				total += float64(v)
			}
			p.out[i][0] = T(total)
		}
	}
}
