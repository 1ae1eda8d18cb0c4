package points

import (
	"math"
	"slices"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/precision"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/tune"
	"github.com/simdkern/simdkern/internal/vector"
)

// The methods of this file read a valid set, and take at least one point and one feature unless they say otherwise.

// features returns point i from feature l on, and the distance between its features.
func (s *Set[T]) features(i, l int) (data []T, step int) {
	switch i = s.place(i); s.layout {
	case byRows:
		return s.matrix.Data[i*s.matrix.Stride+l:], 1
	case byCols:
		return s.matrix.Data[l*s.matrix.Stride+i:], s.matrix.Stride
	case inSlices:
		return s.slices[i][l:], 1
	}
	width := s.packed.Stride
	return s.packed.From(l, i/width*width).Data[i%width:], width
}

// CopyFeatures fills dst, which may be empty, from point i, starting at feature l.
func (s *Set[T]) CopyFeatures(dst []T, i, l int) {
	if len(dst) == 0 {
		return
	}
	data, step := s.features(i, l)
	if step == 1 {
		scratch.Copy(dst, data)
		return
	}
	for j := range dst {
		dst[j] = data[j*step]
	}
}

// Point returns some features of point i. It copies them only if they do not lie side by side.
func (s *Set[T]) Point(i int, features dense.Span, arena *scratch.Arena) []T {
	if data, step := s.features(i, features.Start); step == 1 {
		return data[:features.Len()]
	}
	point := scratch.Take[T](arena, features.Len())
	s.CopyFeatures(point, i, features.Start)
	return point
}

// A Batch has room for the slices of a few scattered points.
type Batch[T asm.Float] [32][]T

// Slices returns the first few of some scattered points, from feature l on. It may use room to list them.
func (s *Set[T]) Slices(at dense.Places, l int, room *Batch[T]) [][]T {
	if s.layout == inSlices && at.List == nil && !s.selected && l == 0 {
		return s.slices[at.Start:at.End]
	}
	rows := room[:min(len(room), at.Len())]
	for i := range rows {
		rows[i], _ = s.features(at.At(i), l)
	}
	return rows
}

// Operand returns some features of some points, a point a row. It copies only what no one matrix holds.
func (s *Set[T]) Operand(at dense.Places, features dense.Span, arena *scratch.Arena) dense.Operand[T] {
	n, k := at.Len(), features.Len()
	switch storage := s.StorageAt(at); {
	case storage == InRows || storage == InColumns:
		return dense.Operand[T]{Strided: s.matrix.Strided(), Transposed: storage == InColumns}.From(at.Start, features.Start)
	case storage == InPanels || storage == Scattered && k < asm.ShapeOf[T]().Lanes && n > 1:
		// A copy of each short row would cost more than its share of a transposition.
		columns := scratch.Matrix[T](arena, k, n)
		s.Columns(columns, at, features)
		return dense.Operand[T]{Strided: columns, Transposed: true}
	}
	return dense.Operand[T]{Strided: s.gather(at, features, arena)}
}

func (s *Set[T]) gather(at dense.Places, features dense.Span, arena *scratch.Arena) asm.Strided[T] {
	rows := scratch.Matrix[T](arena, at.Len(), features.Len())
	for i := range at.Len() {
		s.CopyFeatures(rows.Row(i, features.Len()), at.At(i), features.Start)
	}
	return rows
}

// Rows is [Set.Operand] in row-major order.
func (s *Set[T]) Rows(at dense.Places, features dense.Span, arena *scratch.Arena) asm.Strided[T] {
	switch storage := s.StorageAt(at); {
	case storage == InRows:
		return asm.Strided[T]{Data: s.matrix.Data[at.Start*s.matrix.Stride+features.Start:], Stride: s.matrix.Stride}
	case storage == Scattered || storage == Strewn || at.Len() == 1:
		return s.gather(at, features, arena)
	}
	rows := scratch.Matrix[T](arena, at.Len(), features.Len())
	asm.Transpose(rows, s.Operand(at, features, arena).Strided, features.Len(), at.Len())
	return rows
}

