package formula

import (
	"errors"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/precision"
	"github.com/simdkern/simdkern/internal/scratch"
)

// A Variable is what a formula is differentiated by.
type Variable int

// The variables.
const (
	ByParams Variable = iota
	ByPoint           // the first of the pair
)

// A Gradient is the chain rule for a formula, as far as the measures of its
// [Program]. What the features add to those is left to the caller. It is not to be changed.
//
// Its instructions read and write slots, each a block of values. They only read
// the first ones: the measures, the pairs' weights, and a block of ones.
type Gradient struct {
	By       Variable
	Measures []Measure
	Slopes   []Slope
	Slots    int
	Cycles   float64 // of the instructions, for 64 bytes of values

	instructions []instruction
	guards       []guard
}

// A Slope is the derivative by one measure: Factor times a slot. That includes the weights only if it is [ByParams].
type Slope struct {
	Measure, Slot int
	Factor        Wide
	scales        *scope
}

// A scope is one call of WithLengthScales, within any others.
type scope struct {
	*nestedScales
	own   []float64
	first int // the position of its scales among the Params
	outer *scope
}

// AddToScales adds to a gradient what follows from a derivative by the logarithm of the measure's scale for one feature.
func (s *Slope) AddToScales(gradient []float64, feature int, derivative float64) {
	for in := s.scales; in != nil; in = in.outer {
		gradient[in.first+feature] += derivative / in.own[feature]
	}
}

// An expression is an operation on one or two slots.
type expression struct {
	operation operation
	a, b      int
	curve     Curve
}

type operation int

const (
	curveOf    operation = iota // a
	logOf                       // a
	sumOf                       // a + b
	productOf                   // a·b
	quotientOf                  // a/b
	maskedBy                    // a, but 0 where b is 0
	innerOf                     // adds factor·Σ a·b to a parameter's derivative
)

type instruction struct {
	expression
	to     int // a slot or, for innerOf, a parameter
	factor Wide
}

// A guard says that a measure must stay where a curve of it is right.
type guard struct {
	measure int
	curve   Curve
}

// WeightSlot is the slot of the pairs' weights.
func (g *Gradient) WeightSlot() int { return len(g.Measures) }

func (g *Gradient) onesSlot() int { return len(g.Measures) + 1 }

func (g *Gradient) inputs() int { return len(g.Measures) + 2 }

// Owns reports whether a slope's slot may be overwritten, once the slopes before it have been read.
func (g *Gradient) Owns(slope int) bool {
	return slope == len(g.Slopes)-1 && g.Slopes[slope].Slot >= g.inputs()
}

// Differentiable returns an error if the formula has no gradient.
func (f *Formula) Differentiable() error {
	if f.node != nil && f.Program(nil).CallsBack() {
		return errors.New("the kernel has a Map or a Func, whose derivative is not known")
	}
	return nil
}

// Ranges is [Program.Ranges] for the gradient. Even a term that has all but
// stopped changing has a direction, so every distance is checked.
func (g *Gradient) Ranges(ranges []Range, limits precision.Limits, features int) {
	for i := range ranges {
		ranges[i] = g.Measures[i].ownRange(limits, features)
	}
	for i := range g.guards {
		ranges[g.guards[i].measure].narrow(&g.guards[i].curve, limits)
	}
	findTame(ranges, g.Measures, limits, features)
}

// Differentiate fills the slots that follow the measures and the weights, with memory from
// the arena, and adds to the derivatives by the parameters. Those by length scales are not among them.
func (p *Pass[T]) Differentiate(g *Gradient, slots []asm.Strided[T], params []float64) {
	slots[g.onesSlot()] = asm.Strided[T]{Data: scratch.Filled[T](p.Arena, p.N, 1)}
	for i := g.inputs(); i < g.Slots; i++ {
		slots[i] = p.NewBlock()
	}
	for i := range g.instructions {
		in := &g.instructions[i]
		a, b := slots[in.a], slots[in.b]
		if in.operation == innerOf {
			m, n := p.shape(a, a, b)
			params[in.to] += Widen(float64(asm.Inner(a, b, m, n))).Times(in.factor).Float()
			continue
		}
		to := slots[in.to]
		switch m, n := p.shape(to, a, b); in.operation {
		case curveOf:
			p.curve(&in.curve, to, to, a, false)
		case logOf:
			asm.Log(to, a, m, n, false)
		case sumOf:
			asm.Add(to, a, b, m, n, false)
		case productOf:
			asm.Mul(to, a, b, m, n, false)
		case quotientOf:
			asm.Div(to, a, b, m, n, false)
		default:
			asm.Mask(to, a, b, m, n, false)
		}
	}
}

// NewBlock returns room for values. Its rows have no padding, so that a map can take them as one.
func (p *Pass[T]) NewBlock() asm.Strided[T] {
	return asm.Strided[T]{Data: scratch.Take[T](p.Arena, p.M*p.N), Stride: p.N}
}
