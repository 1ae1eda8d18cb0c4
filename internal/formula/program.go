package formula

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/simdkern/simdkern/internal/tune"
)

// A Measure is a base, taken of xᵢ/Scales[i] if there are scales.
type Measure struct {
	Base   Base
	Scales []float64
	Func   func(x, y []float64) float64 // of a Custom base
}

// Scale returns a feature's length scale, which is 1 if there are none.
func (m *Measure) Scale(feature int) float64 {
	if m.Scales == nil {
		return 1
	}
	return m.Scales[feature]
}

// A Program is a formula as the driver runs it: the distinct measures to take
// of each pair, and the steps that turn them into its value. It is not to be changed.
//
// The steps read and write slots, each a block of values: one for each measure, and then some spare ones.
type Program struct {
	Measures []Measure
	Slots    int
	Cycles   float64 // of the steps, for 64 bytes of values
	steps    []step
}

type step struct {
	kind     kind
	to, a, b int // slots
	curve    Curve
	mapper   func(values []float64)
}

type kind int

const (
	term     kind = iota // a curve of the measure a
	outer                // a curve of a
	callback             // a user's function of a
	sum                  // a + b
	product              // a·b
)

// Room holds the program of a formula that is one leaf.
type Room struct {
	program Program
	measure [1]Measure
	step    [1]step
}

// Program returns the formula's program, which may lie in room.
func (f *Formula) Program(room *Room) *Program {
	if f.node == nil {
		room.measure[0], room.step[0] = Measure{Base: f.family.base}, step{curve: f.curve}
		room.program = Program{room.measure[:], 1, f.curve.cycles(), room.step[:]}
		return &room.program
	}
	n := f.node
	n.compile.Do(func() { n.program = compile(Formula{node: n}).Program })
	return &n.program
}

// Bare reports whether the value is the one measure itself.
func (p *Program) Bare() bool { return len(p.steps) == 1 && p.steps[0].curve.isIdentity() }

// CallsBack reports whether the program calls a function of the user's.
func (p *Program) CallsBack() bool {
	return slices.ContainsFunc(p.Measures, func(m Measure) bool { return m.Base == Custom }) ||
		slices.ContainsFunc(p.steps, func(s step) bool { return s.kind == callback })
}

// A compiler turns a tree into steps. It keeps its own stack, since a chain of calls may be millions long.
type compiler struct {
	Program
	pending  []visit
	values   []int // the slots of the operands that await their operation; spare slot s is −1−s
	measures map[measureKey]int
	leaves   int
}

// A visit is a formula that is yet to be compiled, under the length scales that surround it.
type visit struct {
	*Formula
	scales   *nestedScales
	operands bool // have been compiled
}

// nestedScales are products of length scales. They may leave float64's range until the innermost factor has joined them.
type nestedScales struct {
	products []Wide
	rounded  []float64
	key      string
}

type measureKey struct {
	base     Base
	function *node // tells one Func from another, since functions cannot be compared
	scales   string
}

func compile(f Formula) compiler {
	c := compiler{pending: []visit{{Formula: &f, scales: new(nestedScales)}}, measures: map[measureKey]int{}}
	for len(c.pending) > 0 {
		v := c.pending[len(c.pending)-1]
		switch c.pending = c.pending[:len(c.pending)-1]; {
		case v.node == nil || v.node.op == function:
			c.leaf(v)
		case v.operands:
			c.operate(v.node)
		default:
			c.descend(v)
		}
	}
	if len(c.Measures) == 0 {
		c.Measures = []Measure{{Base: ConstantFamily.base}}
	}
	c.numberSlots()
	return c
}

