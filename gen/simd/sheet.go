package simd

import "slices"

// A Sheet is a matrix that the loops over rows leave alone. Each of its rows serves as a slice that a [Line] reads or writes.
type Sheet struct {
	array Array
	row   Int
}

// Sheet returns a matrix parameter at its first row. It is taken before any loop over rows.
func (f *Func) Sheet(name string) Sheet {
	a := f.Array(name)
	f.matrices = slices.DeleteFunc(f.matrices, func(other Array) bool { return other.name == name })
	return Sheet{array: a}
}

// Top returns the sheet at its first row.
func (s Sheet) Top() Sheet { return Sheet{s.array, s.array.Start()} }

// Below returns the sheet so many rows further down.
func (s Sheet) Below(rows int) Sheet {
	for range rows {
		s.row = s.array.base.f.Plus(s.row, s.array.Stride())
	}
	return s
}

// Descend moves the sheet itself down.
func (s Sheet) Descend(rows int) {
	for range rows {
		s.array.base.f.Advance(s.row, s.array.Stride())
	}
}

// Get is [Line.Get] of the sheet's row.
func (s Sheet) Get(l Line) Vec {
	if l.IsRow() {
		return l.f.Broadcast(At(s.row).Index(l.row))
	}
	return l.cols.LoadFrom(s.row)
}

// Put is [Line.Put] to the sheet's row.
func (s Sheet) Put(l Line, v Vec) {
	if l.IsRow() {
		l.f.StoreFirst(At(s.row).Index(l.row), v)
		return
	}
	l.cols.StoreTo(s.row, v)
}

// Across is [Step.Across] of the sheet's row. Past the end of a line, its lanes are those of beyond.
func (s Sheet) Across(at Step, beyond Vec) Vec {
	f := at.f
	switch {
	case !at.line.IsRow():
		return f.Broadcast(At(s.row).Index(at.Row))
	case at.IsPart():
		return f.Select(f.Inside(at.part), at.LoadFrom(s.row), beyond)
	}
	return at.LoadFrom(s.row)
}
