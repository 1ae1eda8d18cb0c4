package main

import "github.com/simdkern/simdkern/gen/simd"

var moveRoutines = simd.Group{Name: "moves", Routines: []simd.Routine{
	{Name: "Copy", Body: mapping(func(*simd.Func) mapper { return func(x simd.Vec) simd.Vec { return x } })},
	{Name: "Transpose", Body: transpose},
	{Name: "Fence", Body: (*simd.Func).Fence},
}}

// transpose reads a quad from each of a register's worth of rows, so a matrix
// of a few columns costs no more for each number than a wide one.
func transpose(f *simd.Func) {
	dst, src := f.Matrix("dst", "n", "m"), f.Matrix("src", "m", "n")
	m, n := f.Size("m").Bytes(), f.Size("n").Bytes()
	srcStride, dstStride := src.Stride(), dst.Stride()
	top := f.Int(simd.Imm(0))

	// band moves the rows from top on: all that a register holds, or the few that are left.
	band := func(short bool) {
		from := f.Plus(src.Start(), f.Times(f.ToCount(top), srcStride))
		to, left := f.Plus(dst.Start(), top), f.Int(n)
		var rows *simd.Part
		if short {
			rows = f.Part(f.Minus(m, top))
		}
		quad := func(cols *simd.Part) {
			row := f.Int(from)
			columns := f.LoadColumns(func(i int) simd.Addr {
				switch {
				case i > 0 && short: // the last row stands in for those past the end
					f.If(f.Minus(m, top).Greater(simd.Imm(i*f.ElemBytes())), func() { f.Advance(row, srcStride) })
				case i > 0 && i%2 == 0:
					f.Advance(row, srcStride)
					f.Advance(row, srcStride)
				case i > 0:
					return simd.At(row).Index(srcStride)
				}
				return simd.At(row)
			}, cols)
			for j := range columns {
				store := func() {
					f.Store(simd.At(to), columns[j:j+1], rows)
					f.Advance(to, dstStride)
				}
				if cols == nil || j == 0 {
					store()
				} else if j < len(columns)-1 {
					f.If(left.Greater(simd.Imm(j*f.ElemBytes())), store)
				}
			}
		}
		f.While(left.AtLeast(simd.Imm(simd.QuadBytes)), func() {
			prefetchNextBand(f, from, srcStride, left)
			quad(nil)
			f.Advance(from, simd.Imm(simd.QuadBytes))
			f.Advance(left, simd.Imm(-simd.QuadBytes))
		})
		f.If(left.Greater(simd.Imm(0)), func() { quad(f.Part(left)) })
	}
	f.While(top.AtMost(f.Minus(m, simd.Imm(f.VectorBytes))), func() {
		band(false)
		f.Advance(top, simd.Imm(f.VectorBytes))
	})
	f.If(top.Less(m), func() { band(true) })
}

// prefetchNextBand asks for a share of the next band's rows at each quad, so
// that a cache line's worth of quads covers them all. The hardware does not
// follow so many short streams.
func prefetchNextBand(f *simd.Func, from, stride, left simd.Int) {
	const turns = simd.CacheLine / simd.QuadBytes
	share := f.Lanes() / turns
	if share == 0 {
		return
	}
	turn := f.Masked(f.Shifted(left, -simd.Log2(simd.QuadBytes)), simd.Imm(turns-1))
	row := f.Plus(f.Times(f.Shifted(f.Plus(turn, simd.Imm(turns)), simd.Log2(share)), stride), from)
	for range share {
		f.Prefetch(simd.At(row))
		f.Advance(row, stride)
	}
}
