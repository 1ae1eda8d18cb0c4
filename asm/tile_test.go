package asm_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/internal/oracle"
)

var terms = []asm.Term{asm.Product, asm.SquaredDifference, asm.ScaledDifference, asm.AbsoluteDifference}

func termOf[T asm.Float](term asm.Term, x, y, w T) T {
	return [...]T{x * y, (x - y) * (x - y), (x - y) * (x - y) * w * w, T(math.Abs(float64(x-y))) * w}[term]
}

func TestTile(t *testing.T) { backends.Both(t, testTile[float64], testTile[float32]) }

func testTile[T asm.Float](t *testing.T) {
	b, width := newBench[T](t), asm.ShapeOf[T]().Panel
	heights := []int{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, width + 3}
	if testing.Short() {
		heights = []int{3, 11}
	}
	for _, term := range terms {
		b.shapes(heights, func(m, n int) {
			k := []int{1, 2, 3, 17}[b.rng.IntN(4)]
			c, weights := b.matrix(m, n), b.slice(k)
			x, step, gap := b.matrix(m, k), 1, 0
			switch b.rng.IntN(3) {
			case 0:
				x = b.matrix(k, m)
				x.Stride, step = 1, x.Stride
			case 1:
				step, gap = width, (k-1)*width
				x = asm.Strided[T]{Data: b.slice(m + (m-1)/width*gap + gap), Stride: 1}
			}
			y, panel := b.matrix(k, n), width
			if panels := (n + width - 1) / width; n > 0 && b.rng.IntN(2) == 0 {
				y, panel = asm.Strided[T]{Data: b.slice((panels*k-1)*width + (n-1)%width + 1), Stride: width}, k*width
			}
			alpha, beta := T(1), T(b.rng.IntN(3))
			if term == asm.Product {
				alpha = T(1 + b.rng.IntN(2))
			}
			want, rowNorms, colNorms, least := clone(c), b.slice(m), b.slice(n), T(math.Inf(1))
			expands := term == asm.Product && n > 0 && b.rng.IntN(2) == 0
			for i := range m {
				for j := range n {
					var sum T
					for l := range k {
						sum += termOf(term, *x.At(i, i/width*gap+l*step), *y.At(l, j/width*panel+j%width), weights[l])
					}
					*want.At(i, j) = alpha*sum + beta**c.At(i, j)
					if expands {
						*want.At(i, j) = rowNorms[i] + colNorms[j] - 2*(sum+beta**c.At(i, j))
						least = min(least, *want.At(i, j))
					}
					if beta == 0 {
						*c.At(i, j) = T(math.NaN())
					}
				}
			}
			tile := asm.Tile[T]{
				C: c, M: m, N: n, K: k, A: x, AStep: step, AGap: gap, B: y, BPanel: panel, Stream: asm.Aligned(c),
				Weights: weights, Alpha: alpha, Beta: beta, RowNorms: rowNorms, ColNorms: colNorms,
			}
			if expands {
				b.equal("the least of TileExpansion", m, n, []T{asm.TileExpansion(&tile)}, []T{least})
			} else {
				asm.TileOf(term, &tile)
			}
			b.equal(fmt.Sprint("Tile term ", term), m, n, c.Data, want.Data)
		})
	}
}

func TestTileCrossed(t *testing.T) {
	backends.Both(t, testTileCrossed[float64], testTileCrossed[float32])
}

