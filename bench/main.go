// Command bench times simdkern beside other libraries, and writes the tables
// and charts of docs/performance.md, which describes the method.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

var (
	scientificPython = flag.String("python", "", "also time the peers of peers/scientific.yml, with this `interpreter`")
	faissPython      = flag.String("faiss", "", "also time FAISS, with the `interpreter` of peers/faiss.yml")
	holdToAVX2       = flag.Bool("avx2", false, "hold this library and every peer to AVX2")

	pattern  = flag.String("run", "", "run only rows whose \"section/workload\" matches this `regexp`; in a sweep, whose workload does")
	budget   = flag.Duration("budget", 0, "time for each library in each round (default 50ms; in a sweep, 1ms)")
	write    = flag.Bool("write", false, "rewrite the tables and charts in ../docs from this run")
	sweeping = flag.Bool("sweep", false, "time every function on many shapes, and rank them by distance from the limit")
	top      = flag.Int("top", 40, "how many shapes a sweep lists")
)

const page = "../docs/performance.md"

func main() {
	log.SetFlags(0)
	flag.Usage = usage
	flag.Parse()
	start := run
	if *holdToAVX2 && !strings.HasSuffix(os.Getenv("GODEBUG"), withoutAVX512) {
		start = restartWithoutAVX512
	}
	if err := start(); err != nil {
		log.Fatal("bench: ", err)
	}
}

const withoutAVX512 = "cpu.avx512f=off"

// restartWithoutAVX512 runs this command again, since Go libraries look at the CPU as they start.
func restartWithoutAVX512() error {
	cmd := exec.Command(os.Args[0], os.Args[1:]...)
	cmd.Stdout, cmd.Stderr, cmd.Env = os.Stdout, os.Stderr, append(os.Environ(), "GODEBUG="+withoutAVX512)
	return cmd.Run()
}

func usage() {
	fmt.Fprint(os.Stderr, "usage: go run . [flags] [op:f64|f32:sizes[:option]…]…\n\n")
	flag.PrintDefaults()
	bySizes := map[string][]string{}
	for _, name := range operationNames() {
		sizes := strings.Join(operations[name].family.sizes, ":")
		bySizes[sizes] = append(bySizes[sizes], name)
	}
	for _, sizes := range []string{"n", "n:k", "n:k:p"} {
		fmt.Fprintf(os.Stderr, "\nOperations on %s: %s\n", sizes, strings.Join(bySizes[sizes], " "))
	}
	fmt.Fprintf(os.Stderr, "\nOptions: %s\n", strings.Join(allOptions, " "))
}

func run() error {
	filter, err := regexp.Compile(*pattern)
	switch {
	case err != nil:
		return err
	case *sweeping && (*write || *scientificPython+*faissPython != "" || flag.NArg() > 0):
		return errors.New("-sweep takes no -write, peers or workloads; choose its cases with -run")
	case *write && flag.NArg() > 0:
		return errors.New("-write takes no workloads")
	case *sweeping:
		return sweep(filter, cmp.Or(*budget, time.Millisecond), *top)
	}
	s := suite{budget: cmp.Or(*budget, 50*time.Millisecond), blocks: map[string]string{}, results: map[string][]result{}}
	if err := s.choose(filter, flag.Args()); err != nil {
		return err
	}
	var text []byte
	if *write {
		if text, err = os.ReadFile(page); err != nil {
			return err
		}
	}
	if s.py, err = startPeers(); err != nil {
		return err
	}
	defer s.py.stop()
	if s.run(); s.failures != nil || !*write {
		return s.failures
	}
	rewritten, err := rewrite(string(text), s.blocks)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(page, []byte(rewritten), 0o644), writeCharts(filepath.Dir(page), s.results))
}

// A suite is one run of the comparisons and probes.
type suite struct {
	sections []section
	probes   []probe
	py       pythons
	budget   time.Duration

	done, total int
	verdicts    map[string]int
	failures    error
	results     map[string][]result // by section
	blocks      map[string]string   // of the page, by marker
}

// choose takes the named workloads or, if there are none, the rows and probes that match and that this CPU can run.
func (s *suite) choose(filter *regexp.Regexp, names []string) error {
	s.sections, s.probes = sections(), probes()
	if len(names) > 0 {
		s.sections, s.probes = []section{{name: "named", title: "Named workloads"}}, nil
	}
	for _, name := range names {
		w, err := parse(name)
		if err != nil {
			return err
		}
		if _, ok := w.level(); !ok {
			return fmt.Errorf("%s: this CPU or build lacks that back end", name)
		}
		s.sections[0].rows = append(s.sections[0].rows, namedRow(w))
	}
	for i := range s.sections {
		sec := &s.sections[i]
		sec.rows = slices.DeleteFunc(sec.rows, func(r row) bool { return !r.runnable() || !filter.MatchString(sec.name+"/"+r.name) })
		s.total += len(sec.rows)
	}
	s.probes = slices.DeleteFunc(s.probes, func(p probe) bool { return !filter.MatchString("behaviour/" + p.name + "/" + p.workload) })
	if s.total += len(s.probes); s.total == 0 {
		return fmt.Errorf("no row matches %q", filter)
	}
	return nil
}

func (s *suite) run() {
	s.verdicts = map[string]int{}
	machine := describeMachine(s.py)
	fmt.Print(machine)
	for _, sec := range s.sections {
		s.tabulate(sec.name, sec.title, resultHeader, len(sec.rows), func(i int) ([]string, error) {
			progress(s.done, s.total, sec.rows[i].name)
			r, err := sec.rows[i].run(s.py, s.budget)
			s.results[sec.name] = append(s.results[sec.name], r)
			return r.cells(), err
		})
	}
	s.tabulate("behaviour", "Behaviour", probeHeader, len(s.probes), func(i int) ([]string, error) {
		progress(s.done, s.total, s.probes[i].name+" "+s.probes[i].workload)
		return s.probes[i].run()
	})
	summary := fmt.Sprintf("Targets: %d met, %d missed", s.verdicts[met], s.verdicts[missed])
	if s.py == nil {
		summary += "; those against peers outside Go are not judged without -python"
	}
	if *pattern != "" {
		summary += fmt.Sprintf("; only rows that match `%s` ran", *pattern)
	}
	fmt.Printf("\n%s\n", summary)
	s.blocks["machine"] = fmt.Sprintf("%s- Budget: %v for each library in each of %d rounds\n- %s\n", machine, s.budget, rounds, summary)
}

// tabulate makes a block of the page, and prints each row as it comes. A row that fails is left out, and fails the run.
func (s *suite) tabulate(name, title string, header []string, rows int, measure func(i int) ([]string, error)) {
	t := table{header}
	if rows > 0 {
		fmt.Printf("\n%s\n%s\n", title, aligned(header))
	}
	for i := range rows {
		cells, err := measure(i)
		progress(s.total, s.total, "")
		if s.done++; err != nil {
			fmt.Println("FAILED", err)
			s.failures = errors.Join(s.failures, err)
			continue
		}
		fmt.Println(aligned(cells))
		s.verdicts[cells[slices.Index(header, "Verdict")]]++
		t = append(t, cells)
	}
	s.blocks[name] = t.markdown()
}
