package main

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/simdkern/simdkern/gen/simd"
)

var tileRoutines = simd.Group{Name: "tile", Routines: []simd.Routine{
	tileOf("TileProduct", "Alpha T, Ahead []T, Next [0][0]T, NextRows, NextCols, NextPace int)", tiler{term: product}),
	tileOf("TileExpansion", "RowNorms [M]T, ColNorms [N]T, Ahead []T) T", tiler{term: product, expands: true}),
	tileOf("TileCrossed", "RowNorms [M]T, ColNorms [N]T, Partial bool, Ahead []T) T", tiler{term: product, expands: true, crosses: true}),
	tileOf("TileSquaredDifference", "Ahead []T)", tiler{term: squaredDifference}),
	tileOf("TileScaledDifference", "Weights [K]T)", tiler{term: scaledDifference}),
	tileOf("TileAbsoluteDifference", "Weights [K]T)", tiler{term: absoluteDifference}),
}}

// tileOf is a tile whose signature goes on from the fields of a purego.Tile that all read.
func tileOf(name, rest string, t tiler) simd.Routine {
	const shared = "C [M][N]T, M, N, K int, A [M][(K-1)*AStep+1+(M-1)/(lanes*registers/8)*AGap]T, AStep, AGap int, " +
		"B [K][panelsExtent(N, lanes*registers/8, BPanel)]T, BPanel int, Beta T, Stream bool, Later [0][0]T, "
	return simd.Routine{Signature: name + "(" + shared + rest, Struct: "Tile[T]", Body: t.emit}
}

// A tile's sums fill three quarters of the registers.
const tileRows = 6

// busySums is how many independent sums keep two FMA pipes busy.
const busySums = 8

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

// tiler emits a tile routine. The inner loop needs all the general registers, so
// between tiles only the rows of A keep theirs, and the rest is in the frame.
type tiler struct {
	*simd.Func
	term    term
	expands bool
	crosses bool

	m, aGap, stream, accumulates, fetches simd.Arg
	a, b, c                               simd.Array
	// These are in bytes.
	width, depth, aStep, bStride, bPanel, cStride, pace simd.Variable
	row                                                 simd.Variable // a count
	panel, strip                                        simd.Variable // where this tile's B and this strip's C start
	rowEnd, lastRowEnd                                  simd.Variable // of the row of Next that is being prefetched, and of its last

	rows   []simd.Int // where this strip's rows of A start
	col    simd.Int   // in bytes
	ahead  simd.Int   // the next address to prefetch
	scales simd.Arg
	least  func() simd.Addr // of the expansion's entries so far
}

func (t tiler) emit(f *simd.Func) {
	t.Func, t.a, t.b, t.c = f, f.Array("A"), f.Array("B"), f.Array("C")
	t.m, t.aGap, t.stream = f.Arg("M"), f.Arg("AGap"), f.Arg("Stream")
	t.accumulates, t.fetches = f.Derived("accumulates", "Beta != 0"), f.Derived("fetches", "K >= 16 && !Stream")
	t.width, t.depth = f.Variable(f.Arg("N").Bytes()), f.Variable(f.Times(f.Arg("K").Load(), f.Arg("AStep").Bytes()))
	t.aStep, t.bStride, t.bPanel = f.Variable(f.Arg("AStep").Bytes()), f.Variable(t.b.Stride()), f.Variable(f.Arg("BPanel").Bytes())
	t.cStride, t.strip, t.panel, t.row = f.Variable(t.c.Stride()), f.Variable(t.c.Start()), f.Variable(t.b.Start()), f.Variable(f.Int(simd.Imm(0)))
	if !t.term.weighted {
		t.startPrefetching()
	}
	heights := []int{tileRows, 2, 1}
	switch {
	case t.expands:
		if t.crosses {
			heights[0] = crossedRows
		}
		t.least = f.Slot(1)
		f.Store(t.least(), f.Const(math.Inf(1)), nil)
	case t.isProduct():
		t.scales, heights = f.Derived("scales", "Alpha != 1"), []int{tileRows, 4, 2, 1}
	}
	for _, height := range heights {
		t.strips(height)
	}
	if t.expands {
		f.Return(f.Fold(f.Load(t.least(), 1, nil), f.Lower))
	}
}

func (t *tiler) isGemm() bool { return t.isProduct() && !t.expands }

func (t *tiler) isProduct() bool { return t.term.name == product.name }

