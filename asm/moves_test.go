package asm_test

import (
	"testing"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/backends"
)

func TestConversions(t *testing.T) {
	backends.Both(t, testConversions[float64], testConversions[float32])
}

func testConversions[T asm.Float](t *testing.T) {
	b, wide := newBench[T](t), newBench[float64](t)
	b.shapes([]int{1, 3}, func(m, n int) {
		wide.next()
		src, dst, doubles := b.matrix(m, n), b.matrix(m, n), wide.matrix(m, n)
		want, wantDoubles := clone(dst), clone(doubles)
		for i := range m {
			for j, v := range src.Row(i, n) {
				*want.At(i, j), *wantDoubles.At(i, j) = 2*v, 2*float64(v)
			}
		}
		asm.Widen(doubles, src, m, n)
		asm.AddWidened(doubles, src, m, n)
		wide.equal("Widen, AddWidened", m, n, doubles.Data, wantDoubles.Data)
		asm.Narrow(dst, doubles, m, n)
		b.equal("Narrow", m, n, dst.Data, want.Data)
	})
}

func TestPack(t *testing.T) { backends.Both(t, testPack[float64], testPack[float32]) }

func testPack[T asm.Float](t *testing.T) {
	b, width := newBench[T](t), asm.ShapeOf[T]().Panel
	b.shapes([]int{1, 3, 8, 19}, func(k, n int) {
		src, transposed := b.matrix(k, n), b.matrix(n, k)
		asm.Transpose(transposed, src, k, n)
		for name, pack := range map[string]func(dst asm.Strided[T]){
			"Pack":           func(dst asm.Strided[T]) { asm.Pack(dst, src, k, n) },
			"PackTransposed": func(dst asm.Strided[T]) { asm.PackTransposed(dst, transposed, k, n) },
		} {
			dst := b.matrix(n/width, k*width)
			want := clone(dst)
			for l := range k {
				for j, v := range src.Row(l, n-n%width) {
					*want.At(j/width, l*width+j%width) = v
				}
			}
			pack(dst)
			b.equal(name, k, n, dst.Data, want.Data)
		}
	})
}

func TestTransposeSlices(t *testing.T) {
	backends.Both(t, testTransposeSlices[float64], testTransposeSlices[float32])
}

func testTransposeSlices[T asm.Float](t *testing.T) {
	b := newBench[T](t)
	b.shapes([]int{1, 2, 3, 4, 7, 16, 21}, func(n, m int) {
		src, dst, rows := b.matrix(m, n), b.matrix(n, m), make([][]T, m)
		want := clone(dst)
		for i := range rows {
			rows[i] = src.Row(m-1-i, n)
			for j, v := range rows[i] {
				*want.At(j, i) = v
			}
		}
		asm.TransposeSlices(dst, rows, n)
		b.equal("TransposeSlices", m, n, dst.Data, want.Data)
	})
}
