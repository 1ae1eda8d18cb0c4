package main

import "github.com/simdkern/simdkern/gen/simd"

// An edge is how the last register of a tile's row fits the columns that are left. It is nil for a whole tile.
// Where masks are dear, that register moves back to end with the row, and repeats some lanes of the one before.
type edge struct {
	part *simd.Part
	back simd.Int // without a part, the bytes from the row's start to that register
}

// overlaps reports whether an edge of so many registers needs no mask.
func (t *tiler) overlaps(width int) bool { return width > 1 && !t.MaskRegisters }

func (t *tiler) edgeOf(width int) *edge {
	left := t.Minus(t.width.Load(), t.col)
	if t.overlaps(width) {
		return &edge{back: t.Minus(left, simd.Imm(t.VectorBytes))}
	}
	return &edge{part: t.Part(t.Minus(left, simd.Imm((width-1)*t.VectorBytes)))}
}

// place returns where register j of a row of a tile lies, and which part of it.
func (t *tiler) place(row simd.Addr, j, width int, last *edge) (simd.Addr, *simd.Part) {
	switch at := row.Plus(j * t.VectorBytes); {
	case last == nil || j < width-1:
		return at, nil
	case last.part != nil:
		return at, last.part
	}
	return row.Index(last.back), nil
}

func (t *tiler) loadRegister(row simd.Addr, j, width int, last *edge) simd.Vec {
	at, part := t.place(row, j, width, last)
	return t.Load(at, 1, part)
}

func (t *tiler) loadRow(row simd.Addr, width int, last *edge) simd.Vec {
	if last == nil {
		return t.Load(row, width, nil)
	}
	return append(t.Load(row, width-1, nil), t.loadRegister(row, width-1, width, last)...)
}

func (t *tiler) storeRow(row simd.Addr, v simd.Vec, last *edge) {
	if last == nil {
		t.Store(row, v, nil)
		return
	}
	whole := len(v) - 1
	t.Store(row, v[:whole], nil)
	at, part := t.place(row, whole, len(v), last)
	t.Store(at, v[whole:], part)
}
