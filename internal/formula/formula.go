// Package formula is a kernel as an expression tree of the user's own
// parameters. Its text, its properties, the maps that compute it and the
// thresholds that searches put on it all follow from the tree.
package formula

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"
)

// A Formula is an immutable tree. A leaf lives in the value itself, so that making one allocates nothing.
type Formula struct {
	family *Family
	args   [3]float64
	curve  Curve

	node   *node // replaces the three above
	traits Traits
}

// A node applies an operation to one or two formulas, which it shares with any others that hold them.
type node struct {
	op          op
	left, right Formula
	numbers     []float64 // Scaled's factor, or the length scales
	mapper      func(values []float64)
	function    func(x, y []float64) float64

	size   int         // leaves and nodes in the tree
	params int         // how many Params it has
	depth  int         // values that are alive at once while the tree is evaluated
	scales *scaleRange // nil for a tree without length scales

	compile sync.Once
	program Program

	gradients [2]struct { // for each Variable
		sync.Once
		*Gradient
	}
}

type op int

const (
	plus op = iota
	times
	scaled
	withLengthScales
	mapped
	function // has no operands
)

// A scaleRange holds, for each feature, the least and the greatest product of
// nested length scales over a tree's leaves. With it, no operation needs to walk the tree.
type scaleRange struct {
	least, greatest []float64
	partial         bool // some leaves have no scales, and so a product of 1
}

// maxSize bounds a tree that holds the same formula many times, and so is far larger than the memory that it takes.
const maxSize = 1 << 24

// New returns a member of a family.
func New(family *Family, args [3]float64) (Formula, error) {
	for i, p := range family.params {
		if err := p.check(args[i]); err != nil {
			return Formula{}, err
		}
	}
	curve, traits := family.define(args[0], args[1], args[2])
	return Formula{family: family, args: args, curve: curve, traits: traits}, nil
}

var errNilFunc = errors.New("f is nil")

// OfFunc returns the formula that calls fn on each pair.
func OfFunc(fn func(x, y []float64) float64, promised Traits) (Formula, error) {
	if fn == nil {
		return Formula{}, errNilFunc
	}
	return Formula{node: &node{op: function, function: fn, size: 1, depth: 1}, traits: promised}, nil
}

// Defined is false for the zero value.
func (f *Formula) Defined() bool { return f.family != nil || f.node != nil }

// Has reports whether the formula has all of some traits.
func (f *Formula) Has(all Traits) bool { return f.traits.has(all) }

// Features returns the number of length scales, or 0 for a formula that suits any points.
func (f *Formula) Features() int {
	if _, _, scales := f.measurements(); scales != nil {
		return len(scales.least)
	}
	return 0
}

func (f *Formula) measurements() (size, depth int, scales *scaleRange) {
	if f.node == nil {
		return 1, 1, nil
	}
	return f.node.size, f.node.depth, f.node.scales
}

// Plus returns f + g.
func (f Formula) Plus(g Formula) (Formula, error) { return f.join(plus, g, f.traits&g.traits) }

// Times returns f·g.
func (f Formula) Times(g Formula) (Formula, error) { return f.join(times, g, f.traits.times(g.traits)) }

// Scaled returns c·f.
func (f Formula) Scaled(c float64) (Formula, error) {
	return f.wrap(&node{op: scaled, numbers: []float64{c}}, f.traits.times(constant(c)), param{name: "c"}.check(c))
}

// Map returns the formula that has fn change runs of f's values in place.
func (f Formula) Map(fn func(values []float64), promised Traits) (Formula, error) {
	if fn == nil {
		return f.wrap(nil, 0, errNilFunc)
	}
	return f.wrap(&node{op: mapped, mapper: fn}, promised, nil)
}

