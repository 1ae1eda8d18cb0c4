package pairs

import (
	"fmt"
	"math"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/check"
	"github.com/simdkern/simdkern/internal/gemm"
	"github.com/simdkern/simdkern/internal/scratch"
)

// Points is N points of P features, however they are stored. It is a plain
// struct because an interface here would cost each call an allocation.
type Points[T asm.Float] struct {
	N, P int

	layout layout
	matrix check.Matrix[T]
	slices [][]T
	packed *packed[T]

	selected bool
	selection
}

type layout int

const (
	missing layout = iota
	byRows
	byCols
	inSlices
	inPanels
)

// A selection picks from the stored points, or from an earlier selection.
type selection struct {
	index   []int
	from    int // how many there are to pick from
	earlier *selection
}

// Rows makes a point of each row.
func Rows[T asm.Float](m check.Matrix[T]) Points[T] {
	return Points[T]{N: m.Rows, P: m.Cols, layout: byRows, matrix: m}
}

// Cols makes a point of each column.
func Cols[T asm.Float](m check.Matrix[T]) Points[T] {
	return Points[T]{N: m.Cols, P: m.Rows, layout: byCols, matrix: m}
}

// Slices makes a point of each slice.
func Slices[T asm.Float](rows [][]T) Points[T] {
	p := Points[T]{N: len(rows), layout: inSlices, slices: rows}
	if len(rows) > 0 {
		p.P = len(rows[0])
	}
	return p
}

// Select returns the points at the given places.
func (p Points[T]) Select(index []int) Points[T] {
	next := selection{index: index, from: p.N}
	if p.selected {
		next.earlier = new(selection)
		*next.earlier = p.selection
	}
	p.N, p.selected, p.selection = len(index), true, next
	return p
}

// stored returns where point i is kept.
func (p *Points[T]) stored(i int) int {
	if p.selected {
		for s := &p.selection; s != nil; s = s.earlier {
			i = s.index[i]
		}
	}
	return i
}

// shapeless points fit any number of features: an empty list cannot state its own.
func (p *Points[T]) shapeless() bool { return p.N == 0 && p.P == 0 }

// maxPoints leaves room to round a count up. Only points without features can be more.
const maxPoints = math.MaxInt / 4

// Valid returns an error, which starts with name, unless every point can be read.
func (p *Points[T]) Valid(name string) error {
	if p.layout == missing {
		return fmt.Errorf("%s is nil, or is not a Matrix or the result of ByCols, Slices, Select or Pack", name)
	}
	if err := p.matrix.Valid(name); err != nil {
		return err
	}
	if p.N > maxPoints {
		return fmt.Errorf("%s has %d points, over the limit of %d", name, p.N, maxPoints)
	}
	for s := &p.selection; s != nil; s = s.earlier {
		for at, i := range s.index {
			if i < 0 || i >= s.from {
				return fmt.Errorf("%s selects point %d of %d, at place %d of its index", name, i, s.from, at)
			}
		}
	}
	for i, n := 0, p.sliceCount(); i < n; i++ {
		if at := p.stored(i); len(p.slices[at]) != p.P {
			return fmt.Errorf("%s is ragged: row %d has length %d, but row 0 has %d", name, at, len(p.slices[at]), p.P)
		}
	}
	return nil
}

// sliceCount returns how many of the points have a slice of their own.
func (p *Points[T]) sliceCount() int {
	if p.layout == inSlices {
		return p.N
	}
	return 0
}

func (p *Points[T]) indexOverlaps(out check.Region) bool {
	for s := &p.selection; s != nil; s = s.earlier {
		if out.Overlaps(check.Span(s.index)) {
			return true
		}
	}
	return false
}

func (p *Points[T]) overlaps(out check.Region) bool {
	low, high := out.Bounds()
	bytes := uintptr(p.P * asm.SizeOf[T]())
	for i, n := 0, p.sliceCount(); i < n; i++ {
		row := p.slices[p.stored(i)]
		if start := check.Address(row); start < high && start+bytes > low && out.Overlaps(check.Span(row)) {
			return true
		}
	}
	return out.Overlaps(p.matrix.Region())
}

// contiguous reports whether each point's features lie side by side.
func (p *Points[T]) contiguous() bool { return p.layout == byRows || p.layout == inSlices }

// scattered reports whether the points lie at uneven distances.
func (p *Points[T]) scattered() bool { return p.selected || p.layout == inSlices }

