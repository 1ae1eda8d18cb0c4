package contract_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/simdkern/simdkern/internal/oracle"
	"github.com/simdkern/simdkern/kern"
)

// A shape is n points against k, in p features, and the columns of a right-hand side.
type shape struct{ n, k, p, w int }

// A scene supplies the operands of one call, and keeps what the call returns.
type scene[T kern.Float] struct {
	shape
	ctx     context.Context
	kernel  kern.Kernel
	points  *kern.Points[T] // replace x and y, if not nil
	storage int             // of the points; see [stored]
	form    form            // of the pairs
	whole   bool            // the call refuses Where
	flags   int             // pick a routine's transposes, sides and triangles
	filler  T               // of padding, and of outputs before the call
	place   placer[T]
	// spoil may change each operand before the call gets it.
	spoil    func(o *operand[T])
	operands []*operand[T]

	matrix  kern.Matrix[T]
	values  []T
	index   []int
	numbers [2]T
	best    kern.Neighbors[T]
	found   kern.Matches[T]
}

// A placer finds memory for a matrix, whose Data ends with its last entry.
type placer[T kern.Float] func(rows, cols int) kern.Matrix[T]

// padded places matrices in the given memory, with a gap between their rows.
func padded[T kern.Float](gap int, memory func(n int) []T) placer[T] {
	return func(rows, cols int) kern.Matrix[T] {
		m := kern.Matrix[T]{Rows: rows, Cols: cols, Stride: max(cols+gap, 1)}
		if rows > 0 && cols > 0 {
			m.Data = memory((rows-1)*m.Stride + cols)
		}
		return m
	}
}

func onHeap[T kern.Float](n int) []T { return make([]T, n) }

func newScene[T kern.Float](of shape) *scene[T] {
	return &scene[T]{shape: of, ctx: context.Background(), kernel: kern.RBF(1 / float64(of.p+1)), filler: T(math.NaN()), place: padded(0, onHeap[T])}
}

// varied returns a scene whose kernel, storage, form, flags and padding follow from a number.
func varied[T kern.Float](of shape, variant int) *scene[T] {
	s, all := newScene[T](of), kernels(of.p)
	s.kernel, s.storage, s.form, s.flags = all[variant%len(all)], variant/3, form(variant%5), variant/2
	s.place = padded(s.gap(), onHeap[T])
	return s
}

func (s *scene[T]) gap() int { return s.flags % 3 }

func (s *scene[T]) String() string {
	return fmt.Sprintf("%+v, %.60v, storage %d, form %d, flags %d", s.shape, s.kernel, s.storage, s.form, s.flags)
}

// kernels has each measure, bare and mapped, and each way to compose them.
func kernels(p int) []kern.Kernel {
	g := 1 / float64(p+1)
	scaled := func(k kern.Kernel) kern.Kernel {
		if p == 0 {
			return k
		}
		return k.WithLengthScales(slices.Repeat([]float64{2, 3}, p)[:p])
	}
	ends := func(x, y []float64) float64 {
		if p == 0 {
			return 1
		}
		return x[0]*y[0] + x[p-1]*y[p-1]
	}
	halve := func(values []float64) {
		for i := range values {
			values[i] /= 2
		}
	}
	mercer := kern.Properties{Mercer: true}
	return []kern.Kernel{
		kern.RBF(g), kern.SqDist(), kern.Linear(), kern.Cosine(), kern.Manhattan(), kern.Periodic(g), scaled(kern.Matern(1.3, 9)),
		scaled(kern.Sigmoid(g, 1).Plus(kern.LaplacianL1(g))), kern.Func(ends, mercer).Map(halve, mercer),
		kern.Log(g, 0.7).Times(scaled(kern.Cosine())), kern.Polynomial(g, 1, 3).Plus(kern.Dist()),
	}
}

type role int

const (
	input role = iota
	output
	inputAndOutput
)

type operand[T kern.Float] struct {
	kern.Matrix[T]
	role   role
	vector bool
	before kern.Matrix[T] // a copy, padding and all
	memory []T            // Data, as it was placed
}

// normals has a prime length, so that rows do not repeat.
var normals = oracle.Normal[float64](1, 65537)

func (s *scene[T]) supply(rows, cols int, r role, vector bool) kern.Matrix[T] {
	o := &operand[T]{Matrix: s.place(rows, cols), role: r, vector: vector}
	next := 1009 * len(s.operands)
	for i := 0; i < rows && cols > 0; i++ {
		for j, row := 0, o.Row(i); j < cols; j, next = j+1, next+1 {
			if row[j] = s.filler; r != output {
				row[j] = T(normals[next%len(normals)])
			}
		}
	}
	o.memory, o.before = o.Data, o.Matrix
	o.before.Data = slices.Clone(o.Data)
	if s.spoil != nil {
		s.spoil(o)
	}
	s.operands = append(s.operands, o)
	return o.Matrix
}

