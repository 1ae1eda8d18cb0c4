package formula

import (
	"fmt"
	"slices"
)

var opNames = [...]string{plus: "Plus", times: "Times", scaled: "Scaled", withLengthScales: "WithLengthScales", mapped: "Map", function: "Func"}

// String returns the expression that makes the formula, such as "RBF(0.5).Plus(Linear())".
func (f *Formula) String() string {
	if !f.Defined() {
		return "Kernel{}"
	}
	return string(f.appendText(nil))
}

// chain returns the leaf that a chain of calls starts from, and the calls, the last first.
func (f *Formula) chain() (leaf *Formula, calls []*Formula) {
	for ; f.node != nil && f.node.op != function; f = &f.node.left {
		calls = append(calls, f)
	}
	return f, calls
}

func (f *Formula) appendText(text []byte) []byte {
	leaf, calls := f.chain()
	if leaf.node != nil {
		text = append(text, "Func(…)"...)
	} else {
		text = append(text, leaf.family.Name+"("...)
		text = append(appendNumbers(text, leaf.args[:len(leaf.family.params)]), ')')
	}
	for _, call := range slices.Backward(calls) {
		n := call.node
		switch text = append(text, "."+opNames[n.op]+"("...); n.op {
		case plus, times:
			text = n.right.appendText(text)
		case scaled:
			text = appendNumbers(text, n.numbers)
		case withLengthScales:
			text = append(appendNumbers(append(text, '{'), n.numbers), '}')
		default:
			text = append(text, "…"...)
		}
		text = append(text, ')')
	}
	return text
}

func appendNumbers(text []byte, numbers []float64) []byte {
	for i, x := range numbers {
		if i > 0 {
			text = append(text, ", "...)
		}
		text = fmt.Append(text, x)
	}
	return text
}
