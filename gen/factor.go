package main

import "github.com/simdkern/simdkern/gen/simd"

// factorRoutines serve the factorizations, which exist in float64 alone.
var factorRoutines = simd.Group{Name: "factor", Routines: []simd.Routine{
	{Signature: "AddAbs(sums []float64, x [len(sums)]float64) float64", Accumulator: 64, Body: addAbs},
	{Signature: "AddRows(sums, factors []float64, a [len(factors)][len(sums)]float64)", Accumulator: 64, Body: addRows(false)},
	{
		Signature:   "AddRowsAndScan(sums, factors []float64, a [len(factors)][len(sums)]float64, dots [len(factors)]float64, x [len(sums)]float64)",
		Accumulator: 64, Body: addRows(true),
	},
}}

func addAbs(f *simd.Func) {
	sums, x, total := f.Array("sums").Pin(), f.Array("x").Pin(), f.Zeros(f.Unroll)
	f.ForEach(f.Len(sums), func(at simd.Lanes) {
		size := f.Abs(at.Load(x))
		at.Store(sums, f.Add(at.Load(sums), size))
		f.Set(total[:at.Width], f.Add(total[:at.Width], size))
	})
	f.Return(f.Fold(total, f.Add))
}

// addRows takes several rows for each load and store of the sums.
func addRows(scans bool) func(*simd.Func) {
	return func(f *simd.Func) {
		sums, factors, a := f.Array("sums").Pin(), f.Array("factors"), f.Array("a")
		next, stride := a.Start(), a.Stride()
		m, n, done := f.Len(factors), f.Len(sums), f.Int(simd.Imm(0))
		var x simd.Array
		if scans {
			x = f.Array("x").Pin()
		}
		for _, height := range []int{scanRows, 1} {
			step := simd.Imm(height * f.ElemBytes())
			f.Repeat(func() simd.Cond { return f.Plus(done, step).AtMost(m.Bytes()) }, func() {
				own := func(a simd.Array, i int) simd.Addr { return simd.At(f.Plus(a.Start(), done)).Plus(i * f.ElemBytes()) }
				rows, scales, dots := make([]simd.Int, height), make([]simd.Vec, height), make([]simd.Vec, height)
				width := min(f.Unroll, 2)
				for i := range rows {
					rows[i], scales[i] = f.Int(next), f.Broadcast(own(factors, i))
					f.Advance(next, stride)
					if scans {
						dots[i] = f.Zeros(width)
					}
				}
				f.ForEachBy(width, n, func(at simd.Lanes) {
					sum, partner := at.Load(sums), simd.Vec(nil)
					if scans {
						partner = at.Load(x)
					}
					for i, row := range rows {
						entries := at.LoadFrom(row)
						if f.AddProduct(sum, entries, scales[i]); scans {
							f.AddProduct(dots[i][:at.Width], entries, partner)
						}
					}
					at.Store(sums, sum)
				})
				for i := 0; i < height && scans; i++ {
					f.StoreFirst(own(f.Array("dots"), i), f.Fold(dots[i], f.Add))
				}
				f.Advance(done, step)
			})
		}
	}
}
