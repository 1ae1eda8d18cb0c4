package nystrom_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/internal/oracle"
	"github.com/simdkern/simdkern/kern"
	"github.com/simdkern/simdkern/nystrom"
)

func panicked(call func()) (err error) {
	defer func() { err, _ = recover().(error) }()
	call()
	return nil
}

func failure[V any](_ V, err error) error { return err }

func TestBadCalls(t *testing.T) { backends.Both(t, badCalls[float64], badCalls[float32]) }

func badCalls[T kern.Float](t *testing.T) {
	type options = nystrom.Options
	ctx, k, x := t.Context(), kern.RBF(1), normal[T](1, 5, 2)
	var noContext context.Context
	spoiled := func(v float64) kern.Matrix[T] {
		m := x.Clone()
		m.Set(3, 1, T(v))
		return m
	}
	build := func(k kern.Kernel, x kern.Points[T], o options) error { return failure(nystrom.New(ctx, k, x, o)) }
	from := func(x, landmarks kern.Points[T]) error { return failure(nystrom.FromLandmarks(ctx, k, x, landmarks)) }
	f, ragged := fit(t, k, x, options{Sample: []int{0, 1}}), kern.Slices([][]T{{1, 2}, {3}})
	indefinite := fit(t, kern.Dist(), x, options{Size: 2})
	illConditioned := fit(t, kern.RBF(1e-8), x, options{Size: 2})
	const many = 1 << 20
	long := kern.New[T](many, 0)
	huge, dst := fit(t, k, long, options{Size: 1}), kern.View(5, 2, slices.Repeat([]T{7}, 10))

	for want, err := range map[string]error{
		"New: the context is nil":                  failure(nystrom.New(noContext, k, x, options{})),
		"New: the Kernel is the zero value":        build(kern.Kernel{}, x, options{}),
		"New: the kernel has 1 length scales":      build(k.WithLengthScales([]float64{1}), x, options{}),
		"New: x is nil":                            build(k, nil, options{}),
		"New: x is ragged":                         build(k, ragged, options{}),
		"New: x is 65536×65536":                    build(k, kern.Matrix[T]{Rows: 1 << 16, Cols: 1 << 16, Stride: 1 << 16}, options{}),
		"New: x selects point 5":                   build(k, kern.Select(x, []int{5}), options{}),
		"New: point 3 of x is not finite":          build(k, spoiled(math.NaN()), options{Sample: []int{0}}),
		"New: Options.Sample[1] is 5":              build(k, x, options{Sample: []int{0, 5}}),
		"New: Options.Sample[0] is -1":             build(k, x, options{Sample: []int{-1}}),
		"New: Options.Size is 6":                   build(k, x, options{Size: 6}),
		"New: Options.Size is -1":                  build(k, x, options{Size: -1}),
		"New: Options.Sampler is 2":                build(k, x, options{Sampler: 2}),
		"New: a 1048576×1048576 result":            build(k, long, options{Size: many}),
		"New: a 200000×200000 result":              build(k, x, options{Sample: make([]int, 200000)}),
		"New: Exponentiated(1) is not finite on l": build(kern.Exponentiated(1), spoiled(30), options{Size: 5}),
		"New: Exponentiated(1) is not finite on p": build(kern.Exponentiated(1), spoiled(30), options{Sampler: nystrom.PivotedCholesky}),

		"FromLandmarks: point 3 of x is not finite":           from(spoiled(math.Inf(1)), x),
		"FromLandmarks: point 3 of landmarks is not finite":   from(x, spoiled(math.Inf(-1))),
		"FromLandmarks: landmarks is nil":                     from(x, (*kern.Matrix[T])(nil)),
		"FromLandmarks: x is 5×2, as points by features, but": from(x, column[T](1)),

		"Factor.Features: y is ragged":                          failure(f.Features(ragged)),
		"Factor.Features: y is nil":                             failure(f.Features(nil)),
		"Factor.Features: y is 1×1, as points by features, but": failure(f.Features(column[T](1))),
		"Factor.FeaturesInto: point 3 of y is not finite":       f.FeaturesInto(ctx, dst, spoiled(math.NaN())),
		"Factor.FeaturesInto: dst is 5×2, want 1×2":             f.FeaturesInto(ctx, dst, x.Slice(0, 1, 0, 2)),
		"Factor.FeaturesInto: dst overlaps y":                   f.FeaturesInto(ctx, dst, dst),
		"Factor.FeaturesInto: dst overlaps":                     illConditioned.FeaturesInto(ctx, dst, dst),
		"Factor.FeaturesInto: the context is nil":               f.FeaturesInto(noContext, dst, x),
		"Factor.FeaturesInto: Dist() is indefinite":             indefinite.FeaturesInto(ctx, dst, x),
		"Factor.MatrixInto: dst is 5×2, want 5×5":               f.MatrixInto(ctx, dst),
		"Factor.MatrixInto: the context is nil":                 f.MatrixInto(noContext, kern.New[T](5, 5)),
		"Factor.Matrix: a 1048576×1048576 result":               panicked(func() { huge.Matrix() }),
		"Factor.MulVec: v has length 0, want 5":                 panicked(func() { f.MulVec(nil) }),
	} {
		if err == nil || !strings.HasPrefix(err.Error(), "nystrom."+want) {
			t.Errorf("got %v, want nystrom.%s…", err, want)
		}
	}
	if slices.Max(dst.Data) != 7 || slices.Min(dst.Data) != 7 {
		t.Errorf("a refused call wrote %v", dst)
	}
}

