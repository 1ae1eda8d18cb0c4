package codes

import (
	"unsafe"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/scratch"
)

// Panels hold coded points, a panel in each row, in whole groups. They are the same on every back end of a CPU.
type Panels = asm.Strided[float32]

// These rows follow a panel's words. After the large features comes the point's norm.
const (
	stepRow   = iota
	squareRow // of the distance from the center
	errorRow  // the norm of what rounding has lost
	lengthRow // the norm of what was rounded
	alongRow
	largeRows

	fixedRows = largeRows + 1
)

func (f *Frame[T]) words() int { return dense.CeilDiv(f.features, 4) }

// Size returns how many numbers the panels of n points take.
func (f *Frame[T]) Size(n int) int { return dense.RoundUp(n, asm.CodeGroup) * f.rows() }

func (f *Frame[T]) rows() int { return f.words() + fixedRows + len(f.large) }

// Panels lays panels over memory.
func (f *Frame[T]) Panels(memory []float32) Panels {
	return Panels{Data: memory, Stride: f.rows() * asm.CodePanel}
}

// row returns one of the rows that follow a panel's words.
func (f *Frame[T]) row(panel []float32, which int) []float32 {
	return panel[(f.words()+which)*asm.CodePanel:][:asm.CodePanel]
}

func (f *Frame[T]) normRow() int { return largeRows + len(f.large) }

// A rounding is the last arguments of [asm.Quantize].
type rounding struct {
	top            float32
	signed, byRuns bool
}

// Code fills panels with some points. Next is those that are to follow, if any.
func (f *Frame[T]) Code(dst Panels, from Source[T], at, next dense.Places, arena *scratch.Arena) {
	f.code(dst, from, at, next, rounding{top: 127, signed: asm.CodeExcess() == 0}, arena)
	clear(dst.Data[dense.RoundUp(at.Len(), asm.CodePanel)*f.rows() : f.Size(at.Len())])
}

func (f *Frame[T]) code(dst Panels, from Source[T], at, next dense.Places, r rounding, arena *scratch.Arena) {
	defer arena.Release(arena.Mark())
	rest := scratch.Take[float32](arena, len(f.center)*asm.CodePanel)
	for first, mark := 0, arena.Mark(); first < at.Len(); first += asm.CodePanel {
		arena.Release(mark)
		points, panel := f.read(from, at.Part(dense.Upto(at.Len()).Piece(first, asm.CodePanel)), arena), dst.Row(first/asm.CodePanel, dst.Stride)
		clear(rest[f.features*asm.CodePanel:])
		alongs, ahead := f.row(panel, alongRow), memoryAhead(from, at, next, first)
		squares, norms, early := f.row(panel, squareRow), f.row(panel, f.normRow()), ahead[:len(ahead)/2]
		if points.Transposed {
			asm.ProjectColumns(rest, squares, norms, alongs, points.Strided, f.features, f.center, f.direction, f.scale, farthest*farthest, early)
		} else {
			asm.Project(rest, squares, norms, alongs, points.Strided, f.features, f.center, f.direction, f.scale, farthest*farthest, early)
		}
		for i, l := range f.large {
			large := rest[l*asm.CodePanel:][:asm.CodePanel]
			copy(f.row(panel, largeRows+i), large)
			clear(large)
		}
		asm.Quantize(panel, f.words(), f.row(panel, stepRow), f.row(panel, errorRow), f.row(panel, lengthRow), rest, alongs, f.singles, r.top, r.signed, r.byRuns, ahead[len(early):])
	}
}

// read returns up to a panel of points, and zeros for any that are missing.
func (f *Frame[T]) read(from Source[T], at dense.Places, arena *scratch.Arena) dense.Operand[T] {
	if at.Len() == asm.CodePanel {
		return from.Few(at, arena)
	}
	rows := asm.Strided[T]{Data: scratch.Filled[T](arena, asm.CodePanel*f.features, 0), Stride: f.features}
	for i := range at.Len() {
		from.CopyFeatures(rows.Row(i, f.features), at.At(i), 0)
	}
	return dense.Operand[T]{Strided: rows}
}

// memoryAhead returns that of the points a group beyond the panel that starts at first. Packed points are read a group at a time.
func memoryAhead[T asm.Float](from Source[T], at, next dense.Places, first int) []float32 {
	if first += asm.CodeGroup; first >= at.Len() {
		at, first = next, first-at.Len()
	}
	memory := from.Memory(at.Part(dense.Upto(at.Len()).Piece(first, asm.CodePanel)))
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(memory))), len(memory)*asm.SizeOf[T]()/4)
}
