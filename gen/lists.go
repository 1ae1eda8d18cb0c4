package main

import (
	"math"

	"github.com/simdkern/simdkern/gen/simd"
)

// listRoutines keep the best entries of each column in its lane. Both read a purego.Lists.
var listRoutines = simd.Group{Name: "lists", Routines: []simd.Routine{
	{Signature: "Improve(" + listFields + "Scores, Places [N+lanes]T)", Struct: "Lists[T]", Body: improve},
	{Signature: "Insert(" + listFields + "K, Stride int, Scores, Places [(K-1)*Stride+N+lanes]T)", Struct: "Lists[T]", Body: insert},
}}

const listFields = "Src [M][N]T, M, N int, IDs [M]int, Sign, Stretch, Slack T, RunnersUp, Cutoffs [N+lanes]T, "

// An entry is a score and its place in each lane.
type entry struct{ score, place simd.Vec }

// A lister has what Improve and Insert share.
type lister struct{ *simd.Func }

func (f lister) ranksBefore(a, b entry) simd.Mask {
	return f.Either(f.Less(a.score, b.score), f.Both(f.Equal(a.score, b.score), f.LessBits(a.place, b.place)))
}

func (f lister) choose(m simd.Mask, yes, no entry) entry {
	return entry{f.Select(m, yes.score, no.score), f.Select(m, yes.place, no.place)}
}

func (f lister) assign(dst, e entry) {
	f.Set(dst.score, e.score)
	f.Set(dst.place, e.place)
}

func (f lister) cutoff(worst simd.Vec) simd.Vec {
	return f.Add(f.MulAdd(f.Abs(worst), f.Splat("Stretch"), f.Splat("Slack")), worst)
}

// drop lowers runnerUp to a score that has not stayed in its list, unless that ties with the list's worst.
func (f lister) drop(runnerUp, dropped, worst simd.Vec) simd.Vec {
	return f.Lower(runnerUp, f.Select(f.Less(worst, dropped), dropped, runnerUp))
}

// within turns the lanes past the end of the row into NaN, which no list takes.
func (f lister) within(at simd.Lanes, x simd.Vec) simd.Vec {
	if !at.IsPart() {
		return x
	}
	return f.Select(at.Within(f.Equal(x, x)), x, quietNaN(f.Func))
}

// improve has no branch to mispredict. It finds each column's best score on
// the way down, and that score's first row and the runner-up on the way back.
func improve(fn *simd.Func) {
	f, src, inf := lister{fn}, fn.Array("Src"), math.Inf(1)
	stride, ids, wantsSecond := src.Stride(), f.Array("IDs"), f.Derived("wantsSecond", "Stretch != 0")
	either(fn, f.Derived("negative", "Sign < 0"), func(negative bool) {
		better, vacant := f.Lower, inf
		if negative {
			better, vacant = f.Higher, -inf
		}
		f.ForEach(f.Arg("N"), func(at simd.Lanes) {
			row, id := src.Start(), ids.Start()
			best, end := f.Var(at.Width, f.Const(vacant)), f.Plus(id, f.Shifted(f.Arg("M").Load(), 3))
			f.While(id.Less(end), func() {
				f.Set(best, better(best, at.LoadFrom(row)))
				f.Advance(row, stride)
				f.Advance(id, simd.Imm(8))
			})
			place, second, first := f.Var(at.Width, f.Const(inf)), f.Var(at.Width, f.Const(vacant)), ids.Start()
			either(fn, wantsSecond, func(wanted bool) {
				f.While(id.Greater(first), func() {
					f.SetInt(row, f.Minus(row, stride))
					f.Advance(id, simd.Imm(-8))
					here := f.Broadcast(simd.At(id))
					for i := range best {
						x := at.LoadRegister(row, i)
						isBest := f.Equal(x, best[i:i+1])
						f.Set(place[i:i+1], f.Select(isBest, here, place[i:i+1]))
						if wanted {
							f.Set(second[i:i+1], better(second[i:i+1], f.Select(isBest, second[i:i+1], x)))
						}
					}
				})
			})
			for i := range best {
				at := at.Register(i)
				signed := func(x simd.Vec) simd.Vec { return f.within(at, f.Mul(x[i:i+1], f.Splat("Sign"))) }
				f.mergeBest(at.Whole(), entry{signed(best), place[i : i+1]}, signed(second))
			}
		})
	})
}

// mergeBest puts a block's best entry in lists of one.
func (f lister) mergeBest(at simd.Lanes, best entry, second simd.Vec) {
	scores, places, runnersUp := f.Array("Scores"), f.Array("Places"), f.Array("RunnersUp")
	old := entry{at.Load(scores), at.Load(places)}
	wins := f.ranksBefore(best, old)
	kept := f.choose(wins, best, old)
	at.Store(scores, kept.score)
	at.Store(places, kept.place)
	at.Store(runnersUp, f.Lower(f.drop(at.Load(runnersUp), f.Select(wins, old.score, best.score), kept.score), second))
	at.Store(f.Array("Cutoffs"), f.cutoff(kept.score))
}

func insert(fn *simd.Func) {
	fn.Unroll = 1 // a wider bundle would be disturbed more often, and each time do more
	f, src, scores, places := lister{fn}, fn.Array("Src"), fn.Array("Scores"), fn.Array("Places")
	runnersUp, cutoffs := f.Array("RunnersUp"), f.Array("Cutoffs")
	flip, step := f.And(f.Splat("Sign"), f.SignBit()), f.Arg("Stride").Bytes()
	last := f.Times(f.Plus(f.Arg("K").Load(), simd.Imm(-1)), step)
	f.Columns(f.Arg("M"), f.Arg("N"), func(l simd.Line) {
		lists := l.Across().Whole()
		cutoff, runnerUp := lists.Load(cutoffs), lists.Load(runnersUp)
		worst := entry{lists.LoadFrom(f.Plus(scores.Start(), last)), lists.LoadFrom(f.Plus(places.Start(), last))}
		l.Each(func(at simd.Step) {
			x := f.Xor(at.Load(src), flip)
			f.If(f.Any(at.Within(f.NotLess(cutoff, x))), func() {
				id := simd.At(f.Array("IDs").Start()).Index(f.Shifted(f.ToCount(at.Row), 3))
				arrival := entry{f.within(at.Lanes, x), f.Broadcast(id)}
				carried := entry{f.Var(1, arrival.score), f.Var(1, arrival.place)}
				f.If(f.Any(f.ranksBefore(arrival, worst)), func() {
					// From the first rank that the arrival beats, each entry is carried down to the next.
					score, place := scores.Start(), places.Start()
					f.DoWhile(score.AtMost(f.Plus(score, last)), func() {
						old := entry{lists.LoadFrom(score), lists.LoadFrom(place)}
						beaten := f.ranksBefore(arrival, old)
						f.assign(worst, f.choose(beaten, carried, old))
						lists.StoreTo(score, worst.score)
						lists.StoreTo(place, worst.place)
						f.assign(carried, f.choose(beaten, old, carried))
						f.Advance(score, step)
						f.Advance(place, step)
					})
					f.Set(cutoff, f.cutoff(worst.score))
				})
				f.Set(runnerUp, f.drop(runnerUp, carried.score, worst.score))
			})
		})
		lists.Store(cutoffs, cutoff)
		lists.Store(runnersUp, runnerUp)
	})
}
