package main

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
)

// A row is a workload, whom it is compared with, and what is asked of it.
type row struct {
	name     string
	against  string // an entry's name, or "" for the fastest
	baseline bool   // against is another workload of this library
	target   target

	showsPython, needsPython bool
}

// A target judges a result. The zero target asks nothing.
type target struct {
	text string
	met  func(result) bool
}

func faster(ratio float64) target {
	return target{fmt.Sprintf("%g×", ratio), func(r result) bool { return r.ratio() >= ratio }}
}

func costs(ratio float64) target {
	return target{fmt.Sprintf("%s (cost %g)", times(1/ratio), ratio), func(r result) bool { return r.ratio() >= 1/ratio }}
}

var (
	nearLimit = target{"85% of limit", func(r result) bool { return r.share() >= 0.85 }}
	// rule holds for any shape: twice the fastest peer, or near the limit and no slower.
	rule = target{"2×, or 85%", func(r result) bool { return r.ratio() >= 2 || r.ratio() >= 1 && nearLimit.met(r) }}
)

func (r result) ratio() float64 { return r.against.seconds / r.ours }
func (r result) share() float64 { return r.limit / r.ours }

// A section is a table of docs/performance.md.
type section struct {
	name, title string
	rows        []row
}

// both makes a workload's row in each precision.
func both(shape string, double, single target) []row {
	op, sizes, _ := strings.Cut(shape, ":")
	return []row{
		{name: op + ":f64:" + sizes, target: double, showsPython: true, needsPython: true},
		{name: op + ":f32:" + sizes, target: single, showsPython: true, needsPython: true},
	}
}

func peers(shape string, double, single float64) []row {
	return both(shape, faster(double), faster(single))
}

func byRule(against string, shapes ...string) (rows []row) {
	for _, shape := range shapes {
		rows = append(rows, both(shape, rule, rule)...)
	}
	for i := range rows {
		rows[i].against = against
	}
	return rows
}

// variant compares a workload under an option with the same one without it.
func variant(base, option string, t target) row {
	return row{name: base + ":" + option, against: base, baseline: true, target: t}
}

func sections() []section {
	return []section{
		{"peers", "Against the fastest peer", slices.Concat(
			peers("gemm:64:64:64", 1, 1),
			peers("gemm:256:256:256", 1.1, 1),
			peers("gemm:2048:2048:2048", 1.2, 1),
			peers("sqdist:4000:4000:3", 3.5, 3),
			peers("sqdist:4000:4000:32", 2.8, 2.5),
			peers("rbf:4000:4000:3", 4, 3.5),
			peers("rbf:4000:4000:32", 2.2, 2.2),
			peers("rbf:4000:4000:256", 1.4, 1.2),
			peers("rbf:100:100:16", 3, 3),
			peers("rbf:1:10000:64", 2, 2),
			peers("laplacian:4000:4000:32", 2.8, 2.2),
			peers("polynomial:4000:4000:32", 2.7, 1.5),
			peers("sigmoid:4000:4000:32", 3, 1.5),
			peers("softmax:4096:1000", 2, 2),
			peers("softmax:400000:10", 2, 2),
			peers("softmax:64:50257", 2, 2),
			peers("logsumexp:4096:1000", 2, 2),
			peers("minmask:4096:1000", 1, 1),
			peers("minmask:400000:10", 2, 5),
			peers("center:4000:4000", 5, 4),
			peers("nearest:1000000:16:3", 12, 10),
			peers("nearest:100000:256:32", 7, 4.5),
			peers("topk:1000:100000:128", 3.8, 1.5),
			peers("topk:1:100000:768", 4, 2),
			peers("rbfmul:20000:20000:3", 2.6, 3),
			peers("rbfmul:20000:20000:32", 2.4, 2.4),
			peers("nystrom:20000:1000:32", 2.5, 2.5),
			byRule("", "attention:4096:4096:64"),
		)},
		{"between", "Shapes in between", byRule("",
			"gemm:700:333:517", "sqdist:1797:1797:64", "rbf:3000:777:20", "softmax:30000:77",
			"nearest:30000:50:11", "topk:37:30000:96", "rbfmul:5000:3001:10")},
		{"allocating", "Allocating forms", byRule("",
			"sqdist:4000:4000:32:alloc", "rbf:4000:4000:32:alloc", "rbf:100:100:16:alloc", "nearest:100000:256:32:alloc")},
		{"go", "Against Go libraries", goRows()},
		{"gonumx", "gonum with gonumx.Use against plain gonum and SciPy", append(solverRows(), lapackRows()...)},
		{"variants", "Data, storage, workers and routes", variantRows()},
	}
}

