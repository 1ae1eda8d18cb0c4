package pairs

import (
	"math"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/scratch"
)

// suitsLanes reports whether each point's best entries had better stay sorted
// in its lane than in a heap. An insertion then costs k steps, but serves a
// register's worth of points, and a lane can count the columns exactly.
func (r *rank[T]) suitsLanes(s *sweep[T]) bool {
	const (
		exactPlaces = 1 << 24 // in float32
		longestList = 32
		rareAfter   = 2048 // columns for each lane, from where the heaps' quicker filter wins
	)
	if r.k == 1 {
		return s.flipped && s.y.len() <= exactPlaces
	}
	return s.flipped && r.k <= longestList && s.y.len() <= rareAfter*s.shape.Lanes
}

// inLanes ranks a band in vector code. It gives up if some point's best
// include an infinity or a NaN, which it cannot tell from a vacancy.
func (r *rank[T]) inLanes(s *sweep[T]) bool {
	n, stride := s.x.len(), scratch.Stride[T](s.x.len())
	bests := asm.Strided[T]{Data: scratch.Filled(s.arena, r.k*stride, T(math.Inf(1))), Stride: stride}
	places := asm.Strided[T]{Data: scratch.Filled(s.arena, r.k*stride, T(-1)), Stride: stride}
	for b := range s.blocks {
		rows, cols, first, lane := b.tall.len(), b.wide.len(), T(b.tall.start-s.y.start), b.wide.start-s.x.start
		if r.k == 1 {
			asm.Improve(b.Strided, rows, cols, r.sign, first, bests.Data[lane:], places.Data[lane:])
		} else {
			asm.Insert(b.Strided, rows, cols, r.sign, first, r.k, stride, bests.Data[lane:], places.Data[lane:])
		}
	}
	var least [1]T
	if asm.Least(asm.Rows, places.From(r.k-1, 0), 1, n, 1, least[:]); least[0] < 0 {
		return false
	}

	if r.partials != nil {
		for i := range n {
			worstFirst := r.partial(s.part, s.x.start+i)
			for rank := range r.k {
				worstFirst[r.k-1-rank] = entry{keyOf(float64(*bests.At(rank, i))), s.y.start + int(*places.At(rank, i))}
			}
		}
		return true
	}
	index, value := r.index[s.x.start*r.k:], asm.Vector(r.value[s.x.start*r.k:s.x.end*r.k])
	for rank, k := 0, r.k; rank < k; rank++ {
		at := rank
		for _, place := range places.Row(rank, n) {
			index[at] = int(place)
			at += k
		}
	}
	if r.k > 1 {
		asm.Transpose(asm.Strided[T]{Data: value.Data, Stride: r.k}, bests, r.k, n)
		bests = value
	}
	asm.Affine(value, bests, 1, n*r.k, r.sign, 0, false)
	return true
}
