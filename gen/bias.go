package main

import "github.com/simdkern/simdkern/gen/simd"

var biasRoutines = simd.Group{Name: "bias", Routines: []simd.Routine{
	overLines("BiasLines(block, biases perLine, dst [m][n]T)", biasLines),
}}

func biasLines(f *simd.Func, b block) {
	biases, dst := f.Array("biases"), f.Array("dst")
	b.lines(func(l simd.Line) {
		bias := l.Get(biases)
		l.Each(func(at simd.Step) { at.Store(dst, f.Add(at.Load(b.src), bias)) })
	})
}
