package main

import "github.com/simdkern/simdkern/kern"

func rowOperations[T kern.Float]() descriptions[T] {
	return descriptions[T]{
		"softmax":    rowMap(kern.Softmax[T], functionFlops),
		"logsoftmax": rowMap(kern.LogSoftmax[T], functionFlops),
		"minmask":    rowMap(kern.MinMask[T], 2),
		"maxmask":    rowMap(kern.MaxMask[T], 2),
		"subrowmax":  rowMap(kern.SubRowMax[T], 2),
		"logsumexp":  rowFold(kern.RowLogSumExp[T], functionFlops),
		"rowmin":     rowFold(kern.RowMin[T], 1),
		"rowmax":     rowFold(kern.RowMax[T], 1),
		"rowsums":    rowFold(kern.RowSums[T], 1),
		"rowmeans":   rowFold(kern.RowMeans[T], 1),
		"rowsqnorms": rowFold(kern.RowSqNorms[T], 2),
		"rowargmin":  rowFind(kern.RowArgMin[T]),
		"rowargmax":  rowFind(kern.RowArgMax[T]),
		"colmeans": func(s *stage[T]) {
			m, dst := s.scores(1), s.vectorOutput(s.k)
			s.run = func() { s.out = asRow(kern.ColMeans(dst, m)) }
		},
		"rowmarked": func(s *stage[T]) {
			m, mask, dst := s.scores(2), s.matrix(s.n, s.k), s.vectorOutput(s.n)
			kern.MinMask(&mask, m)
			s.run = func() { s.out = asRow(kern.RowMarked(dst, m, mask)) }
		},
		"lift": func(s *stage[T]) {
			v, dst := s.input(1, s.n).Data, s.matrixOutput()
			s.run = func() { s.out = kern.Lift(dst, v, s.k) }
		},
		"center": func(s *stage[T]) {
			m := s.scores(4)
			s.inPlace(m)
			s.forms(func() { kern.Center(&m, m) }, func() { s.out = kern.Center(nil, m) })
		},
	}
}

func (s *stage[T]) scores(flopsEach int) kern.Matrix[T] {
	s.flops = float64(flopsEach) * float64(s.n) * float64(s.k)
	return s.data(s.n, s.k)
}

// matrixOutput returns a row function's dst, which is nil for the allocating form.
func (s *stage[T]) matrixOutput() *kern.Matrix[T] {
	if dst := s.output(s.n, s.k); !s.has("alloc") {
		return &dst
	}
	return nil
}

// vectorOutput is matrixOutput for a vector.
func (s *stage[T]) vectorOutput(n int) []T {
	if dst := s.output(1, n); !s.has("alloc") {
		return dst.Data
	}
	return nil
}

func rowMap[T kern.Float](f func(*kern.Matrix[T], kern.Matrix[T]) kern.Matrix[T], flops int) func(*stage[T]) {
	return func(s *stage[T]) {
		m, dst := s.scores(flops), s.matrixOutput()
		s.run = func() { s.out = f(dst, m) }
	}
}

func rowFold[T kern.Float](f func([]T, kern.Matrix[T]) []T, flops int) func(*stage[T]) {
	return func(s *stage[T]) {
		m, dst := s.scores(flops), s.vectorOutput(s.n)
		s.run = func() { s.out = asRow(f(dst, m)) }
	}
}

func rowFind[T kern.Float](f func([]int, kern.Matrix[T]) []int) func(*stage[T]) {
	return func(s *stage[T]) {
		m, found, places := s.scores(1), s.output(1, s.n), make([]int, s.n)
		s.forms(func() { f(places, m) }, func() { places = f(nil, m) })
		s.result = func() []float64 {
			update(found, func(_, i int, _ T) T { return m.At(i, places[i]) })
			return sample(found)
		}
	}
}

// centerer applies the means of an n×n matrix to another.
func centerer[T kern.Float](s *stage[T]) {
	s.k = s.n
	m, dst := s.scores(3), s.matrixOutput()
	c := kern.NewCenterer(m)
	s.run = func() { s.out = c.Apply(dst, m) }
}