// With the norms that ScanCrossed corrects, the tile must give the distances themselves, also in two steps.
func testTileCrossed[T asm.Float](t *testing.T) {
	b, width := newBench[T](t), asm.ShapeOf[T]().Panel
	b.shapes([]int{3, 9}, func(m, n int) {
		if n == 0 {
			return
		}
		k := 1 + b.rng.IntN(20)
		c, x, y, columns, weights := b.matrix(m, n), b.matrix(m, k), b.matrix(n, k), b.matrix(k, n), b.slice(k-1)
		asm.Transpose(columns, y, n, k)
		for l := range weights {
			weights[l] = T(2 * (l % 3 % 2))
		}
		addends := func(points asm.Strided[T], count int) []T {
			out := b.slice(count)
			asm.ScanCrossed(out, weights, points)
			for i := range out {
				out[i] += T(oracle.Dot(points.Row(i, k), points.Row(i, k)))
			}
			return out
		}
		want, least := clone(c), T(math.Inf(1))
		for i := range m {
			for j := range n {
				*want.At(i, j) = T(oracle.SqDist(x.Row(i, k), y.Row(j, k)))
				least = min(least, *want.At(i, j))
			}
		}
		tile := asm.Tile[T]{C: c, M: m, N: n, K: k, A: x, AStep: 1, B: columns, BPanel: width, RowNorms: addends(x, m), ColNorms: addends(y, n)}
		if first := 3 * b.rng.IntN(3); 0 < first && first < k {
			tile.K, tile.Partial = first, true
			asm.TileCrossed(&tile)
			tile.K, tile.Partial, tile.Beta, tile.A, tile.B = k-first, false, 1, x.From(0, first), columns.From(first, 0)
		}
		b.equal("the least of TileCrossed", m, n, []T{asm.TileCrossed(&tile)}, []T{least})
		b.equal("TileCrossed", m, n, c.Data, want.Data)
	})
}

func TestScan(t *testing.T) { backends.Both(t, testScan[float64], testScan[float32]) }

func testScan[T asm.Float](t *testing.T) {
	b := newBench[T](t)
	for _, term := range terms {
		b.shapes([]int{0, 1, 5, 16, 35}, func(m, k int) {
			out, x, y, weights, want := b.slice(m), b.slice(k), b.matrix(m, k), b.slice(k), make([]T, m)
			for j := range m {
				for l := range k {
					want[j] += termOf(term, x[l], *y.At(j, l), weights[l])
				}
			}
			asm.Scan(term, out, x, y, weights)
			b.equal(fmt.Sprint("Scan term ", term), m, k, out, want)

			rows := make([][]T, m)
			for j := range rows {
				rows[j] = y.Row(m-1-j, k)
			}
			asm.ScanSlices(term, out, x, rows, weights)
			slices.Reverse(out)
			b.equal(fmt.Sprint("ScanSlices term ", term), m, k, out, want)

			xs, ys := b.matrix(k, m), b.matrix(k, m)
			asm.Transpose(ys, y, m, k)
			asm.TransposeSlices(xs, slices.Repeat([][]T{x}, m), k)
			asm.Paired(term, out, xs, ys, k, weights)
			b.equal(fmt.Sprint("Paired term ", term), m, k, out, want)
			if term != asm.Product {
				return
			}

			norms, wantNorms := b.slice(m), make([]T, m)
			for j := range m {
				wantNorms[j] = T(oracle.Dot(y.Row(j, k), y.Row(j, k)))
			}
			asm.ScanNorms(out, norms, x, y)
			b.equal("ScanNorms", m, k, slices.Concat(out, norms), slices.Concat(want, wantNorms))
			other, wantOther := b.slice(k), make([]T, m)
			asm.Scan(term, wantOther, other, y, nil)
			asm.ScanTwo(norms, out, x, other, y)
			b.equal("ScanTwo", m, k, slices.Concat(norms, out), slices.Concat(want, wantOther))
			asm.ScanSlicesNorms(out, norms, x, rows)
			slices.Reverse(out)
			slices.Reverse(norms)
			b.equal("ScanSlicesNorms", m, k, slices.Concat(out, norms), slices.Concat(want, wantNorms))
		})
	}
}

func TestLargeScan(t *testing.T) { backends.Both(t, testLargeScan[float64], testLargeScan[float32]) }

