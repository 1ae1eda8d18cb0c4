package scratch

import (
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/simdkern/simdkern/asm"
)

func aligned[E Plain](s []E) bool {
	return uintptr(unsafe.Pointer(unsafe.SliceData(s)))%asm.CacheLine == 0
}

// Slices keep their contents while the arena grows, and while later ones come and go.
func TestLiveSlicesNeverShareMemory(t *testing.T) {
	rng, arena := rand.New(rand.NewPCG(1, 2)), new(Arena)
	var live [][]int
	var marks []int
	for step := range 1000 {
		if keep := rng.IntN(3 * (len(live) + 1)); keep < len(live) {
			arena.Release(marks[keep])
			live, marks = live[:keep], marks[:keep]
		}
		n := rng.IntN(step + 1)
		marks = append(marks, arena.Mark())
		s := Filled(arena, n, len(live))
		if live = append(live, s); len(s) != n || cap(s) != n || !aligned(s) {
			t.Fatalf("asked for %d, got %d of %d at %p", n, len(s), cap(s), s)
		}
		for depth, s := range live {
			if slices.ContainsFunc(s, func(v int) bool { return v != depth }) {
				t.Fatalf("step %d changed slice %d", step, depth)
			}
		}
	}
}

func TestARepeatedCallFitsTheArena(t *testing.T) {
	arena := new(Arena)
	call := func() {
		Take[float32](arena, 10)
		Matrix[float64](arena, 100, 128)
		Take[int](arena, 50000)
		arena.Release(0)
	}
	if n := testing.AllocsPerRun(1, call); n != 0 {
		t.Errorf("the second call allocates %v times", n)
	}
}

var lengths = []int{0, 1, 15, 16, 17, 33, piece - 1, piece, piece + 1, 2 * piece, 5*piece + 3}

func TestFill(t *testing.T) {
	for _, n := range lengths {
		s := make([]int, n+1)
		if Fill(s[:n], 7); !slices.Equal(s, append(slices.Repeat([]int{7}, n), 0)) {
			t.Errorf("length %d", n)
		}
	}
}

func TestCopyIsTheBuiltIn(t *testing.T) {
	numbers := rand.New(rand.NewPCG(1, 2)).Perm(7 * piece)
	for _, n := range lengths {
		for _, at := range [][2]int{{0, 0}, {0, 1}, {1, 0}, {piece + 5, 0}, {0, piece + 5}} {
			got, want := slices.Clone(numbers), slices.Clone(numbers)
			Copy(got[at[0]:][:n+at[1]%2], got[at[1]:][:n+at[0]%2])
			copy(want[at[0]:][:n+at[1]%2], want[at[1]:][:n+at[0]%2])
			if !slices.Equal(got, want) {
				t.Errorf("%d elements from %d to %d", n, at[1], at[0])
			}
		}
	}
	if n := copyPiece(numbers, numbers); n != piece {
		t.Errorf("one step copies %d elements", n)
	}
}

func TestResults(t *testing.T) {
	for _, n := range []int{1, 100, hugePage + 1} {
		s := AlignedResult[float32](n)
		if len(s) != n || !aligned(s) || slices.Max(s) != 0 {
			t.Errorf("asked for %d zeros, got %d at %p", n, len(s), s)
		}
		if reused, grown := Resize(s[:0], n), Resize(s[:0:n], n+1); &reused[0] != &s[0] || len(grown) != n+1 {
			t.Errorf("Resize at length %d", n)
		}
	}
}
