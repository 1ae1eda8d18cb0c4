package main

import (
	"math"
	"strings"

	"github.com/simdkern/simdkern/gen/approx"
	"github.com/simdkern/simdkern/gen/simd"
)

var gradientRoutines = simd.Group{Name: "gradient", Routines: []simd.Routine{
	weighing("WeighDifferences", "", 3, func(_ *simd.Func, _ simd.Int) pull {
		return func(_, _, difference simd.Vec) simd.Vec { return difference }
	}),
	weighing("WeighSigns", "", 1, func(f *simd.Func, _ simd.Int) pull {
		return func(_, _, d simd.Vec) simd.Vec {
			return f.Select(f.Less(f.Const(0), f.Abs(d)), withSignOf(f, d, f.Const(1)), d)
		}
	}),
	weighing("WeighSines", "highs, lows [k]T,", 1, sineOfDifference),
	{Signature: "Inner(a, b [m][n]T, m, n int) T", Body: inner},
	combining("Div", (*simd.Func).Div),
	combining("Mask", func(f *simd.Func, a, b simd.Vec) simd.Vec { return f.Keep(f.NotEqual(b, f.Const(0)), a) }),
}}

// A pull emits a function of the difference of two points in one feature.
type pull func(own, other, difference simd.Vec) simd.Vec

// weighing is a routine that sums a pull along each line of a block, with the block's entries as weights. It
// takes up to so many features together, to have enough sums in flight. Prepare gets a feature's number as a count of bytes.
func weighing(name, params string, together int, prepare func(f *simd.Func, feature simd.Int) pull) simd.Routine {
	sheets := strings.NewReplacer("lines", "axis.Lines(m, n)", "length", "axis.Length(m, n)").
		Replace("(block, k int, own [k][lines]T, other [k][length]T, sums [k][lines]T, ")
	return overLines(name+sheets+params+" stretch bool)", func(f *simd.Func, b block) {
		w := weigher{block: b, prepare: prepare, own: f.Sheet("own"), other: f.Sheet("other"), sums: f.Sheet("sums")}
		k := f.Arg("k")
		either(f, f.Arg("stretch"), func(stretch bool) {
			b.lines(func(l simd.Line) {
				w.own, w.other, w.sums, w.feature = w.own.Top(), w.other.Top(), w.sums.Top(), f.Int(simd.Imm(0))
				for count := together; count > 0; count-- {
					if count > 2 && f.Cramped() {
						continue // it would narrow the bundles
					}
					step := simd.Imm(count * f.ElemBytes())
					f.Repeat(func() simd.Cond { return f.Plus(w.feature, step).AtMost(k.Bytes()) }, func() {
						w.features(l, count, stretch)
						f.Advance(w.feature, step)
					})
				}
			})
		})
	})
}

type weigher struct {
	block
	prepare          func(f *simd.Func, feature simd.Int) pull
	own, other, sums simd.Sheet
	feature          simd.Int
}

// features sums the next few along a line, and moves the sheets on.
func (w *weigher) features(l simd.Line, count int, stretch bool) {
	f, g := w.f, w.prepare(w.f, w.feature)
	own, other, sums := make([]simd.Vec, count), make([]simd.Sheet, count), make([]simd.Vec, count)
	for i := range count {
		own[i], other[i], sums[i] = w.own.Below(i).Get(l), w.other.Below(i), f.Zeros(l.Width())
	}
	l.Each(func(at simd.Step) {
		weights := at.Load(w.src)
		for i := range count {
			others := other[i].Across(at, own[i])
			for r := range at.Width {
				x, y := register(own[i], r), register(others, r)
				difference := f.Sub(x, y)
				term := g(x, y, difference)
				if stretch {
					term = f.Mul(term, difference)
				}
				f.AddProduct(sums[i][r:r+1], weights[r:r+1], term)
			}
		}
	})
	for i, sum := range sums {
		if l.IsRow() {
			sum = f.Fold(sum, f.Add)
		}
		w.sums.Below(i).Put(l, sum)
	}
	for _, sheet := range []simd.Sheet{w.own, w.other, w.sums} {
		sheet.Descend(count)
	}
}

// register returns one of a bundle, which may have one that serves for all.
func register(v simd.Vec, i int) simd.Vec { return v[min(i, len(v)-1):][:1] }

// sineOfDifference takes whole half-turns off the angle, each of which changes the sign.
func sineOfDifference(f *simd.Func, feature simd.Int) pull {
	factor := func(name string) simd.Vec { return f.Broadcast(simd.At(f.Array(name).Start()).Index(feature)) }
	high, low, shifter := factor("highs"), factor("lows"), math.Ldexp(1.5, f.Mantissa())
	coefficients := ofHalfTurns(approx.SinOverRoot, simd.Pick(f.Variant, 8, 4), -math.Pi) // r is minus the fraction
	return func(x, y, d simd.Vec) simd.Vec {
		// What the subtraction has rounded off is a real angle.
		taken := f.Sub(x, d)
		lost := f.Add(f.Sub(x, f.Add(d, taken)), f.Sub(taken, y))
		shifted := f.MulAdd(d, high, f.Const(shifter))
		turns := f.Sub(shifted, f.Const(shifter))
		r := f.MulSub(lost, high, f.MulSub(d, low, f.MulSub(d, high, turns)))
		sin := f.Mul(r, f.Polynomial(f.Mul(r, r), coefficients))
		near := f.Less(f.Abs(turns), f.Const(math.Ldexp(1, f.Mantissa()-5)))
		return f.Select(near, f.Xor(sin, f.ShiftBits(shifted, f.Bits-1)), quietNaN(f))
	}
}

func inner(f *simd.Func) {
	a, b, n, sums := f.Array("a"), f.Array("b"), f.Arg("n"), f.Zeros(f.Unroll)
	f.ForEachRow(f.Arg("m"), func(simd.Int) {
		f.ForEach(n, func(at simd.Lanes) { f.AddProduct(sums[:at.Width], at.Load(a), at.Load(b)) })
	})
	f.Return(f.Fold(sums, f.Add))
}
