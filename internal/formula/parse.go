package formula

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/scanner"
	"unicode"
)

// These limits are part of the stored form: they may rise, and never fall.
const (
	maxText    = 16 << 20
	maxNesting = 1000
)

var (
	errTooLong = fmt.Errorf("the text is too long: the limit is %d MB", maxText>>20)
	errTooDeep = fmt.Errorf("the kernel is nested too deep: the limit is %d", maxNesting)
)

// families are those that a text can name.
var families = []*Family{
	ConstantFamily, CosineFamily, DistFamily, ExponentiatedFamily, GammaExponentialFamily, GammaRationalQuadraticFamily,
	LaplacianFamily, LaplacianL1Family, LinearFamily, LogFamily, ManhattanFamily, MaternFamily, PeriodicFamily,
	PolynomialFamily, PowerFamily, RBFFamily, RationalQuadraticFamily, SigmoidFamily, SqDistFamily,
}

// Parse returns the formula that a text describes. docs/storing.md has the grammar.
func Parse(text []byte) (Formula, error) {
	if len(text) > maxText {
		return Formula{}, errTooLong
	}
	// A tree is many times the size of its text, so the text is checked to its end before one is built.
	if _, err := (&parser{text: text}).whole(); err != nil {
		return Formula{}, err
	}
	return (&parser{text: text, builds: true}).whole()
}

// A parser reads a text once. After the first error it sees only the end of the text.
type parser struct {
	text    []byte
	builds  bool
	scanner scanner.Scanner
	token   rune
	err     error
}

func (p *parser) whole() (Formula, error) {
	p.scanner.Init(bytes.NewReader(p.text))
	p.scanner.Mode = scanner.ScanIdents
	p.scanner.IsIdentRune = p.inWord
	p.scanner.Error = func(*scanner.Scanner, string) {} // a bad character is refused where it stands
	if p.next(); p.token == scanner.EOF {
		return Formula{}, errors.New("the text is empty; want a kernel such as RBF(0.5)")
	}
	f := p.kernel(0)
	if p.token != scanner.EOF {
		p.unexpected("a call such as .Plus(…), or the end of the text")
	}
	return f, p.err
}

// kernel reads a constructor and the chain of calls on it.
func (p *parser) kernel(nesting int) Formula {
	if nesting > maxNesting {
		p.fail(p.scanner.Position, errTooDeep)
	}
	f := p.leaf()
	for p.accept('.') {
		f = p.call(f, nesting)
	}
	return f
}

func (p *parser) leaf() (f Formula) {
	at := p.scanner.Position
	i := slices.IndexFunc(families, func(family *Family) bool { return p.sees(family.Name) })
	if i < 0 {
		names := make([]string, len(families))
		for i, family := range families {
			names[i] = family.Name
		}
		p.unknown("one of the kernels", names)
		return f
	}
	p.next()
	family, args, count := families[i], [3]float64{}, 0
	p.list('(', ')', func(x float64) {
		if count++; count <= len(family.params) {
			args[count-1] = x
			p.failIn(at, family.Name, family.params[count-1].check(x))
		}
	})
	if count != len(family.params) {
		names := make([]string, len(family.params))
		for i, param := range family.params {
			names[i] = param.name
		}
		p.fail(at, fmt.Errorf("%s(%s) has the wrong number of arguments: got %d, want %d", family.Name, strings.Join(names, ", "), count, len(names)))
	}
	return p.build(at, family.Name, func() (Formula, error) { return New(family, args) })
}

func (p *parser) call(f Formula, nesting int) Formula {
	at, storable := p.scanner.Position, opNames[:mapped]
	i := slices.IndexFunc(storable, p.sees)
	if i < 0 {
		p.unknown("one of the methods", storable)
		return f
	}
	p.next()
	p.expect('(')
	var apply func() (Formula, error)
	switch op(i) {
	case plus:
		g := p.kernel(nesting + 1)
		apply = func() (Formula, error) { return f.Plus(g) }
	case times:
		g := p.kernel(nesting + 1)
		apply = func() (Formula, error) { return f.Times(g) }
	case scaled:
		c := p.number()
		p.failIn(at, opNames[i], param{name: "c"}.check(c))
		apply = func() (Formula, error) { return f.Scaled(c) }
	default:
		var scales []float64
		p.list('{', '}', func(scale float64) {
			if p.failIn(at, opNames[i], param{"a scale", length}.check(scale)); p.builds {
				scales = append(scales, scale)
			}
		})
		apply = func() (Formula, error) { return f.WithLengthScales(scales) }
	}
	p.expect(')')
	return p.build(at, opNames[i], apply)
}

// build makes the formula for a call that has been read, if this pass builds.
func (p *parser) build(at scanner.Position, name string, construct func() (Formula, error)) Formula {
	if !p.builds || p.err != nil {
		return Formula{}
	}
	f, err := construct()
	p.failIn(at, name, err)
	return f
}

// list reads numbers between brackets, with commas between them.
func (p *parser) list(opening, closing rune, take func(float64)) {
	if p.expect(opening); p.accept(closing) {
		return
	}
	for more := true; more; more = p.accept(',') {
		take(p.number())
	}
	if !p.accept(closing) {
		p.unexpected(fmt.Sprintf(`"," or "%c"`, closing))
	}
}

func (p *parser) number() float64 {
	x, err := strconv.ParseFloat(string(p.word()), 64)
	if err != nil {
		p.unexpected("a number that a float64 can hold")
	}
	p.next()
	return x
}

// inWord makes one token of a name or a number. The scanner would hold an endless one in memory, so there is a limit.
func (p *parser) inWord(c rune, i int) bool {
	const longest = 2048 // more than the exact decimal form of any float64
	return i < longest && (unicode.IsLetter(c) || unicode.IsDigit(c) || c == '+' || c == '-' || c == '.' && p.token != ')')
}

func (p *parser) next() {
	if p.err == nil {
		p.token = p.scanner.Scan()
	}
}

// word returns the text of the token, without the copy that TokenText would make.
func (p *parser) word() []byte {
	if p.token == scanner.EOF {
		return nil
	}
	return p.text[p.scanner.Offset:p.scanner.Pos().Offset]
}

func (p *parser) sees(name string) bool { return string(p.word()) == name }

func (p *parser) accept(token rune) bool {
	found := p.token == token
	if found {
		p.next()
	}
	return found
}

func (p *parser) expect(token rune) {
	if !p.accept(token) {
		p.unexpected(fmt.Sprintf(`"%c"`, token))
	}
}

// unknown refuses a token where one of some names should stand.
func (p *parser) unknown(what string, names []string) {
	if slices.ContainsFunc(opNames[mapped:], p.sees) {
		p.fail(p.scanner.Position, errCallback)
	}
	p.unexpected(what + " " + strings.Join(names, ", "))
}

func (p *parser) unexpected(want string) {
	const shown = 40
	got := "the text ends too soon"
	if word := p.word(); word != nil {
		got = fmt.Sprintf("unexpected %q", word[:min(len(word), shown)])
	}
	p.fail(p.scanner.Position, fmt.Errorf("%s; want %s", got, want))
}

// failIn is fail for the error of a call, if it has one.
func (p *parser) failIn(at scanner.Position, name string, err error) {
	if err != nil {
		p.fail(at, fmt.Errorf("%s: %w", name, err))
	}
}

func (p *parser) fail(at scanner.Position, err error) {
	if p.err == nil {
		p.token, p.err = scanner.EOF, fmt.Errorf("line %d, column %d: %w", at.Line, at.Column, err)
	}
}
