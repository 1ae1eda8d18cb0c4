package main

import (
	"math"

	"github.com/simdkern/simdkern/gen/simd"
)

// rowRoutines are the line routines that only the row functions need.
var rowRoutines = simd.Group{Name: "rows", Routines: []simd.Routine{
	{Name: "Find", Body: find},
	{Name: "SumSquares", Body: sumSquares},
	{Name: "ExpSumAhead", Body: func(f *simd.Func) { expSumWith(f, declareAhead) }},
	{Name: "ExpTailAhead", Body: func(f *simd.Func) { expTailWith(f, declareAhead) }},
	{Name: "DivideLines", Body: rewriting(divideLine)},
	{Name: "MarkLines", Body: rewriting(markLine)},
	{Name: "ShiftLines", Body: rewriting(shiftLine)},
	{Name: "FillLines", Body: fillLines},
}}

// An errand declares the parameters of some work that a routine does at each step, beside its own.
type errand func(f *simd.Func) func(at simd.Step)

func noErrand(*simd.Func) func(simd.Step) { return func(simd.Step) {} }

// declareAhead declares a matrix to prefetch, which may be shorter than its shape.
func declareAhead(f *simd.Func) func(simd.Step) {
	ahead := f.Matrix("ahead", "0", "0")
	return func(at simd.Step) { at.Prefetch(ahead, 0) }
}

func find(f *simd.Func) {
	b := declareBlock(f)
	targets, places := b.perLine("targets"), b.perLine("places")
	b.lines(func(l simd.Line) {
		target, first := l.Get(targets), l.Reduce(math.Inf(1), f.AtMost)
		l.EachPlace(func(at simd.Step, place simd.Vec) {
			x := at.Load(b.src)
			at.Include(first, f.Select(f.Either(f.Equal(x, target), f.NotEqual(x, x)), place, f.Const(math.Inf(1))))
		})
		l.Put(places, first.Total())
	})
}

func sumSquares(f *simd.Func) {
	b := declareBlock(f)
	sums := b.perLine("sums")
	b.lines(func(l simd.Line) {
		total := l.Reduce(0, f.Add)
		l.Each(func(at simd.Step) {
			x := at.Load(b.src)
			at.Include(total, f.Mul(x, x))
		})
		l.Put(sums, total.Total())
	})
}

// A lineMapper declares its parameters, and gives the function of each number for any line.
type lineMapper func(b block) func(l simd.Line) mapper

// rewriting is the routine dst = g(src), where g depends on the line.
func rewriting(declare lineMapper) func(*simd.Func) {
	return func(f *simd.Func) {
		b := declareBlock(f)
		forLine := declare(b)
		dst, prefetch := f.Matrix("dst", "m", "n"), declareAhead(f)
		b.lines(func(l simd.Line) {
			g := forLine(l)
			l.Each(func(at simd.Step) {
				prefetch(at)
				at.Store(dst, g(at.Load(b.src)))
			})
		})
	}
}

func divideLine(b block) func(simd.Line) mapper {
	f, divisors := b.f, b.perLine("divisors")
	return func(l simd.Line) mapper {
		factor := f.Div(f.Const(1), l.Get(divisors))
		return func(x simd.Vec) simd.Vec { return f.Mul(x, factor) }
	}
}

func markLine(b block) func(simd.Line) mapper {
	f, targets := b.f, b.perLine("targets")
	return func(l simd.Line) mapper {
		target, one := l.Get(targets), f.Const(1)
		return func(x simd.Vec) simd.Vec { return f.Keep(f.Equal(x, target), one) }
	}
}

func shiftLine(b block) func(simd.Line) mapper {
	f, highs, lows := b.f, b.perLine("highs"), b.perLine("lows")
	return func(l simd.Line) mapper {
		high, low := l.Get(highs), l.Get(lows)
		return func(x simd.Vec) simd.Vec { return f.Sub(f.Sub(x, high), low) }
	}
}

func fillLines(f *simd.Func) {
	axis, dst, m, n := f.Enum("axis", "Axis"), f.Matrix("dst", "m", "n"), f.Size("m"), f.Size("n")
	values := f.Slice("values", "axis.Lines(m, n)")
	f.Lines(axis, m, n, func(l simd.Line) {
		v := l.Get(values)
		l.Each(func(at simd.Step) { at.Store(dst, v) })
	})
}
