package pairs

import (
	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/points"
	"github.com/simdkern/simdkern/internal/scratch"
)

// A side is one set of points as a measure sees it.
type side[T asm.Float] struct {
	*points.Set[T]
	features int
	factors  []T // multiply the features, if not nil
	circle   circle[T]
	// The squared norms and the [walker.crossings], if the call has worked them out beforehand.
	norms, crossings []T
	// boosts, if not nil, multiply the points of one group, which starts at firstBoosted. See [walker.boost].
	boosts       []T
	firstBoosted int
}

// plain reports whether the measure sees the points as they are.
func (s *side[T]) plain() bool { return s.factors == nil && !s.circle.used && s.boosts == nil }

// A group is some points of a side. At four words it travels in registers.
type group[T asm.Float] struct {
	*side[T]
	at dense.Places
}

func (s *side[T]) group(at dense.Places) group[T] { return group[T]{s, at} }

func (g group[T]) len() int { return g.at.Len() }

func (g group[T]) part(s dense.Span) group[T] { return group[T]{g.side, g.at.Part(s)} }

func (g group[T]) point(i int) group[T] { return g.part(dense.Span{Start: i, End: i + 1}) }

// storage says how the points can be read as the measure sees them.
func (g group[T]) storage() points.Storage {
	if !g.plain() {
		return points.Strewn
	}
	return g.StorageAt(g.at)
}

// rows returns some features of the points, a point a row. It does not serve the circle.
func (g group[T]) rows(features dense.Span, arena *scratch.Arena) asm.Strided[T] {
	rows := g.Rows(g.at, features, arena)
	if g.factors == nil && g.boosts == nil {
		return rows
	}
	scaled := scratch.Matrix[T](arena, g.len(), features.Len())
	g.scale(scaled, rows, asm.Rows, features)
	return scaled
}

// scale applies the factors and the boosts to points that run along an axis.
func (g group[T]) scale(dst, src asm.Strided[T], axis asm.Axis, features dense.Span) {
	m, n := tallAndWide(axis, g.len(), features.Len())
	if g.factors != nil {
		asm.ScaleLines(axis.Other(), src, m, n, g.factors[features.Start:], dst)
		src = dst
	}
	if g.boosts != nil {
		asm.ScaleLines(axis, src, m, n, g.boosts[g.at.Start-g.firstBoosted:], dst)
	}
}

// columns copies some features of the points to dst, a point a column.
func (g group[T]) columns(dst asm.Strided[T], features dense.Span) {
	if g.circle.used {
		g.columnsOnCircle(dst, features)
		return
	}
	g.Columns(dst, g.at, features)
	g.scale(dst, dst, asm.Columns, features)
}

func (g group[T]) newColumns(features dense.Span, arena *scratch.Arena) asm.Strided[T] {
	columns := scratch.Matrix[T](arena, features.Len(), g.len())
	g.columns(columns, features)
	return columns
}

// operand returns some features of the points as the tall side of a tile: its A, AStep and AGap.
func (g group[T]) operand(features dense.Span, arena *scratch.Arena) (rows asm.Strided[T], step, gap int) {
	var operand dense.Operand[T]
	switch storage := g.storage(); {
	case storage == points.InRows:
		return g.Rows(g.at, features, arena), 1, 0
	case g.isPacked():
		panels := g.Packed().From(features.Start, g.at.Start)
		operand, gap = dense.Operand[T]{Strided: panels.Strided, Transposed: true}, panels.Step-panels.Stride
	case g.circle.used:
		operand = dense.Operand[T]{Strided: g.newColumns(features, arena), Transposed: true}
	case storage == points.Strewn || storage == points.InColumns:
		// Far-apart columns would each need their own page and compete for cache sets.
		operand.Strided = g.rows(features, arena)
	default:
		operand = g.Operand(g.at, features, arena)
	}
	rows, step = operand.Steps()
	return rows, step, gap
}

// panels returns some features of the points as the wide side of a tile. It copies them unless they are packed already.
func (g group[T]) panels(features dense.Span, arena *scratch.Arena) dense.Panels[T] {
	if g.isPacked() {
		return g.Packed().From(features.Start, g.at.Start)
	}
	panels := dense.NewPanels(scratch.Take[T](arena, dense.PanelsSize[T](features.Len(), g.len())), features.Len())
	if g.storage() != points.Strewn {
		g.PackInto(panels, g.at, features)
		return panels
	}
	for i := 0; i < g.len(); i += panels.Stride {
		g.part(dense.Upto(g.len()).Piece(i, panels.Stride)).columns(panels.From(0, i).Strided, features)
	}
	return panels
}

func (g group[T]) isPacked() bool {
	return g.storage() == points.InPanels && g.at.Start%g.Packed().Stride == 0
}
