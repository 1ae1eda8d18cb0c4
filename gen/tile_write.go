package main

import (
	"math"

	"github.com/simdkern/simdkern/gen/simd"
)

// write finishes the sums, adds beta·c, and stores them.
func (t *tiler) write(top int, sums []simd.Vec, last *edge) {
	if t.isGemm() {
		t.If(t.scales.IsSet(), func() {
			alpha := t.Splat("Alpha")
			for _, sum := range sums {
				for j := range sum {
					t.Set(sum[j:j+1], t.Mul(sum[j:j+1], alpha))
				}
			}
		})
	}
	t.If(t.accumulates.IsSet(), func() {
		beta := t.Splat("Beta")
		t.eachRowOfC(top, len(sums), func(i int, at simd.Addr) {
			for j := range sums[i] {
				t.AddProduct(sums[i][j:j+1], t.loadRegister(at, j, len(sums[i]), last), beta)
			}
		})
	})
	expand := func() {
		t.addNorms(top, sums, last)
		t.noteLeast(sums, last)
	}
	if t.crosses {
		t.If(t.Arg("Partial").Load().Equal(simd.Imm(0)), expand)
	} else if t.expands {
		expand()
	}
	store := func() {
		t.eachRowOfC(top, len(sums), func(i int, at simd.Addr) { t.storeRow(at, sums[i], last) })
	}
	if last != nil || !t.Streams {
		store()
		return
	}
	t.IfElse(t.stream.IsSet(), func() {
		t.eachRowOfC(top, len(sums), func(i int, at simd.Addr) { t.Stream(at, sums[i]) })
	}, store)
}

// addNorms turns products into squared distances, so that swapping two points changes no bit. Each norm meets
// the product by itself, which keeps the largest whole numbers exact. A crossed tile has no adders to spare, so its caller bounds the norms.
func (t *tiler) addNorms(top int, sums []simd.Vec, last *edge) {
	rows := simd.At(t.Plus(t.Array("RowNorms").Start(), t.ToBytes(t.row.Load())))
	cols := simd.At(t.Plus(t.Array("ColNorms").Start(), t.col))
	var two simd.Vec
	if t.crosses {
		two = t.Const(2)
	}
	for j := range sums[0] {
		norms := t.loadRegister(cols, j, len(sums[0]), last)
		for i, sum := range sums {
			if s, norm := sum[j:j+1], t.Broadcast(rows.Plus((top+i)*t.ElemBytes())); t.crosses {
				t.Set(s, t.MulSub(s, two, t.Add(norm, norms)))
			} else {
				t.Set(s, t.Add(t.Sub(norm, s), t.Sub(norms, s)))
			}
		}
	}
}

// noteLeast lowers the least entry so far.
func (t *tiler) noteLeast(sums []simd.Vec, last *edge) {
	for j := range sums[0] {
		least := sums[0][j : j+1]
		for _, sum := range sums[1:] {
			least = t.Lower(least, sum[j:j+1])
		}
		if last != nil && last.part != nil && j == len(sums[0])-1 {
			least = t.Select(t.Inside(last.part), least, t.Const(math.Inf(1)))
		}
		t.Store(t.least(), t.Lower(t.Load(t.least(), 1, nil), least), nil)
	}
}
