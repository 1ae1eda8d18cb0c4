package asm_test

import (
	"math"
	"slices"
	"testing"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/backends"
)

func TestBoxes(t *testing.T) { backends.Both(t, testBoxes[float64], testBoxes[float32]) }

func testBoxes[T asm.Float](t *testing.T) {
	b := newBench[T](t)
	b.shapes([]int{1, 7}, func(m, n int) {
		src, lows, highs, cutoffs, marks := b.matrix(m, n), b.slice(n), b.slice(n), b.slice(n), b.slice(n)
		if n == 0 {
			return
		}
		*src.At(b.rng.IntN(m), b.rng.IntN(n)) = T(math.NaN())
		rows, sign := b.rng.Perm(m), T(1-2*b.rng.IntN(2))
		wantLows, wantHighs, wantMarks := slices.Repeat([]T{T(math.Inf(1))}, n), slices.Repeat([]T{T(math.Inf(-1))}, n), make([]T, n)
		for j := range n {
			for bit, i := range rows {
				x := *src.At(i, j)
				if !math.IsNaN(float64(x)) {
					wantLows[j], wantHighs[j] = min(wantLows[j], x), max(wantHighs[j], x)
				}
				if !(sign*x > cutoffs[j]) {
					wantMarks[j] += T(int(1) << bit)
				}
			}
		}
		asm.Box(src, m, n, lows, highs)
		asm.Mark(src, n, rows, sign, cutoffs, marks)
		b.equal("Box", m, n, slices.Concat(lows, highs), slices.Concat(wantLows, wantHighs))
		b.equal("Mark", m, n, marks, wantMarks)
	})
}

func TestReach(t *testing.T) { backends.Both(t, testReach[float64], testReach[float32]) }

// Each query takes a turn as the only one whose cutoff a box can pass, at exactly some box's score.
func testReach[T asm.Float](t *testing.T) {
	const boxes = 9
	b := newBench[T](t)
	b.shapes([]int{1, 3}, func(p, n int) {
		if n == 0 {
			return
		}
		test := asm.BoxTest[T]{
			Manhattan: b.rng.IntN(2) == 0, Farthest: b.rng.IntN(2) == 0, Queries: b.matrix(p, n), P: p, N: n,
			Weights: b.slice(p), Cutoffs: b.slice(n), Boxes: b.slice(2 * p * boxes), Nodes: b.rng.Perm(boxes),
		}
		query, scores := b.rng.IntN(n), make([]T, boxes)
		for l, weight := range test.Weights {
			test.Weights[l] = max(weight, -weight)
			for node := range scores {
				low, high := &test.Boxes[2*p*node+l], &test.Boxes[2*p*node+p+l]
				*low, *high = min(*low, *high), max(*low, *high)
				var terms []T
				for y := *low; y <= *high; y++ {
					d := (*test.Queries.At(l, query) - y) * test.Weights[l]
					terms = append(terms, map[bool]T{true: max(d, -d), false: d * d}[test.Manhattan])
				}
				scores[node] += map[bool]T{true: -slices.Max(terms), false: slices.Min(terms)}[test.Farthest]
			}
		}
		for j := range test.Cutoffs {
			test.Cutoffs[j] = -1e9
		}
		test.Cutoffs[query] = scores[0]
		want := slices.DeleteFunc(slices.Clone(test.Nodes), func(node int) bool { return scores[node] > scores[0] })
		if got := test.Nodes[:asm.Reach(&test)]; !slices.Equal(got, want) {
			t.Fatalf("%d queries of %d features reach %v, want %v", n, p, got, want)
		}
	})
}

func TestBiasLines(t *testing.T) { backends.Both(t, testBiasLines[float64], testBiasLines[float32]) }

func testBiasLines[T asm.Float](t *testing.T) {
	b := newBench[T](t)
	b.eachAxis(func(axis asm.Axis, src asm.Strided[T], m, n int, each func(func(i, j, line int, x T))) {
		biases, dst := b.slice(axis.Lines(m, n)), b.matrix(m, n)
		want := clone(dst)
		each(func(i, j, line int, x T) { *want.At(i, j) = x + biases[line] })
		asm.BiasLines(axis, src, m, n, biases, dst)
		b.equal("BiasLines", m, n, dst.Data, want.Data)
	})
}
