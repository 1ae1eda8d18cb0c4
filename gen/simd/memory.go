package simd

import (
	"slices"

	"github.com/mmcloughlin/avo/operand"
)

// An Addr is a base, plus an optional index, plus an offset, all in bytes.
type Addr struct {
	base, index Int
	offset      int
	frame       *operand.Mem // replaces base where the frame can be addressed directly
}

// At is the address in base.
func At(base Int) Addr { return Addr{base: base} }

// Index adds a register to an address that has none yet.
func (a Addr) Index(bytes Int) Addr {
	a.index = bytes
	return a
}

// Plus adds a constant to the address.
func (a Addr) Plus(bytes int) Addr {
	a.offset += bytes
	return a
}

// Slot reserves so many registers' worth of the routine's frame, and returns what gives
// its address. That is aligned, so that a store can be forwarded to the loads that follow.
func (f *Func) Slot(width int) func() Addr {
	depth := f.locals + width*f.VectorBytes
	f.locals = depth + f.VectorBytes
	return func() Addr { return At(f.Masked(f.isa.localAddr(depth), Imm(-f.VectorBytes))) }
}

// Local is a [Func.Slot] of so many bytes, whose address stays in a register.
func (f *Func) Local(bytes int) Addr { return f.Slot((bytes + f.VectorBytes - 1) / f.VectorBytes)() }

// Park sets v aside and returns what fetches it. Where registers are few it
// waits in the frame, so that a long chain of steps can have wider bundles.
func (f *Func) Park(v Vec) func() Vec {
	if !f.Cramped() {
		return func() Vec { return v }
	}
	slot := f.Slot(len(v))
	f.Store(slot(), v, nil)
	return func() Vec { return f.Load(slot(), len(v), nil) }
}

// A Part selects the leading lanes of a register. Memory beyond them is not touched.
type Part struct {
	r     register
	bytes int // instead of r: a power of two, which needs no mask
}

// Part selects from one lane up to a whole register.
func (f *Func) Part(bytes Int) *Part { return &Part{r: f.isa.part(bytes)} }

// Inside is true for the lanes that a part selects.
func (f *Func) Inside(p *Part) Mask { return Mask{f.isa.partMask(p)} }

// Load reads width registers. If last is not nil it applies to the last of
// them, whose other lanes become 0.
func (f *Func) Load(at Addr, width int, last *Part) Vec {
	if last == nil {
		return f.isa.load(at, width)
	}
	if last.r == nil {
		return Vec{f.isa.loadPiece(at, last.bytes)}
	}
	return append(f.isa.load(at, width-1), f.isa.loadPart(at.Plus((width-1)*f.VectorBytes), last))
}

// Store writes v. If last is not nil it applies to the last register.
func (f *Func) Store(at Addr, v Vec, last *Part) {
	if last != nil && last.r == nil {
		f.isa.storePiece(at, v[0], last.bytes)
		return
	}
	if last != nil {
		whole := len(v) - 1
		defer f.isa.storePart(at.Plus(whole*f.VectorBytes), v[whole], last)
		v = v[:whole]
	}
	f.isa.store(at, v, false)
}

// Stream writes v past the caches, at an address that is aligned to a register.
func (f *Func) Stream(at Addr, v Vec) { f.isa.store(at, v, true) }

// Fence orders earlier [Func.Stream] writes before later stores.
func (f *Func) Fence() { f.isa.fence() }

// Broadcast reads one number into every lane.
func (f *Func) Broadcast(at Addr) Vec { return Vec{f.isa.broadcast(at, false)} }

// Factor is a cheaper Broadcast whose only use is in [Func.AddProduct] or [Func.AddByteProducts].
func (f *Func) Factor(at Addr) Vec { return Vec{f.isa.broadcast(at, true)} }

// StoreFirst writes the first lane of v.
func (f *Func) StoreFirst(at Addr, v Vec) { f.isa.storeFirst(at, v[0]) }

// StoreSingles writes one register as float32 numbers.
func (f *Func) StoreSingles(at Addr, v Vec) {
	if f.Bits == 32 {
		f.Store(at, v, nil)
		return
	}
	f.isa.storePiece(at, f.isa.narrow(v[0]), f.VectorBytes/2)
}

// Prefetch asks for a cache line. It never faults.
func (f *Func) Prefetch(at Addr) { f.isa.prefetch(at) }

// QuadBytes is the size of the pieces of a register within which shuffles are cheap.
const QuadBytes = 16

// QuadLanes is how many numbers fill QuadBytes.
func (v Variant) QuadLanes() int { return QuadBytes / v.ElemBytes() }

// LoadColumns reads QuadLanes numbers, or a part of them, from each of Lanes
// rows, and returns one register for each column. It calls row once for each
// row, in order.
func (f *Func) LoadColumns(row func(i int) Addr, part *Part) Vec {
	v := make(Vec, f.QuadLanes())
	for i := range f.Lanes() {
		if i < len(v) {
			v[i] = f.isa.newVector()
		}
		f.isa.loadQuad(v[i%len(v)], i/len(v), row(i), part)
	}
	return f.Transposed(v)
}

// Transposed swaps registers and lanes. There are Lanes registers, or
// QuadLanes of them, whose quads are then transposed separately.
func (f *Func) Transposed(v Vec) Vec {
	for span := 1; span < len(v); span *= 2 {
		var evens, odds Vec
		for pair := range slices.Chunk(v, 2) {
			even, odd := f.isa.unzip(pair[0], pair[1], span >= f.QuadLanes())
			evens, odds = append(evens, even), append(odds, odd)
		}
		v = slices.Concat(evens, odds)
	}
	return v
}
