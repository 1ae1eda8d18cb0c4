package formula

import (
	"errors"
	"slices"
	"strconv"
)

var opNames = [...]string{plus: "Plus", times: "Times", scaled: "Scaled", withLengthScales: "WithLengthScales", mapped: "Map", function: "Func"}

var errCallback = errors.New("a kernel with a Func or a Map in it has no stored form, since a Go function cannot be stored")

// String returns the expression that makes the formula, such as "RBF(0.5).Plus(Linear())".
func (f *Formula) String() string {
	if !f.Defined() {
		return "Kernel{}"
	}
	var p printer
	p.kernel(f, 0)
	return string(p.text)
}

// Text is String with an error for a formula that [Parse] could not read back.
func (f *Formula) Text() ([]byte, error) {
	if err := f.required("receiver"); err != nil {
		return nil, err
	}
	p := printer{strict: true}
	if p.kernel(f, 0); p.err != nil {
		return nil, p.err
	}
	return p.text, nil
}

// chain returns the leaf that a chain of calls starts from, and the calls, the last first.
func (f *Formula) chain() (leaf *Formula, calls []*Formula) {
	for ; f.node != nil && f.node.op != function; f = &f.node.left {
		calls = append(calls, f)
	}
	return f, calls
}

// A printer writes a formula. A strict one stops at the first thing that could
// not be read back, since a small formula that shares its terms can have a vast text.
type printer struct {
	text   []byte
	strict bool
	err    error
}

func (p *printer) kernel(f *Formula, nesting int) {
	if nesting > maxNesting {
		p.refuse(errTooDeep)
	}
	leaf, calls := f.chain()
	if leaf.node != nil {
		p.refuse(errCallback)
		p.write("Func(…)")
	} else {
		p.write(leaf.family.Name)
		p.list("(", leaf.args[:len(leaf.family.params)], ")")
	}
	for _, call := range slices.Backward(calls) {
		if p.err != nil {
			return
		}
		n := call.node
		switch p.write("." + opNames[n.op] + "("); n.op {
		case plus, times:
			p.kernel(&n.right, nesting+1)
		case scaled:
			p.list("", n.numbers, "")
		case withLengthScales:
			p.list("{", n.numbers, "}")
		default:
			p.refuse(errCallback)
			p.write("…")
		}
		p.write(")")
	}
}

func (p *printer) list(opening string, numbers []float64, closing string) {
	p.write(opening)
	for i := 0; i < len(numbers) && p.err == nil; i++ {
		if i > 0 {
			p.write(", ")
		}
		p.text = strconv.AppendFloat(p.text, numbers[i], 'g', -1, 64)
	}
	p.write(closing)
}

func (p *printer) write(s string) {
	if p.text = append(p.text, s...); len(p.text) > maxText {
		p.refuse(errTooLong)
	}
}

func (p *printer) refuse(err error) {
	if p.strict && p.err == nil {
		p.err = err
	}
}
