package main

import "github.com/simdkern/simdkern/gen/simd"

var moveRoutines = simd.Group{Name: "moves", Routines: []simd.Routine{
	mapping("Copy", "", unchanged),
	{Signature: "Pack(" + wholePanels + ", src [k][n]T, k, n int)", Body: pack},
	{Signature: "PackTransposed(" + wholePanels + ", src [n][k]T, k, n int)", Body: packTransposed},
	{Signature: "Transpose(dst [n][m]T, src [m][n]T, m, n int)", Body: transpose},
	{Signature: "TransposeSlices(dst [n][len(src)]T, src [len(src)]*[n]T, n int)", Body: transposeSlices},
	{Signature: "Widen(dst [m][n]float64, src [m][n]T, m, n int)", Accumulator: 64, Body: converting(false)},
	{Signature: "Narrow(dst [m][n]T, src [m][n]float64, m, n int)", Accumulator: 64, Body: converting(false)},
	{Signature: "AddWidened(dst [m][n]float64, src [m][n]T, m, n int)", Accumulator: 64, Body: converting(true)},
	{Signature: "Fence()", Body: (*simd.Func).Fence},
}}

// wholePanels is a matrix with a row for each whole panel of k×n numbers.
const wholePanels = "dst [n/(lanes*registers/8)][k*lanes*registers/8]T"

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

// packRows is how many rows go to a panel before the next has its turn. So few read src nearly in order.
const packRows = 8

func pack(f *simd.Func) {
	dst, src, k, n := f.Array("dst"), f.Array("src"), f.Arg("k").Load(), f.Arg("n").Bytes()
	registers := tileRegisters(f.Variant)
	width := simd.Imm(registers * f.VectorBytes)
	stride, panelBytes, top := src.Stride(), dst.Stride(), f.Int(simd.Imm(0))
	f.While(top.Less(k), func() {
		bandBytes := f.Times(f.Minus(k, top), f.Int(width))
		f.Limit(bandBytes, packRows*width)
		panel, col := f.Plus(dst.Start(), f.Times(top, f.Int(width))), f.Plus(src.Start(), f.Times(top, stride))
		f.While(col.AtMost(f.Minus(f.Plus(col, n), width)), func() {
			from, to := f.Int(col), f.Int(panel)
			f.DoWhile(to.Less(f.Plus(to, bandBytes)), func() {
				f.Store(simd.At(to), f.Load(simd.At(from), registers, nil), nil)
				f.Advance(from, stride)
				f.Advance(to, width)
			})
			f.Advance(col, width)
			f.Advance(panel, panelBytes)
		})
		f.Advance(top, simd.Imm(packRows))
	})
}
