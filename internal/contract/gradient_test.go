package contract_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/kern"
)

func gradientCalls[T kern.Float]() (all []call[T]) {
	add := func(name string, t traits, prepare func(s *scene[T], p kern.Pairs[T]) func() error) {
		all = append(all, call[T]{"kern.Pairs." + name, t | onPairs | differentiates, func(s *scene[T]) func() error {
			if strings.Contains(s.kernel.String(), "…") { // a callback has no derivative
				s.kernel = kern.RationalQuadratic(0.1, 1.3).Scaled(2)
			}
			return prepare(s, s.pairs())
		}})
	}
	add("GradParams", allocates, func(s *scene[T], p kern.Pairs[T]) func() error {
		w := s.in(s.n, s.k)
		return do(func() { s.values = rounded(s.values, p.GradParams(w)) })
	})
	add("GradParamsInto", into, func(s *scene[T], p kern.Pairs[T]) func() error {
		w, count := s.in(s.n, s.k), len(s.kernel.Params())
		// The destination is float64 in either precision, so only one of them can have it as an operand.
		dst := make([]float64, count)
		if doubles, ok := any(s).(*scene[float64]); ok {
			dst = doubles.vector(count, output)
		}
		s.values = make([]T, count)
		return func() error {
			err := p.GradParamsInto(s.ctx, dst, w)
			s.values = rounded(s.values, dst)
			return err
		}
	})
	add("GradX", allocates, func(s *scene[T], p kern.Pairs[T]) func() error {
		v := s.vector(s.k, input)
		return do(func() { s.matrix = p.GradX(v) })
	})
	add("GradXInto", into, func(s *scene[T], p kern.Pairs[T]) func() error {
		features := s.p
		if s.points != nil && *s.points != nil && s.n == 0 {
			_, features = (*s.points).Dims()
		}
		v, dst := s.vector(s.k, input), s.out(s.n, features)
		return func() error { return p.GradXInto(s.ctx, dst, v) }
	})
	return all
}

func rounded[T kern.Float](room []T, values []float64) []T {
	room = room[:0]
	for _, v := range values {
		room = append(room, T(v))
	}
	return room
}

func TestLongGradientsAreBounded(t *testing.T) {
	if testing.Short() {
		t.Skip("needs long calls")
	}
	const long, leastLooks, scratchLimit = 1 << 17, 32, 16 << 20
	data, out := slices.Repeat([]float32{1, 2, 4, 3, 7}, 1<<20), make([]float32, long)
	many := kern.RBF(1)
	for i := range 300 {
		many = many.Plus(kern.Laplacian(float64(i)).Scaled(2))
	}
	for name, c := range map[string]struct {
		kernel kern.Kernel
		shape
	}{
		"pairs":    {kern.Matern(1.5, 1).WithLengthScales([]float64{1, 2, 3}), shape{n: 2200, k: 2200, p: 3}},
		"terms":    {many, shape{n: 100, k: 100, p: 3}},
		"features": {kern.Cosine().Plus(kern.RBF(1)), shape{n: 1, k: 2, p: long}},
		"strays":   {kern.RBF(1).WithLengthScales([]float64{1e-30}), shape{n: 40, k: 40, p: 1}},
	} {
		p := kern.Pairwise(c.kernel, kern.View(c.n, c.p, data), kern.View(c.k, c.p, data[1:]))
		params := p.GradParams(kern.View(c.n, c.k, data)) // a composite kernel is differentiated on first use
		for _, run := range []func(ctx context.Context){
			func(ctx context.Context) { _ = p.GradParamsInto(ctx, params, kern.View(c.n, c.k, data)) },
			func(ctx context.Context) { _ = p.GradXInto(ctx, kern.View(c.n, c.p, out), data[:c.k]) },
		} {
			var looks int64
			liveBytes() // empties the pools
			if bytes := allocatedBy(func() { backends.WithWorkers(1, func() { looks = looksOf(run) }) }); bytes > scratchLimit || looks < leastLooks {
				t.Errorf("many %s: %d bytes allocated, and %d looks at the context", name, bytes, looks)
			}
		}
	}
}
