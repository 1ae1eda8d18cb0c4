package contract_test

import (
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/simdkern/simdkern"
	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/internal/oracle"
	"github.com/simdkern/simdkern/kern"
)

// sharedShape returns a shape at which a call is worth several workers.
func sharedShape[T kern.Float](c call[T]) shape {
	switch {
	case testing.Short(): // only some of them, to spare an emulator
		return either(c.is(onPairs|into) && !c.is(allocates), shape{20, 30, 20, 3}, shape{100, 110, 130, 3})
	case c.is(takesPoints) || c.is(gonums) || c.is(looseShapes) || strings.HasPrefix(c.name, "nystrom"):
		return shared
	}
	return shape{700, 0, 250, 0}
}

// replays returns, for each call, a check that it gives what it gave alone on one worker.
func replays[T kern.Float](t *testing.T) (all []func()) {
	for number, c := range calls[T]() {
		var want []T
		backends.WithWorkers(1, func() { want = varied[T](sharedShape(c), number).play(t, c) })
		all = append(all, func() {
			if s := varied[T](sharedShape(c), number); !oracle.SameBits(s.play(t, c), want) {
				t.Errorf("%s, %v: the bits differ from those of a lone call", c.name, s)
			}
		})
	}
	return all
}

func TestACrowdGetsTheSameBits(t *testing.T) {
	all := slices.Concat(replays[float64](t), replays[float32](t))
	defer simdkern.SetWorkers(simdkern.SetWorkers(5))
	var crowd sync.WaitGroup
	for i := range max(200, len(all)) {
		crowd.Go(func() {
			if i%16 == 0 {
				simdkern.SetWorkers(2 + i/16%6)
			}
			all[i%len(all)]()
		})
	}
	crowd.Wait()
}

// What a server shares between requests: a kernel that builds a table on first use, packed points and a Pairs.
func TestValuesAreSafeToShare(t *testing.T) {
	s := newScene[float64](shape{9, 40, 5, 0})
	p := kern.Pairwise(kern.Matern(1.7, 2), s.x(), kern.Pack(s.y(s.k)))
	var crowd sync.WaitGroup
	var results [16][]float64
	for i := range results {
		crowd.Go(func() { results[i] = p.Matrix().Data })
	}
	crowd.Wait()
	for _, got := range results {
		if !oracle.SameBits(got, p.Matrix().Data) {
			t.Fatal("concurrent first uses disagree")
		}
	}
}

// hooked returns linear kernels that call hook from each kind of callback.
func hooked(hook func()) map[string]kern.Kernel {
	mercer := kern.Properties{Mercer: true}
	return map[string]kern.Kernel{
		"Func": kern.Func(func(x, y []float64) float64 { hook(); return x[0] * y[0] }, mercer),
		"Map":  kern.Linear().Map(func([]float64) { hook() }, mercer),
	}
}

// withCallbacks runs a subtest for each call that takes a kernel and each kind
// of callback. Each outcome that start gives comes from the same inputs.
func withCallbacks(t *testing.T, test func(t *testing.T, start func(hook func()) (*scene[float64], func() error))) {
	eachCall(t, takesKernel, func(t *testing.T, c call[float64]) {
		if c.is(differentiates) {
			return
		}
		for kind := range hooked(nil) {
			t.Run(kind, func(t *testing.T) {
				defer simdkern.SetWorkers(simdkern.SetWorkers(4))
				test(t, func(hook func()) (*scene[float64], func() error) {
					s := newScene[float64](either(kind == "Func", shape{90, 100, 150, 2}, shape{45, 50, 2, 2}))
					s.kernel = hooked(hook)[kind]
					return s, c.prepare(s)
				})
			})
		}
	})
}

// ending runs a call on a goroutine of its own, and says how that ended.
func ending(run func() error) (how string, value any) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer func() {
			if recovered := recover(); recovered != nil {
				how, value = "panic", recovered
			}
		}()
		how = "Goexit"
		value = run()
		how = "return"
	}()
	<-done
	return how, value
}

