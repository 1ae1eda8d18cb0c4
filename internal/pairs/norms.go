package pairs

import (
	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/formula"
	"github.com/simdkern/simdkern/internal/points"
	"github.com/simdkern/simdkern/internal/pool"
	"github.com/simdkern/simdkern/internal/precision"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/tune"
)

// squaredNorms returns those of a group, for a cosine or an expansion. Its panels may be at hand.
func (w *walker[T]) squaredNorms(m *measure[T], g group[T], panels dense.Panels[T]) []T {
	norms := scratch.Take[T](w.arena, g.len())
	switch {
	case g.norms != nil && g.at.List == nil && g.boosts == nil:
		copy(norms, g.norms[g.at.Start:])
	case g.storage() == points.InPanels && w.call.route.Chunk == precision.ChunkFor[T](g.P):
		copy(norms, g.Packed().Norms[g.at.Start:])
	case m.Base != formula.Cosine:
		w.scanSums(asm.Vector(norms), 1, group[T]{}, g, asm.SquaredDifference, nil)
	case panels.Data != nil:
		points.PanelNorms(norms, panels, g.features, w.arena)
	default:
		width := pairedWidth[T](g.features)
		for i := 0; i < len(norms); i += width {
			panel := g.part(dense.Upto(len(norms)).Piece(i, width))
			w.paired(asm.Product, norms[i:][:panel.len()], panel, panel, nil)
		}
	}
	return norms
}

// surveyNorms keeps the tall side's norms for the whole call, if many stripes would each need them.
func (c *Call[T]) surveyNorms(m *measure[T]) error {
	tall, wide := tallAndWide(c.route.Axis, &m.x, &m.y)
	needed := m.margin != 0 || m.Base == formula.Cosine && c.route.Method == Packed && c.route.Bound != ScanBound
	if !needed || tall.features == 0 || c.rows.List != nil || c.cols.List != nil || wide.N < 4*c.route.Cols || tall.N > tune.Active.Pairs.ScratchBytes/asm.SizeOf[T]() {
		return nil
	}
	cycles := 8 + float64(tall.features*asm.SizeOf[T]())/8 // for a point
	job := normsJob[T]{c, m, tall, scratch.Take[T](c.arena, tall.N), nil, dense.RoundUp(int(tune.Active.Grain/cycles)+1, asm.ShapeOf[T]().Panel)}
	if m.crossing != nil {
		job.crossings = scratch.Take[T](c.arena, tall.N)
	}
	err := pool.Run(c.ctx, pool.WorkersFor(cycles*float64(tall.N)), dense.CeilDiv(tall.N, job.size), job)
	tall.norms, tall.crossings = job.norms, job.crossings
	return err
}

type normsJob[T asm.Float] struct {
	call             *Call[T]
	measure          *measure[T]
	side             *side[T]
	norms, crossings []T
	size             int // points in a task
}

// Do implements [pool.Job].
func (j normsJob[T]) Do(task int) error {
	w, at := newWalker(j.call), dense.Upto(len(j.norms)).Piece(task*j.size, j.size)
	defer w.free()
	copy(j.norms[at.Start:], w.squaredNorms(j.measure, j.side.group(dense.Run(at)), dense.Panels[T]{}))
	if j.crossings != nil {
		copy(j.crossings[at.Start:], w.crossings(j.measure, j.side.group(dense.Run(at))))
	}
	return nil
}
