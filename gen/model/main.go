// Command model puts the inner loops through llvm-mca's models of cores that are
// not at hand, and prints each loop's cycles and its share of the FMA peak.
//
// It needs llvm-objdump and llvm-mca on the PATH, of LLVM 22 or later: earlier
// models of these cores are poor. Run it in gen/ with "go run ./model".
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var routines = []struct{ title, name string }{
	{"GEMM tile", "tileProduct"}, {"Difference tile", "tileSquaredDifference"}, {"RBF's exp", "decay"},
}

// A core is a model, and how many of a back end's registers it multiplies in a cycle.
type core struct {
	name  string
	pipes float64
}

type backend struct {
	name, arch, triple string
	cores              []core
}

var backends = []backend{
	{"NEON", "arm64", "aarch64", []core{{"neoverse-n1", 2}, {"neoverse-v1", 4}, {"neoverse-v2", 4}}},
	// The models of Intel's cores have one 512-bit multiplier, where most Xeons have two.
	{"AVX512", "amd64", "x86_64", []core{{"icelake-server", 1}, {"sapphirerapids", 1}, {"znver4", 1}}},
	{"AVX2", "amd64", "x86_64", []core{{"icelake-server", 2}, {"sapphirerapids", 2}, {"znver3", 2}}},
}

var (
	listedLine  = regexp.MustCompile(`(?m)^\s*([0-9a-f]+):\s+(.*?)\s*(?:<.*|//.*|# .*)?$`)
	branch      = regexp.MustCompile(`^(b|b\.\w+|cbn?z|tbn?z|j\w+)\s.*?0x([0-9a-f]+)$`)
	multiplies  = regexp.MustCompile(`^(fml[as]|fmul|vfn?madd|vmul)`)
	totalCycles = regexp.MustCompile(`Total Cycles:\s+(\d+)`)
)

func main() {
	dir, err := os.MkdirTemp("", "model")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	for _, b := range backends {
		binary := filepath.Join(dir, b.arch)
		build := exec.Command("go", "test", "-C", "..", "-c", "-o", binary, "./asm")
		build.Env = append(os.Environ(), "GOOS=linux", "GOARCH="+b.arch)
		run(build)
		b.tabulate(binary)
	}
}

func (b backend) tabulate(binary string) {
	fmt.Printf("\n| %s | Multiplications |", b.name)
	for _, c := range b.cores {
		fmt.Printf(" %s |", c.name)
	}
	fmt.Printf("\n|---|---|%s\n", strings.Repeat("---|", len(b.cores)))
	for _, routine := range routines {
		for _, bits := range []string{"64", "32"} {
			symbol := "github.com/simdkern/simdkern/asm." + routine.name + b.name + "F" + bits + ".abi0"
			body := busiestLoop(parse(run(exec.Command("llvm-objdump", "--no-show-raw-insn", "--disassemble-symbols="+symbol, binary))))
			if body == nil {
				log.Fatalf("found no loop in %s", symbol)
			}
			fmt.Printf("| %s, float%s | %.0f |", routine.title, bits, multiplications(body))
			for _, c := range b.cores {
				cycles := b.cycles(c, body)
				fmt.Printf(" %.1f cycles, %.0f%% |", cycles, 100*multiplications(body)/c.pipes/cycles)
			}
			fmt.Println()
		}
	}
}

// An instruction's target is the index of the one that it branches to, or −1.
type instruction struct {
	text   string
	target int
}

func parse(listing string) (code []instruction) {
	lines := listedLine.FindAllStringSubmatch(listing, -1)
	for _, line := range lines {
		// One model charges a streamed store the whole way to memory.
		i := instruction{strings.Replace(line[2], "vmovnt", "vmovu", 1), -1}
		if m := branch.FindStringSubmatch(i.text); m != nil {
			i.text = strings.TrimSuffix(i.text, "0x"+m[2]) + "."
			i.target = slices.IndexFunc(lines, func(line []string) bool { return line[1] == m[2] })
		}
		code = append(code, i)
	}
	return code
}

// busiestLoop returns the first of the innermost loops that multiply most. It takes every branch within one.
func busiestLoop(code []instruction) (best []string) {
	lastLoop := -1
	for end, closing := range code {
		if closing.target < 0 || closing.target > end {
			continue
		}
		var body []string
		for at := closing.target; at > lastLoop && at <= end; at = max(at+1, code[at].target) {
			body = append(body, code[at].text)
		}
		if lastLoop = end; multiplications(body) > multiplications(best) {
			best = body
		}
	}
	return best
}

func multiplications(body []string) (count float64) {
	for _, line := range body {
		if multiplies.MatchString(line) {
			count++
		}
	}
	return count
}

func (b backend) cycles(c core, body []string) float64 {
	const iterations = 1000
	mca := exec.Command("llvm-mca", "-mtriple="+b.triple, "-mcpu="+c.name, fmt.Sprint("-iterations=", iterations))
	mca.Stdin = strings.NewReader(strings.Join(body, "\n"))
	total, err := strconv.ParseFloat(totalCycles.FindStringSubmatch(run(mca))[1], 64)
	if err != nil {
		log.Fatal(err)
	}
	return total / iterations
}

func run(cmd *exec.Cmd) string {
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		log.Fatalf("%s: %v", cmd, err)
	}
	return string(out)
}
