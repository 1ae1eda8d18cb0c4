package main

import "github.com/simdkern/simdkern/gen/simd"

// A band is as many rows of a transposition's source as a register has lanes.
// In a short one, the last row stands in for those past the end.
type band struct {
	rowsLeft func() simd.Int // in the source from this band on, as a count of bytes
	short    bool
}

// A bandReader says where the rows of a band are.
type bandReader struct {
	// start returns what gives the reader's place in each row, in order.
	start    func() func(i int) simd.Addr
	advance  func(bytes simd.Operand)
	prefetch func()
}

// ifRow runs step unless the band ends before row i.
func (b band) ifRow(f *simd.Func, i int, step func()) {
	if b.short {
		f.If(b.rowsLeft().Greater(simd.Imm(i*f.ElemBytes())), step)
	} else {
		step()
	}
}

func transpose(f *simd.Func) { transposeBands(f, f.Arg("m"), matrixBands(f)) }

// packTransposed is a transposition whose columns go on in another panel after each panel's worth.
func packTransposed(f *simd.Func) {
	width, dst, reader := simd.Imm(panelWidth(f.Variant)*f.ElemBytes()), f.Array("dst"), matrixBands(f)
	t, panel := transposer{Func: f, n: f.Arg("k"), top: f.Int(simd.Imm(0)), stride: f.Int(width)}, f.Variable(dst.Start())
	t.origin = func() simd.Int { return f.Plus(panel.Load(), f.Masked(t.top, width-1)) }
	f.Repeat(func() simd.Cond { return t.top.Less(f.Masked(f.Arg("n").Bytes(), -width)) }, func() {
		t.read = reader(band{}, t.top)
		t.band()
		f.Advance(t.top, simd.Imm(f.VectorBytes))
		f.If(f.Masked(t.top, width-1).Equal(simd.Imm(0)), func() { panel.Add(dst.Stride()) })
	})
}

func matrixBands(f *simd.Func) func(b band, top simd.Int) bandReader {
	src := f.Array("src")
	stride := src.Stride()
	twoRows := f.Plus(stride, stride)
	return func(b band, top simd.Int) bandReader {
		from := f.Plus(src.Start(), f.Times(f.ToCount(top), stride))
		rowsFrom := func(row simd.Int) func(int) simd.Addr {
			return func(i int) simd.Addr {
				switch {
				case i > 0 && b.short:
					b.ifRow(f, i, func() { f.Advance(row, stride) })
				case i > 0 && i%2 == 0:
					f.Advance(row, twoRows)
				case i > 0:
					return simd.At(row).Index(stride)
				}
				return simd.At(row)
			}
		}
		return bandReader{
			start:   func() func(int) simd.Addr { return rowsFrom(f.Int(from)) },
			advance: func(bytes simd.Operand) { f.Advance(from, bytes) },
			// The hardware does not follow so many short streams, so this asks for the next band.
			prefetch: func() {
				f.If(stride.Greater(simd.Imm(simd.CacheLine)), func() {
					next := rowsFrom(f.Plus(f.Shifted(stride, simd.Log2(f.Lanes())), from))
					for i := range f.Lanes() {
						f.Prefetch(next(i))
					}
				})
			},
		}
	}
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
			prefetch: func() {},
			advance:  func(bytes simd.Operand) { f.Advance(offset, bytes) },
		}
	})
}

// transposeBands reads a quad from each of a register's worth of rows, so a
// matrix of a few columns costs no more for each number than a wide one. The last
// band and the last quad step back to overlap those before, so only a tiny matrix needs masks.
func transposeBands(f *simd.Func, rows simd.Arg, reader func(b band, top simd.Int) bandReader) {
	t, dst, m := transposer{Func: f, n: f.Arg("n"), top: f.Int(simd.Imm(0))}, f.Array("dst"), rows.Bytes()
	t.origin, t.stride = func() simd.Int { return f.Plus(dst.Start(), t.top) }, dst.Stride()
	move := func(short bool) {
		b := band{func() simd.Int { return f.Minus(m, t.top) }, short}
		if t.read, t.lanes = reader(b, t.top), nil; short {
			t.lanes = f.Part(b.rowsLeft())
		}
		t.band()
	}
	f.IfElse(m.Less(simd.Imm(f.VectorBytes)), func() { f.If(t.top.Less(m), func() { move(true) }) }, func() {
		f.DoWhile(t.top.Less(m), func() {
			f.Limit(t.top, f.Minus(m, simd.Imm(f.VectorBytes)))
			move(false)
			f.Advance(t.top, simd.Imm(f.VectorBytes))
		})
	})
}

// A transposer moves one band.
type transposer struct {
	*simd.Func
	origin      func() simd.Int // where the band's first column goes
	n           simd.Arg
	stride, top simd.Int
	read        bandReader
	lanes       *simd.Part // of a short band
	to, left    simd.Int   // where the next column goes, and the bytes that each row has left
}

func (t *transposer) band() {
	const quad = simd.Imm(simd.QuadBytes)
	t.to, t.left = t.origin(), t.n.Bytes()
	t.IfElse(t.left.Less(quad), func() { t.If(t.left.Greater(simd.Imm(0)), func() { t.quad(0, t.Part(t.left)) }) }, func() {
		if t.lanes == nil {
			t.While(t.left.AtLeast(simd.Imm(simd.CacheLine)), func() {
				t.read.prefetch()
				t.quads(simd.CacheLine)
			})
			t.If(t.left.Greater(simd.Imm(0)), t.read.prefetch)
		}
		t.While(t.left.AtLeast(quad), func() { t.quads(simd.QuadBytes) })
		t.If(t.left.Greater(simd.Imm(0)), func() {
			t.read.advance(t.left)
			t.SetInt(t.to, t.Plus(t.origin(), t.Times(t.Minus(t.n.Load(), simd.Imm(t.QuadLanes())), t.stride)))
			t.quad(-simd.QuadBytes, nil)
		})
	})
}

// quads moves so many bytes of each row.
func (t *transposer) quads(bytes int) {
	for offset := 0; offset < bytes; offset += simd.QuadBytes {
		t.quad(offset, nil)
	}
	t.read.advance(simd.Imm(bytes))
	t.Advance(t.left, simd.Imm(-bytes))
}

// quad moves the quad, or the part of one, that lies at an offset from the reader's place.
func (t *transposer) quad(offset int, cols *simd.Part) {
	row := t.read.start()
	columns := t.LoadColumns(func(i int) simd.Addr { return row(i).Plus(offset) }, cols)
	for j := range columns {
		store := func() {
			t.Store(simd.At(t.to), columns[j:j+1], t.lanes)
			t.Advance(t.to, t.stride)
		}
		if cols == nil || j == 0 {
			store()
		} else if j < len(columns)-1 {
			t.If(t.left.Greater(simd.Imm(j*t.ElemBytes())), store)
		}
	}
}
