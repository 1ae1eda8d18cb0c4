// Package secular diagonalizes tridiagonal and bidiagonal matrices by divide and
// conquer. A matrix is cut in two, and the halves are solved. In the basis of
// their vectors it is a diagonal matrix and one more vector z, whose values are
// the roots of a secular equation. Package gemm then changes the basis.
//
// The method is Cuppen's, with Gu and Eisenstat's way to keep the vectors orthogonal.
// Its errors are small against the norm of the matrix, which must be finite.
package secular

import (
	"math"

	"github.com/simdkern/simdkern/asm"
)

// An equation is 1 + Σ weights[j]/(poles[j] − x) = 0, with ascending poles and
// positive weights. It has a root beyond each pole, and before the next.
type equation struct {
	poles, weights []float64
	squared        bool // The squares of the poles and of x stand in for them.
	// A root is its nearest pole and an offset, so that its distance from every pole has all its digits.
	origins, offsets []float64
}

// roundoff is the relative error of one rounding.
const roundoff = 0x1p-53

// root returns root i as one number.
func (q *equation) root(i int) float64 {
	if q.squared {
		return math.Sqrt(q.origins[i]*q.origins[i] + q.offsets[i])
	}
	return q.origins[i] + q.offsets[i]
}

// A side is the sum of the terms on one side of a root, and its derivative.
type side struct{ sum, slope float64 }

// sides evaluates the terms before a pole, and those from it on.
func (q *equation) sides(split int, origin, offset float64) (left, right side) {
	left.sum, left.slope = asm.PoleSums(q.poles[:split], q.weights, origin, offset, q.squared)
	right.sum, right.slope = asm.PoleSums(q.poles[split:], q.weights[split:], origin, offset, q.squared)
	return left, right
}

// A search looks for a root at a distance t from its origin, and to one side of it.
// Mirrored if need be, the equation rises with t, from −∞ at 0.
type search struct {
	origin, direction float64
	split             int     // The origin and its neighbor are the poles on either side of this place.
	neighbor          float64 // is that pole's t, which is negative for the last root
	t, low, high      float64
	near, far         side // the terms on the origin's side, and the rest
}

// solve finds root i.
func (q *equation) solve(i int) {
	if len(q.poles) == 1 {
		q.origins[i], q.offsets[i] = q.poles[0], q.weights[0]
		return
	}
	s, own, other := q.begin(i)
	// The first guess takes the two poles at their true weights, and the rest as a constant.
	s.narrow()
	t := s.crossing(own, other)
	for step := 0; !s.isRoot(); step++ {
		// A model can creep, so halving takes turns with it after a while. That ends the search within 64 turns.
		const patience = 12
		if !(s.low < t && t < s.high) || step > patience && step%2 == 0 {
			if t = halfway(s.low, s.high); t == s.low {
				break
			}
		}
		s.t = t
		s.take(q.sides(s.split, s.origin, s.direction*t))
		s.narrow()
		// Each side is modelled by a constant and its nearest pole, with the weight that gives its slope.
		t = s.crossing(s.near.slope*t*t, s.far.slope*(s.neighbor-t)*(s.neighbor-t))
		if math.Abs(t-s.t) <= 4*roundoff*t {
			break
		}
	}
	q.origins[i], q.offsets[i] = s.origin, s.direction*s.t
}

// begin evaluates the equation in the middle of root i's interval, which tells the nearer pole.
// It also returns the weights of that pole and of its neighbor.
func (q *equation) begin(i int) (s search, own, other float64) {
	s = search{origin: q.poles[i], direction: 1, split: i + 1}
	j := i + 1
	if j == len(q.poles) {
		j, s.split = i-1, i
		for _, weight := range q.weights {
			s.t += weight
		}
	}
	if s.neighbor = asm.Gap(q.poles[j], s.origin, q.squared); j > i {
		s.t = s.neighbor / 2
	}
	s.high = 2 * s.t
	left, right := q.sides(s.split, s.origin, s.t)
	if j > i && 1+left.sum+right.sum < 0 {
		i, j, s.origin, s.direction = j, i, q.poles[j], -1
	}
	s.take(left, right)
	return s, q.weights[i], q.weights[j]
}

// take records the two sides at t.
func (s *search) take(left, right side) {
	if s.direction < 0 || s.neighbor < 0 {
		left, right = right, left
	}
	s.near, s.far = side{s.direction * left.sum, left.slope}, side{s.direction * right.sum, right.slope}
}

func (s *search) value() float64 { return s.direction + s.near.sum + s.far.sum }

// isRoot reports whether the value is within its own rounding errors.
func (s *search) isRoot() bool {
	return math.Abs(s.value()) <= 2*roundoff*(1+math.Abs(s.near.sum)+math.Abs(s.far.sum))
}

// narrow moves one end of the bracket to t.
func (s *search) narrow() {
	if s.value() < 0 {
		s.low = s.t
	} else {
		s.high = s.t
	}
}

// crossing returns the root of c − own/t + other/(neighbor − t), where c gives that the equation's present value.
func (s *search) crossing(own, other float64) float64 {
	gap := s.neighbor
	c := s.value() + own/s.t - other/(gap-s.t)
	b, lean := c*gap+own+other, c*gap-own+other
	root := math.Copysign(math.Sqrt(lean*lean+4*own*other), gap)
	if (b > 0) == (gap > 0) {
		return 2 * own * gap / (b + root)
	}
	return (b - root) / (2 * c)
}

// halfway returns the number with as many others between it and low as between it and high.
func halfway(low, high float64) float64 {
	return math.Float64frombits((math.Float64bits(low) + math.Float64bits(high)) / 2)
}

// exactWeight returns the weight of pole j for which the computed roots are exact.
// Vectors that are built on such weights are orthogonal, however close the roots.
func (q *equation) exactWeight(j int) float64 {
	pole, last := q.poles[j], len(q.poles)-1
	// Each root but the last is paired with the adjoining pole that is farther from j, which keeps every ratio below 1.
	return (asm.Gap(q.origins[last], pole, q.squared) + q.offsets[last]) *
		asm.PoleRatios(q.poles[:j], q.origins, q.offsets, pole, q.squared) *
		asm.PoleRatios(q.poles[j+1:], q.origins[j:], q.offsets[j:], pole, q.squared)
}
