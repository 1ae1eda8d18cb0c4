package gonumx

import (
	"cmp"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/blas"
)

// A numberType is one of BLAS's four, named by its letter.
type numberType byte

const numberTypes = "DSZC"

func (t numberType) single() bool    { return t == 'S' || t == 'C' }
func (t numberType) isComplex() bool { return t == 'Z' || t == 'C' }

// A call holds random valid arguments for a routine, and what the routine should make of them.
type call struct {
	numberType
	rng     *rand.Rand
	m, n, k int
	args    []any // a scalar is a complex128, and a slice is a *buffer
	results []complex128
	terms   int  // how many products the longest sum has
	unread  bool // alpha is zero, so the factors may hold anything
	filler  complex128
}

// A buffer is a slice's contents before the call, and what they should be after it.
type buffer struct {
	before, after []complex128
	written       []bool
	lead, trail   int  // how many real numbers lie in front of the slice and behind it
	atEnd         bool // the trail touches a guard page, or else the lead does
}

// A layout says where a matrix's entries lie in a slice.
type layout struct {
	rows, cols, length int
	index              func(i, j int) int // negative for an entry that is not stored
}

// An array is an argument that is a vector or a matrix. Entries that are not stored are zero in its dense form.
type array struct {
	grid
	index func(i, j int) int
	*buffer
}

var unset = complex(math.NaN(), math.NaN())

func (c *call) add(args ...any) { c.args = append(c.args, args...) }

func (c *call) String() string {
	var text []any
	for _, arg := range c.args {
		switch v := arg.(type) {
		case *buffer:
			arg = fmt.Sprintf("[%d]", len(v.before))
		case blas.Transpose, blas.Uplo, blas.Diag, blas.Side:
			arg = fmt.Sprintf("%q", v)
		}
		text = append(text, arg)
	}
	return fmt.Sprint(text)
}

func oneOf[E any](c *call, choices ...E) E { return choices[c.rng.IntN(len(choices))] }

// pick adds one of the choices to the arguments.
func pick[E any](c *call, choices ...E) E {
	choice := oneOf(c, choices...)
	c.add(choice)
	return choice
}

func (c *call) uplo() blas.Uplo { return pick(c, blas.Upper, blas.Lower) }
func (c *call) diag() blas.Diag { return pick(c, blas.Unit, blas.NonUnit) }
func (c *call) side() blas.Side { return pick(c, blas.Left, blas.Right) }
func (c *call) trans() blas.Transpose {
	return pick(c, blas.NoTrans, blas.NoTrans, blas.Trans, blas.ConjTrans)
}

// number returns a random number that the call's type holds exactly.
func (c *call) number(scale float64) complex128 {
	v := complex(scale*c.rng.NormFloat64(), 0)
	if c.isComplex() {
		v += complex(0, scale*c.rng.NormFloat64())
	}
	if c.single() {
		return complex128(complex64(v))
	}
	return v
}

// scalar draws an alpha or a beta, which some complex routines want real.
func (c *call) scalar(onlyReal bool, special ...complex128) complex128 {
	v := c.number(0.5)
	if onlyReal {
		v = complex(real(v), 0)
	}
	return pick(c, append(special, v, -v)...)
}

func (c *call) alpha(onlyReal bool) complex128 {
	alpha := c.scalar(onlyReal, 0, 1, 1, -1)
	c.unread = alpha == 0
	return alpha
}

func (c *call) beta(onlyReal bool) complex128 { return c.scalar(onlyReal, 0, 0, 1) }

// array adds a slice of that layout, filled at random. It is often longer than it need be.
func (c *call) array(l layout) array {
	b := &buffer{lead: oneOf(c, 0, c.rng.IntN(16)), trail: oneOf(c, 0, 0, c.rng.IntN(16)), atEnd: oneOf(c, true, false)}
	b.before = slices.Repeat([]complex128{c.filler}, max(l.length, 0)+oneOf(c, 0, 0, 1, 9))
	b.after, b.written = slices.Clone(b.before), make([]bool, len(b.before))
	c.add(b)
	a := array{tabulate(l.rows, l.cols, func(int, int) complex128 { return 0 }), l.index, b}
	return a.fill(func(int, int) complex128 { return c.number(1) })
}

func (a array) eachStored(visit func(i, j, index int)) {
	for i := range a.rows {
		for j := range a.cols {
			if index := a.index(i, j); index >= 0 {
				visit(i, j, index)
			}
		}
	}
}

