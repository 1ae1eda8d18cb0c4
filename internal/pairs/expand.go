package pairs

import (
	"math"
	"math/bits"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/cpu"
	"github.com/simdkern/simdkern/internal/formula"
	"github.com/simdkern/simdkern/internal/gemm"
	"github.com/simdkern/simdkern/internal/precision"
	"github.com/simdkern/simdkern/internal/scratch"
)

// Where subtractions take turns with the FMAs, ‖x‖²+‖y‖²−2x·y is twice as fast
// as Σ(x−y)², but loses the digits of a distance that is small against the
// norms. So each such entry is measured again, and a call that would have many
// of them does not expand at all.
const (
	expandFeatures = 12      // fewer do not pay for the extra pass
	expandPoints   = 16      // fewer on either side do not pay for the norms
	expandProducts = 1 << 21 // fewer do not pay for the sample
	samplePairs    = 256
	sampleFailures = 2 // at about this share, measuring again costs what expanding saves
)

// chooseRoute decides, from the call's shape and data alone, whether to expand.
func (m *measure[T]) chooseRoute(arena *scratch.Arena) {
	n, k, p := m.x.N, m.y.N, m.x.P
	if m.term != asm.SquaredDifference || cpu.SeparateAdders || p < expandFeatures || min(n, k) < expandPoints ||
		float64(n)*float64(k) < max(expandProducts/float64(p), 16*samplePairs) || p > gemm.Chain*gemm.Chunk {
		return
	}
	// A sum's error is at most its longest chain of roundings times the sum of
	// its terms' sizes, and for the product and the norms alike that is at most ‖x‖²+‖y‖².
	roundings := min(p, gemm.Chunk) + p/gemm.Chunk + min(p/asm.ShapeOf[T]().Lanes, gemm.Chunk) + 20
	margin := T(float64(roundings) * precision.Of[T]().Roundoff() / distanceTolerance[T]())

	failures := 0
	for draw := range uint64(samplePairs) {
		// Multiples of two irrationals cover the pairs evenly.
		i, _ := bits.Mul64((draw+1)*0xc13fa9a902a6328f, uint64(n))
		j, _ := bits.Mul64((draw+1)*0x91e10da5c79e7b1c, uint64(k))
		mark := arena.Mark()
		x, y := m.x.point(int(i), arena), m.y.point(int(j), arena)
		sound := asm.SqDist(x, y) > margin*(asm.Dot(x, x)+asm.Dot(y, y))+underflowFloor[T]()
		arena.Release(mark)
		if !sound {
			if failures++; failures > sampleFailures {
				return
			}
		}
	}
	m.expanded, m.margin = true, margin
}

// distanceTolerance is the relative error allowed in a squared distance.
func distanceTolerance[T asm.Float]() float64 {
	if asm.SizeOf[T]() == 4 {
		return 1e-4
	}
	return 1e-12
}

// underflowFloor is the sum of squares below which products that underflow may matter.
func underflowFloor[T asm.Float]() T {
	return T(precision.Of[T]().SmallestNormal / precision.Of[T]().Roundoff())
}

// usesNorms reports whether the measure's tiles give products that norms must finish.
func (m *measure[T]) usesNorms() bool { return m.expanded || m.Base == formula.Cosine }

// normsOf sets out to what finish needs of some points.
func (m *measure[T]) normsOf(out []T, s side[T], points span, arena *scratch.Arena) {
	s.norms(m.call, out, points, arena)
	if m.expanded {
		return
	}
	floor, ceiling := underflowFloor[T](), T(precision.Of[T]().Largest/2)
	for i, norm := range out {
		if norm > floor && norm < ceiling {
			continue
		}
		// A NaN sends the point's pairs to be measured again. Products with the origin are 0 already.
		mark := arena.Mark()
		out[i] = 1
		for _, v := range s.point(points.start+i, arena) {
			if v != 0 {
				out[i] = T(math.NaN())
				break
			}
		}
		arena.Release(mark)
	}
	asm.Sqrt(asm.Vector(out), asm.Vector(out), 1, len(out), false)
}

// finish turns a block of products into the measure.
func (s *sweep[T]) finish(m *measure[T], b block[T], wideNorms []T) {
	defer s.arena.Release(s.arena.Mark())
	tall, _ := s.sides(m)
	tallNorms := scratch.Take[T](s.arena, b.tall.len())
	m.normsOf(tallNorms, tall, b.tall, s.arena)

	hits := s.hitsFor(b)
	if m.expanded {
		hits = hits[:asm.Expand(b.Strided, b.tall.len(), b.wide.len(), tallNorms, wideNorms, m.margin, underflowFloor[T](), hits)]
	} else {
		hits = hits[:asm.Normalize(b.Strided, b.tall.len(), b.wide.len(), tallNorms, wideNorms, hits)]
	}
	for _, hit := range hits {
		for lanes := hit.Lanes; lanes != 0; lanes &= lanes - 1 {
			col := hit.Col + bits.TrailingZeros64(lanes)
			i, j := s.pairAt(b.tall.start+hit.Row, b.wide.start+col)
			*b.At(hit.Row, col) = m.pair(i, j, s.arena)
		}
		if s.stopped() {
			return
		}
	}
}
