package main

import (
	"maps"
	"slices"

	"github.com/simdkern/simdkern/kern"
)

// An operation is a public function, or a pair of allocating and Into forms.
type operation struct {
	family *family
	build  map[string]func(workload) *job // by precision
}

// A family is the operations that share their sizes and options.
type family struct {
	sizes      []string
	allocating bool     // there are allocating forms
	options    []string // what else the sweep varies
	grid       [][]int  // the values that it gives each size
	typical    [][]int  // the shapes at which it tries the options
}

var (
	counts   = []int{1, 7, 33, 100, 1024, 10_001, 1_000_000}
	features = []int{1, 3, 17, 64, 257, 4096}
	lengths  = []int{1, 3, 8, 10, 17, 33, 100, 257, 1024, 4096, 50_257, 1_000_000}
	orders   = []int{1, 3, 7, 16, 33, 64, 97, 256, 513, 1024, 4096}

	nkp         = []string{"n", "k", "p"}
	pairShapes  = [][]int{{1000, 1000, 3}, {1000, 1000, 64}, {1, 20_000, 64}, {50_000, 10, 8}}
	pairOptions = slices.Concat(dataOptions, layoutOptions, pointsOptions, gramOptions, []string{"expanded", "direct"})

	vectorFamily = &family{[]string{"n"}, false, []string{"unaligned", "underflow"}, [][]int{lengths}, [][]int{{1000}, {100_000}}}
	rowFamily    = &family{[]string{"n", "k"}, true, append([]string{"duplicated", "underflow"}, layoutOptions...),
		[][]int{counts, lengths}, [][]int{{500, 1000}, {20_000, 10}}}
	pairFamily    = &family{nkp, true, pairOptions, [][]int{counts, counts, features}, pairShapes}
	kernelFamily  = &family{nkp, true, dataOptions, nil, pairShapes} // these differ from rbf only in the formula
	productFamily = &family{nkp, false, layoutOptions, [][]int{counts, counts, features}, [][]int{{256, 256, 256}, {1000, 1000, 16}}}
	blasFamily    = &family{[]string{"n", "k"}, false, layoutOptions, [][]int{orders, orders}, [][]int{{256, 256}}}
	squareFamily  = &family{[]string{"n"}, false, layoutOptions, [][]int{orders}, [][]int{{256}}}
	solverFamily  = &family{[]string{"n"}, false, nil, [][]int{{3, 16, 33, 100, 257}}, nil}
	nystromFamily = &family{nkp, true, pointsOptions[:3], [][]int{{7, 100, 1025, 10_001}, {1, 7, 100, 257}, {3, 64}}, [][]int{{2000, 100, 32}}}
)

// A catalogue describes operations in one precision, by family and name.
type (
	catalogue[T kern.Float]    map[*family]descriptions[T]
	descriptions[T kern.Float] map[string]func(*stage[T])
)

func catalogueOf[T kern.Float]() catalogue[T] {
	return catalogue[T]{
		vectorFamily:    vectorOperations[T](),
		rowFamily:       rowOperations[T](),
		pairFamily:      pairOperations[T](),
		kernelFamily:    kernelOperations[T](),
		productFamily:   productOperations[T](),
		blasFamily:      blasOperations[T](),
		squareFamily:    squareOperations[T](),
		nystromFamily:   nystromOperations[T](),
		treeFamily:      treeOperations[T](),
		embeddingFamily: embeddingOperations[T](),
		gradientFamily:  gradientOperations[T](),
	}
}

var operations = func() map[string]operation {
	all := map[string]operation{}
	register(all, "f64", catalogueOf[float64]())
	register(all, "f32", catalogueOf[float32]())
	register(all, "f64", catalogue[float64]{solverFamily: solverOperations, processFamily: {"likelihood": likelihood}})
	register(all, "f64", lapackOperations)
	return all
}()

func register[T kern.Float](all map[string]operation, precision string, c catalogue[T]) {
	for f, described := range c {
		for name, describe := range described {
			if all[name].family != f {
				all[name] = operation{f, map[string]func(workload) *job{}}
			}
			all[name].build[precision] = staged(describe)
		}
	}
}

func operationNames() []string { return slices.Sorted(maps.Keys(operations)) }

// functionFlops is what the limit allows for one exp, log, tanh, root or power.
const functionFlops = 16
