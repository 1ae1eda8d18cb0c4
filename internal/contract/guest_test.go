package contract_test

import (
	"context"
	"errors"
	"os"
	"regexp"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/simdkern/simdkern"
	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/internal/oracle"
	"github.com/simdkern/simdkern/kern"
)

// A bubble ends only when its goroutines have, and the runtime stops any use of its channels from outside.
func TestCallsWorkInsideAndBesideABubble(t *testing.T) {
	defer simdkern.SetWorkers(simdkern.SetWorkers(4))
	all := replays[float64](t)
	awaitNoHelpers(t)
	inside := func(*testing.T) {
		for _, replay := range all {
			replay()
		}
		synctest.Wait()
	}
	synctest.Test(t, inside)

	p, done := newScene[float64](shared).pairs(), new(atomic.Bool)
	want := p.LogSumExp()
	var outside sync.WaitGroup
	outside.Go(func() {
		for !done.Load() {
			if !oracle.SameBits(p.LogSumExp(), want) {
				t.Error("a call beside the bubble goes wrong")
			}
		}
	})
	synctest.Test(t, inside)
	done.Store(true)
	outside.Wait()
}

func TestTheHeapKeepsNoAdvice(t *testing.T) {
	m := kern.Gram(kern.Linear(), kern.New[float64](1500, 1)).Matrix()
	mappings, err := os.ReadFile("/proc/self/smaps")
	if err != nil || testing.Short() {
		t.Skip("needs Linux, and no emulator's own mappings")
	}
	if regexp.MustCompile(`VmFlags:.* hg\b`).Match(mappings) {
		t.Error("a mapping is marked for huge pages")
	}
	runtime.KeepAlive(m)
}

func TestVectorsStayOnTheCallersGoroutine(t *testing.T) {
	defer simdkern.SetWorkers(simdkern.SetWorkers(8))
	awaitNoHelpers(t)
	for _, c := range vectorCalls[float64]() {
		if c.is(looseShapes) {
			continue
		}
		run := c.prepare(newScene[float64](shape{n: 1 << 18, p: 1}))
		if _ = run(); helperCount() > 0 {
			t.Fatalf("%s starts a helper", c.name)
		}
	}
}

func TestScratchIsBoundedForEveryKernel(t *testing.T) {
	if testing.Short() {
		t.Skip("needs points that are large against the scratch memory")
	}
	const limit = 16 << 20 // an arena grows in a few steps, so it allocates more than it ends with
	data := make([]float64, 250_000*16)
	many := func(term kern.Kernel, p int) kern.Kernel {
		sum := term
		for i := range 300 {
			sum = term.WithLengthScales(slices.Repeat([]float64{2 + float64(i)}, p)).Plus(sum)
		}
		return sum
	}
	first := kern.Func(func(x, y []float64) float64 { return x[0] * y[0] }, kern.Properties{})
	for name, p := range map[string]kern.Pairs[float64]{
		"Func":                    kern.Gram(first, kern.View(80, 50_000, data)),
		"Periodic, one query":     kern.Pairwise(kern.Periodic(1), kern.View(1, 16, data), kern.View(250_000, 16, data)),
		"Periodic, many features": kern.Gram(kern.Periodic(1), kern.View(80, 50_000, data)),
		"many distances":          kern.Gram(many(kern.RBF(1), 4), kern.View(300, 4, data)),
		"many products":           kern.Gram(many(kern.Linear(), 400), kern.View(64, 400, data)),
	} {
		dst := kern.New[float64](p.Dims())
		p.LogSumExp() // a composite kernel is compiled on first use
		for form, run := range map[string]func(){"MatrixInto": func() { _ = p.MatrixInto(t.Context(), dst) }, "Smallest": func() { p.Smallest(2) }} {
			liveBytes() // empties the pools
			if bytes := allocatedBy(func() { backends.WithWorkers(1, run) }); bytes > limit {
				t.Errorf("%s of %s allocates %d bytes", form, name, bytes)
			}
		}
	}
}

// Small calls keep the pooled arenas in use, so the collector alone would never take a large one.
func TestALargeArenaIsLetGo(t *testing.T) {
	if testing.Short() {
		t.Skip("needs a large call")
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	const n = 1 << 21
	y, small := kern.New[float32](n, 1), newScene[float32](small).pairs()
	before := liveBytes()
	kern.Pairwise(kern.Linear(), y.Slice(0, 1, 0, 1), y).Smallest(n)
	for range 4 {
		small.Smallest(1)
		runtime.GC()
	}
	if kept := int64(memoryStats().HeapAlloc) - before; kept > 2<<20 {
		t.Errorf("%d bytes are still in use", kept)
	}
	runtime.KeepAlive(y)
}

// Each of these is bad only at its very end, which a cancelled call must not get as far as.
func TestValidationCanBeCancelled(t *testing.T) {
	const n = 20_000
	query, dst, index := kern.New[float64](1, 1), kern.New[float64](1, n), make([]int, n)
	rows, ending := slices.Repeat([][]float64{{1}}, n), func(last []float64) [][]float64 {
		return append(slices.Repeat([][]float64{{1}}, n-1), last)
	}
	index[n-1] = -1
	for name, y := range map[string]kern.Points[float64]{
		"an index": kern.Select(kern.Slices(rows), index), "lengths": kern.Slices(ending(nil)), "overlaps": kern.Slices(ending(dst.Data[:1])),
	} {
		p := kern.Pairwise(kern.Linear(), query, y)
		looks := looksOf(func(ctx context.Context) { _ = p.MatrixInto(ctx, dst) })
		if err := p.MatrixInto(endingAfter(looks-1), dst); looks < 4 || !errors.Is(err, context.Canceled) || errors.Unwrap(err) != nil {
			t.Errorf("checking %s looks %d times, and ends with %v", name, looks, err)
		}
	}
}
