package main

import (
	"math"
	"slices"

	"github.com/simdkern/simdkern/kern"
)

// addPlainLoop gives a workload of the fallback its one rival: the loop that a Go programmer would write.
func (s *stage[T]) addPlainLoop() {
	if !s.has("purego") || len(s.matrices) == 0 || s.has("alloc") || s.has(gramOptions...) {
		return
	}
	x, y, out, g := s.matrices[0], s.matrices[min(1, len(s.matrices)-1)], s.out, 1/T(s.p)
	eachRow := func(f func(row []T) T) func() {
		return func() {
			for i := range x.Rows {
				out.Data[i] = f(x.Row(i))
			}
		}
	}
	rewrite := func(f func(dst, row []T)) func() {
		return func() {
			for i := range x.Rows {
				f(out.Row(i), x.Row(i))
			}
		}
	}
	sum, logSum, softmax := eachRow(plainSum[T]), eachRow(plainLogSum[T]), rewrite(plainSoftmax[T])
	least := eachRow(func(row []T) T { return row[plainArgMin(row)] })
	loops := map[string]func(){
		"sum": sum, "rowsums": sum, "min": least, "rowmin": least, "vlogsum": logSum, "logsumexp": logSum, "vsoftmax": softmax, "softmax": softmax,
		"rowmeans": eachRow(func(row []T) T { return plainSum(row) / T(len(row)) }),
		"dot":      eachRow(func(row []T) T { return plainDot(row, y.Data) }),
		"norm":     eachRow(func(row []T) T { return T(math.Sqrt(float64(plainDot(row, row)))) }),
		"vdist":    eachRow(func(row []T) T { return T(math.Sqrt(float64(plainSqDist(row, y.Data)))) }),
		"vcosine":  eachRow(func(row []T) T { return plainCosine(row, y.Data) }),
		"exp": rewrite(func(dst, row []T) {
			for i, v := range row {
				dst[i] = T(math.Exp(float64(v)))
			}
		}),
		"log": rewrite(func(dst, row []T) {
			for i, v := range row {
				dst[i] = T(math.Log(float64(v)))
			}
		}),
		"tanh": rewrite(func(dst, row []T) {
			for i, v := range row {
				dst[i] = T(math.Tanh(float64(v)))
			}
		}),
		"sqrt": rewrite(func(dst, row []T) {
			for i, v := range row {
				dst[i] = T(math.Sqrt(float64(v)))
			}
		}),
		"minmask": rewrite(func(dst, row []T) {
			least := row[plainArgMin(row)]
			for i, v := range row {
				if dst[i] = 0; v == least {
					dst[i] = 1
				}
			}
		}),
		"sqdist": rewrite(func(dst, row []T) {
			for j := range dst {
				dst[j] = plainSqDist(row, y.Data[j*y.Stride:])
			}
		}),
		"rbf": rewrite(func(dst, row []T) {
			for j := range dst {
				dst[j] = T(math.Exp(float64(-g * plainSqDist(row, y.Data[j*y.Stride:]))))
			}
		}),
		"nearest": eachRow(func(row []T) T {
			least := T(math.Inf(1))
			for j := range y.Rows {
				if d := plainSqDist(row, y.Data[j*y.Stride:]); d < least {
					least = d
				}
			}
			return least
		}),
		"rbfmul": eachRow(func(row []T) (sum T) {
			for j, v := range s.matrices[2].Data {
				sum += v * T(math.Exp(float64(-g*plainSqDist(row, y.Data[j*y.Stride:]))))
			}
			return sum
		}),
	}
	if loop := loops[s.op]; loop != nil {
		s.rivals = []rival{{"plain Go", loop}}
	}
}

func plainSum[T kern.Float](x []T) (sum T) {
	for _, v := range x {
		sum += v
	}
	return sum
}

func plainDot[T kern.Float](x, y []T) (sum T) {
	for i, v := range x {
		sum += v * y[i]
	}
	return sum
}

func plainSqDist[T kern.Float](x, y []T) (sum T) {
	for i, v := range x {
		sum += (v - y[i]) * (v - y[i])
	}
	return sum
}

func plainCosine[T kern.Float](x, y []T) T {
	var xy, xx, yy T
	for i, v := range x {
		xy, xx, yy = xy+v*y[i], xx+v*v, yy+y[i]*y[i]
	}
	return xy / T(math.Sqrt(float64(xx*yy)))
}

func plainArgMin[T kern.Float](x []T) (at int) {
	least := x[0]
	for i, v := range x {
		if v < least {
			at, least = i, v
		}
	}
	return at
}

func plainLogSum[T kern.Float](x []T) T {
	peak, sum := slices.Max(x), 0.0
	for _, v := range x {
		sum += math.Exp(float64(v - peak))
	}
	return peak + T(math.Log(sum))
}

func plainSoftmax[T kern.Float](dst, x []T) {
	peak, sum := slices.Max(x), T(0)
	for i, v := range x {
		dst[i] = T(math.Exp(float64(v - peak)))
		sum += dst[i]
	}
	for i := range dst {
		dst[i] /= sum
	}
}
