package precision

import (
	"math/bits"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/scratch"
)

// A sum is taken in chunks, each of which a register adds up from zero. A chain
// of chunks is added in order, and longer sums go by halves. So a sum's error
// is at most Chunk + Chain + log₂(chains) roundings of its terms' sizes.
const (
	Chunk = 256
	Chain = 16

	// LongChunk replaces Chunk in a long float32 sum, which then stays within 1e-5 up to 2²⁶ terms.
	LongChunk = 128
)

// ChunkFor returns how many of a sum's terms make a chunk.
func ChunkFor[T asm.Float](terms int) int { return ChunkOf(terms, asm.SizeOf[T]()) }

// ChunkOf is ChunkFor for numbers of so many bytes.
func ChunkOf(terms, size int) int {
	if size == 4 && terms > Chain*Chunk {
		return LongChunk
	}
	return Chunk
}

// Roundings bounds how many roundings any term of a sum goes through, if the
// terms are dealt out to so many lanes. It allows a few for what is done with the sum.
func Roundings[T asm.Float](terms, lanes int) float64 {
	chunk := ChunkFor[T](terms)
	chunks := dense.CeilDiv(terms, chunk*lanes)
	return float64(min(dense.CeilDiv(terms, lanes), chunk) + min(chunks, Chain) + bits.Len(uint(chunks)) + 8)
}

// ByHalves sets the m×n matrix out to a sum over some terms. It calls sum to set
// a matrix to the sum of each run of at most longest terms, and add to add one
// such matrix to another. The first run goes to out itself.
func ByHalves[T asm.Float](out asm.Strided[T], m, n int, terms dense.Span, longest int, arena *scratch.Arena,
	sum func(out asm.Strided[T], terms dense.Span), add func(to, from asm.Strided[T]),
) {
	if terms.Len() <= longest {
		sum(out, terms)
		return
	}
	half := terms.Start + dense.RoundUp(terms.Len()/2, longest)
	ByHalves(out, m, n, dense.Span{Start: terms.Start, End: half}, longest, arena, sum, add)
	defer arena.Release(arena.Mark())
	rest := scratch.Matrix[T](arena, m, n)
	ByHalves(rest, m, n, dense.Span{Start: half, End: terms.End}, longest, arena, sum, add)
	add(out, rest)
}

// Slab is how many features are packed at once. It holds whole chunks, and a chain holds whole slabs.
const Slab = 1024

// OverFeatures sets the m×n matrix out to a sum over some features, in the order
// that defines a pair's measure. It calls add for each slab of them. Add takes
// the slab's chunks in turn, and overwrites out with the first if fresh is set.
func OverFeatures[T asm.Float](out asm.Strided[T], m, n, features, slab, chunk int, arena *scratch.Arena,
	add func(out asm.Strided[T], slab dense.Span, fresh bool),
) {
	ByHalves(out, m, n, dense.Upto(features), Chain*chunk, arena, func(out asm.Strided[T], chain dense.Span) {
		for start, mark := chain.Start, arena.Mark(); start < chain.End; start += slab {
			add(out, chain.Piece(start, slab), start == chain.Start)
			arena.Release(mark)
		}
	}, func(to, from asm.Strided[T]) { asm.Add(to, to, from, m, n, false) })
}

// Paired sets out to the sums of a term over some pairs, with the bits that the
// tile gives them. Columns returns a slab of the pairs' features, a pair in each
// column, and the slab's weights. If it returns nothing, the sums are left unfinished.
func Paired[T asm.Float](term asm.Term, out []T, features, slab, chunk int, arena *scratch.Arena,
	columns func(slab dense.Span) (x, y asm.Strided[T], weights []T),
) {
	defer arena.Release(arena.Mark())
	sums := scratch.Take[T](arena, len(out))
	OverFeatures(asm.Vector(out), 1, len(out), features, slab, chunk, arena, func(to asm.Strided[T], slab dense.Span, fresh bool) {
		x, y, weights := columns(slab)
		for l := 0; l < slab.Len() && x.Data != nil; l += chunk {
			depth, weights := min(chunk, slab.Len()-l), weights[min(l, len(weights)):]
			if fresh && l == 0 {
				asm.Paired(term, to.Data[:len(out)], x, y, depth, weights)
				continue
			}
			asm.Paired(term, sums, x.From(l, 0), y.From(l, 0), depth, weights)
			asm.Axpy(1, sums, to.Data)
		}
	})
}
