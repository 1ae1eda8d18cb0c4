package main

import (
	"strings"

	"github.com/simdkern/simdkern/gen/simd"
)

// poleRoutines evaluate the secular equation of divide and conquer.
var poleRoutines = simd.Group{Name: "poles", Routines: []simd.Routine{
	overPoles("PoleSums(poles []float64, weights perPole, origin, offset float64, squared bool) (float64, float64)", poleSums),
	overPoles("PoleQuotients(dst perPole, poles []float64, weights perPole, origin, offset float64, squared bool) float64", poleQuotients),
	overPoles("PoleRatios(poles []float64, origins, offsets perPole, from float64, squared bool) float64", poleRatios),
}}

// A poleLoop runs along the poles.
type poleLoop struct {
	*simd.Func
	poles   simd.Array
	n       simd.Arg
	squared bool
}

// overPoles is a routine in whose signature perPole stands for a slice that has a number for each pole.
func overPoles(signature string, body func(poleLoop)) simd.Routine {
	return simd.Routine{Signature: strings.ReplaceAll(signature, "perPole", "[len(poles)]float64"), Accumulator: 64, Body: func(f *simd.Func) {
		poles := f.Array("poles").Pin()
		n := f.Len(poles)
		either(f, f.Arg("squared"), func(squared bool) { body(poleLoop{f, poles, n, squared}) })
	}}
}

// each takes one register at a time, since the divider sets the pace.
func (p poleLoop) each(body func(at simd.Lanes)) { p.ForEachBy(1, p.n, body) }

// gap returns a−b, or a²−b².
func (p poleLoop) gap(a, b simd.Vec) simd.Vec {
	if p.squared {
		return p.Mul(p.Sub(a, b), p.Add(a, b))
	}
	return p.Sub(a, b)
}

// orOne sets the lanes past the last pole to 1, which is safe to divide and to multiply by.
func (p poleLoop) orOne(at simd.Lanes, v simd.Vec) simd.Vec {
	if !at.IsPart() {
		return v
	}
	one := p.Const(1)
	return p.Select(at.Within(p.Equal(one, one)), v, one)
}

// eachDistance runs body with the distances of the poles from the point that the parameters give.
func (p poleLoop) eachDistance(body func(at simd.Lanes, weight, distance simd.Vec)) {
	weights, origin, offset := p.Array("weights").Pin(), p.Splat("origin"), p.Splat("offset")
	p.each(func(at simd.Lanes) {
		body(at, at.Load(weights), p.orOne(at, p.Sub(p.gap(at.Load(p.poles), origin), offset)))
	})
}

func poleSums(p poleLoop) {
	sum, slope, one := p.Zeros(1), p.Zeros(1), p.Const(1)
	p.eachDistance(func(_ simd.Lanes, weight, distance simd.Vec) {
		inverse := p.Div(one, distance)
		term := p.Mul(weight, inverse)
		p.Set(sum, p.Add(sum, term))
		p.AddProduct(slope, term, inverse)
	})
	p.Return(p.Fold(sum, p.Add), p.Fold(slope, p.Add))
}

func poleQuotients(p poleLoop) {
	dst, squares := p.Array("dst").Pin(), p.Zeros(1)
	p.eachDistance(func(at simd.Lanes, weight, distance simd.Vec) {
		quotient := p.Div(weight, distance)
		at.Store(dst, quotient)
		p.AddProduct(squares, quotient, quotient)
	})
	p.Return(p.Fold(squares, p.Add))
}

func poleRatios(p poleLoop) {
	origins, offsets, from, product := p.Array("origins").Pin(), p.Array("offsets").Pin(), p.Splat("from"), p.Var(1, p.Const(1))
	p.each(func(at simd.Lanes) {
		ratio := p.Div(p.Add(p.gap(at.Load(origins), from), at.Load(offsets)), p.gap(at.Load(p.poles), from))
		p.Set(product, p.Mul(product, p.orOne(at, ratio)))
	})
	p.Return(p.Fold(product, p.Mul))
}
