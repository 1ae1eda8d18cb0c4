package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/simdkern/simdkern"
	"github.com/simdkern/simdkern/internal/cpu"
	"github.com/simdkern/simdkern/internal/tune"
)

// A workload is one call on one shape, named op:precision:sizes[:options].
type workload struct {
	op, precision string
	sizes         []int
	options       []string
}

// The options, by what they change.
var (
	dataOptions    = []string{"clustered", "far", "duplicated", "sorted", "underflow", "tiny"}
	layoutOptions  = []string{"odd", "pow2", "unaligned"}
	pointsOptions  = []string{"bycols", "slices", "select", "packed"}
	gramOptions    = []string{"gram", "upper", "offdiagonal"}
	callOptions    = []string{"alloc", "serial", "expanded", "direct"}
	backendOptions = []string{"purego", "avx2", "avx512", "neon"}

	allOptions = slices.Concat(dataOptions, layoutOptions, pointsOptions, gramOptions, embeddingOptions, callOptions, backendOptions)
	precisions = []string{"f64", "f32"}
)

func parse(name string) (workload, error) {
	fields := strings.Split(name, ":")
	op, known := operations[fields[0]]
	if !known {
		return workload{}, fmt.Errorf("%s: no such operation; -help lists them", name)
	}
	form := fmt.Errorf("%s: want %s:f64|f32:%s[:option]…, with sizes of at least 1",
		name, fields[0], strings.Join(op.family.sizes, ":"))
	end := 2 + len(op.family.sizes)
	if len(fields) < end || !slices.Contains(precisions, fields[1]) {
		return workload{}, form
	}
	w := workload{op: fields[0], precision: fields[1], options: fields[end:]}
	for _, field := range fields[2:end] {
		size, err := strconv.Atoi(field)
		if err != nil || size < 1 {
			return workload{}, form
		}
		w.sizes = append(w.sizes, size)
	}
	if op.build[w.precision] == nil {
		return workload{}, fmt.Errorf("%s: %s has no %s form", name, w.op, w.precision)
	}
	for _, option := range w.options {
		if !slices.Contains(allOptions, option) {
			return workload{}, fmt.Errorf("%s: no option %q among %v", name, option, allOptions)
		}
	}
	return w, nil
}

func (w workload) String() string {
	return strings.Join(append([]string{w.op, w.precision, w.shape(":")}, w.options...), ":")
}

func (w workload) shape(separator string) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(w.sizes), "[]"), " ", separator)
}

// dims pads the sizes with ones.
func (w workload) dims() (n, k, p int) {
	d := [3]int{1, 1, 1}
	copy(d[:], w.sizes)
	return d[0], d[1], d[2]
}

func (w workload) has(options ...string) bool {
	return slices.ContainsFunc(options, func(o string) bool { return slices.Contains(w.options, o) })
}

func (w workload) with(options ...string) workload {
	w.options = slices.Concat(w.options, options)
	return w
}

// level returns the back end that w asks for, and whether this CPU has it.
func (w workload) level() (cpu.Level, bool) {
	for _, level := range cpu.Levels {
		if w.has(level.String()) {
			return level, true
		}
	}
	return cpu.Levels[len(cpu.Levels)-1], !w.has(backendOptions...)
}

// enter puts the library in the state that the options ask for.
func (w workload) enter() (leave func()) {
	level, table, workers := cpu.Active, tune.Active, simdkern.SetWorkers(0)
	core := cpu.Describe()
	core.Level, _ = w.level()
	cpu.Active, tune.Active = core.Level, tune.For(core)
	if w.has("expanded") {
		tune.Active.Pairs.ExpandFeatures = 1
	} else if w.has("direct") {
		tune.Active.Pairs.ExpandFeatures = math.MaxInt
	}
	if w.has("serial") {
		simdkern.SetWorkers(1)
	}
	return func() {
		cpu.Active, tune.Active = level, table
		simdkern.SetWorkers(workers)
	}
}

// build makes the workload's data and calls.
func (w workload) build() *job {
	defer w.enter()()
	return operations[w.op].build[w.precision](w)
}
