package main

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"

	"github.com/simdkern/simdkern/kern"
)

// A formula makes a kernel from g = 1/p, which keeps its values in a useful range.
type formula func(g float64) kern.Kernel

func fixed(k kern.Kernel) formula { return func(float64) kern.Kernel { return k } }

func pairOperations[T kern.Float]() descriptions[T] {
	return descriptions[T]{
		"sqdist":     withGonum(stored[T](fixed(kern.SqDist()), 0), func(_, _, d2 float64) float64 { return d2 }),
		"rbf":        withGonum(stored[T](kern.RBF, 1), func(g, _, d2 float64) float64 { return math.Exp(-g * d2) }),
		"linear":     stored[T](fixed(kern.Linear()), 0),
		"cosine":     stored[T](fixed(kern.Cosine()), 0),
		"manhattan":  stored[T](fixed(kern.Manhattan()), 0),
		"nearest":    smallest[T](1),
		"topk":       smallest[T](10),
		"top1000":    smallest[T](1000),
		"largest":    largest[T],
		"atmost":     atMost[T],
		"atleast":    atLeast[T],
		"rbfmul":     mulVec[T],
		"rbfmul4":    mul[T](4),
		"rbfmul16":   mul[T](16),
		"density":    density[T],
		"attention":  attention[T],
		"threesteps": threeSteps[T],
		"blocks":     blocks[T],
	}
}

func kernelOperations[T kern.Float]() descriptions[T] {
	polynomial := func(degree float64) formula {
		return func(g float64) kern.Kernel { return kern.Polynomial(g, 1, degree) }
	}
	matern := func(nu float64) formula {
		return func(g float64) kern.Kernel { return kern.Matern(nu, 1/math.Sqrt(g)) }
	}
	rational := func(beta float64) formula {
		return func(g float64) kern.Kernel { return kern.RationalQuadratic(g, beta) }
	}
	return descriptions[T]{
		"laplacian": withGonum(stored[T](kern.Laplacian, 2),
			func(g, _, d2 float64) float64 { return math.Exp(-g * math.Sqrt(d2)) }),
		"polynomial": withGonum(stored[T](polynomial(3), 0),
			func(g, s, _ float64) float64 { return (g*s + 1) * (g*s + 1) * (g*s + 1) }),
		"sigmoid": withGonum(stored[T](func(g float64) kern.Kernel { return kern.Sigmoid(g, 1) }, 1),
			func(g, s, _ float64) float64 { return math.Tanh(g*s + 1) }),
		"dist":          stored[T](fixed(kern.Dist()), 1),
		"laplacianl1":   stored[T](kern.LaplacianL1, 1),
		"realdegree":    stored[T](func(g float64) kern.Kernel { return kern.Polynomial(g, 30, 2.5) }, 2),
		"exponentiated": stored[T](kern.Exponentiated, 1),
		"gammaexp":      stored[T](func(g float64) kern.Kernel { return kern.GammaExponential(g, 0.7) }, 3),
		"power":         stored[T](fixed(kern.Power(0.7)), 2),
		"logkernel":     stored[T](func(g float64) kern.Kernel { return kern.Log(g, 1) }, 1),
		"rational":      stored[T](rational(1.3), 2),
		"rational05":    stored[T](rational(0.5), 1),
		"rational15":    stored[T](rational(1.5), 1),
		"rational2":     stored[T](rational(2), 1),
		"gammarational": stored[T](func(g float64) kern.Kernel { return kern.GammaRationalQuadratic(g, 1.3, 0.7) }, 4),
		"matern52":      stored[T](matern(2.5), 2),
		"matern":        stored[T](matern(1.3), 2),
		"periodic":      stored[T](kern.Periodic, 1),
		"plus":          stored[T](func(g float64) kern.Kernel { return kern.RBF(g).Plus(kern.Laplacian(g).Scaled(2)) }, 3),
		"times":         stored[T](func(g float64) kern.Kernel { return kern.RBF(g).Times(polynomial(2)(g)) }, 1),
		"lengthscales": stored[T](func(g float64) kern.Kernel {
			return kern.RBF(g).WithLengthScales(slices.Repeat([]float64{1.5}, int(math.Round(1/g))))
		}, 1),
		"map":  stored[T](fixed(kern.SqDist().Map(func([]float64) {}, kern.Properties{})), 0),
		"func": stored[T](fixed(kern.Func(func(x, y []float64) float64 { return x[0] * y[0] }, kern.Properties{})), 0),
		"diag": diag[T],
		"pack": pack[T],
	}
}