func (s *scene[T]) in(rows, cols int) kern.Matrix[T]  { return s.supply(rows, cols, input, false) }
func (s *scene[T]) out(rows, cols int) kern.Matrix[T] { return s.supply(rows, cols, output, false) }
func (s *scene[T]) inOut(rows, cols int) kern.Matrix[T] {
	return s.supply(rows, cols, inputAndOutput, false)
}

// vector is never nil, which would ask a row function to allocate.
func (s *scene[T]) vector(n int, r role) []T {
	if data := s.supply(1, n, r, true).Data; data != nil {
		return data
	}
	return []T{}
}

func (s *scene[T]) flag(bit int) bool { return s.flags>>bit&1 == 1 }

const storageKinds = 9

// stored returns n points of p features as one of the kinds of Points. It gets their matrix from supply.
func stored[T kern.Float](kind, n, p int, supply func(rows, cols int) kern.Matrix[T]) kern.Points[T] {
	switch kind %= storageKinds; kind {
	case 0:
		return supply(n, p)
	case 1:
		return kern.ByCols(supply(p, n))
	case 2:
		m, rows := supply(n, p), make([][]T, n)
		for i := range rows {
			rows[i] = m.Row(i)
		}
		if n > 0 {
			return kern.Slices(rows)
		}
		return m
	case 3:
		return kern.Pack(supply(n, p))
	case 8:
		return kern.Index(supply(n, p))
	}
	index := make([]int, n)
	for i := range index {
		index[i] = n - 1 - i
	}
	return kern.Select(kern.Select(stored(kind-4, n, p, supply), index), index)
}

func (s *scene[T]) x() kern.Points[T] { return s.supplyPoints(s.storage, s.n) }
func (s *scene[T]) y(n int) kern.Points[T] {
	return s.supplyPoints(s.storage+s.storage/storageKinds, n)
}

func (s *scene[T]) supplyPoints(kind, n int) kern.Points[T] {
	if s.points != nil {
		return *s.points
	}
	return stored(kind, n, s.p, s.in)
}

// A form is a way to make Pairs.
type form int

const (
	pairwise form = iota
	biased        // and masked, if the call allows
	gram
	upper
	offDiagonal
)

// pairs sets k to the number of columns.
func (s *scene[T]) pairs() kern.Pairs[T] {
	if s.form == pairwise {
		return kern.Pairwise(s.kernel, s.x(), s.y(s.k))
	}
	if s.form == biased {
		p := kern.Pairwise(s.kernel, s.x(), s.y(s.k)).Bias(s.vector(s.k, input))
		if s.whole {
			return p
		}
		return p.Where(slices.Repeat([]bool{true, s.flag(0), s.flag(1), true, true, s.flag(1), true, false}, s.k/8+1)[:s.k])
	}
	s.n = min(s.n, maxSquare)
	s.k = s.n
	p := kern.Gram(s.kernel, s.x())
	return [...]kern.Pairs[T]{p, p.Upper(), p.OffDiagonal()}[s.form-gram]
}

// maxSquare keeps a square call small in a shape that is long on one side.
const maxSquare = 260

// outcome returns all that the call wrote or returned.
func (s *scene[T]) outcome() []T {
	all := slices.Concat(s.matrix.Clone().Data, s.values, s.numbers[:], s.best.Value, s.found.Value)
	for _, i := range slices.Concat(s.index, s.best.Index, s.found.Start, s.found.Index) {
		all = append(all, T(i))
	}
	for _, o := range s.operands {
		if o.role != input {
			all = append(all, o.Clone().Data...)
		}
	}
	return all
}

// checkUntouched fails the test if the call wrote to an input, to padding, or, if it was refused, anywhere.
func (s *scene[T]) checkUntouched(t *testing.T, refused bool) {
	t.Helper()
	for number, o := range s.operands {
		gap, stride := o.before.Cols, o.before.Stride
		if refused || o.role == input {
			gap = 0
		}
		for row := 0; row+gap < len(o.memory); row += stride {
			if end := min(row+stride, len(o.memory)); !oracle.SameBits(o.memory[row+gap:end], o.before.Data[row+gap:end]) {
				t.Fatalf("%v: operand %d changed in row %d", s, number, row/stride)
			}
		}
	}
}

// play runs a call that should succeed, and returns its outcome.
func (s *scene[T]) play(t *testing.T, c call[T]) []T {
	t.Helper()
	if err := attempt(c.prepare(s)); err != nil {
		t.Errorf("%s, %v: %v", c.name, s, err)
	}
	return s.outcome()
}

// A raised is an error that was a panic's value.
type raised struct{ error }

func (r raised) Unwrap() error { return r.error }

// attempt returns run's error, or the one that it panics with.
func attempt(run func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = raised{value.(error)}
		}
	}()
	return run()
}
