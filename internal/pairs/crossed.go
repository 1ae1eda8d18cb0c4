package pairs

import (
	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/precision"
	"github.com/simdkern/simdkern/internal/scratch"
)

// Where the adders run beside the multipliers at full speed, an expansion takes its product from [asm.TileCrossed],
// and so passes the FMA peak. That product's error is a share of the squared norms, as the expansion's is anyway.

// crossedBlockRows is a height that suits both that tile and the one that stands in for it.
const crossedBlockRows = 12

// crossedRoundings is the error of such an expansion, given those of a plain one's product and norms. The terms
// of both are up to twice as large, and the product has a third fewer.
func crossedRoundings(features int, tile, norm float64) float64 {
	return 2 * (tile - float64(min(features, precision.Chunk)/3) + norm)
}

// crossedCeiling is the greatest squared norm at which whole numbers stay exact on the way.
func crossedCeiling[T asm.Float]() T { return T(0.5 / precision.Of[T]().Eps) }

// crossingWeights picks the second feature of each whole triple in a chunk, and doubles it.
func crossingWeights[T asm.Float](arena *scratch.Arena) []T {
	weights := scratch.Filled[T](arena, precision.Chunk-1, 0)
	for l := 1; l < len(weights); l += 3 {
		weights[l] = 2
	}
	return weights
}

// crossings returns what each point's squared norm must gain, to make up for its share of the tile's excess.
func (w *walker[T]) crossings(m *measure[T], g group[T]) []T {
	n := g.len()
	total := scratch.Take[T](w.arena, n)
	if g.crossings != nil && g.at.List == nil {
		copy(total, g.crossings[g.at.Start:])
		return total
	}
	for l, mark := 0, w.arena.Mark(); l < g.features; l += precision.Chunk {
		chunk, sums := dense.Upto(g.features).Piece(l, precision.Chunk), total
		if l > 0 {
			sums = scratch.Take[T](w.arena, n)
		}
		if asm.ScanCrossed(sums, m.crossing[:chunk.Len()-1], g.rows(chunk, w.arena)); l > 0 {
			asm.Axpy(1, sums, total)
		}
		w.arena.Release(mark)
	}
	return total
}
