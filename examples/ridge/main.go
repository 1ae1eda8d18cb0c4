// Ridge classifies the handwritten digits by kernel ridge regression on one-hot targets.
package main

import (
	"errors"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/simdkern/simdkern/gonumx"
	"github.com/simdkern/simdkern/internal/digits"
	"github.com/simdkern/simdkern/kern"
)

func main() {
	gonumx.Use() // gonum's Cholesky now runs on simdkern too
	right, total, err := classify()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d of %d right\n", right, total)
}

// classify trains on the first digits and scores the rest.
func classify() (right, total int, err error) {
	const trained, classes, lambda = 1000, 10, 0.01
	pixels, labels := digits.Load[float64]()
	x := kern.View(digits.Count, digits.Features, pixels)
	train, test := x.Slice(0, trained, 0, x.Cols), x.Slice(trained, x.Rows, 0, x.Cols)

	targets := kern.New[float64](trained, classes)
	for i, label := range labels[:trained] {
		targets.Set(i, label, 1)
	}
	k := kern.RBF(0.001)
	weights, err := fit(k, train, targets, lambda)
	if err != nil {
		return 0, 0, err
	}

	scores := kern.Pairwise(k, test, train).Mul(weights) // stores no kernel matrix
	for i, guess := range kern.RowArgMax(nil, scores) {
		if guess == labels[trained+i] {
			right++
		}
	}
	return right, test.Rows, nil
}

// fit solves (K + λI)·weights = targets.
func fit(k kern.Kernel, x, targets kern.Matrix[float64], lambda float64) (kern.Matrix[float64], error) {
	gram := kern.Gram(k, x).Upper().Matrix() // gonum reads only this triangle
	for i := range gram.Rows {
		gram.Set(i, i, gram.At(i, i)+lambda)
	}
	var cholesky mat.Cholesky
	if !cholesky.Factorize(gonumx.Sym(gram)) {
		return kern.Matrix[float64]{}, errors.New("the matrix K + λI is not positive definite")
	}
	weights := kern.New[float64](targets.Dims())
	return weights, cholesky.SolveTo(gonumx.Dense(weights), gonumx.Dense(targets))
}