// WithLengthScales returns f of xᵢ/scales[i].
func (f Formula) WithLengthScales(scales []float64) (Formula, error) {
	own, err := f.nestedIn(scales)
	traits := f.traits
	if err == nil && !traits.has(flat) && slices.Min(scales) != slices.Max(scales) {
		traits &^= Isotropic &^ Stationary
	}
	return f.wrap(&node{op: withLengthScales, numbers: slices.Clone(scales), scales: own}, traits, err)
}

// nestedIn returns the range of f's length scales once they are multiplied by some more.
func (f *Formula) nestedIn(scales []float64) (*scaleRange, error) {
	if len(scales) == 0 {
		return nil, errors.New("scales is empty; it needs one length for each feature")
	}
	if err := cmp.Or(f.sameFeatures(len(scales)), checkLengths("scales", scales)); err != nil {
		return nil, err
	}
	products := &scaleRange{least: slices.Clone(scales), greatest: slices.Clone(scales)}
	if _, _, inner := f.measurements(); inner != nil {
		for i := range scales {
			least, greatest := inner.least[i], inner.greatest[i]
			if inner.partial {
				least, greatest = min(least, 1), max(greatest, 1)
			}
			products.least[i] *= least
			products.greatest[i] *= greatest
		}
	}
	const name = "the product of the nested scales"
	if err := checkLengths(name, products.least); err != nil {
		return nil, err
	}
	return products, checkLengths(name, products.greatest)
}

func checkLengths(name string, scales []float64) error {
	if i := slices.IndexFunc(scales, func(s float64) bool { return !(s > 0 && isFinite(s)) }); i >= 0 {
		return param{fmt.Sprintf("%s[%d]", name, i), length}.check(scales[i])
	}
	return nil
}

func (f *Formula) sameFeatures(count int) error {
	if own := f.Features(); own != 0 && count != 0 && own != count {
		return fmt.Errorf("the receiver has %d length scales and the argument has %d", own, count)
	}
	return nil
}

func (f *Formula) required(role string) error {
	if !f.Defined() {
		return fmt.Errorf("the %s is the zero Kernel; make one with a constructor such as kern.RBF", role)
	}
	return nil
}

// wrap makes f the first operand of a node, unless f is undefined or the other arguments had an error.
func (f Formula) wrap(n *node, traits Traits, err error) (Formula, error) {
	if err = cmp.Or(f.required("receiver"), err); err != nil {
		return Formula{}, err
	}
	size, depth, scales := f.measurements()
	n.left, n.size, n.depth, n.scales = f, n.size+size+1, max(n.depth, depth), cmp.Or(n.scales, scales)
	n.params = f.ParamCount() + len(n.numbers) + n.right.ParamCount()
	if n.size > maxSize {
		return Formula{}, fmt.Errorf("the kernel would have %d terms and operations, over the limit of %d", n.size, maxSize)
	}
	return Formula{node: n, traits: traits}, nil
}

func (f Formula) join(op op, g Formula, traits Traits) (Formula, error) {
	if err := cmp.Or(g.required("argument"), f.sameFeatures(g.Features())); err != nil {
		return f.wrap(nil, 0, err)
	}
	_, leftDepth, leftScales := f.measurements()
	size, depth, scales := g.measurements()
	if depth == leftDepth {
		depth++ // otherwise the deeper operand goes first, and the other fits beside its result
	}
	return f.wrap(&node{op: op, right: g, size: size, depth: depth, scales: union(leftScales, scales)}, traits, nil)
}

func union(a, b *scaleRange) *scaleRange {
	if a == nil && b == nil {
		return nil
	}
	if a == nil || b == nil {
		only := cmp.Or(a, b)
		return &scaleRange{only.least, only.greatest, true}
	}
	both := &scaleRange{slices.Clone(a.least), slices.Clone(a.greatest), a.partial || b.partial}
	for i := range both.least {
		both.least[i], both.greatest[i] = min(a.least[i], b.least[i]), max(a.greatest[i], b.greatest[i])
	}
	return both
}
