package main

import "github.com/simdkern/simdkern/gen/simd"

var moveRoutines = simd.Group{Name: "moves", Routines: []simd.Routine{
	mapping("Copy", "", unchanged),
	{Signature: "Transpose(dst [n][m]T, src [m][n]T, m, n int)", Body: transpose},
	{Signature: "TransposeSlices(dst [n][len(src)]T, src [len(src)]*[n]T, n int)", Body: transposeSlices},
	{Signature: "Widen(dst [m][n]float64, src [m][n]T, m, n int)", Accumulator: 64, Body: converting(false)},
	{Signature: "Narrow(dst [m][n]T, src [m][n]float64, m, n int)", Accumulator: 64, Body: converting(false)},
	{Signature: "AddWidened(dst [m][n]float64, src [m][n]T, m, n int)", Accumulator: 64, Body: converting(true)},
	{Signature: "Fence()", Body: (*simd.Func).Fence},
}}

// converting sets dst to src, or adds src to it. The loads and stores change the type.
func converting(adds bool) func(*simd.Func) {
	return func(f *simd.Func) {
		dst, src := f.Array("dst"), f.Array("src")
		f.ForEachRow(f.Arg("m"), func(simd.Int) {
			f.ForEachInPieces(f.Arg("n"), func(at simd.Lanes) {
				v := at.Load(src)
				if adds {
					v = f.Add(v, at.Load(dst))
				}
				at.Store(dst, v)
			})
		})
	}
}
