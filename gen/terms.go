package main

import "github.com/simdkern/simdkern/gen/simd"

// A term is what one feature of a pair of points adds to their measure.
type term struct {
	name     string
	weighted bool
	spare    int // registers it needs beside its operands
	add      func(f *simd.Func, sum, x, y, weight simd.Vec)
}

var (
	product = term{name: "product", add: func(f *simd.Func, sum, x, y, _ simd.Vec) {
		f.AddProduct(sum, x, y)
	}}
	squaredDifference = term{name: "squared difference", spare: 1, add: func(f *simd.Func, sum, x, y, _ simd.Vec) {
		d := f.Sub(x, y)
		f.AddProduct(sum, d, d)
	}}
	// The weight comes after the subtraction, which is exact for close points.
	scaledDifference = term{name: "scaled squared difference", weighted: true, spare: 2, add: func(f *simd.Func, sum, x, y, weight simd.Vec) {
		d := f.Mul(f.Sub(x, y), weight)
		f.AddProduct(sum, d, d)
	}}
	// An FMA costs no more than an addition, so this one always has weights.
	absoluteDifference = term{name: "absolute difference", weighted: true, spare: 3, add: func(f *simd.Func, sum, x, y, weight simd.Vec) {
		f.AddProduct(sum, f.AbsDiff(x, y), weight)
	}}
)

// eachTerm emits body for each value of the parameter term.
func eachTerm(f *simd.Func, body func(t term)) {
	terms := []term{product, squaredDifference, scaledDifference, absoluteDifference} // in the order of purego's constants
	f.Switch(f.Arg("term").Load(), len(terms), func(i int) { body(terms[i]) })
}
