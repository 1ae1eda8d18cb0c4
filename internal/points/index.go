package points

import (
	"context"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/check"
	"github.com/simdkern/simdkern/internal/codes"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/pool"
	"github.com/simdkern/simdkern/internal/scratch"
)

// An index is what [Set.Index] prepares beside its copy of the points.
type index[T asm.Float] struct {
	tree  *Tree[T]
	codes *codes.Kept[T]
}

// codesShare is the most that an index's codes add to the size of its points.
const codesShare = 0.35

// Codes returns those that an index keeps, or nil.
func (s *Set[T]) Codes() *codes.Kept[T] {
	if s.index == nil {
		return nil
	}
	return s.index.codes
}

// Few is [Set.Operand] for all the features of a few points. It copies none that lie within one packed panel.
func (s *Set[T]) Few(at dense.Places, arena *scratch.Arena) dense.Operand[T] {
	if s.StorageAt(at) == InPanels && at.Start/s.packed.Stride == (at.End-1)/s.packed.Stride {
		data, step := s.features(at.Start, 0)
		return dense.Operand[T]{Strided: asm.Strided[T]{Data: data, Stride: step}, Transposed: true}
	}
	return s.Operand(at, dense.Upto(s.P), arena)
}

// Index returns a copy of the points with the bound that suits them.
func (s Set[T]) Index() (Set[T], error) {
	s.Settle()
	if err := s.Valid(context.Background(), "x"); err != nil {
		return s, err
	}
	if err := check.Copy(s.N, max(s.P, 1), asm.SizeOf[T]()); err != nil {
		return s, err
	}
	if inTree, suits := s.inTree(); suits {
		return inTree, nil
	}
	copied := s.copyRows()
	copied.index = &index[T]{codes: codes.Keep[T](&copied, s.N, s.P, int(codesShare*float64(s.P)*float64(asm.SizeOf[T]())))}
	return copied, nil
}

// copyRows returns a copy of the points as the rows of one matrix.
func (s *Set[T]) copyRows() Set[T] {
	to := dense.Matrix[T]{Rows: s.N, Cols: s.P, Data: scratch.AlignedResult[T](s.N * s.P), Stride: max(s.P, 1)}
	const size = 1024 // points in a task
	pool.For(pool.WorkersFor(float64(len(to.Data))), dense.CeilDiv(s.N*min(s.P, 1), size), func(task int) {
		arena := scratch.Get()
		defer arena.Free()
		for points, features := range s.pieces(dense.Upto(s.N).Piece(task*size, size)) {
			asm.Copy(to.Strided().From(points.Start, features.Start), s.Rows(dense.Run(points), features, arena), points.Len(), features.Len(), false)
			arena.Release(0)
		}
	})
	return Rows(to)
}
