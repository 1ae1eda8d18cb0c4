package simd

import "slices"

// Lanes is the stretch of a row that a loop body works on: a bundle of
// registers, one register, or a part of one at the end. All three run the
// same arithmetic, so a number's result does not depend on where it sits.
type Lanes struct {
	f      *Func
	Offset Int // in bytes from the start of the row
	Width  int // in registers
	part   *Part
	stream *Int
	skip   int // registers beyond Offset
}

func (at Lanes) addr(a Array) Addr {
	offset := at.Offset
	if at.isNarrow(a) {
		offset = at.f.Shifted(offset, -1)
	}
	if a.row.r == nil {
		a.row = a.Start()
	}
	return At(a.row).Index(offset).Plus(at.skip * at.f.VectorBytes)
}

// isNarrow reports whether an array stores float32 for a routine that accumulates in float64.
func (at Lanes) isNarrow(a Array) bool { return a.elemBytes == at.f.ElemBytes()/2 }

// narrowBytes is how much of a narrow array one register covers. It has no
// masks, so such an array needs [Func.ForEachInPieces].
func (at Lanes) narrowBytes() int {
	if at.part == nil {
		return at.f.VectorBytes / 2
	}
	if at.part.r != nil {
		panic("a narrow array meets a mask")
	}
	return at.part.bytes / 2
}

// Load reads this stretch of a slice, or of a matrix's current row, in the accumulator's type.
func (at Lanes) Load(a Array) (v Vec) {
	f, from := at.f, at.addr(a)
	if !at.isNarrow(a) {
		return f.Load(from, at.Width, at.part)
	}
	for i := range at.Width {
		v = append(v, f.isa.widen(f.isa.loadPiece(from.Plus(i*at.narrowBytes()), at.narrowBytes())))
	}
	return v
}

// Register returns the stretch that one register of the bundle covers.
func (at Lanes) Register(i int) Lanes {
	if at.Width = 1; i > 0 {
		at.Offset = at.f.Plus(at.Offset, Imm(i*at.f.VectorBytes))
	}
	return at
}

// Interleave runs a body that meets no narrow array for one register at a time, which spreads
// its stores among its loads. NEON keeps the bundle, which it moves in one instruction.
func (at Lanes) Interleave(body func(at Lanes)) {
	if at.f.Arch == "arm64" {
		body(at)
		return
	}
	width := at.Width
	for at.Width = 1; at.skip < width; at.skip++ {
		body(at)
	}
}

// IsPart reports whether the stretch ends within its register.
func (at Lanes) IsPart() bool { return at.part != nil }

// Whole returns the stretch with all of its last register, for arrays that have room beyond their end.
func (at Lanes) Whole() Lanes {
	at.part = nil
	return at
}

// LoadFrom reads this stretch of the row that starts at an address.
func (at Lanes) LoadFrom(row Int) Vec { return at.Load(Array{row: row}) }

// LoadRegister is [Lanes.LoadFrom] for one register of the bundle.
func (at Lanes) LoadRegister(row Int, i int) Vec {
	if i < at.Width-1 {
		at.part = nil
	}
	return at.f.Load(at.addr(Array{row: row}).Plus(i*at.f.VectorBytes), 1, at.part)
}

// Store writes this stretch of a slice, or of a matrix's current row.
func (at Lanes) Store(a Array, v Vec) {
	f, to := at.f, at.addr(a)
	for len(v) < at.Width {
		v = append(v[:len(v):len(v)], v[0])
	}
	if at.isNarrow(a) {
		for i, r := range v {
			f.isa.storePiece(to.Plus(i*at.narrowBytes()), f.isa.narrow(r), at.narrowBytes())
		}
		return
	}
	if at.stream == nil || at.part != nil {
		f.Store(to, v, at.part)
		return
	}
	f.IfElse(at.stream.Equal(Imm(0)), func() { f.Store(to, v, nil) }, func() { f.Stream(to, v) })
}

// StoreTo writes this stretch of the row that starts at an address.
func (at Lanes) StoreTo(row Int, v Vec) { at.Store(Array{row: row}, v) }

// Prefetch asks for the stretch that lies the given number of bytes further on.
func (at Lanes) Prefetch(a Array, ahead int) {
	for line := 0; line < at.Width*at.f.VectorBytes; line += CacheLine {
		at.f.Prefetch(at.addr(a).Plus(ahead + line))
	}
}

// PrefetchNext asks for as much memory at an address as this stretch spans, and moves the address on.
func (at Lanes) PrefetchNext(next Int) {
	for line := 0; line < at.Width*at.f.VectorBytes; line += CacheLine {
		at.f.Prefetch(At(next).Plus(line))
	}
	at.f.Advance(next, Imm(at.Width*at.f.VectorBytes))
}

// Within clears the lanes of m that lie past the end of the row.
func (at Lanes) Within(m Mask) Mask {
	if at.part == nil {
		return m
	}
	return at.f.Both(m, at.f.Inside(at.part))
}

