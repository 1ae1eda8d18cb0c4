// Command model puts the NEON inner loops through llvm-mca's Neoverse models,
// and prints each loop's cycles beside the least that the vector pipes allow.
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

// A loop is the longest branch-free loop of a routine that has one pattern and lacks another.
type loop struct{ name, routine, has, lacks string }

var loops = []loop{
	{"GEMM tile", "tile", `fmla.*\[0\]`, `fsub`},
	{"Difference tile", "tile", `fsub`, `fmul`},
	{"Exp", "exp", `fmla`, `fsqrt`},
}

var cores = []struct {
	name  string
	pipes int
}{{"neoverse-n1", 2}, {"neoverse-v1", 4}, {"neoverse-v2", 4}}

var (
	instruction = regexp.MustCompile(`(?m)^\s*([0-9a-f]+):\s+(.*?)\s*(?:<.*|//.*)?$`)
	branch      = regexp.MustCompile(`^(?:b|b\.\w+|cbn?z|tbn?z)\s.*?0x([0-9a-f]+)$`)
	// Copies, and loads that duplicate, take a turn in a vector pipe too.
	arithmetic  = regexp.MustCompile(`^(f\w+|add|sub|and|bic|mvn|shl|ushr)\s+v|^ld1r|^mov\s+v`)
	totalCycles = regexp.MustCompile(`Total Cycles:\s+(\d+)`)
)

func main() {
	dir, err := os.MkdirTemp("", "model")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	binary := filepath.Join(dir, "asm.test")
	build := exec.Command("go", "test", "-C", "..", "-c", "-o", binary, "./asm")
	build.Env = append(os.Environ(), "GOOS=linux", "GOARCH=arm64")
	run(build)

	fmt.Println("| Loop | Vector operations | N1 | V1 | V2 |\n|---|---|---|---|---|")
	for _, l := range loops {
		for _, precision := range []string{"F64", "F32"} {
			symbol := "github.com/simdkern/simdkern/asm." + l.routine + "NEON" + precision + ".abi0"
			body := l.find(run(exec.Command("llvm-objdump", "--no-show-raw-insn", "--disassemble-symbols="+symbol, binary)))
			operations := len(slices.DeleteFunc(slices.Clone(body), func(line string) bool { return !arithmetic.MatchString(line) }))
			fmt.Printf("| %s, float%s | %d |", l.name, precision[1:], operations)
			for _, core := range cores {
				c := cycles(core.name, body)
				fmt.Printf(" %.1f cycles, %.0f%% |", c, 100*float64(operations)/float64(core.pipes)/c)
			}
			fmt.Println()
		}
	}
}

func (l loop) find(listing string) []string {
	has, lacks := regexp.MustCompile(l.has), regexp.MustCompile(l.lacks)
	var best, addresses, lines []string
	for _, m := range instruction.FindAllStringSubmatch(listing, -1) {
		addresses, lines = append(addresses, m[1]), append(lines, m[2])
		target := branch.FindStringSubmatch(m[2])
		if target == nil {
			continue
		}
		if start := slices.Index(addresses, target[1]); start >= 0 {
			body := append(slices.Clone(lines[start:len(lines)-1]), "b.ne .")
			if len(body) > len(best) && slices.ContainsFunc(body, has.MatchString) && !slices.ContainsFunc(body, lacks.MatchString) {
				best = body
			}
		}
		addresses, lines = nil, nil
	}
	if best == nil {
		log.Fatalf("found no loop for %s", l.name)
	}
	return best
}

func cycles(core string, body []string) float64 {
	const iterations = 1000
	mca := exec.Command("llvm-mca", "-mtriple=aarch64", "-mcpu="+core, fmt.Sprint("-iterations=", iterations))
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
