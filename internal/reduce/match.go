package reduce

import (
	"context"
	"math"
	"unsafe"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/check"
	"github.com/simdkern/simdkern/internal/pairs"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/tune"
)

// Matches lists entries by row: row i is [Start[i], Start[i+1]) of Index and Value.
type Matches[T asm.Float] struct {
	Start, Index []int
	Value        []T
}

// Match lists the entries that are at most bound if sign is 1, or at least
// bound if it is −1. It reuses the storage of dst, and leaves dst alone if the
// search fails.
func Match[T asm.Float](ctx context.Context, r *pairs.Request[T], dst *Matches[T], bound T, sign int) error {
	c, t, arena := pairs.Begin(ctx, r), &tune.Active, scratch.Get()
	defer c.End()
	defer arena.Free()
	found := scratch.Reuse[T, findings[T]](&allFindings)
	defer found.free()

	search := pairs.Search{Sign: sign}
	sink := match[T]{call: c, offDiagonal: r.OffDiagonal, found: found, sign: T(sign), bound: T(sign) * bound}
	if filters(c) {
		if search.Filter = pairs.BeforeMap; c.IsPlain() {
			search.Filter = pairs.OnMeasures
		}
	}
	c.Plan(pairs.Needs{
		WholeRows: true, Rows: t.Pairs.LineRows, Cycles: t.Cycles.Sift, LineBytes: 2 * asm.SizeOf[T](), MaxParts: c.PartsFor(2), Search: search,
		Horizon: pairs.Horizon{Sign: sign, Score: float64(sink.bound)},
	})
	if sink.filter, sink.threshold = search.Filter, sink.bound; search.Filter == pairs.BeforeMap {
		threshold := scratch.Filled(arena, 1, sink.bound)
		c.Thresholds(threshold, arena)
		sink.threshold = threshold[0]
	}
	if err := pairs.Run(c, sink, &matchSinks); err != nil {
		return err
	}
	return found.assemble(ctx, dst, r.X.N)
}

var matchSinks scratch.Recycler

type match[T asm.Float] struct {
	call                   *pairs.Call[T]
	filter                 pairs.Filter
	offDiagonal            bool
	found                  *findings[T]
	sign, bound, threshold T // an entry matches if sign times it is at most bound
	pages                  pageList[T]
}

func (m *match[T]) Start(band *pairs.Band[T]) pairs.Intake[T] {
	lines := band.X.Len()
	cutoffs := pairs.Cutoffs[T]{Scores: scratch.Filled(band.Arena, lines, m.bound), Thresholds: scratch.Filled(band.Arena, lines, m.threshold)}
	if band.Boxed() {
		return pairs.Intake[T]{Blocks: m, Cutoffs: cutoffs}
	}
	return pairs.Intake[T]{Survivors: m, Cutoffs: cutoffs}
}

func (m *match[T]) Admit(s *pairs.Survivors[T]) error {
	count := 0
	for i, score := range s.Scores {
		if score <= m.bound {
			p := m.pages.withRoom()
			p.cols[p.used], p.values[p.used] = s.Y[i], m.sign*score+0
			p.endRun(s.Lines[i], 1)
			count++
		}
	}
	return m.count(count)
}

// count adds to the call's matches, and returns an error once they are too many to hold.
func (m *match[T]) count(more int) error {
	return check.Allocation(int(min(m.found.total.Add(int64(more)), math.MaxInt)), 1, int(unsafe.Sizeof(page[T]{}))/pageSize)
}

func (m *match[T]) Merge(other *match[T]) { m.pages.join(other.pages) }

func (m *match[T]) Finish(band *pairs.Band[T]) error {
	if m.pages.first != nil {
		m.found.Lock()
		defer m.found.Unlock()
		m.found.bands = append(m.found.bands, foundBand[T]{band.X, m.pages})
	}
	return nil
}
