package main

import "github.com/simdkern/simdkern/gen/simd"

var algebraRoutines = simd.Group{Name: "algebra", Routines: []simd.Routine{
	{Signature: "Triangle(x [m][n]T, m, n int, t [m][(m-1)*tStep+1]T, tStep int, upper, unit, solve bool)", Body: triangle},
	{Signature: "LargestAbs(x []T) T", Body: largestAbs},
	{Signature: "Swap(x []T, y [len(x)]T)", Body: swap},
}}

func swap(f *simd.Func) {
	x, y := f.Array("x").Pin(), f.Array("y").Pin()
	f.ForEach(f.Len(x), func(at simd.Lanes) {
		u, v := at.Load(x), at.Load(y)
		at.Store(x, v)
		at.Store(y, u)
	})
}

func largestAbs(f *simd.Func) {
	x, largest := f.Array("x").Pin(), f.Zeros(f.Unroll)
	f.ForEach(f.Len(x), func(at simd.Lanes) {
		f.Set(largest[:at.Width], f.Higher(largest[:at.Width], f.Abs(at.Load(x))))
	})
	f.Return(f.Fold(largest, f.AtLeast))
}

// either emits body for both values of a flag.
func either(f *simd.Func, flag simd.Arg, body func(set bool)) {
	f.IfElse(flag.IsSet(), func() { body(true) }, func() { body(false) })
}

// triangler emits Triangle.
type triangler struct {
	*simd.Func
	x, t           simd.Array
	m, tStep, unit simd.Arg
}

func triangle(f *simd.Func) {
	t := triangler{Func: f, x: f.Array("x"), m: f.Arg("m")}
	n := f.Arg("n")
	t.t, t.tStep = f.Array("t"), f.Arg("tStep")
	isUpper := f.Arg("upper")
	t.unit = f.Arg("unit")
	either(f, f.Arg("solve"), func(solve bool) {
		either(f, isUpper, func(upper bool) {
			f.ForEach(n, func(at simd.Lanes) {
				// A solution needs the other rows when they are done, and a product before.
				i, step := f.Int(simd.Imm(0)), simd.Imm(1)
				more := func() simd.Cond { return i.Less(t.m.Load()) }
				if solve == upper {
					i, step = f.Minus(t.m.Load(), simd.Imm(1)), -1
					more = func() simd.Cond { return i.AtLeast(simd.Imm(0)) }
				}
				f.While(more(), func() {
					t.row(at, i, upper, solve)
					f.Advance(i, step)
				})
			})
		})
	})
}

// row computes a stretch of row i.
func (t triangler) row(at simd.Lanes, i simd.Int, upper, solve bool) {
	rowOfX := func(l simd.Int) simd.Int { return t.Plus(t.x.Start(), t.Times(l, t.x.Stride())) }
	entry := func(l simd.Int) simd.Int {
		return t.Plus(t.Plus(t.t.Start(), t.Times(i, t.t.Stride())), t.Times(l, t.tStep.Bytes()))
	}
	sum := t.Var(at.Width, at.LoadFrom(rowOfX(i)))
	diagonal := func(apply func(a, b simd.Vec) simd.Vec) {
		t.If(t.unit.Load().Equal(simd.Imm(0)), func() { t.Set(sum, apply(sum, t.Broadcast(simd.At(entry(i))))) })
	}
	include := t.MulSub
	if !solve {
		include = t.MulAdd
		diagonal(t.Mul)
	}
	l, end := t.Int(simd.Imm(0)), i
	if upper {
		l, end = t.Plus(i, simd.Imm(1)), t.m.Load()
	}
	factor, other := entry(l), rowOfX(l)
	t.While(l.Less(end), func() {
		t.Set(sum, include(t.Broadcast(simd.At(factor)), at.LoadFrom(other), sum))
		t.Advance(factor, t.tStep.Bytes())
		t.Advance(other, t.x.Stride())
		t.Advance(l, simd.Imm(1))
	})
	if solve {
		diagonal(t.Div)
	}
	at.StoreTo(rowOfX(i), sum)
}
