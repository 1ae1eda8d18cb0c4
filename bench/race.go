package main

import (
	"cmp"
	"fmt"
	"math"
	"runtime"
	"slices"
	"time"
)

// A contender is one implementation of a workload.
type contender interface {
	// once makes one call from a clean state. It returns a sample of the result,
	// and how long the call took if that is a fair timing, else 0.
	once() (result []float64, seconds float64, err error)
	// best makes calls for about so long, and returns the shortest time of one.
	best(budget time.Duration) (seconds float64, err error)
}

// An entry is a contender with its best time so far.
type entry struct {
	name string
	contender
	seconds float64
}

// ours names the entry that is this library.
const ours = "simdkern"

// A local contender is a Go function, run under a workload's options.
type local struct {
	*job
	state workload
	call  func()
}

func (j *job) ours() local { return local{j, j.workload, j.run} }

// entries lists this library and its rivals in Go.
func (j *job) entries() []entry {
	all := []entry{{name: ours, contender: j.ours()}}
	for _, r := range j.rivals {
		all = append(all, entry{name: r.name, contender: local{j, j.workload, r.run}})
	}
	return all
}

func (l local) once() ([]float64, float64, error) {
	l.reset()
	seconds, err := l.best(0)
	if err != nil {
		return nil, 0, err
	}
	return l.result(), seconds, nil
}

func (l local) best(budget time.Duration) (float64, error) {
	defer l.state.enter()()
	best, calls, start := math.Inf(1), 1, time.Now()
	for {
		began := time.Now()
		for range calls {
			l.call()
		}
		took := time.Since(began)
		best = min(best, took.Seconds()/float64(calls))
		if took < 50*time.Microsecond { // too short for the clock
			calls *= 2
		}
		if l.err != nil || time.Since(start) >= budget {
			return best, l.err
		}
	}
}

// check runs each entry once, and fails unless all agree with the first.
func check(entries []entry, tolerance float64) error {
	var want []float64
	for i := range entries {
		e := &entries[i]
		got, seconds, err := e.once()
		if err != nil {
			return fmt.Errorf("%s: %w", e.name, err)
		}
		if e.seconds = seconds; i == 0 {
			want = got
		} else if off := difference(got, want); !(off <= tolerance) {
			return fmt.Errorf("%s and %s differ by %.2g of the largest value", e.name, entries[0].name, off)
		}
	}
	return nil
}

// difference is the largest difference, against the largest wanted value.
func difference(got, want []float64) float64 {
	if len(got) != len(want) {
		return math.Inf(1)
	}
	worst, largest := 0.0, math.SmallestNonzeroFloat64
	for i := range want {
		worst, largest = max(worst, math.Abs(got[i]-want[i])), max(largest, math.Abs(want[i]))
	}
	return worst / largest
}

const (
	rounds = 3
	// patience is how many budgets an entry may use before it sits out the remaining rounds.
	patience = 16
	// hopeless is how many times slower than the fastest peer another must be to sit them out too.
	hopeless = 3
)

// race times the entries in turn, round after round, so that a slow spell of the machine falls on all.
func race(entries []entry, budget time.Duration) error {
	spent := make([]float64, len(entries))
	for i, e := range entries {
		if spent[i] = e.seconds; e.seconds == 0 {
			entries[i].seconds = math.Inf(1)
		}
	}
	runtime.GC()
	for round := range rounds {
		lead := math.Inf(1)
		for _, e := range entries[1:] {
			lead = min(lead, e.seconds)
		}
		for i := range entries {
			e := &entries[i]
			if spent[i] > patience*budget.Seconds() || round > 0 && i > 0 && e.seconds > hopeless*lead {
				continue
			}
			start := time.Now()
			seconds, err := e.best(budget)
			if err != nil {
				return fmt.Errorf("%s: %w", e.name, err)
			}
			e.seconds = min(e.seconds, seconds)
			spent[i] += time.Since(start).Seconds()
		}
	}
	return nil
}

// A timing is what is kept of an entry.
type timing struct {
	name    string
	seconds float64
}

// A result is the outcome of a row.
type result struct {
	row
	workload workload
	ours     float64
	against  timing   // the fastest peer or the base; it has no name if there is neither
	others   []timing // the fastest first
	limit    float64
}

func (r result) ratio() float64 { return r.against.seconds / r.ours }
func (r result) share() float64 { return r.limit / r.ours }

// run checks and times a row. Python is nil without peers.
func (r row) run(py pythons, budget time.Duration) (result, error) {
	w, err := parse(r.name)
	if err != nil {
		return result{}, err
	}
	j := w.build()
	entries, err := r.entries(j, py)
	if err == nil {
		err = race(entries, budget)
	}
	if err != nil {
		return result{}, fmt.Errorf("%s: %w", r.name, err)
	}
	res := result{row: r, workload: w, ours: entries[0].seconds, limit: j.limit()}
	slices.SortStableFunc(entries[1:], func(a, b entry) int { return cmp.Compare(a.seconds, b.seconds) })
	for _, e := range entries[1:] {
		if t := (timing{e.name, e.seconds}); res.against.name == "" {
			res.against = t
		} else {
			res.others = append(res.others, t)
		}
	}
	return res, nil
}

// entries gathers and checks those who take part in a row.
func (r row) entries(j *job, py pythons) ([]entry, error) {
	entries := j.entries()
	if r.base != "" {
		base, err := parse(r.base)
		if err != nil {
			return nil, err
		}
		// The two may compute different things, so there is nothing to check.
		return []entry{entries[0], {name: r.base, contender: base.build().ours()}}, nil
	}
	if !j.has("purego") {
		peers, err := py.load(j)
		if err != nil {
			return nil, err
		}
		entries = append(entries, peers...)
	}
	return entries, check(entries, j.tolerance)
}
