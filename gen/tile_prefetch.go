package main

import (
	"fmt"

	"github.com/simdkern/simdkern/gen/simd"
)

// startPrefetching sets what the inner loop asks for at each step.
func (t *tiler) startPrefetching() {
	steps := fmt.Sprint("K, ", tileRows)
	if t.crosses {
		steps = fmt.Sprint("K/3, ", crossedRows)
	}
	t.pace = t.Variable(t.DerivedInt("pace", fmt.Sprintf("pace(Ahead, M, N, %s, %d)", steps, panelWidth(t.Variant))).Load())
	t.ahead = t.Array("Ahead").Start()
	// With nothing to fetch, any address that is in the cache will do.
	t.If(t.pace.Load().Equal(simd.Imm(0)), func() { t.SetInt(t.ahead, t.b.Start()) })
	if !t.isGemm() {
		return
	}
	t.rowEnd, t.lastRowEnd = t.Variable(t.ahead), t.Variable(t.ahead)
	t.If(t.Arg("NextPace").IsSet(), func() {
		next := t.Array("Next")
		t.SetInt(t.ahead, next.Start())
		t.pace.Store(t.Arg("NextPace").Load())
		t.rowEnd.Store(t.Plus(t.ahead, t.Arg("NextCols").Bytes()))
		t.lastRowEnd.Store(t.Plus(t.rowEnd.Load(), t.Times(next.Stride(), t.Minus(t.Arg("NextRows").Load(), simd.Imm(1)))))
	})
}

// fetchNextRow moves the prefetching on to another row of Next, if the tile before has finished one.
func (t *tiler) fetchNextRow() {
	t.If(t.rowEnd.Load().Less(t.lastRowEnd.Load()), func() {
		t.If(t.ahead.AtLeast(t.rowEnd.Load()), func() {
			t.rowEnd.Add(t.Array("Next").Stride())
			t.SetInt(t.ahead, t.Minus(t.rowEnd.Load(), t.Arg("NextCols").Bytes()))
		})
	})
}

// fetchResult asks for the tile's part of C, or of Later if there is one.
func (t *tiler) fetchResult(top, height, width int) {
	if t.isGemm() {
		t.fetchNextRow()
	}
	later := t.Array("Later")
	start, stride := t.strip.Load(), later.Stride()
	t.IfElse(stride.Equal(simd.Imm(0)), func() { t.SetInt(stride, t.cStride.Load()) }, func() {
		t.SetInt(start, t.Plus(later.Start(), t.Times(t.row.Load(), stride)))
	})
	t.eachRow(t.Plus(start, t.col), stride, top, height, func(_ int, at simd.Addr) {
		for line := 0; line < width*t.VectorBytes; line += simd.CacheLine {
			t.Prefetch(at.Plus(line))
		}
	})
}
