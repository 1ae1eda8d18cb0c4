package gonumx

import (
	"math"
	"math/cmplx"
	"strings"

	"gonum.org/v1/gonum/blas"
)

// A routine is a family of methods, with the reference that draws a call of one and works out its outcome.
type routine struct {
	methods string // for the types D, S, Z and C, with a dash where there is none
	level   int
	draw    func(c *call)
}

func (r routine) names() []string { return strings.Fields(r.methods) }

const (
	symmetric = blas.Trans
	hermitian = blas.ConjTrans
)

var routines = []routine{
	{"Ddot Sdot Zdotu Cdotu", 1, dotOf(blas.Trans)},
	{"- Dsdot Zdotc Cdotc", 1, dotOf(blas.ConjTrans)},
	{"- Sdsdot", 1, shiftedDot},
	{"Dnrm2 Snrm2 Dznrm2 Scnrm2", 1, reduction(euclideanNorm)},
	{"Dasum Sasum Dzasum Scasum", 1, reduction(absoluteSum)},
	{"Idamax Isamax Izamax Icamax", 1, reduction(firstLargest)},
	{"Dscal Sscal Zscal Cscal", 1, scaling(false)},
	{"- - Zdscal Csscal", 1, scaling(true)},
	{"Daxpy Saxpy Zaxpy Caxpy", 1, addMultiple},
	{"Dcopy Scopy Zcopy Ccopy", 1, onPair(func(_ *call, x, y array) { y.update(x.grid, 0) })},
	{"Dswap Sswap Zswap Cswap", 1, onPair(func(_ *call, x, y array) { x.expect(y.grid); y.expect(x.grid) })},
	{"Drot Srot", 1, onPair(rotation)},
	{"Drotm Srotm", 1, onPair(modifiedRotation)},

	{"Dgemv Sgemv Zgemv Cgemv", 2, generalTimesVector(false)},
	{"Dgbmv Sgbmv Zgbmv Cgbmv", 2, generalTimesVector(true)},
	{"Dsymv Ssymv Zhemv Chemv", 2, hermitianTimesVector(full, false)},
	{"Dsbmv Ssbmv Zhbmv Chbmv", 2, hermitianTimesVector(banded, true)},
	{"Dspmv Sspmv Zhpmv Chpmv", 2, hermitianTimesVector(packed, false)},
	{"Dtrmv Strmv Ztrmv Ctrmv", 2, triangleOnVector(grid.times, full, false)},
	{"Dtbmv Stbmv Ztbmv Ctbmv", 2, triangleOnVector(grid.times, banded, true)},
	{"Dtpmv Stpmv Ztpmv Ctpmv", 2, triangleOnVector(grid.times, packed, false)},
	{"Dtrsv Strsv Ztrsv Ctrsv", 2, triangleOnVector(grid.solve, full, false)},
	{"Dtbsv Stbsv Ztbsv Ctbsv", 2, triangleOnVector(grid.solve, banded, true)},
	{"Dtpsv Stpsv Ztpsv Ctpsv", 2, triangleOnVector(grid.solve, packed, false)},
	{"Dger Sger Zgeru Cgeru", 2, outerProduct(blas.Trans)},
	{"- - Zgerc Cgerc", 2, outerProduct(blas.ConjTrans)},
	{"Dsyr Ssyr Zher Cher", 2, vectorUpdate(1, full)},
	{"Dspr Sspr Zhpr Chpr", 2, vectorUpdate(1, packed)},
	{"Dsyr2 Ssyr2 Zher2 Cher2", 2, vectorUpdate(2, full)},
	{"Dspr2 Sspr2 Zhpr2 Chpr2", 2, vectorUpdate(2, packed)},

	{"Dgemm Sgemm Zgemm Cgemm", 3, generalProduct},
	{"Dsymm Ssymm Zsymm Csymm", 3, mirroredProduct(symmetric)},
	{"- - Zhemm Chemm", 3, mirroredProduct(hermitian)},
	{"Dsyrk Ssyrk Zsyrk Csyrk", 3, matrixUpdate(1, symmetric)},
	{"- - Zherk Cherk", 3, matrixUpdate(1, hermitian)},
	{"Dsyr2k Ssyr2k Zsyr2k Csyr2k", 3, matrixUpdate(2, symmetric)},
	{"- - Zher2k Cher2k", 3, matrixUpdate(2, hermitian)},
	{"Dtrmm Strmm Ztrmm Ctrmm", 3, triangleOnMatrix(grid.times)},
	{"Dtrsm Strsm Ztrsm Ctrsm", 3, triangleOnMatrix(grid.solve)},
}

func onPair(reference func(c *call, x, y array)) func(*call) {
	return func(c *call) {
		c.add(c.n)
		reference(c, c.vector(c.n), c.vector(c.n))
	}
}

