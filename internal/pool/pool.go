// Package pool shares the tasks of a call between its caller and the process's helpers.
package pool

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/simdkern/simdkern/internal/tune"
)

var limit atomic.Int64

// SetLimit sets the number of workers, with 0 for GOMAXPROCS, and returns the previous setting.
func SetLimit(n int) int { return int(limit.Swap(int64(n))) }

// Workers returns how many goroutines may work on a call, its caller included.
func Workers() int {
	if n := limit.Load(); n > 0 {
		return int(min(n, maxWorkers))
	}
	return min(runtime.GOMAXPROCS(0), maxWorkers)
}

const maxWorkers = 4096

// WorkersFor returns how many workers can be kept busy by so many cycles of work.
func WorkersFor(cycles float64) int {
	if cycles < 2*tune.Active.Grain {
		return 1
	}
	return int(min(cycles/tune.Active.Grain, float64(Workers())))
}

// Poll returns ctx's error. Past the deadline it first yields: the timer that
// cancels ctx needs a turn on a core, and the workers may hold them all.
func Poll(ctx context.Context) error {
	if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) <= 0 {
		runtime.Gosched()
	}
	return ctx.Err()
}

// A Job is a set of numbered tasks that may run in any order, at once.
type Job interface {
	Do(task int) error
}

// Run does tasks 0 to n−1 on up to the given number of workers. The first
// error or panic, or the end of ctx, stops it between tasks and comes back to
// the caller. With one worker or one task it allocates nothing.
func Run[J Job](ctx context.Context, workers, n int, job J) error {
	if workers > 1 && n > 1 && !inBubble() {
		return share(ctx, min(workers, n)-1, n, job)
	}
	for task := range n {
		if err := Poll(ctx); err != nil {
			return err
		}
		if err := job.Do(task); err != nil {
			return err
		}
	}
	return nil
}

// inBubble reports whether the caller is in a bubble of testing/synctest, the
// only place where the clock has no monotonic reading. A bubble owns the
// goroutines and wait groups made in it, so its calls cannot share the helpers.
func inBubble() bool {
	now := time.Now()
	return now == now.Round(0) //nolint:staticcheck // Equal ignores the monotonic reading.
}

// For is Run for tasks that cannot fail or be cancelled. A closure passed to it is allocated.
func For(workers, n int, do func(task int)) {
	_ = Run(context.Background(), workers, n, Func(do))
}

// A Func is a job whose tasks cannot fail.
type Func func(task int)

// Do implements [Job].
func (do Func) Do(task int) error {
	do(task)
	return nil
}

// A batch is a job in progress.
type batch struct {
	ctx   context.Context
	job   Job
	tasks int64
	next  atomic.Int64

	seats   int // for more helpers; guarded by crew's lock
	working atomic.Int32
	done    sync.WaitGroup
	failure atomic.Pointer[failure]
}

// A failure is an error, a panic, or, with neither, a call of runtime.Goexit.
type failure struct {
	err      error
	panicked any
}

func share(ctx context.Context, helpers, n int, job Job) error {
	b := &batch{ctx: ctx, job: job, tasks: int64(n), seats: helpers}
	crew.post(b)
	func() {
		// However the caller leaves, no helper writes to its memory afterwards.
		defer b.finish()
		b.work()
	}()
	switch f := b.failure.Load(); {
	case f == nil:
		return nil
	case f.panicked != nil:
		panic(f.panicked)
	case f.err == nil:
		runtime.Goexit()
	}
	return b.failure.Load().err
}

func (b *batch) work() {
	for task := b.next.Add(1) - 1; task < b.tasks; task = b.next.Add(1) - 1 {
		err := Poll(b.ctx)
		if err == nil {
			err = b.job.Do(int(task))
		}
		if err != nil {
			b.fail(&failure{err: err})
		}
	}
}

// fail keeps the first failure, but lets no error hide a panic.
func (b *batch) fail(f *failure) {
	b.next.Store(b.tasks)
	if !b.failure.CompareAndSwap(nil, f) && f.err == nil {
		b.failure.Store(f)
	}
}

// help is work on a helper's goroutine.
func (b *batch) help() {
	returned := false
	defer func() {
		if !returned {
			b.fail(&failure{panicked: recover()})
		}
		b.done.Done()
		b.working.Add(-1)
	}()
	b.work()
	returned = true
}

// finish waits for the tasks that helpers have begun, and for no others.
func (b *batch) finish() {
	b.next.Store(b.tasks)
	crew.withdraw(b)
	spinUntil(func() bool { return b.working.Load() == 0 })
	b.done.Wait()
}

// spinUntil polls for about 0.2 ms, since parking and waking a thread would
// cost a small call more than its work does.
func spinUntil(ready func() bool) bool {
	for range 32 {
		for range 1 << 14 {
			if ready() {
				return true
			}
		}
		runtime.Gosched()
	}
	return false
}
