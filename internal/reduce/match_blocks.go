package reduce

import (
	"math/bits"
	"sort"

	"github.com/simdkern/simdkern/asm"

	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/pairs"
	"github.com/simdkern/simdkern/internal/scratch"
)

// The blocks of a tree are thick with matches, in shuffled columns. So they are not
// sifted. Their columns are sorted once for all the lines, which then read off their matches in order.

// Take adds the matches of a block that has a line in each column.
func (m *match[T]) Take(b *pairs.Block[T]) error {
	ids, sign := b.Y.Spell(nil), m.sign
	if m.filter != pairs.OnValues {
		sign = T(m.call.Toward())
	}
	order, digits := ascending(ids, b.Arena), 8*asm.SizeOf[T]()*3/4
	marks, cutoffs := scratch.Matrix[T](b.Arena, dense.CeilDiv(b.M, digits), b.N), scratch.Filled(b.Arena, b.N, m.threshold)
	for top := 0; top < b.M; top += digits {
		asm.Mark(b.Strided, b.N, order[top:min(top+digits, b.M)], sign, cutoffs, marks.Row(top/digits, b.N))
	}

	cols, values, ends := scratch.Take[int](b.Arena, b.M*b.N), scratch.Take[T](b.Arena, b.M*b.N), scratch.Take[int](b.Arena, b.N)
	count := 0
	for line := range ends {
		for top, word := 0, 0; top < b.M; top, word = top+digits, word+1 {
			count += readMarked(cols[count:], values[count:], uint64(int64(*marks.At(word, line))), order[top:], ids, b.From(0, line))
		}
		ends[line] = count
	}
	if m.filter == pairs.BeforeMap && count > 0 {
		m.call.Map(values[:count], func(entry int) (i, j int) { return b.X.At(sort.SearchInts(ends, entry+1)), cols[entry] }, b.Arena)
	}

	start, count := 0, 0
	for line, end := range ends {
		itself := -1
		if m.offDiagonal {
			itself = b.X.At(line)
		}
		count += m.addLine(b.Lines.Start+line, itself, cols[start:end], values[start:end])
		start = end
	}
	return m.count(count)
}

// readMarked copies the entries of a column that some marks pick from a list of rows, and returns their number.
//
//go:noinline
func readMarked[T asm.Float](cols []int, values []T, marks uint64, rows, ids []int, column asm.Strided[T]) (count int) {
	for ; marks != 0; marks, count = marks&(marks-1), count+1 {
		row := rows[bits.TrailingZeros64(marks)]
		cols[count], values[count] = ids[row], column.Data[row*column.Stride]
	}
	return count
}

// addLine adds those of a line's entries that match, but for one column, and returns their number.
func (m *match[T]) addLine(line, hidden int, cols []int, values []T) (count int) {
	for sign, bound := m.sign, m.bound; len(cols) > 0; {
		p := m.pages.withRoom()
		size, length := min(len(cols), pageSize-p.used), 0
		toCols, toValues := p.cols[p.used:], p.values[p.used:]
		for i, v := range values[:size] {
			if col := cols[i]; sign*v <= bound && col != hidden {
				toCols[length], toValues[length] = col, v+0
				length++
			}
		}
		p.endRun(line, length)
		cols, values, count = cols[size:], values[size:], count+length
	}
	return count
}
