package pairs

import (
	"math"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
)

// A mask hides some pairs from the sink.
type mask struct {
	diagonals dense.Span // those whose j − i lies here
	keep      []bool     // if not nil, those whose column it does not keep
}

func maskFor(belowDiagonal, onDiagonal bool) (m mask) {
	if belowDiagonal {
		m.diagonals.Start = -math.MaxInt / 2
	}
	if onDiagonal {
		m.diagonals.End = 1
	}
	return m
}

func (m *mask) hides(i, j int) bool {
	return m.diagonals.Start <= j-i && j-i < m.diagonals.End || m.keep != nil && !m.keep[j]
}

// hidden returns the columns that the diagonals hide in a row of a region. The wide side's places ascend.
func (m *mask) hidden(r *region, row int) dense.Span {
	along := m.diagonals
	if r.axis == asm.Columns {
		along = dense.Span{Start: 1 - along.End, End: 1 - along.Start}
	}
	along = along.Shift(r.tall.At(row))
	return dense.Span{Start: r.wide.Below(along.Start), End: r.wide.Below(along.End)}
}

// touches reports whether the diagonals may hide any of a region.
func (m *mask) touches(r *region) bool {
	if m.diagonals.Len() <= 0 {
		return false
	}
	x, y := tallAndWide(r.axis, r.tall, r.wide)
	return y.At(0)-x.At(x.Len()-1) < m.diagonals.End && y.At(y.Len()-1)-x.At(0) >= m.diagonals.Start
}

// hiddenColumns returns how many of a region's first columns are hidden in all its rows.
func (m *mask) hiddenColumns(r *region) int {
	if !m.touches(r) {
		return 0
	}
	first, last := m.hidden(r, 0), m.hidden(r, r.tall.Len()-1)
	if first.Start > 0 || last.Start > 0 {
		return 0
	}
	return min(first.End, last.End)
}

// pieces yields rectangles that together hold each visible entry of a region once.
func (m *mask) pieces(r *region, yield func(rows, cols dense.Span) bool) {
	height, width := r.tall.Len(), r.wide.Len()
	piece := func(rows dense.Span, left, right int) bool {
		return left >= right || yield(rows, dense.Span{Start: left, End: right})
	}
	for top := 0; top < height; {
		// A run of rows that all have hidden entries, or all have none, shares the columns on either side of those.
		rows, marked := dense.Span{Start: top, End: top + 1}, m.hidden(r, top)
		for ; rows.End < height; rows.End++ {
			next := m.hidden(r, rows.End)
			if next.Len() > 0 != (marked.Len() > 0) {
				break
			}
			if next.Len() > 0 {
				marked = dense.Span{Start: min(marked.Start, next.Start), End: max(marked.End, next.End)}
			}
		}
		if top = rows.End; marked.Len() <= 0 {
			marked = dense.Span{}
		}
		ok := piece(rows, 0, marked.Start) && piece(rows, marked.End, width)
		for i := rows.Start; ok && i < rows.End && marked.Len() > 0; i++ {
			row, own := dense.Span{Start: i, End: i + 1}, m.hidden(r, i)
			ok = piece(row, marked.Start, own.Start) && piece(row, own.End, marked.End)
		}
		if !ok {
			return
		}
	}
}
