package simd

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Not R16 and R17 (the linker's), R18 (the platform's), R26 (which points at
// the constants), R27 (the assembler's) or R28 to R30 (Go's).
var armIntegers = []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 19, 20, 21, 22, 23, 24, 25}

// neon borrows avo's virtual registers and writes arm64 once they are numbered.
type neon struct {
	*Func
	lacking
	factors map[reg.ID]bool // registers whose first lane stands for all
}

func newNEON(f *Func) isa { return &neon{Func: f, factors: map[reg.ID]bool{}} }

// written is an operand that is already text.
type written string

func (w written) Asm() string { return string(w) }

func textInstruction(line string) *ir.Instruction {
	opcode, operands, found := strings.Cut(line, " ")
	i := &ir.Instruction{Opcode: opcode}
	if found {
		i.Operands = []op{written(operands)}
	}
	return i
}

// pending records what an instruction reads and writes.
func pending(opcode string, outputs, inputs []register) *ir.Instruction {
	i := &ir.Instruction{Opcode: opcode}
	for _, r := range outputs {
		i.Outputs = append(i.Outputs, r)
	}
	for _, r := range inputs {
		i.Inputs = append(i.Inputs, r)
	}
	return i
}

var placeholder = regexp.MustCompile(`[<>]\d`)

// text emits a line of Go assembly in which >i is the number of the i-th
// register, written, and <i is the same, read.
func (n *neon) text(line string, registers ...register) *ir.Instruction {
	var outputs, inputs []register
	for _, p := range placeholder.FindAllString(line, -1) {
		if r := registers[p[1]-'0']; p[0] == '>' {
			outputs = append(outputs, r)
		} else {
			inputs = append(inputs, r)
		}
	}
	i := pending(line, outputs, inputs)
	n.emit(i, late{lower: func(a allocation) []*ir.Instruction {
		return []*ir.Instruction{textInstruction(placeholder.ReplaceAllStringFunc(line, func(p string) string {
			return fmt.Sprint(a.of(registers[p[1]-'0']))
		}))}
	}})
	return i
}

// asCopy marks the last instruction as a move that vanishes if both ends get the same register.
func (n *neon) asCopy(dst, src register) {
	i := n.nodes[len(n.nodes)-1].(*ir.Instruction)
	lower := n.late[i].lower
	n.late[i] = late{copies: true, lower: func(a allocation) []*ir.Instruction {
		if a.of(dst) == a.of(src) {
			return nil
		}
		return lower(a)
	}}
}

func (n *neon) begin() { n.text("MOVD $" + n.constants.Symbol.String() + "(SB), R26") }
func (n *neon) end()   { n.text("RET").IsTerminal = true }

func (n *neon) loadArg(dst Int, a Arg) {
	opcode := "MOVD "
	if a.size == 1 {
		opcode = "MOVBU "
	}
	n.text(opcode+a.mem().Asm()+", R>0", dst.r)
}

func (n *neon) argAddr(a Arg) Addr {
	at := n.newInt()
	n.text("MOVD $"+a.mem().Asm()+", R>0", at.r)
	return At(at)
}

func (n *neon) localAddr(bytes int) Int {
	at := n.newInt()
	n.text(fmt.Sprintf("MOVD $local-%d(SP), R>0", bytes), at.r)
	return at
}

func (n *neon) storeArg(a Arg, v Int) { n.text("MOVD R<0, "+a.mem().Asm(), v.r) }

// unindexed folds the index into the base, since most loads take only an offset.
func (n *neon) unindexed(a Addr) Addr {
	if a.index.r == nil {
		return a
	}
	return At(n.Plus(a.base, a.index)).Plus(a.offset)
}

// plain folds the whole address into one register.
func (n *neon) plain(a Addr) Int {
	if a = n.unindexed(a); a.offset != 0 {
		return n.Plus(a.base, Imm(a.offset))
	}
	return a.base
}

// access emits a scalar load or store of r, which the line calls register 0; @ is the address.
func (n *neon) access(line string, r register, a Addr) {
	if a.index.r != nil && a.offset == 0 {
		n.text(strings.Replace(line, "@", "(R<1)(R<2)", 1), r, a.base.r, a.index.r)
		return
	}
	a = n.unindexed(a)
	n.text(strings.Replace(line, "@", fmt.Sprintf("%d(R<1)", a.offset), 1), r, a.base.r)
}

func (n *neon) loadInt(dst Int, at Addr) { n.access("MOVD @, R>0", dst.r, at) }
func (n *neon) storeInt(at Addr, v Int)  { n.access("MOVD R<0, @", v.r, at) }

// withSource emits a line that starts with an opcode and an operand; its other registers count from 0.
func (n *neon) withSource(opcode string, src Operand, rest string, registers ...register) {
	if imm, ok := src.(Imm); ok {
		n.text(fmt.Sprintf("%s $%d, %s", opcode, imm, rest), registers...)
		return
	}
	n.text(fmt.Sprintf("%s R<%d, %s", opcode, len(registers), rest), append(registers, src.(Int).r)...)
}

func (n *neon) setInt(dst Int, v Operand) {
	n.withSource("MOVD", v, "R>0", dst.r)
	if src, ok := v.(Int); ok {
		n.asCopy(dst.r, src.r)
	}
}

func (n *neon) intOp(o intOp, dst, a Int, b Operand) {
	opcode := [...]string{
		intAdd: "ADD", intSub: "SUB", intMul: "MUL", intAnd: "AND", intOr: "ORR", intShiftLeft: "LSL", intShiftRight: "LSR",
	}[o]
	if imm, ok := b.(Imm); ok && o == intAdd && imm < 0 {
		opcode, b = "SUB", -imm
	}
	n.withSource(opcode, b, "R<0, R>1", a.r, dst.r)
}

