package main

import "github.com/simdkern/simdkern/gen/simd"

var vectorRoutines = simd.Group{Name: "vectors", Routines: []simd.Routine{
	{Signature: "Dot(x []T, y [len(x)]T) T", Body: measurePair(product), Plain: true},
	{Signature: "SqDist(x []T, y [len(x)]T) T", Body: measurePair(squaredDifference), Plain: true},
	{Signature: "Axpy(alpha T, x []T, y [len(x)]T)", Body: axpy, Plain: true},
	{Signature: "Scale(alpha T, x []T, y [len(x)]T)", Body: scaleVector},
}}

// spreadSums widens a routine's bundles to 32 float32 lanes, so that no lane
// adds more than 128 of the 4,096 terms that a caller may pass.
func spreadSums(f *simd.Func) { f.Unroll = max(f.Unroll, 32*4/f.VectorBytes) }

// measurePair sums a term over two vectors.
func measurePair(t term) func(*simd.Func) {
	return func(f *simd.Func) {
		x, y := f.Array("x").Pin(), f.Array("y").Pin()
		n := f.Len(x)
		spreadSums(f)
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
	alpha, x, y := f.Splat("alpha"), f.Array("x").Pin(), f.Array("y").Pin()
	f.ForEachInPieces(f.Len(x), func(at simd.Lanes) {
		at.Store(y, f.MulAdd(alpha, at.Load(x), at.Load(y)))
	})
}

func scaleVector(f *simd.Func) {
	alpha, x, y := f.Splat("alpha"), f.Array("x").Pin(), f.Array("y").Pin()
	f.ForEachInPieces(f.Len(x), func(at simd.Lanes) { at.Store(y, f.Mul(alpha, at.Load(x))) })
}
