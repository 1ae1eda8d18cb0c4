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
	ahead          asm.Strided[T] // what will be read next
	means          Means[T]
}

func (l *lines[T]) count() int  { return l.axis.Lines(l.m, l.n) }
func (l *lines[T]) length() int { return l.axis.Lines(l.n, l.m) }

// chunk returns the part of one long row that starts at a column.
func (l *lines[T]) chunk(j int) lines[T] {
	part := lines[T]{axis: asm.Rows, m: 1, n: min(l.n-j, vector.Chunk)}
	part.src, part.mask, part.dst, part.ahead = from(l.src, 0, j), from(l.mask, 0, j), from(l.dst, 0, j), from(l.ahead, 0, j)
	if l.means.High != nil {
		part.means = Means[T]{l.means.High[j:], l.means.Low[j:]}
	}
	return part
}

type routine int

const (
	least routine = iota
	sum
	sumSquares
	addUp
	addUpMarked
	expSum
	expTail
	deviate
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
	case sum:
		asm.Sum(l.axis, l.src, l.m, l.n, p.out[0])
	case sumSquares:
		asm.SumSquares(l.axis, l.src, l.m, l.n, p.out[0])
	case addUp:
		asm.AddUp(l.axis, l.src, l.m, l.n, p.out[0], p.out[1])
	case addUpMarked:
		asm.AddUpMarked(l.axis, l.src, l.m, l.n, l.mask, p.out[0], p.out[1], p.out[2])
	case expSum:
		asm.ExpSumAhead(l.axis, l.src, l.m, l.n, p.in[0], l.dst, p.out[0], l.ahead)
	case expTail:
		asm.ExpTailAhead(l.axis, l.src, l.m, l.n, p.in[0], p.out[0], p.out[1], l.ahead)
	case deviate:
		asm.Deviate(l.axis, l.src, l.m, l.n, l.means.High, l.means.Low, l.dst, p.out[0], l.ahead)
	case divide:
		asm.DivideLines(l.axis, l.src, l.m, l.n, p.in[0], l.dst, l.ahead)
	case mark:
		asm.MarkLines(l.axis, l.src, l.m, l.n, p.in[0], l.dst, l.ahead)
	case shift:
		asm.ShiftLines(l.axis, l.src, l.m, l.n, p.in[0], p.in[1], l.dst, l.ahead)
	case fill:
		asm.FillLines(l.axis, l.dst, l.m, l.n, p.in[0])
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
		return
	}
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
const taskChunks = 4

// A longPass has outputs for each chunk of a row.
type longPass[T asm.Float] struct {
	pass[T]
	row lines[T]
}

// Do implements [pool.Job].
func (long longPass[T]) Do(task int) error {
	p := long.pass
	for c := task * taskChunks; c < min((task+1)*taskChunks, scratch.CeilDiv(long.row.n, vector.Chunk)); c++ {
		for i, out := range long.out {
			if out != nil {
				p.out[i] = out[c:]
			}
		}
		chunk := long.row.chunk(c * vector.Chunk)
		p.over(&chunk)
	}
	return nil
}

// merge sets the outputs for a long row from those for its chunks.
func (p *pass[T]) merge(partials [3][]T) {
	switch p.routine {
	case least:
		best := p.sign * partials[0][0]
		for _, v := range partials[0] {
			best = min(best, p.sign*v)
		}
		p.out[0][0] = p.sign * best
		return
	case addUp, addUpMarked:
		for i := range 2 {
			for part := range slices.Chunk(partials[i], vector.Chunk) {
				asm.AddUp(asm.Rows, asm.Strided[T]{Data: part}, 1, len(part), p.out[0], p.out[1])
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
