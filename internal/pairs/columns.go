package pairs

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/formula"
	"github.com/simdkern/simdkern/internal/points"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/tune"
	"github.com/simdkern/simdkern/internal/vector"
)

// This file chooses the columns that a call walks. Those that Where drops are
// either left out of a list, or computed with the rest and then hidden by the
// mask, which keeps Y in the runs in which it is prepared.

// chooseColumns sets the call's columns and its mask.
func (c *Call[T]) chooseColumns(need *Needs) {
	y := &c.request.Y
	c.mask = maskFor(need.Triangle, need.WholeRows && c.request.OffDiagonal)
	switch {
	case c.keep != nil && c.listPays(need):
		c.listColumns()
		return
	case need.LineBytes > 0 && !c.request.OffDiagonal && c.rows.List == nil:
		// The diagonal is quicker to find in the original order, and so are the ties of a second round.
		c.cols, c.shuffled = y.AsStored()
	}
	c.mask.keep = c.keep
}

// listPays reports whether gathering the kept points costs less than computing the others too.
func (c *Call[T]) listPays(need *Needs) bool {
	t, y, share := &tune.Active, &c.request.Y, keptShare(c.keep)
	if need.Measures || slices.ContainsFunc(c.program.Measures, func(m formula.Measure) bool { return m.Base == formula.Custom }) {
		return true
	}
	if need.Search.Sign != 0 && share >= tune.Active.Where.MostKept || share*float64(y.N) > float64(tune.Active.Where.LongestList) {
		return false
	}
	numbers := float64(asm.SizeOf[T]()) / 64
	column, gather := (float64(c.rows.Len())*c.Cycles()+4*float64(y.P))*numbers, tune.Active.Where.GatherCycles
	if !y.Storage().Contiguous() {
		gather += tune.Active.Where.StrewnCycles * float64(y.P)
	} else if c.rows.Len() > t.ScanRows { // the tile cannot read a list where it lies, nor prefetch it
		gather += tune.Active.Where.RowCycles * float64(y.P) * numbers
	}
	hiding := float64(c.rows.Len()) * t.Cycles.Store * numbers
	return y.Storage() == points.Scattered || share*(column+gather) < column+hiding
}

// asBytes lets the standard library's vector code look at many flags at once.
func asBytes(keep []bool) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(keep))), len(keep))
}

// countKept returns how many columns are kept, or limit if that is fewer.
func countKept(keep []bool, limit int) (count int) {
	for stretch := range slices.Chunk(asBytes(keep), 1024) {
		if count += bytes.Count(stretch, []byte{1}); count >= limit {
			return limit
		}
	}
	return count
}

// keptShare estimates the share of the columns that are kept, from a fixed sample.
func keptShare(keep []bool) float64 {
	const draws = 128
	if len(keep) <= 32*draws {
		return float64(countKept(keep, len(keep))) / float64(max(len(keep), 1))
	}
	count := 0
	for draw := range draws {
		count += int(asBytes(keep)[dense.Drawn(draw, len(keep))])
	}
	return float64(count) / draws
}

// listColumns makes the call's columns a list of the kept ones.
func (c *Call[T]) listColumns() {
	list, flags, count, first := scratch.Take[int](c.arena, countKept(c.keep, len(c.keep))+1), asBytes(c.keep), 0, 0
	for ; len(flags) >= 8; flags, first = flags[8:], first+8 {
		for word := binary.LittleEndian.Uint64(flags); word != 0; word &= word - 1 {
			list[count] = first + bits.TrailingZeros64(word)/8
			count++
		}
	}
	for j, flag := range flags {
		list[count] = first + j
		count += int(flag)
	}
	c.kept = list[:count]
	c.cols = dense.Listed(&c.kept)
}

// dropHidden closes the gaps that hidden columns leave in a region and its values.
func (w *walker[T]) dropHidden(r *region, values asm.Strided[T]) {
	y, flags := r.y(), asBytes(w.call.mask.keep)
	if y.List == nil && bytes.IndexByte(flags[y.Start:y.End], 0) < 0 {
		return
	}
	from, count := scratch.Take[int](w.arena, y.Len()), 0
	for at := range y.Len() {
		from[count] = at
		count += int(flags[y.At(at)])
	}
	from = from[:count]
	if r.axis == asm.Rows {
		for i := range r.tall.Len() {
			row := values.Row(i, y.Len())
			for to, at := range from {
				row[to] = row[at]
			}
		}
	}
	for to, at := range from {
		if r.axis == asm.Columns && to != at {
			copy(values.Row(to, r.wide.Len()), values.Row(at, r.wide.Len()))
		}
		from[to] = y.At(at)
	}
	w.shown = from
	*y = dense.Listed(&w.shown)
}

// RowsAt returns the rows of a matrix that go with some points. It copies them only if their places are a list.
func RowsAt[T asm.Float](m asm.Strided[T], at dense.Places, cols int, arena *scratch.Arena) asm.Strided[T] {
	if at.List == nil {
		return m.From(at.Start, 0)
	}
	rows := scratch.Take[T](arena, at.Len()*cols)
	dense.Gather(rows, m, at.Spell(nil), cols)
	return asm.Strided[T]{Data: rows, Stride: cols}
}

// KeptFrom returns the first run of kept columns from one on, which is empty if there is none.
// It is short enough for one call of a routine that reads so many numbers for each column.
func (c *Call[T]) KeptFrom(start, numbers int) dense.Span {
	all, longest := dense.Upto(c.request.Y.N), max(vector.Chunk/numbers, 1)
	if c.keep == nil {
		return all.Piece(start, longest)
	}
	skipped := bytes.IndexByte(asBytes(c.keep)[start:], 1)
	if skipped < 0 {
		return dense.Span{}
	}
	run := all.Piece(start+skipped, longest)
	if length := bytes.IndexByte(asBytes(c.keep)[run.Start:run.End], 0); length >= 0 {
		run.End = run.Start + length
	}
	return run
}
