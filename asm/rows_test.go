package asm_test

import (
	"math"
	"slices"
	"testing"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/internal/oracle"
)

// errands runs routines with errands of any length, and checks that each is done.
type errands[T asm.Float] struct{ *bench[T] }

func (b errands[T]) run(name string, routine func(*asm.Errand[T])) {
	b.t.Helper()
	defer func(used int) { b.used = used }(b.used)
	n := b.rng.IntN(24) * asm.CacheLine / asm.SizeOf[T]()
	errand := asm.Errand[T]{Ahead: asm.Strided[T]{Stride: 1000}, To: b.slice(n), From: b.slice(n)}
	routine(&errand)
	asm.Fence[T]()
	b.equal(name+"'s errand", 1, n, errand.To, errand.From)
}

func TestRows(t *testing.T) { backends.Both(t, testRows[float64], testRows[float32]) }

func testRows[T asm.Float](t *testing.T) {
	b := errands[T]{newBench[T](t)}
	b.eachAxis(func(axis asm.Axis, src asm.Strided[T], m, n int, each func(func(i, j, line int, x T))) {
		lines := axis.Lines(m, n)
		given, lows, out, offsets, dst := b.slice(lines), b.slice(lines), b.slice(lines), b.slice(axis.Lines(n, m)), b.matrix(m, n)
		places, squares := slices.Repeat([]T{T(math.Inf(1))}, lines), make([]T, lines)
		divided, marked, shifted, centered, filled := clone(dst), clone(dst), clone(dst), clone(dst), clone(dst)
		each(func(i, j, l int, x T) {
			place := axis.Lines(j, i)
			if x == given[l] || math.IsNaN(float64(x)) {
				places[l] = min(places[l], T(place))
			}
			squares[l] += x * x
			*divided.At(i, j), *marked.At(i, j), *filled.At(i, j) = x*(1/given[l]), 0, given[l]
			*shifted.At(i, j), *centered.At(i, j) = x-given[l]-lows[l], x-given[l]-lows[l]-offsets[place]
			if x == given[l] {
				*marked.At(i, j) = 1
			}
		})
		asm.Find(axis, src, m, n, given, out)
		b.equal("Find", m, n, out, places)
		asm.SumSquares(axis, src, m, n, out)
		b.equal("SumSquares", m, n, out, squares)
		writes := func(name string, want asm.Strided[T], routine func(*asm.Errand[T])) {
			b.run(name, routine)
			b.equal(name, m, n, dst.Data, want.Data)
		}
		writes("DivideLines", divided, func(e *asm.Errand[T]) { asm.DivideLines(axis, src, m, n, given, dst, e) })
		writes("MarkLines", marked, func(e *asm.Errand[T]) { asm.MarkLines(axis, src, m, n, given, dst, e) })
		writes("ShiftLines", shifted, func(e *asm.Errand[T]) { asm.ShiftLines(axis, src, m, n, given, lows, dst, e) })
		writes("CenterLines", centered, func(e *asm.Errand[T]) { asm.CenterLines(axis, src, m, n, given, lows, offsets, dst, e) })
		writes("FillLines", filled, func(e *asm.Errand[T]) { asm.FillLines(axis, dst, m, n, given, e) })
	})
}

func TestDeviations(t *testing.T) {
	backends.Both(t, testDeviations[float64], testDeviations[float32])
}

func testDeviations[T asm.Float](t *testing.T) {
	b, lanes := newBench[T](t), asm.ShapeOf[T]().Lanes
	b.eachAxis(func(axis asm.Axis, src asm.Strided[T], m, n int, each func(func(i, j, line int, x T))) {
		lines := axis.Lines(m, n)
		centers, sums, totals := b.slice(lines), b.slice(lines), b.slice((n+lanes-1)/lanes*lanes)
		want, wantTotals := make([]T, lines), slices.Clone(totals[:n])
		each(func(_, j, l int, x T) {
			want[l] += x - centers[l]
			wantTotals[j] += x - centers[l]
		})
		for l, sum := range want {
			if math.IsNaN(float64(0 * sum)) {
				want[l] = 0
			}
		}
		asm.Deviations(axis, src, m, n, centers, sums)
		b.equal("Deviations", m, n, sums, want)
		if axis == asm.Rows {
			clear(sums)
			asm.TotalDeviations(src, m, n, centers, sums, totals, 1<<20)
			b.equal("TotalDeviations", m, n, sums, want)
			b.equal("TotalDeviations' totals", m, n, totals[:n], wantTotals)
		}
	})
}

func TestPanelSquares(t *testing.T) {
	backends.Both(t, testPanelSquares[float64], testPanelSquares[float32])
}

func testPanelSquares[T asm.Float](t *testing.T) {
	b, width := newBench[T](t), asm.ShapeOf[T]().Panel
	for _, k := range []int{0, 1, 5} {
		for _, n := range []int{0, width - 1, width, 3*width + 1} {
			b.next()
			out, panels := b.slice(n), b.slice(n*k)
			want := slices.Clone(out)
			for j := range n / width * width {
				want[j] = 0
				for l := range k {
					x := panels[(j/width*k+l)*width+j%width]
					want[j] += x * x
				}
			}
			asm.PanelSquares(out, panels, k)
			b.equal("PanelSquares", k, n, out, want)
		}
	}
}

