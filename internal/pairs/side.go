package pairs

import (
	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/gemm"
	"github.com/simdkern/simdkern/internal/scratch"
)

// A side is one set of points as a measure sees it.
type side[T asm.Float] struct {
	*Points[T]
	factors []T // multiply the features, if not nil
}

// prepared reports whether the points' own panels and norms serve.
func (s side[T]) prepared() bool { return s.layout == inPanels && !s.selected && s.factors == nil }

func (s side[T]) rows(points, features span, arena *scratch.Arena) asm.Strided[T] {
	rows := s.Points.rows(points, features, arena)
	if s.factors == nil {
		return rows
	}
	scaled := scratch.Matrix[T](arena, points.len(), features.len())
	asm.Mul(scaled, rows, asm.Strided[T]{Data: s.factors[features.start:]}, points.len(), features.len(), false)
	return scaled
}

func (s side[T]) point(i int, arena *scratch.Arena) []T {
	if s.factors == nil || s.P == 0 {
		return s.Points.point(i, arena)
	}
	return s.rows(span{i, i + 1}, span{0, s.P}, arena).Row(0, s.P)
}

// pack fills panels with some features of some points.
func (s side[T]) pack(to gemm.Panels[T], points, features span, arena *scratch.Arena) {
	size := points.len()
	if s.scattered() || s.factors != nil {
		size = to.Stride // what is gathered for one panel is still in the cache when it is packed
	}
	for start := points.start; start < points.end; start += size {
		mark, piece := arena.Mark(), points.piece(start, size)
		var view gemm.Operand[T]
		if s.factors == nil {
			view = s.view(piece, features, arena)
		} else {
			view.Strided = s.rows(piece, features, arena)
		}
		to.From(0, start-points.start).Pack(view.T(), features.len(), piece.len())
		arena.Release(mark)
	}
}

// norms sets out to the squared norms of some points. A point's norm has the
// same bits however it is stored.
func (s side[T]) norms(out []T, points span, arena *scratch.Arena) {
	if s.prepared() {
		copy(out, s.packed.norms[points.start:])
		return
	}
	defer arena.Release(arena.Mark())
	origin := scratch.Take[T](arena, s.P)
	clear(origin)
	s.scan(asm.SquaredDifference, out, origin, points, nil, arena)
}

// scan sets out to the sums of a term over x and each of some points.
func (s side[T]) scan(term asm.Term, out, x []T, points span, weights []T, arena *scratch.Arena) {
	size := max(gemm.PackedBytes/asm.SizeOf[T]()/s.P, 1)
	if s.scattered() && s.contiguous() && s.factors == nil {
		if s.P <= scanDepth[T]() {
			s.scanScattered(term, out, x, points, weights)
			return
		}
		size = 1
	}
	for start := points.start; start < points.end; start += size {
		mark, piece := arena.Mark(), points.piece(start, size)
		var rows asm.Strided[T]
		if size == 1 {
			rows.Data = s.point(start, arena)
		} else {
			rows = s.rows(piece, span{0, s.P}, arena)
		}
		scanByHalves(term, out[start-points.start:][:piece.len()], x, rows, weights, arena)
		arena.Release(mark)
	}
}

// scanScattered reads each point where it lies.
func (s side[T]) scanScattered(term asm.Term, out, x []T, points span, weights []T) {
	if !s.selected {
		asm.ScanSlices(term, out[:points.len()], x, s.slices[points.start:], weights)
		return
	}
	var rows [32][]T
	for start := points.start; start < points.end; start += len(rows) {
		n := min(len(rows), points.end-start)
		for i := range n {
			rows[i], _ = s.features(start+i, 0)
		}
		asm.ScanSlices(term, out[start-points.start:][:n], x, rows[:n], weights)
	}
}

// scanDepth is how many features a scan sums before each register holds a chunk.
func scanDepth[T asm.Float]() int { return gemm.Chunk * asm.ShapeOf[T]().Lanes }

// scanByHalves is asm.Scan with no register summing more than a chunk.
func scanByHalves[T asm.Float](term asm.Term, out, x []T, y asm.Strided[T], weights []T, arena *scratch.Arena) {
	depth := scanDepth[T]()
	if len(x) <= depth {
		asm.Scan(term, out, x, y, weights)
		return
	}
	defer arena.Release(arena.Mark())
	half, rest := scratch.RoundUp(len(x)/2, depth), scratch.Take[T](arena, len(out))
	scanByHalves(term, out, x[:half], y, weights, arena)
	scanByHalves(term, rest, x[half:], y.From(0, half), weights[min(half, len(weights)):], arena)
	asm.Axpy(1, rest, out)
}
