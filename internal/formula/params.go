package formula

import (
	"fmt"
	"slices"
)

// fitted reports whether an argument is among the Params.
func (p param) fitted() bool { return p != nu && p != degree }

// Params returns the numbers that can be fitted, in the order of the text.
func (f *Formula) Params() []float64 { return f.appendParams(make([]float64, 0, f.ParamCount())) }

// ParamCount is the length of Params.
func (f *Formula) ParamCount() (count int) {
	if f.node != nil {
		return f.node.params
	}
	for _, p := range f.arguments() {
		if p.fitted() {
			count++
		}
	}
	return count
}

// arguments describes those of a member of a family. Other formulas have none.
func (f *Formula) arguments() []param {
	if f.family == nil {
		return nil
	}
	return f.family.params
}

func (f *Formula) appendParams(params []float64) []float64 {
	leaf, calls := f.chain()
	for i, p := range leaf.arguments() {
		if p.fitted() {
			params = append(params, leaf.args[i])
		}
	}
	for _, call := range slices.Backward(calls) {
		params = call.node.right.appendParams(append(params, call.node.numbers...))
	}
	return params
}

// WithParams returns the same expression with other Params.
func (f *Formula) WithParams(params []float64) (Formula, error) {
	if err := f.required("receiver"); err != nil {
		return Formula{}, err
	}
	if len(params) != f.ParamCount() {
		return Formula{}, fmt.Errorf("params has length %d, want %d", len(params), f.ParamCount())
	}
	return f.rebuilt(params, 0)
}

// rebuilt is WithParams for an operand whose parameters start at some position.
func (f *Formula) rebuilt(params []float64, at int) (made Formula, err error) {
	leaf, calls := f.chain()
	if made = *leaf; leaf.family != nil {
		args := leaf.args
		for i, p := range leaf.arguments() {
			if !p.fitted() {
				continue
			}
			if err := p.check(params[at]); err != nil {
				return Formula{}, fmt.Errorf("params[%d]: %s: %w", at, leaf.family.Name, err)
			}
			args[i], at = params[at], at+1
		}
		if made, err = New(leaf.family, args); err != nil {
			return Formula{}, err
		}
	}
	for _, call := range slices.Backward(calls) {
		n, right := call.node, Formula{}
		own := params[at:][:n.params-n.left.ParamCount()]
		if n.right.Defined() {
			if right, err = n.right.rebuilt(params, at); err != nil {
				return Formula{}, err
			}
		}
		switch n.op {
		case plus:
			made, err = made.Plus(right)
		case times:
			made, err = made.Times(right)
		case scaled:
			made, err = made.Scaled(own[0])
		case withLengthScales:
			made, err = made.WithLengthScales(own)
		default:
			made, err = made.Map(n.mapper, call.traits)
		}
		if err != nil {
			return Formula{}, fmt.Errorf("%s: %s: %w", positions(at, len(own)), opNames[n.op], err)
		}
		at += len(own)
	}
	return made, nil
}

func positions(first, count int) string {
	if count == 1 {
		return fmt.Sprintf("params[%d]", first)
	}
	return fmt.Sprintf("params[%d:%d]", first, first+count)
}
