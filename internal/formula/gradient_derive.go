package formula

import (
	"math"
	"slices"

	"github.com/simdkern/simdkern/internal/tune"
)

// A Deriver works out a [Gradient] in reverse mode: the values go up the tree, and the
// derivatives of the whole come back down. It can be used again, and then allocates nothing for a leaf.
type Deriver struct {
	gradient Gradient
	measure  [1]Measure // of a formula that is one leaf
	measures map[measureKey]int
	known    map[expression]int // the slot that holds each
	slopes   map[slopeKey]int   // their places in the gradient
	lastRead []int              // for each slot, by instruction
	moved    []int              // where each slot ends up
	free     []int
}

type slopeKey struct {
	measure int
	scales  *scope
}

// A quantity is a factor times a slot. Constant factors so cost no pass, and cannot leave the range.
type quantity struct {
	factor Wide
	slot   int
}

func (q quantity) by(factor float64) quantity { return quantity{q.factor.Times(Widen(factor)), q.slot} }

func inSlot(slot int) quantity { return quantity{Widen(1), slot} }

// Gradient returns the gradient of a differentiable formula, which may lie in the deriver.
func (f *Formula) Gradient(by Variable, d *Deriver) *Gradient {
	if f.node == nil {
		d.measure[0] = Measure{Base: f.family.base}
		d.start(by, d.measure[:])
		leaf := d.partialsOf(f, 0)
		d.throughLeaf(&leaf, d.seed(), 0, nil)
		return d.finish()
	}
	n, cached := f.node, &f.node.gradients[by]
	cached.Do(func() {
		root := Formula{node: n}
		compiled := compile(root)
		d := Deriver{measures: compiled.measures}
		d.start(by, compiled.Measures)
		_, back := d.operand(&root, 0, nil)
		back(d.seed())
		gradient := *d.finish()
		cached.Gradient = &gradient
	})
	return cached.Gradient
}

func (d *Deriver) start(by Variable, measures []Measure) {
	if d.known == nil {
		d.known, d.slopes = map[expression]int{}, map[slopeKey]int{}
	}
	clear(d.known)
	clear(d.slopes)
	g := &d.gradient
	*g = Gradient{By: by, Measures: measures, Slopes: g.Slopes[:0], instructions: g.instructions[:0], guards: g.guards[:0]}
	g.Slots = g.inputs()
}

// seed is the derivative of the sum by the formula's value. Weights that go with the points are cheaper to apply last.
func (d *Deriver) seed() quantity {
	if d.gradient.By == ByPoint {
		return d.number(1)
	}
	return inSlot(d.gradient.WeightSlot())
}

// operand returns the value of a formula whose parameters start at first, and what takes the derivative of the sum by that value.
func (d *Deriver) operand(f *Formula, first int, in *scope) (value quantity, back func(adjoint quantity)) {
	leaf, calls := f.chain()
	scopes := make([]*scope, len(calls))
	for i, call := range calls {
		if n := call.node; n.op == withLengthScales {
			in = &scope{in.products().times(n.numbers), n.numbers, first + n.left.ParamCount(), in}
		}
		scopes[i] = in
	}
	scales := in.products()
	scales.round()
	partials := d.partialsOf(leaf, d.measures[measureKey{base: leaf.family.base, scales: scales.key}])
	value = partials.value
	// Each link takes the derivative by a call's value, and returns that by its receiver's.
	links := make([]func(quantity) quantity, len(calls))
	for i, call := range slices.Backward(calls) {
		value, links[i] = d.call(call.node, value, first+call.node.left.ParamCount(), scopes[i])
	}
	return value, func(adjoint quantity) {
		for _, link := range links {
			adjoint = link(adjoint)
		}
		d.throughLeaf(&partials, adjoint, first, in)
	}
}

func (s *scope) products() *nestedScales {
	if s == nil {
		return new(nestedScales)
	}
	return s.nestedScales
}

func (d *Deriver) call(n *node, left quantity, first int, in *scope) (value quantity, link func(quantity) quantity) {
	switch n.op {
	case withLengthScales:
		return left, func(adjoint quantity) quantity { return adjoint }
	case scaled:
		return left.by(n.numbers[0]), func(adjoint quantity) quantity {
			d.addToParam(first, adjoint, left)
			return adjoint.by(n.numbers[0])
		}
	}
	right, back := d.operand(&n.right, first, in)
	if n.op == plus {
		return d.sum(left, right), func(adjoint quantity) quantity {
			back(adjoint)
			return adjoint
		}
	}
	return d.product(left, right), func(adjoint quantity) quantity {
		back(d.product(adjoint, left))
		return d.product(adjoint, right)
	}
}