func dotOf(t blas.Transpose) func(*call) {
	return onPair(func(c *call, x, y array) { c.results, c.terms = apply(t, x.grid).times(y.grid).entries, c.n })
}

func shiftedDot(c *call) {
	c.add(c.n)
	alpha := c.scalar(true, 0, 1)
	c.results, c.terms = []complex128{alpha + c.vector(c.n).transpose().times(c.vector(c.n).grid).at(0, 0)}, 1
}

// lone adds the vector of a routine that has only one. BLAS takes that to be empty if it runs backwards.
func (c *call) lone() array {
	x := c.vector(c.n)
	if c.args[len(c.args)-1].(int) < 0 {
		x.grid = grid{cols: 1}
	}
	return x
}

func reduction(reduce func(x []complex128) float64) func(*call) {
	return func(c *call) {
		c.add(c.n)
		c.results, c.terms = []complex128{complex(reduce(c.lone().entries), 0)}, c.n
	}
}

func euclideanNorm(x []complex128) (norm float64) {
	for _, v := range x {
		norm = math.Hypot(norm, cmplx.Abs(v))
	}
	return norm
}

func absoluteSum(x []complex128) (sum float64) {
	for _, v := range x {
		sum += math.Abs(real(v)) + math.Abs(imag(v))
	}
	return sum
}

func firstLargest(x []complex128) float64 {
	first := min(len(x), 1) - 1
	for i := range x {
		if absoluteSum(x[i:i+1]) > absoluteSum(x[first:first+1]) {
			first = i
		}
	}
	return float64(first)
}

func scaling(onlyReal bool) func(*call) {
	return func(c *call) {
		c.add(c.n)
		alpha, x := c.alpha(onlyReal), c.lone()
		x.expect(x.scaled(alpha))
	}
}

func addMultiple(c *call) {
	c.add(c.n)
	alpha := c.alpha(false)
	x := c.vector(c.n).unsetIf(c.unread)
	c.vector(c.n).update(x.scaled(alpha), 1)
}

// transform expects each pair of x and y to be multiplied by the matrix whose columns h lists.
func transform(x, y array, h [4]complex128) {
	x.expect(x.scaled(h[0]).plus(y.scaled(h[2])))
	y.expect(x.scaled(h[1]).plus(y.scaled(h[3])))
}

func rotation(c *call, x, y array) {
	cos, sin := c.scalar(true, 0, 1), c.scalar(true, 0, 1)
	transform(x, y, [4]complex128{cos, -sin, sin, cos})
}

// implied returns the matrix that a modified rotation stands for.
func implied(flag blas.Flag, h [4]complex128) [4]complex128 {
	switch flag {
	case blas.Identity:
		return [4]complex128{1, 0, 0, 1}
	case blas.OffDiagonal:
		h[0], h[3] = 1, 1
	case blas.Diagonal:
		h[1], h[2] = -1, 1
	}
	return h
}

func modifiedRotation(c *call, x, y array) {
	flag := oneOf(c, blas.Identity, blas.Rescaling, blas.OffDiagonal, blas.Diagonal)
	double, single, h := blas.DrotmParams{Flag: flag}, blas.SrotmParams{Flag: flag}, [4]complex128{}
	for i := range h {
		h[i] = c.number(1)
		double.H[i], single.H[i] = real(h[i]), float32(real(h[i]))
	}
	if c.single() {
		c.add(single)
	} else {
		c.add(double)
	}
	transform(x, y, implied(flag, h))
}

// timesVector adds x, beta and y. BLAS leaves y alone, whatever beta is, if a has no entries.
func (c *call) timesVector(alpha complex128, a grid) {
	x := c.vector(a.cols).unsetIf(c.unread)
	beta, y := c.beta(false), c.vector(a.rows)
	if c.terms = a.cols; a.cols > 0 {
		y.update(a.times(x.grid).scaled(alpha), beta)
	}
}

// diagonals adds the number of a band's diagonals on one side, or returns enough for a whole matrix.
func (c *call) diagonals(isBand bool) int {
	if !isBand {
		return max(c.m, c.n)
	}
	return pick(c, 0, 1, 2, c.k, c.n+1)
}

func generalTimesVector(isBand bool) func(*call) {
	return func(c *call) {
		t, store := c.trans(), full
		if isBand {
			store = banded
		}
		c.add(c.m, c.n)
		s := shape{c.m, c.n, c.diagonals(isBand), c.diagonals(isBand)}
		alpha := c.alpha(false)
		c.timesVector(alpha, apply(t, store(c, s).unsetIf(alpha == 0).grid))
	}
}

