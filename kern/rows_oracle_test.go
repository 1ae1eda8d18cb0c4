package kern_test

import (
	"math"
	"slices"

	"github.com/simdkern/simdkern/internal/oracle"
	"github.com/simdkern/simdkern/kern"
)

// A rowFunction is a public function in a common form, with its definition on one row.
type rowFunction[T kern.Float] struct {
	name     string
	rewrites bool
	// call sets dst, which is a column unless the function rewrites.
	call func(dst, m kern.Matrix[T])
	// define returns the results for a row, and the error that each may have, in units of eps.
	define func(row []float64) (want, slack []float64)
}

func exactly(values ...float64) (want, slack []float64) { return values, make([]float64, len(values)) }

func within(value, slack float64) (_, _ []float64) { return []float64{value}, []float64{slack} }

func mapRow(row []float64, g func(float64) float64) []float64 {
	out := make([]float64, len(row))
	for j, x := range row {
		out[j] = g(x)
	}
	return out
}

func negatedRow(row []float64) []float64 { return mapRow(row, func(x float64) float64 { return -x }) }

func leastOf(row []float64) float64 { return slices.Min(append([]float64{math.Inf(1)}, row...)) }

func mostOf(row []float64) float64 { return -leastOf(negatedRow(row)) }

func firstLeast(row []float64) float64 {
	least := leastOf(row)
	return float64(slices.IndexFunc(row, func(x float64) bool { return x == least || math.IsNaN(x) }))
}

// slowLowest compares every entry with every other.
func slowLowest(row []float64) []float64 {
	return mapRow(row, func(x float64) float64 {
		if slices.ContainsFunc(row, func(other float64) bool { return !(x <= other) }) {
			return 0
		}
		return 1
	})
}

func slowHighest(row []float64) []float64 { return slowLowest(negatedRow(row)) }

// logTail returns log Σ exp(x − peak) for a row with a finite peak, and NaN for any other.
func logTail(row []float64) float64 {
	peak := mostOf(row)
	if math.IsNaN(peak - peak) {
		return math.NaN()
	}
	terms := mapRow(row, func(x float64) float64 { return math.Exp(x - peak) })
	terms[slices.Index(row, peak)] = 0
	return math.Log1p(oracle.Sum(terms))
}

// sumSlack allows for the roundings of a sum of n terms of one sign.
func sumSlack(n int) float64 { return 4 + math.Sqrt(float64(min(n, 4096))) }

func reducing[T kern.Float](name string, f func([]T, kern.Matrix[T]) []T, define func([]float64) (_, _ []float64)) rowFunction[T] {
	return rowFunction[T]{name, false, func(dst, m kern.Matrix[T]) { f(dst.Data, m) }, define}
}

func locating[T kern.Float](name string, f func([]int, kern.Matrix[T]) []int, define func([]float64) (_, _ []float64)) rowFunction[T] {
	return rowFunction[T]{name, false, func(dst, m kern.Matrix[T]) {
		for i, j := range f(nil, m) {
			dst.Data[i] = T(j)
		}
	}, define}
}

func rewriting[T kern.Float](name string, f func(*kern.Matrix[T], kern.Matrix[T]) kern.Matrix[T], define func([]float64) (_, _ []float64)) rowFunction[T] {
	return rowFunction[T]{name, true, func(dst, m kern.Matrix[T]) { f(&dst, m) }, define}
}

func rowFunctions[T kern.Float]() []rowFunction[T] {
	return []rowFunction[T]{
		reducing("RowMin", kern.RowMin[T], func(row []float64) (_, _ []float64) { return exactly(leastOf(row)) }),
		reducing("RowMax", kern.RowMax[T], func(row []float64) (_, _ []float64) { return exactly(mostOf(row)) }),
		locating("RowArgMin", kern.RowArgMin[T], func(row []float64) (_, _ []float64) { return exactly(firstLeast(row)) }),
		locating("RowArgMax", kern.RowArgMax[T], func(row []float64) (_, _ []float64) { return exactly(firstLeast(negatedRow(row))) }),
		reducing("RowSums", kern.RowSums[T], func(row []float64) (_, _ []float64) {
			return within(oracle.Sum(row), sumSlack(len(row))*oracle.Sum(mapRow(row, math.Abs)))
		}),
		reducing("RowSqNorms", kern.RowSqNorms[T], func(row []float64) (_, _ []float64) {
			sum := oracle.Dot(row, row)
			return within(sum, sumSlack(len(row))*sum)
		}),
		reducing("RowMeans", kern.RowMeans[T], func(row []float64) (_, _ []float64) {
			mean := oracle.Sum(row) / float64(len(row))
			return within(mean, math.Abs(mean)+1e-3)
		}),
		reducing("RowMarked", func(dst []T, m kern.Matrix[T]) []T { return kern.RowMarked(dst, m, kern.MinMask(nil, m)) },
			func(row []float64) (_, _ []float64) {
				if len(row) == 0 {
					return exactly(0)
				}
				return exactly(leastOf(row))
			}),
		reducing("RowLogSumExp", kern.RowLogSumExp[T], func(row []float64) (_, _ []float64) {
			if peak := mostOf(row); !math.IsInf(peak, 0) {
				tail := logTail(row)
				return within(peak+tail, math.Abs(peak)+tail+sumSlack(len(row)))
			}
			return exactly(mostOf(row))
		}),
		rewriting("MinMask", kern.MinMask[T], func(row []float64) (_, _ []float64) { return exactly(slowLowest(row)...) }),
		rewriting("MaxMask", kern.MaxMask[T], func(row []float64) (_, _ []float64) { return exactly(slowHighest(row)...) }),
		rewriting("SubRowMax", kern.SubRowMax[T], func(row []float64) (_, _ []float64) {
			peak := mostOf(row)
			return exactly(mapRow(row, func(x float64) float64 { return float64(T(x) - T(peak)) })...)
		}),
		rewriting("Softmax", kern.Softmax[T], func(row []float64) (want, slack []float64) {
			peak, sum := mostOf(row), math.Exp(logTail(row))
			want = mapRow(row, func(x float64) float64 { return math.Exp(x-peak) / sum })
			return want, mapRow(row, func(x float64) float64 {
				return math.Exp(x-peak) / sum * (min(peak-x, 1000) + 4 + sumSlack(len(row)))
			})
		}),
		rewriting("LogSoftmax", kern.LogSoftmax[T], func(row []float64) (want, slack []float64) {
			peak, tail := mostOf(row), logTail(row)
			want = mapRow(row, func(x float64) float64 { return x - peak - tail })
			return want, mapRow(want, func(x float64) float64 { return -x * (8 + sumSlack(len(row))) })
		}),
	}
}

// closeTo reports whether got is within slack·eps of want. Infinities and NaNs must match.
func closeTo[T kern.Float](got T, want, slack float64) bool {
	if math.IsNaN(want - want) {
		return oracle.RelErr(float64(got), want) == 0
	}
	return math.Abs(float64(got)-want) <= slack*oracle.Eps[T]()
}

func widened[T kern.Float](row []T) []float64 {
	out := make([]float64, len(row))
	for j, x := range row {
		out[j] = float64(x)
	}
	return out
}
