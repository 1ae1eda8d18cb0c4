package main

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"os"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"text/tabwriter"

	tphakala "github.com/tphakala/simd/cpu"
	"github.com/viterin/vek"

	"github.com/simdkern/simdkern"
	"github.com/simdkern/simdkern/internal/cpu"
)

// A table is a header and rows of cells.
type table [][]string

func (t table) print(to io.Writer) {
	w := tabwriter.NewWriter(to, 0, 0, 2, ' ', 0)
	for _, cells := range t {
		fmt.Fprintln(w, strings.Join(cells, "\t"))
	}
	w.Flush()
}

func (t table) markdown() string {
	var text strings.Builder
	for _, cells := range slices.Insert(slices.Clone(t), 1, slices.Repeat([]string{"---"}, len(t[0]))) {
		line := "| " + strings.Join(cells, " | ") + " |\n"
		text.WriteString(strings.ReplaceAll(line, missed, "**missed**"))
	}
	return text.String()
}

const (
	met    = "met"
	missed = "MISSED"
)

func verdict(ok bool) string {
	if ok {
		return met
	}
	return missed
}

var resultHeader = []string{"Workload", ours, "Against", "Ratio", "Of limit", "Verdict", "Others"}

func (r result) cells() []string {
	against, ratio := r.against, ""
	if strings.HasPrefix(r.name, r.base+":") {
		against.name = "without"
	}
	if against.name != "" {
		ratio = times(r.ratio())
	}
	var others []string
	for _, t := range r.others {
		others = append(others, t.String())
	}
	return []string{r.name, duration(r.ours), against.String(), ratio,
		fmt.Sprintf("%.0f%%", math.Floor(100*r.share())), r.verdict(), strings.Join(others, ", ")}
}

// verdict applies the one rule: twice the fastest peer, or 90% of the limit and no slower. A row without a peer has none.
func (r result) verdict() string {
	if r.base != "" || r.against.name == "" {
		return ""
	}
	return verdict(r.ratio() >= 2 || r.ratio() >= 1 && r.share() >= 0.9)
}

// times rounds down, so that a miss never reads as enough.
func times(ratio float64) string { return fmt.Sprintf("%.2f×", math.Floor(100*ratio)/100) }

func (t timing) String() string {
	if t.name == "" {
		return ""
	}
	return t.name + " " + duration(t.seconds)
}

func duration(seconds float64) string {
	units := []string{"s", "ms", "µs", "ns"}
	for len(units) > 1 && seconds < 0.9995 {
		seconds, units = seconds*1000, units[1:]
	}
	return fmt.Sprintf("%.3g %s", seconds, units[0])
}

// progress rewrites one line of a terminal, and clears it when done reaches total.
func progress(done, total int, doing string) {
	info, err := os.Stderr.Stat()
	switch terminal := err == nil && info.Mode()&os.ModeCharDevice != 0; {
	case terminal && done == total:
		fmt.Fprint(os.Stderr, "\r\x1b[K")
	case terminal:
		fmt.Fprintf(os.Stderr, "\r\x1b[K[%d/%d] %s", done+1, total, doing)
	case done < total && done%500 == 499:
		fmt.Fprintf(os.Stderr, "[%d/%d] %s\n", done+1, total, doing)
	}
}

// describeMachine lists the hardware, its limits and the versions, as Markdown.
func describeMachine(py pythons) string {
	var peaks, libraries []string
	for _, level := range slices.Backward(cpu.Levels) {
		peaks = append(peaks, fmt.Sprintf("%s %.0f / %.0f", level, oneCore().flops[level]/1e9, allCores().flops[level]/1e9))
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range info.Deps {
			if slices.Contains([]string{"gonum.org/v1/gonum", "github.com/viterin/vek", "github.com/tphakala/simd"}, m.Path) {
				libraries = append(libraries, m.Path+" "+m.Version)
			}
		}
	}
	last := len(footprints) - 1
	lines := []string{
		fmt.Sprintf("CPU: %s, %s/%s, back end %s", hardware(), runtime.GOOS, runtime.GOARCH, simdkern.Backend()),
		"Peak float64 GFLOP/s, one core / all: " + strings.Join(peaks, ", "),
		fmt.Sprintf("Memory GB/s, one core / all: read %.0f / %.0f, written %.0f / %.0f",
			oneCore().read[last]/1e9, allCores().read[last]/1e9, oneCore().write[last]/1e9, allCores().write[last]/1e9),
		"Go: " + strings.Join(append([]string{runtime.Version()}, libraries...), ", "),
		fmt.Sprintf("Go peers: vek (AVX2: %v), tphakala/simd (%s)", vek.Info().Acceleration, tphakala.Info()),
	}
	for _, process := range py {
		lines = append(lines, "Peers: "+process.about.Libraries)
	}
	return "- " + strings.Join(lines, "\n- ") + "\n"
}

// hardware names the CPU, on systems that list it in /proc.
func hardware() string {
	info, _ := os.ReadFile("/proc/cpuinfo")
	field := func(name string) string {
		if m := regexp.MustCompile(`(?m)^` + name + `\s*: (.+)$`).FindSubmatch(info); m != nil {
			return string(m[1])
		}
		return ""
	}
	name := cmp.Or(field("model name"), runtime.GOARCH)
	if family := field("cpu family"); family != "" {
		name += fmt.Sprintf(" (family %s, model %s)", family, field("model"))
	}
	return fmt.Sprintf("%s, %d cores", name, runtime.GOMAXPROCS(0))
}

// aligned lays out a row before the widths of later ones are known.
func aligned(cells []string) string {
	widths := []int{39, 9, 22, 8, 8, 7, 0}
	var line strings.Builder
	for i, cell := range cells {
		fmt.Fprintf(&line, "%-*s ", widths[i], cell)
	}
	return strings.TrimRight(line.String(), " ")
}