func (a array) fill(entry func(i, j int) complex128) array {
	a.eachStored(func(i, j, index int) {
		v := entry(i, j)
		a.entries[i*a.cols+j], a.before[index], a.after[index] = v, v, v
	})
	return a
}

// unsetIf fills the array with NaN if the routine has no business reading it.
func (a array) unsetIf(unread bool) array {
	if unread {
		a.fill(func(int, int) complex128 { return unset })
	}
	return a
}

// expect says what the call should store in the array.
func (a array) expect(want grid) {
	a.eachStored(func(i, j, index int) { a.after[index], a.written[index] = want.at(i, j), true })
}

// update expects the array to become change + beta·itself.
func (a array) update(change grid, beta complex128) {
	a.expect(change.plus(a.unsetIf(beta == 0).scaled(beta)))
}

// vector adds a column of n numbers and its increment.
func (c *call) vector(n int) array {
	return c.spaced(n, oneOf(c, 1, 1, 1, 1, 2, 5, -1, -3))
}

func (c *call) spaced(n, inc int) array {
	defer c.add(inc)
	return c.array(layout{n, 1, (n-1)*max(inc, -inc) + 1, func(i, _ int) int {
		if inc < 0 {
			i -= n - 1
		}
		return i * inc
	}})
}

// A shape says how many diagonals a matrix has below the main one, and how many above.
type shape struct{ rows, cols, below, above int }

func whole(rows, cols int) shape { return shape{rows, cols, rows, cols} }

func halfOf(ul blas.Uplo, n, diagonals int) shape {
	if ul == blas.Upper {
		return shape{n, n, 0, diagonals}
	}
	return shape{n, n, diagonals, 0}
}

func (s shape) layout(length int, index func(i, j int) int) layout {
	return layout{s.rows, s.cols, length, func(i, j int) int {
		if i-j > s.below || j-i > s.above {
			return -1
		}
		return index(i, j)
	}}
}

// A storage adds a matrix to the arguments, and its stride if it has one.
type storage func(c *call, s shape) array

func full(c *call, s shape) array {
	stride := max(s.cols, 1) + oneOf(c, 0, 3)
	defer c.add(stride)
	return c.array(s.layout((s.rows-1)*stride+s.cols, func(i, j int) int { return i*stride + j }))
}

func banded(c *call, s shape) array {
	width := s.below + 1 + s.above
	stride := width + oneOf(c, 0, 3)
	defer c.add(stride)
	return c.array(s.layout((min(s.rows, s.cols+s.below)-1)*stride+width, func(i, j int) int { return i*stride + s.below + j - i }))
}

func packed(c *call, s shape) array {
	n := s.rows
	return c.array(s.layout(n*(n+1)/2, func(i, j int) int {
		if s.below == 0 {
			return i*n - i*(i+1)/2 + j
		}
		return i*(i+1)/2 + j
	}))
}

// factor adds a matrix that is rows×cols once t is applied to it, and returns it so.
func (c *call) factor(t blas.Transpose, rows, cols int) grid {
	if t != blas.NoTrans {
		rows, cols = cols, rows
	}
	return apply(t, full(c, whole(rows, cols)).unsetIf(c.unread).grid)
}

func apply(t blas.Transpose, a grid) grid {
	switch t {
	case blas.Trans:
		return a.transpose()
	case blas.ConjTrans:
		return a.adjoint()
	}
	return a
}

// mirrored returns the whole of a symmetric matrix, or with ConjTrans of a Hermitian one, whose diagonal counts as real.
func (a array) mirrored(mirror blas.Transpose) grid {
	other := apply(mirror, a.grid)
	return tabulate(a.rows, a.cols, func(i, j int) complex128 {
		if i == j {
			return (a.at(i, i) + other.at(i, i)) / 2
		}
		return a.at(i, j) + other.at(i, j)
	})
}

// triangle makes a well-conditioned triangle of the array, and returns it with the diagonal that d implies.
func (c *call) triangle(a array, d blas.Diag) grid {
	a.fill(func(i, j int) complex128 {
		switch {
		case i != j:
			return c.number(0.5 / float64(a.rows))
		case d == blas.Unit:
			return unset
		}
		v := c.number(1)
		return complex128(complex64(v * complex(oneOf(c, 1, 1.5)/cmp.Or(cmplx.Abs(v), 1), 0)))
	}).unsetIf(c.unread)
	for i := 0; i < a.rows && d == blas.Unit; i++ {
		a.entries[i*a.cols+i] = 1
	}
	return a.grid
}
