package main

import (
	"math"

	"github.com/simdkern/simdkern/gen/simd"
)

// rowRoutines are the line routines that only the row functions need.
var rowRoutines = simd.Group{Name: "rows", Routines: []simd.Routine{
	{Name: "Find", Body: find},
	{Name: "SumSquares", Body: sumSquares},
	{Name: "DivideLines", Body: rewriting(divideLine)},
	{Name: "MarkLines", Body: rewriting(markLine)},
	{Name: "ShiftLines", Body: rewriting(shiftLine)},
	{Name: "FillLines", Body: fillLines},
}}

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

// A stepMapper emits a function of the numbers at a step along a line.
type stepMapper func(at simd.Step, x simd.Vec) simd.Vec

// A lineMapper declares its parameters, and gives the function of each number for any line.
type lineMapper func(b block) func(l simd.Line) stepMapper

// rewriting is the routine dst = g(src), where g depends on the line.
func rewriting(declare lineMapper) func(*simd.Func) {
	return func(f *simd.Func) {
		b := declareBlock(f)
		forLine := declare(b)
		dst, errand := f.Matrix("dst", "m", "n"), f.Errand()
		b.lines(func(l simd.Line) {
			g := forLine(l)
			l.Each(func(at simd.Step) {
				errand.Step(at)
				at.Store(dst, g(at, at.Load(b.src)))
			})
		})
		errand.Finish()
	}
}

func divideLine(b block) func(simd.Line) stepMapper {
	f, divisors := b.f, b.perLine("divisors")
	return func(l simd.Line) stepMapper {
		factor := f.Div(f.Const(1), l.Get(divisors))
		return func(_ simd.Step, x simd.Vec) simd.Vec { return f.Mul(x, factor) }
	}
}

func markLine(b block) func(simd.Line) stepMapper {
	f, targets := b.f, b.perLine("targets")
	return func(l simd.Line) stepMapper {
		target, one := l.Get(targets), f.Const(1)
		return func(_ simd.Step, x simd.Vec) simd.Vec { return f.Keep(f.Equal(x, target), one) }
	}
}

func shiftLine(b block) func(simd.Line) stepMapper {
	f, highs, lows := b.f, b.perLine("highs"), b.perLine("lows")
	return func(l simd.Line) stepMapper {
		high, low := l.Get(highs), l.Get(lows)
		return func(_ simd.Step, x simd.Vec) simd.Vec { return f.Sub(f.Sub(x, high), low) }
	}
}

func fillLines(f *simd.Func) {
	axis, dst, m, n := f.Enum("axis", "Axis"), f.Matrix("dst", "m", "n"), f.Size("m"), f.Size("n")
	values, errand := f.Slice("values", "axis.Lines(m, n)"), f.Errand()
	f.Lines(axis, m, n, func(l simd.Line) {
		v := l.Get(values)
		l.Each(func(at simd.Step) {
			errand.Step(at)
			at.Store(dst, v)
		})
	})
	errand.Finish()
}