func (n *neon) goTo(opcode string, to ir.Label) {
	i := n.text(opcode + " " + string(to))
	i.IsBranch, i.IsConditional, i.Operands = true, opcode != "B", []op{operand.LabelRef(to)}
}

func (n *neon) branch(c Cond, to ir.Label) {
	n.withSource("CMP", c.b, "R<0", c.a.r)
	n.goTo([...]string{equal: "BEQ", notEqual: "BNE", less: "BLT", atLeast: "BGE", greater: "BGT", atMost: "BLE"}[c.order], to)
}

func (n *neon) jump(to ir.Label) { n.goTo("B", to) }
func (n *neon) alignLoop()       { n.text("PCALIGN $16") }

func (n *neon) constant(lanes []uint64) register {
	dst := n.newVector()
	n.text(fmt.Sprintf("FMOVQ %d(R26), F>0", n.constants.find(n.Bits, lanes)), dst)
	return dst
}

func (n *neon) load(at Addr, count int) Vec {
	v := make(Vec, count)
	for i := range v {
		v[i] = n.newVector()
	}
	if count == 1 && at.index.r != nil && at.offset == 0 {
		n.word(loadIndexed, v[0], at.base.r, at.index.r)
		return v
	}
	n.transfer(at, v, "FLDPQ %d(R<0), (F>1, F>2)", "FMOVQ %d(R<0), F>1")
	return v
}

// store ignores stream: Arm cores notice a run of whole-line writes themselves.
func (n *neon) store(at Addr, v Vec, _ bool) {
	n.transfer(at, v, "FSTPQ (F<1, F<2), %d(R<0)", "FMOVQ F<1, %d(R<0)")
}

func (n *neon) transfer(at Addr, v Vec, pair, single string) {
	for ; len(v) > 0; v = v[min(2, len(v)):] {
		at = n.unindexed(at)
		if len(v) == 1 {
			n.text(fmt.Sprintf(single, at.offset), at.base.r, v[0])
		} else {
			n.text(fmt.Sprintf(pair, at.offset), at.base.r, v[0], v[1])
		}
		at = at.Plus(2 * n.VectorBytes)
	}
}

func (n *neon) scalarMove() string { return Pick(n.Variant, "FMOVD", "FMOVS") }

// A factor needs no duplicating, which would take a turn in the FMA pipes.
func (n *neon) broadcast(at Addr, asFactor bool) register {
	dst := n.newVector()
	if asFactor {
		n.factors[dst.ID()] = true
		n.access(n.scalarMove()+" @, F>0", dst, at)
	} else {
		n.text("VLD1R (R<0), [V>1."+Pick(n.Variant, "D2", "S4")+"]", n.plain(at).r, dst)
	}
	return dst
}

func (n *neon) storeFirst(at Addr, v register) { n.access(n.scalarMove()+" F<0, @", v, at) }

func (n *neon) loadQuad(dst register, _ int, at Addr, p *Part) {
	if p == nil {
		n.move(dst, n.load(at, 1)[0])
	} else {
		n.move(dst, n.loadPart(at, p))
	}
}

func (n *neon) prefetch(at Addr) {
	at = n.unindexed(at)
	n.text(fmt.Sprintf("PRFM %d(R<0), PLDL1KEEP", at.offset), at.base.r)
}

func (n *neon) fence() {}

var pieceMoves = map[int]string{4: "FMOVS", 8: "FMOVD"}

func (n *neon) loadPiece(at Addr, bytes int) register {
	dst := n.newVector()
	n.access(pieceMoves[bytes]+" @, F>0", dst, at)
	return dst
}

func (n *neon) storePiece(at Addr, v register, bytes int) {
	n.access(pieceMoves[bytes]+" F<0, @", v, at)
}

// NEON has no masked moves, so a part is its size in bytes, and its moves branch.
func (n *neon) part(bytes Int) register { return n.Int(bytes).r }

func (n *neon) partMask(p *Part) register {
	ends := make([]uint64, n.Lanes())
	for i := range ends {
		ends[i] = uint64((i + 1) * n.ElemBytes())
	}
	size := n.newVector()
	n.text("VDUP R<0, V>1."+Pick(n.Variant, "D2", "S4"), p.r, size)
	return n.operate(cmhs, size, n.constant(ends))
}

// movePart runs moves of 4, 8, 12 and 16 bytes for as long as they fit in the part.
func (n *neon) movePart(at Addr, p *Part, v register, moves map[int]string) {
	base, done := n.plain(at), n.newLabel("moved")
	for bytes := n.ElemBytes(); bytes <= n.VectorBytes; bytes += n.ElemBytes() {
		if bytes > n.ElemBytes() {
			n.branch(Int{p.r.(reg.GPVirtual)}.Less(Imm(bytes)), done)
		}
		if bytes == 12 { // one lane, beside the two that have been moved
			i := n.text(moves[bytes], n.Plus(base, Imm(8)).r, v)
			i.Inputs = append(i.Inputs, v)
		} else {
			n.text(moves[bytes], base.r, v)
		}
	}
	n.place(done)
}

func (n *neon) loadPart(at Addr, p *Part) register {
	dst := n.newVector()
	n.movePart(at, p, dst, map[int]string{
		4: "FMOVS (R<0), F>1", 8: "FMOVD (R<0), F>1", 12: "VLD1 (R<0), V>1.S[2]", 16: "FMOVQ (R<0), F>1",
	})
	return dst
}

func (n *neon) storePart(at Addr, v register, p *Part) {
	n.movePart(at, p, v, map[int]string{
		4: "FMOVS F<1, (R<0)", 8: "FMOVD F<1, (R<0)", 12: "VST1 V<1.S[2], (R<0)", 16: "FMOVQ F<1, (R<0)",
	})
}
