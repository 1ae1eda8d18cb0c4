package main

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/simdkern/simdkern/gen/simd"
)

var tileRoutines = simd.Group{Name: "tile", Routines: []simd.Routine{
	tileOf("TileProduct", product, "Alpha T, Ahead []T"),
	tileOf("TileSquaredDifference", squaredDifference, "Ahead []T"),
	tileOf("TileScaledDifference", scaledDifference, "Weights [K]T"),
	tileOf("TileAbsoluteDifference", absoluteDifference, "Weights [K]T"),
}}

// tileOf is the tile for a term, which reads some more fields of a purego.Tile than all do.
func tileOf(name string, of term, fields string) simd.Routine {
	const shared = "C [M][N]T, M, N, K int, A [M][(K-1)*AStep+1]T, AStep int, " +
		"B [K][panelsExtent(N, lanes*registers/8, BPanel)]T, BPanel int, Beta T, Stream bool, "
	return simd.Routine{Signature: name + "(" + shared + fields + ")", Struct: "Tile[T]", Body: func(f *simd.Func) { tile(f, of) }}
}

// A tile's sums fill three quarters of the registers.
const tileRows = 6

func tileRegisters(v simd.Variant) int { return v.Registers / 8 }
func panelWidth(v simd.Variant) int    { return tileRegisters(v) * v.Lanes() }

// shapesFile tells package asm the tiles' shapes.
func shapesFile() []byte {
	var w bytes.Buffer
	fmt.Fprintf(&w, "%spackage asm\n\n// shapes holds float32, then float64, for each level with assembly.\nvar shapes = [...][2]Shape{\n", simd.Header)
	for _, t := range simd.Targets {
		fmt.Fprintf(&w, "%s: {", strings.ToLower(t.Name))
		for _, v := range []simd.Variant{{Target: t, Bits: 32}, {Target: t, Bits: 64}} {
			fmt.Fprintf(&w, "{Lanes: %d, Rows: %d, Panel: %d},", v.Lanes(), tileRows, panelWidth(v))
		}
		w.WriteString("},\n")
	}
	w.WriteString("}\n")
	return w.Bytes()
}

// tiler emits Tile. Between tiles nearly all of its state is in the frame,
// to leave room for the inner loop.
type tiler struct {
	*simd.Func
	m, n, k, aStep, bPanel, pace simd.Arg
	alpha, beta, stream          simd.Arg
	scales, accumulates, fetches simd.Arg
	a, b, c, weights             simd.Array

	term  term
	row   simd.Arg
	col   simd.Int // in bytes
	ahead simd.Int // the next address to prefetch
}

func tile(f *simd.Func, of term) {
	t := tiler{Func: f, term: of, a: f.Array("A"), b: f.Array("B"), c: f.Array("C")}
	t.m, t.n, t.k, t.aStep, t.bPanel = f.Arg("M"), f.Arg("N"), f.Arg("K"), f.Arg("AStep"), f.Arg("BPanel")
	t.beta, t.stream = f.Arg("Beta"), f.Arg("Stream")
	t.accumulates, t.fetches = f.Derived("accumulates", "Beta != 0"), f.Derived("fetches", "K >= 16 && !Stream")
	t.row = f.DerivedInt("row", "0")
	heights := []int{tileRows, 2, 1}
	if t.isProduct() {
		t.alpha, t.scales = f.Arg("Alpha"), f.Derived("scales", "Alpha != 1")
		heights = []int{tileRows, 4, 2, 1}
	}
	if of.weighted {
		t.weights = f.Array("Weights")
	} else {
		t.pace = f.DerivedInt("pace", fmt.Sprintf("pace(Ahead, M, N, K, %d, %d)", tileRows, panelWidth(f.Variant)))
		// With nothing to fetch, any address that is in the cache will do.
		t.ahead = f.Array("Ahead").Start()
		f.If(t.pace.Load().Equal(simd.Imm(0)), func() { f.SetInt(t.ahead, t.b.Start()) })
	}
	for _, height := range heights {
		t.strips(height)
	}
}

func (t *tiler) isProduct() bool { return t.term.name == product.name }

// strips covers c with rows of tiles for as long as the height fits.
func (t *tiler) strips(height int) {
	full := tileRegisters(t.Variant)
	panelBytes := simd.Imm(full * t.VectorBytes)
	t.Repeat(func() simd.Cond { return t.Plus(t.row.Load(), simd.Imm(height)).AtMost(t.m.Load()) }, func() {
		t.col = t.Int(simd.Imm(0))
		t.Repeat(func() simd.Cond { return t.Plus(t.col, panelBytes).AtMost(t.n.Bytes()) }, func() {
			t.fit(0, height, full, false)
			t.Advance(t.col, panelBytes)
		})
		t.If(t.col.Less(t.n.Bytes()), func() {
			wholeRegisters := t.Shifted(t.Plus(t.Minus(t.n.Bytes(), t.col), simd.Imm(-1)), -simd.Log2(t.VectorBytes))
			t.Switch(wholeRegisters, full, func(whole int) { t.fit(0, height, whole+1, true) })
		})
		t.row.Store(t.Plus(t.row.Load(), simd.Imm(height)))
	})
}

