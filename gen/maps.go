package main

import "github.com/simdkern/simdkern/gen/simd"

var mapRoutines = simd.Group{Name: "maps", Routines: []simd.Routine{
	mapping("Affine", "scale, offset T,", affine),
	mapping("Sqrt", "", func(f *simd.Func) mapper { return f.Sqrt }),
	mapping("Exp", "scale T,", scaledExp),
	mapping("Decay", "rate T,", decay),
	mapping("ExpSqrt", "scale T,", expSqrt),
	combining("Add", (*simd.Func).Add),
	combining("Mul", (*simd.Func).Mul),
}}

// A mapper emits a function of each number.
type mapper func(x simd.Vec) simd.Vec

// mapping is the routine dst = g(src), where prepare reads g's parameters and returns it.
func mapping(name, params string, prepare func(*simd.Func) mapper) simd.Routine {
	body := func(f *simd.Func) {
		dst, src, g := f.Array("dst"), f.Array("src"), prepare(f)
		f.ForEachStreamed(dst, f.Arg("m"), f.Arg("n"), f.Arg("stream"), func(at simd.Lanes) {
			at.Store(dst, g(at.Load(src)))
		})
	}
	return simd.Routine{Signature: name + "(dst, src [m][n]T, m, n int, " + params + " stream bool)", Body: body}
}

// combining is the routine dst = g(a, b).
func combining(name string, g func(f *simd.Func, a, b simd.Vec) simd.Vec) simd.Routine {
	body := func(f *simd.Func) {
		dst, a, b := f.Array("dst"), f.Array("a"), f.Array("b")
		f.ForEachStreamed(dst, f.Arg("m"), f.Arg("n"), f.Arg("stream"), func(at simd.Lanes) {
			at.Store(dst, g(f, at.Load(a), at.Load(b)))
		})
	}
	return simd.Routine{Signature: name + "(dst, a, b [m][n]T, m, n int, stream bool)", Body: body}
}

func affine(f *simd.Func) mapper {
	scale, offset := f.Splat("scale"), f.Splat("offset")
	return func(x simd.Vec) simd.Vec { return f.MulAdd(x, scale, offset) }
}

func scaledExp(f *simd.Func) mapper {
	scale, scales := f.Splat("scale"), f.Derived("scales", "scale != 1").Load()
	return func(x simd.Vec) simd.Vec {
		f.If(scales.NotEqual(simd.Imm(0)), func() { f.Set(x, f.Mul(x, scale)) })
		return exp(f, x)
	}
}

// expSqrt keeps the divider and the FMA units busy at once.
func expSqrt(f *simd.Func) mapper {
	g := scaledExp(f)
	return func(x simd.Vec) simd.Vec { return g(f.Sqrt(x)) }
}
