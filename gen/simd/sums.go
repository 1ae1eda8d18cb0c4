package simd

import (
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
	inst "github.com/mmcloughlin/avo/x86"
)

// SumByHalves returns a register of partial sums for each of count sums over
// the n numbers at some addresses, which it uses up. Add takes a register of each sum and of each
// row. Whole bundles go first, then half of one, a quarter and so on,
// so a short row never pays for the registers that a long one needs.
func (f *Func) SumByHalves(n Arg, count int, rows []Int, add func(sums, v []Vec)) Vec {
	left := n.Bytes()
	step := func(sums []Vec, part *Part) {
		for i, sum := range sums {
			var own, v []Vec
			for j := range sum {
				own = append(own, sum[j:j+1])
			}
			for _, row := range rows {
				v = append(v, f.Load(At(row).Plus(i*f.VectorBytes), 1, part))
			}
			add(own, v)
		}
		if part == nil {
			for _, row := range rows {
				f.Advance(row, Imm(len(sums)*f.VectorBytes))
			}
			f.Advance(left, Imm(-len(sums)*f.VectorBytes))
		}
	}
	fills := func(width int) Cond { return left.AtLeast(Imm(width * f.VectorBytes)) }
	var bundles func(sums []Vec)
	bundles = func(sums []Vec) {
		width := len(sums)
		if width >= f.Unroll {
			f.DoWhile(fills(width), func() { step(sums, nil) })
			return
		}
		f.If(fills(2*width), func() {
			more := make([]Vec, width)
			for i := range more {
				more[i] = f.Zeros(count)
			}
			bundles(slices.Concat(sums, more))
			for i, sum := range sums {
				f.Set(sum, f.Add(sum, more[i]))
			}
		})
		f.If(fills(width), func() { step(sums, nil) })
	}
	sums := []Vec{f.Zeros(count)}
	bundles(sums)
	f.If(left.Greater(Imm(0)), func() { step(sums, f.Part(left)) })
	return sums[0]
}

// Totals returns a register for each of v's, whose first lane is the sum of all that one's lanes.
func (f *Func) Totals(v Vec) (totals []Vec) {
	for _, r := range v {
		if x, ok := f.isa.(interface{ total(register) register }); ok {
			totals = append(totals, Vec{x.total(r)})
		} else {
			totals = append(totals, f.Fold(Vec{r}, f.Add))
		}
	}
	return totals
}

// total adds the upper half of a register to the lower, down to one lane. That takes half the shuffles of a Fold.
func (x *x86) total(sum register) register {
	for bytes := x.VectorBytes / 2; bytes >= x.ElemBytes(); bytes /= 2 {
		_, lower := piece(sum, bytes)
		_, upper := piece(x.newVector(), bytes)
		switch bytes {
		case 32:
			x.do(inst.VEXTRACTF64X4(operand.U8(1), sum, upper))
		case QuadBytes:
			x.do(inst.VEXTRACTF128(operand.U8(1), sum.(reg.Vec).AsY(), upper))
		case 8:
			x.do(inst.VMOVHLPS(lower, lower, upper))
		default:
			x.do(inst.VMOVSHDUP(lower, upper))
		}
		_, sum = piece(x.newVector(), bytes)
		x.do(x.pick(inst.VADDPD, inst.VADDPS)(upper, lower, sum))
	}
	return sum
}
