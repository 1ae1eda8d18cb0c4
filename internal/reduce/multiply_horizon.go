package reduce

import (
	"math"

	"github.com/simdkern/simdkern/asm"

	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/pairs"
	"github.com/simdkern/simdkern/internal/precision"
	"github.com/simdkern/simdkern/internal/scratch"
)

// A product of a decaying formula can do without the far pairs. If none of them
// has a value above τ in size, they add at most τ·K·max|vⱼ| to an entry of the result.
// And the entry's Σⱼ|kⱼvⱼ| is at least the size of its sum so far, which gives τ.

// findHorizon returns that of a product, or none if the formula does not decay or v is not finite.
// It sets shares to what turns a sum in each column of v into its τ.
func (p *product[T]) findHorizon(c *pairs.Call[T], arena *scratch.Arena) pairs.Horizon {
	sign := c.Program().Decay()
	if sign == 0 {
		return pairs.Horizon{}
	}
	p.shares = scratch.Filled(arena, p.v.Cols, 0.0)
	ends := scratch.Take[T](arena, p.v.Cols)
	for run := c.KeptFrom(0, p.v.Cols); run.Len() > 0; run = c.KeptFrom(run.End, p.v.Cols) {
		if c.Stopped() {
			return pairs.Horizon{}
		}
		axis, m, n := asm.Columns, run.Len(), p.v.Cols
		if p.v.Stride == 1 {
			axis, m, n = asm.Rows, 1, run.Len()
		}
		for _, end := range [...]T{1, -1} {
			asm.Least(axis, p.v.Strided().From(run.Start, 0), m, n, end, ends)
			for col, v := range ends {
				p.shares[col] = max(p.shares[col], math.Abs(float64(v)))
			}
		}
	}
	for col, largest := range p.shares {
		if !(largest <= math.MaxFloat64) {
			return pairs.Horizon{}
		}
		p.shares[col] = negligibleShare[T]() / float64(p.v.Rows) / largest
	}
	return pairs.Horizon{Sign: -sign, Score: -math.Abs(c.Nearest()) * negligibleShare[T]() / float64(p.v.Rows), Vanishes: true}
}

// Negligible gives each line the τ of its most demanding column. A column of zeros demands nothing.
func (p *product[T]) Negligible(lines dense.Span, out []T) {
	for i := range out {
		least := precision.Of[T]().Largest
		for col, share := range p.shares {
			row, line := p.axis.Orient(lines.Start+i, col)
			if sum := math.Abs(float64(*p.recent.At(row, line)) + *p.totals.At(row, line)); !(sum <= math.MaxFloat64) {
				least = 0 // a term that is infinite may yet meet one of the other sign
			} else if share <= math.MaxFloat64 || sum > 0 {
				least = min(least, sum*min(share, math.MaxFloat64))
			}
		}
		out[i] = -T(least)
	}
}
