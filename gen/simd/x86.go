package simd

import (
	"fmt"
	"slices"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
	inst "github.com/mmcloughlin/avo/x86"
)

// All but SP, and BP, which profilers follow. Go restores R14 and X15 after a call to assembly.
var x86Integers = []int{0, 1, 2, 3, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}

// x86 is what AVX2 and AVX-512 share.
type x86 struct {
	*Func
	lacking
	// checked lists the extensions that internal/cpu checks for this level.
	// An instruction that needs any other, unless it is optional, fails the generation.
	checked  []string
	optional map[string]feature
}

type op = operand.Op

// A form builds an instruction from operands in Go's order.
type form func(...op) (*ir.Instruction, error)

// two, three and four adapt those of avo's builders that have a fixed number of operands.
func two(build func(a, b op) (*ir.Instruction, error)) form {
	return func(o ...op) (*ir.Instruction, error) { return build(o[0], o[1]) }
}

func three(build func(a, b, c op) (*ir.Instruction, error)) form {
	return func(o ...op) (*ir.Instruction, error) { return build(o[0], o[1], o[2]) }
}

func four(build func(a, b, c, d op) (*ir.Instruction, error)) form {
	return func(o ...op) (*ir.Instruction, error) { return build(o[0], o[1], o[2], o[3]) }
}

func (x *x86) pick(float64s, float32s form) form { return Pick(x.Variant, float64s, float32s) }

func (x *x86) check(i *ir.Instruction, err error) *ir.Instruction {
	if err != nil {
		panic(err)
	}
	for _, extension := range i.ISA {
		if optional, ok := x.optional[extension]; ok {
			x.use(optional)
		} else if !slices.Contains(x.checked, extension) {
			panic(fmt.Sprintf("%s needs %s, which the %s level does not check", i.Opcode, extension, x.Name))
		}
	}
	// Writing a narrow view of a register clears the rest of it.
	for j, out := range i.Outputs {
		switch r := out.(type) {
		case reg.GP:
			i.Outputs[j] = r.As64()
		case reg.Vec:
			i.Outputs[j] = r.AsZ()
		}
	}
	return i
}

func (x *x86) do(i *ir.Instruction, err error) {
	x.emit(x.check(i, err), late{lower: func(a allocation) []*ir.Instruction { return bind(a, i) }})
}

// copy emits a move that vanishes if both ends get the same register.
func (x *x86) copy(i *ir.Instruction, err error) {
	x.emit(x.check(i, err), late{copies: true, lower: func(a allocation) []*ir.Instruction {
		if a.of(i.InputRegisters()[0]) == a.of(i.OutputRegisters()[0]) {
			return nil
		}
		return bind(a, i)
	}})
}

// bind replaces the virtual registers of the instructions.
func bind(a allocation, instructions ...*ir.Instruction) []*ir.Instruction {
	for _, i := range instructions {
		physical := reg.NewEmptyAllocation()
		for _, r := range i.Registers() {
			if r.ID().IsVirtual() {
				physical[r.ID()] = reg.LookupPhysical(r.Kind(), reg.Index(a.of(r)), reg.Spec(r.Mask())).ID()
			}
		}
		bound := make([]op, len(i.Operands))
		for j, o := range i.Operands {
			bound[j] = operand.ApplyAllocation(o, physical)
		}
		i.Operands = bound
	}
	return instructions
}

// fresh emits an instruction whose last operand is a new vector.
func (x *x86) fresh(build form, operands ...op) register {
	dst := x.newVector()
	x.do(build(append(operands, dst)...))
	return dst
}

func (x *x86) mem(a Addr) operand.Mem {
	if a.frame != nil {
		return a.frame.Offset(a.offset)
	}
	m := operand.Mem{Base: a.base.r, Disp: a.offset}
	if a.index.r != nil {
		m = m.Idx(a.index.r, 1)
	}
	return m
}

func (x *x86) source(v Operand) op {
	if imm, ok := v.(Imm); ok {
		return operand.I32(imm)
	}
	return v.(Int).r
}

func (x *x86) begin() {}

func (x *x86) end() {
	x.do(inst.VZEROUPPER())
	x.do(inst.RET())
}

func (x *x86) loadArg(dst Int, a Arg) {
	if a.size == 1 {
		x.do(inst.MOVBQZX(a.mem(), dst.r))
		return
	}
	x.do(inst.MOVQ(a.mem(), dst.r))
}

func (x *x86) argAddr(a Arg) Addr {
	m := a.mem()
	return Addr{frame: &m}
}

func (x *x86) localAddr(bytes int) Int {
	at := x.newInt()
	x.do(inst.LEAQ(operand.Mem{Symbol: operand.Symbol{Name: "local"}, Base: reg.StackPointer, Disp: -bytes}, at.r))
	return at
}

func (x *x86) storeArg(a Arg, v Int)    { x.storeInt(x.argAddr(a), v) }
func (x *x86) loadInt(dst Int, at Addr) { x.do(inst.MOVQ(x.mem(at), dst.r)) }
func (x *x86) storeInt(at Addr, v Int)  { x.do(inst.MOVQ(v.r, x.mem(at))) }