func TestCallbacksMayPanicOrExit(t *testing.T) {
	thrown := &struct{ int }{}
	withCallbacks(t, func(t *testing.T, start func(func()) (*scene[float64], func() error)) {
		var total atomic.Int64
		before, run := start(func() { total.Add(1) })
		if err := run(); err != nil {
			t.Fatal(err)
		}
		for want, leave := range map[string]func(){"panic": func() { panic(thrown) }, "Goexit": runtime.Goexit} {
			for _, at := range []int64{1, (total.Load() + 1) / 2} {
				var count atomic.Int64
				_, run := start(func() {
					if count.Add(1) == at {
						leave()
					}
				})
				if how, value := ending(run); how != want || how == "panic" && value != thrown {
					t.Errorf("a %s in callback %d ended the call with a %s of %v", want, at, how, value)
				}
			}
		}
		if after, run := start(func() {}); run() != nil || !oracle.SameBits(after.outcome(), before.outcome()) {
			t.Error("the next call goes wrong")
		}
	})
}

func TestCallbacksMayCallTheLibrary(t *testing.T) {
	inner := newScene[float64](shared).pairs()
	want := inner.LogSumExp()
	withCallbacks(t, func(t *testing.T, start func(func()) (*scene[float64], func() error)) {
		var count atomic.Int64
		plain, runPlain := start(func() {})
		nested, runNested := start(func() {
			if count.Add(1) <= 3 && !oracle.SameBits(inner.LogSumExp(), want) {
				t.Error("the inner call goes wrong")
			}
		})
		if err := errors.Join(runPlain(), runNested()); err != nil || !oracle.SameBits(nested.outcome(), plain.outcome()) {
			t.Errorf("the outer call goes wrong: %v", err)
		}
	})
}

func TestBlocksEndsAsItsCallbackDoes(t *testing.T) {
	p, stop := newScene[float64](shape{900, 900, 30, 0}).pairs(), errors.New("stop")
	defer simdkern.SetWorkers(simdkern.SetWorkers(4))
	for want, leave := range map[string]func() error{
		"return": func() error { return stop },
		"panic":  func() error { panic(stop) },
		"Goexit": func() error { runtime.Goexit(); return nil },
	} {
		for _, row := range []int{0, 450, 899} {
			var inside atomic.Int64
			how, value := ending(func() error {
				return p.Blocks(t.Context(), func(i, j int, block kern.Matrix[float64]) error {
					inside.Add(1)
					defer inside.Add(-1)
					runtime.Gosched()
					if j == 0 && i <= row && row < i+block.Rows {
						return leave()
					}
					return nil
				})
			})
			if how != want || how != "Goexit" && value != any(stop) || inside.Load() != 0 {
				t.Errorf("a %s at row %d ended the call with a %s of %v, and %d callbacks running", want, row, how, value, inside.Load())
			}
		}
	}
}

// A countdown is a context that ends after it has been asked so many times.
type countdown struct {
	context.Context
	left atomic.Int64
}

func endingAfter(looks int64) *countdown {
	c := &countdown{Context: context.Background()}
	c.left.Store(looks)
	return c
}