// A large scan takes its rows in another order.
func testLargeScan[T asm.Float](t *testing.T) {
	const m, k = 613, 67
	b := newBench[T](t)
	out, norms, x, y := b.slice(m), b.slice(m), b.slice(k), asm.Strided[T]{Data: make([]T, m*k), Stride: k}
	for i := range y.Data {
		y.Data[i] = T(b.rng.IntN(9))
	}
	rows, want := make([][]T, m), make([]T, 2*m)
	for j := range rows {
		rows[j] = y.Row(j, k)
		want[j], want[m+j] = T(oracle.Dot(x, rows[j])), T(oracle.Dot(rows[j], rows[j]))
	}
	asm.ScanSlices(asm.Product, out, x, rows, nil)
	b.equal("ScanSlices", m, k, out, want[:m])
	clear(out)
	asm.ScanNorms(out, norms, x, y)
	b.equal("ScanNorms", m, k, slices.Concat(out, norms), want)
}

func TestEqualPairsGiveEqualBits(t *testing.T) {
	backends.Both(t, testEqualPairs[float64], testEqualPairs[float32])
}

func testEqualPairs[T asm.Float](t *testing.T) {
	const m, k = 11, 37
	width := asm.ShapeOf[T]().Panel
	n := 2*width - 1
	x, y, weights := oracle.Normal[T](1, k), oracle.Normal[T](2, k), oracle.Normal[T](3, k)
	spread := func(point []T) asm.Strided[T] {
		columns := asm.Strided[T]{Data: make([]T, k*n), Stride: n}
		for i := range columns.Data {
			columns.Data[i] = point[i/n]
		}
		return columns
	}
	columns := spread(y)
	for _, term := range terms {
		tiled, scanned := make([]T, m*n), make([]T, n)
		asm.TileOf(term, &asm.Tile[T]{
			C: asm.Strided[T]{Data: tiled, Stride: n}, M: m, N: n, K: k, A: asm.Strided[T]{Data: x}, AStep: 1, B: columns, BPanel: width, Weights: weights, Alpha: 1,
		})
		// Paired takes the place of the first row, and must give the tile's bits.
		asm.Paired(term, tiled[:n], spread(x), columns, k, weights)
		asm.Scan(term, scanned, x, asm.Strided[T]{Data: y}, weights)
		for _, got := range [][]T{tiled, scanned} {
			if !oracle.SameBits(got[1:], got[:len(got)-1]) {
				t.Errorf("term %d depends on the position: %v", term, got)
			}
		}
	}
}

func TestVectors(t *testing.T) { backends.Both(t, testVectors[float64], testVectors[float32]) }

func testVectors[T asm.Float](t *testing.T) {
	b := newBench[T](t)
	for skip := range 16 {
		b.shapes([]int{1}, func(_, n int) {
			x, all := b.slice(n + skip)[skip:], b.slice(n+skip)
			y, want := all[:n], append([]T(nil), all...)
			b.equal("Dot, SqDist", 1, n, []T{asm.Dot(x, y), asm.SqDist(x, y)}, []T{T(oracle.Dot(x, y)), T(oracle.SqDist(x, y))})
			xy, xx, yy := asm.Dots(x, y)
			b.equal("Dots, SqNorm", 1, n, []T{xy, xx, yy, asm.SqNorm(x)}, []T{asm.Dot(x, y), asm.Dot(x, x), asm.Dot(y, y), asm.Dot(x, x)})
			for i, v := range x {
				want[i] += 3 * v
			}
			asm.Axpy(3, x, y)
			b.equal("Axpy", 1, n, all, want)
		})
	}
}

func TestShortSlicesPanic(t *testing.T) {
	backends.Each(t, func(t *testing.T) {
		short, long := asm.Strided[float64]{Data: make([]float64, 5), Stride: 3}, asm.Strided[float64]{Data: make([]float64, 6), Stride: 3}
		for name, call := range map[string]func(){
			"Dot":  func() { asm.Dot(long.Data, short.Data) },
			"Copy": func() { asm.Copy(short, long, 2, 3, false) },
			"Tile": func() {
				asm.TileProduct(&asm.Tile[float64]{C: long, M: 2, N: 3, K: 2, A: long, AStep: 1, B: short, BPanel: asm.ShapeOf[float64]().Panel})
			},
		} {
			func() {
				defer func() {
					if recover() == nil {
						t.Errorf("%s ran past a short slice", name)
					}
				}()
				call()
			}()
		}
	})
}
