package main

import "github.com/simdkern/simdkern/gen/simd"

var pairedRoutines = simd.Group{Name: "paired", Routines: []simd.Routine{
	{Signature: "PairedDistances(out [lanes]T, x, y [lanes]*[to]T, from, to int)", Body: pairedDistances},
	{Signature: "PairedProducts(xy, xx, yy [lanes]T, x, y [lanes]*[to]T, from, to int)", Body: pairedProducts},
}}

// eachSquare runs body on each square of a register's worth of rows and features. Row loads its part of a row of x or of y.
// Past the last feature it gives zeros, which change no sum.
func eachSquare(f *simd.Func, body func(row func(side string, i int) simd.Vec)) {
	const ahead = 4 * simd.CacheLine // the hardware does not follow so many short streams
	at, end := f.Arg("from").Bytes(), f.Arg("to").Bytes()
	lists := map[string]simd.Int{"x": f.Array("x").Start(), "y": f.Array("y").Start()}
	square := func(part *simd.Part) {
		body(func(side string, i int) simd.Vec {
			row := simd.At(f.LoadInt(simd.At(lists[side]).Plus(i * sliceBytes))).Index(at)
			f.Prefetch(row.Plus(ahead))
			return f.Load(row, 1, part)
		})
	}
	f.While(at.AtMost(f.Minus(end, simd.Imm(f.VectorBytes))), func() {
		square(nil)
		f.Advance(at, simd.Imm(f.VectorBytes))
	})
	f.If(at.Less(end), func() { square(f.Part(f.Minus(end, at))) })
}

// columnsOf returns the columns of a square.
func columnsOf(f *simd.Func, row func(i int) simd.Vec) (v simd.Vec) {
	for i := range f.Lanes() {
		v = append(v, row(i)...)
	}
	return f.Transposed(v)
}

func pairedDistances(f *simd.Func) {
	sum := f.Zeros(1)
	eachSquare(f, func(row func(string, int) simd.Vec) {
		d := columnsOf(f, func(i int) simd.Vec { return f.Sub(row("x", i), row("y", i)) })
		for l := range d {
			f.AddProduct(sum, d[l:l+1], d[l:l+1])
		}
	})
	f.Store(simd.At(f.Array("out").Start()), sum, nil)
}

func pairedProducts(f *simd.Func) {
	xy, xx, yy, parked := f.Zeros(1), f.Zeros(1), f.Zeros(1), f.Local(f.Lanes()*f.VectorBytes)
	eachSquare(f, func(row func(string, int) simd.Vec) {
		f.Store(parked, columnsOf(f, func(i int) simd.Vec { return row("x", i) }), nil)
		y := columnsOf(f, func(i int) simd.Vec { return row("y", i) })
		for l := range y {
			x := f.Load(parked.Plus(l*f.VectorBytes), 1, nil)
			f.AddProduct(xy, x, y[l:l+1])
			f.AddProduct(xx, x, x)
			f.AddProduct(yy, y[l:l+1], y[l:l+1])
		}
	})
	f.Store(simd.At(f.Array("xy").Start()), xy, nil)
	f.Store(simd.At(f.Array("xx").Start()), xx, nil)
	f.Store(simd.At(f.Array("yy").Start()), yy, nil)
}