func (c *countdown) Err() error {
	if c.left.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

// looksOf returns how often run asks its context.
func looksOf(run func(ctx context.Context)) int64 {
	ctx := endingAfter(math.MaxInt64)
	run(ctx)
	return math.MaxInt64 - ctx.left.Load()
}

// Wherever a call is cancelled, it says so or has finished, and shows a callback only true values.
func TestCancelledCallsSaySo(t *testing.T) {
	shapes := []shape{small, {2, 3, 9000, 2}, {6, 7, 9000, 2}, {3, 4000, 40, 2}}
	eachCall(t, cancellable, func(t *testing.T, c call[float64]) {
		for number, of := range either(testing.Short(), shapes, shapes[:2]) {
			// A true distance is about p, or 0. What the memory held before is not.
			kernel := kern.Manhattan().Map(func(values []float64) {
				if i := slices.IndexFunc(values, func(v float64) bool { return !(v == 0 || v > float64(of.p)/64) }); i >= 0 {
					t.Errorf("%+v: a callback was given %v", of, values[i])
				}
			}, kern.Properties{})
			play := func(ctx context.Context) ([]float64, error) {
				s := newScene[float64](of)
				s.ctx, s.kernel = ctx, kernel
				run := c.prepare(s)
				kern.Gram(kern.Linear().Scaled(-1), s.in(8, 1)).LogSumExp() // leaves other numbers in the scratch memory
				err := run()
				return s.outcome(), err
			}
			var want []float64
			defer simdkern.SetWorkers(simdkern.SetWorkers(1 + number/3*2))
			looks := looksOf(func(ctx context.Context) { want, _ = play(ctx) })
			for look := int64(0); look < looks; look += 1 + looks/6 {
				if got, err := play(endingAfter(look)); !errors.Is(err, context.Canceled) && (look == 0 || err != nil || !oracle.SameBits(got, want)) {
					t.Fatalf("%+v, cancelled at look %d of %d: the error is %v", of, look, looks, err)
				}
			}
		}
	})
}

// The time to cancel is measured in the benchmarks. This finds, by counting,
// a shape in which the work between two looks at the context grows.
func TestLongCallsKeepLookingAtTheirContext(t *testing.T) {
	if testing.Short() {
		t.Skip("needs long calls")
	}
	const long, leastLooks = 1 << 20, 32
	defer simdkern.SetWorkers(simdkern.SetWorkers(1))
	data, out := make([]float32, 2*long), make([]float32, long)
	matrix := func(n, p int) kern.Matrix[float32] { return kern.View(n, p, data) }
	stored := func(k kern.Kernel, n, m, p int) func(context.Context) error {
		return func(ctx context.Context) error {
			return kern.Pairwise(k, matrix(n, p), matrix(m, p)).MatrixInto(ctx, kern.View(n, m, out))
		}
	}
	few := kern.Gram(kern.Linear(), matrix(1, 1))
	for name, run := range map[string]func(context.Context) error{
		"rows":     stored(kern.Dist(), long, 1, 2),
		"columns":  stored(kern.Dist(), 1, long, 2),
		"features": stored(kern.Manhattan(), 1, 1, 2*long),
		"angles":   stored(kern.Periodic(1), 1, 1, long),
		"diagonal": func(ctx context.Context) error {
			return kern.Gram(kern.Dist(), matrix(1, 2*long)).DiagInto(ctx, out[:1])
		},
		"product": func(ctx context.Context) error { return few.MulInto(ctx, kern.View(1, long, out), matrix(1, long)) },
	} {
		var err error
		if looks := looksOf(func(ctx context.Context) { err = run(ctx) }); err != nil || looks < leastLooks {
			t.Errorf("many %s: %d looks, error %v", name, looks, err)
		}
	}
}

// helperCount returns how many goroutines the library has started.
func helperCount() int {
	stacks := make([]byte, 1<<20)
	return strings.Count(string(stacks[:runtime.Stack(stacks, true)]), "created by github.com/simdkern/simdkern/internal/pool.")
}

// awaitNoHelpers is far more patient than the helpers, since a busy machine may not run them.
func awaitNoHelpers(t *testing.T) {
	t.Helper()
	for deadline := time.Now().Add(10 * time.Second); helperCount() > 0; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%d helpers never exit", helperCount())
		}
	}
}

// An idle library has no goroutines, so it leaks none and uses no CPU.
func TestHelpersAreCappedAndExit(t *testing.T) {
	p := newScene[float64](shape{600, 600, 30, 0}).pairs()
	for _, workers := range []int{1, 4} {
		awaitNoHelpers(t)
		var callers sync.WaitGroup
		var most atomic.Int64
		backends.WithWorkers(workers, func() {
			for range 6 {
				callers.Go(func() {
					_ = p.Blocks(t.Context(), func(i, _ int, _ kern.Matrix[float64]) error {
						if i == 0 {
							n := int64(helperCount())
							for seen := most.Load(); n > seen && !most.CompareAndSwap(seen, n); seen = most.Load() {
								runtime.Gosched()
							}
						}
						return nil
					})
				})
			}
			callers.Wait()
		})
		if most.Load() != int64(workers-1) {
			t.Errorf("SetWorkers(%d) gave %d helpers", workers, most.Load())
		}
	}
	awaitNoHelpers(t)
}

func TestSmallCallsStartNoHelpers(t *testing.T) {
	awaitNoHelpers(t)
	defer simdkern.SetWorkers(simdkern.SetWorkers(8))
	for number, c := range calls[float64]() {
		if varied[float64](small, number).play(t, c); helperCount() > 0 {
			t.Fatalf("%s starts a helper", c.name)
		}
	}
}

func TestSetWorkers(t *testing.T) {
	defer simdkern.SetWorkers(simdkern.SetWorkers(3))
	_ = checkRefusal(t, "a negative count", "simdkern.SetWorkers", false, do(func() { simdkern.SetWorkers(-1) }))
	if previous := simdkern.SetWorkers(math.MaxInt); previous != 3 {
		t.Errorf("the previous cap is %d, want 3", previous)
	}
	p := newScene[float64](shared).pairs()
	got := p.LogSumExp()
	if simdkern.SetWorkers(1); !oracle.SameBits(got, p.LogSumExp()) {
		t.Error("a cap beyond any machine changes the bits")
	}
}
