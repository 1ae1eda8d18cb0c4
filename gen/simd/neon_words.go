package simd

import (
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/mmcloughlin/avo/ir"
	"golang.org/x/arch/arm64/arm64asm"
)

// Go's assembler lacks most of NEON's arithmetic, so it is encoded here. Each
// word is decoded again and compared with what was meant.

// An encoding is an instruction on 32-bit lanes with all register fields 0.
type encoding struct {
	// syntax is in GNU order. D, N and M are the registers, T is the
	// arrangement and E the element. With T in it, bit 22 selects 64-bit lanes.
	// Q, X and Y are the same three registers, as a quad and two addresses.
	syntax      string
	word        uint32
	destructive bool // reads D too
}

var (
	fmla  = encoding{"fmla D.T, N.T, M.T", 0x4e20cc00, true}
	fmls  = encoding{"fmls D.T, N.T, M.T", 0x4ea0cc00, true}
	bsl   = encoding{"bsl D.16b, N.16b, M.16b", 0x6e601c00, true}
	fsqrt = encoding{"fsqrt D.T, N.T", 0x6ea1f800, false}
	fcmeq = encoding{"fcmeq D.T, N.T, M.T", 0x4e20e400, false}
	fcmge = encoding{"fcmge D.T, N.T, M.T", 0x6e20e400, false}
	fcmgt = encoding{"fcmgt D.T, N.T, M.T", 0x6ea0e400, false}
	cmhs  = encoding{"cmhs D.T, N.T, M.T", 0x6ea03c00, false}
	mvn   = encoding{"mvn D.16b, N.16b", 0x6e205800, false}
	uzp1  = encoding{"uzp1 D.T, N.T, M.T", 0x4e801800, false}
	uzp2  = encoding{"uzp2 D.T, N.T, M.T", 0x4e805800, false}
	movi  = encoding{"movi D.2d, #0x0", 0x6f00e400, false}

	cmgt  = encoding{"cmgt D.T, N.T, M.T", 0x4ea03400, false}
	fcvtl = encoding{"fcvtl D.2d, N.2s", 0x0e617800, false}
	fcvtn = encoding{"fcvtn D.2s, N.2d", 0x0e616800, false}
	scvtf = encoding{"scvtf D.T, N.T", 0x4e21d800, false}

	// The decoder does not know these, so only the tests of package asm check them.
	dotBytes  = encoding{"sdot D.4s, N.16b, M.16b", 0x4e809400, true}
	dotFactor = encoding{"sdot D.4s, N.16b, M.4b[0]", 0x4f80e000, true}

	loadIndexed = encoding{"ldr Q, [X,Y]", 0x3ce06800, false}

	neonArith = [...]encoding{
		opAdd:       {syntax: "fadd D.T, N.T, M.T", word: 0x4e20d400},
		opSub:       {syntax: "fsub D.T, N.T, M.T", word: 0x4ea0d400},
		opMul:       {syntax: "fmul D.T, N.T, M.T", word: 0x6e20dc00},
		opDiv:       {syntax: "fdiv D.T, N.T, M.T", word: 0x6e20fc00},
		opMin:       {syntax: "fmin D.T, N.T, M.T", word: 0x4ea0f400},
		opMax:       {syntax: "fmax D.T, N.T, M.T", word: 0x4e20f400},
		opMinNumber: {syntax: "fminnm D.T, N.T, M.T", word: 0x4ea0c400},
		opMaxNumber: {syntax: "fmaxnm D.T, N.T, M.T", word: 0x4e20c400},
		opLeast:     {syntax: "fmin D.T, N.T, M.T", word: 0x4ea0f400},
		opAbsDiff:   {syntax: "fabd D.T, N.T, M.T", word: 0x6ea0d400},
		opAnd:       {syntax: "and D.16b, N.16b, M.16b", word: 0x4e201c00},
		opOr:        {syntax: "orr D.16b, N.16b, M.16b", word: 0x4ea01c00},
		opXor:       {syntax: "eor D.16b, N.16b, M.16b", word: 0x6e201c00},
		opAddBits:   {syntax: "add D.T, N.T, M.T", word: 0x4ea08400},
		opSubBits:   {syntax: "sub D.T, N.T, M.T", word: 0x6ea08400},
	}
)

