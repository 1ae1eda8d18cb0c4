package main

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"slices"
	"time"

	"github.com/simdkern/simdkern/internal/cpu"
)

const (
	callCost = 200e-9 // seconds that the sweep's limit allows for any call

	// The sweep leaves out larger shapes, which only repeat what smaller ones show.
	sweepFlops   = 3e8
	sweepNumbers = 8e6
)

// sweep times the cases that match, and lists them by their distance from the limit.
func sweep(filter *regexp.Regexp, budget time.Duration, top int) error {
	type gap struct {
		name           string
		seconds, limit float64
	}
	var gaps []gap
	cases := sweepCases(filter)
	if len(cases) == 0 {
		return fmt.Errorf("no case matches %q", filter)
	}
	for i, w := range cases {
		progress(i, len(cases), w.String())
		j := w.build()
		j.reset()
		first, err := j.ours().best(0)
		rest, _ := j.ours().best(budget)
		if err != nil {
			return fmt.Errorf("%v: %w", w, err)
		}
		gaps = append(gaps, gap{w.String(), min(first, rest), j.limit() + callCost})
	}
	progress(len(cases), len(cases), "")
	slices.SortFunc(gaps, func(a, b gap) int { return cmp.Compare(b.seconds/b.limit, a.seconds/a.limit) })
	t := table{{"Time ÷ limit", "Time", "Limit", "Workload"}}
	for _, g := range gaps[:min(top, len(gaps))] {
		t = append(t, []string{fmt.Sprintf("%.1f", g.seconds/g.limit), duration(g.seconds), duration(g.limit), g.name})
	}
	t.print(os.Stdout)
	median := gaps[len(gaps)/2]
	fmt.Printf("\n%d cases; the median takes %.1f times its limit.\n", len(gaps), median.seconds/median.limit)
	return nil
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
