package main

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func mustParse(tb testing.TB, name string) workload {
	tb.Helper()
	w, err := parse(name)
	if err != nil {
		tb.Fatal(err)
	}
	return w
}

// listed returns each workload of the tables once.
func listed() (names []string) {
	for _, s := range sections {
		for _, r := range s.rows {
			if names = include(names, r.name); r.base != "" {
				names = include(names, r.base)
			}
		}
	}
	return names
}

// Benchmark times the tables' workloads. "benchstat -col /lib" sets the libraries side by side.
func Benchmark(b *testing.B) {
	for _, name := range listed() {
		b.Run(name, func(b *testing.B) {
			j := mustParse(b, name).build()
			j.reset()
			for _, e := range j.entries() {
				b.Run("lib="+strings.ReplaceAll(e.name, "/", "-"), func(b *testing.B) {
					l := e.contender.(local)
					defer l.state.enter()()
					for b.Loop() {
						l.call()
					}
					if j.err != nil {
						b.Fatal(j.err)
					}
				})
			}
		})
	}
}

func small(op, precision string) workload {
	return workload{op: op, precision: precision, sizes: []int{67, 45, 19}[:len(operations[op].family.sizes)]}
}

// TestAgreement checks every operation against the fallback, its rivals, and
// itself in every form and storage. The flags -python and -faiss add the peers.
func TestAgreement(t *testing.T) {
	py, err := startPeers()
	if err != nil {
		t.Fatal(err)
	}
	defer py.stop()
	for name, op := range operations {
		for precision := range op.build {
			w := small(name, precision)
			j := w.build()
			entries, err := row{}.entries(j, py)
			if err != nil {
				t.Fatalf("%v: %v", w, err)
			}
			entries = entries[:1]
			for _, option := range slices.Concat(layoutOptions, pointsOptions, callOptions, []string{"purego"}) {
				entries = append(entries, entry{name: option, contender: w.with(option).build().ours()})
			}
			if err := check(entries, j.tolerance); err != nil {
				t.Errorf("%v: %v", w, err)
			}
			if got, _, _ := j.ours().once(); !slices.ContainsFunc(got, func(v float64) bool { return v != 0 }) {
				t.Errorf("%v has no result to compare", w)
			}
		}
	}
}

func TestWrongResultsAreCaught(t *testing.T) {
	for name, spoil := range map[string]func(*job) func(){
		"no work":     func(*job) func() { return func() {} },
		"other input": func(j *job) func() { return func() { clear(j.inputs[1].data[:8]); j.run() } },
	} {
		j := small("rbf", "f64").build()
		j.rivals = []rival{{name, spoil(j)}}
		if check(j.entries(), j.tolerance) == nil {
			t.Errorf("%s passed", name)
		}
	}
	if difference([]float64{math.NaN()}, []float64{1}) <= 1 {
		t.Error("NaN passed")
	}
}

func TestNames(t *testing.T) {
	names := listed()
	for _, p := range probes() {
		names = append(names, p.workload)
	}
	swept := map[string]bool{}
	for _, w := range sweepCases(regexp.MustCompile(`:f64:[\d:]+purego`)) {
		names, swept[w.op] = append(names, w.String()), true
	}
	for name, op := range operations {
		if hasShapes := op.family.grid != nil || op.family.typical != nil; hasShapes && !swept[name] {
			t.Errorf("the sweep lacks %s", name)
		}
	}
	for _, name := range names {
		if got := mustParse(t, name).String(); got != name {
			t.Errorf("%s reads back as %s", name, got)
		}
	}
	for _, bad := range []string{"", "rbf", "what:f64:1", "rbf:f16:1:1:1", "rbf:f64:1:1", "rbf:f64:0:1:1", "dot:f64:1:1", "lu:f32:9"} {
		if _, err := parse(bad); err == nil {
			t.Errorf("%q parsed", bad)
		}
	}
}

func TestVerdicts(t *testing.T) {
	for _, c := range []struct {
		base, against string
		peer, limit   float64
		want          string
	}{
		{"", "peer", 2, 0.1, met}, {"", "peer", 1, 0.9, met}, {"", "peer", 1.99, 0.89, missed}, {"", "peer", 0.99, 1, missed},
		{"", "", 0, 1, ""}, {"base", "base", 3, 1, ""},
	} {
		r := result{row: row{base: c.base}, ours: 1, against: timing{c.against, c.peer}, limit: c.limit}
		if got := r.verdict(); got != c.want {
			t.Errorf("%+v: %q", c, got)
		}
	}
}

func TestOneSectionIsRewrittenAlone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "results", "tables.md")
	write := func(machine string, blocks map[string]string) (string, error) {
		err := (&suite{machine: machine, blocks: blocks}).writeTables(path)
		text, _ := os.ReadFile(path)
		return string(text), err
	}
	foreign, _ := write("another CPU", map[string]string{"headline": "first", "rows": "second"})
	if got, err := write(hardware(), map[string]string{"rows": "third"}); err == nil || got != foreign {
		t.Errorf("two CPUs were mixed: %s", got)
	}
	whole, _ := write(hardware(), map[string]string{"headline": "first", "rows": "second"})
	if got, err := write(hardware(), map[string]string{"rows": "third"}); err != nil || got == whole || got != strings.Replace(whole, "second", "third", 1) {
		t.Errorf("%v: %s", err, got)
	}
}

func TestHeadlineReplacesItsOwnTable(t *testing.T) {
	page, err := os.ReadFile("../docs/performance.md")
	if err != nil {
		t.Fatal(err)
	}
	path, r := filepath.Join(t.TempDir(), "page.md"), result{workload: small("rbf", "f64"), ours: 1, against: timing{"peer", 3}}
	for _, backend := range []string{"avx512", "avx2"} {
		if err := errors.Join(os.WriteFile(path, page, 0o644), writeHeadline(path, backend, []result{r, r})); err != nil {
			t.Fatal(err)
		}
		got, _ := os.ReadFile(path)
		before, block, after, _ := cutBlock(string(got), "headline "+backend)
		if !strings.Contains(block, "| RBF 67×45×19 | 1 s | 3.00× peer |") || !strings.HasPrefix(string(page), before) || !strings.HasSuffix(string(page), after) {
			t.Errorf("%s: %s", backend, got)
		}
	}
}