func (d *Deriver) throughLeaf(leaf *partials, adjoint quantity, first int, in *scope) {
	for i, p := range leaf.params[:leaf.count] {
		d.addToParam(first+i, d.product(adjoint, p.outer), p.inner)
	}
	if leaf.constant || d.gradient.By == ByParams && in == nil {
		return
	}
	if d.gradient.By == ByPoint {
		in = nil // terms that share a measure share its slope, whichever calls gave them their scales
	}
	g, key := &d.gradient, slopeKey{leaf.measure, in}
	slope := d.product(d.product(adjoint, leaf.slope.outer), leaf.slope.inner)
	at, known := d.slopes[key]
	if known {
		slope = d.sum(quantity{g.Slopes[at].Factor, g.Slopes[at].Slot}, slope)
	} else {
		at, d.slopes[key], g.Slopes = len(g.Slopes), len(g.Slopes), append(g.Slopes, Slope{})
	}
	g.Slopes[at] = Slope{leaf.measure, slope.slot, slope.factor, in}
}

func (d *Deriver) addToParam(param int, a, b quantity) {
	if g := &d.gradient; g.By == ByParams {
		g.instructions = append(g.instructions, instruction{expression{operation: innerOf, a: a.slot, b: b.slot}, param, a.factor.Times(b.factor)})
	}
}

// evaluate returns the slot of an expression, which is computed only once.
func (d *Deriver) evaluate(e expression) int {
	slot, known := d.known[e]
	if g := &d.gradient; !known {
		slot, d.known[e] = g.Slots, g.Slots
		g.instructions, g.Slots = append(g.instructions, instruction{expression: e, to: slot}), slot+1
	}
	return slot
}

func (d *Deriver) number(c float64) quantity { return quantity{Widen(c), d.gradient.onesSlot()} }

func (d *Deriver) combine(op operation, a, b int) int {
	return d.evaluate(expression{operation: op, a: a, b: b})
}

func (d *Deriver) curve(c Curve, of int) int {
	if c.isIdentity() {
		return of
	}
	return d.evaluate(expression{curveOf, of, of, c})
}

func (d *Deriver) product(a, b quantity) quantity {
	switch factor, ones := a.factor.Times(b.factor), d.gradient.onesSlot(); {
	case a.slot == ones:
		return quantity{factor, b.slot}
	case b.slot == ones:
		return quantity{factor, a.slot}
	default:
		return quantity{factor, d.combine(productOf, min(a.slot, b.slot), max(a.slot, b.slot))}
	}
}

// sum keeps the greater factor outside the slot.
func (d *Deriver) sum(a, b quantity) quantity {
	if a.slot == b.slot {
		return quantity{a.factor.Plus(b.factor), a.slot}
	}
	if math.Abs(b.factor.Over(a.factor).Float()) > 1 {
		a, b = b, a
	}
	ratio := 1.0
	if !a.factor.IsZero() {
		ratio = b.factor.Over(a.factor).Float()
	}
	switch d.gradient.onesSlot() {
	case a.slot:
		return quantity{a.factor, d.curve(power(ratio, 1, 1, 1), b.slot)}
	case b.slot:
		return quantity{a.factor, d.curve(power(1, 1, ratio, 1), a.slot)}
	}
	return quantity{a.factor, d.combine(sumOf, a.slot, d.curve(power(ratio, 1, 0, 1), b.slot))}
}

// finish drops what nothing reads, and lets each result take the slot of one that has been read for the last time.
func (d *Deriver) finish() *Gradient {
	const never = -1
	g := &d.gradient
	d.lastRead, d.free = d.lastRead[:0], d.free[:0]
	for range g.Slots {
		d.lastRead = append(d.lastRead, never)
	}
	for _, s := range g.Slopes {
		d.lastRead[s.Slot] = len(g.instructions)
	}
	needed := func(in *instruction) bool { return in.operation == innerOf || d.lastRead[in.to] != never }
	for i := len(g.instructions) - 1; i >= 0; i-- {
		if in := &g.instructions[i]; needed(in) {
			d.lastRead[in.a], d.lastRead[in.b] = max(d.lastRead[in.a], i), max(d.lastRead[in.b], i)
		}
	}

	d.moved = d.moved[:0]
	for slot := range g.Slots {
		d.moved = append(d.moved, slot)
	}
	all := g.instructions
	g.instructions, g.Slots = all[:0], g.inputs()
	for i, in := range all {
		if !needed(&in) {
			continue
		}
		for _, slot := range slices.Compact([]int{in.a, in.b}) {
			if slot >= g.inputs() && d.lastRead[slot] == i {
				d.free = append(d.free, d.moved[slot])
			}
		}
		if in.a, in.b = d.moved[in.a], d.moved[in.b]; in.operation != innerOf {
			d.moved[in.to] = d.takeSlot()
			in.to = d.moved[in.to]
		}
		g.instructions, g.Cycles = append(g.instructions, in), g.Cycles+in.cycles()
	}
	for i := range g.Slopes {
		g.Slopes[i].Slot = d.moved[g.Slopes[i].Slot]
	}
	return g
}

func (d *Deriver) takeSlot() (slot int) {
	if last := len(d.free) - 1; last >= 0 {
		slot, d.free = d.free[last], d.free[:last]
		return slot
	}
	d.gradient.Slots++
	return d.gradient.Slots - 1
}

func (e *expression) cycles() float64 {
	switch t := &tune.Active.Cycles; e.operation {
	case curveOf:
		return e.curve.cycles()
	case logOf:
		return t.Log
	case quotientOf:
		return t.Root
	default:
		return t.Arithmetic
	}
}
