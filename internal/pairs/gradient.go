package pairs

import (
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/formula"
	"github.com/simdkern/simdkern/internal/points"
	"github.com/simdkern/simdkern/internal/precision"
	"github.com/simdkern/simdkern/internal/scratch"
)

// Differentiate makes a call, before it is planned, one for a gradient. It
// drops the biases, and its pairs stray where the derivatives would leave the range.
func (c *Call[T]) Differentiate(by formula.Variable, room *formula.Deriver) *formula.Gradient {
	g := c.request.Formula.Gradient(by, room)
	g.Ranges(c.ranges, precision.Of[T](), c.request.X.P)
	for i := range c.measures {
		c.measures[i].tame = !c.ranges[i].Checked
	}
	c.bias = nil
	return g
}

// Points returns the call's two sets.
func (c *Call[T]) Points() (x, y *points.Set[T]) { return &c.request.X, &c.request.Y }

// Lasting returns the memory that lasts as long as the call. Its tasks do not take from it.
func (c *Call[T]) Lasting() *scratch.Arena { return c.arena }

// HalfTurns returns 1/(π·scale), in two parts, for a measure that is a chord. Without scales it covers half a slab of features.
func (c *Call[T]) HalfTurns(which int) (highs, lows []T) {
	circle := &c.measures[which].x.circle
	return circle.highs, circle.lows
}

// Bands returns a bound on the numbers of the bands.
func (r *Route) Bands() int { return r.XTasks * dense.CeilDiv(r.XSize, r.Band) }

// Number returns the band's own among those of its call.
func (b *Band[T]) Number() int {
	r := &b.route
	return b.Lines.Start/r.XSize*dense.CeilDiv(r.XSize, r.Band) + b.Lines.Start%r.XSize/r.Band
}