func (c *compiler) descend(v visit) {
	n := v.node
	if n.op == withLengthScales {
		c.pending = append(c.pending, visit{Formula: &n.left, scales: v.scales.times(n.numbers)})
		return
	}
	c.pending = append(c.pending, visit{Formula: v.Formula, operands: true}, visit{Formula: &n.left, scales: v.scales})
	if n.op == plus || n.op == times {
		c.pending = append(c.pending, visit{Formula: &n.right, scales: v.scales})
		// The deeper operand goes first, so that few values are alive at once. Their order changes no bit.
		_, left, _ := n.left.measurements()
		if _, right, _ := n.right.measurements(); left >= right {
			slices.Reverse(c.pending[len(c.pending)-2:])
		}
	}
}

func (s *nestedScales) times(scales []float64) *nestedScales {
	inner := &nestedScales{products: make([]Wide, len(scales))}
	for i, scale := range scales {
		if inner.products[i] = Widen(scale); s.products != nil {
			inner.products[i] = inner.products[i].Times(s.products[i])
		}
	}
	return inner
}

// round fills in the rounded scales, once, and their key.
func (s *nestedScales) round() {
	if len(s.rounded) == len(s.products) {
		return
	}
	var key []byte
	for _, product := range s.products {
		scale := max(min(product.Float(), math.MaxFloat64), math.SmallestNonzeroFloat64)
		s.rounded, key = append(s.rounded, scale), binary.LittleEndian.AppendUint64(key, math.Float64bits(scale))
	}
	s.key = string(key)
}

func (c *compiler) leaf(v visit) {
	if c.leaves++; v.family == ConstantFamily {
		c.push(step{kind: term, curve: v.curve})
		return
	}
	v.scales.round()
	m, curve := Measure{Base: Custom, Scales: v.scales.rounded}, identity()
	if v.node == nil {
		m.Base, curve = v.family.base, v.curve
	} else {
		m.Func = v.node.function
	}
	key := measureKey{m.Base, v.node, v.scales.key}
	measure, known := c.measures[key]
	if !known {
		measure = len(c.Measures)
		c.measures[key], c.Measures = measure, append(c.Measures, m)
	}
	c.push(step{kind: term, a: measure, curve: curve})
}

// push adds a step, and makes its result the latest operand.
func (c *compiler) push(s step) {
	if s.to = -1 - len(c.values); s.kind == term && s.curve.isIdentity() {
		s.to = s.a
	}
	c.steps, c.values = append(c.steps, s), append(c.values, s.to)
}

func (c *compiler) pop() int {
	slot := c.values[len(c.values)-1]
	c.values = c.values[:len(c.values)-1]
	return slot
}

func (c *compiler) operate(n *node) {
	switch a, last := c.pop(), c.steps[len(c.steps)-1]; {
	case n.op == plus:
		c.push(step{kind: sum, a: a, b: c.pop()})
	case n.op == times:
		c.push(step{kind: product, a: a, b: c.pop()})
	case n.op == mapped:
		c.push(step{kind: callback, a: a, mapper: n.mapper})
	case last.kind == term && last.curve.isIdentity():
		// As part of the term, the factor can bring a measure that has left the range back into it.
		c.steps = c.steps[:len(c.steps)-1]
		c.push(step{kind: term, a: a, curve: power(n.numbers[0], 1, 0, 1)})
	default:
		c.push(step{kind: outer, a: a, curve: power(n.numbers[0], 1, 0, 1)})
	}
}

// numberSlots puts the spare slots after the measures, and adds up the cost. A lone term needs none: it works in place.
func (c *compiler) numberSlots() {
	c.Slots = len(c.Measures)
	for i := range c.steps {
		s := &c.steps[i]
		for _, slot := range []*int{&s.to, &s.a, &s.b} {
			if *slot < 0 && c.leaves == 1 {
				*slot = 0
			} else if *slot < 0 {
				*slot = len(c.Measures) - 1 - *slot
			}
		}
		c.Slots = max(c.Slots, s.to+1)
		switch s.kind {
		case term, outer:
			c.Cycles += s.curve.cycles()
		case callback:
			c.Cycles += tune.Active.Cycles.Callback
		default:
			c.Cycles += tune.Active.Cycles.Arithmetic
		}
	}
}
