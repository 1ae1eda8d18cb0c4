package main

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"regexp"
	"runtime"
	"slices"
	"time"

	"github.com/simdkern/simdkern/internal/cpu"
)

const (
	// The seconds that the sweep's limit allows for any call, and for one on vectors.
	callCost, vectorCallCost = 200e-9, 5e-9

	// The sweep leaves out larger shapes, which only repeat what smaller ones show.
	sweepFlops   = 3e8
	sweepNumbers = 8e6

	// It lists no case that takes fewer seconds than this.
	shortest = 10e-6
)

// A gap is a case's time beside its limit.
type gap struct {
	workload
	seconds, limit float64
}

func (g gap) factor() float64 { return g.seconds / g.limit }

// sweep times the cases that match, and lists them by their distance from the limit.
func sweep(filter *regexp.Regexp, budget time.Duration, top int) error {
	cases := sweepCases(filter)
	if len(cases) == 0 {
		return fmt.Errorf("no case matches %q", filter)
	}
	var gaps []gap
	for i, w := range cases {
		progress(i, len(cases), w.String())
		g, err := measureGap(w.build(), budget)
		if err != nil {
			return fmt.Errorf("%v: %w", w, err)
		}
		gaps = append(gaps, g)
	}
	progress(len(cases), len(cases), "")
	gaps = slices.DeleteFunc(gaps, func(g gap) bool { return g.seconds < shortest })
	slices.SortFunc(gaps, func(a, b gap) int { return cmp.Compare(b.factor(), a.factor()) })

	fmt.Printf("%d cases.\n", len(gaps))
	fmt.Println("\nThe worst shapes, each with its worst case")
	rank(gaps, func(g gap) string { return g.op + g.shape(":") }, top).print(os.Stdout)
	fmt.Println("\nEach operation's worst case")
	rank(gaps, func(g gap) string { return g.op }, len(gaps)).print(os.Stdout)
	return nil
}

// measureGap times a first call and, unless that is long, two short bursts.
func measureGap(j *job, budget time.Duration) (gap, error) {
	g := gap{j.workload, math.Inf(1), j.limit() + callCost}
	if j.oneCore {
		g.limit = j.limit() + vectorCallCost
	}
	j.reset()
	for _, burst := range []time.Duration{0, budget / 2, budget / 2} {
		seconds, err := j.ours().best(burst)
		if g.seconds = min(g.seconds, seconds); err != nil || seconds > patience*budget.Seconds() {
			return g, err
		}
		if j.has("alloc") && j.bytes > 1e6 {
			runtime.GC() // so that results reuse memory, as they do in a long-running program
		}
	}
	return g, nil
}

// rank groups gaps that are sorted worst first, so that one cliff does not fill the list.
func rank(gaps []gap, key func(gap) string, top int) table {
	groups := map[string][]gap{}
	for _, g := range gaps {
		groups[key(g)] = append(groups[key(g)], g)
	}
	t := table{{"Time ÷ limit", "Group's median", "Time", "Limit", "Workload"}}
	for _, g := range gaps {
		if group := groups[key(g)]; group != nil && len(t) <= top {
			t = append(t, []string{fmt.Sprintf("%.1f", g.factor()), fmt.Sprintf("%.1f", group[len(group)/2].factor()),
				duration(g.seconds), duration(g.limit), g.String()})
			delete(groups, key(g))
		}
	}
	return t
}

// sweepCases lists the workloads whose names match. Each name ends in its back end.
func sweepCases(filter *regexp.Regexp) (cases []workload) {
	workers := [][]string{nil}
	if runtime.GOMAXPROCS(0) > 1 {
		workers = append(workers, []string{"serial"})
	}
	for _, name := range operationNames() {
		op := operations[name]
		for _, w := range op.family.cases(name) {
			for _, w.precision = range precisions {
				for _, level := range cpu.Levels {
					for _, option := range workers {
						c := w.with(option...).with(level.String())
						if op.build[w.precision] != nil && filter.MatchString(c.String()) {
							cases = append(cases, c)
						}
					}
				}
			}
		}
	}
	return cases
}

// cases crosses the family's grid with both forms of a call, and its typical shapes with each option.
func (f *family) cases(op string) (cases []workload) {
	for _, sizes := range slices.Concat(product(f.grid), f.typical) {
		if w := (workload{op: op, sizes: sizes}); w.small() {
			cases = append(cases, w)
			if f.allocating {
				cases = append(cases, w.with("alloc"))
			}
		}
	}
	for _, sizes := range f.typical {
		for _, option := range f.options {
			square := len(sizes) > 1 && sizes[0] == sizes[1]
			if square || !slices.Contains(gramOptions, option) {
				cases = append(cases, workload{op: op, sizes: sizes, options: []string{option}})
			}
		}
	}
	return cases
}

func (w workload) small() bool {
	rows, cols, features := w.dims()
	n, k, p := float64(rows), float64(cols), float64(features)
	if operations[w.op].family == blasFamily {
		p = n / 4 // some take an n×n matrix too
	}
	return n*k*(2*p+functionFlops) <= sweepFlops && max(n*k, n*p, k*p) <= sweepNumbers
}

// product lists every way to take one value from each list.
func product(lists [][]int) (all [][]int) {
	if len(lists) == 0 {
		return nil
	}
	rests := product(lists[1:])
	if rests == nil {
		rests = [][]int{nil}
	}
	for _, first := range lists[0] {
		for _, rest := range rests {
			all = append(all, append([]int{first}, rest...))
		}
	}
	return all
}
