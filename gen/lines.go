package main

import (
	"math"

	"github.com/simdkern/simdkern/gen/simd"
)

var lineRoutines = simd.Group{Name: "lines", Routines: []simd.Routine{
	{Name: "Least", Body: least},
	{Name: "Sum", Body: sum},
	{Name: "ExpSum", Body: func(f *simd.Func) { expSum(f, anyPeak) }},
	{Name: "ExpTail", Body: func(f *simd.Func) { expTail(f, anyPeak) }},
	{Name: "ScaleLines", Body: scaleLines},
}}

// A block is the m×n source that a line routine reads.
type block struct {
	f          *simd.Func
	axis, m, n simd.Arg
	src        simd.Array
}

func declareBlock(f *simd.Func) block {
	return block{f: f, axis: f.Enum("axis", "Axis"), src: f.Matrix("src", "m", "n"), m: f.Size("m"), n: f.Size("n")}
}

// perLine declares a slice that has a number for each line.
func (b block) perLine(name string) simd.Array { return b.f.Slice(name, "axis.Lines(m, n)") }

func (b block) lines(body func(l simd.Line)) { b.f.Lines(b.axis, b.m, b.n, body) }

// signFlip declares sign, which is 1 or −1, and returns the bits that multiply by it.
func signFlip(f *simd.Func) simd.Vec { return f.And(f.Splat("sign"), f.SignBit()) }

func least(f *simd.Func) {
	b := declareBlock(f)
	flip, out := signFlip(f), b.perLine("out")
	b.lines(func(l simd.Line) {
		best := l.Reduce(math.Inf(1), f.Min)
		l.Each(func(at simd.Step) { at.Include(best, f.Xor(at.Load(b.src), flip)) })
		l.Put(out, f.Xor(best.Total(), flip))
	})
}

func sum(f *simd.Func) {
	b := declareBlock(f)
	sums := b.perLine("sums")
	b.lines(func(l simd.Line) {
		total := l.Reduce(0, f.Add)
		l.Each(func(at simd.Step) { at.Include(total, at.Load(b.src)) })
		l.Put(sums, total.Total())
	})
}

// A lineExp is what differs between the routines that sum exponentials along lines.
type lineExp struct {
	step   func(at simd.Step)
	finish func()
	bound  mapper // keeps an exponent from going far past overflow
}

// anyPeak is the exponential of lines that may rise above their peaks.
func anyPeak(f *simd.Func) lineExp {
	return lineExp{step: func(simd.Step) {}, finish: func() {}, bound: func(x simd.Vec) simd.Vec { return expBound(f, x) }}
}

func expSum(f *simd.Func, declare func(*simd.Func) lineExp) {
	b := declareBlock(f)
	peaks, dst, sums, kind := b.perLine("peaks"), f.Matrix("dst", "m", "n"), b.perLine("sums"), declare(f)
	b.lines(func(l simd.Line) {
		peak := f.AtLeast(l.Get(peaks), f.Const(-simd.Pick(f.Variant, math.MaxFloat64, math.MaxFloat32)))
		total := l.Reduce(0, f.Add)
		l.Each(func(at simd.Step) {
			kind.step(at)
			x := kind.bound(f.Sub(at.Load(b.src), peak))
			e := expWhere(f, expIsLive(f, x), x, unchanged(f))
			at.Store(dst, e)
			at.Include(total, e)
		})
		l.Put(sums, total.Total())
	})
	kind.finish()
}

func expTail(f *simd.Func, declare func(*simd.Func) lineExp) {
	b := declareBlock(f)
	peaks, tieCounts, tails, kind := b.perLine("peaks"), b.perLine("ties"), b.perLine("tails"), declare(f)
	b.lines(func(l simd.Line) {
		peak, ties, tail := l.Get(peaks), l.Reduce(0, f.Add), l.Reduce(0, f.Add)
		l.Each(func(at simd.Step) {
			kind.step(at)
			x := at.Load(b.src)
			apart := f.NotEqual(x, peak)
			at.Include(ties, f.Select(apart, f.Zeros(1), f.Const(1)))
			x = kind.bound(f.Sub(x, peak))
			at.Include(tail, expWhere(f, f.Both(apart, expIsLive(f, x)), x, unchanged(f)))
		})
		l.Put(tieCounts, ties.Total())
		l.Put(tails, tail.Total())
	})
	kind.finish()
}

func scaleLines(f *simd.Func) {
	b := declareBlock(f)
	factors, dst := b.perLine("factors"), f.Matrix("dst", "m", "n")
	b.lines(func(l simd.Line) {
		factor := l.Get(factors)
		l.Each(func(at simd.Step) { at.Store(dst, f.Mul(at.Load(b.src), factor)) })
	})
}
