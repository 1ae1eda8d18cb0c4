package formula

import (
	"math"
	"slices"

	"github.com/simdkern/simdkern/internal/precision"
)

// A Range says for which values of a measure the maps can be trusted. Outside
// it, the measure or a map's argument may have overflowed or underflowed.
type Range struct {
	Checked   bool // some term can be wrong outside [Low, High]; otherwise the rest means nothing
	Low, High float64
	// Far is the least true measure of a pair that comes out above High.
	// A difference can overflow before its length scale has shrunk it.
	Far float64
	// A point is tame if the magnitudes of its finite, nonzero features lie in
	// [Least, Greatest]. Two tame points are measured rightly, whatever comes out.
	Least, Greatest float64
}

// untrusted is the range of a measure of which no value is known to be right.
var untrusted = Range{Checked: true, Low: math.Inf(1), Least: math.Inf(1)}

// Ordered reports whether the computed measures rank the pairs as the true ones do, except near the ends.
func (r *Range) Ordered() bool { return !r.Checked || 4*r.Low < r.Far }

// Ranges sets each measure's range, for points of so many features.
func (p *Program) Ranges(ranges []Range, limits precision.Limits, features int) {
	for i := range ranges {
		ranges[i] = p.Measures[i].ownRange(limits, features)
	}
	for i := range p.steps {
		if s := &p.steps[i]; s.kind == term && p.Measures[s.a].isDistance() && !s.curve.ignoresEnds(ranges[s.a], limits) {
			ranges[s.a].narrow(&s.curve, limits)
		}
	}
	findTame(ranges, p.Measures, limits, features)
}

func findTame(ranges []Range, measures []Measure, limits precision.Limits, features int) {
	for i := range ranges {
		if r := &ranges[i]; r.Checked && measures[i].isDistance() {
			r.findTame(&measures[i], limits, features)
		}
	}
}

func (m *Measure) isDistance() bool { return m.Base == SqDist || m.Base == Manhattan }

// weights returns the least and the greatest reciprocal of a length scale.
func (m *Measure) weights() (least, greatest float64) {
	if m.Scales == nil {
		return 1, 1
	}
	return 1 / slices.Max(m.Scales), 1 / slices.Min(m.Scales)
}

// term returns what a scaled difference adds to a distance.
func (m *Measure) term(difference float64) float64 {
	if m.Base == SqDist {
		return difference * difference
	}
	return difference
}

// ownRange is the range in which the measure itself is right.
func (m *Measure) ownRange(limits precision.Limits, features int) Range {
	least, greatest := m.weights()
	switch {
	case m.Base == Chord || m.Base == Custom || m.Scales == nil && !m.isDistance():
		return Range{}
	case greatest > limits.Largest || least < limits.SmallestNormal && !m.isDistance():
		return untrusted
	case !m.isDistance():
		// A product does not show that a scaled feature has underflowed, so only its points can vouch for it.
		return Range{Checked: true, Low: math.Inf(1), Least: limits.SmallestNormal / least, Greatest: limits.Largest / greatest}
	}
	// An underflow loses no more than rounding does at the smallest normal number.
	r := Range{Low: 256 * limits.SmallestNormal, High: limits.Largest, Far: min(m.term(limits.Largest*least), limits.Largest)}
	for _, scale := range m.Scales {
		if 1/scale < limits.SmallestNormal { // its weight has lost digits, so its term must not count
			r.Low = max(r.Low, float64(features)*m.term(2*(limits.Largest/scale))/limits.Eps)
		}
	}
	return r
}

// findTame works out the features whose differences stay within the range.
func (r *Range) findTame(m *Measure, limits precision.Limits, features int) {
	least, greatest := m.weights()
	shortest, longest := 2*r.Low, r.High/2/float64(features)
	if m.Base == SqDist {
		shortest, longest = math.Sqrt(shortest), math.Sqrt(longest)
	}
	r.Least, r.Greatest = shortest/least/limits.Roundoff(), min(longest/greatest, limits.Largest)/2
	if least < limits.SmallestNormal {
		r.Least = math.Inf(1)
	}
}

// ignoresEnds reports whether the curve is right however far beyond the ends of a range its argument lies.
func (c *Curve) ignoresEnds(r Range, limits precision.Limits) bool {
	const vanished = 1500 // an argument at which every decaying shape is 0
	decays := c.shape == closedMatern || c.scale < 0 && (c.shape == exp || c.shape == decay || c.shape == expSqrt)
	if !decays || c.gamma != 1 {
		return c.gamma == 0 && r.Far > 0 || c.isIdentity() && r.Far == limits.Largest
	}
	low, far := r.Low, r.Far
	if c.takesRoot() {
		low, far = math.Sqrt(low), math.Sqrt(far)
	}
	return math.Abs(c.scale)*low < limits.Eps/8 && math.Abs(c.scale)*far > vanished
}

// narrow keeps the part of the range in which a curve's w, and scale·w where it matters, stay normal numbers.
func (r *Range) narrow(c *Curve, limits precision.Limits) {
	scale := math.Abs(c.scale)
	if c.rho != 0 && (scale == math.MaxFloat64 || !precision.Of[float64]().Holds(scale)) {
		*r = untrusted
		return
	}
	least, greatest := 4*limits.SmallestNormal, limits.Largest/4 // of w
	if c.isPower() || c.shape == log1p || c.shape == tabledMatern {
		greatest /= max(scale, 1)
	}
	if c.shape == tabledMatern {
		least /= min(scale, 1)
	}
	if c.gamma != 1 {
		least, greatest = math.Pow(least, 1/c.gamma), math.Pow(greatest, 1/c.gamma)
	}
	if c.gamma < 0 {
		least, greatest = greatest, least
	}
	r.Checked, r.Low, r.High, r.Far = true, max(r.Low, least), min(r.High, greatest), min(r.Far, greatest)
}
