package main

import "github.com/simdkern/simdkern/gen/simd"

var vectorRoutines = simd.Group{Name: "vectors", Routines: []simd.Routine{
	{Signature: "Dot(x []T, y [len(x)]T) T", Body: measurePair(product), Plain: true},
	{Signature: "SqDist(x []T, y [len(x)]T) T", Body: measurePair(squaredDifference), Plain: true},
	{Signature: "SqNorm(x []T) T", Body: sqNorm, Plain: true},
	{Signature: "Dots(x []T, y [len(x)]T) (T, T, T)", Body: dots, Plain: true},
	{Signature: "Axpy(alpha T, x []T, y [len(x)]T)", Body: axpy, Plain: true},
	{Signature: "Scale(alpha T, x []T, y [len(x)]T)", Body: scaleVector},
}}

// spreadSums widens a routine's bundles to 32 float32 lanes, so that no lane
// adds more than 128 of the 4,096 terms that a caller may pass.
func spreadSums(f *simd.Func) { f.Unroll = max(f.Unroll, 32*4/f.VectorBytes) }

// sumAlong returns several sums over some vectors. Add takes a register of each sum and of each vector.
func sumAlong(f *simd.Func, vectors []string, count int, add func(sums, v []simd.Vec)) {
	var starts []simd.Int
	for _, name := range vectors {
		starts = append(starts, f.Array(name).Start())
	}
	if spreadSums(f); count == 1 {
		f.Unroll = max(f.Unroll, busySums)
	}
	f.Return(f.Totals(f.SumByHalves(f.Len(f.Array(vectors[0])), count, starts, add))...)
}

// measurePair sums a term over two vectors.
func measurePair(t term) func(*simd.Func) {
	return func(f *simd.Func) {
		sumAlong(f, []string{"x", "y"}, 1, func(sums, v []simd.Vec) { t.add(f, sums[0], v[0], v[1], nil) })
	}
}

func sqNorm(f *simd.Func) {
	sumAlong(f, []string{"x"}, 1, func(sums, v []simd.Vec) { f.AddProduct(sums[0], v[0], v[0]) })
}

func dots(f *simd.Func) {
	sumAlong(f, []string{"x", "y"}, 3, func(sums, v []simd.Vec) {
		f.AddProduct(sums[0], v[0], v[1])
		f.AddProduct(sums[1], v[0], v[0])
		f.AddProduct(sums[2], v[1], v[1])
	})
}

func axpy(f *simd.Func) {
	alpha, x, y := f.Splat("alpha"), f.Array("x").Pin(), f.Array("y").Pin()
	f.ForEachInPieces(f.Len(x), func(at simd.Lanes) {
		at.Interleave(func(at simd.Lanes) { at.Store(y, f.MulAdd(alpha, at.Load(x), at.Load(y))) })
	})
}

func scaleVector(f *simd.Func) {
	alpha, x, y := f.Splat("alpha"), f.Array("x").Pin(), f.Array("y").Pin()
	f.ForEachInPieces(f.Len(x), func(at simd.Lanes) { at.Store(y, f.Mul(alpha, at.Load(x))) })
}
