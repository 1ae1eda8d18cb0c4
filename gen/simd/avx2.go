package simd

import (
	"slices"

	"github.com/mmcloughlin/avo/operand"
	inst "github.com/mmcloughlin/avo/x86"
)

// avx2 keeps masks in vector registers.
type avx2 struct{ x86 }

// avo files PREFETCHT0 and SFENCE under MMX+, which every amd64 has.
var avx2Features = []string{"MMX+", "SSE", "SSE2", "AVX", "AVX2", "FMA3"}

func newAVX2(f *Func) isa { return &avx2{x86{Func: f, checked: avx2Features}} }

func (x *avx2) unzip(a, b register, quads bool) (even, odd register) {
	if !quads {
		return x.unzipLanes(a, b)
	}
	permute := four(inst.VPERM2F128)
	return x.fresh(permute, operand.U8(0x20), b, a), x.fresh(permute, operand.U8(0x31), b, a)
}

func (x *avx2) addBytePairs(pairs, a, b register) register {
	products := x.fresh(inst.VPMADDUBSW, b, a)
	if pairs == nil {
		return products
	}
	return x.fresh(inst.VPADDW, products, pairs)
}

func (x *avx2) joinPairs(pairs register) register {
	return x.fresh(inst.VPMADDWD, x.ConstBits(0x00010001)[0], pairs)
}

// powerOfEighths permutes words of 32 bits, so two registers of float64 go together, in high words and low.
func (x *avx2) powerOfEighths(table []uint64, n Vec) (powers Vec) {
	// Zen 3 takes twice as long to permute a table that is in memory.
	load := func(shift int) register {
		words := make([]uint64, len(table))
		for i, pattern := range table {
			words[i] = uint64(uint32(pattern >> shift))
		}
		return x.load(x.constantWords(32, words), 1)[0]
	}
	highs := load(x.Bits - 32)
	highWords := func(n register) register {
		return x.fresh(inst.VPADDD, x.fresh(inst.VPERMD, highs, n), x.fresh(inst.VPSLLD, operand.U8(x.Mantissa()%32-3), n))
	}
	if x.Bits == 32 {
		return each(func(r ...register) register { return highWords(r[0]) }, n)
	}
	lows := load(0)
	for pair := range slices.Chunk(n, 2) {
		both := x.fresh(inst.VSHUFPS, evens, pair[len(pair)-1], pair[0])
		high, low := highWords(both), x.fresh(inst.VPERMD, lows, both)
		for _, join := range []form{inst.VPUNPCKLDQ, inst.VPUNPCKHDQ}[:len(pair)] {
			powers = append(powers, x.fresh(join, high, low))
		}
	}
	return powers
}

func (x *avx2) compare(rel relation, a, b register) register {
	return x.emitCompare(rel, a, b, x.newVector())
}

func (x *avx2) maskOp(o vecOp, a, b register) register { return x.arith(o, a, b) }
func (x *avx2) keep(mask, a register) register         { return x.arith(opAnd, mask, a) }

func (x *avx2) blend(mask, yes, no register) register {
	return x.fresh(x.pick(four(inst.VBLENDVPD), four(inst.VBLENDVPS)), mask, yes, no)
}

func (x *avx2) maskBits(mask register) Int {
	dst := x.newInt()
	x.do(Pick(x.Variant, inst.VMOVMSKPD, inst.VMOVMSKPS)(mask, dst.r.As32()))
	return dst
}

// part loads a window of a register of ones followed by a register of zeros.
func (x *avx2) part(bytes Int) register {
	window := append(slices.Repeat([]uint64{1<<x.Bits - 1}, x.Lanes()), make([]uint64, x.Lanes())...)
	zeros := x.newInt()
	x.do(inst.LEAQ(x.mem(x.constantAddr(window).Plus(x.VectorBytes)), zeros.r))
	return x.load(At(x.Minus(zeros, bytes)), 1)[0]
}

func (x *avx2) maskMove() form { return x.pick(three(inst.VMASKMOVPD), three(inst.VMASKMOVPS)) }

func (x *avx2) loadPart(at Addr, p *Part) register { return x.fresh(x.maskMove(), x.mem(at), p.r) }

// storePart stores a half, a quarter and an eighth of a register as the mask asks, since a
// masked store takes Zen cores over ten cycles. The branches repeat from row to row.
func (x *avx2) storePart(at Addr, v register, p *Part) {
	lanes := x.maskBits(p.r)
	covers := func(bytes int) Cond { return lanes.AtLeast(Imm(1<<(bytes/x.ElemBytes()) - 1)) }
	var tail func(at Addr, v register, done, size int)
	tail = func(at Addr, v register, done, size int) {
		if size == x.ElemBytes() {
			x.storePiece(at, v, size) // the callers know that a lane is left
			return
		}
		x.IfElse(covers(done+size), func() {
			if x.storePiece(at, v, size); size < x.VectorBytes {
				x.If(covers(done+size+x.ElemBytes()), func() { tail(at.Plus(size), x.beyond(v, size), done+size, size/2) })
			}
		}, func() { tail(at, v, done, size/2) })
	}
	tail(at, v, 0, x.VectorBytes)
}

// beyond returns a register that starts with what follows the first 16 or 8 bytes of v.
func (x *avx2) beyond(v register, bytes int) register {
	dst := x.newVector()
	if bytes == QuadBytes {
		x.do(inst.VEXTRACTF128(operand.U8(1), v, low(dst)))
	} else {
		x.do(inst.VMOVHLPS(low(v), low(v), low(dst)))
	}
	return dst
}

func (x *avx2) loadQuad(dst register, quad int, at Addr, p *Part) {
	loadPart := func(dst register) { x.do(x.maskMove()(x.mem(at), low(p.r), dst)) }
	x.fillQuad(dst, quad, at, p, loadPart, four(inst.VINSERTF128))
}
