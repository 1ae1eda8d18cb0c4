package main

import (
	"fmt"

	"github.com/simdkern/simdkern/gen/simd"
)

// startPrefetching sets what the inner loop asks for at each step.
func (t *tiler) startPrefetching() {
	t.pace = t.Variable(t.DerivedInt("pace", fmt.Sprintf("pace(Ahead, M, N, K, %d, %d)", tileRows, panelWidth(t.Variant))).Load())
	t.ahead = t.Array("Ahead").Start()
	// With nothing to fetch, any address that is in the cache will do.
	t.If(t.pace.Load().Equal(simd.Imm(0)), func() { t.SetInt(t.ahead, t.b.Start()) })
	if t.isGemm() {
		t.nextRow, t.lastRow = t.Variable(t.ahead), t.Variable(t.ahead)
		t.fetchesNext = t.Derived("fetchesNext", "Next.Stride != 0 && K >= 16")
		t.If(t.fetchesNext.IsSet(), func() { t.pace.Store(t.Int(simd.Imm(t.ElemBytes()))) })
	}
}

// aimAtNextRows notes the rows of Next that match the strip's.
func (t *tiler) aimAtNextRows(height int) {
	stride := t.Array("Next").Stride()
	first := t.Plus(t.Array("Next").Start(), t.Times(t.row.Load(), stride))
	t.nextRow.Store(first)
	t.lastRow.Store(t.Plus(first, t.Times(stride, t.Int(simd.Imm(height-1)))))
}

// fetchNextRow has each of a strip's first tiles ask for one of those rows.
func (t *tiler) fetchNextRow() {
	t.If(t.fetchesNext.IsSet(), func() {
		t.SetInt(t.ahead, t.nextRow.Load())
		t.If(t.ahead.Less(t.lastRow.Load()), func() { t.nextRow.Add(t.Array("Next").Stride()) })
	})
}
