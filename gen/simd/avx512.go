package simd

import (
	"slices"

	inst "github.com/mmcloughlin/avo/x86"
)

// avx512 keeps masks in the K registers.
type avx512 struct{ x86 }

var avx512Features = slices.Concat(avx2Features, []string{"BMI2", "AVX512F", "AVX512DQ", "AVX512VL"})

func newAVX512(f *Func) isa {
	return &avx512{x86{Func: f, checked: avx512Features, optional: map[string]feature{"AVX512VNNI": vnni}}}
}

func (x *avx512) addByteProducts(sum, a, b register) { x.do(inst.VPDPBUSD(b, a, sum)) }

func (x *avx512) unzip(a, b register, quads bool) (even, odd register) {
	if !quads {
		return x.unzipLanes(a, b)
	}
	return x.fresh(inst.VSHUFF32X4, evens, b, a), x.fresh(inst.VSHUFF32X4, odds, b, a)
}

func (x *avx512) compare(rel relation, a, b register) register {
	return x.emitCompare(rel, a, b, x.virtual.K())
}

func (x *avx512) maskOp(o vecOp, a, b register) register {
	dst := x.virtual.K()
	x.do(map[vecOp]form{opAnd: three(inst.KANDW), opOr: three(inst.KORW)}[o](b, a, dst))
	return dst
}

func (x *avx512) blend(mask, yes, no register) register {
	dst := x.newVector()
	i, err := x.pick(inst.VBLENDMPD, inst.VBLENDMPS)(yes, no, mask, dst)
	i.Inputs = []op{yes, no, mask} // avo takes it for a merge into dst
	x.do(i, err)
	return dst
}

func (x *avx512) zeroingMove() form {
	return x.pick(three(inst.VMOVUPD_Z), three(inst.VMOVUPS_Z))
}

func (x *avx512) keep(mask, a register) register { return x.fresh(x.zeroingMove(), a, mask) }

func (x *avx512) maskBits(mask register) Int {
	dst := x.newInt()
	x.do(inst.KMOVW(mask, dst.r.As32()))
	return dst
}

func (x *avx512) part(bytes Int) register {
	count, ones, mask := x.ToCount(bytes), x.Int(Imm(-1)), x.virtual.K()
	x.do(inst.BZHIQ(count.r, ones.r, ones.r))
	x.do(inst.KMOVW(ones.r.As32(), mask))
	return mask
}

func (x *avx512) loadPart(at Addr, p *Part) register {
	return x.fresh(x.zeroingMove(), x.mem(at), p.r)
}

func (x *avx512) storePart(at Addr, v register, p *Part) {
	x.do(x.pick(inst.VMOVUPD, inst.VMOVUPS)(v, p.r, x.mem(at)))
}

func (x *avx512) loadQuad(dst register, quad int, at Addr, p *Part) {
	loadPart := func(dst register) { x.do(x.zeroingMove()(x.mem(at), p.r, dst)) }
	x.fillQuad(dst, quad, at, p, loadPart, inst.VINSERTF32X4)
}

func (x *avx512) lookup(table Vec, index register) register {
	if len(table) == 1 {
		return x.fresh(inst.VPERMPS, table[0], index)
	}
	dst := x.newVector()
	x.move(dst, index)
	x.do(inst.VPERMI2PD(table[1], table[0], dst))
	return dst
}

func (x *avx512) scale(live, a, n register) register {
	return x.fresh(x.pick(four(inst.VSCALEFPD_Z), four(inst.VSCALEFPS_Z)), n, a, live)
}
