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
	"slices"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/reg"
)

// A Target describes an instruction set.
type Target struct {
	Name          string // as in the level constants of internal/cpu
	Arch          string // GOARCH
	VectorBytes   int
	Registers     int  // vector registers
	Streams       bool // has non-temporal stores
	MaskRegisters bool // so that a part of a register costs no more than the whole
	Tables        bool // has Lookup and Scale
	Eighths       bool // has PowerOfEighths
	LaneProducts  bool // has AddLaneProduct
	BytePairs     bool // has AddBytePairs in place of AddByteProducts

	keepsAddend bool  // an FMA can overwrite a factor instead of what it adds to
	integers    []int // the general registers that a routine may use
	backend     func(*Func) isa
}

// Targets lists the instruction sets, the best of each architecture first.
var Targets = []Target{
	{Name: "AVX512", Arch: "amd64", VectorBytes: 64, Registers: 32, Streams: true, MaskRegisters: true, Tables: true, keepsAddend: true, integers: x86Integers, backend: newAVX512},
	{Name: "AVX2", Arch: "amd64", VectorBytes: 32, Registers: 16, Streams: true, Eighths: true, BytePairs: true, keepsAddend: true, integers: x86Integers, backend: newAVX2},
	{Name: "NEON", Arch: "arm64", VectorBytes: 16, Registers: 32, LaneProducts: true, integers: armIntegers, backend: newNEON},
}

// Cramped reports whether the target has too few registers to hold a long function's values for a wide bundle.
func (t Target) Cramped() bool { return t.Registers <= 16 }

// A feature is an extension that some CPUs of a level lack. A variant that uses
// one runs only where package asm's function has<feature> says that it may.
type feature string

const (
	vnni feature = "VNNI"
	sdot feature = "SDOT"
)

func (f *Func) use(optional feature) {
	if !slices.Contains(f.features, optional) {
		f.features = append(f.features, optional)
	}
}

// A Variant is a target at one precision.
type Variant struct {
	Target
	Bits        int // of the accumulator, which is what a lane holds: 64 or 32
	StorageBits int // of the signature's T
}

// ElemBytes is the size of one lane.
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
	features  []feature
	signature signature
	frame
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
	widen(a register) register
	narrow(a register) register
	fromIntegers(a register) register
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

	// A [Target] says which of these it has.
	fmaLane(sum, a, b register, lane int)
	lookup(table Vec, index register) register
	scale(live, a, n register) register
	powerOfEighths(table []uint64, n Vec) Vec
	addByteProducts(sum, a, b register)
	addBytePairs(pairs, a, b register) register
	joinPairs(pairs register) register
}

// lacking gives an instruction set the operations that it does not have.
type lacking struct{}

func (lacking) fmaLane(_, _, _ register, _ int)        { panic("the target has no LaneProducts") }
func (lacking) lookup(Vec, register) register          { panic("the target has no Tables") }
func (lacking) scale(_, _, _ register) register        { panic("the target has no Tables") }
func (lacking) powerOfEighths([]uint64, Vec) Vec       { panic("the target has no Eighths") }
func (lacking) addByteProducts(_, _, _ register)       { panic("the target has only BytePairs") }
func (lacking) addBytePairs(_, _, _ register) register { panic("the target has no BytePairs") }
func (lacking) joinPairs(register) register            { panic("the target has no BytePairs") }

type register = reg.Register
