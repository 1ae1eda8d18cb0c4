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
	panels dense.Panels[T] // nil where each block reads the points itself
	norms  []T             // for a cosine or an expansion
}

// prepareStripe readies the wide side of a region for each measure.
func (w *walker[T]) prepareStripe(r *region) {
	c, room := w.call, tune.Active.Pairs.ScratchBytes/asm.SizeOf[T]()
	for i := range c.measures {
		m, s := &c.measures[i], &w.stripes[i]
		_, wide := tallAndWide(r.axis, &m.x, &m.y)
		s.group = wide.group(r.wide)
		if wide.features == 0 || m.Base == formula.Custom || c.route.Method == Scanned || c.route.Bound == ScanBound {
			continue
		}
		pack := func() {
			if size := dense.PanelsSize[T](min(wide.features, precision.Slab+1), s.len()); s.isPacked() || wide.features <= precision.Slab && size <= room {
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
			if s.norms = w.cosineFactors(&s.group, s.panels); s.boosts != nil && s.panels.Data != nil {
				s.panels = dense.Panels[T]{}
				pack()
			}
		case m.margin != 0:
			s.norms = w.expansionNorms(m, &s.group)
		}
	}
}

// operands are the two sides of a region as one measure sees them.
type operands[T asm.Float] struct {
	tall group[T]
	wide stripe[T]
}

func (w *walker[T]) operands(which int, r *region) (o operands[T]) {
	m, cols := &w.call.measures[which], dense.Upto(r.wide.Len()).Shift(r.left-w.stripeLeft)
	tall, _ := tallAndWide(r.axis, &m.x, &m.y)
	o.tall, o.wide = tall.group(r.tall), w.stripes[which]
	if o.wide.group = o.wide.part(cols); o.wide.panels.Data != nil {
		o.wide.panels = o.wide.panels.From(0, cols.Start)
	}
	if o.wide.norms != nil {
		o.wide.norms = o.wide.norms[cols.Start:cols.End]
	}
	return o
}

// compute fills dst with the formula's values. It may lie in the result itself:
// whichever stage comes last writes it, and streams if asked.
func (w *walker[T]) compute(r *region, dst asm.Strided[T], stream bool) {
	c := w.call
	if m := &c.measures[0]; c.program.Bare() && m.tame {
		oneWrite := c.route.Method != Scanned && m.Base != formula.Cosine && m.margin == 0 && m.x.features <= c.route.Chunk &&
			asm.Aligned(dst) && r.wide.Len() >= asm.ShapeOf[T]().Panel
		if !stream || oneWrite {
			w.measure(0, r, dst, stream)
			return
		}
	}
	for i := range c.measures {
		w.measure(i, r, w.slots[i], false)
	}
	w.apply(r, dst, stream)
}

// apply maps the measures that the slots hold.
func (w *walker[T]) apply(r *region, dst asm.Strided[T], stream bool) {
	c := w.call
	pass := formula.Pass[T]{M: r.tall.Len(), N: r.wide.Len(), Arena: w.arena, Stream: stream}
	for i := range c.measures {
		if !c.measures[i].tame {
			w.strays[i], pass.Strays = w.straysInBlock(i, r, w.strays[i][:0]), w.strays
		}
	}
	if !c.Stopped() { // a measure may have left off, and a user's map must not see what the memory held
		pass.Apply(c.program, dst, w.slots)
	}
}

// measure fills dst with one of the measures.
func (w *walker[T]) measure(which int, r *region, dst asm.Strided[T], stream bool) {
	m, o, mark := &w.call.measures[which], w.operands(which, r), w.arena.Mark()
	switch {
	case m.Base == formula.Custom:
		w.callEach(m, r, dst)
	case m.x.features == 0:
		for i := range o.tall.len() {
			clear(dst.Row(i, o.wide.len()))
		}
	case w.call.route.Method == Scanned:
		w.scan(m, &o.tall, &o.wide.group, dst)
	case m.Base == formula.Cosine:
		w.cosines(m, &o, dst)
	case m.margin != 0 && w.call.needs.Search.Sign == 0:
		w.expandGuarded(m, r, &o, dst)
	default:
		w.tiles(m, m.term, &o, dst, stream)
	}
	w.arena.Release(mark)
}

// tiles sums a term over all the features of a region.
func (w *walker[T]) tiles(m *measure[T], term asm.Term, o *operands[T], dst asm.Strided[T], stream bool) {
	route, features := &w.call.route, m.x.features
	ahead := w.ahead(o)
	t := asm.Tile[T]{M: o.tall.len(), N: o.wide.len(), Alpha: 1, Stream: stream}
	precision.OverFeatures(dst, t.M, t.N, features, route.Slab, route.Chunk, w.arena, func(dst asm.Strided[T], slab dense.Span, fresh bool) {
		if slab.Start > 0 && w.call.Stopped() {
			return
		}
		panels := o.wide.panels
		switch {
		case panels.Data != nil:
			panels = panels.From(slab.Start, 0)
		case route.Method == InPlace && o.wide.storage() == points.InColumns:
			panels = dense.Panels[T]{Strided: o.wide.Operand(o.wide.at, slab, w.arena).Strided, Step: asm.ShapeOf[T]().Panel}
		default:
			panels = o.wide.group.panels(slab, w.arena)
		}
		tall := o.tall.operand(slab, w.arena)
		for l := 0; l < slab.Len(); l += route.Chunk {
			t.C, t.K, t.Beta, t.Weights = dst, min(route.Chunk, slab.Len()-l), 1, m.weightsFrom(slab.Start+l)
			if fresh && l == 0 {
				t.Beta = 0
			}
			t.A, t.AStep = tall.From(0, l).Steps()
			t.B, t.BPanel = panels.Strided.From(l, 0), panels.Step
			share := len(ahead) / (features - slab.Start - l) * t.K
			t.Ahead, ahead = ahead[:share], ahead[share:]
			asm.TileOf(term, &t)
		}
	})
}

// ahead returns the memory that is worth prefetching while a region is
// computed: a share of the next stripe if the tall side is short enough to stay
// in the cache, and otherwise the next block's rows.
func (w *walker[T]) ahead(o *operands[T]) []T {
	tall, wide := o.tall, w.next.wide
	if tall.N > 2*w.call.route.Cols {
		return tall.Memory(w.next.tall)
	}
	if tall.at.List != nil {
		return nil
	}
	return o.wide.Memory(wide.Part(dense.Span{Start: tall.at.Start * wide.Len() / tall.N, End: tall.at.End * wide.Len() / tall.N}))
}