func (x *x86) setInt(dst Int, v Operand) {
	if src, ok := v.(Int); ok {
		x.copy(inst.MOVQ(src.r, dst.r))
		return
	}
	x.do(inst.MOVQ(x.source(v), dst.r))
}

func (x *x86) intOp(o intOp, dst, a Int, b Operand) {
	if dst != a {
		x.setInt(dst, a)
	}
	src := x.source(b)
	if o == intShiftLeft || o == intShiftRight {
		src = operand.U8(b.(Imm))
	}
	x.do([...]form{
		intAdd: two(inst.ADDQ), intSub: two(inst.SUBQ), intAnd: two(inst.ANDQ), intOr: two(inst.ORQ),
		intMul: inst.IMULQ, intShiftLeft: inst.SHLQ, intShiftRight: inst.SHRQ,
	}[o](src, dst.r))
}

func (x *x86) branch(c Cond, to ir.Label) {
	x.do(inst.CMPQ(c.a.r, x.source(c.b)))
	x.do([...]func(op) (*ir.Instruction, error){
		equal: inst.JEQ, notEqual: inst.JNE, less: inst.JLT, atLeast: inst.JGE, greater: inst.JGT, atMost: inst.JLE,
	}[c.order](operand.LabelRef(to)))
}

func (x *x86) jump(to ir.Label) { x.do(inst.JMP(operand.LabelRef(to))) }

func (x *x86) alignLoop() {
	x.do(&ir.Instruction{Opcode: "PCALIGN", Operands: []op{operand.I32(32)}}, nil)
}

func (x *x86) newVector() register {
	if x.VectorBytes == 64 {
		return x.virtual.ZMM()
	}
	return x.virtual.YMM()
}

func low(r register) register { return r.(reg.Vec).AsX() }

func (x *x86) move(dst, src register) { x.copy(inst.VMOVAPS(src, dst)) }

func (x *x86) zero() register {
	dst := x.newVector()
	i, err := inst.VXORPS(dst, dst, dst)
	i.Inputs, i.CancellingInputs = nil, false
	x.do(i, err)
	return dst
}

func (x *x86) constantAddr(lanes []uint64) Addr { return x.constantWords(x.Bits, lanes) }

func (x *x86) constantWords(bits int, words []uint64) Addr {
	m := x.constants.Base().Offset(x.constants.find(bits, words))
	return Addr{frame: &m}
}

func (x *x86) constant(lanes []uint64) register {
	if slices.Min(lanes) == slices.Max(lanes) {
		return x.broadcast(x.constantAddr(lanes[:1]), false)
	}
	return x.load(x.constantAddr(lanes), 1)[0]
}

func (x *x86) arith(o vecOp, a, b register) register {
	switch o {
	case opLeast:
		// MIN gives its second operand for a NaN and for two zeros. OR keeps the NaN, or the sign.
		return x.arith(opOr, x.arith(opMin, a, b), x.arith(opMin, b, a))
	case opAbsDiff:
		return x.Abs(Vec{x.arith(opSub, a, b)})[0]
	}
	forms := [...][2]form{
		opAdd: {inst.VADDPD, inst.VADDPS}, opSub: {inst.VSUBPD, inst.VSUBPS},
		opMul: {inst.VMULPD, inst.VMULPS}, opDiv: {inst.VDIVPD, inst.VDIVPS},
		opMin: {inst.VMINPD, inst.VMINPS}, opMax: {inst.VMAXPD, inst.VMAXPS},
		opMinNumber: {inst.VMINPD, inst.VMINPS}, opMaxNumber: {inst.VMAXPD, inst.VMAXPS},
		opAnd: {inst.VANDPD, inst.VANDPS}, opOr: {inst.VORPD, inst.VORPS}, opXor: {inst.VXORPD, inst.VXORPS},
		opAddBits: {inst.VPADDQ, inst.VPADDD}, opSubBits: {inst.VPSUBQ, inst.VPSUBD},
	}[o]
	return x.fresh(x.pick(forms[0], forms[1]), b, a)
}

func (x *x86) sqrt(a register) register { return x.fresh(x.pick(inst.VSQRTPD, inst.VSQRTPS), a) }

// fma picks its form by which operand the allocator let it overwrite.
func (x *x86) fma(dst, a, b, c register, subtract bool) {
	intoAddend, intoFactor := x.pick(inst.VFMADD231PD, inst.VFMADD231PS), x.pick(inst.VFMADD213PD, inst.VFMADD213PS)
	if subtract {
		intoAddend, intoFactor = x.pick(inst.VFNMADD231PD, inst.VFNMADD231PS), x.pick(inst.VFNMADD213PD, inst.VFNMADD213PS)
	}
	pending := &ir.Instruction{Opcode: "FMA", Inputs: []op{a, b, c}, Outputs: []op{dst}}
	x.emit(pending, late{reuses: []register{c, a, b}, lower: func(numbers allocation) []*ir.Instruction {
		switch numbers.of(dst) {
		case numbers.of(c):
			return bind(numbers, x.check(intoAddend(b, a, dst)))
		case numbers.of(a):
			return bind(numbers, x.check(intoFactor(c, b, dst)))
		case numbers.of(b):
			return bind(numbers, x.check(intoFactor(c, a, dst)))
		}
		return bind(numbers, x.check(inst.VMOVAPS(c, dst)), x.check(intoAddend(b, a, dst)))
	}})
}

