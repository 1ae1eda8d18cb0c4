package main

import "github.com/simdkern/simdkern/gen/simd"

var mapRoutines = simd.Group{Name: "maps", Routines: []simd.Routine{
	{Name: "Affine", Body: mapping(affine)},
	{Name: "Sqrt", Body: mapping(func(f *simd.Func) mapper { return f.Sqrt })},
	{Name: "Exp", Body: mapping(scaledExp)},
	{Name: "Decay", Body: mapping(decay)},
	{Name: "ExpSqrt", Body: mapping(expSqrt)},
	{Name: "Add", Body: combining((*simd.Func).Add)},
	{Name: "Mul", Body: combining((*simd.Func).Mul)},
}}

// A mapper emits a function of each number.
type mapper func(x simd.Vec) simd.Vec

// mapping is the routine dst = g(src), where prepare declares g's parameters and returns it.
func mapping(prepare func(*simd.Func) mapper) func(*simd.Func) {
	return func(f *simd.Func) {
		dst, src, m, n := f.Matrix("dst", "m", "n"), f.Matrix("src", "m", "n"), f.Size("m"), f.Size("n")
		g := prepare(f)
		f.ForEachStreamed(dst, m, n, f.Flag("stream"), func(at simd.Lanes) {
			at.Store(dst, g(at.Load(src)))
		})
	}
}

// combining is the routine dst = g(a, b).
func combining(g func(f *simd.Func, a, b simd.Vec) simd.Vec) func(*simd.Func) {
	return func(f *simd.Func) {
		dst, a, b := f.Matrix("dst", "m", "n"), f.Matrix("a", "m", "n"), f.Matrix("b", "m", "n")
		f.ForEachStreamed(dst, f.Size("m"), f.Size("n"), f.Flag("stream"), func(at simd.Lanes) {
			at.Store(dst, g(f, at.Load(a), at.Load(b)))
		})
	}
}

func affine(f *simd.Func) mapper {
	scale, offset := f.Splat("scale"), f.Splat("offset")
	return func(x simd.Vec) simd.Vec { return f.MulAdd(x, scale, offset) }
}

func scaledExp(f *simd.Func) mapper {
	scale := f.Splat("scale")
	return func(x simd.Vec) simd.Vec { return exp(f, f.Mul(x, scale)) }
}

// expSqrt keeps the divider and the FMA units busy at once.
func expSqrt(f *simd.Func) mapper {
	g := scaledExp(f)
	return func(x simd.Vec) simd.Vec { return g(f.Sqrt(x)) }
}
