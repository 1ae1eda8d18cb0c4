// Package points holds the ways of storing points, validates them, and reads
// them in the layouts that the vector code needs.
package points

import (
	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
)

// A Set is N points of P features, however they are stored. It is a plain
// struct because an interface here would cost each call an allocation.
type Set[T asm.Float] struct {
	N, P int

	layout layout
	matrix dense.Matrix[T]
	slices [][]T
	packed *Packed[T]
	index  *index[T] // what Index has prepared, if the set is its result
	// order, if not nil, lists the points in the order of the matrix's rows. A run of this very list is a run of rows.
	order *[]int
	// places, if not nil, is the row of each point that is stored.
	places []int32

	selected bool
	selection
}

type layout int8

const (
	missing layout = iota
	byRows
	byCols
	inSlices
	inPanels
)

// A selection picks from the stored points, or from an earlier selection.
type selection struct {
	picks   []int
	from    int // how many there are to pick from
	earlier *selection
}

// Rows makes a point of each row.
func Rows[T asm.Float](m dense.Matrix[T]) Set[T] {
	return Set[T]{N: m.Rows, P: m.Cols, layout: byRows, matrix: m}
}

// Cols makes a point of each column.
func Cols[T asm.Float](m dense.Matrix[T]) Set[T] {
	return Set[T]{N: m.Cols, P: m.Rows, layout: byCols, matrix: m}
}

// Slices makes a point of each slice. [Set.Settle] finds their number of features.
func Slices[T asm.Float](rows [][]T) Set[T] {
	return Set[T]{N: len(rows), layout: inSlices, slices: rows}
}

// Select returns the points at the given places.
func (s Set[T]) Select(index []int) Set[T] {
	next := selection{picks: index, from: s.N}
	if s.selected {
		next.earlier = new(selection)
		*next.earlier = s.selection
	}
	s.N, s.selected, s.selection, s.index, s.order = len(index), true, next, nil, nil
	return s
}

// Settle takes the number of features of slices from the first that is
// selected, since the others may be anything. It is safe on a set that is not valid.
func (s *Set[T]) Settle() {
	if len(s.slices) == 0 {
		return
	}
	first := 0
	if s.N > 0 {
		first, _ = s.checkedPlace(0)
	}
	s.P = len(s.slices[first])
}

// place returns where point i is kept.
func (s *Set[T]) place(i int) int {
	if s.selected {
		for from := &s.selection; from != nil; from = from.earlier {
			i = from.picks[i]
		}
	}
	if s.places != nil {
		return int(s.places[i])
	}
	return i
}

// Shapeless points fit any number of features: an empty list cannot state its own.
func (s *Set[T]) Shapeless() bool { return s.N == 0 && s.P == 0 }

// A Storage says how a set can be read without copying it.
type Storage int8

// The storages.
const (
	InRows    Storage = iota // as the rows of one matrix
	InColumns                // as the columns of one matrix
	InPanels                 // as the tile reads them
	Scattered                // each point's features lie side by side, but the points lie anywhere
	Strewn                   // not at all
)

// Contiguous reports whether each point's features lie side by side.
func (s Storage) Contiguous() bool { return s == InRows || s == Scattered }

// Storage returns how the whole set can be read.
func (s *Set[T]) Storage() Storage { return s.storage(false) }

// StorageAt returns how some of the points can be read.
func (s *Set[T]) StorageAt(at dense.Places) Storage {
	if at.List != nil && at.List == s.order {
		return InRows
	}
	return s.storage(at.List != nil)
}

// AsStored returns all the points in the order that is quickest to read, and whether that differs from their own.
func (s *Set[T]) AsStored() (all dense.Places, shuffled bool) {
	return dense.Places{Span: dense.Upto(s.N), List: s.order}, s.order != nil
}

func (s *Set[T]) storage(listed bool) Storage {
	switch listed = listed || s.selected || s.places != nil; {
	case s.layout == inSlices || s.layout == byRows && listed:
		return Scattered
	case listed:
		return Strewn
	case s.layout == byCols:
		return InColumns
	case s.layout == inPanels:
		return InPanels
	}
	return InRows
}