func hermitianTimesVector(store storage, isBand bool) func(*call) {
	return func(c *call) {
		ul := c.uplo()
		c.add(c.n)
		s := halfOf(ul, c.n, c.diagonals(isBand))
		alpha := c.alpha(false)
		c.timesVector(alpha, store(c, s).unsetIf(alpha == 0).mirrored(hermitian))
	}
}

func triangleOnVector(operate func(a, b grid) grid, store storage, isBand bool) func(*call) {
	return func(c *call) {
		ul, t, d := c.uplo(), c.trans(), c.diag()
		c.add(c.n)
		a := apply(t, c.triangle(store(c, halfOf(ul, c.n, c.diagonals(isBand))), d))
		x := c.vector(c.n)
		c.terms = c.n
		x.expect(operate(a, x.grid))
	}
}

func outerProduct(t blas.Transpose) func(*call) {
	return func(c *call) {
		c.add(c.m, c.n)
		alpha := c.alpha(false)
		x, y := c.vector(c.m).unsetIf(alpha == 0), c.vector(c.n).unsetIf(alpha == 0)
		full(c, whole(c.m, c.n)).update(x.times(apply(t, y.grid)).scaled(alpha), 1)
	}
}

// rankUpdate expects out to become beta·out plus alpha·a·aᵀ, or plus alpha·a·bᵀ and its mirror image.
func (c *call) rankUpdate(out array, mirror blas.Transpose, alpha, beta complex128, factors []grid) {
	change := factors[0].times(apply(mirror, factors[len(factors)-1])).scaled(alpha)
	if len(factors) == 2 {
		change = change.plus(apply(mirror, change))
	}
	if c.terms = len(factors) * factors[0].cols; beta != 1 || alpha != 0 && c.terms > 0 {
		out.expect(change.plus(out.unsetIf(beta == 0).mirrored(mirror).scaled(beta)))
	}
}

func vectorUpdate(rank int, store storage) func(*call) {
	return func(c *call) {
		ul := c.uplo()
		c.add(c.n)
		alpha := c.alpha(rank == 1)
		var factors []grid
		for range rank {
			factors = append(factors, c.vector(c.n).unsetIf(alpha == 0).grid)
		}
		c.rankUpdate(store(c, halfOf(ul, c.n, c.n)), hermitian, alpha, 1, factors)
	}
}

func matrixUpdate(count int, mirror blas.Transpose) func(*call) {
	return func(c *call) {
		ul, transposed := c.uplo(), mirror
		if !c.isComplex() {
			transposed = oneOf(c, blas.Trans, blas.ConjTrans)
		}
		t := pick(c, blas.NoTrans, transposed)
		c.add(c.n, c.k)
		alpha := c.alpha(mirror == hermitian && count == 1)
		var factors []grid
		for range count {
			factors = append(factors, c.factor(t, c.n, c.k))
		}
		beta := c.beta(mirror == hermitian)
		c.rankUpdate(full(c, halfOf(ul, c.n, c.n)), mirror, alpha, beta, factors)
	}
}

// product adds beta and the matrix that gets alpha·a·b.
func (c *call) product(alpha complex128, a, b grid) {
	beta := c.beta(false)
	c.terms = a.cols
	full(c, whole(a.rows, b.cols)).update(a.times(b).scaled(alpha), beta)
}

func generalProduct(c *call) {
	tA, tB := c.trans(), c.trans()
	c.add(c.m, c.n, c.k)
	c.product(c.alpha(false), c.factor(tA, c.m, c.k), c.factor(tB, c.k, c.n))
}

// square adds a half of the matrix that stands on that side of an m×n one.
func (c *call) square(s blas.Side, ul blas.Uplo) array {
	if c.terms = c.m; s == blas.Right {
		c.terms = c.n
	}
	return full(c, halfOf(ul, c.terms, c.terms))
}

func mirroredProduct(mirror blas.Transpose) func(*call) {
	return func(c *call) {
		s, ul := c.side(), c.uplo()
		c.add(c.m, c.n)
		alpha := c.alpha(false)
		a, b := c.square(s, ul).unsetIf(alpha == 0).mirrored(mirror), c.factor(blas.NoTrans, c.m, c.n)
		if s == blas.Right {
			a, b = b, a
		}
		c.product(alpha, a, b)
	}
}

func triangleOnMatrix(operate func(a, b grid) grid) func(*call) {
	return func(c *call) {
		s, ul, t, d := c.side(), c.uplo(), c.trans(), c.diag()
		c.add(c.m, c.n)
		alpha := c.alpha(false)
		a := apply(t, c.triangle(c.square(s, ul), d))
		b := full(c, whole(c.m, c.n)).unsetIf(alpha == 0)
		if s == blas.Left {
			b.expect(operate(a, b.grid).scaled(alpha))
		} else {
			b.expect(operate(a.transpose(), b.transpose()).transpose().scaled(alpha))
		}
	}
}
