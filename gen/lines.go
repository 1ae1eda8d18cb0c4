package main

import (
	"math"
	"strings"

	"github.com/simdkern/simdkern/gen/simd"
)

var lineRoutines = simd.Group{Name: "lines", Routines: []simd.Routine{
	overLines("Least(block, sign T, out perLine)", least),
	overLines("Peak(block, peaks perLine)", peak),
	overLines("Sum(block, sums perLine)", sum),
	overLines("ExpSum(block, peaks perLine, dst [m][n]T, sums perLine, errand *Errand[T])", expSum),
	overLines("ExpTail(block, peaks, ties, tails perLine, errand *Errand[T])", expTail),
	overLines("ScaleLines(block, factors perLine, dst [m][n]T)", scaleLines),
	{Signature: "LogSums(peaks []T, ties, tails [len(peaks)]T)", Body: logSums},
}}

// A block is the m×n source that a line routine reads.
type block struct {
	f          *simd.Func
	axis, m, n simd.Arg
	src        simd.Array
}

// overLines is a routine in whose signature block stands for the source and
// its axis, and perLine for a slice that has a number for each line.
func overLines(signature string, body func(f *simd.Func, b block)) simd.Routine {
	shorthand := strings.NewReplacer("block", "axis Axis, src [m][n]T, m, n int", "perLine", "[axis.Lines(m, n)]T")
	return simd.Routine{Signature: shorthand.Replace(signature), Body: func(f *simd.Func) {
		body(f, block{f, f.Arg("axis"), f.Arg("m"), f.Arg("n"), f.Array("src")})
	}}
}

func (b block) lines(body func(l simd.Line)) { b.f.Lines(b.axis, b.m, b.n, body) }
func (b block) load(at simd.Step) simd.Vec   { return at.Load(b.src) }

// signFlip returns the bits that multiply by the parameter sign, which is 1 or −1.
func signFlip(f *simd.Func) simd.Vec { return f.And(f.Splat("sign"), f.SignBit()) }

func least(f *simd.Func, b block) {
	flip, out := signFlip(f), f.Array("out")
	b.lines(func(l simd.Line) {
		best := l.Extreme(math.Inf(1), f.Min, func(at simd.Step) simd.Vec { return f.Xor(at.Load(b.src), flip) })
		l.Put(out, f.Xor(best, flip))
	})
}

// peak takes a quarter of the instructions of least.
func peak(f *simd.Func, b block) {
	peaks := f.Array("peaks")
	b.lines(func(l simd.Line) {
		l.Put(peaks, l.Extreme(math.Inf(-1), f.AtLeast, b.load))
	})
}

func sum(f *simd.Func, b block) {
	sums := f.Array("sums")
	spreadSums(f)
	b.lines(func(l simd.Line) {
		total := l.Reduce(0, f.Add)
		l.Each(func(at simd.Step) { at.Include(total, at.Load(b.src)) })
		l.Put(sums, total.Total())
	})
}

// The two routines below read the peak at each step, which frees its registers.

func expSum(f *simd.Func, b block) {
	peaks, dst, sums, errand := f.Array("peaks"), f.Array("dst"), f.Array("sums"), f.Errand()
	b.lines(func(l simd.Line) {
		total := l.Tally()
		l.EachInBundles(func(at simd.Step) {
			errand.Step(at)
			peak := f.AtLeast(l.Get(peaks), f.Const(-largest(f)))
			e := expOfNegative(f, f.Sub(at.Load(b.src), peak))
			at.Store(dst, e)
			at.Add(total, e)
		})
		l.Put(sums, total.Total())
	})
	errand.Finish()
}

func expTail(f *simd.Func, b block) {
	peaks, tieCounts, tails, errand := f.Array("peaks"), f.Array("ties"), f.Array("tails"), f.Errand()
	b.lines(func(l simd.Line) {
		ties, tail := l.ParkedTally(), l.Tally()
		l.EachInBundles(func(at simd.Step) {
			errand.Step(at)
			e := expOfNegative(f, f.Sub(at.Load(b.src), l.Get(peaks)))
			// Ties are taken out afterwards, where the exponential does not wait for them.
			tied := f.Equal(at.Load(b.src), l.Get(peaks))
			at.Add(tail, f.Select(tied, f.Zeros(1), e))
			at.Add(ties, f.Keep(tied, f.Const(1)))
		})
		l.Put(tieCounts, ties.Total())
		l.Put(tails, tail.Total())
	})
	errand.Finish()
}

func logSums(f *simd.Func) {
	peaks, ties, tails := f.Array("peaks"), f.Array("ties"), f.Array("tails")
	f.ForEach(f.Len(peaks), func(at simd.Lanes) {
		excess := log1p(f, f.Add(f.Sub(at.Load(ties), f.Const(1)), at.Load(tails)))
		peak := at.Load(peaks)
		at.Store(ties, f.Add(peak, excess))
		at.Store(tails, f.Add(f.Sub(peak, peak), excess))
	})
}

func scaleLines(f *simd.Func, b block) {
	factors, dst := f.Array("factors"), f.Array("dst")
	b.lines(func(l simd.Line) {
		factor := l.Get(factors)
		l.Cover(b.load, func(at simd.Step, x simd.Vec) { at.Store(dst, f.Mul(x, factor)) })
	})
}
