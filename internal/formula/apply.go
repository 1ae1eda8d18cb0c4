package formula

import (
	"slices"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/scratch"
)

// Apply sets the m×n matrix dst to the formula's values, from one block for
// each measure. It may overwrite the blocks, and dst may be the first of
// them. Only the last map writes dst, so that it can stream.
func Apply[T asm.Float](f *Formula, dst asm.Strided[T], blocks []asm.Strided[T], m, n int, stream bool, arena *scratch.Arena) {
	if m == 0 || n == 0 {
		return
	}
	p, work := pass[T]{m, n, arena}, blocks[0]
	if f.compound == nil {
		p.curve(&f.curve, dst, work, blocks[0], stream)
		return
	}
	defer arena.Release(arena.Mark())
	// With several terms, a later one may still need the first block.
	if slices.ContainsFunc(f.compound.steps, func(s step) bool { return s.kind == sum || s.kind == product }) {
		work = scratch.Matrix[T](arena, m, n)
	}
	p.evaluate(f.compound.steps, blocks, dst, work, stream)
}

// evaluate sets dst to the expression that starts steps, and returns the steps after it.
func (p pass[T]) evaluate(steps []step, blocks []asm.Strided[T], dst, work asm.Strided[T], stream bool) (rest []step) {
	s := &steps[0]
	if s.kind == term {
		p.curve(&s.curve, dst, work, blocks[s.measure], stream)
		return steps[1:]
	}
	first := home(&steps[1], blocks, work)
	rest = p.evaluate(steps[1:], blocks, first, work, false)
	switch s.kind {
	case outer:
		p.curve(&s.curve, dst, work, first, stream)
	case callback:
		p.inFloat64(dst, first, s.callback)
	default:
		defer p.arena.Release(p.arena.Mark())
		second := home(&rest[0], blocks, scratch.Matrix[T](p.arena, p.m, p.n))
		rest = p.evaluate(rest, blocks, second, second, false)
		if s.kind == sum {
			asm.Add(dst, first, second, p.m, p.n, stream)
		} else {
			asm.Mul(dst, first, second, p.m, p.n, stream)
		}
	}
	return rest
}

// home is where an operand's values go: to work, unless a block holds them already.
func home[T asm.Float](operand *step, blocks []asm.Strided[T], work asm.Strided[T]) asm.Strided[T] {
	if operand.isBare() {
		return blocks[operand.measure]
	}
	return work
}

// inFloat64 sets dst to what change makes of src, in runs of whole rows that stay in the cache.
func (p pass[T]) inFloat64(dst, src asm.Strided[T], change func(values []float64)) {
	const runLength = 1024
	defer p.arena.Release(p.arena.Mark())
	height := min(p.m, scratch.CeilDiv(runLength, p.n))
	run := scratch.Take[float64](p.arena, height*p.n)
	for top := 0; top < p.m; top += height {
		rows := min(height, p.m-top)
		for i := range rows {
			convert(run[i*p.n:], src.Row(top+i, p.n))
		}
		change(slices.Clip(run[:rows*p.n]))
		for i := range rows {
			convert(dst.Row(top+i, p.n), run[i*p.n:][:p.n])
		}
	}
}

func convert[To, From asm.Float](dst []To, src []From) {
	dst = dst[:len(src)]
	for i, x := range src {
		dst[i] = To(x)
	}
}
