package main

import "github.com/simdkern/simdkern/gen/simd"

var vectorRoutines = simd.Group{Name: "vectors", Routines: []simd.Routine{
	{Name: "Dot", Body: measurePair(product), Plain: true},
	{Name: "SqDist", Body: measurePair(squaredDifference), Plain: true},
	{Name: "Axpy", Body: axpy, Plain: true},
	{Name: "Scale", Body: scaleVector},
}}

// measurePair sums a term over two vectors.
func measurePair(t term) func(*simd.Func) {
	return func(f *simd.Func) {
		x, y := f.Slice("x", "len(x)").Pin(), f.Slice("y", "len(x)").Pin()
		n := f.Len(x)
		add := func(sum simd.Vec, at simd.Lanes) { t.add(f, sum[:at.Width], at.Load(x), at.Load(y), nil) }
		f.IfShort(n, func(at simd.Lanes) {
			sum := f.Zeros(1)
			add(sum, at)
			f.Return(f.Fold(sum, f.Add))
		})
		sum := f.Zeros(f.Unroll)
		f.ForEach(n, func(at simd.Lanes) { add(sum, at) })
		f.Return(f.Fold(sum, f.Add))
	}
}

func axpy(f *simd.Func) {
	alpha, x, y := f.Splat("alpha"), f.Slice("x", "len(x)").Pin(), f.Slice("y", "len(x)").Pin()
	f.ForEachInPieces(f.Len(x), func(at simd.Lanes) {
		at.Store(y, f.MulAdd(alpha, at.Load(x), at.Load(y)))
	})
}

func scaleVector(f *simd.Func) {
	alpha, x, y := f.Splat("alpha"), f.Slice("x", "len(x)").Pin(), f.Slice("y", "len(x)").Pin()
	f.ForEachInPieces(f.Len(x), func(at simd.Lanes) { at.Store(y, f.Mul(alpha, at.Load(x))) })
}
