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

// A band is as many rows of a transposition's source as a register has lanes.
// In a short one, the last row stands in for those past the end.
type band struct {
	rowsLeft func() simd.Int // in the source from this band on, as a count of bytes
	short    bool
}

// A bandReader says where the rows of a band are. Start is called once for each
// quad, and returns what gives that quad's address in each row, in order.
type bandReader struct {
	start    func() func(i int) simd.Addr
	prefetch func(left simd.Int)
	advance  func()
}

// ifRow runs step unless the band ends before row i.
func (b band) ifRow(f *simd.Func, i int, step func()) {
	if b.short {
		f.If(b.rowsLeft().Greater(simd.Imm(i*f.ElemBytes())), step)
	} else {
		step()
	}
}

func transpose(f *simd.Func) {
	src := f.Array("src")
	stride := src.Stride()
	transposeBands(f, f.Arg("m"), func(b band, top simd.Int) bandReader {
		from := f.Plus(src.Start(), f.Times(f.ToCount(top), stride))
		return bandReader{
			start: func() func(int) simd.Addr {
				row := f.Int(from)
				return func(i int) simd.Addr {
					switch {
					case i > 0 && b.short:
						b.ifRow(f, i, func() { f.Advance(row, stride) })
					case i > 0 && i%2 == 0:
						f.Advance(row, stride)
						f.Advance(row, stride)
					case i > 0:
						return simd.At(row).Index(stride)
					}
					return simd.At(row)
				}
			},
			prefetch: func(left simd.Int) { prefetchNextBand(f, from, stride, left) },
			advance:  func() { f.Advance(from, simd.Imm(simd.QuadBytes)) },
		}
	})
}

// sliceBytes is the size of a slice's header, which starts with its address.
const sliceBytes = 24

func transposeSlices(f *simd.Func) {
	src := f.Array("src")
	addresses := f.Local(8 * f.Lanes())
	transposeBands(f, f.Len(src), func(b band, top simd.Int) bandReader {
		header, offset := f.Plus(src.Start(), f.Times(f.ToCount(top), f.Int(simd.Imm(sliceBytes)))), f.Int(simd.Imm(0))
		for i := range f.Lanes() {
			if i > 0 {
				b.ifRow(f, i, func() { f.Advance(header, simd.Imm(sliceBytes)) })
			}
			f.StoreInt(addresses.Plus(8*i), f.LoadInt(simd.At(header)))
		}
		return bandReader{
			start: func() func(int) simd.Addr {
				return func(i int) simd.Addr { return simd.At(f.LoadInt(addresses.Plus(8 * i))).Index(offset) }
			},
			prefetch: func(simd.Int) {},
			advance:  func() { f.Advance(offset, simd.Imm(simd.QuadBytes)) },
		}
	})
}

// transposeBands reads a quad from each of a register's worth of rows, so a
// matrix of a few columns costs no more for each number than a wide one.
func transposeBands(f *simd.Func, rows simd.Arg, reader func(b band, top simd.Int) bandReader) {
	dst, m, n := f.Array("dst"), rows.Bytes(), f.Arg("n")
	dstStride, top := dst.Stride(), f.Int(simd.Imm(0))
	move := func(short bool) {
		b := band{func() simd.Int { return f.Minus(m, top) }, short}
		read, to, left := reader(b, top), f.Plus(dst.Start(), top), n.Bytes()
		var lanes *simd.Part
		if short {
			lanes = f.Part(b.rowsLeft())
		}
		quad := func(cols *simd.Part) {
			columns := f.LoadColumns(read.start(), cols)
			for j := range columns {
				store := func() {
					f.Store(simd.At(to), columns[j:j+1], lanes)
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
			read.prefetch(left)
			quad(nil)
			read.advance()
			f.Advance(left, simd.Imm(-simd.QuadBytes))
		})
		f.If(left.Greater(simd.Imm(0)), func() { quad(f.Part(left)) })
	}
	f.While(top.AtMost(f.Minus(m, simd.Imm(f.VectorBytes))), func() {
		move(false)
		f.Advance(top, simd.Imm(f.VectorBytes))
	})
	f.If(top.Less(m), func() { move(true) })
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
