package main

import (
	"math"

	"github.com/simdkern/simdkern/gen/simd"
)

var lineRoutines = simd.Group{Name: "lines", Routines: []simd.Routine{
	{Name: "Least", Body: least},
	{Name: "Peak", Body: peak},
	{Name: "Sum", Body: sum},
	{Name: "ExpSum", Body: expSum},
	{Name: "ExpTail", Body: expTail},
	{Name: "LogSums", Body: logSums},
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

// peak takes a quarter of the instructions of least.
func peak(f *simd.Func) {
	b := declareBlock(f)
	peaks := b.perLine("peaks")
	b.lines(func(l simd.Line) {
		best := l.Reduce(math.Inf(-1), f.AtLeast)
		l.Each(func(at simd.Step) { at.Include(best, at.Load(b.src)) })
		l.Put(peaks, best.Total())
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

func expSum(f *simd.Func) {
	b := declareBlock(f)
	peaks, dst, sums, errand := b.perLine("peaks"), f.Matrix("dst", "m", "n"), b.perLine("sums"), f.Errand()
	b.lines(func(l simd.Line) {
		peak := f.AtLeast(l.Get(peaks), f.Const(-simd.Pick(f.Variant, math.MaxFloat64, math.MaxFloat32)))
		total := l.Reduce(0, f.Add)
		l.Each(func(at simd.Step) {
			errand.Step(at)
			x := f.Sub(at.Load(b.src), peak)
			e := expWhere(f, expIsLive(f, x), x, unchanged(f))
			at.Store(dst, e)
			at.Include(total, e)
		})
		l.Put(sums, total.Total())
	})
	errand.Finish()
}

func expTail(f *simd.Func) {
	b := declareBlock(f)
	peaks, tieCounts, tails, errand := b.perLine("peaks"), b.perLine("ties"), b.perLine("tails"), f.Errand()
	b.lines(func(l simd.Line) {
		peak, ties, tail := l.Get(peaks), l.Reduce(0, f.Add), l.Reduce(0, f.Add)
		l.Each(func(at simd.Step) {
			errand.Step(at)
			x := at.Load(b.src)
			apart := f.NotEqual(x, peak)
			at.Include(ties, f.Select(apart, f.Zeros(1), f.Const(1)))
			x = f.Sub(x, peak)
			at.Include(tail, expWhere(f, f.Both(apart, expIsLive(f, x)), x, unchanged(f)))
		})
		l.Put(tieCounts, ties.Total())
		l.Put(tails, tail.Total())
	})
	errand.Finish()
}

func logSums(f *simd.Func) {
	peaks, ties, tails := f.Slice("peaks", "len(peaks)"), f.Slice("ties", "len(peaks)"), f.Slice("tails", "len(peaks)")
	f.ForEach(f.Len(peaks), func(at simd.Lanes) {
		excess := log1p(f, f.Add(f.Sub(at.Load(ties), f.Const(1)), at.Load(tails)))
		peak := at.Load(peaks)
		at.Store(ties, f.Add(peak, excess))
		at.Store(tails, f.Add(f.Sub(peak, peak), excess))
	})
}

func scaleLines(f *simd.Func) {
	b := declareBlock(f)
	factors, dst := b.perLine("factors"), f.Matrix("dst", "m", "n")
	b.lines(func(l simd.Line) {
		factor := l.Get(factors)
		l.Each(func(at simd.Step) { at.Store(dst, f.Mul(at.Load(b.src), factor)) })
	})
}
