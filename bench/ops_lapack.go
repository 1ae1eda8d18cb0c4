package main

import (
	"math"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/gonum"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"

	"github.com/simdkern/simdkern/gonumx"
)

func usePlainGonum() {
	blas64.Use(plainBLAS)
	lapack64.Use(gonum.Implementation{})
}

// lapackOperations leave plain gonum out, since it takes up to a minute on their rows.
var lapackOperations = catalogue[float64]{
	{sizes: []string{"n"}, grid: solverFamily.grid}:                                      {"eigenvectors": eigenvectors, "choleskycond": choleskyCond},
	{sizes: []string{"n", "k"}, grid: [][]int{{3, 33, 257, 1025}, solverFamily.grid[0]}}: {"thinsvd": thinSVD},
}

func eigenvectors(s *stage[float64]) {
	var f mat.EigenSym
	a := definite(s)
	s.flops = 4 * math.Pow(float64(s.n), 3)
	factorizing(s, func() bool { return f.Factorize(a, true) }, func() []float64 { return magnitudes(f.VectorsTo) })
}

func thinSVD(s *stage[float64]) {
	var f mat.SVD
	a, short, long := gonumx.Dense(s.input(s.n, s.k)), float64(min(s.n, s.k)), float64(max(s.n, s.k))
	s.flops = (4*long + 4*short) * short * short
	factorizing(s, func() bool { return f.Factorize(a, mat.SVDThin) }, func() []float64 { return magnitudes(f.UTo) })
}

func choleskyCond(s *stage[float64]) {
	var f mat.Cholesky
	a := definite(s)
	s.flops = math.Pow(float64(s.n), 3) / 3
	factorizing(s, func() bool { return f.Factorize(a) }, func() []float64 { return []float64{f.Cond()} })
}

func factorizing(s *stage[float64], factorize func() bool, result func() []float64) {
	s.result = result
	s.run = func() {
		if gonumx.Use(); !factorize() {
			s.err = mat.ErrSingular
		}
	}
}

// definite returns an input that is symmetric and positive definite.
func definite(s *stage[float64]) *mat.SymDense {
	a := s.input(s.n, s.n)
	update(a, func(i, j int, v float64) float64 {
		if i == j {
			return v + 5 + 3*math.Sqrt(float64(s.n)) // The spectrum of the rest is within 2√n.
		}
		return a.At(min(i, j), max(i, j))
	})
	return gonumx.Sym(a)
}

// magnitudes samples vectors without their signs, which are arbitrary.
func magnitudes(extract func(*mat.Dense)) []float64 {
	var vectors mat.Dense
	extract(&vectors)
	picked := sample(gonumx.From(&vectors))
	for i, v := range picked {
		picked[i] = math.Abs(v)
	}
	return picked
}
