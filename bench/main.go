// Command bench times simdkern beside other libraries, and writes the tables in
// results/ and the charts of docs/performance.md, which describes the method.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"
)

var (
	scientificPython = flag.String("python", "", "also time the peers of peers/scientific.yml, with this `interpreter`")
	faissPython      = flag.String("faiss", "", "also time FAISS, with the `interpreter` of peers/faiss.yml")
	holdToAVX2       = flag.Bool("avx2", false, "hold this library and every peer to AVX2")

	chosen   = flag.String("sections", "", "run only the sections in this comma-separated `list`")
	pattern  = flag.String("run", "", "run only the workloads that match this `regexp`")
	budget   = flag.Duration("budget", 0, "time for each library in each round (default 30ms; in a sweep, 1ms)")
	write    = flag.Bool("write", false, "rewrite this back end's tables in results/, and its headline table and charts in ../docs")
	sweeping = flag.Bool("sweep", false, "time every function on many shapes, and rank them by distance from the limit")
	top      = flag.Int("top", 40, "how many shapes a sweep lists")
)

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
	for _, sizes := range slices.Sorted(maps.Keys(bySizes)) {
		fmt.Fprintf(os.Stderr, "\nOperations on %s: %s\n", sizes, strings.Join(bySizes[sizes], " "))
	}
	fmt.Fprintf(os.Stderr, "\nOptions: %s\n", strings.Join(allOptions, " "))
	fmt.Fprintf(os.Stderr, "\nSections: %s\n", strings.Join(sectionNames(), " "))
}

func run() error {
	filter, err := regexp.Compile(*pattern)
	switch {
	case err != nil:
		return err
	case *sweeping && (*write || *scientificPython+*faissPython+*chosen != "" || flag.NArg() > 0):
		return errors.New("-sweep takes no -write, peers, sections or workloads; choose its cases with -run")
	case *write && (flag.NArg() > 0 || *pattern != ""):
		return errors.New("-write takes whole sections, and no workloads or -run")
	case *write && (*scientificPython == "" || *faissPython == ""):
		return errors.New("-write needs every peer: give -python and -faiss")
	case *sweeping:
		return sweep(filter, cmp.Or(*budget, time.Millisecond), *top)
	}
	s := suite{budget: cmp.Or(*budget, 30*time.Millisecond)}
	if flag.NArg() > 0 {
		err = s.chooseWorkloads(flag.Args())
	} else {
		err = s.chooseSections(strings.Fields(strings.ReplaceAll(*chosen, ",", " ")), filter)
	}
	if err != nil {
		return err
	}
	if s.py, err = startPeers(); err != nil {
		return err
	}
	defer s.py.stop()
	if s.run(); s.failures != nil || !*write {
		return s.failures
	}
	return s.publish("..")
}
