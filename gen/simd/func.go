// Package simd is the small vector language that the routines are written in,
// and its translation to Go assembly for AVX2, AVX-512 and NEON.
//
// A routine is a Go function that runs once for each target and precision and
// emits instructions as it goes. Its values are bundles of registers (see
// [Vec]), so a loop body that is written once comes out unrolled and
// interleaved. There is no optimiser: what a routine says is what runs.
package simd

import (
	"fmt"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/reg"
)

// A Target describes an instruction set.
type Target struct {
	Name         string // as in the level constants of internal/cpu
	Arch         string // GOARCH
	VectorBytes  int
	Registers    int  // vector registers
	Streams      bool // has non-temporal stores
	Tables       bool // has Lookup and Scale
	LaneProducts bool // has AddLaneProduct

	integers []int // the general registers that a routine may use
	backend  func(*Func) isa
}

// Targets lists the instruction sets, the best of each architecture first.
var Targets = []Target{
	{Name: "AVX512", Arch: "amd64", VectorBytes: 64, Registers: 32, Streams: true, Tables: true, integers: x86Integers, backend: newAVX512},
	{Name: "AVX2", Arch: "amd64", VectorBytes: 32, Registers: 16, Streams: true, integers: x86Integers, backend: newAVX2},
	{Name: "NEON", Arch: "arm64", VectorBytes: 16, Registers: 32, LaneProducts: true, integers: armIntegers, backend: newNEON},
}

// A Variant is a target at one precision.
type Variant struct {
	Target
	Bits int // 64 or 32
}

// ElemBytes is the size of one number.
func (v Variant) ElemBytes() int { return v.Bits / 8 }

// Lanes is how many numbers a register holds.
func (v Variant) Lanes() int { return v.VectorBytes / v.ElemBytes() }

// Mantissa is the number of stored fraction bits.
func (v Variant) Mantissa() int { return Pick(v, 52, 23) }

// Bias is the exponent field of 1.
func (v Variant) Bias() int { return Pick(v, 1023, 127) }

// Pick chooses by precision.
func Pick[T any](v Variant, float64s, float32s T) T {
	if v.Bits == 64 {
		return float64s
	}
	return float32s
}

// A Func is one variant of a routine while it is being emitted.
type Func struct {
	Variant
	// Unroll is how many registers a loop's values span: the most that fit.
	Unroll int

	isa       isa
	constants *constants
	virtual   *reg.Collection
	nodes     []ir.Node
	late      map[*ir.Instruction]late
	labels    int
	signature
}

// late is what is left to decide about an instruction once it has registers.
type late struct {
	copies bool           // it moves its input to its output
	reuses []reg.Register // inputs that the output had best overwrite
	lower  func(allocation) []*ir.Instruction
}

func (f *Func) emit(i *ir.Instruction, l late) {
	f.nodes = append(f.nodes, i)
	f.late[i] = l
}

func (f *Func) newLabel(name string) ir.Label {
	f.labels++
	return ir.Label(fmt.Sprintf("%s%d", name, f.labels))
}

func (f *Func) place(l ir.Label) { f.nodes = append(f.nodes, l) }

// Comment writes a line into the assembly.
func (f *Func) Comment(format string, args ...any) {
	f.nodes = append(f.nodes, ir.NewComment(fmt.Sprintf(format, args...)))
}

// isa is what an instruction set provides, one register at a time.
type isa interface {
	begin()
	end()

	loadArg(dst Int, a Arg)
	argAddr(a Arg) Addr
	localAddr(bytes int) Int // of the given last bytes of the frame
	storeArg(a Arg, v Int)
	loadInt(dst Int, at Addr)
	storeInt(at Addr, v Int)
	setInt(dst Int, v Operand)
	intOp(op intOp, dst, a Int, b Operand)
	branch(c Cond, to ir.Label)
	jump(to ir.Label)
	alignLoop()

	newVector() register
	move(dst, src register)
	zero() register
	constant(lanes []uint64) register
	arith(op vecOp, a, b register) register
	sqrt(a register) register
	fma(dst, a, b, c register, subtract bool)
	shift(a register, left int) register
	unzip(a, b register, quads bool) (even, odd register)

	compare(rel relation, a, b register) register
	maskOp(op vecOp, a, b register) register
	blend(mask, yes, no register) register
	keep(mask, a register) register
	maskBits(mask register) Int

	load(at Addr, count int) Vec
	store(at Addr, v Vec, stream bool)
	broadcast(at Addr, asFactor bool) register
	storeFirst(at Addr, v register)
	loadQuad(dst register, quad int, at Addr, part *Part)
	prefetch(at Addr)
	fence()

	part(bytes Int) register
	partMask(p *Part) register
	loadPart(at Addr, p *Part) register
	storePart(at Addr, v register, p *Part)
	loadPiece(at Addr, bytes int) register
	storePiece(at Addr, v register, bytes int)
}

type register = reg.Register
