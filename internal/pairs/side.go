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

func (s side[T]) point(i int, arena *scratch.Arena) []T { return s.run(i, span{0, s.P}, arena) }

// run returns some features of point i, which it copies only if it must.
func (s side[T]) run(i int, features span, arena *scratch.Arena) []T {
	switch n := features.len(); {
	case n == 0:
		return nil
	case s.factors != nil:
		return s.rows(span{i, i + 1}, features, arena).Row(0, n)
	case s.contiguous():
		data, _ := s.features(i, features.start)
		return data[:n]
	}
	run := scratch.Take[T](arena, features.len())
	s.copyFeatures(run, i, features.start)
	return run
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
func (s side[T]) norms(call *plan[T], out []T, points span, arena *scratch.Arena) {
	if s.prepared() {
		copy(out, s.packed.norms[points.start:])
		return
	}
	defer arena.Release(arena.Mark())
	origin := scratch.Take[T](arena, min(s.P, scanDepth[T]()))
	clear(origin)
	byHalves(call, out, span{0, s.P}, arena, func(out []T, features span) {
		s.scan(asm.SquaredDifference, out, origin[:features.len()], points, features, nil, arena)
	})
}

// scan sets out to the sums of a term over x and some features of each of some points.
func (s side[T]) scan(term asm.Term, out, x []T, points, features span, weights []T, arena *scratch.Arena) {
	if s.scattered() && s.contiguous() && s.factors == nil {
		s.scanScattered(term, out, x, points, features.start, weights)
		return
	}
	size := gemm.PackedBytes / asm.SizeOf[T]() / features.len()
	for start := points.start; start < points.end; start += size {
		mark, piece := arena.Mark(), points.piece(start, size)
		asm.Scan(term, out[start-points.start:][:piece.len()], x, s.rows(piece, features, arena), weights)
		arena.Release(mark)
	}
}

// scanScattered reads each point where it lies, from feature l on.
func (s side[T]) scanScattered(term asm.Term, out, x []T, points span, l int, weights []T) {
	if !s.selected && s.P == len(x) {
		asm.ScanSlices(term, out[:points.len()], x, s.slices[points.start:], weights)
		return
	}
	var rows [32][]T
	for start := points.start; start < points.end; start += len(rows) {
		n := min(len(rows), points.end-start)
		for i := range n {
			rows[i], _ = s.features(start+i, l)
		}
		asm.ScanSlices(term, out[start-points.start:][:n], x, rows[:n], weights)
	}
}

// scanDepth is how many features a scan sums before each register holds a chunk.
func scanDepth[T asm.Float]() int { return gemm.Chunk * asm.ShapeOf[T]().Lanes }

// byHalves adds up what scan gives for runs of features in which no register
// sums more than a chunk. It leaves off if the call, which may be nil, stops.
func byHalves[T asm.Float](call *plan[T], out []T, features span, arena *scratch.Arena, scan func(out []T, features span)) {
	mark, depth := arena.Mark(), scanDepth[T]()
	if features.len() <= depth {
		scan(out, features)
	} else if call == nil || !call.stopped() {
		half, rest := features.start+scratch.RoundUp(features.len()/2, depth), scratch.Take[T](arena, len(out))
		byHalves(call, out, span{features.start, half}, arena, scan)
		byHalves(call, rest, span{half, features.end}, arena, scan)
		asm.Axpy(1, rest, out)
	}
	arena.Release(mark)
}
