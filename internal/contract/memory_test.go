package contract_test

import (
	"runtime"
	"slices"
	"testing"
	"weak"

	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/internal/guard"
	"github.com/simdkern/simdkern/internal/oracle"
	"github.com/simdkern/simdkern/kern"
)

var (
	small = shape{7, 5, 3, 2}
	// shared is enough work for a call on pairs to share it out.
	shared = shape{150, 170, 130, 3}
)

// edgeShapes are empty, ragged against every tile, and long on each side in turn.
func edgeShapes() []shape {
	shapes := []shape{{0, 3, 2, 1}, {3, 0, 2, 1}, {4, 5, 0, 0}, {1, 1, 1, 1}, {3, 35, 17, 9}, {35, 3, 9, 17}}
	if testing.Short() {
		return shapes
	}
	return append(shapes, shape{13, 67, 5, 33}, shape{67, 41, 19, 2}, shape{1, 130, 33, 1}, shape{5, 9, 1030, 3}, shape{130, 2, 9, 1})
}

// guarded returns memory that lies against the page before it or the page after.
func guarded[T kern.Float](regions []*guard.Region, after bool) func(n int) []T {
	return func(n int) []T {
		region := regions[0]
		regions = regions[1:]
		return either(after, guard.Head[T], guard.Tail[T])(region, n)
	}
}

// filled returns memory in which every element is v.
func filled[T kern.Float](v T, memory func(n int) []T) func(n int) []T {
	return func(n int) []T {
		s := memory(n)
		for i := range s {
			s[i] = v
		}
		return s
	}
}

// A call may touch only the entries of its operands. Its outcome depends neither
// on their alignment, nor on the padding, nor on what the outputs held.
func TestCallsStayWithinTheirOperands(t *testing.T) {
	backends.Both(t, stayWithin[float64], stayWithin[float32])
}

func stayWithin[T kern.Float](t *testing.T) {
	regions := make([]*guard.Region, 6)
	for i := range regions {
		regions[i] = guard.New(t, 1<<20)
	}
	variant := 0
	eachCall(t, 0, func(t *testing.T, c call[T]) {
		for _, of := range edgeShapes() {
			for range either(c.is(onPairs) && !testing.Short(), 1, 2) {
				variant++
				var outcomes [2][]T
				for i, after := range []bool{false, true} {
					s := varied[T](of, variant)
					s.filler = either(after, s.filler, 7)
					if c.is(gonums) {
						after = variant%2 == 0 // the calls that are left to gonum round by the alignment
					}
					s.place = padded(s.gap(), filled(s.filler, guarded[T](regions, after)))
					outcomes[i] = s.play(t, c)
					s.checkUntouched(t, false)
				}
				if !oracle.SameBits(outcomes[0], outcomes[1]) {
					t.Fatalf("%v: the outcome depends on memory outside the inputs", varied[T](of, variant))
				}
			}
		}
	})
}

func TestOperandsMayLieSideBySide(t *testing.T) {
	const height, width = 40, 400
	eachCall(t, 0, func(t *testing.T, c call[float32]) {
		var outcomes [2][]float32
		for i, together := range []bool{false, true} {
			s, whole, left := newScene[float32](shape{9, 11, 5, 3}), kern.New[float32](height, width), 0
			s.place = func(rows, cols int) kern.Matrix[float32] {
				left += cols
				return either(together, kern.New[float32](height, width), whole).Slice(0, rows, left-cols, left)
			}
			outcomes[i] = s.play(t, c)
		}
		if !oracle.SameBits(outcomes[0], outcomes[1]) {
			t.Error("views of one matrix give another outcome than separate ones")
		}
	})
}

func TestSmallCallsDoNotAllocate(t *testing.T) {
	backends.Both(t, doNotAllocate[float64], doNotAllocate[float32])
}

func doNotAllocate[T kern.Float](t *testing.T) {
	for number, c := range calls[T]() {
		if c.is(allocates) {
			continue
		}
		for variant := range either(c.is(takesKernel), 1, len(kernels(small.p))) {
			s := varied[T](small, number+variant)
			run := c.prepare(s)
			backends.NoAllocs(t, c.name+", "+s.String(), func() {
				if err := run(); err != nil {
					t.Fatal(err)
				}
			})
		}
	}
}

// What a sync.Pool holds outlives one collection, so a pointer left in a pooled object would show.
func TestNothingKeepsTheOperands(t *testing.T) {
	// One collection only, since a second would empty the pools too.
	keeps := func(number int, c call[float64]) bool {
		var operands []weak.Pointer[float64]
		s := varied[float64](either(c.is(onPairs), shape{9, 11, 5, 3}, shared), number)
		backends.WithWorkers(1, func() { s.play(t, c) }) // a helper lets go only when it next runs
		for _, o := range s.operands {
			operands = append(operands, weak.Make(&o.Data[0]))
		}
		runtime.GC()
		return slices.ContainsFunc(operands, func(operand weak.Pointer[float64]) bool { return operand.Value() != nil })
	}
	for number, c := range calls[float64]() {
		if testing.Short() && !c.is(into) {
			continue
		}
		// The collector takes any word of a preempted helper's frame for a pointer, so once proves nothing.
		for trial := 1; keeps(number, c); trial++ {
			if trial == 5 {
				t.Errorf("an operand of %s is still reachable", c.name)
				break
			}
		}
	}
}

func memoryStats() (stats runtime.MemStats) {
	runtime.ReadMemStats(&stats)
	return stats
}

// allocatedBy returns the bytes that run allocates.
func allocatedBy(run func()) uint64 {
	before := memoryStats().TotalAlloc
	run()
	return memoryStats().TotalAlloc - before
}

// liveBytes returns the size of the heap once the pools have been emptied.
func liveBytes() int64 {
	runtime.GC()
	runtime.GC()
	return int64(memoryStats().HeapAlloc)
}

func TestScratchIsBoundedAndGoesBack(t *testing.T) {
	if testing.Short() {
		t.Skip("needs a matrix that is large against the scratch memory")
	}
	const n, scratchLimit, slack = 6000, 4 << 20, 128 << 10 // the matrix would take 137 MiB
	s := newScene[float32](shape{n, n, 4, 3})
	p, v := s.pairs(), s.in(n, 3)
	before := liveBytes()
	for name, run := range map[string]func(){
		"Smallest":   func() { p.Smallest(5) },
		"AtLeast":    func() { p.AtLeast(0.999) },
		"MulVec":     func() { p.MulVec(v.Data[:n]) },
		"SoftmaxMul": func() { p.SoftmaxMul(v) },
		"LogSumExp":  func() { p.LogSumExp() },
		"Blocks":     func() { _ = p.Blocks(s.ctx, func(_, _ int, _ kern.Matrix[float32]) error { return nil }) },
	} {
		if bytes := allocatedBy(func() { backends.WithWorkers(1, run) }); bytes > scratchLimit {
			t.Errorf("%s allocates %d bytes", name, bytes)
		}
		if kept := liveBytes() - before; kept > slack {
			t.Errorf("%d bytes are still in use after %s", kept, name)
		}
	}
}
