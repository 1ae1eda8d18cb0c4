// Package scratch lends working memory that the collector can take back between calls.
package scratch

import (
	"sync"
	"unsafe"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
)

// An Arena hands out memory like a stack. It belongs to one goroutine.
type Arena struct {
	memory []byte
	used   int
	_      [2*asm.CacheLine - 32]byte // keeps the next arena, which may be another worker's, off these cache lines
}

var arenas = sync.Pool{New: func() any { return new(Arena) }}

// Get returns an empty arena.
func Get() *Arena { return arenas.Get().(*Arena) }

// largestKept is the most memory, in bytes, that an arena keeps between calls.
// Small calls would otherwise keep a large one's memory from the collector for ever.
const largestKept = 8 << 20

// Free ends the life of the arena and of all that was taken from it.
func (a *Arena) Free() {
	if a.used = 0; len(a.memory) > largestKept {
		a.memory = nil
	}
	arenas.Put(a)
}

// Mark notes how much has been taken, for [Arena.Release].
func (a *Arena) Mark() int { return a.used }

// Release gives back all that was taken since a mark.
func (a *Arena) Release(mark int) { a.used = mark }

// Plain lists the types that an arena can hold: ones without pointers.
type Plain interface {
	float32 | float64 | int | asm.Hit | ~struct {
		Key   uint64
		Index int
	} | ~struct{ Near, Far uint64 }
}

// Take returns n elements of arbitrary content that start a cache line.
func Take[E Plain](a *Arena, n int) []E {
	size := dense.RoundUp(n*int(unsafe.Sizeof(*new(E))), asm.CacheLine)
	if size == 0 {
		return nil
	}
	if a.used+size > len(a.memory) {
		// What was taken keeps the old memory alive. The new has room for it all next time.
		grown := 2 * len(a.memory)
		if a.used+size <= largestKept {
			grown = min(grown, largestKept-asm.CacheLine)
		}
		memory := make([]byte, max(a.used+size, grown)+asm.CacheLine)
		a.memory = memory[-uintptr(unsafe.Pointer(&memory[0]))%asm.CacheLine:]
	}
	a.used += size
	return unsafe.Slice((*E)(unsafe.Pointer(&a.memory[a.used-size])), n)
}

// Filled is Take with every element set to v.
func Filled[E Plain](a *Arena, n int, v E) []E {
	s := Take[E](a, n)
	Fill(s, v)
	return s
}

// Fill sets every element to v.
func Fill[E Plain](s []E, v E) {
	const seed = 16
	for i := range min(len(s), seed) {
		s[i] = v
	}
	for done := seed; done < len(s); {
		done += copyPiece(s[done:], s[:done])
	}
}

// Copy is the built-in copy for slices of any length, which may overlap.
func Copy[E Plain](dst, src []E) {
	n := min(len(dst), len(src))
	if n > piece && uintptr(unsafe.Pointer(&dst[0])) > uintptr(unsafe.Pointer(&src[0])) {
		for ; n > piece; n -= piece {
			copyPiece(dst[n-piece:], src[n-piece:n])
		}
	}
	for done := 0; done < n; {
		done += copyPiece(dst[done:], src[done:n])
	}
}

const piece = 1 << 14 // elements

// The collector cannot interrupt a copy, nor hit the instant between two. It
// can stop a goroutine at the entry of a function that is not inlined.
//
//go:noinline
func copyPiece[E Plain](dst, src []E) int { return copy(dst, src[:min(len(src), piece)]) }

// Matrix returns an m×n matrix of arbitrary content whose rows start cache lines.
func Matrix[T asm.Float](a *Arena, m, n int) asm.Strided[T] {
	stride := Stride[T](n)
	return asm.Strided[T]{Data: Take[T](a, m*stride), Stride: stride}
}

// Stride pads a row to whole cache lines, and so that a column spreads over the cache's sets.
func Stride[T asm.Float](n int) int {
	const clash = 1024 // bytes
	bytes := dense.RoundUp(n*asm.SizeOf[T](), asm.CacheLine)
	if bytes%clash == 0 {
		bytes += asm.CacheLine
	}
	return bytes / asm.SizeOf[T]()
}