// CacheLine is the size of a cache line in bytes.
const CacheLine = 64

// ForEach runs body over a row of n numbers.
func (f *Func) ForEach(n Arg, body func(at Lanes)) { f.ForEachBy(f.Unroll, n, body) }

// ForEachBy is ForEach with bundles of the given width.
func (f *Func) ForEachBy(width int, n Arg, body func(at Lanes)) {
	f.sweep(Lanes{f: f, Offset: f.Int(Imm(0)), Width: width}, n.Bytes(), body)
}

// Sweeper returns what runs a body over a row of n numbers, a register at a time.
// It works out the row's end once, for a routine that takes many short rows.
func (f *Func) Sweeper(n Arg) func(body func(at Lanes)) {
	whole, rest := f.Masked(n.Bytes(), Imm(-f.VectorBytes)), f.Masked(n.Bytes(), Imm(f.VectorBytes-1))
	var part *Part
	if f.MaskRegisters {
		part = f.Part(rest)
	}
	return func(body func(at Lanes)) {
		at := Lanes{f: f, Offset: f.Int(Imm(0)), Width: 1}
		f.While(at.Offset.Less(whole), func() {
			body(at)
			f.Advance(at.Offset, Imm(f.VectorBytes))
		})
		f.If(rest.NotEqual(Imm(0)), func() {
			if at.part = part; part == nil {
				at.part = f.Part(rest)
			}
			body(at)
		})
	}
}

// ForEachInPieces is ForEach without masks: the end of the row goes in half
// a register, a quarter, and so on. A load can take its value straight from an
// earlier store only if neither is masked, so this suits short updates in place.
func (f *Func) ForEachInPieces(n Arg, body func(at Lanes)) {
	at, end := Lanes{f: f, Offset: f.Int(Imm(0)), Width: f.Unroll}, n.Bytes()
	f.sweepWhole(at, end, body)
	at.Width = 1
	f.If(at.Offset.NotEqual(end), func() {
		for bytes := f.VectorBytes / 2; bytes >= f.ElemBytes(); bytes /= 2 {
			f.If(f.Masked(end, Imm(bytes)).NotEqual(Imm(0)), func() {
				at.part = &Part{bytes: bytes}
				body(at)
				f.Advance(at.Offset, Imm(bytes))
			})
		}
	})
}

// sweep runs body from at.Offset to end.
func (f *Func) sweep(at Lanes, end Int, body func(at Lanes)) {
	f.sweepWhole(at, end, body)
	f.If(at.Offset.Less(end), func() {
		at.Width, at.part = 1, f.Part(f.Minus(end, at.Offset))
		body(at)
	})
}

// sweepWhole is sweep as far as whole registers reach.
func (f *Func) sweepWhole(at Lanes, end Int, body func(at Lanes)) {
	for _, at.Width = range slices.Compact([]int{at.Width, 1}) {
		step := Imm(at.Width * f.VectorBytes)
		f.While(at.Offset.AtMost(f.Minus(end, step)), func() {
			body(at)
			f.Advance(at.Offset, step)
		})
	}
}

// ForEachRow steps every matrix through m rows. Body gets the row's number
// as a count of bytes, which indexes a slice that has a number for each row.
func (f *Func) ForEachRow(m Arg, body func(row Int)) {
	for _, a := range f.matrices {
		f.isa.loadArg(a.row, a.base)
	}
	row := f.Int(Imm(0))
	f.While(row.Less(m.Bytes()), func() {
		body(row)
		for _, a := range f.matrices {
			f.Advance(a.row, a.Stride())
		}
		f.Advance(row, Imm(f.ElemBytes()))
	})
}

// ForEachStreamed runs body over m rows of n numbers. If stream is set, its
// stores to dst bypass the caches, after a short lead that aligns each row.
// No lead can align a row that starts in the middle of a number, as one in a
// mapped file may, so that is stored plainly.
func (f *Func) ForEachStreamed(dst Array, m, n, stream Arg, body func(at Lanes)) {
	if !f.Streams {
		f.ForEachRow(m, func(Int) { f.ForEach(n, body) })
		return
	}
	streaming, total := f.newInt(), n.Bytes()
	f.ForEachRow(m, func(Int) {
		at := Lanes{f: f, Offset: f.Int(Imm(0)), Width: f.Unroll, stream: &streaming}
		end := f.Int(total)
		f.SetInt(streaming, Imm(0))
		f.If(stream.IsSet(), func() {
			f.If(f.Masked(dst.row, Imm(f.ElemBytes()-1)).Equal(Imm(0)), func() {
				f.SetInt(end, f.Masked(f.Minus(at.Offset, dst.row), Imm(CacheLine-1)))
				f.Limit(end, total)
			})
		})
		f.DoWhile(at.Offset.Less(total), func() {
			f.sweep(at, end, body)
			f.SetInt(at.Offset, end)
			f.SetInt(end, total)
			f.SetInt(streaming, Imm(1))
		})
	})
}
