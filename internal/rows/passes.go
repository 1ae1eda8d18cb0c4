package rows

import (
	"context"
	"math"
	"slices"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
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
	errandDone     bool
	offsets        []T // a number for each place along a line
}

func (l *lines[T]) count() int  { return l.axis.Lines(l.m, l.n) }
func (l *lines[T]) length() int { return l.axis.Length(l.m, l.n) }

// chunk returns the part of one long row that starts at a column.
func (l *lines[T]) chunk(j int) lines[T] {
	return lines[T]{
		axis: asm.Rows, m: 1, n: min(l.n-j, vector.Chunk),
		src: from(l.src, 0, j), mask: from(l.mask, 0, j), dst: from(l.dst, 0, j), offsets: part(l.offsets, j),
		errand:     asm.Errand[T]{Ahead: from(l.errand.Ahead, 0, j), To: part(l.errand.To, j), From: part(l.errand.From, j)},
		errandDone: l.errandDone,
	}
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
	deviations
	addUp
	addUpMarked

	// These run the errand.
	expSum
	expTail // with its own peaks, so that a long row is read once
	center
	divide // of dst, in place
	mark   // of a long row, given also each chunk's extreme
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
	errand := &l.errand
	if l.errandDone {
		errand = &asm.Errand[T]{Ahead: l.dst} // only passes that write come second
	}
	switch p.routine {
	case least:
		asm.Least(l.axis, l.src, l.m, l.n, p.sign, p.out[0])
	case peak:
		asm.Peak(l.axis, l.src, l.m, l.n, p.out[0])
	case sum:
		asm.Sum(l.axis, l.src, l.m, l.n, p.out[0])
	case sumSquares:
		asm.SumSquares(l.axis, l.src, l.m, l.n, p.out[0])
	case deviations:
		asm.Deviations(l.axis, l.src, l.m, l.n, p.in[0], p.out[0])
	case addUp:
		asm.AddUp(l.axis, l.src, l.m, l.n, p.out[0], p.out[1], l.errand.Ahead.Data)
	case addUpMarked:
		asm.AddUpMarked(l.axis, l.src, l.m, l.n, l.mask, p.out[0], p.out[1], p.out[2])
	case expSum:
		asm.ExpSum(l.axis, l.src, l.m, l.n, p.in[0], l.dst, p.out[0], errand)
	case expTail:
		asm.Peak(l.axis, l.src, l.m, l.n, p.out[0])
		asm.ExpTail(l.axis, l.src, l.m, l.n, p.out[0], p.out[1], p.out[2], errand)
	case center:
		asm.CenterLines(l.axis, l.src, l.m, l.n, p.in[0], p.in[1], l.offsets, l.dst, errand)
	case divide:
		asm.DivideLines(l.axis, l.dst, l.m, l.n, p.in[0], l.dst, errand)
	case mark:
		asm.MarkLines(l.axis, l.src, l.m, l.n, p.in[0], l.dst, errand)
	case shift:
		asm.ShiftLines(l.axis, l.src, l.m, l.n, p.in[0], p.in[1], l.dst, errand)
	case fill:
		asm.FillLines(l.axis, l.dst, l.m, l.n, p.in[0], errand)
	}
}

// A block is lines that stay in cache from pass to pass, or one long row.
//
// Its methods let none of its operands escape, so that a caller's array can
// stay on the stack. They never assign an operand through the receiver, and
// hand the workers only what shared holds.
type block[T asm.Float] struct {
	lines[T]
	arena  *scratch.Arena
	shared *sharedRow[T] // nil unless several workers take each pass
}

// A sharedRow is a second description of a long row, for the workers.
type sharedRow[T asm.Float] struct {
	lines[T]
	workers int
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

// run returns what a long row's pass gave for each chunk.
func (b *block[T]) run(p *pass[T]) (partials [3][]T) {
	if b.length() <= vector.Chunk {
		p.over(&b.lines)
	} else {
		partials = b.runInChunks(p)
	}
	b.errandDone = b.errandDone || p.routine >= expSum
	return partials
}

func (b *block[T]) runInChunks(p *pass[T]) (partials [3][]T) {
	chunks, long := dense.CeilDiv(b.n, vector.Chunk), *p
	for i, out := range p.out {
		if out != nil {
			long.out[i] = scratch.Filled[T](b.arena, chunks, 0)
		}
	}
	if b.shared == nil {
		long.overChunks(&b.lines, 0, chunks)
	} else {
		_ = pool.Run(context.Background(), b.shared.workers, dense.CeilDiv(chunks, taskChunks), sharedPass[T]{long, b.shared.lines})
	}
	p.merge(long.out)
	return long.out
}

// overChunks runs a pass that has outputs for each chunk of a row.
func (p *pass[T]) overChunks(row *lines[T], first, end int) {
	for c := first; c < end; c++ {
		one, chunk := *p, row.chunk(c*vector.Chunk)
		for i, out := range p.out {
			if out != nil {
				one.out[i] = out[c:]
			}
		}
		switch {
		case p.routine == expTail:
			chunk.errand.Ahead.Data = chunk.src.Data[chunk.n:]
		case p.routine == mark && p.in[1][c] != p.in[0][0]: // the chunk has no mark, and need not be read
			one.routine, one.in[0] = fill, []T{0}
		}
		one.over(&chunk)
	}
}

// taskChunks is how many chunks of a long row make a task.
const taskChunks = 8

type sharedPass[T asm.Float] struct {
	pass pass[T]
	row  lines[T]
}

// Do implements [pool.Job].
func (s sharedPass[T]) Do(task int) error {
	s.pass.overChunks(&s.row, task*taskChunks, min((task+1)*taskChunks, dense.CeilDiv(s.row.n, vector.Chunk)))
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
	case expTail:
		top := slices.Max(partials[0])
		for c, own := range partials[0] {
			if own != top {
				sum := float64(partials[1][c]) + float64(partials[2][c])
				partials[1][c], partials[2][c] = 0, T(sum*math.Exp(float64(own)-float64(top)))
			}
		}
		p.out[0][0], partials[0] = top, nil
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