func goRows() (rows []row) {
	for _, name := range []string{"dot:f64:8", "dot:f64:100", "dot:f64:1000", "axpy:f64:8", "axpy:f64:100", "axpy:f64:1000"} {
		rows = append(rows, row{name: name, target: faster(1)})
	}
	pureGo := row{name: "gemm:f64:512:512:512:purego", against: "gonum"}
	if strings.Contains(buildSetting("-tags"), "noasm") { // gonum is then pure Go too
		pureGo.target = faster(1)
	}
	return append(rows,
		row{name: "exp:f64:1000", target: faster(2)},
		row{name: "gemm:f64:1024:1024:1024", against: "gonum", target: faster(13)},
		row{name: "rbf:f64:4000:4000:32", against: "gonum", target: faster(27)},
		row{name: "gemm:f64:2048:2048:2048:avx2", against: "gemm:f64:2048:2048:2048", baseline: true, target: nearLimit},
		pureGo)
}

func solverRows() (rows []row) {
	targets := map[string]target{"mul": faster(13), "cholesky": faster(5), "lu": faster(4), "solve": faster(4)}
	for _, op := range []string{"mul", "cholesky", "lu", "solve", "qr", "inverse", "eigensym", "svd"} {
		rows = append(rows, row{name: op + ":f64:1200", against: "gonum", target: targets[op], showsPython: true})
	}
	return rows
}

func variantRows() (rows []row) {
	const hardData = 2.2
	for _, precision := range precisions {
		narrow, wide := "rbf:"+precision+":4000:4000:32", "rbf:"+precision+":4000:4000:256"
		rows = append(rows, variant(wide, "gram", costs(0.6)))
		for _, option := range []string{"clustered", "far", "underflow"} {
			rows = append(rows, variant(narrow, option, costs(hardData)))
		}
		for _, option := range []string{"bycols", "slices", "odd"} {
			rows = append(rows, variant(narrow, option, costs(1.2)))
		}
		for _, shape := range []string{":4000:4000:3", ":4000:4000:32"} {
			rows = append(rows, row{name: "matern:" + precision + shape, against: "rbf:" + precision + shape, baseline: true, target: costs(5)})
		}
		for _, name := range []string{wide, "gemm:" + precision + ":1536:1536:1536"} {
			if runtime.GOMAXPROCS(0) > 1 {
				rows = append(rows, row{name: name, against: name + ":serial", baseline: true, target: faster(1.9)})
			}
		}
	}
	return rows
}

// namedRow is the row for a workload from the command line. The peers are not
// asked about Gram matrices or hard data, on which they lose too many digits to agree.
func namedRow(w workload) row {
	for i, option := range w.options {
		if slices.Contains(dataOptions, option) || slices.Contains(gramOptions, option) {
			base := w
			base.options = slices.Delete(slices.Clone(w.options), i, i+1)
			return row{name: w.String(), against: base.String(), baseline: true}
		}
	}
	return row{name: w.String(), target: rule, showsPython: true, needsPython: true}
}

// runnable reports whether this CPU has the back end that the row asks for.
func (r row) runnable() bool {
	_, ok := workload{options: strings.Split(r.name, ":")}.level()
	return ok
}