// pairs describes the matrix of a formula that takes so many functions, such as exp, for each entry.
func (s *stage[T]) pairs(f formula, functions int) kern.Pairs[T] {
	kernel, x := f(1/float64(s.p)), s.data(s.n, s.p)
	s.flops = float64(s.n) * float64(2*s.p+functions*functionFlops)
	if !s.has(gramOptions...) {
		y := s.data(s.k, s.p)
		s.flops *= float64(s.k)
		return kern.Pairwise(kernel, s.points(x, false), s.points(y, true))
	}
	s.k = s.n
	s.flops *= float64(s.n) / 2
	gram := kern.Gram(kernel, s.points(x, true))
	if s.has("upper") {
		gram = gram.Upper()
	}
	if s.has("offdiagonal") {
		gram = gram.OffDiagonal()
	}
	return gram
}

func stored[T kern.Float](f formula, functions int) func(*stage[T]) {
	return func(s *stage[T]) {
		p := s.pairs(f, functions)
		dst := s.output(s.n, s.k)
		s.forms(func() { s.err = p.MatrixInto(s.ctx, dst) }, func() { s.out = p.Matrix() })
	}
}

// withGonum adds what a gonum program would do: a matrix product, then a loop
// that finishes each entry from its dot product s and squared distance d2.
func withGonum[T kern.Float](describe func(*stage[T]), entry func(g, s, d2 float64) float64) func(*stage[T]) {
	return func(s *stage[T]) {
		describe(s)
		x, y := s.matrices[0], s.matrices[len(s.matrices)-1]
		gemm, g := either[gemmFunc[T]](plainBLAS.Dgemm, plainBLAS.Sgemm), 1/float64(s.p)
		s.rival("gonum", func() {
			if s.has("alloc") {
				s.out = kern.View(s.n, s.k, make([]T, s.n*s.k))
			}
			gemm(blas.NoTrans, blas.Trans, s.n, s.k, s.p, 1, x.Data, x.Stride, y.Data, y.Stride, 0, s.out.Data, s.out.Stride)
			yNorms := sqNorms(y)
			for i, xNorm := range sqNorms(x) {
				row := s.out.Row(i)
				for j, v := range row {
					d2 := xNorm + yNorms[j] - 2*v
					if d2 < 0 {
						d2 = 0
					}
					row[j] = T(entry(g, float64(v), float64(d2)))
				}
			}
		})
	}
}

func sqNorms[T kern.Float](m kern.Matrix[T]) []T {
	norms := make([]T, m.Rows)
	for i := range norms {
		for _, v := range m.Row(i) {
			norms[i] += v * v
		}
	}
	return norms
}

func smallest[T kern.Float](k int) func(*stage[T]) {
	return func(s *stage[T]) {
		p, best := s.pairs(fixed(kern.SqDist()), 0), s.neighbors(k)
		s.forms(func() { s.err = p.SmallestInto(s.ctx, best, k) }, func() { *best = p.Smallest(k) })
	}
}

func largest[T kern.Float](s *stage[T]) {
	p, best := s.pairs(fixed(kern.Cosine()), 0), s.neighbors(10)
	s.forms(func() { s.err = p.LargestInto(s.ctx, best, 10) }, func() { *best = p.Largest(10) })
}

// neighbors makes the values of a search the result. Its indices may differ where values nearly tie.
func (s *stage[T]) neighbors(k int) *kern.Neighbors[T] {
	best := &kern.Neighbors[T]{Value: s.output(1, s.n*min(k, s.k)).Data}
	s.bytes += 8 * float64(len(best.Value))
	s.result = func() []float64 { return sample(asRow(best.Value)) }
	return best
}

// atMost and atLeast set bounds that about one pair of normal points in a hundred meets.
func atMost[T kern.Float](s *stage[T]) {
	p, found := s.pairs(fixed(kern.SqDist()), 0), s.matches()
	h := 2 / float64(9*s.p)
	bound := T(2 * float64(s.p) * math.Pow(max(1-h-2.33*math.Sqrt(h), 0.05), 3)) // Wilson and Hilferty's quantile of χ²
	s.forms(func() { s.err = p.AtMostInto(s.ctx, found, bound) }, func() { *found = p.AtMost(bound) })
}

