package pairs

import (
	"math"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/precision"
	"github.com/simdkern/simdkern/internal/scratch"
)

// A circle gives each feature two: sin² a − ½ and sin a·cos a, for the angle a = x/scale.
// Two points are then Σ sin²(a−b) apart, squared. They are worked out for each
// block afresh, which costs little beside the tile and takes no copy of the points.
type circle[T asm.Float] struct {
	used        bool
	scales      []float64
	highs, lows []T // 1/(π·scale), in two parts
}

func (s *side[T]) putOnCircle(scales []float64, arena *scratch.Arena) {
	const (
		high = 0x1.45f306dc9c883p-2
		low  = 1/math.Pi - high
	)
	count := len(scales)
	if scales == nil {
		count = min(s.P, precision.Slab/2) // every slab has the same
	}
	s.features, s.circle = 2*s.P, circle[T]{true, scales, scratch.Take[T](arena, count), scratch.Take[T](arena, count)}
	for l := range count {
		quotient, rest := high, low
		if scales != nil {
			quotient = high / scales[l]
			rest = (math.FMA(-quotient, scales[l], high) + low) / scales[l]
		}
		s.circle.highs[l] = T(quotient)
		s.circle.lows[l] = T(quotient - float64(s.circle.highs[l]) + rest)
	}
}

// columnsOnCircle fills dst with the squares for half as many stored features, and then their products.
func (g group[T]) columnsOnCircle(dst asm.Strided[T], features dense.Span) {
	stored, c := dense.Span{Start: features.Start / 2, End: features.End / 2}, g.circle
	if c.scales != nil {
		c.scales, c.highs, c.lows = c.scales[stored.Start:], c.highs[stored.Start:], c.lows[stored.Start:]
	}
	products := dst.From(stored.Len(), 0)
	g.Columns(dst, g.at, stored)
	if asm.Circle(dst, products, stored.Len(), g.len(), c.highs, c.lows) == 0 {
		return
	}
	for i := range g.len() {
		for l := range stored.Len() {
			var x [1]T
			g.CopyFeatures(x[:], g.at.At(i), stored.Start+l)
			if turns := x[0] * c.highs[l]; !(max(turns, -turns) <= asm.NearTurns[T]()) {
				sin, cos := c.farAngle(float64(x[0]), l)
				*dst.At(l, i), *products.At(l, i) = T(sin*sin-0.5), T(sin*cos)
			}
		}
	}
}

// farAngle returns the sine and cosine of an angle of more turns than the vector code can take off.
func (c *circle[T]) farAngle(x float64, l int) (sin, cos float64) {
	if c.scales == nil {
		return math.Sincos(x)
	}
	quotient := x / c.scales[l]
	if math.IsInf(quotient, 0) {
		return math.Sincos(x) // no digit of such an angle is known, but equal points must stay equal
	}
	// What the division rounds off is a real angle.
	s0, c0 := math.Sincos(quotient)
	s1, c1 := math.Sincos(math.FMA(-quotient, c.scales[l], x) / c.scales[l])
	return s0*c1 + c0*s1, c0*c1 - s0*s1
}
