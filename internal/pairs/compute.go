package pairs

import (
	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/formula"
	"github.com/simdkern/simdkern/internal/points"
	"github.com/simdkern/simdkern/internal/precision"
	"github.com/simdkern/simdkern/internal/tune"
)

// A stripe is what one measure keeps of the wide side while the tall side passes by.
type stripe[T asm.Float] struct {
	group[T]
	panels    dense.Panels[T] // nil where each block reads the points itself
	norms     []T             // for a cosine
	expansion expansion[T]
}

// prepareStripe readies the wide side of a region for each measure.
func (w *walker[T]) prepareStripe(r *region) {
	c, room := w.call, tune.Active.L2/asm.SizeOf[T]()
	coded := r.axis == asm.Rows && w.codeY(r)
	for i := range c.measures {
		m, s := &c.measures[i], &w.stripes[i]
		_, wide := tallAndWide(r.axis, &m.x, &m.y)
		s.group, s.panels.Data, s.norms = wide.group(r.wide), nil, nil
		if coded || wide.features == 0 || m.Base == formula.Custom || c.route.Method == Scanned || c.route.Bound == ScanBound {
			continue
		}
		pack := func() {
			if size := dense.PanelsSize[T](min(wide.features, precision.Slab), s.len()); s.isPacked() || wide.features <= precision.Slab && size <= room {
				s.panels, room = s.group.panels(dense.Upto(wide.features), w.arena), room-size
			}
		}
		if m.panelsOf != i {
			s.panels = w.stripes[m.panelsOf].panels
		} else if c.route.Method == Packed {
			pack()
		}
		switch {
		case m.Base == formula.Cosine:
			if s.group, s.norms = w.cosineFactors(m, s.group, s.panels); s.boosts != nil && s.panels.Data != nil {
				s.panels.Data = nil
				pack()
			}
		case m.margin != 0:
			s.expansion = w.expansionOf(m, s.group)
		}
	}
}

// sides returns the two sides of a region as one measure sees them.
func (w *walker[T]) sides(which int, r *region) (tall group[T], wide *stripe[T]) {
	m := &w.call.measures[which]
	side, _ := tallAndWide(r.axis, &m.x, &m.y)
	if w.leaves != nil {
		side = w.leaves
	}
	if wide = &w.stripes[which]; wide.at.Start != r.wide.Start {
		skipped := r.wide.Start - wide.at.Start
		w.trimmed, wide = *wide, &w.trimmed
		if wide.at = r.wide; wide.panels.Data != nil {
			wide.panels = wide.panels.From(0, skipped)
		}
		wide.norms, wide.expansion = wide.norms[min(skipped, len(wide.norms)):], wide.expansion.from(skipped)
	}
	return side.group(r.tall), wide
}

// compute fills dst with the formula's values. It may lie in the result itself:
// whichever stage comes last writes it, and streams if asked.
func (w *walker[T]) compute(r *region, dst asm.Strided[T], stream bool) {
	c := w.call
	if m := &c.measures[0]; c.program.Bare() && m.tame {
		oneWrite := c.route.Method != Scanned && m.inOnePass(c.route.Chunk) && !w.doubted && asm.Aligned(dst) && r.wide.Len() >= asm.ShapeOf[T]().Panel
		if !stream || oneWrite {
			w.measure(0, r, dst, stream)
			return
		}
	}
	if !stream && c.program.Cycles < tune.Active.Cycles.Exp {
		w.tile.Later = dst // so quick a map would wait for its memory
	}
	for i := range c.measures {
		w.measure(i, r, w.slots[i], false)
	}
	w.tile.Later = asm.Strided[T]{}
	w.apply(r, dst, stream)
}

// apply maps the measures that the slots hold.
func (w *walker[T]) apply(r *region, dst asm.Strided[T], stream bool) {
	c := w.call
	var pass formula.Pass[T]
	pass.M, pass.N, pass.Arena, pass.Stream = r.tall.Len(), r.wide.Len(), w.arena, stream
	for i := range c.measures {
		if !c.measures[i].tame {
			w.strays[i], pass.Strays = w.straysInBlock(i, r, w.slots[i], w.strays[i][:0]), w.strays
		}
	}
	if !c.Stopped() { // a measure may have left off, and a user's map must not see what the memory held
		pass.Apply(c.program, dst, w.slots)
	}
}