// encode returns the checked word for the register numbers D, N and M.
func (n *neon) encode(e encoding, numbers [3]int) *ir.Instruction {
	word := e.word | uint32(numbers[0]|numbers[1]<<5|numbers[2]<<16)
	if n.Bits == 64 && strings.Contains(e.syntax, "T") {
		word |= 1 << 22
	}
	meant := strings.NewReplacer(
		"D", fmt.Sprint("v", numbers[0]), "N", fmt.Sprint("v", numbers[1]), "M", fmt.Sprint("v", numbers[2]),
		"Q", fmt.Sprint("q", numbers[0]), "X", fmt.Sprint("x", numbers[1]), "Y", fmt.Sprint("x", numbers[2]),
		"T", Pick(n.Variant, "2d", "4s"), "E", Pick(n.Variant, "d", "s"),
	).Replace(e.syntax)
	decoded, err := arm64asm.Decode(binary.LittleEndian.AppendUint32(nil, word))
	if got := arm64asm.GNUSyntax(decoded); e != dotBytes && e != dotFactor && (err != nil || got != meant) {
		panic(fmt.Sprintf("%#08x was meant to be %q but decodes as %q (%v)", word, meant, got, err))
	}
	return textInstruction(fmt.Sprintf("WORD $%#08x // %s", word, meant))
}

func (n *neon) word(e encoding, dst register, sources ...register) {
	i := pending(e.syntax, []register{dst}, sources)
	if e.destructive {
		i.Inputs = append(i.Inputs, dst)
	}
	n.emit(i, late{lower: func(a allocation) []*ir.Instruction {
		numbers := [3]int{a.of(dst)}
		for j, r := range sources {
			numbers[j+1] = a.of(r)
		}
		return []*ir.Instruction{n.encode(e, numbers)}
	}})
}

func (n *neon) operate(e encoding, sources ...register) register {
	dst := n.newVector()
	n.word(e, dst, sources...)
	return dst
}

func (n *neon) newVector() register { return n.virtual.XMM() }

func (n *neon) move(dst, src register) {
	n.text("VMOV V<1.B16, V>0.B16", dst, src)
	n.asCopy(dst, src)
}

func (n *neon) zero() register                         { return n.operate(movi) }
func (n *neon) arith(o vecOp, a, b register) register  { return n.operate(neonArith[o], a, b) }
func (n *neon) maskOp(o vecOp, a, b register) register { return n.arith(o, a, b) }
func (n *neon) keep(mask, a register) register         { return n.arith(opAnd, mask, a) }
func (n *neon) sqrt(a register) register               { return n.operate(fsqrt, a) }

func (n *neon) fma(dst, a, b, c register, subtract bool) {
	if dst != c {
		n.move(dst, c)
	}
	switch {
	case subtract:
		n.word(fmls, dst, a, b)
	case n.factors[b.ID()]:
		n.fmaLane(dst, a, b, 0)
	default:
		n.word(fmla, dst, a, b)
	}
}

func (n *neon) fmaLane(sum, a, b register, lane int) {
	index := uint32(lane * n.ElemBytes() / 4) // its high bit is bit 11, and its low bit is bit 21
	n.word(encoding{fmt.Sprintf("fmla D.T, N.T, M.E[%d]", lane), 0x4f801000 | index>>1<<11 | index&1<<21, true}, sum, a, b)
}

func (n *neon) addByteProducts(sum, a, b register) {
	if n.use(sdot); n.factors[b.ID()] {
		n.word(dotFactor, sum, a, b)
	} else {
		n.word(dotBytes, sum, a, b)
	}
}

func (n *neon) fromIntegers(a register) register { return n.operate(scvtf, a) }

func (n *neon) widen(a register) register  { return n.operate(fcvtl, a) }
func (n *neon) narrow(a register) register { return n.operate(fcvtn, a) }

func (n *neon) shift(a register, left int) register {
	if left < 0 {
		return n.operate(encoding{syntax: fmt.Sprintf("ushr D.T, N.T, #%d", -left), word: 0x6f000400 | uint32(2*n.Bits+left)<<16}, a)
	}
	return n.operate(encoding{syntax: fmt.Sprintf("shl D.T, N.T, #%d", left), word: 0x4f005400 | uint32(n.Bits+left)<<16}, a)
}

func (n *neon) unzip(a, b register, _ bool) (even, odd register) {
	return n.operate(uzp1, a, b), n.operate(uzp2, a, b)
}

func (n *neon) compare(rel relation, a, b register) register {
	switch rel {
	case isEqual:
		return n.operate(fcmeq, a, b)
	case isNotEqual:
		return n.operate(mvn, n.operate(fcmeq, a, b))
	case isLess:
		return n.operate(fcmgt, b, a)
	case isLessBits:
		return n.operate(cmgt, b, a)
	case isNotLess:
		return n.operate(mvn, n.operate(fcmgt, b, a))
	}
	return n.operate(mvn, n.operate(fcmge, a, b))
}

func (n *neon) blend(mask, yes, no register) register {
	dst := n.newVector()
	n.move(dst, mask)
	n.word(bsl, dst, yes, no)
	return dst
}

func (n *neon) maskBits(mask register) Int {
	weights := []uint64{1, 2, 4, 8}[:n.Lanes()]
	sum, dst := n.newVector(), n.newInt()
	n.text("VADDV V<0.S4, V>1", n.keep(mask, n.constant(weights)), sum)
	n.text("VMOV V<0.S[0], R>1", sum, dst.r)
	return dst
}