func (x *x86) shift(a register, left int) register {
	if left < 0 {
		return x.fresh(x.pick(inst.VPSRLQ, inst.VPSRLD), operand.U8(-left), a)
	}
	return x.fresh(x.pick(inst.VPSLLQ, inst.VPSLLD), operand.U8(left), a)
}

// half returns the view of a register that holds as many float32 numbers as the whole holds float64.
func (x *x86) half(r register) register {
	_, view := piece(r, x.VectorBytes/2)
	return view
}

func (x *x86) widen(a register) register { return x.fresh(inst.VCVTPS2PD, x.half(a)) }

func (x *x86) narrow(a register) register {
	dst, convert := x.newVector(), inst.VCVTPD2PS
	if x.VectorBytes == 32 {
		convert = inst.VCVTPD2PSY
	}
	x.do(convert(a, x.half(dst)))
	return dst
}

func (x *x86) fromIntegers(a register) register { return x.fresh(inst.VCVTDQ2PS, a) }

// The selectors of the even and the odd ones among four things.
const evens, odds operand.U8 = 0x88, 0xdd

func (x *x86) unzipLanes(a, b register) (even, odd register) {
	if x.Bits == 64 {
		return x.fresh(inst.VUNPCKLPD, b, a), x.fresh(inst.VUNPCKHPD, b, a)
	}
	return x.fresh(inst.VSHUFPS, evens, b, a), x.fresh(inst.VSHUFPS, odds, b, a)
}

func (x *x86) emitCompare(rel relation, a, b, dst register) register {
	if rel == isLessBits {
		x.do(x.pick(inst.VPCMPGTQ, inst.VPCMPGTD)(a, b, dst))
		return dst
	}
	predicate := [...]operand.U8{isEqual: 0x00, isNotEqual: 0x04, isLess: 0x11, isNotLess: 0x15, isNotAtLeast: 0x19}[rel]
	x.do(x.pick(inst.VCMPPD, inst.VCMPPS)(predicate, b, a, dst))
	return dst
}

func (x *x86) load(at Addr, count int) Vec {
	v := make(Vec, count)
	for i := range v {
		v[i] = x.fresh(inst.VMOVUPS, x.mem(at.Plus(i*x.VectorBytes)))
	}
	return v
}

func (x *x86) store(at Addr, v Vec, stream bool) {
	for i, r := range v {
		to := x.mem(at.Plus(i * x.VectorBytes))
		if stream {
			x.do(inst.VMOVNTPS(r, to))
		} else {
			x.do(inst.VMOVUPS(r, to))
		}
	}
}

func (x *x86) broadcast(at Addr, _ bool) register {
	return x.fresh(x.pick(inst.VBROADCASTSD, inst.VBROADCASTSS), x.mem(at))
}

func (x *x86) storeFirst(at Addr, v register) {
	x.do(x.pick(inst.VMOVSD, inst.VMOVSS)(low(v), x.mem(at)))
}

// piece returns the move of so many bytes, and the view of v that it takes.
func piece(v register, bytes int) (form, register) {
	switch bytes {
	case 4:
		return inst.VMOVSS, low(v)
	case 8:
		return inst.VMOVSD, low(v)
	case QuadBytes:
		return inst.VMOVUPS, low(v)
	}
	return inst.VMOVUPS, v.(reg.Vec).AsY()
}

func (x *x86) loadPiece(at Addr, bytes int) register {
	dst := x.newVector()
	move, view := piece(dst, bytes)
	x.do(move(x.mem(at), view))
	return dst
}

func (x *x86) storePiece(at Addr, v register, bytes int) {
	move, view := piece(v, bytes)
	x.do(move(view, x.mem(at)))
}

// fillQuad is loadQuad, given how the level loads a part and inserts a quad.
func (x *x86) fillQuad(dst register, quad int, at Addr, part *Part, loadPart func(dst register), insert form) {
	var src op = x.mem(at)
	switch {
	case quad == 0 && part == nil:
		x.do(inst.VMOVUPS(src, low(dst)))
		return
	case quad == 0:
		loadPart(low(dst))
		return
	case part != nil:
		piece := low(x.newVector())
		loadPart(piece)
		src = piece
	}
	x.do(insert(operand.U8(quad), src, dst, dst))
}

func (x *x86) prefetch(at Addr)          { x.do(inst.PREFETCHT0(x.mem(at))) }
func (x *x86) fence()                    { x.do(inst.SFENCE()) }
func (x *x86) partMask(p *Part) register { return p.r }
