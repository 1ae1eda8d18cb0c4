package main

import (
	"math"

	"github.com/simdkern/simdkern/gen/simd"
)

// roomForHits is the type of a list with room for a hit in each register of each row.
const roomForHits = "[m*((n+lanes-1)/lanes)]Hit"

var filterRoutines = simd.Group{Name: "filters", Routines: []simd.Routine{
	overLines("Sift(block, sign, first T, cutoffs, worsts, lasts perLine, hits "+roomForHits+") int", sift),
	{Signature: "Outside(src [m][n]T, m, n int, low, high T, hits " + roomForHits + ") int", Body: outside},
	{Signature: "Extent(src [m][n]T, m, n int) (T, T)", Body: extent},
	{Signature: "Doubts(c [m][n]T, m, n int, rowNorms [m]T, colNorms [n]T, margin, floor T, hits " + roomForHits + ") int", Body: doubts},
	{Signature: "InvertNorms(norms []T)", Body: invertNorms},
	{Signature: "Normalize(c [m][n]T, m, n int, rowFactors [m]T, colFactors [n]T)", Body: normalize},
}}

// A hitList appends to the parameter hits, a []purego.Hit.
type hitList struct {
	f           *simd.Func
	next, count simd.Int
}

func newHitList(f *simd.Func) hitList { return hitList{f, f.Array("hits").Start(), f.Int(simd.Imm(0))} }

func (h hitList) record(at simd.Step, flagged simd.Mask) {
	f := h.f
	flagged = at.Within(flagged)
	f.If(f.Any(flagged), func() {
		for field, v := range []simd.Int{f.ToCount(at.Row), f.ToCount(at.Offset)} {
			f.StoreInt(simd.At(h.next).Plus(8*field), v)
		}
		f.StoreInt(simd.At(h.next).Plus(16), f.MaskBits(flagged))
		f.Advance(h.next, simd.Imm(24))
		f.Advance(h.count, simd.Imm(1))
	})
}

func sift(f *simd.Func, b block) {
	flip, first, hits := signFlip(f), f.Arg("first"), newHitList(f)
	cutoffs, worsts, lasts := f.Array("cutoffs"), f.Array("worsts"), f.Array("lasts")
	b.lines(func(l simd.Line) {
		cutoff := l.Get(cutoffs)
		l.Each(func(at simd.Step) {
			score := func() simd.Vec { return f.Xor(at.Load(b.src), flip) }
			f.If(f.Any(at.Within(f.NotLess(cutoff, score()))), func() {
				// Repeated points tie so often that they must not get as far as the caller.
				x := score()
				differs := f.Both(f.NotEqual(x, l.Get(worsts)), f.Equal(x, x))
				hits.record(at, f.Both(f.Either(differs, f.NotLess(l.Get(lasts), first.Splat())), f.NotLess(cutoff, x)))
			})
		})
	})
	f.ReturnInt(hits.count)
}

func outside(f *simd.Func) {
	src, low, high, hits := f.Array("src"), f.Splat("low"), f.Splat("high"), newHitList(f)
	f.Rows(f.Arg("m"), f.Arg("n"), func(l simd.Line) {
		l.Each(func(at simd.Step) {
			x := at.Load(src)
			hits.record(at, f.Either(f.NotAtLeast(x, low), f.Less(high, x)))
		})
	})
	f.ReturnInt(hits.count)
}

func extent(f *simd.Func) {
	src, inf := f.Array("src"), f.Const(math.Inf(1))
	least, greatest := f.Var(f.Unroll, inf), f.Zeros(f.Unroll)
	f.ForEachRow(f.Arg("m"), func(simd.Int) {
		f.ForEach(f.Arg("n"), func(at simd.Lanes) {
			x, least, greatest := f.Abs(at.Load(src)), least[:at.Width], greatest[:at.Width]
			f.Set(least, f.Lower(least, f.Select(f.Equal(x, f.Zeros(1)), inf, x)))
			f.Set(greatest, f.Higher(greatest, f.Keep(f.Less(x, inf), x)))
		})
	})
	f.Return(f.Fold(least, f.Lower), f.Fold(greatest, f.Higher))
}

// eachEntry runs body on the entries of c, with a number for their row and for their columns.
func eachEntry(f *simd.Func, perRow, perCol string, body func(at simd.Step, entry, row, col simd.Vec)) {
	c, rows, cols := f.Array("c"), f.Array(perRow), f.Array(perCol).Pin()
	f.Rows(f.Arg("m"), f.Arg("n"), func(l simd.Line) {
		row := l.Get(rows)
		l.Each(func(at simd.Step) { body(at, at.Load(c), row, at.Load(cols)) })
	})
}

func doubts(f *simd.Func) {
	margin, floor, hits := f.Splat("margin"), f.Splat("floor"), newHitList(f)
	eachEntry(f, "rowNorms", "colNorms", func(at simd.Step, d, x, y simd.Vec) {
		// A d that is not finite counts as 0.
		hits.record(at, f.NotLess(f.MulAdd(f.Add(x, y), margin, floor), f.Keep(f.Less(d, f.Const(math.Inf(1))), d)))
	})
	f.ReturnInt(hits.count)
}

func invertNorms(f *simd.Func) {
	norms, one := f.Array("norms"), f.Const(1)
	f.ForEach(f.Len(norms), func(at simd.Lanes) {
		square := at.Load(norms)
		r := f.Div(one, f.Sqrt(square))
		// The product below starts at most six roundings short of 1, and each step gains at least two.
		for range 3 {
			r = f.AddBits(r, f.Keep(f.Less(f.Mul(square, f.Mul(r, r)), one), f.ConstBits(1)))
		}
		at.Store(norms, f.Keep(f.NotEqual(square, f.Zeros(1)), r))
	})
}

func normalize(f *simd.Func) {
	high, low := f.Const(1), f.Const(-1)
	eachEntry(f, "rowFactors", "colFactors", func(at simd.Step, s, x, y simd.Vec) {
		at.Store(f.Array("c"), f.AtLeast(f.AtMost(f.Mul(s, f.Mul(x, y)), high), low))
	})
}
