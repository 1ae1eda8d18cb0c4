// Package formula is a kernel as the block driver sees it: the measures to
// take of each pair of points, and the maps that turn them into its value.
package formula

import "slices"

// A Base is something that the driver can measure about two points.
type Base int

// The bases.
const (
	Dot       Base = iota // x·y
	SqDist                // ‖x−y‖²
	Manhattan             // ‖x−y‖₁
	Cosine                // x·y/‖x‖‖y‖, or 0 for a zero vector
	Chord                 // ‖φ(x)−φ(y)‖² with φ = (cos 2x, sin 2x), which is 4·Σ sin²(xᵢ−yᵢ)
	Custom                // Func(x, y)
)

// A Measure is a base, taken of xᵢ/Scales[i] if there are scales.
type Measure struct {
	Base   Base
	Scales []float64
	Func   func(x, y []float64) float64

	origin *compound // tells one Func from another, since functions cannot be compared
}

func (m Measure) equal(other Measure) bool {
	return m.Base == other.Base && m.origin == other.origin && slices.Equal(m.Scales, other.Scales)
}

var unscaled = [...]Measure{{Base: Dot}, {Base: SqDist}, {Base: Manhattan}, {Base: Cosine}, {Base: Chord}}

// A Formula is immutable. A curve of one unscaled base lives in the value
// itself, so that making it allocates nothing.
type Formula struct {
	measure  *Measure
	curve    Curve
	compound *compound // replaces the other two
}

// A compound is an expression over distinct measures.
type compound struct {
	measures []Measure
	steps    []step // in prefix order: each step comes before its operands
}

type step struct {
	kind     kind
	curve    Curve           // of a term or an outer curve
	measure  int             // of a term
	callback func([]float64) // of a callback
}

type kind int

const (
	term     kind = iota // a curve of a measure
	outer                // a curve of one operand
	callback             // a user's function of one operand
	sum                  // of two operands
	product              // of two operands
)

// New returns a curve of a base other than Custom.
func New(base Base, curve Curve) Formula { return Formula{measure: &unscaled[base], curve: curve} }

// OfFunc returns the formula that calls fn on each pair.
func OfFunc(fn func(x, y []float64) float64) Formula {
	c := &compound{steps: []step{{curve: Identity()}}}
	c.measures = []Measure{{Base: Custom, Func: fn, origin: c}}
	return Formula{compound: c}
}

// Defined is false for the zero value.
func (f *Formula) Defined() bool { return f.measure != nil || f.compound != nil }

// Measures returns how many distinct measures the formula needs.
func (f *Formula) Measures() int {
	if f.compound == nil {
		return 1
	}
	return len(f.compound.measures)
}

// Measure returns one of them, which must not be changed.
func (f *Formula) Measure(i int) *Measure {
	if f.compound == nil {
		return f.measure
	}
	return &f.compound.measures[i]
}

// Bare reports whether the value is the one measure itself.
func (f *Formula) Bare() bool {
	if f.compound == nil {
		return f.curve.isIdentity()
	}
	return f.compound.steps[0].isBare()
}

func (s *step) isBare() bool { return s.kind == term && s.curve.isIdentity() }

// Cost estimates the maps' work in cycles for each 64 bytes of values.
func (f *Formula) Cost() (cycles float64) {
	if f.compound == nil {
		return f.curve.cost()
	}
	for i := range f.compound.steps {
		switch s := &f.compound.steps[i]; s.kind {
		case term, outer:
			cycles += s.curve.cost()
		case callback:
			cycles += callbackCost
		case sum, product:
			cycles += arithmeticCost
		}
	}
	return cycles
}

// Plus returns f + g.
func (f *Formula) Plus(g *Formula) Formula { return join(step{kind: sum}, f, g) }

// Times returns f·g.
func (f *Formula) Times(g *Formula) Formula { return join(step{kind: product}, f, g) }

// Then returns a curve of f.
func (f *Formula) Then(curve Curve) Formula { return join(step{kind: outer, curve: curve}, f) }

// Map returns the formula that has fn change runs of f's values in place.
func (f *Formula) Map(fn func(values []float64)) Formula {
	return join(step{kind: callback, callback: fn}, f)
}

// WithScales returns f of xᵢ/scales[i]. Any scales that f has already are as many.
func (f *Formula) WithScales(scales []float64) Formula {
	c := new(compound)
	c.include(f)
	for i, m := range c.measures {
		c.measures[i].Scales = slices.Clone(scales)
		for j, inner := range m.Scales {
			c.measures[i].Scales[j] *= inner
		}
	}
	return Formula{compound: c}
}

func join(head step, operands ...*Formula) Formula {
	c := &compound{steps: []step{head}}
	for _, f := range operands {
		c.include(f)
	}
	return Formula{compound: c}
}

// include appends f's steps, and those of its measures that are new.
func (c *compound) include(f *Formula) {
	steps := []step{{curve: f.curve}}
	if f.compound != nil {
		steps = f.compound.steps
	}
	for _, s := range steps {
		if s.kind == term {
			m := *f.Measure(s.measure)
			if s.measure = slices.IndexFunc(c.measures, m.equal); s.measure < 0 {
				s.measure, c.measures = len(c.measures), append(c.measures, m)
			}
		}
		c.steps = append(c.steps, s)
	}
}
