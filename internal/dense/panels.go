package dense

import "github.com/simdkern/simdkern/asm"

// An Operand is a matrix, or its transpose.
type Operand[T asm.Float] struct {
	asm.Strided[T]
	Transposed bool
}

// From returns the operand that starts at row i and column j of it.
func (o Operand[T]) From(i, j int) Operand[T] {
	if o.Transposed {
		i, j = j, i
	}
	return Operand[T]{o.Strided.From(i, j), o.Transposed}
}

// T returns the transpose.
func (o Operand[T]) T() Operand[T] { return Operand[T]{o.Strided, !o.Transposed} }

// Steps returns the operand as the tile reads its left side: the rows, and the distance along them.
func (o Operand[T]) Steps() (rows asm.Strided[T], step int) {
	if o.Transposed {
		return asm.Strided[T]{Data: o.Data, Stride: 1}, o.Stride
	}
	return o.Strided, 1
}

// Panels is the right side of the tile: the first panel, and the distance to the next.
type Panels[T asm.Float] struct {
	asm.Strided[T]
	Step int
}

// PanelsSize returns the room that k×n packed numbers take.
func PanelsSize[T asm.Float](k, n int) int { return k * RoundUp(n, asm.ShapeOf[T]().Panel) }

// NewPanels lays contiguous panels of k rows over memory.
func NewPanels[T asm.Float](memory []T, k int) Panels[T] {
	width := asm.ShapeOf[T]().Panel
	return Panels[T]{asm.Strided[T]{Data: memory, Stride: width}, k * width}
}

// From returns the contiguous panels that start at row l and column j, which begins a panel.
func (p Panels[T]) From(l, j int) Panels[T] {
	return Panels[T]{p.Strided.From(l, j/p.Stride*p.Step), p.Step}
}

// Panel returns the panels, contiguous or not, that start at column j.
func (p Panels[T]) Panel(j int) Panels[T] {
	return Panels[T]{p.Strided.From(0, j/asm.ShapeOf[T]().Panel*p.Step), p.Step}
}

// Pack fills contiguous panels from a k×n operand.
func (p Panels[T]) Pack(b Operand[T], k, n int) {
	whole, rest := asm.Strided[T]{Data: p.Data, Stride: p.Step}, n&(p.Stride-1)
	if b.Transposed {
		asm.PackTransposed(whole, b.Strided, k, n)
	} else {
		asm.Pack(whole, b.Strided, k, n)
	}
	switch {
	case rest == 0:
	case b.Transposed:
		asm.Transpose(p.From(0, n-rest).Strided, b.From(0, n-rest).Strided, rest, k)
	default:
		asm.Copy(p.From(0, n-rest).Strided, b.From(0, n-rest).Strided, k, rest, false)
	}
}
