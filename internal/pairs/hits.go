package pairs

import (
	"math/bits"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/scratch"
)

// Hits mark some entries of a matrix.
type Hits []asm.Hit

// roomForHits returns room for the hits in an m×n matrix.
func roomForHits[T asm.Float](m, n int, arena *scratch.Arena) Hits {
	return scratch.Take[asm.Hit](arena, m*dense.CeilDiv(n, asm.ShapeOf[T]().Lanes))
}

// Outside marks the entries of an m×n matrix that are not in [low, high], which may be empty.
func Outside[T asm.Float](src asm.Strided[T], m, n int, low, high float64, arena *scratch.Arena) Hits {
	hits := roomForHits[T](m, n, arena)
	return hits[:asm.Outside(src, m, n, T(low), T(high), hits)]
}

// Entries yields the row and the column of each marked entry.
func (h Hits) Entries(yield func(row, col int) bool) {
	for _, hit := range h {
		for lanes := hit.Lanes; lanes != 0; lanes &= lanes - 1 {
			if !yield(hit.Row, hit.Col+bits.TrailingZeros64(lanes)) {
				return
			}
		}
	}
}

func (h Hits) count() (n int) {
	for _, hit := range h {
		n += bits.OnesCount64(hit.Lanes)
	}
	return n
}
