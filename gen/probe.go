package main

import "github.com/simdkern/simdkern/gen/simd"

var probeRoutines = simd.Group{Name: "probe", Routines: []simd.Routine{
	{Signature: "MulAdds(steps int, one T) T", Body: mulAdds},
}}

func mulAdds(f *simd.Func) {
	steps, one := f.Arg("steps").Load(), f.Splat("one")
	sums := f.Zeros(tileRows * tileRegisters(f.Variant))
	f.While(steps.Greater(simd.Imm(0)), func() {
		f.AddProduct(sums, one, one)
		f.Advance(steps, simd.Imm(-1))
	})
	f.Return(f.Fold(sums, f.Add))
}
