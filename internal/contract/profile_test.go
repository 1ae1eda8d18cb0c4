package contract_test

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"flag"
	"io"
	"iter"
	"maps"
	"runtime"
	"runtime/pprof"
	"runtime/trace"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/internal/cpu"
	"github.com/simdkern/simdkern/kern"
)

var profileFor = flag.Duration("profile-for", 600*time.Millisecond, "how long TestProfilesUnwind samples")

// A signal may land on any instruction. The profiler then unwinds by the frame
// sizes, and the tracer, at each preemption, by the frame pointers.
func TestProfilesUnwind(t *testing.T) {
	var profile bytes.Buffer
	if testing.Short() || trace.IsEnabled() || pprof.StartCPUProfile(&profile) != nil {
		t.Skip("needs time, the profiler and the tracer")
	}
	if err := trace.Start(io.Discard); err != nil {
		t.Fatal(err)
	}
	runs := slices.Concat(prepared[float64](), prepared[float32]())
	for start := time.Now(); time.Since(start) < *profileFor; runtime.GC() {
		backends.Each(t, func(t *testing.T) {
			for _, prepare := range runs {
				run := prepare()
				for start := time.Now(); time.Since(start) < *profileFor/time.Duration(4*len(runs)); {
					if err := run(); err != nil {
						t.Fatal(err)
					}
				}
			}
		})
	}
	trace.Stop()
	pprof.StopCPUProfile()

	seen := map[string]bool{}
	for _, stack := range stacksOf(t, &profile) {
		routine, ok := strings.CutPrefix(stack[0], "github.com/simdkern/simdkern/asm.")
		if !ok || !strings.HasSuffix(routine, "F64") && !strings.HasSuffix(routine, "F32") {
			continue
		}
		seen[routine] = true
		if root := stack[len(stack)-1]; root != "testing.tRunner" && !strings.HasSuffix(root, "(*helpers).serve") {
			t.Errorf("a stack is cut short: %v", stack)
		}
	}
	if len(seen) < 3 && cpu.Active != cpu.PureGo {
		t.Errorf("only %d routines were sampled, so nothing has been shown", len(seen))
	}
	t.Logf("sampled %d routines: %v", len(seen), slices.Sorted(maps.Keys(seen)))
}

// prepared lists each call, and those that take a kernel with each kernel.
// Packed points belong to a back end, so a call is readied when it is due.
func prepared[T kern.Float]() (all []func() func() error) {
	for number, c := range calls[T]() {
		for variant := range either(strings.HasSuffix(c.name, "Pairs.MatrixInto"), 1, len(kernels(1))) {
			all = append(all, func() func() error { return c.prepare(varied[T](shape{40, 40, 40, 3}, number+variant)) })
		}
	}
	return all
}

// stacksOf returns the functions of each sample of a profile, the innermost first.
func stacksOf(t *testing.T, profile io.Reader) (stacks [][]string) {
	t.Helper()
	unzipped, err := gzip.NewReader(profile)
	if err != nil {
		t.Fatal(err)
	}
	data, err := io.ReadAll(unzipped)
	if err != nil {
		t.Fatal(err)
	}
	// The numbers of the fields in pprof's profile.proto.
	const sample, location, function, text, id, line, name = 2, 4, 5, 6, 1, 4, 2
	all := message(data)
	texts, names, frames := slices.Collect(all.fields(text)), map[uint64]string{}, map[uint64][]string{}
	for f := range all.fields(function) {
		names[f.numbers(id)[0]] = string(texts[f.numbers(name)[0]])
	}
	for l := range all.fields(location) {
		for line := range l.fields(line) {
			frames[l.numbers(id)[0]] = append(frames[l.numbers(id)[0]], names[line.numbers(id)[0]])
		}
	}
	for s := range all.fields(sample) {
		var stack []string
		for _, l := range s.numbers(id) {
			stack = append(stack, frames[l]...)
		}
		if stack != nil {
			stacks = append(stacks, stack)
		}
	}
	return stacks
}

// A message is a protocol buffer of varints and byte strings.
type message []byte

func (m message) fields(number uint64) iter.Seq[message] {
	return func(yield func(message) bool) {
		for rest := m; len(rest) > 0; {
			tag, n := binary.Uvarint(rest)
			rest = rest[n:]
			length, end := binary.Uvarint(rest)
			if tag&7 != 0 {
				rest, end = rest[end:], int(length)
			}
			if tag>>3 == number && !yield(rest[:end]) {
				return
			}
			rest = rest[end:]
		}
	}
}

func (m message) numbers(field uint64) (all []uint64) {
	for packed := range m.fields(field) {
		for len(packed) > 0 {
			v, n := binary.Uvarint(packed)
			all, packed = append(all, v), packed[n:]
		}
	}
	return all
}
