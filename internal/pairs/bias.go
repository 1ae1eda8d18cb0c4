package pairs

import (
	"math"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/precision"
	"github.com/simdkern/simdkern/internal/scratch"
)

// addBias sets dst to the values of a region plus the biases of their columns.
func (w *walker[T]) addBias(r *region, dst, values asm.Strided[T]) {
	defer w.arena.Release(w.arena.Mark())
	bias := RowsAt(asm.Strided[T]{Data: w.call.bias, Stride: 1}, *r.y(), 1, w.arena)
	asm.BiasLines(r.axis.Other(), values, r.tall.Len(), r.wide.Len(), bias.Data, dst)
}

// findBestBias notes the least score that the bias of a kept column adds, and reports whether that leaves far pairs negligible.
func (c *Call[T]) findBestBias(sign int) bool {
	if c.bias == nil {
		return true
	}
	c.bestBias = T(math.Inf(1))
	best := scratch.Take[T](c.arena, 1)
	for run := c.KeptFrom(0, 1); run.Len() > 0; run = c.KeptFrom(run.End, 1) {
		asm.Least(asm.Rows, asm.Vector(c.bias[run.Start:run.End]), 1, run.Len(), T(sign), best)
		c.bestBias = min(c.bestBias, T(sign)*best[0])
	}
	return math.Abs(float64(c.bestBias)) < math.Inf(1)
}

// beforeBias turns cutoffs on the scores of entries into cutoffs on those of the formula's values, whatever the column.
func (c *Call[T]) beforeBias(cutoffs []T) {
	if c.bias == nil {
		return
	}
	limits := precision.Of[T]()
	for i, cutoff := range cutoffs {
		rounding := (max(cutoff, -cutoff)+max(c.bestBias, -c.bestBias))*T(4*limits.Eps) + T(limits.SmallestNormal)
		cutoffs[i] = cutoff - c.bestBias + rounding
	}
}