func TestPeaks(t *testing.T) { backends.Both(t, testPeaks[float64], testPeaks[float32]) }

func testPeaks[T asm.Float](t *testing.T) {
	b := errands[T]{newBench[T](t)}
	b.eachAxis(func(axis asm.Axis, src asm.Strided[T], m, n int, each func(func(i, j, line int, x T))) {
		lines, tolerance := axis.Lines(m, n), 200*oracle.Eps[T]()
		peaks, sums, ties, tails, dst := b.slice(lines), b.slice(lines), b.slice(lines), b.slice(lines), b.matrix(m, n)
		want, wantTails, exps := make([]T, lines), make([]T, lines), clone(dst)
		asm.Peak(axis, src, m, n, peaks)
		asm.Least(axis, src, m, n, -1, want)
		for l, peak := range want {
			if math.IsNaN(float64(peak)) {
				peaks[l] = peak
			}
		}
		b.equal("Peak", m, n, peaks, want)

		wantSums, wantTies := make([]T, lines), make([]T, lines)
		each(func(i, j, l int, x T) {
			e := T(math.Exp(float64(x - peaks[l])))
			if x == peaks[l] {
				wantTies[l]++
			} else {
				wantTails[l] += e
			}
			if math.IsInf(float64(peaks[l]), -1) {
				e = 0
			}
			*exps.At(i, j), wantSums[l] = e, wantSums[l]+e
		})
		b.run("ExpSum", func(e *asm.Errand[T]) { asm.ExpSum(axis, src, m, n, peaks, dst, sums, e) })
		b.near("ExpSum", m, n, dst.Data, exps.Data, 3*oracle.Eps[T]())
		b.near("ExpSum's sums", m, n, sums, wantSums, tolerance)
		b.run("ExpTail", func(e *asm.Errand[T]) { asm.ExpTail(axis, src, m, n, peaks, ties, tails, e) })
		b.equal("ExpTail's ties", m, n, ties, wantTies)
		b.near("ExpTail", m, n, tails, wantTails, tolerance)
	})
}

func TestLineEnds(t *testing.T) { backends.Both(t, testLineEnds[float64], testLineEnds[float32]) }

// testLineEnds checks the routines that turn a line's sums into its result.
func testLineEnds[T asm.Float](t *testing.T) {
	b := newBench[T](t)
	b.shapes([]int{1}, func(m, n int) {
		given, first, second := b.slice(n), b.slice(n), b.slice(n)
		wantFirst, wantSecond := make([]T, n), make([]T, n)
		for i := range n {
			given[i], first[i], second[i] = T(i+1), T(i%3+1), T(i%5)*1e-20
			excess := math.Log1p(float64(first[i]) - 1 + float64(second[i]))
			wantFirst[i], wantSecond[i] = T(float64(given[i])+excess), T(excess)
		}
		asm.LogSums(given, first, second)
		b.near("LogSums", m, n, first, wantFirst, 3*oracle.Eps[T]())
		b.near("LogSums' excess", m, n, second, wantSecond, 3*oracle.Eps[T]())

		for i := range n {
			first[i], second[i], wantFirst[i], wantSecond[i] = 3*given[i], given[i]*0x1p-60, 3, 0x1p-60
		}
		asm.Divide(first, second, given)
		b.equal("Divide", m, n, first, wantFirst)
		b.equal("Divide's lows", m, n, second, wantSecond)

		asm.Scale(2, first, second)
		b.equal("Scale", m, n, second, slices.Repeat([]T{6}, n))
	})
}

func TestAddUp(t *testing.T) { backends.Both(t, testAddUp[float64], testAddUp[float32]) }

// One entry of each line is so large that a plain sum would lose all the others.
func testAddUp[T asm.Float](t *testing.T) {
	b, large := newBench[T](t), T(1/oracle.Eps[T]()*(1<<13))
	b.eachAxis(func(axis asm.Axis, src asm.Strided[T], m, n int, each func(func(i, j, line int, x T))) {
		lines, mask := axis.Lines(m, n), b.matrix(m, n)
		for _, masked := range []bool{false, true} {
			highs, lows, counts := b.slice(lines), b.slice(lines), b.slice(lines)
			wantHighs, wantLows, wantCounts := make([]T, lines), slices.Clone(lows), make([]T, lines)
			for l := range lines {
				highs[l], wantHighs[l] = large, large
			}
			each(func(i, j, l int, x T) {
				if axis.Lines(j, i) == l%3 {
					x = 2 * large
					*src.At(i, j) = x
				}
				if masked && *mask.At(i, j) == 0 {
					return
				}
				if wantCounts[l]++; -large < x && x < large {
					wantLows[l] += x
				} else {
					wantHighs[l] += x
				}
			})
			for l, high := range wantHighs {
				if math.IsNaN(float64(0 * high)) {
					wantLows[l] = 0
				}
			}
			if masked {
				asm.AddUpMarked(axis, src, m, n, mask, highs, lows, counts)
				b.equal("AddUpMarked's counts", m, n, counts, wantCounts)
			} else {
				asm.AddUp(axis, src, m, n, highs, lows, nil)
			}
			b.equal("AddUp", m, n, highs, wantHighs)
			b.equal("AddUp's lows", m, n, lows, wantLows)
		}
	})
}