// features returns point i from feature l on, and the distance between its features.
func (p *Points[T]) features(i, l int) (data []T, step int) {
	switch i = p.stored(i); p.layout {
	case byRows:
		return p.matrix.Data[i*p.matrix.Stride+l:], 1
	case byCols:
		return p.matrix.Data[l*p.matrix.Stride+i:], p.matrix.Stride
	case inSlices:
		return p.slices[i][l:], 1
	}
	width := p.packed.Stride
	return p.packed.From(l, i/width*width).Data[i%width:], width
}

// copyFeatures fills dst from point i, starting at feature l.
func (p *Points[T]) copyFeatures(dst []T, i, l int) {
	if len(dst) == 0 {
		return
	}
	data, step := p.features(i, l)
	if step == 1 {
		scratch.Copy(dst, data)
		return
	}
	for j := range dst {
		dst[j] = data[j*step]
	}
}

// CopyPoint returns point i, in dst if that has room. It checks only what it reads.
func (p Points[T]) CopyPoint(dst []T, i int) ([]T, error) {
	if i < 0 || i >= p.N {
		return nil, fmt.Errorf("there is no point %d among %d", i, p.N)
	}
	stored := i
	for s := &p.selection; p.selected && s != nil; s = s.earlier {
		if stored = s.index[stored]; stored < 0 || stored >= s.from {
			return nil, fmt.Errorf("the index selects point %d of %d", stored, s.from)
		}
	}
	one := p
	one.N, one.selected, one.selection = 0, false, selection{}
	if err := one.Valid("the set of points"); err != nil {
		return nil, err
	}
	if p.layout == inSlices {
		if err := check.Length("the point", len(p.slices[stored]), p.P); err != nil {
			return nil, err
		}
	}
	if cap(dst) < p.P {
		dst = make([]T, p.P)
	}
	dst = dst[:p.P]
	if p.layout == byCols { // a row moves in one piece, wherever it goes
		if err := check.Apart("dst", check.Span(dst), "the set of points", p.matrix.Region()); err != nil {
			return nil, err
		}
	}
	p.copyFeatures(dst, i, 0)
	return dst, nil
}

// A span is the range [start, end).
type span struct{ start, end int }

func (s span) len() int { return s.end - s.start }

// piece returns the part of s that begins at start and is at most size long.
func (s span) piece(start, size int) span { return span{start, start + min(size, s.end-start)} }

// view returns some features of some points, a point a row. It copies only
// what no one matrix holds.
func (p *Points[T]) view(points, features span, arena *scratch.Arena) gemm.Operand[T] {
	n, k := points.len(), features.len()
	switch {
	case p.layout == inSlices:
		rows := scratch.Matrix[T](arena, n, k)
		for i := range n {
			copy(rows.Data[i*rows.Stride:], p.slices[p.stored(points.start+i)][features.start:features.end])
		}
		return gemm.Operand[T]{Strided: rows}
	case p.selected:
		rows := scratch.Matrix[T](arena, n, k)
		for i := range n {
			p.copyFeatures(rows.Row(i, k), points.start+i, features.start)
		}
		return gemm.Operand[T]{Strided: rows}
	case p.layout == inPanels:
		cols, width := scratch.Matrix[T](arena, k, n), p.packed.Stride
		for i := points.start; i < points.end; i += width - i%width {
			data, _ := p.features(i, features.start)
			asm.Copy(cols.From(0, i-points.start), asm.Strided[T]{Data: data, Stride: width}, k, min(width-i%width, points.end-i), false)
		}
		return gemm.Operand[T]{Strided: cols, Transposed: true}
	}
	return gemm.Operand[T]{Strided: p.matrix.Strided(), Transposed: p.layout == byCols}.From(points.start, features.start)
}

// memory returns the one stretch that holds some points and little else, if there is one.
func (p *Points[T]) memory(points span) []T {
	switch {
	case p.selected || points.end > p.N || points.len() <= 0:
	case p.layout == inPanels:
		return p.packed.Data[points.start*p.P : points.end*p.P]
	case p.layout == byRows && p.matrix.Stride <= 2*p.P:
		return p.matrix.Data[points.start*p.matrix.Stride : (points.end-1)*p.matrix.Stride+p.P]
	}
	return nil
}

// rows is view in row-major order.
func (p *Points[T]) rows(points, features span, arena *scratch.Arena) asm.Strided[T] {
	view := p.view(points, features, arena)
	if !view.Transposed {
		return view.Strided
	}
	rows := scratch.Matrix[T](arena, points.len(), features.len())
	asm.Transpose(rows, view.Strided, features.len(), points.len())
	return rows
}
