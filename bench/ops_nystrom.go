package main

import (
	"github.com/simdkern/simdkern/kern"
	"github.com/simdkern/simdkern/nystrom"
)

// nystromOperations approximate the RBF kernel of n points with k landmarks, or with all n if that is fewer.
func nystromOperations[T kern.Float]() descriptions[T] {
	return descriptions[T]{
		"nystrom":        fitAndFeatures[T],
		"nystromfit":     func(s *stage[T]) { s.fitting(nystrom.Uniform) },
		"nystrompivoted": func(s *stage[T]) { s.fitting(nystrom.PivotedCholesky) },
		"nystrommulvec": func(s *stage[T]) {
			f, v := s.fitted(), s.input(1, s.n).Data
			s.flops *= 2
			s.run = func() { s.out = asRow(f.MulVec(v)) }
		},
		"nystrommatrix": func(s *stage[T]) {
			s.n = min(s.n, 2000)
			f, dst := s.fitted(), s.output(s.n, s.n)
			s.flops = float64(s.n) * float64(s.n) * float64(s.k)
			s.forms(func() { s.err = f.MatrixInto(s.ctx, dst) }, func() { s.out = f.Matrix() })
		},
		"nystromc": func(s *stage[T]) {
			f, _ := s.fitted(), s.output(s.k, s.n)
			s.run = func() { s.out = f.C() }
		},
		"nystromw": func(s *stage[T]) {
			f := s.fitted()
			s.flops = s.cholesky()
			s.run = func() { s.out = f.W() }
		},
	}
}

// landmarked returns the kernel and the points, and counts the work of the points against the landmarks.
func (s *stage[T]) landmarked() (kern.Kernel, kern.Points[T]) {
	s.k = min(s.k, s.n)
	s.flops = float64(s.n) * float64(s.k) * float64(2*s.p+functionFlops)
	return kern.RBF(1 / float64(s.p)), s.points(s.data(s.n, s.p), false)
}

func (s *stage[T]) cholesky() (flops float64) { return float64(s.k) * float64(s.k) * float64(s.k) / 3 }

func (s *stage[T]) fitted() *nystrom.Factor[T] {
	kernel, x := s.landmarked()
	f, err := nystrom.New(s.ctx, kernel, x, nystrom.Options{Size: s.k})
	s.err = err
	return f
}

func (s *stage[T]) fitting(sampler nystrom.Sampler) {
	kernel, x := s.landmarked()
	if sampler == nystrom.PivotedCholesky {
		s.flops += float64(s.n) * float64(s.k) * float64(s.k)
	} else {
		s.flops = s.flops*float64(s.k)/float64(2*s.n) + s.cholesky()
	}
	var f *nystrom.Factor[T]
	s.run = func() { f, s.err = nystrom.New(s.ctx, kernel, x, nystrom.Options{Size: s.k, Sampler: sampler}) }
	s.result = func() []float64 { return []float64{float64(f.Rank())} }
}

func fitAndFeatures[T kern.Float](s *stage[T]) {
	kernel, x := s.landmarked()
	landmarks, dst := s.data(s.k, s.p), s.output(s.n, s.k)
	s.flops += s.cholesky() + float64(s.n)*float64(s.k)*float64(s.k)
	s.run = func() {
		var f *nystrom.Factor[T]
		switch f, s.err = nystrom.FromLandmarks(s.ctx, kernel, x, landmarks); {
		case s.err != nil:
		case s.has("alloc"):
			s.out, s.err = f.Features(x)
		default:
			s.out = dst.Slice(0, s.n, 0, f.Rank())
			s.err = f.FeaturesInto(s.ctx, s.out, x)
		}
	}
	// Features are defined up to a rotation, so their products are what is compared.
	s.result = func() []float64 {
		last := s.out.Slice(max(s.n-64, 0), s.n, 0, s.out.Cols)
		return sample(kern.Gram[T](kern.Linear(), last).Matrix())
	}
}
