package points

import (
	"context"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/check"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/pool"
	"github.com/simdkern/simdkern/internal/precision"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/tune"
)

// Packed is a copy of some points as the tile reads them.
type Packed[T asm.Float] struct {
	dense.Panels[T]
	Norms []T // squared, and summed in the tile's order
}

// Packed returns the copy that a set holds, if its storage is InPanels.
func (s *Set[T]) Packed() *Packed[T] { return s.packed }

// Pack returns a prepared copy of the points.
func (s Set[T]) Pack() (Set[T], error) {
	s.Settle()
	if err := s.Valid(context.Background(), "x"); err != nil {
		return s, err
	}
	if err := check.Copy(dense.RoundUp(s.N, asm.ShapeOf[T]().Panel), max(s.P, 1), asm.SizeOf[T]()); err != nil {
		return s, err
	}
	memory := scratch.AlignedResult[T](dense.PanelsSize[T](s.P, s.N))
	to := &Packed[T]{dense.NewPanels(memory, s.P), make([]T, s.N)}
	if s.P > 0 {
		size := dense.RoundUp(tune.Active.PackedBytes()/asm.SizeOf[T]()/s.P+1, to.Stride)
		cycles := float64(len(memory)) * float64(asm.SizeOf[T]()) / 4
		pool.For(pool.WorkersFor(cycles), dense.CeilDiv(s.N, size), func(task int) {
			arena := scratch.Get()
			defer arena.Free()
			points := dense.Upto(s.N).Piece(task*size, size)
			for l := 0; l < s.P; l += precision.Slab {
				s.PackInto(to.From(l, points.Start), dense.Run(points), dense.Upto(s.P).Piece(l, precision.Slab))
			}
			PanelNorms(to.Norms[points.Start:points.End], to.From(0, points.Start), s.P, arena)
		})
	}
	return Set[T]{N: s.N, P: s.P, layout: inPanels, packed: to}, nil
}

// PackInto fills panels with some features of some points.
func (s *Set[T]) PackInto(to dense.Panels[T], at dense.Places, features dense.Span) {
	if storage := s.StorageAt(at); storage == InRows || storage == InColumns {
		to.Pack(s.Operand(at, features, nil).T(), features.Len(), at.Len())
		return
	}
	for i := 0; i < at.Len(); i += to.Stride {
		s.Columns(to.From(0, i).Strided, at.Part(dense.Upto(at.Len()).Piece(i, to.Stride)), features)
	}
}

// PanelNorms sets out to the squared norms of the points in some contiguous panels, summed in the tile's order.
func PanelNorms[T asm.Float](out []T, panels dense.Panels[T], features int, arena *scratch.Arena) {
	done := 0
	if features <= precision.Chunk { // one call then takes all the whole panels
		done = len(out) / panels.Stride * panels.Stride
		asm.PanelSquares(out[:done], panels.Data, features)
	}
	for i := done; i < len(out); i += panels.Stride {
		precision.Paired(asm.Product, out[i:min(i+panels.Stride, len(out))], features, precision.Slab, precision.ChunkFor[T](features), arena, func(slab dense.Span) (x, y asm.Strided[T], _ []T) {
			x = panels.From(slab.Start, i).Strided
			return x, x, nil
		})
	}
}
