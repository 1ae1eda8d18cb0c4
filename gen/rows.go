package main

import (
	"math"

	"github.com/simdkern/simdkern/gen/simd"
)

// rowRoutines are the line routines that only the row functions and the norms need.
var rowRoutines = simd.Group{Name: "rows", Routines: []simd.Routine{
	overLines("Find(block, targets, places perLine)", find),
	overLines("SumSquares(block, sums perLine)", sumSquares),
	rewriting("DivideLines", "divisors perLine", divideLine),
	rewriting("MarkLines", "targets perLine", markLine),
	rewriting("ShiftLines", "highs, lows perLine", shiftLine),
	{Signature: "FillLines(axis Axis, dst [m][n]T, m, n int, values [axis.Lines(m, n)]T, errand *Errand[T])", Body: fillLines},
	{Signature: "PanelSquares(out []T, panels [len(out)*k]T, k int)", Body: panelSquares},
}}

func find(f *simd.Func, b block) {
	targets, places := f.Array("targets"), f.Array("places")
	b.lines(func(l simd.Line) {
		target, first := l.Get(targets), l.Reduce(math.Inf(1), f.AtMost)
		found := func(at simd.Step) simd.Mask {
			x := at.Load(b.src)
			return f.Either(f.Equal(x, target), f.NotEqual(x, x))
		}
		l.Seek(found, func(at simd.Step, place simd.Vec) {
			at.Include(first, f.Select(found(at), place, f.Const(math.Inf(1))))
		})
		l.Put(places, first.Total())
	})
}

func sumSquares(f *simd.Func, b block) {
	sums := f.Array("sums")
	spreadSums(f)
	b.lines(func(l simd.Line) {
		total := l.Reduce(0, f.Add)
		l.Each(func(at simd.Step) {
			x := at.Load(b.src)
			at.Include(total, f.Mul(x, x))
		})
		l.Put(sums, total.Total())
	})
}

func panelSquares(f *simd.Func) {
	out, width := f.Array("out"), tileRegisters(f.Variant)
	to, from, step := out.Start(), f.Array("panels").Start(), simd.Imm(width*f.VectorBytes)
	bytes := f.Len(out).Bytes()
	f.While(bytes.AtLeast(step), func() {
		sum, left := f.Zeros(width), f.Arg("k").Load()
		f.While(left.Greater(simd.Imm(0)), func() {
			x := f.Load(simd.At(from), width, nil)
			f.AddProduct(sum, x, x)
			f.Advance(from, step)
			f.Advance(left, simd.Imm(-1))
		})
		f.Store(simd.At(to), sum, nil)
		f.Advance(to, step)
		f.Advance(bytes, -step)
	})
}

// A stepMapper emits a function of the numbers at a step along a line.
type stepMapper func(at simd.Step, x simd.Vec) simd.Vec

// A lineMapper reads its parameters, and gives the function of each number for any line.
type lineMapper func(b block) func(l simd.Line) stepMapper

// rewriting is the routine dst = g(src), where g depends on the line.
func rewriting(name, params string, prepare lineMapper) simd.Routine {
	return overLines(name+"(block, "+params+", dst [m][n]T, errand *Errand[T])", func(f *simd.Func, b block) {
		forLine := prepare(b)
		dst, errand := f.Array("dst"), f.Errand()
		b.lines(func(l simd.Line) {
			g := forLine(l)
			l.Cover(b.load, func(at simd.Step, x simd.Vec) {
				errand.Step(at)
				at.Store(dst, g(at, x))
			})
		})
		errand.Finish()
	})
}

func divideLine(b block) func(simd.Line) stepMapper {
	f := b.f
	divisors := f.Array("divisors")
	return func(l simd.Line) stepMapper {
		factor := f.Div(f.Const(1), l.Get(divisors))
		return func(_ simd.Step, x simd.Vec) simd.Vec { return f.Mul(x, factor) }
	}
}

func markLine(b block) func(simd.Line) stepMapper {
	f := b.f
	targets := f.Array("targets")
	return func(l simd.Line) stepMapper {
		target, one := l.Get(targets), f.Const(1)
		return func(_ simd.Step, x simd.Vec) simd.Vec { return f.Keep(f.Equal(x, target), one) }
	}
}

func shiftLine(b block) func(simd.Line) stepMapper {
	f := b.f
	highs, lows := f.Array("highs"), f.Array("lows")
	return func(l simd.Line) stepMapper {
		high, low := l.Get(highs), l.Get(lows)
		return func(_ simd.Step, x simd.Vec) simd.Vec { return f.Sub(f.Sub(x, high), low) }
	}
}

func fillLines(f *simd.Func) {
	axis, dst, m, n := f.Arg("axis"), f.Array("dst"), f.Arg("m"), f.Arg("n")
	values, errand := f.Array("values"), f.Errand()
	f.Lines(axis, m, n, func(l simd.Line) {
		v := l.Get(values)
		l.Cover(func(simd.Step) simd.Vec { return v }, func(at simd.Step, v simd.Vec) {
			errand.Step(at)
			at.Store(dst, v)
		})
	})
	errand.Finish()
}