// fit emits a tile, in halves if it would not fit the registers.
func (t *tiler) fit(top, height, width int, edge bool) {
	needed := height*width + width + 1 + t.term.spare
	if edge {
		needed++ // AVX2's mask
	}
	if needed > t.Registers {
		t.fit(top, height/2, width, edge)
		t.fit(top+height/2, height-height/2, width, edge)
		return
	}
	t.Comment("%s, %d rows of %d registers", t.term.name, height, width)
	var last *simd.Part
	if edge {
		last = t.Part(t.Minus(t.Minus(t.n.Bytes(), t.col), simd.Imm((width-1)*t.VectorBytes)))
	}
	t.If(t.fetches.IsSet(), func() {
		t.eachRowOfC(top, height, func(_ int, at simd.Addr) {
			for line := 0; line < width*t.VectorBytes; line += simd.CacheLine {
				t.Prefetch(at.Plus(line))
			}
		})
	})
	t.write(top, t.accumulate(top, height, width, last), last)
}

// rowStart returns the address of a row of the tile in a or c, and the stride.
func (t *tiler) rowStart(matrix simd.Array, top int) (start, stride simd.Int) {
	row := t.row.Load()
	if top > 0 {
		t.Advance(row, simd.Imm(top))
	}
	stride = matrix.Stride()
	return t.Plus(matrix.Start(), t.Times(row, stride)), stride
}

func (t *tiler) eachRowOfC(top, height int, body func(i int, at simd.Addr)) {
	c, stride := t.rowStart(t.c, top)
	t.Advance(c, t.col)
	for i := range height {
		if i > 0 {
			t.Advance(c, stride)
		}
		body(i, simd.At(c))
	}
}

// accumulate is the inner loop: it returns the sums, one Vec for each row.
func (t *tiler) accumulate(top, height, width int, last *simd.Part) []simd.Vec {
	panel := t.Shifted(t.col, -simd.Log2(tileRegisters(t.Variant)*t.VectorBytes))
	b := t.Plus(t.b.Start(), t.Times(panel, t.bPanel.Bytes()))
	first, aStride := t.rowStart(t.a, top)
	a := []simd.Int{first}
	for len(a) < height {
		a = append(a, t.Plus(a[len(a)-1], aStride))
	}
	aStep := t.aStep.Bytes()
	end, along, bStride := t.Times(t.k.Load(), aStep), t.Int(simd.Imm(0)), t.b.Stride()

	// There are registers for the weights or for prefetching, but not for both.
	var weights, pace simd.Int
	if t.term.weighted {
		weights = t.weights.Start()
	} else {
		pace = t.pace.Load()
	}

	sums := make([]simd.Vec, height)
	for i := range sums {
		sums[i] = t.Zeros(width)
	}
	load := t.Broadcast
	if t.isProduct() {
		load = t.Factor
	}
	if t.LaneProducts && t.isProduct() && height == tileRows && last == nil {
		// Where a row's numbers lie side by side, one load serves several steps.
		t.If(aStep.Equal(simd.Imm(t.ElemBytes())), func() {
			const steps = 4
			stride := t.Shifted(pace, simd.Log2(steps))
			t.While(along.Less(t.Minus(end, simd.Imm(steps*t.ElemBytes()))), func() {
				t.Prefetch(simd.At(t.ahead))
				t.Advance(t.ahead, stride)
				for range steps / t.Lanes() {
					t.laneSteps(sums, a, along, b, bStride)
				}
			})
		})
	}
	t.AlignLoop()
	t.DoWhile(along.Less(end), func() {
		var weight simd.Vec
		if t.term.weighted {
			weight = t.Broadcast(simd.At(weights))
			t.Advance(weights, simd.Imm(t.ElemBytes()))
		} else {
			t.Prefetch(simd.At(t.ahead))
			t.Advance(t.ahead, pace)
		}
		y := t.Load(simd.At(b), width, last)
		for i, sum := range sums {
			x := load(simd.At(a[i]).Index(along))
			for j := range sum {
				t.term.add(t.Func, sum[j:j+1], y[j:j+1], x, weight)
			}
		}
		t.Advance(b, bStride)
		t.Advance(along, aStep)
	})
	return sums
}

// laneSteps takes a register's worth of steps. The rows of a leave two registers for b.
func (t *tiler) laneSteps(sums []simd.Vec, a []simd.Int, along, b, bStride simd.Int) {
	x := make([]simd.Vec, len(a))
	for lane := range t.Lanes() {
		for j := 0; j < len(sums[0]); j += 2 {
			y := t.Load(simd.At(b).Plus(j*t.VectorBytes), 2, nil)
			for i, sum := range sums {
				if x[i] == nil { // among the FMAs, where it fills a dispatch slot
					x[i] = t.Load(simd.At(a[i]).Index(along), 1, nil)
				}
				t.AddLaneProduct(sum[j:j+2], y, x[i], lane)
			}
		}
		t.Advance(b, bStride)
	}
	t.Advance(along, simd.Imm(t.VectorBytes))
}

// write sets c to alpha·sums + beta·c.
func (t *tiler) write(top int, sums []simd.Vec, last *simd.Part) {
	if t.isProduct() {
		t.If(t.scales.IsSet(), func() {
			alpha := t.alpha.Splat()
			for _, sum := range sums {
				for j := range sum {
					t.Set(sum[j:j+1], t.Mul(sum[j:j+1], alpha))
				}
			}
		})
	}
	t.If(t.accumulates.IsSet(), func() {
		beta := t.beta.Splat()
		t.eachRowOfC(top, len(sums), func(i int, at simd.Addr) {
			t.AddProduct(sums[i], t.Load(at, len(sums[i]), last), beta)
		})
	})
	store := func() {
		t.eachRowOfC(top, len(sums), func(i int, at simd.Addr) { t.Store(at, sums[i], last) })
	}
	if last != nil || !t.Streams {
		store()
		return
	}
	t.IfElse(t.stream.IsSet(), func() {
		t.eachRowOfC(top, len(sums), func(i int, at simd.Addr) { t.Stream(at, sums[i]) })
	}, store)
}