func atLeast[T kern.Float](s *stage[T]) {
	p, found, bound := s.pairs(fixed(kern.Linear()), 0), s.matches(), T(2.5*math.Sqrt(float64(s.p)))
	s.forms(func() { s.err = p.AtLeastInto(s.ctx, found, bound) }, func() { *found = p.AtLeast(bound) })
}

func (s *stage[T]) matches() *kern.Matches[T] {
	found := new(kern.Matches[T])
	s.bytes += 8 * float64(s.n)
	s.result = func() []float64 { return sample(asRow(found.Value)) }
	return found
}

func mulVec[T kern.Float](s *stage[T]) {
	p := s.pairs(kern.RBF, 1)
	v, dst := s.weights(1).Data, s.output(1, s.n).Data
	s.forms(func() { s.err = p.MulVecInto(s.ctx, dst, v) }, func() { s.out = asRow(p.MulVec(v)) })
}

func mul[T kern.Float](cols int) func(*stage[T]) {
	return func(s *stage[T]) {
		p := s.pairs(kern.RBF, 1)
		v, dst := s.weights(cols), s.output(s.n, cols)
		s.forms(func() { s.err = p.MulInto(s.ctx, dst, v) }, func() { s.out = p.Mul(v) })
	}
}

func attention[T kern.Float](s *stage[T]) {
	p := s.pairs(func(g float64) kern.Kernel { return kern.Linear().Scaled(math.Sqrt(g)) }, 1)
	v, dst := s.weights(s.p), s.output(s.n, s.p)
	s.forms(func() { s.err = p.SoftmaxMulInto(s.ctx, dst, v) }, func() { s.out = p.SoftmaxMul(v) })
}

// threeSteps is attention by way of the stored scores.
func threeSteps[T kern.Float](s *stage[T]) {
	attention(s)
	x, y, v, dst, scores := s.matrices[0], s.matrices[len(s.matrices)-2], s.matrices[len(s.matrices)-1], s.out, kern.New[T](s.n, s.k)
	if s.p == 1 {
		v = kern.View(s.k, 1, v.Data)
	}
	gemm, scale := ourGemm[T](), T(1/math.Sqrt(float64(s.p)))
	s.run = func() {
		gemm(false, true, s.n, s.k, s.p, scale, x.Data, x.Stride, y.Data, y.Stride, 0, scores.Data, scores.Stride)
		kern.Softmax(&scores, scores)
		gemm(false, false, s.n, s.p, s.k, 1, scores.Data, scores.Stride, v.Data, v.Stride, 0, dst.Data, dst.Stride)
	}
}

// weights returns the right side of a product with the pairs' matrix.
func (s *stage[T]) weights(cols int) kern.Matrix[T] {
	s.flops += 2 * float64(s.n) * float64(s.k) * float64(cols)
	if cols == 1 {
		return kern.View(s.k, 1, s.input(1, s.k).Data)
	}
	return s.input(s.k, cols)
}

func density[T kern.Float](s *stage[T]) {
	p := s.pairs(func(g float64) kern.Kernel { return kern.SqDist().Scaled(-g) }, 1)
	dst := s.output(1, s.n).Data
	s.forms(func() { s.err = p.LogSumExpInto(s.ctx, dst) }, func() { s.out = asRow(p.LogSumExp()) })
}

func blocks[T kern.Float](s *stage[T]) {
	p, corner := s.pairs(kern.RBF, 1), s.output(1, 1).Data
	visit := func(i, j int, block kern.Matrix[T]) error {
		if i == 0 && j == 0 {
			corner[0] = block.At(0, 0)
		}
		return nil
	}
	s.run = func() { s.err = p.Blocks(s.ctx, visit) }
}

// diag takes as many points on each side as the larger of n and k.
func diag[T kern.Float](s *stage[T]) {
	s.n, s.k = max(s.n, s.k), max(s.n, s.k)
	p, dst := s.pairs(kern.RBF, 1), s.output(1, s.n).Data
	s.flops /= float64(s.n)
	s.forms(func() { s.err = p.DiagInto(s.ctx, dst) }, func() { s.out = asRow(p.Diag()) })
}

// pack takes as many points as the larger of n and k.
func pack[T kern.Float](s *stage[T]) {
	x := s.points(s.data(max(s.n, s.k), s.p), false)
	s.bytes *= 2
	s.run = func() { s.out = asRow(kern.Pack(x).CopyPoint(s.out.Data, 0)) }
}
