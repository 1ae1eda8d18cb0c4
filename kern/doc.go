// Package kern computes distance and kernel matrices, and what learners want
// from them: nearest neighbours, K·v, softmax, masks and centring. Everything
// is generic over float32 and float64.
//
//	x := kern.FromRows([][]float64{{0, 0}, {3, 4}, {1, 1}})
//	c := kern.FromRows([][]float64{{0, 0}, {3, 0}})
//	k := kern.Pairwise(kern.RBF(0.5), x, c).Matrix()        // 3×2
//	nearest := kern.Pairwise(kern.Dist(), x, c).Smallest(1) // stores no matrix
//
// # Points
//
// [Points] are n points of p features. A [Matrix] has a point in each row, and
// [View] makes one of a slice. [ByCols], [Slices] and [Select] read other
// layouts where they lie. [Index] prepares a copy for many searches or
// short-range sums, and [Pack] one for many other calls.
//
// # Pairs
//
// A [Kernel] is a function of two points, and distances count as kernels.
// [Pairwise] and [Gram] join one to points, and compute nothing. They return
// [Pairs], which describes a matrix with a row for each point of x and a column
// for each point of y. [Pairs.Matrix] stores that matrix. The reductions, such
// as [Pairs.Smallest] and [Pairs.MulVec], never hold more than a few blocks of it.
// Searches and short-range sums skip the pairs that provably cannot matter.
// [Pairs.Where] hides columns, and [Pairs.Bias] adds a number to each.
//
// # Destinations
//
// The destination comes before the inputs. It has the exact shape of the
// result; only [Neighbors] and [Matches] are resized.
//
// Each method of Pairs that returns a result has an Into form, such as
// [Pairs.MatrixInto], that takes a context and a destination apart from the inputs.
//
// The row functions, such as [RowMin], [Softmax] and [Center], work on a stored
// matrix and return their destination. If it is nil they allocate it, and it
// may be the source itself.
//
// # Errors and panics
//
// A bad shape, stride, index or overlap is refused before anything is written.
// A function that returns an error returns it. The others panic with an error
// value, on the caller's goroutine. Pairwise, Gram, ByCols, Slices and Select
// never panic: the call that computes validates, so an Into form turns any
// bad points into an error. A kernel's constructor panics on a bad parameter.
//
// A NaN in the data is not an error. It spoils the results that depend on it
// and no others.
//
// Empty inputs are legal. No points in x give an empty result. No points in y
// give no neighbours, sums of 0 and a log-sum-exp of −Inf.
//
// # Contexts and concurrency
//
// A cancelled context ends a call promptly with the context's error, and leaves
// the destination unspecified.
//
// Calls may run concurrently and share their inputs. Large ones take helpers
// from one process-wide pool, which [github.com/simdkern/simdkern.SetWorkers]
// caps, and give the same bits at any number of them. Small ones stay on the
// caller's goroutine and, given a destination, allocate nothing.
//
// Callbacks run concurrently and in no fixed order, and their arguments last
// only for the call. A panic in one comes back on the caller's goroutine.
package kern
