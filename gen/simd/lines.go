package simd

import "slices"

// A Line is a row of a matrix, or a bundle of its columns. A routine that is
// written over lines reduces or rescales along either axis, and so fills its
// registers whichever side is the long one.
type Line struct {
	f    *Func
	m, n Arg
	row  Int    // when the line is a row
	cols *Lanes // when it is a bundle of columns
}

// Lines runs body on each line of the m×n matrices; axis is 0 for rows and 1 for columns.
func (f *Func) Lines(axis, m, n Arg, body func(l Line)) {
	f.IfElse(axis.Load().Equal(Imm(0)), func() { f.Rows(m, n, body) }, func() { f.Columns(m, n, body) })
}

// Rows runs body on each row.
func (f *Func) Rows(m, n Arg, body func(l Line)) {
	f.ForEachRow(m, func(row Int) { body(Line{f: f, m: m, n: n, row: row}) })
}

// Columns runs body on each bundle of columns.
func (f *Func) Columns(m, n Arg, body func(l Line)) {
	f.ForEach(n, func(at Lanes) { body(Line{f: f, m: m, n: n, cols: &at}) })
}

// Across returns the stretch of a row that a bundle of columns covers.
func (l Line) Across() Lanes { return *l.cols }

// Get reads the line's number from a slice that has one for each line.
func (l Line) Get(a Array) Vec {
	if l.cols != nil {
		return l.cols.Load(a)
	}
	return l.f.Broadcast(At(a.Start()).Index(l.row))
}

// Put writes the line's number to a slice that has one for each line.
func (l Line) Put(a Array, v Vec) {
	if l.cols != nil {
		l.cols.Store(a, v)
		return
	}
	l.f.StoreFirst(At(a.Start()).Index(l.row), v)
}

// A Step is one stretch of a line.
type Step struct {
	Lanes
	Row  Int // the row's number as a count of bytes
	line Line
}

// Each runs body along the line.
func (l Line) Each(body func(at Step)) {
	if l.cols != nil {
		l.f.ForEachRow(l.m, func(row Int) { body(Step{*l.cols, row, l}) })
		return
	}
	l.f.ForEach(l.n, func(at Lanes) { body(Step{at, l.row, l}) })
}

// EachInBundles is [Line.Each] for a long chain of steps, which one register at a time would
// leave waiting. The end of a row is one bundle, so body may use only loads, stores and [Step.Add].
func (l Line) EachInBundles(body func(at Step)) {
	if !l.IsRow() {
		l.Each(body)
		return
	}
	f, end := l.f, l.n.Bytes()
	at, step := Lanes{f: f, Offset: f.Int(Imm(0)), Width: f.Unroll}, Imm(f.Unroll*f.VectorBytes)
	f.While(at.Offset.AtMost(f.Minus(end, step)), func() {
		body(Step{at, l.row, l})
		f.Advance(at.Offset, step)
	})
	f.If(at.Offset.Less(end), func() {
		left := f.Minus(end, at.Offset)
		f.Switch(f.Shifted(f.Minus(left, Imm(1)), -Log2(f.VectorBytes)), f.Unroll, func(whole int) {
			at.Width, at.part = whole+1, f.Part(f.Minus(left, Imm(whole*f.VectorBytes)))
			body(Step{at, l.row, l})
		})
	})
}

// Cover is [Line.Each] for work that may be done twice. It ends a row with a whole register
// that overlaps the one before, and reads that first, so that use may overwrite what read reads.
func (l Line) Cover(read func(at Step) Vec, use func(at Step, v Vec)) {
	l.cover([]int{l.f.Unroll, 1}, read, use)
}

// cover is [Line.Cover] in bundles of the given widths.
func (l Line) cover(widths []int, read func(at Step) Vec, use func(at Step, v Vec)) {
	body := func(at Step) { use(at, read(at)) }
	if !l.IsRow() {
		l.Each(body)
		return
	}
	f, end := l.f, l.n.Bytes()
	at := Lanes{f: f, Offset: f.Int(Imm(0)), Width: 1}
	f.IfElse(end.AtLeast(Imm(f.VectorBytes)), func() {
		last := Step{Lanes{f: f, Offset: f.Minus(end, Imm(f.VectorBytes)), Width: 1}, l.row, l}
		v := read(last)
		for _, width := range slices.Compact(widths) {
			step := Imm(width * f.VectorBytes)
			f.While(at.Offset.AtMost(f.Minus(end, step)), func() {
				body(Step{Lanes{f: f, Offset: at.Offset, Width: width}, l.row, l})
				f.Advance(at.Offset, step)
			})
		}
		f.If(at.Offset.Less(end), func() { use(last, v) })
	}, func() {
		f.If(at.Offset.Less(end), func() {
			at.part = f.Part(end)
			body(Step{at, l.row, l})
		})
	})
}

// Extreme is a reduction that may meet a number twice, and in any order. Along a
// row it folds each bundle first, so that the chain has one link for many registers.
func (l Line) Extreme(identity float64, combine func(a, b Vec) Vec, read func(at Step) Vec) Vec {
	r := Reduction{l, l.f.Var(l.foldedWidth(), l.f.Const(identity)), combine}
	l.cover([]int{8, 2, 1}, read, func(at Step, v Vec) {
		if l.IsRow() {
			at.Width, v = 1, foldBundle(v, combine)
		}
		at.Include(r, v)
	})
	return r.Total()
}

