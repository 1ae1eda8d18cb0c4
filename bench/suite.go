package main

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

// A suite is one run of the comparisons and probes.
type suite struct {
	sections []section
	probes   []probe
	py       pythons
	budget   time.Duration

	done, total int
	failures    error
	machine     string
	results     map[string][]result // by section
	blocks      map[string]string   // each section as Markdown
}

func sectionNames() (names []string) {
	for _, s := range sections {
		names = append(names, s.name)
	}
	return append(names, behaviour.name)
}

func (s *suite) chooseWorkloads(names []string) error {
	named := section{name: "named", title: "Named workloads"}
	for _, name := range names {
		w, err := parse(name)
		if err != nil {
			return err
		}
		if _, ok := w.level(); !ok {
			return fmt.Errorf("%s: this CPU or build lacks that back end", name)
		}
		named.rows = append(named.rows, namedRow(w))
	}
	s.sections, s.total = []section{named}, len(names)
	return nil
}

// chooseSections takes the rows and probes that match, from the named sections or from all.
func (s *suite) chooseSections(names []string, filter *regexp.Regexp) error {
	for _, name := range names {
		if !slices.Contains(sectionNames(), name) {
			return fmt.Errorf("no section %q among %v", name, sectionNames())
		}
	}
	unwanted := func(in section, workload string) bool {
		return len(names) > 0 && !slices.Contains(names, in.name) || !filter.MatchString(workload)
	}
	for _, sec := range sections {
		sec.rows = slices.DeleteFunc(slices.Clone(sec.rows), func(r row) bool { return unwanted(sec, r.name) })
		s.sections, s.total = append(s.sections, sec), s.total+len(sec.rows)
	}
	s.probes = slices.DeleteFunc(probes(), func(p probe) bool { return unwanted(behaviour, p.workload) })
	if s.total += len(s.probes); s.total == 0 {
		return fmt.Errorf("no workload matches %q", filter)
	}
	return nil
}

func (s *suite) run() {
	s.machine, s.results, s.blocks = describeMachine(s.py), map[string][]result{}, map[string]string{}
	fmt.Print(s.machine)
	for _, sec := range s.sections {
		s.tabulate(sec, resultHeader, len(sec.rows), func(i int) ([]string, error) {
			progress(s.done, s.total, sec.rows[i].name)
			r, err := sec.rows[i].run(s.py, s.budget)
			s.results[sec.name] = append(s.results[sec.name], r)
			return r.cells(), err
		})
	}
	s.tabulate(behaviour, probeHeader, len(s.probes), func(i int) ([]string, error) {
		progress(s.done, s.total, s.probes[i].name+" "+s.probes[i].workload)
		return s.probes[i].run()
	})
}

// tabulate makes a section's block, and prints each row as it comes. A row that fails is left out, and fails the run.
func (s *suite) tabulate(sec section, header []string, rows int, measure func(i int) ([]string, error)) {
	if rows == 0 {
		return
	}
	fmt.Printf("\n%s\n%s\n", sec.title, aligned(header))
	t, verdicts, start := table{header}, map[string]int{}, time.Now()
	for i := range rows {
		cells, err := measure(i)
		progress(s.total, s.total, "")
		if s.done++; err != nil {
			fmt.Println("FAILED", err)
			s.failures = errors.Join(s.failures, err)
			continue
		}
		fmt.Println(aligned(cells))
		verdicts[cells[slices.Index(header, "Verdict")]]++
		t = append(t, cells)
	}
	about := sec.about
	fmt.Printf("%d met, %d missed, in %.0f s\n", verdicts[met], verdicts[missed], time.Since(start).Seconds())
	if judged := verdicts[met] + verdicts[missed]; judged > 0 {
		about = fmt.Sprintf("%d of %d met. %s", verdicts[met], judged, about)
	}
	s.blocks[sec.name] = fmt.Sprintf("## %s\n\n%s\n\n%s", sec.title, strings.TrimSpace(about), t.markdown())
}
