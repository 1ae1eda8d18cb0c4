package kern

import (
	"fmt"

	"github.com/simdkern/simdkern/internal/check"
	"github.com/simdkern/simdkern/internal/rows"
	"github.com/simdkern/simdkern/internal/scratch"
)

// Center sets dst to m less its row means and its column means, plus its
// overall mean, and returns it. For a Gram matrix that centres the points in
// feature space. m need not be square. An offset that all entries share costs no digits.
func Center[T Float](dst *Matrix[T], m Matrix[T]) Matrix[T] {
	const function = "kern.Center"
	out := matrixResult(function, dst, m.Rows, m.Cols, rowSource(function, "m", m))
	if m.Rows > 0 {
		arena := scratch.Get()
		defer arena.Free()
		c := Centerer[T]{scratch.Take[T](arena, m.Cols)}
		c.center(out, m, rows.ColumnOffsets(c.offsets, m.strided(), m.Rows, arena))
	}
	return out
}

// A Centerer centres the kernel values of new points on the mean, in feature
// space, of a set of training points. It is safe to share. The zero value has
// no training points.
type Centerer[T Float] struct {
	offsets []T // the training matrix's column means, less its overall mean
}

// NewCenterer keeps the means of train, the square Gram matrix of the training points.
func NewCenterer[T Float](train Matrix[T]) Centerer[T] {
	const function = "kern.NewCenterer"
	check.Must(function, train.checked().Valid("train"))
	if train.Rows != train.Cols {
		panic(fmt.Errorf("%s: train is %d×%d, want a square matrix", function, train.Rows, train.Cols))
	}
	c, arena := Centerer[T]{make([]T, train.Cols)}, scratch.Get()
	defer arena.Free()
	rows.ColumnOffsets(c.offsets, train.strided(), train.Rows, arena)
	return c
}

// Apply sets dst to the centred form of test, and returns it. test has a row
// for each new point and a column for each training point. Applied to the
// training matrix itself, it gives what [Center] gives.
func (c Centerer[T]) Apply(dst *Matrix[T], test Matrix[T]) Matrix[T] {
	const function = "kern.Centerer.Apply"
	in := rowSource(function, "test", test)
	if n := len(c.offsets); test.Cols != n {
		panic(fmt.Errorf("%s: test is %d×%d, want a column for each of %d training points", function, test.Rows, test.Cols, n))
	}
	out := matrixResult(function, dst, test.Rows, test.Cols, in)
	c.center(out, test, rows.Centers[T]{})
	return out
}

func (c Centerer[T]) center(dst, m Matrix[T], known rows.Centers[T]) {
	job := rows.Job[T]{Op: rows.Center, Rows: m.Rows, Cols: m.Cols, Src: m.strided(), Dst: dst.strided(), Offsets: c.offsets, Centers: known}
	job.Run()
}
