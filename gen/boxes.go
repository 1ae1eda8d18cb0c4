package main

import (
	"math"

	"github.com/simdkern/simdkern/gen/simd"
)

var boxRoutines = simd.Group{Name: "boxes", Routines: []simd.Routine{
	{Signature: "Box(src [m][n]T, m, n int, lows, highs [n]T)", Body: box},
	{
		Signature: "Reach(Manhattan, Farthest bool, Queries [P][N]T, P, N int, Weights [P]T, Cutoffs [N]T, Boxes []T, Nodes []int) int",
		Struct:    "BoxTest[T]", Body: reach,
	},
	{Signature: "FetchLeaf(points []T, ids []int)", Body: fetchLeaf},
	{Signature: "Mark(src [1][n]T, n int, rows []int, sign T, cutoffs, marks [n]T)", Body: mark},
}}

func box(f *simd.Func) {
	f.Unroll = 1
	src, lows, highs := f.Array("src"), f.Array("lows"), f.Array("highs")
	f.Columns(f.Arg("m"), f.Arg("n"), func(l simd.Line) {
		low, high := l.Reduce(math.Inf(1), f.Lower), l.Reduce(math.Inf(-1), f.Higher)
		l.Each(func(at simd.Step) {
			x := at.Load(src)
			at.Include(low, x)
			at.Include(high, x)
		})
		l.Put(lows, low.Total())
		l.Put(highs, high.Total())
	})
}

// reach has no branch that depends on a box, so the tests of many boxes, and their loads, overlap.
func reach(f *simd.Func) {
	f.Unroll = 2
	nodes, boxes := f.Array("Nodes"), f.Array("Boxes")
	from, to, half := nodes.Start(), nodes.Start(), f.Arg("P").Bytes()
	end := f.Variable(f.Plus(from, f.Shifted(f.Len(nodes).Load(), 3)))
	either(f, f.Arg("Farthest"), func(farthest bool) {
		either(f, f.Arg("Manhattan"), func(manhattan bool) {
			t := scaledDifference
			if manhattan {
				t = absoluteDifference
			}
			f.Repeat(func() simd.Cond { return from.Less(end.Load()) }, func() {
				node := f.LoadInt(simd.At(from))
				f.StoreInt(simd.At(to), node)
				box, reached := f.Plus(boxes.Start(), f.Shifted(f.Times(node, half), 1)), f.Int(simd.Imm(0))
				f.ForEach(f.Arg("N"), func(at simd.Lanes) {
					bound, cutoff := boxBound(f, at, t, farthest, box, half), at.Load(f.Array("Cutoffs"))
					if farthest {
						bound = f.Xor(bound, f.SignBit())
					}
					f.Advance(reached, f.MaskBits(at.Within(f.NotLess(cutoff, bound))))
				})
				f.Limit(reached, simd.Imm(1))
				f.Advance(to, f.Shifted(reached, 3))
				f.Advance(from, simd.Imm(8))
			})
		})
	})
	f.ReturnInt(f.Shifted(f.Minus(to, nodes.Start()), -3))
}

// boxBound returns the measure from some queries to the nearest or the farthest point of a box.
func boxBound(f *simd.Func, at simd.Lanes, t term, farthest bool, box, half simd.Int) simd.Vec {
	queries := f.Array("Queries")
	sum, row, weight, low := f.Zeros(at.Width), queries.Start(), f.Array("Weights").Start(), f.Int(box)
	f.DoWhile(low.Less(f.Plus(box, half)), func() {
		q, lows, highs := at.LoadFrom(row), f.Broadcast(simd.At(low)), f.Broadcast(simd.At(low).Index(half))
		corner := f.AtMost(f.AtLeast(q, lows), highs)
		if farthest {
			corner = f.Select(f.Less(f.Sub(q, lows), f.Sub(highs, q)), highs, lows)
		}
		t.add(f, sum, q, corner, f.Broadcast(simd.At(weight)))
		f.Advance(row, queries.Stride())
		f.Advance(weight, simd.Imm(f.ElemBytes()))
		f.Advance(low, simd.Imm(f.ElemBytes()))
	})
	return sum
}

func fetchLeaf(f *simd.Func) {
	fetch := func(a simd.Array, bytes simd.Int) {
		at := a.Start()
		f.While(at.Less(f.Plus(at, bytes)), func() {
			f.Prefetch(simd.At(at))
			f.Advance(at, simd.Imm(64))
		})
	}
	points, ids := f.Array("points"), f.Array("ids")
	fetch(points, f.Len(points).Bytes())
	fetch(ids, f.Shifted(f.Len(ids).Load(), 3))
}

func mark(f *simd.Func) {
	f.Unroll = 2
	src, rows, flip := f.Array("src"), f.Array("rows"), signFlip(f)
	stride, end := src.Stride(), f.Plus(rows.Start(), f.Shifted(f.Len(rows).Load(), 3))
	f.ForEach(f.Arg("n"), func(at simd.Lanes) {
		marks, bit, cutoff, row := f.Zeros(at.Width), f.Var(1, f.Const(1)), at.Load(f.Array("cutoffs")), rows.Start()
		f.While(row.Less(end), func() {
			x := f.Xor(at.LoadFrom(f.Plus(src.Start(), f.Times(f.LoadInt(simd.At(row)), stride))), flip)
			f.Set(marks, f.Add(marks, f.Keep(f.NotLess(cutoff, x), bit)))
			f.Set(bit, f.Add(bit, bit))
			f.Advance(row, simd.Imm(8))
		})
		at.Store(f.Array("marks"), marks)
	})
}