// measure fills dst with one of the measures.
func (w *walker[T]) measure(which int, r *region, dst asm.Strided[T], stream bool) {
	m, mark := &w.call.measures[which], w.arena.Mark()
	switch tall, wide := w.sides(which, r); {
	case m.Base == formula.Custom:
		w.callEach(m, r, dst)
	case m.x.features == 0:
		for i := range tall.len() {
			clear(dst.Row(i, wide.len()))
		}
	case w.call.route.Method == Scanned:
		w.scan(m, tall, wide.group, dst)
	case m.Base == formula.Cosine:
		w.cosines(m, tall, wide, dst)
	case m.margin != 0 && w.call.needs.Search.Sign == 0:
		w.expandGuarded(m, r, tall, wide, dst, stream)
	default:
		w.tiles(m, m.term, tall, wide, dst, stream)
	}
	w.arena.Release(mark)
}

// tiles sums a term over all the features of a region. If the walker's tile has
// norms, it expands distances from the products, and returns the least.
func (w *walker[T]) tiles(m *measure[T], term asm.Term, tall group[T], wide *stripe[T], dst asm.Strided[T], stream bool) (least T) {
	route, features, t, ahead := &w.call.route, m.x.features, &w.tile, w.ahead(tall, wide.group)
	t.M, t.N, t.Alpha, t.Stream = tall.len(), wide.len(), 1, stream
	add := func(dst asm.Strided[T], slab dense.Span, fresh bool) {
		if slab.Start > 0 && w.call.Stopped() {
			return
		}
		switch {
		case wide.panels.Data != nil:
			t.B, t.BPanel = wide.panels.Strided.From(slab.Start, 0), wide.panels.Step
		case route.Method == InPlace && wide.storage() == points.InColumns:
			t.B, t.BPanel = wide.Operand(wide.at, slab, w.arena).Strided, asm.ShapeOf[T]().Panel
		default:
			panels := wide.group.panels(slab, w.arena)
			t.B, t.BPanel = panels.Strided, panels.Step
		}
		if t.C, t.Beta = dst, 1; fresh {
			t.Beta = 0
		}
		t.A, t.AStep, t.AGap = tall.operand(slab, w.arena)
		for l := slab.Start; ; t.A, t.B, t.Beta = t.A.From(0, t.K*t.AStep), t.B.From(t.K, 0), 1 {
			t.K, t.Weights, t.Ahead = min(route.Chunk, slab.End-l), m.weightsFrom(l), ahead
			if t.K < features-l {
				t.Ahead = ahead[:len(ahead)/(features-l)*t.K]
			}
			switch t.Partial = l+t.K < features; {
			case t.RowNorms != nil && m.crossing != nil:
				least = asm.TileCrossed(t)
			case t.RowNorms != nil && !t.Partial:
				least = asm.TileExpansion(t)
			default:
				asm.TileOf(term, t)
			}
			if ahead, l = ahead[len(t.Ahead):], l+t.K; l == slab.End {
				return
			}
		}
	}
	if features <= route.Slab {
		add(dst, dense.Upto(features), true) // small blocks would feel the cost of the calls below
	} else {
		precision.OverFeatures(dst, t.M, t.N, features, route.Slab, route.Chunk, w.arena, add)
	}
	return least
}

// ahead returns the memory that is worth prefetching while a region is
// computed: a share of the next stripe if the tall side is short enough to stay
// in the cache, and otherwise the next block's rows.
func (w *walker[T]) ahead(tall, wide group[T]) []T {
	switch next := w.nextWide; {
	case tall.N > 2*w.call.route.Cols:
		return tall.Memory(w.nextTall)
	case tall.at.List != nil || next.Len() == 0:
		return nil
	case tall.len() == tall.N:
		return wide.Memory(next)
	default:
		return wide.Memory(next.Part(dense.Span{Start: tall.at.Start * next.Len() / tall.N, End: tall.at.End * next.Len() / tall.N}))
	}
}
