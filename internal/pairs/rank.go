package pairs

import (
	"context"
	"math"
	"math/bits"
	"unsafe"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/pool"
	"github.com/simdkern/simdkern/internal/scratch"
)

// Rank writes each row's k best entries, best first: the smallest if sign is
// 1, the largest if it is −1. k is at most Candidates.
func (pairs *Pairs[T]) Rank(ctx context.Context, index []int, value []T, k int, sign T) error {
	if len(index) == 0 {
		return ctx.Err()
	}
	p, err := newReduction(ctx, pairs)
	defer p.free()
	if err != nil {
		return err
	}
	p.arrange(p.rankNeeds(k))
	sink := rank[T]{index: index, value: value, k: k, sign: sign}
	if p.parts == 1 {
		return run(p, sink)
	}
	sink.partials = scratch.Take[entry](p.arena, p.parts*len(index))
	if err := run(p, sink); err != nil {
		return err
	}
	for i := range p.X.N {
		best := sink.partial(0, i)
		for part := 1; part < p.parts; part++ {
			for _, e := range sink.partial(part, i) {
				if best[0].after(e) == 1 {
					best.replaceWorst(e)
				}
			}
		}
		sink.write(p, i, best)
	}
	return ctx.Err()
}

func (p *plan[T]) rankNeeds(k int) needs {
	const (
		fillCycles = 512 // for each entry of a heap, until few candidates get in
		settled    = 64  // candidates for each entry, by when that is so
	)
	perRegister := float64(asm.SizeOf[T]()) / 64
	rowCycles, heapCycles := float64(p.Y.N)*p.cycles()*perRegister, float64(k)*fillCycles
	// Each part fills heaps of its own, so there are more than the workers need only if that hardly counts.
	parts := max(int(min(rowCycles/heapCycles/32, mergeLimit)), 2*pool.WorkersFor(float64(p.X.N)*rowCycles))
	return needs{
		reduces: true, rows: lineRows, cycles: 2 + min(heapCycles/float64(p.Y.N), 256),
		lineBytes: k * int(unsafe.Sizeof(entry{})), maxParts: max(min(parts, p.partsFor(k), p.Y.N/k/settled), 1),
	}
}

type rank[T asm.Float] struct {
	index    []int
	value    []T
	k        int
	sign     T
	partials []entry // the heaps of every part, if there are several
}

func (r *rank[T]) partial(part, i int) heap { return r.partials[part*len(r.index)+i*r.k:][:r.k] }

func (r *rank[T]) write(p *plan[T], i int, best heap) {
	best.sort(p.stopped)
	for place, e := range best {
		if (place+1)%stopEvery == 0 && p.stopped() {
			return
		}
		r.index[i*r.k+place], r.value[i*r.k+place] = e.Index, r.sign*T(valueOf(e.Key))+0
	}
}

func (r rank[T]) consume(s *sweep[T]) error {
	if r.suitsLanes(s) && r.inLanes(s) {
		return nil
	}
	var heaps heap
	if r.partials != nil {
		heaps = r.partial(s.part, s.x.start)[:s.x.len()*r.k]
	} else {
		heaps = scratch.Take[entry](s.arena, s.x.len()*r.k)
	}
	scratch.Fill(heaps, entry{Key: vacantKey})
	bounds := scratch.Filled(s.arena, s.x.len(), T(math.NaN()))
	for b := range s.blocks {
		// A piece as long as all before it has about k entries that pass the bounds.
		x, y := s.lines(b)
		for start := y.start; start < y.end; {
			piece := y.piece(start, max(start-s.y.start, r.k, s.shape.Lanes))
			r.admit(s, s.within(b, x, piece), heaps[(x.start-s.x.start)*r.k:], bounds[x.start-s.x.start:])
			start = piece.end
		}
	}
	if r.partials == nil {
		for i := range s.x.len() {
			r.write(s.plan, s.x.start+i, heaps[i*r.k:][:r.k])
		}
	}
	return nil
}

// admit puts a block's entries in the heaps of their lines, and keeps each bound at its heap's worst.
func (r *rank[T]) admit(s *sweep[T], b block[T], heaps heap, bounds []T) {
	mark, hits := s.arena.Mark(), s.hitsFor(b)
	_, y := s.lines(b)
	for _, hit := range hits[:asm.Below(s.axis(), b.Strided, b.tall.len(), b.wide.len(), r.sign, bounds, hits)] {
		row := b.Data[hit.Row*b.Stride:]
		for lanes := hit.Lanes; lanes != 0; lanes &= lanes - 1 {
			col := hit.Col + bits.TrailingZeros64(lanes)
			i, j := s.pairAt(hit.Row, col)
			if key, best := keyOf(float64(r.sign*row[col])), heaps[i*r.k:][:r.k]; key < best[0].Key {
				best.replaceWorst(entry{key, y.start + j})
				bounds[i] = T(valueOf(best[0].Key))
			}
		}
	}
	s.arena.Release(mark)
}
