package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/metrics"
	"slices"
	"time"
)

// A probe measures something other than speed. Its figure must stay under its bound.
type probe struct {
	name, workload string
	measure        func(*job) (float64, error)
	bound          float64
	format         func(float64) string
}

// behaviour is the section whose rows are the probes.
var behaviour = section{name: "behaviour", title: "Behaviour", about: `These rows are held to bounds of their own.

- **memory** is all that a call allocates beyond its inputs and output, with no scratch memory to reuse.
- **growth** is the time for each pair, against that with a tenth of the points on each side.
- **collector** is the longest that the runtime waited to stop the world while collections ran throughout the calls.
- **cancel** is the longest from cancelling a context to the call's return, of four points in the call.

The last two are each the median of three trials, since one worst case can be the operating system's.`}

func probes() []probe {
	const large = "rbfmul:f64:100000:100000:8"
	var first extent // the longest call of the run serves two probes
	all := []probe{
		{"memory", large, func(j *job) (float64, error) { err := first.measure(j); return first.bytes, err }, 64e6,
			func(bytes float64) string { return fmt.Sprintf("%.1f MB", bytes/1e6) }},
		{"growth", large, func(j *job) (float64, error) { err := first.measure(j); return growth(j, first.seconds), err }, 1.15,
			func(ratio float64) string { return fmt.Sprintf("%.2f×", ratio) }},
	}
	cancellable := []string{
		"rbf:f64:6000:6000:256", "sqdist:f64:1000:1000:4096", "matern:f64:8000:8000:8", "nearest:f64:4000000:256:8",
		"top1000:f64:200:200000:32", "topk:f32:1:1000000:128", "atmost:f64:20000:20000:8", "rbfmul:f64:20000:20000:8",
		"attention:f32:16384:16384:64", "nystrom:f64:20000:1000:32",
	}
	uncancellable := []string{
		"gemm:f64:2048:2048:2048", "gemv:f64:6000:6000", "dot:f64:20000000", "exp:f64:20000000", "softmax:f64:2:10000000",
		"softmax:f64:2000000:10", "center:f64:5000:5000", "trsm:f64:2000:2000",
	}
	for _, name := range append(uncancellable, cancellable...) {
		all = append(all, probe{"collector", name, medianOfThree(collectorDelay), 2e-3, duration})
	}
	for _, name := range cancellable {
		all = append(all, probe{"cancel", name, medianOfThree(cancelDelay), 10e-3, duration})
	}
	return all
}

// medianOfThree keeps a worst case that the library causes, which recurs, and drops one that the operating system does.
func medianOfThree(measure func(*job) (float64, error)) func(*job) (float64, error) {
	return func(j *job) (_ float64, err error) {
		var figures [3]float64
		for i := range figures {
			if figures[i], err = measure(j); err != nil {
				return 0, err
			}
		}
		slices.Sort(figures[:])
		return figures[1], nil
	}
}

// An extent is the time of a call, and all that it allocates when there is no scratch memory to reuse.
type extent struct{ seconds, bytes float64 }

func (e *extent) measure(j *job) (err error) {
	if e.seconds > 0 {
		return nil
	}
	runtime.GC() // pools empty over two collections
	runtime.GC()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	e.seconds, err = j.ours().best(0)
	runtime.ReadMemStats(&after)
	e.bytes = float64(after.TotalAlloc - before.TotalAlloc)
	return err
}

// growth compares the time for each pair with that of a tenth of the points on each side.
func growth(j *job, seconds float64) float64 {
	const calls = 5 // their mean, since the large call cannot pick its best moment either
	n, k, p := j.dims()
	small := workload{op: j.op, precision: j.precision, sizes: []int{n / 10, k / 10, p}}.build()
	start := time.Now()
	for range calls {
		small.run()
	}
	return seconds / (100 * time.Since(start).Seconds() / calls)
}

// collectorDelay collects garbage again and again during calls, and returns the
// longest that the runtime waited for the world to stop.
func collectorDelay(j *job) (float64, error) {
	stops := func() *metrics.Float64Histogram {
		s := []metrics.Sample{{Name: "/sched/pauses/stopping/gc:seconds"}}
		metrics.Read(s)
		return s[0].Value.Float64Histogram()
	}
	j.reset() // a page fault is not the library's delay
	before, done := stops(), make(chan error, 1)
	go func() {
		_, err := j.ours().best(70 * time.Millisecond)
		done <- err
	}()
	for len(done) == 0 {
		time.Sleep(time.Millisecond)
		runtime.GC()
	}
	after, worst := stops(), 0.0
	for i, count := range after.Counts {
		if count > before.Counts[i] {
			worst = after.Buckets[i+1]
		}
	}
	return worst, <-done
}

// cancelDelay cancels calls at several points, and returns the longest that one took to come back.
func cancelDelay(j *job) (float64, error) {
	j.reset()
	whole, err := j.ours().best(0)
	worst := 0.0
	for _, fraction := range []float64{0.01, 0.1, 0.25, 0.5} {
		ctx, cancel := context.WithCancel(context.Background())
		cancelled := make(chan time.Time, 1)
		time.AfterFunc(time.Duration(fraction*whole*float64(time.Second)), func() {
			cancelled <- time.Now()
			cancel()
		})
		j.ctx = ctx
		j.run()
		end := time.Now()
		worst = max(worst, end.Sub(<-cancelled).Seconds())
		if !errors.Is(j.err, context.Canceled) {
			err = errors.Join(err, j.err)
		}
	}
	j.ctx, j.err = context.Background(), nil
	return worst, err
}

var probeHeader = []string{"Workload", "Probe", "Measured", "At most", "Verdict"}

func (p probe) run() ([]string, error) {
	w, err := parse(p.workload)
	if err != nil {
		return nil, err
	}
	figure, err := p.measure(w.build())
	if err != nil {
		return nil, fmt.Errorf("%s of %s: %w", p.name, p.workload, err)
	}
	return []string{p.workload, p.name, p.format(figure), p.format(p.bound), verdict(figure <= p.bound)}, nil
}