// Columns copies some features of some points to dst, a point a column.
func (s *Set[T]) Columns(dst asm.Strided[T], at dense.Places, features dense.Span) {
	n, k, l := at.Len(), features.Len(), features.Start
	switch s.StorageAt(at) {
	case InRows:
		asm.Transpose(dst, s.Rows(at, features, nil), n, k)
	case InColumns:
		asm.Copy(dst, s.matrix.Strided().From(l, at.Start), k, n, false)
	case InPanels:
		for i, width := at.Start, s.packed.Stride; i < at.End; i += width - i%width {
			data, _ := s.features(i, l)
			asm.Copy(dst.From(0, i-at.Start), asm.Strided[T]{Data: data, Stride: width}, k, min(width-i%width, at.End-i), false)
		}
	case Scattered:
		var room Batch[T]
		for done := 0; done < n; {
			rows := s.Slices(at.Part(dense.Span{Start: done, End: n}), l, &room)
			asm.TransposeSlices(dst.From(0, done), rows, k)
			done += len(rows)
		}
	case Strewn:
		for i := range n {
			data, step := s.features(at.At(i), l)
			for j := range k {
				*dst.At(j, i) = data[j*step]
			}
		}
	}
}

// Memory returns the one stretch that holds some points and little else, if there is one. There may be no points.
func (s *Set[T]) Memory(at dense.Places) []T {
	switch storage := s.StorageAt(at); {
	case at.End > s.N || at.Len() <= 0:
	case storage == InPanels:
		return s.packed.Data[at.Start*s.P : at.End*s.P]
	case storage == InRows && s.matrix.Stride <= 2*s.P:
		return s.matrix.Data[at.Start*s.matrix.Stride : (at.End-1)*s.matrix.Stride+s.P]
	}
	return nil
}

// pieces cuts some points into pieces that stay in the cache, and that a routine can take in one call.
func (s *Set[T]) pieces(points dense.Span) func(yield func(points, features dense.Span) bool) {
	return func(yield func(points, features dense.Span) bool) {
		height := tune.Active.PackedBytes() / asm.SizeOf[T]() / min(max(s.P, asm.CacheLine), precision.Slab)
		for i := points.Start; i < points.End && s.P > 0; i += height {
			for l := 0; l < s.P; l += precision.Slab {
				if !yield(points.Piece(i, height), dense.Upto(s.P).Piece(l, precision.Slab)) {
					return
				}
			}
		}
	}
}

// An Extent is the least and the greatest magnitude among some numbers that are finite and not 0.
type Extent struct{ Least, Greatest float64 }

// NoExtent is the extent of no numbers.
func NoExtent() Extent { return Extent{math.Inf(1), 0} }

// Union returns the extent of both sets of numbers.
func (e Extent) Union(other Extent) Extent {
	return Extent{min(e.Least, other.Least), max(e.Greatest, other.Greatest)}
}

// Within reports whether all the numbers lie within another extent.
func (e Extent) Within(other Extent) bool {
	return e.Least >= other.Least && e.Greatest <= other.Greatest
}

// ExtentOf returns the extent of a slice of any length.
func ExtentOf[T asm.Float](x []T) Extent {
	extent := NoExtent()
	for chunk := range slices.Chunk(x, vector.Chunk) {
		least, greatest := asm.Extent(asm.Vector(chunk), 1, len(chunk))
		extent = extent.Union(Extent{float64(least), float64(greatest)})
	}
	return extent
}

// Extent returns that of some points' features, of which there may be none. It leaves off once stopped says so.
func (s *Set[T]) Extent(at dense.Places, arena *scratch.Arena, stopped func() bool) Extent {
	if tree := s.Tree(); tree != nil && at.Len() == s.N {
		return tree.extent
	}
	extent, mark := NoExtent(), arena.Mark()
	for points, features := range s.pieces(dense.Upto(at.Len())) {
		operand, m, n := s.Operand(at.Part(points), features, arena), points.Len(), features.Len()
		if operand.Transposed {
			m, n = n, m
		}
		m, n = dense.Flatten(operand.Strided, operand.Strided, m, n)
		least, greatest := asm.Extent(operand.Strided, m, n)
		extent = extent.Union(Extent{float64(least), float64(greatest)})
		if arena.Release(mark); stopped() {
			break
		}
	}
	return extent
}
