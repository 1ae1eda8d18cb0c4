package pairs

import (
	"math"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/formula"
	"github.com/simdkern/simdkern/internal/pool"
	"github.com/simdkern/simdkern/internal/precision"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/vector"
)

// A measure says how a call takes one of its formula's measures.
type measure[T asm.Float] struct {
	*formula.Measure
	call    *plan[T]
	x, y    side[T]
	term    asm.Term
	weights []T
	// expanded squared distances come from products, where they exceed margin times the norms.
	expanded bool
	margin   T
	mapped   [2]Points[T] // x and y on the circle, for a Chord
}

// prepare readies m for the plan's points.
func (m *measure[T]) prepare(p *plan[T], of *formula.Measure) error {
	m.Measure, m.call, m.x, m.y = of, p, side[T]{Points: &p.X}, side[T]{Points: &p.Y}
	switch m.Base {
	case formula.Dot, formula.Cosine:
		m.x.factors = reciprocals[T](m.Scales, p.arena)
		m.y.factors = m.x.factors
	case formula.SqDist:
		m.term = asm.SquaredDifference
		if m.Scales != nil {
			m.term, m.weights = asm.ScaledDifference, reciprocals[T](m.Scales, p.arena)
		}
	case formula.Manhattan:
		m.term, m.weights = asm.AbsoluteDifference, reciprocals[T](m.Scales, p.arena)
		if m.Scales == nil {
			m.weights = scratch.Filled[T](p.arena, min(p.X.P, scanDepth[T]()), 1)
		}
	case formula.Chord:
		m.term = asm.SquaredDifference
		return m.mapToCircle(p)
	}
	return nil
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
		return float64(64 / asm.SizeOf[T]() * (40 + m.x.P))
	}
	return 2 + float64(m.x.P)/2
}

// pair measures one pair, along its features.
func (m *measure[T]) pair(i, j int, arena *scratch.Arena) T {
	defer arena.Release(arena.Mark())
	if m.Base == formula.Custom {
		return T(m.Func(m.widened(m.x, span{i, i + 1}, arena).Data, m.widened(m.y, span{j, j + 1}, arena).Data))
	}
	if m.Base == formula.Cosine {
		return vector.Cosine(m.x.point(i, arena), m.y.point(j, arena))
	}
	sum := scratch.Take[T](arena, 1)
	byHalves(m.call, sum, span{0, m.x.P}, arena, func(sum []T, features span) {
		asm.Scan(m.term, sum, m.x.run(i, features, arena), asm.Vector(m.y.run(j, features, arena)), m.weightsFrom(features.start))
	})
	return sum[0]
}

// widened copies points for a user's function, which takes float64.
func (m *measure[T]) widened(s side[T], points span, arena *scratch.Arena) asm.Strided[float64] {
	out := asm.Strided[float64]{Data: scratch.Take[float64](arena, points.len()*s.P), Stride: s.P}
	for i := range points.len() {
		mark, row := arena.Mark(), out.Row(i, s.P)
		for l, v := range s.point(points.start+i, arena) {
			if row[l] = float64(v); m.Scales != nil {
				row[l] /= m.Scales[l]
			}
		}
		arena.Release(mark)
	}
	return out
}

// mapToCircle replaces the points by copies on the circle: sines cost too much to take for each block.
func (m *measure[T]) mapToCircle(p *plan[T]) error {
	for i, s := range [...]*side[T]{&m.x, &m.y} {
		if i == 1 && p.Gram {
			m.y = m.x
			break
		}
		job := circle[T]{s.Points, m.Scales, scratch.Take[T](p.arena, 2*s.N*s.P)}
		if err := pool.Run(p.ctx, pool.WorkersFor(32*float64(len(job.out))), scratch.CeilDiv(s.N*s.P, circleTask), job); err != nil {
			return err
		}
		m.mapped[i] = rowsOf(job.out, s.N, 2*s.P)
		s.Points = &m.mapped[i]
	}
	return nil
}

// A circle maps each feature x to cos 2x and sin 2x.
type circle[T asm.Float] struct {
	*Points[T]
	scales []float64
	out    []T
}

const circleTask = 2048 // features

func (c circle[T]) Do(task int) error {
	for left := (span{0, c.N * c.P}).piece(task*circleTask, circleTask); left.len() > 0; {
		first := left.start % c.P
		data, step := c.features(left.start/c.P, first)
		for l := range min(c.P-first, left.len()) {
			x := float64(data[l*step])
			sin, cos := math.Sincos(x)
			if c.scales != nil {
				// Far from the origin, what the division rounds off is a real angle.
				scale := c.scales[first+l]
				quotient := x / scale
				s0, c0 := math.Sincos(quotient)
				s1, c1 := math.Sincos(math.FMA(-quotient, scale, x) / scale)
				sin, cos = s0*c1+c0*s1, c0*c1-s0*s1
			}
			c.out[2*left.start], c.out[2*left.start+1] = T((cos-sin)*(cos+sin)), T(2*sin*cos)
			left.start++
		}
	}
	return nil
}
