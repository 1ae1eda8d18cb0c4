package main

import "github.com/simdkern/simdkern/gen/simd"

var vectorRoutines = simd.Group{Name: "vectors", Routines: []simd.Routine{
	{Name: "Dot", Body: measurePair(product)},
	{Name: "SqDist", Body: measurePair(squaredDifference)},
	{Name: "Axpy", Body: axpy},
}}

// measurePair sums a term over two vectors.
func measurePair(t term) func(*simd.Func) {
	return func(f *simd.Func) {
		x, y := f.Slice("x", "len(x)").Pin(), f.Slice("y", "len(x)").Pin()
		sum := f.Zeros(f.Unroll)
		f.ForEach(f.Len(x), func(at simd.Lanes) {
			t.add(f, sum[:at.Width], at.Load(x), at.Load(y), nil)
		})
		f.Return(f.Fold(sum, f.Add))
	}
}

func axpy(f *simd.Func) {
	alpha, x, y := f.Splat("alpha"), f.Slice("x", "len(x)").Pin(), f.Slice("y", "len(x)").Pin()
	f.ForEach(f.Len(x), func(at simd.Lanes) {
		at.Store(y, f.MulAdd(alpha, at.Load(x), at.Load(y)))
	})
}
