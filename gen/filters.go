package main

import (
	"fmt"
	"math"

	"github.com/simdkern/simdkern/gen/simd"
)

var filterRoutines = simd.Group{Name: "filters", Routines: []simd.Routine{
	{Name: "Below", Body: below},
	{Name: "Improve", Body: improve},
	{Name: "Insert", Body: insert},
	{Name: "Expand", Body: expand},
	{Name: "Normalize", Body: normalize},
}}

// A hitList appends to a []purego.Hit.
type hitList struct {
	f           *simd.Func
	hits        simd.Array
	next, count simd.Int
}

func declareHits(f *simd.Func) hitList {
	hits := f.SliceOf("Hit", "hits", fmt.Sprintf("m*((n+%d)/%d)", f.Lanes()-1, f.Lanes()))
	return hitList{f, hits, hits.Start(), f.Int(simd.Imm(0))}
}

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

func below(f *simd.Func) {
	b := declareBlock(f)
	flip, bounds, hits := signFlip(f), b.perLine("bounds"), declareHits(f)
	b.lines(func(l simd.Line) {
		bound := l.Get(bounds)
		l.Each(func(at simd.Step) { hits.record(at, f.NotAtLeast(f.Xor(at.Load(b.src), flip), bound)) })
	})
	f.ReturnInt(hits.count)
}

func improve(f *simd.Func) {
	src, m, n := f.Matrix("src", "m", "n"), f.Size("m"), f.Size("n")
	flip, first := signFlip(f), f.Scalar("first")
	bests, places := f.Slice("bests", "n"), f.Slice("places", "n")
	f.Columns(m, n, func(l simd.Line) {
		best, place, row := l.Get(bests), l.Get(places), first.Splat()
		l.Each(func(at simd.Step) {
			x := f.Xor(at.Load(src), flip)
			f.Set(place, f.Select(f.Less(x, best), row, place))
			f.Set(best, f.Select(f.Less(x, best), x, best))
			f.Set(row, f.Add(row, f.Const(1)))
		})
		l.Put(bests, best)
		l.Put(places, place)
	})
}

func insert(f *simd.Func) {
	f.Unroll = 1 // a wider bundle would be disturbed more often, and each time do more
	src, m, n := f.Matrix("src", "m", "n"), f.Size("m"), f.Size("n")
	flip, first, k, stride := signFlip(f), f.Scalar("first"), f.Size("k"), f.Size("stride")
	bests, places := f.Slice("bests", "(k-1)*stride+n"), f.Slice("places", "(k-1)*stride+n")
	one := f.Const(1)
	f.Columns(m, n, func(l simd.Line) {
		last := f.Plus(bests.Start(), f.Times(f.Plus(k.Load(), simd.Imm(-1)), stride.Bytes()))
		worst, row := l.Across().LoadFrom(last), first.Splat()
		l.Each(func(at simd.Step) {
			x := f.Xor(at.Load(src), flip)
			f.If(f.Any(at.Within(f.Less(x, worst))), func() {
				// From the first rank that x beats, each entry is carried down to the next.
				value, place := f.Var(1, x), f.Var(1, row)
				rank, rankPlaces, step := bests.Start(), places.Start(), stride.Bytes()
				f.DoWhile(rank.AtMost(last), func() {
					oldValue, oldPlace := at.LoadFrom(rank), at.LoadFrom(rankPlaces)
					beaten := f.Less(x, oldValue)
					f.Set(worst, f.Select(beaten, value, oldValue))
					at.StoreTo(rank, worst)
					at.StoreTo(rankPlaces, f.Select(beaten, place, oldPlace))
					f.Set(value, f.Select(beaten, oldValue, value))
					f.Set(place, f.Select(beaten, oldPlace, place))
					f.Advance(rank, step)
					f.Advance(rankPlaces, step)
				})
			})
			f.Set(row, f.Add(row, one))
		})
	})
}

// withNorms is the routine that rewrites each product from the norms of its
// two points, and lists the entries that finish says it got wrong.
func withNorms(f *simd.Func, prepare func() (finish func(s, x, y simd.Vec) (simd.Vec, simd.Mask))) {
	c, m, n := f.Matrix("c", "m", "n"), f.Size("m"), f.Size("n")
	rowNorms, colNorms := f.Slice("rowNorms", "m"), f.Slice("colNorms", "n").Pin()
	finish := prepare()
	hits := declareHits(f)
	f.Rows(m, n, func(l simd.Line) {
		x := l.Get(rowNorms)
		l.Each(func(at simd.Step) {
			value, doubtful := finish(at.Load(c), x, at.Load(colNorms))
			at.Store(c, value)
			hits.record(at, doubtful)
		})
	})
	f.ReturnInt(hits.count)
}

func expand(f *simd.Func) {
	withNorms(f, func() func(s, x, y simd.Vec) (simd.Vec, simd.Mask) {
		margin, floor := f.Splat("margin"), f.Splat("floor")
		return func(s, x, y simd.Vec) (simd.Vec, simd.Mask) {
			d := f.Add(f.Sub(x, s), f.Sub(y, s))
			// A d that is not finite counts as 0.
			return d, f.NotLess(f.MulAdd(f.Add(x, y), margin, floor), f.Keep(f.Less(d, f.Const(math.Inf(1))), d))
		}
	})
}

func normalize(f *simd.Func) {
	withNorms(f, func() func(s, x, y simd.Vec) (simd.Vec, simd.Mask) {
		return func(s, x, y simd.Vec) (simd.Vec, simd.Mask) {
			cosine := f.AtLeast(f.AtMost(f.Div(s, f.Mul(x, y)), f.Const(1)), f.Const(-1))
			return cosine, f.NotEqual(cosine, cosine)
		}
	})
}