// A Reduction combines the numbers of a line.
type Reduction struct {
	line    Line
	partial Vec
	combine func(a, b Vec) Vec
}

// Reduce starts a reduction from its identity.
func (l Line) Reduce(identity float64, combine func(a, b Vec) Vec) Reduction {
	return Reduction{l, l.f.Var(l.Width(), l.f.Const(identity)), combine}
}

// Include combines v into r.
func (at Step) Include(r Reduction, v Vec) {
	f, partial := at.f, r.partial[:at.Width]
	next := r.combine(partial, v)
	if at.part != nil && at.line.cols == nil {
		next = f.Select(f.Inside(at.part), next, partial)
	}
	f.Set(partial, next)
}

// Total is the result for the line.
func (r Reduction) Total() Vec {
	if r.line.cols != nil {
		return r.partial
	}
	return r.line.f.Fold(r.partial, r.combine)
}

// A Tally is a sum along a line that leaves the registers to the arithmetic. Along
// a row it takes one. Down the columns it lies in the frame, where they are few.
type Tally struct {
	line    Line
	width   int
	partial Vec
	frame   *Addr
}

// Tally starts a sum.
func (l Line) Tally() Tally {
	if l.IsRow() {
		return Tally{line: l, width: 1, partial: l.f.Zeros(1)}
	}
	return l.ParkedTally()
}

// ParkedTally is a [Line.Tally] that lies in the frame along a row too.
func (l Line) ParkedTally() Tally {
	f, t := l.f, Tally{line: l, width: l.foldedWidth()}
	if !f.Cramped() {
		t.partial = f.Zeros(t.width)
		return t
	}
	frame := f.Local(t.width * f.VectorBytes)
	f.Store(frame, f.Zeros(t.width), nil)
	t.frame = &frame
	return t
}

// Add adds v to t.
func (at Step) Add(t Tally, v Vec) {
	f := at.f
	if t.line.IsRow() {
		if whole := len(v) - 1; at.part != nil {
			v = append(v[:whole:whole], f.Keep(f.Inside(at.part), v[whole:])...)
		}
		v = foldBundle(v, f.Add)
	}
	if t.frame == nil {
		f.Set(t.partial, f.Add(t.partial, v))
		return
	}
	for i := range v {
		own := t.frame.Plus(i * f.VectorBytes)
		f.Store(own, f.Add(f.Load(own, 1, nil), v[i:i+1]), nil)
	}
}

// Total is the sum of the line.
func (t Tally) Total() Vec {
	f, sum := t.line.f, t.partial
	if t.frame != nil {
		sum = f.Load(*t.frame, t.width, nil)
	}
	if t.line.IsRow() {
		return f.Fold(sum, f.Add)
	}
	return sum
}

// foldedWidth is the width of a step, once a row's bundle is folded into one register.
func (l Line) foldedWidth() int {
	if l.IsRow() {
		return 1
	}
	return l.cols.Width
}

// Width is how many registers the widest step along the line spans.
func (l Line) Width() int {
	if l.cols != nil {
		return l.cols.Width
	}
	return l.f.Unroll
}

// IsRow reports whether the lanes run along the line, and so must be folded at its end.
func (l Line) IsRow() bool { return l.cols == nil }

// Across reads this stretch of a slice that has a number for each place along a line.
func (at Step) Across(a Array) Vec {
	if at.line.IsRow() {
		return at.Load(a)
	}
	return at.f.Broadcast(At(a.Start()).Index(at.Row))
}

// Seek is [Line.Each] with the place of each number along the line, for a search for the first place
// where found is true. Along a row that is long enough to pay for a missed branch, it visits only that bundle.
func (l Line) Seek(found func(at Step) Mask, body func(at Step, place Vec)) {
	f := l.f
	if !l.IsRow() {
		place := f.Zeros(1)
		l.Each(func(at Step) {
			body(at, place)
			f.Set(place, f.Add(place, f.Const(1)))
		})
		return
	}
	firsts := make([]float64, f.Unroll*f.Lanes())
	for i := range firsts {
		firsts[i] = float64(i)
	}
	places, end := f.Table(firsts), l.n.Bytes()
	pass := func(at Lanes) {
		f.Set(places[:at.Width], f.Add(places[:at.Width], f.Const(float64(at.Width*f.Lanes()))))
	}
	at, step := Lanes{f: f, Offset: f.Int(Imm(0)), Width: f.Unroll}, Imm(f.Unroll*f.VectorBytes)
	f.If(end.Greater(Imm(24*f.VectorBytes)), func() {
		last := f.Minus(end, step)
		f.While(at.Offset.AtMost(last), func() {
			f.IfElse(f.Any(found(Step{at, l.row, l})), func() {
				f.SetInt(end, f.Plus(at.Offset, step))
				f.SetInt(last, Imm(-1))
			}, func() {
				pass(at)
				f.Advance(at.Offset, step)
			})
		})
	})
	f.sweep(at, end, func(at Lanes) {
		body(Step{at, l.row, l}, places[:at.Width])
		pass(at)
	})
}
