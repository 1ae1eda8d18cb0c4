package kern

import (
	"github.com/simdkern/simdkern/internal/check"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/points"
)

// Points is n points of p features: a [Matrix], with a point in each row, or
// the result of [ByCols], [Slices], [Select], [Pack] or [Index].
// Other types cannot implement it.
type Points[T Float] interface {
	// Dims returns the numbers of points and features.
	Dims() (n, p int)
	// CopyPoint returns a copy of point i, in dst if that has the capacity.
	CopyPoint(dst []T, i int) []T

	sealed()
}

// ByCols makes a point of each column of m. It does not copy.
func ByCols[T Float](m Matrix[T]) Points[T] { return columns[T](m) }

// Slices makes a point of each row, as programs often hold embeddings. It does not copy.
func Slices[T Float](rows [][]T) Points[T] { return scattered[T](rows) }

// Select returns the points of x at the given places, which may repeat. Results
// number them by their place in index. It copies neither.
func Select[T Float](x Points[T], index []int) Points[T] { return derived[T]{subset(x, index)} }

// subset is apart from Select so that Select can be inlined, and its result stay on the stack.
func subset[T Float](x Points[T], index []int) points.Set[T] { return resolve(x).Select(index) }

// Pack returns a copy of x in the layout that the vector code reads, with the
// points' norms, so that the calls that use it pay for neither. It pays off as
// the y of many calls that each have few points in x. It is safe to share between
// goroutines, and panics with an error if x is not valid.
func Pack[T Float](x Points[T]) Points[T] {
	copied, err := resolve(x).Pack()
	check.Must("kern.Pack", err)
	return derived[T]{copied}
}

// Index returns a copy of x that is prepared for searches and short-range sums:
// as the y of a call, it lets that skip the pairs that cannot matter, and changes
// no search's result. It chooses its form from the data, and serves any kernel in
// any call. It is safe to share between goroutines, and panics with an error if x
// is not valid.
func Index[T Float](x Points[T]) Points[T] {
	indexed, err := resolve(x).Index()
	check.Must("kern.Index", err)
	return derived[T]{indexed}
}

type (
	columns[T Float]   Matrix[T]
	scattered[T Float] [][]T
	derived[T Float]   struct{ set points.Set[T] }
)

// resolve takes x apart without calling its methods, so that it does not escape to the heap.
func resolve[T Float](x Points[T]) points.Set[T] {
	switch x := x.(type) {
	case Matrix[T]:
		return points.Rows(x.checked())
	case *Matrix[T]:
		if x != nil {
			return points.Rows(x.checked())
		}
	case columns[T]:
		return points.Cols(dense.Matrix[T](x))
	case scattered[T]:
		return points.Slices(x)
	case derived[T]:
		return x.set
	}
	return points.Set[T]{}
}

func dims[T Float](x Points[T]) (n, p int) {
	set := resolve(x)
	set.Settle()
	return set.N, set.P
}

func copyPoint[T Float](x Points[T], dst []T, i int) []T {
	dst, err := resolve(x).CopyPoint(dst, i)
	check.Must("kern.Points.CopyPoint", err)
	return dst
}

// CopyPoint returns a copy of row i, in dst if that has the capacity.
func (m Matrix[T]) CopyPoint(dst []T, i int) []T    { return copyPoint(m, dst, i) }
func (x columns[T]) CopyPoint(dst []T, i int) []T   { return copyPoint(x, dst, i) }
func (x scattered[T]) CopyPoint(dst []T, i int) []T { return copyPoint(x, dst, i) }
func (x derived[T]) CopyPoint(dst []T, i int) []T   { return copyPoint(x, dst, i) }

func (x columns[T]) Dims() (n, p int)   { return dims[T](x) }
func (x scattered[T]) Dims() (n, p int) { return dims[T](x) }
func (x derived[T]) Dims() (n, p int)   { return dims[T](x) }

func (Matrix[T]) sealed()    {}
func (columns[T]) sealed()   {}
func (scattered[T]) sealed() {}
func (derived[T]) sealed()   {}
