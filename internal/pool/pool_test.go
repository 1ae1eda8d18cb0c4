package pool

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/simdkern/simdkern/internal/tune"
)

type jobFunc func(task int) error

func (do jobFunc) Do(task int) error { return do(task) }

func withLimit(t *testing.T, n int) {
	previous := SetLimit(n)
	t.Cleanup(func() { SetLimit(previous) })
}

func running() int {
	crew.Lock()
	defer crew.Unlock()
	return crew.running
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(10 * time.Second); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("never: " + what)
		}
	}
}

// together runs a task on each of n workers at once, so that helpers are sure to take part.
func together(n int, do func(task int) error) error {
	var arrived sync.WaitGroup
	arrived.Add(n)
	return Run(context.Background(), n, n, jobFunc(func(task int) error {
		arrived.Done()
		arrived.Wait()
		return do(task)
	}))
}

func TestEachTaskRunsOnce(t *testing.T) {
	withLimit(t, 4)
	for workers := range 6 {
		for _, n := range []int{0, 1, 2, 3, 100} {
			counts := make([]int, n)
			For(workers, n, func(task int) { counts[task]++ })
			for task, count := range counts {
				if count != 1 {
					t.Errorf("%d workers ran task %d of %d %d times", workers, task, n, count)
				}
			}
		}
	}
}

func TestWorkersFor(t *testing.T) {
	withLimit(t, 4)
	for cycles, want := range map[float64]int{0: 1, 2*tune.Active.Grain - 1: 1, 2 * tune.Active.Grain: 2, 3 * tune.Active.Grain: 3, 1e300: 4} {
		if got := WorkersFor(cycles); got != want {
			t.Errorf("WorkersFor(%v) = %d, want %d", cycles, got, want)
		}
	}
	if SetLimit(0); Workers() != runtime.GOMAXPROCS(0) {
		t.Errorf("without a limit there are %d workers", Workers())
	}
}

func TestFailuresStopTheRest(t *testing.T) {
	const workers, n = 3, 1 << 30
	withLimit(t, workers)
	failure := errors.New("failure")
	for _, workers := range []int{1, workers} {
		if err := Run(t.Context(), workers, n, jobFunc(func(task int) error { return map[int]error{5: failure}[task] })); !errors.Is(err, failure) {
			t.Errorf("%d workers: got %v", workers, err)
		}
		ctx, cancel := context.WithCancel(t.Context())
		var ran atomic.Int64
		err := Run(ctx, workers, n, jobFunc(func(int) error {
			cancel()
			ran.Add(1)
			return nil
		}))
		if !errors.Is(err, context.Canceled) || ran.Load() > int64(workers) {
			t.Errorf("%d workers: got %v after %d tasks", workers, err, ran.Load())
		}
	}
}

// Whichever worker panics or exits, the caller does, once all the others have returned.
func TestTheCallerEndsAsAnyWorkerDoes(t *testing.T) {
	const workers = 3
	withLimit(t, workers)
	for _, thrown := range []any{"thrown", nil} {
		for leaver := range workers {
			var finished atomic.Int64
			done := make(chan struct{})
			go func() {
				defer close(done)
				defer func() {
					if got := recover(); got != thrown || finished.Load() != workers-1 {
						t.Errorf("recovered %v, want %v, after %d other tasks", got, thrown, finished.Load())
					}
				}()
				err := together(workers, func(task int) error {
					switch {
					case task != leaver:
						time.Sleep(time.Duration(task) * time.Millisecond)
						finished.Add(1)
						return errors.New("an error, which may come first")
					case thrown == nil:
						runtime.Goexit()
					}
					time.Sleep(time.Millisecond)
					panic(thrown)
				})
				t.Errorf("the call returned %v", err)
			}()
			<-done
		}
	}
	eventually(t, "the count of helpers returns to 0", func() bool { return running() == 0 })
}

func TestCallersNeverWaitForAHelper(t *testing.T) {
	withLimit(t, 3)
	var depth func(n int) int64
	depth = func(n int) int64 {
		if n == 0 {
			return 1
		}
		var leaves atomic.Int64
		For(3, 3, func(int) { leaves.Add(depth(n - 1)) })
		return leaves.Load()
	}
	// Every helper is busy with a task that makes calls of its own.
	_ = together(3, func(int) error {
		if leaves, helpers := depth(4), running(); leaves != 81 || helpers > 2 {
			t.Errorf("%d leaves, %d helpers", leaves, helpers)
		}
		return nil
	})
}

func TestParkedHelpersWakeAndSurplusOnesRetire(t *testing.T) {
	withLimit(t, 4)
	nothing := func(int) error { return nil }
	_ = together(4, nothing)
	eventually(t, "the helpers park or exit", func() bool { return int(crew.parked.Load()) == running() })
	_ = together(4, nothing)

	SetLimit(2)
	eventually(t, "a lower limit holds under load", func() bool {
		For(4, 4, func(int) {})
		return running() <= 1
	})
	eventually(t, "the last helper exits", func() bool { return running() == 0 })
}

type idle struct{}

func (idle) Do(int) error { return nil }

func TestOneWorkerAllocatesNothing(t *testing.T) {
	if n := testing.AllocsPerRun(10, func() { _ = Run(context.Background(), 1, 5, idle{}) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

// With one core and no preemption due, only a yield lets the deadline's timer run.
func TestPollLetsADeadlineFire(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Microsecond)
	defer cancel()
	deadline, _ := ctx.Deadline()
	for late := 0; Poll(ctx) == nil; {
		if time.Now().After(deadline) {
			if late++; late > 1000 {
				t.Fatal("a thousand polls after the deadline, the context has not ended")
			}
		}
	}
}
