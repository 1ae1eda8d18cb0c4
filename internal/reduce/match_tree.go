package reduce

import (
	"math/bits"
	"sort"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/pairs"
	"github.com/simdkern/simdkern/internal/scratch"
)

var treeMatches scratch.Recycler

// A treeMatch takes the blocks of a tree, which are thick with matches, in shuffled columns.
//
// Walking a tree costs less than keeping its matches somewhere. So a first round
// counts each row's matches, and a second writes them where they belong.
type treeMatch[T asm.Float] struct {
	criterion[T]
	call        *pairs.Call[T]
	offDiagonal bool
	assurance   T // a score below it is sure to match

	counts []int      // of each row, in the first round
	dst    Matches[T] // in the second

	// For each line of the band: where its next match goes, and how many blocks it has had matches from.
	next, blocks []int
}

func (m treeMatch[T]) run(dst *Matches[T], arena *scratch.Arena) error {
	rows, _ := m.call.Dims()
	assurance := scratch.Filled(arena, 1, m.bound)
	if m.filter == pairs.BeforeMap {
		m.call.Assurances(assurance, arena)
	}
	m.counts, m.assurance = scratch.Take[int](arena, rows), assurance[0]
	if err := pairs.Run(m.call, m, &treeMatches); err != nil {
		return err
	}
	var total int64
	for _, count := range m.counts {
		total += int64(count)
	}
	if err := roomForMatches[T](total); err != nil {
		return err
	}
	dst.resize(rows, int(total))
	for row, count := range m.counts {
		dst.Start[row+1] = dst.Start[row] + count
	}
	m.counts, m.dst = nil, *dst
	return pairs.Run(m.call, m, &treeMatches)
}

func (m *treeMatch[T]) Start(band *pairs.Band[T]) pairs.Intake[T] {
	m.next, m.blocks = scratch.Filled(band.Arena, band.X.Len(), 0), scratch.Filled(band.Arena, band.X.Len(), 0)
	for line := 0; line < len(m.next) && m.counts == nil; line++ {
		m.next[line] = m.dst.Start[band.X.At(line)]
	}
	return pairs.Intake[T]{Blocks: m, Cutoffs: m.cutoffs(band)}
}

// Merge has nothing to do, since a walk of a tree is never cut into parts.
func (m *treeMatch[T]) Merge(*treeMatch[T]) {}

func (m *treeMatch[T]) Finish(band *pairs.Band[T]) error {
	for line, end := range m.next {
		if row := band.X.At(line); m.counts != nil {
			m.counts[row] = end
		} else if start := m.dst.Start[row]; m.blocks[line] > 1 {
			sortByColumn(m.dst.Index[start:end], m.dst.Value[start:end], band.Arena)
		}
	}
	return nil
}

// Take sorts the columns once for all the lines, which then read off their matches in order.
func (m *treeMatch[T]) Take(b *pairs.Block[T]) error {
	var order []int
	ids := b.Y.Spell(nil)
	if m.counts == nil {
		order = ascending(ids, b.Arena)
	} else {
		order = dense.Run(dense.Upto(b.M)).Spell(scratch.Take[int](b.Arena, b.M))
	}
	marks, sure := m.mark(b, order)
	if sure && m.counts != nil {
		for word := range dense.CeilDiv(b.M, markDigits[T]()) {
			for line, mark := range marks.Row(word, b.N) {
				m.next[b.Lines.Start+line] += bits.OnesCount64(uint64(int64(mark)))
			}
		}
		return nil
	}
	cols, values, ends := marked(b, marks, ids, order)
	if len(values) == 0 {
		return nil
	}
	if m.filter == pairs.BeforeMap {
		m.call.Map(values, func(entry int) (i, j int) { return b.X.At(sort.SearchInts(ends, entry+1)), cols[entry] }, b.Arena)
	}
	asm.Affine(asm.Vector(values), asm.Vector(values), 1, len(values), 1, 0, false) // turns −0 into 0
	start := 0
	for i, end := range ends {
		count, line := end-start, b.Lines.Start+i
		if !sure {
			count = m.keepMatches(cols[start:end], values[start:end], b.X.At(i))
		}
		if at := m.next[line]; m.counts == nil && count > 0 {
			copy(m.dst.Index[at:at+count], cols[start:])
			copy(m.dst.Value[at:at+count], values[start:])
			m.blocks[line]++
		}
		m.next[line], start = m.next[line]+count, end
	}
	return nil
}

// markDigits is how many rows a mark, which is a number, has room for.
func markDigits[T asm.Float]() int { return 6 * asm.SizeOf[T]() }

// mark marks the entries that pass the threshold, in an order of the rows. It reports whether all of them are sure to match.
func (m *treeMatch[T]) mark(b *pairs.Block[T], order []int) (marks asm.Strided[T], sure bool) {
	digits, doubts, unsure := markDigits[T](), scratch.Take[T](b.Arena, b.N), int64(0)
	thresholds, assurances := scratch.Filled(b.Arena, b.N, m.threshold), scratch.Filled(b.Arena, b.N, -m.assurance)
	marks = scratch.Matrix[T](b.Arena, dense.CeilDiv(b.M, digits), b.N)
	for top := 0; top < b.M; top += digits {
		rows, passed := order[top:min(top+digits, b.M)], marks.Row(top/digits, b.N)
		asm.Mark(b.Strided, b.N, rows, m.toward, thresholds, passed)
		asm.Mark(b.Strided, b.N, rows, -m.toward, assurances, doubts)
		for line, doubt := range doubts {
			unsure |= int64(doubt) & int64(passed[line])
		}
	}
	return marks, unsure == 0
}

// marked lists the marked entries, line after line, and where each line's end.
func marked[T asm.Float](b *pairs.Block[T], marks asm.Strided[T], ids, order []int) (cols []int, entries []T, ends []int) {
	digits := markDigits[T]()
	cols, entries, ends = scratch.Take[int](b.Arena, b.M*b.N), scratch.Take[T](b.Arena, b.M*b.N), scratch.Take[int](b.Arena, b.N)
	count := 0
	for line := range ends {
		for top, word := 0, 0; top < b.M; top, word = top+digits, word+1 {
			count += readMarked(cols[count:], entries[count:], uint64(int64(*marks.At(word, line))), order[top:], ids, b.From(0, line))
		}
		ends[line] = count
	}
	return cols[:count], entries[:count], ends
}

// readMarked copies the entries of a column that some marks pick from a list of rows, and returns
// their number. Inlined, its loop would not keep its variables in registers.
//
//go:noinline
func readMarked[T asm.Float](cols []int, entries []T, marks uint64, rows, ids []int, column asm.Strided[T]) (count int) {
	for ; marks != 0; marks, count = marks&(marks-1), count+1 {
		row := rows[bits.TrailingZeros64(marks)]
		cols[count], entries[count] = ids[row], column.Data[row*column.Stride]
	}
	return count
}

// keepMatches moves a line's matches, less its diagonal entry if that is hidden, to the front, and returns their number.
func (m *treeMatch[T]) keepMatches(cols []int, values []T, row int) (count int) {
	sign, bound := m.sign, m.bound
	for i, v := range values[:len(cols)] {
		if col := cols[i]; sign*v <= bound && (col != row || !m.offDiagonal) {
			cols[count], values[count] = col, v
			count++
		}
	}
	return count
}
