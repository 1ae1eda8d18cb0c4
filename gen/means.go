package main

import (
	"math"

	"github.com/simdkern/simdkern/gen/simd"
)

// meanRoutines carry each sum as high + low, at twice the precision.
var meanRoutines = simd.Group{Name: "means", Routines: []simd.Routine{
	overLines("AddUp(block, highs, lows perLine, ahead []T)", addUp),
	overLines("AddUpMarked(block, mask [m][n]T, highs, lows, counts perLine)", addUpMarked),
	overLines("Deviations(block, centers, sums perLine)", deviations),
	{Signature: "TotalDeviations(src [m][n]T, m, n int, centers, sums [m]T, totals [(n+lanes-1)/lanes*lanes]T, ahead int)", Body: totalDeviations},
	{Signature: "Divide(highs []T, lows, counts [len(highs)]T)", Body: divide},
	rewriting("CenterLines", "highs, lows perLine, offsets [axis.Length(m, n)]T", centerLine),
}}

// twoSum returns a+b and its rounding error (Knuth).
func twoSum(f *simd.Func, a, b simd.Vec) (sum, lost simd.Vec) { return twoSumBy(f, f.Sub, a, b) }

// twoSumBy is twoSum with a way to do three of its subtractions.
func twoSumBy(f *simd.Func, subtract func(a, b simd.Vec) simd.Vec, a, b simd.Vec) (sum, lost simd.Vec) {
	sum = f.Add(a, b)
	fromB := f.Sub(sum, a)
	return sum, f.Add(subtract(a, subtract(sum, fromB)), subtract(b, fromB))
}

// ifFinite drops a correction that an infinite sum has spoilt.
func ifFinite(f *simd.Func, x simd.Vec) simd.Vec {
	return f.Keep(f.Less(f.Abs(x), f.Const(math.Inf(1))), x)
}

// settle returns the number nearest to high + low, and what remains.
func settle(f *simd.Func, high, low simd.Vec) (nearest, rest simd.Vec) {
	nearest, rest = twoSum(f, high, ifFinite(f, low))
	return nearest, ifFinite(f, rest)
}

// addLine adds a term for each step of a line to its high + low. Lanes past the end give 0.
func addLine(f *simd.Func, l simd.Line, highs, lows simd.Array, term func(at simd.Step) simd.Vec) {
	high, low, subtract := f.Zeros(l.Width()), f.Zeros(l.Width()), f.SubtractsByFMA()
	l.Each(func(at simd.Step) {
		for i, x := range term(at) {
			high, low := high[i:i+1], low[i:i+1]
			sum, lost := twoSumBy(f, subtract, high, simd.Vec{x})
			f.Set(low, f.Add(low, lost))
			f.Set(high, sum)
		}
	})
	if l.IsRow() {
		high, low = foldExactly(f, high, low)
	}
	high, lost := twoSum(f, high, l.Get(highs))
	high, low = settle(f, high, f.Add(f.Add(low, lost), l.Get(lows)))
	l.Put(highs, high)
	l.Put(lows, low)
}

// foldExactly adds all lanes of high + low.
func foldExactly(f *simd.Func, highs, lows simd.Vec) (high, low simd.Vec) {
	high, low = highs[:1], lows[:1]
	for i := 1; i < len(highs); i++ {
		sum, lost := twoSum(f, high, highs[i:i+1])
		high, low = sum, f.Add(low, f.Add(lost, lows[i:i+1]))
	}
	share := 1.0 // each round of the fold repeats its sums in twice as many lanes
	high = f.Fold(high, func(a, b simd.Vec) simd.Vec {
		sum, lost := twoSum(f, a, b)
		share /= 2
		low = f.MulAdd(lost, f.Const(share), low)
		return sum
	})
	return high, f.Fold(low, f.Add)
}

// addUp prefetches in the order of the addresses, which memory serves
// faster than the order in which columns are read. It skips wide gaps between the rows.
func addUp(f *simd.Func, b block) {
	highs, lows, ahead := f.Array("highs"), f.Array("lows"), f.Array("ahead").Start()
	gap := f.Minus(b.src.Stride(), b.n.Bytes())
	rowEnd := f.Plus(ahead, b.n.Bytes())
	f.If(gap.Less(simd.Imm(simd.CacheLine)), func() { f.SetInt(rowEnd, f.Shifted(f.Int(simd.Imm(-1)), -1)) })
	b.lines(func(l simd.Line) {
		addLine(f, l, highs, lows, func(at simd.Step) simd.Vec {
			at.PrefetchNext(ahead)
			if at.Width > 1 { // a narrow step would feel the branch
				f.If(ahead.AtLeast(rowEnd), func() {
					f.Advance(ahead, gap)
					f.Advance(rowEnd, b.src.Stride())
				})
			}
			return at.Load(b.src)
		})
	})
}

func addUpMarked(f *simd.Func, b block) {
	mask, highs, lows, counts := f.Array("mask"), f.Array("highs"), f.Array("lows"), f.Array("counts")
	b.lines(func(l simd.Line) {
		count := l.Reduce(0, f.Add)
		addLine(f, l, highs, lows, func(at simd.Step) simd.Vec {
			marked := f.NotEqual(at.Load(mask), f.Zeros(1))
			at.Include(count, f.Keep(marked, f.Const(1)))
			return f.Keep(marked, at.Load(b.src))
		})
		l.Put(counts, count.Total())
	})
}

func deviations(f *simd.Func, b block) {
	b.lines(sumDeviations(f, b.src, func(simd.Step, simd.Vec) {}))
}

func totalDeviations(f *simd.Func) {
	src, totals, ahead := f.Array("src"), f.Array("totals").Pin(), f.Arg("ahead").Bytes()
	f.Rows(f.Arg("m"), f.Arg("n"), sumDeviations(f, src, func(at simd.Step, d simd.Vec) {
		later := at.Lanes
		later.Offset = f.Plus(at.Offset, ahead)
		later.Prefetch(src, 0)
		at.Whole().Store(totals, f.Add(at.Whole().Load(totals), d))
	}))
}

// sumDeviations returns what sums a line's differences from its centre, and shows each to also.
func sumDeviations(f *simd.Func, src simd.Array, also func(at simd.Step, d simd.Vec)) func(simd.Line) {
	centers, sums, subtract := f.Array("centers"), f.Array("sums"), f.SubtractsByFMA()
	return func(l simd.Line) {
		center, total := l.Get(centers), l.Reduce(0, f.Add)
		l.Each(func(at simd.Step) {
			d := subtract(at.Load(src), center)
			at.Include(total, d)
			also(at, d)
		})
		l.Put(sums, ifFinite(f, total.Total()))
	}
}

func divide(f *simd.Func) {
	highs, lows, counts := f.Array("highs"), f.Array("lows"), f.Array("counts")
	f.ForEach(f.Len(highs), func(at simd.Lanes) {
		sum, count := at.Load(highs), at.Load(counts)
		quotient := f.Div(sum, count)
		high, low := settle(f, quotient, f.Div(f.Add(f.MulSub(quotient, count, sum), at.Load(lows)), count))
		at.Store(highs, high)
		at.Store(lows, low)
	})
}

func centerLine(b block) func(simd.Line) stepMapper {
	shifted, offsets, subtract := shiftLine(b), b.f.Array("offsets").Pin(), b.f.SubtractsByFMA()
	return func(l simd.Line) stepMapper {
		shift := shifted(l)
		return func(at simd.Step, x simd.Vec) simd.Vec { return subtract(shift(at, x), at.Across(offsets)) }
	}
}
