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
	x, y := s.matrices[0], s.matrices[min(1, len(s.matrices)-1)]
	for _, loops := range []map[string]func(){s.plainVectors(x.Data, y.Data), s.plainRows(x), s.plainPairs(y), s.plainProducts(x, y)} {
		if loop := loops[s.op]; loop != nil {
			s.rivals = []rival{{"plain Go", loop}}
		}
	}
}

func (s *stage[T]) plainVectors(x, y []T) map[string]func() {
	out := s.out.Data
	return map[string]func(){
		"sum":      func() { out[0] = plainSum(x) },
		"min":      func() { out[0] = x[plainArgMin(x)] },
		"max":      func() { out[0] = x[plainArgMax(x)] },
		"argmin":   func() { out[0] = T(plainArgMin(x)) },
		"argmax":   func() { out[0] = T(plainArgMax(x)) },
		"vlogsum":  func() { out[0] = plainLogSum(x) },
		"vsoftmax": func() { plainSoftmax(out, x) },
		"dot":      func() { out[0] = plainDot(x, y) },
		"vsqdist":  func() { out[0] = plainSqDist(x, y) },
		"norm":     func() { out[0] = T(math.Sqrt(float64(plainDot(x, x)))) },
		"vdist":    func() { out[0] = T(math.Sqrt(float64(plainSqDist(x, y)))) },
		"vcosine":  func() { out[0] = plainCosine(x, y) },
		"axpy":     func() { plainAxpy(0.5, x, y) },
		"scale": func() {
			for i := range x {
				x[i] *= -1.0
			}
		},
		"exp": func() {
			for i, v := range x {
				out[i] = T(math.Exp(float64(v)))
			}
		},
		"log": func() {
			for i, v := range x {
				out[i] = T(math.Log(float64(v)))
			}
		},
		"tanh": func() {
			for i, v := range x {
				out[i] = T(math.Tanh(float64(v)))
			}
		},
		"sqrt": func() {
			for i, v := range x {
				out[i] = T(math.Sqrt(float64(v)))
			}
		},
	}
}

func (s *stage[T]) eachRow(f func(row []T) T) func() {
	x, out := s.matrices[0], s.out.Data
	return func() {
		for i := range x.Rows {
			out[i] = f(x.Row(i))
		}
	}
}

func (s *stage[T]) rewrite(f func(dst, row []T)) func() {
	x, out := s.matrices[0], s.out
	return func() {
		for i := range x.Rows {
			f(out.Row(i), x.Row(i))
		}
	}
}

func (s *stage[T]) plainRows(x kern.Matrix[T]) map[string]func() {
	out := s.out
	return map[string]func(){
		"rowsums":    s.eachRow(plainSum[T]),
		"rowmeans":   s.eachRow(func(row []T) T { return plainSum(row) / T(len(row)) }),
		"rowsqnorms": s.eachRow(func(row []T) T { return plainDot(row, row) }),
		"rowmin":     s.eachRow(func(row []T) T { return row[plainArgMin(row)] }),
		"rowmax":     s.eachRow(func(row []T) T { return row[plainArgMax(row)] }),
		"logsumexp":  s.eachRow(plainLogSum[T]),
		"softmax":    s.rewrite(plainSoftmax[T]),
		"logsoftmax": s.rewrite(func(dst, row []T) { plainShift(dst, row, plainLogSum(row)) }),
		"subrowmax":  s.rewrite(func(dst, row []T) { plainShift(dst, row, row[plainArgMax(row)]) }),
		"minmask":    s.rewrite(func(dst, row []T) { plainMask(dst, row, row[plainArgMin(row)]) }),
		"maxmask":    s.rewrite(func(dst, row []T) { plainMask(dst, row, row[plainArgMax(row)]) }),
		"colmeans": func() {
			clear(out.Data)
			for i := range x.Rows {
				plainAxpy(1/T(x.Rows), x.Row(i), out.Data)
			}
		},
		"lift": func() {
			for i, v := range x.Data {
				row := out.Row(i)
				for j := range row {
					row[j] = v
				}
			}
		},
	}
}

func (s *stage[T]) plainPairs(y kern.Matrix[T]) map[string]func() {
	g := 1 / T(s.p)
	return map[string]func(){
		"sqdist": s.rewrite(func(dst, row []T) {
			for j := range dst {
				dst[j] = plainSqDist(row, y.Data[j*y.Stride:])
			}
		}),
		"rbf": s.rewrite(func(dst, row []T) {
			for j := range dst {
				dst[j] = T(math.Exp(float64(-g * plainSqDist(row, y.Data[j*y.Stride:]))))
			}
		}),
		"nearest": s.eachRow(func(row []T) T {
			least := T(math.Inf(1))
			for j := range y.Rows {
				if d := plainSqDist(row, y.Data[j*y.Stride:]); d < least {
					least = d
				}
			}
			return least
		}),
		"rbfmul": s.eachRow(func(row []T) (sum T) {
			for j, v := range s.matrices[2].Data {
				sum += v * T(math.Exp(float64(-g*plainSqDist(row, y.Data[j*y.Stride:]))))
			}
			return sum
		}),
	}
}

// plainProducts runs along the rows of b wherever they are stored as rows.
func (s *stage[T]) plainProducts(a, b kern.Matrix[T]) map[string]func() {
	c := s.out
	return map[string]func(){
		"gemv": s.eachRow(func(row []T) T { return plainDot(row, b.Data) }),
		"gemvt": func() {
			clear(c.Data)
			for i, v := range b.Data {
				plainAxpy(v, a.Row(i), c.Data)
			}
		},
		"gemm": s.rewrite(func(dst, row []T) {
			clear(dst)
			for l, v := range row {
				plainAxpy(v, b.Row(l), dst)
			}
		}),
		"gemmnt": s.rewrite(func(dst, row []T) {
			for j := range dst {
				dst[j] = plainDot(row, b.Data[j*b.Stride:])
			}
		}),
		"gemmtn": func() {
			clear(c.Data)
			for l := range a.Rows {
				for i, v := range a.Row(l) {
					plainAxpy(v, b.Row(l), c.Row(i))
				}
			}
		},
	}
}

func plainAxpy[T kern.Float](alpha T, x, y []T) {
	for i, v := range x {
		y[i] += alpha * v
	}
}

func plainShift[T kern.Float](dst, x []T, by T) {
	for i, v := range x {
		dst[i] = v - by
	}
}

func plainMask[T kern.Float](dst, x []T, target T) {
	for i, v := range x {
		if dst[i] = 0; v == target {
			dst[i] = 1
		}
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

func plainArgMax[T kern.Float](x []T) (at int) {
	greatest := x[0]
	for i, v := range x {
		if v > greatest {
			at, greatest = i, v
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
