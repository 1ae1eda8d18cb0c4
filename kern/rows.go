package kern

import (
	"github.com/simdkern/simdkern/internal/check"
	"github.com/simdkern/simdkern/internal/rows"
)

// RowMin sets dst to the least entry of each row, and returns it. As with the
// built-in min, a NaN wins. An empty row gives +Inf.
//
// Like every row function, it allocates the result if dst is nil. Otherwise dst
// has the exact shape of the result, and is either the source itself or apart from it.
func RowMin[T Float](dst []T, m Matrix[T]) []T { return reduceRows("kern.RowMin", rows.Min, dst, m) }

// RowMax is [RowMin] for the greatest entry. An empty row gives −Inf.
func RowMax[T Float](dst []T, m Matrix[T]) []T { return reduceRows("kern.RowMax", rows.Max, dst, m) }

// RowArgMin sets dst to the column of each row's first NaN, or else of its
// first least entry, and returns it. An empty row gives −1.
func RowArgMin[T Float](dst []int, m Matrix[T]) []int {
	return locateInRows("kern.RowArgMin", rows.ArgMin, dst, m)
}

// RowArgMax is [RowArgMin] for the greatest entry.
func RowArgMax[T Float](dst []int, m Matrix[T]) []int {
	return locateInRows("kern.RowArgMax", rows.ArgMax, dst, m)
}

// RowSums sets dst to the sum of each row, and returns it.
func RowSums[T Float](dst []T, m Matrix[T]) []T { return reduceRows("kern.RowSums", rows.Sum, dst, m) }

// RowMeans sets dst to the mean of each row, and returns it. The sums are
// carried at twice the precision of T. An empty row gives NaN.
func RowMeans[T Float](dst []T, m Matrix[T]) []T {
	return reduceRows("kern.RowMeans", rows.Mean, dst, m)
}

// ColMeans is [RowMeans] for the columns.
func ColMeans[T Float](dst []T, m Matrix[T]) []T {
	const function = "kern.ColMeans"
	dst = vectorResult(function, dst, m.Cols, rowSource(function, "m", m))
	rows.ColumnMeans(dst, m.strided(), m.Rows)
	return dst
}

// RowSqNorms sets dst to the sum of the squares of each row, and returns it.
func RowSqNorms[T Float](dst []T, m Matrix[T]) []T {
	return reduceRows("kern.RowSqNorms", rows.SqNorm, dst, m)
}

// RowLogSumExp sets dst to log Σⱼ exp(mᵢⱼ) for each row, without overflow on the
// way, and returns it. A row that is empty or all −Inf gives −Inf, and one that
// holds +Inf gives +Inf.
func RowLogSumExp[T Float](dst []T, m Matrix[T]) []T {
	return reduceRows("kern.RowLogSumExp", rows.LogSumExp, dst, m)
}

// RowMarked sets dst to the mean of each row's entries at which mask is not 0,
// and returns it. The other entries are ignored, even infinite ones. A row
// without marks gives 0, or NaN if it holds a NaN.
func RowMarked[T Float](dst []T, m, mask Matrix[T]) []T {
	const function = "kern.RowMarked"
	values := rowSource(function, "m", m)
	check.Must(function, mask.checked().Shaped("mask", m.Rows, m.Cols))
	dst = vectorResult(function, dst, m.Rows, values, rowInput{"mask", mask.checked().Region()})
	job := rows.Job[T]{Op: rows.Marked, Rows: m.Rows, Cols: m.Cols, Src: m.strided(), Mask: mask.strided(), Values: dst}
	job.Run()
	return dst
}

// MinMask sets dst to 1 at every entry that equals the least of its row and to
// 0 elsewhere, and returns it. Ties are all marked; a row with a NaN has no marks.
func MinMask[T Float](dst *Matrix[T], m Matrix[T]) Matrix[T] {
	return rewriteRows("kern.MinMask", rows.MinMask, dst, m)
}

// MaxMask is [MinMask] for the greatest entries.
func MaxMask[T Float](dst *Matrix[T], m Matrix[T]) Matrix[T] {
	return rewriteRows("kern.MaxMask", rows.MaxMask, dst, m)
}

// SubRowMax sets dst to m less the greatest entry of each row, and returns it.
func SubRowMax[T Float](dst *Matrix[T], m Matrix[T]) Matrix[T] {
	return rewriteRows("kern.SubRowMax", rows.SubMax, dst, m)
}

// Softmax sets dst to exp(mᵢⱼ) / Σₖ exp(mᵢₖ), without overflow on the way, and
// returns it. A score of −Inf gets exactly 0. A row whose [RowLogSumExp] is not
// finite becomes all NaN.
func Softmax[T Float](dst *Matrix[T], m Matrix[T]) Matrix[T] {
	return rewriteRows("kern.Softmax", rows.Softmax, dst, m)
}

// LogSoftmax sets dst to the logarithm of [Softmax], and returns it. It stays
// accurate where a probability underflows or is close to 1.
func LogSoftmax[T Float](dst *Matrix[T], m Matrix[T]) Matrix[T] {
	return rewriteRows("kern.LogSoftmax", rows.LogSoftmax, dst, m)
}

// Lift sets dst to the len(v)×cols matrix that has v[i] all across row i, and returns it.
func Lift[T Float](dst *Matrix[T], v []T, cols int) Matrix[T] {
	out := matrixResult("kern.Lift", dst, len(v), cols, rowInput{"v", check.Span(v)})
	job := rows.Job[T]{Op: rows.Lift, Rows: len(v), Cols: cols, Dst: out.strided(), Values: v}
	job.Run()
	return out
}

func reduceRows[T Float](function string, op rows.Op, dst []T, m Matrix[T]) []T {
	dst = vectorResult(function, dst, m.Rows, rowSource(function, "m", m))
	job := rows.Job[T]{Op: op, Rows: m.Rows, Cols: m.Cols, Src: m.strided(), Values: dst}
	job.Run()
	return dst
}

func locateInRows[T Float](function string, op rows.Op, dst []int, m Matrix[T]) []int {
	dst = vectorResult(function, dst, m.Rows, rowSource(function, "m", m))
	job := rows.Job[T]{Op: op, Rows: m.Rows, Cols: m.Cols, Src: m.strided(), Index: dst}
	job.Run()
	return dst
}

func rewriteRows[T Float](function string, op rows.Op, dst *Matrix[T], m Matrix[T]) Matrix[T] {
	out := matrixResult(function, dst, m.Rows, m.Cols, rowSource(function, "m", m))
	job := rows.Job[T]{Op: op, Rows: m.Rows, Cols: m.Cols, Src: m.strided(), Dst: out.strided()}
	job.Run()
	return out
}
