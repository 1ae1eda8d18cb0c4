package main

import (
	"fmt"

	"github.com/simdkern/simdkern/gen/simd"
)

// A codeTiler emits SiftCodes. Its tiles have the shape of the other tiles, and never store their scores.
type codeTiler struct {
	*simd.Func
	x, y           simd.Array
	row, col, next simd.Variable // of the tile, and the address of the next hit
	count          simd.Variable
	spill          func() simd.Addr // holds the sums where the registers hold pairs

	queries, panels []simd.Int // the tile's place in each
	ahead           prefetcher
}

func siftCodes(f *simd.Func) {
	zero := func() simd.Variable { return f.Variable(f.Int(simd.Imm(0))) }
	t := codeTiler{Func: f, x: f.Array("x"), y: f.Array("y"), row: zero(), col: zero(), count: zero(), next: f.Variable(f.Array("hits").Start())}
	if f.BytePairs {
		t.spill = f.Slot(tileRows * tileRegisters(f.Variant))
	}
	t.ahead = newPrefetcher(f, fmt.Sprintf("m, n, words, %d, CodePanel", tileRows), t.x)
	m := f.Arg("m")
	f.Repeat(func() simd.Cond { return t.row.Load().Less(m.Load()) }, func() {
		f.Switch(f.Minus(f.Minus(m.Load(), t.row.Load()), simd.Imm(1)), tileRows, func(last int) { t.strip(last + 1) })
		t.row.Add(simd.Imm(tileRows))
	})
	f.ReturnInt(t.count.Load())
}

func (t *codeTiler) strip(height int) {
	t.Comment("%d queries", height)
	t.col.Store(t.Int(simd.Imm(0)))
	t.Repeat(func() simd.Cond { return t.col.Load().Less(t.Arg("n").Load()) }, func() {
		t.queries = t.rowsOf(t.x, t.row.Load(), height)
		t.panels = t.rowsOf(t.y, t.Shifted(t.col.Load(), -simd.Log2(codePanel)), panelWidth(t.Variant)/codePanel)
		t.record(t.scores(t.products()))
		t.col.Add(simd.Imm(panelWidth(t.Variant)))
	})
}

// rowsOf returns the addresses of some rows of a matrix.
func (t *codeTiler) rowsOf(a simd.Array, first simd.Int, count int) []simd.Int {
	stride := a.Stride()
	rows := []simd.Int{t.Plus(a.Start(), t.Times(first, stride))}
	for len(rows) < count {
		rows = append(rows, t.Plus(rows[len(rows)-1], stride))
	}
	return rows
}

// points loads the row of the panels that lies so many further on.
func (t *codeTiler) points(row int) (v simd.Vec) {
	for _, panel := range t.panels {
		v = append(v, t.Load(simd.At(panel).Plus(row*panelRowBytes), codePanel/t.Lanes(), nil)...)
	}
	return v
}

func (t *codeTiler) advance(pointers []simd.Int, by simd.Operand) {
	for _, p := range pointers {
		t.Advance(p, by)
	}
}

// inSteps runs body on so many rows of the panels and numbers of the queries, as many at once as each size allows.
func (t *codeTiler) inSteps(count simd.Arg, body func(size int), sizes ...int) {
	left := count.Load()
	for _, size := range sizes {
		t.While(left.AtLeast(simd.Imm(size)), func() {
			body(size)
			t.advance(t.queries, simd.Imm(size*wordBytes))
			t.advance(t.panels, simd.Imm(size*panelRowBytes))
			t.Advance(left, simd.Imm(-size))
		})
	}
}

// products returns the integer sums, one Vec for each query.
func (t *codeTiler) products() []simd.Vec {
	sums, width := make([]simd.Vec, len(t.queries)), tileRegisters(t.Variant)
	for i, query := range t.queries {
		sums[i] = t.Var(width, t.Broadcast(simd.At(query)))
	}
	t.advance(t.queries, simd.Imm(wordBytes))
	if t.BytePairs {
		return t.addByPairs(sums)
	}
	t.inSteps(t.Arg("words"), func(words int) {
		for word := range words {
			y := t.fetch(word)
			for i, query := range t.queries {
				t.AddByteProducts(sums[i], y, t.Factor(simd.At(query).Plus(word*wordBytes)))
			}
		}
	}, codeRun/4, 1)
	return sums
}

// fetch is points for a row of words, which also asks for its share of what lies ahead.
func (t *codeTiler) fetch(row int) simd.Vec {
	t.ahead.steps(len(t.panels))
	return t.points(row)
}

// addByPairs sums each run in 16 bits, which takes five multiplications in place of eight.
func (t *codeTiler) addByPairs(sums []simd.Vec) []simd.Vec {
	spill, width := t.spill(), len(sums[0])
	slot := func(i int) simd.Addr { return spill.Plus(i * width * t.VectorBytes) }
	for i, sum := range sums {
		t.Store(slot(i), sum, nil)
	}
	t.inSteps(t.Arg("words"), func(words int) {
		pairs := make([]simd.Vec, len(sums))
		for word := range words {
			y := t.fetch(word)
			for i, query := range t.queries {
				pairs[i] = t.AddBytePairs(pairs[i], y, t.Broadcast(simd.At(query).Plus(word*wordBytes)))
			}
		}
		for i := range pairs {
			t.Store(slot(i), t.AddBits(t.JoinPairs(pairs[i]), t.Load(slot(i), width, nil)), nil)
		}
	}, codeRun/4, 1)
	for i := range sums {
		sums[i] = t.Load(slot(i), width, nil)
	}
	return sums
}

// scores turns the sums into scores.
func (t *codeTiler) scores(sums []simd.Vec) []simd.Vec {
	steps := t.points(0)
	for i, sum := range sums {
		for j := range sum {
			t.Set(sums[i][j:j+1], t.Mul(t.FromIntegers(sum[j:j+1]), steps[j:j+1]))
		}
	}
	t.advance(t.panels, t.Shifted(t.Plus(t.Arg("skip").Load(), simd.Imm(1)), simd.Log2(panelRowBytes)))
	t.inSteps(t.Arg("terms"), func(int) {
		term := t.points(0)
		for i, query := range t.queries {
			t.AddProduct(sums[i], term, t.Factor(simd.At(query)))
		}
	}, 1)
	return sums
}

// record lists the scores that are not above their limits.
func (t *codeTiler) record(scores []simd.Vec) {
	for i, query := range t.queries {
		passed := t.NotLess(t.Broadcast(simd.At(query)), scores[i])
		t.If(t.Any(passed), func() {
			hit := simd.At(t.next.Load())
			t.StoreInt(hit, t.Plus(t.row.Load(), simd.Imm(i)))
			t.StoreInt(hit.Plus(8), t.col.Load())
			t.StoreInt(hit.Plus(16), t.MaskBits(passed))
			t.next.Add(simd.Imm(24))
			t.count.Add(simd.Imm(1))
		})
	}
}