// strips covers c with rows of tiles for as long as the height fits.
func (t *tiler) strips(height int) {
	full := tileRegisters(t.Variant)
	t.Repeat(func() simd.Cond { return t.Plus(t.row.Load(), simd.Imm(height)).AtMost(t.m.Load()) }, func() {
		stride := t.a.Stride()
		t.rows = []simd.Int{t.Plus(t.a.Start(), t.Times(t.row.Load(), stride))}
		for len(t.rows) < height {
			t.rows = append(t.rows, t.Plus(t.rows[len(t.rows)-1], stride))
		}
		t.If(t.aGap.IsSet(), func() {
			for i, row := range t.rows {
				panels := t.Shifted(t.Plus(t.row.Load(), simd.Imm(i)), -simd.Log2(panelWidth(t.Variant)))
				t.Advance(row, t.Times(panels, t.aGap.Bytes()))
			}
		})
		t.col = t.Int(simd.Imm(0))
		t.panel.Store(t.b.Start())
		// A low tile takes several panels at once, or its few sums would wait for each other.
		together := max(busySums/(height*full), 1)
		if t.crosses {
			together = 1 // its blocks are cut to whole tiles
		}
		for _, panels := range slices.Compact([]int{together, 1}) {
			step := simd.Imm(panels * full * t.VectorBytes)
			t.Repeat(func() simd.Cond { return t.Plus(t.col, step).AtMost(t.width.Load()) }, func() {
				t.fit(0, height, panels*full, false)
				t.Advance(t.col, step)
				t.panel.Add(t.Shifted(t.bPanel.Load(), simd.Log2(panels)))
			})
		}
		t.If(t.col.Less(t.width.Load()), func() {
			wholeRegisters := t.Shifted(t.Plus(t.Minus(t.width.Load(), t.col), simd.Imm(-1)), -simd.Log2(t.VectorBytes))
			t.Switch(wholeRegisters, full, func(whole int) { t.fit(0, height, whole+1, true) })
		})
		t.row.Add(simd.Imm(height))
		t.strip.Add(t.Times(t.cStride.Load(), t.Int(simd.Imm(height))))
	})
}

// fit emits a tile, in halves if it would not fit the registers.
func (t *tiler) fit(top, height, width int, atEdge bool) {
	needed := height*width + min(width, tileRegisters(t.Variant)) + 1 + t.term.spare
	if t.crosses {
		needed += width + 3
	}
	if needed > t.Registers {
		t.fit(top, height/2, width, atEdge)
		t.fit(top+height/2, height-height/2, width, atEdge)
		return
	}
	t.Comment("%s, %d rows of %d registers", t.term.name, height, width)
	t.If(t.fetches.IsSet(), func() { t.fetchResult(top, height, width) })
	if !atEdge {
		t.write(top, t.accumulate(t.rows[top:][:height], width, nil), nil)
		return
	}
	// The edge takes the register of the column, which the inner loop does not need.
	last, col := t.edgeOf(width), t.Variable(t.col)
	sums := t.accumulate(t.rows[top:][:height], width, last)
	t.SetInt(t.col, col.Load())
	t.write(top, sums, last)
}

func (t *tiler) eachRowOfC(top, height int, body func(i int, at simd.Addr)) {
	t.eachRow(t.Plus(t.strip.Load(), t.col), t.cStride.Load(), top, height, body)
}

func (t *tiler) eachRow(c, stride simd.Int, top, height int, body func(i int, at simd.Addr)) {
	for i := range top + height {
		if i > 0 {
			t.Advance(c, stride)
		}
		if i >= top {
			body(i-top, simd.At(c))
		}
	}
}

// accumulate is the inner loop: it returns the sums, one Vec for each row.
func (t *tiler) accumulate(a []simd.Int, width int, last *edge) []simd.Vec {
	height, b, bStride := len(a), t.panel.Load(), t.bStride.Load()
	along, aStep, end := t.Int(simd.Imm(0)), t.aStep.Load(), t.depth.Load()
	full, panels := tileRegisters(t.Variant), []simd.Addr{simd.At(b)}
	for len(panels)*full < width {
		panels = append(panels, simd.At(b).Index(t.Times(t.bPanel.Load(), t.Int(simd.Imm(len(panels))))))
	}

	// There are registers for the weights or for prefetching, but not for both.
	var weights, pace simd.Int
	if t.term.weighted {
		weights = t.Array("Weights").Start()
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
	loop := t.DoWhile
	if t.crosses {
		t.crossedSteps(sums, a, along, b, bStride, aStep, pace, last)
		end, loop = t.depth.Load(), t.While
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
	if !t.crosses {
		t.AlignLoop()
	}
	loop(along.Less(end), func() {
		var weight simd.Vec
		if t.term.weighted {
			weight = t.Broadcast(simd.At(weights))
			t.Advance(weights, simd.Imm(t.ElemBytes()))
		} else {
			t.Prefetch(simd.At(t.ahead))
			t.Advance(t.ahead, pace)
		}
		x := make([]simd.Vec, height)
		for panel, at := range panels {
			y := t.loadRow(at, min(width, full), last)
			for i, sum := range sums {
				if panel == 0 {
					x[i] = load(simd.At(a[i]).Index(along))
				}
				for j := range y {
					t.term.add(t.Func, sum[panel*full+j:][:1], y[j:j+1], x[i], weight)
				}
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
