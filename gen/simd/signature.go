package simd

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

// A signature is a routine's declaration, taken apart.
type signature struct {
	name    string
	params  []param
	results []string // their Go types
}

// A param is one of the routine's parameters. An array's sizes are Go expressions.
type param struct {
	name       string
	kind       kind
	elem       string // the type of the value, or of an array's elements
	rows, cols string
}

type kind int

const (
	scalar  kind = iota
	slice        // []E, or [cols]E for one of at least that length
	matrix       // [rows][cols]E, a Strided[E]
	rowList      // [rows]*[cols]E, a [][]E
	errand       // *Errand[T]
)

func parseSignature(text string) signature {
	name, rest, _ := strings.Cut(text, "(")
	expression, err := parser.ParseExpr("func(" + rest)
	if err != nil {
		panic(fmt.Sprintf("the signature of %s: %v", name, err))
	}
	s, function := signature{name: name}, expression.(*ast.FuncType)
	for _, field := range function.Params.List {
		for _, ident := range field.Names {
			s.params = append(s.params, parseParam(ident.Name, field.Type))
		}
	}
	if function.Results != nil {
		for _, field := range function.Results.List {
			s.results = append(s.results, types.ExprString(field.Type))
		}
	}
	return s
}

func parseParam(name string, typ ast.Expr) param {
	outer, isArray := typ.(*ast.ArrayType)
	switch text := types.ExprString(typ); {
	case text == "*Errand[T]":
		return param{name: name, kind: errand, elem: text}
	case !isArray:
		return param{name: name, kind: scalar, elem: text}
	case outer.Len == nil:
		return param{name: name, kind: slice, elem: types.ExprString(outer.Elt), cols: "0"}
	}
	p, row := param{name: name, kind: matrix, rows: types.ExprString(outer.Len)}, outer.Elt
	if pointer, ok := row.(*ast.StarExpr); ok {
		p.kind, row = rowList, pointer.X
	}
	inner, ok := row.(*ast.ArrayType)
	if !ok {
		return param{name: name, kind: slice, elem: types.ExprString(row), cols: p.rows}
	}
	p.elem, p.cols = types.ExprString(inner.Elt), types.ExprString(inner.Len)
	return p
}

func (p param) goType() string {
	return fmt.Sprintf([...]string{scalar: "%s", slice: "[]%s", matrix: "Strided[%s]", rowList: "[][]%s", errand: "%s"}[p.kind], p.elem)
}

var typeParameter = regexp.MustCompile(`\bT\b`)

// generic reports whether the routine comes in both precisions. One without parameters does, for uniformity.
func (s signature) generic() bool {
	return len(s.params) == 0 || slices.ContainsFunc(s.params, func(p param) bool { return typeParameter.MatchString(p.elem) })
}
