package gemm

import (
	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
)

// A forecast is a matrix that will be read soon. The tiles prefetch it evenly, so that the memory works while they do.
type forecast[T asm.Float] struct {
	asm.Strided[T]
	rows, cols int
	tiles      int // that are left to share it
}

// foresee returns the forecast of an m×n operand.
func foresee[T asm.Float](o dense.Operand[T], m, n int) forecast[T] {
	if o.Transposed {
		m, n = n, m
	}
	return forecast[T]{Strided: o.Strided, rows: m, cols: n}
}

// tilesIn returns how many tiles cover m×n entries.
func tilesIn(shape asm.Shape, m, n int) int {
	return max((m+2)/shape.Rows, 1) * dense.CeilDiv(n, shape.Panel)
}

// handTo gives a call of the tile its share of the rows.
func (f *forecast[T]) handTo(t *asm.Tile[T]) {
	size, tiles := asm.SizeOf[T](), tilesIn(asm.ShapeOf[T](), t.M, t.N)
	rows := min(f.rows, dense.CeilDiv(f.rows*tiles, max(f.tiles, 1)))
	// A row may end in a line of its own. A tile follows only one row, so rows without gaps go as one.
	t.Next, t.NextRows, t.NextCols = f.Strided, rows, f.cols+asm.CacheLine/size-1
	if f.Stride <= t.NextCols {
		t.NextRows, t.NextCols = 1, (rows-1)*f.Stride+t.NextCols
	}
	t.NextPace = min(dense.CeilDiv(t.NextCols*size, max(tiles/t.NextRows, 1)*t.K), asm.CacheLine)
	if f.rows, f.tiles = f.rows-rows, f.tiles-tiles; f.rows > 0 {
		f.Strided = f.From(rows, 0)
	}
}