// A countdown is a context that ends after it has been asked so many times.
type countdown struct {
	context.Context
	left atomic.Int64
}

func (c *countdown) Err() error {
	if c.left.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

// TestCancellation ends each call at each point where it looks at its context.
func TestCancellation(t *testing.T) {
	t.Run("f64", cancellation[float64])
	t.Run("f32", cancellation[float32])
}

func cancellation[T kern.Float](t *testing.T) {
	const n = 12
	x := normal[T](1, n, 2)
	x.Set(0, 0, 1e4)
	for _, c := range []struct {
		k        kern.Kernel
		definite bool
	}{{kern.RBF(1), true}, {kern.RBF(1e-6), true}, {unlabelled(kern.Linear()), true}, {kern.Dist(), false}, {kern.SqDist(), false}} {
		k, f := c.k, fit(t, c.k, x, nystrom.Options{Sample: upTo(4)})
		calls := []func(context.Context) error{
			func(ctx context.Context) error {
				return failure(nystrom.New(ctx, k, x, nystrom.Options{Size: 4, Sampler: nystrom.PivotedCholesky}))
			},
			func(ctx context.Context) error { return failure(nystrom.FromLandmarks(ctx, k, x, x)) },
			func(ctx context.Context) error { return f.MatrixInto(ctx, kern.New[T](n, n)) },
		}
		if c.definite {
			calls = append(calls, func(ctx context.Context) error { return f.FeaturesInto(ctx, kern.New[T](n, f.Rank()), x) })
		}
		for i, call := range calls {
			for looks := int64(0); ; looks += 1 + looks/int64(sized(math.MaxInt, 4)) {
				ctx := &countdown{Context: t.Context()}
				ctx.left.Store(looks)
				err := call(ctx)
				if looks > 0 && ctx.left.Load() >= 0 && err == nil {
					break
				}
				if !errors.Is(err, context.Canceled) {
					t.Fatalf("%v, call %d, cancelled after %d looks: got %v", k, i, looks, err)
				}
			}
		}
	}
}

func TestSameBits(t *testing.T) { backends.Both(t, sameBits[float64], sameBits[float32]) }

func sameBits[T kern.Float](t *testing.T) {
	n := sized(1031, 257)
	x := normal[T](1, n, 6)
	copy(x.Row(n-1), x.Row(0))
	for _, c := range []struct {
		k        kern.Kernel
		size     int
		definite bool
	}{
		{kern.RBF(0.5), sized(270, 40), true},
		{kern.RBF(1e-4), 40, true},
		{unlabelled(kern.Polynomial(1, 1, 2)), 50, true},
		{kern.Dist(), 37, false},
		{kern.Sigmoid(0.01, 1), 37, false},
	} {
		results := func() []T {
			f := fit(t, c.k, x, nystrom.Options{Size: c.size, Sampler: nystrom.PivotedCholesky})
			m, z := f.Matrix(), kern.New[T](n, 0)
			if c.definite {
				z = features(t, f, x)
			}
			if !oracle.SameBits(m.Row(n-1), kern.ByCols(m).CopyPoint(nil, 0)) || !oracle.SameBits(z.Row(0), z.Row(n-1)) {
				t.Errorf("%v: equal points have different bits", c.k)
			}
			return slices.Concat(m.Data, z.Data, f.W().Data, f.MulVec(x.Data[:n]))
		}
		var want []T
		backends.WithWorkers(1, func() { want = results() })
		backends.WithWorkers(7, func() {
			if !oracle.SameBits(results(), want) {
				t.Errorf("%v: 7 workers give other bits than 1", c.k)
			}
		})
	}
}

func TestConcurrentUse(t *testing.T) {
	x := normal[float64](1, sized(600, 100), 4)
	f := fit(t, kern.RBF(0.5), x, nystrom.Options{})
	results := func() []float64 {
		z, err := f.Features(x)
		if err != nil {
			t.Error(err)
		}
		return slices.Concat(z.Data, f.Matrix().Data, f.W().Data, f.C().Data, f.MulVec(x.Data[:x.Rows]))
	}
	want := results()
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			if !oracle.SameBits(results(), want) {
				t.Error("a concurrent call gave other bits")
			}
		})
	}
	group.Wait()
}

func TestSmallFeaturesDoNotAllocate(t *testing.T) {
	x := normal[float32](1, 200, 4)
	for _, k := range []kern.Kernel{kern.RBF(0.5), kern.RBF(1e-4), unlabelled(kern.Linear())} {
		f := fit(t, k, x, nystrom.Options{})
		ctx, dst := t.Context(), kern.New[float32](3, f.Rank())
		backends.NoAllocs(t, "FeaturesInto of "+k.String(), func() {
			if err := errors.Join(f.FeaturesInto(ctx, dst, x.Slice(0, 3, 0, 4)), f.FeaturesInto(ctx, dst, kern.ByCols(x.Slice(0, 4, 0, 3)))); err != nil {
				t.Fatal(err)
			}
		})
	}
}
