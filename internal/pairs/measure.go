package pairs

import (
	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/formula"
	"github.com/simdkern/simdkern/internal/precision"
	"github.com/simdkern/simdkern/internal/scratch"
)

// A measure says how a call takes one of its program's measures.
type measure[T asm.Float] struct {
	*formula.Measure
	x, y    side[T]
	term    asm.Term
	weights []T
	// panelsOf is the first measure that packs the wide side as this one does.
	panelsOf int
	// tame says that the measure is known to stay in its range, so that no block need be checked.
	tame bool
	// margin, if it is not 0, is the most that an expanded distance can be off, as a share of the squared norms.
	margin T
	// crossing, if it is not nil, has an expansion use [asm.TileCrossed]. See [crossingWeights].
	crossing []T
}

func (m *measure[T]) prepare(c *Call[T], which int) {
	features := c.request.X.P
	m.Measure, m.panelsOf, m.tame = &c.program.Measures[which], which, !c.ranges[which].Checked
	m.x, m.y = side[T]{Set: &c.request.X, features: features}, side[T]{Set: &c.request.Y, features: features}
	switch m.Base {
	case formula.Dot, formula.Cosine:
		m.x.factors = reciprocals[T](m.Scales, c.arena)
		m.y.factors = m.x.factors
	case formula.SqDist:
		m.term = asm.SquaredDifference
		if m.Scales != nil {
			m.term, m.weights = asm.ScaledDifference, reciprocals[T](m.Scales, c.arena)
		}
	case formula.Manhattan:
		m.term, m.weights = asm.AbsoluteDifference, reciprocals[T](m.Scales, c.arena)
		if m.Scales == nil {
			m.weights = scratch.Filled[T](c.arena, min(features, max(scanDepth[T](features), precision.Slab)), 1)
		}
	case formula.Chord:
		m.term = asm.SquaredDifference
		m.x.putOnCircle(m.Scales, c.arena)
		m.y.circle, m.y.features = m.x.circle, m.x.features
	}
	for i := 0; i < which && m.packsPlainly(); i++ {
		if c.measures[i].packsPlainly() {
			m.panelsOf = i
			break
		}
	}
}

// packsPlainly reports whether the measure's panels hold the points as they are. A cosine may rescale some.
func (m *measure[T]) packsPlainly() bool {
	return m.x.plain() && m.Base != formula.Cosine && m.Base != formula.Custom
}

// inOnePass reports whether one call of the tile leaves the measure finished.
func (m *measure[T]) inOnePass(chunk int) bool {
	return m.Base != formula.Cosine && m.x.features <= chunk
}

// weightsFrom returns the weights of a run of features that starts at l. Without scales, all runs have the same.
func (m *measure[T]) weightsFrom(l int) []T {
	if m.Scales == nil || m.weights == nil {
		return m.weights
	}
	return m.weights[l:]
}

// reciprocals stay finite, so that a difference of 0 stays 0.
func reciprocals[T asm.Float](scales []float64, arena *scratch.Arena) []T {
	out := scratch.Take[T](arena, len(scales))
	for i, scale := range scales {
		out[i] = T(min(1/scale, precision.Of[T]().Largest))
	}
	return out
}

// cycles estimates the work for 64 bytes of values.
func (m *measure[T]) cycles() float64 {
	if m.Base == formula.Custom {
		return float64(64 / asm.SizeOf[T]() * (40 + m.x.features))
	}
	return 2 + float64(m.x.features)/2
}
