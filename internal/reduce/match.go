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

// resize makes room, and leaves every row empty.
func (m *Matches[T]) resize(rows, total int) {
	m.Start, m.Index, m.Value = scratch.Resize(m.Start, rows+1), scratch.Resize(m.Index, total), scratch.Resize(m.Value, total)
	scratch.Fill(m.Start, 0)
}

// roomForMatches returns an error if they are too many to hold.
func roomForMatches[T asm.Float](total int64) error {
	return check.Allocation(int(min(total, math.MaxInt)), 1, int(unsafe.Sizeof(finding[T]{})))
}

// Match lists the entries that are at most bound if sign is 1, or at least
// bound if it is −1. It reuses the storage of dst, and leaves dst alone if the
// search fails.
func Match[T asm.Float](ctx context.Context, r *pairs.Request[T], dst *Matches[T], bound T, sign int) error {
	c, t, arena := pairs.Begin(ctx, r), &tune.Active, scratch.Get()
	defer c.End()
	defer arena.Free()

	test := criterion[T]{sign: T(sign), bound: T(sign) * bound, threshold: T(sign) * bound}
	if filters(c) {
		if test.filter = pairs.BeforeMap; c.IsPlain() {
			test.filter = pairs.OnMeasures
		}
	}
	if test.toward = test.sign; test.filter != pairs.OnValues {
		test.toward *= T(c.Trend())
	}
	c.Plan(pairs.Needs{
		WholeRows: true, Rows: t.Pairs.LineRows, Cycles: t.Cycles.Sift, LineBytes: 16 + 2*asm.SizeOf[T](), MaxParts: c.PartsFor(2),
		Search: pairs.Search{Sign: sign, Filter: test.filter}, Horizon: pairs.Horizon{Sign: sign, Score: float64(test.bound), Blank: math.Inf(int(test.toward))},
	})
	if test.filter == pairs.BeforeMap {
		threshold := scratch.Filled(arena, 1, test.bound)
		c.Thresholds(threshold, arena)
		test.threshold = threshold[0]
	}
	if c.Boxed() {
		return treeMatch[T]{criterion: test, call: c, offDiagonal: r.OffDiagonal}.run(dst, arena)
	}
	found := scratch.Reuse[T, findings[T]](&allFindings)
	defer found.free()
	if err := pairs.Run(c, match[T]{criterion: test, found: found}, &matchSinks); err != nil {
		return err
	}
	return found.assemble(ctx, dst, r.X.N)
}

// A criterion says that an entry matches if sign times it is at most bound.
type criterion[T asm.Float] struct {
	sign, bound T
	filter      pairs.Filter
	// What the filter looks at, times toward, is a score that matters up to the threshold.
	toward, threshold T
}

func (c *criterion[T]) cutoffs(band *pairs.Band[T]) pairs.Cutoffs[T] {
	lines := band.X.Len()
	return pairs.Cutoffs[T]{Scores: scratch.Filled(band.Arena, lines, c.bound), Thresholds: scratch.Filled(band.Arena, lines, c.threshold)}
}

var matchSinks scratch.Recycler

type match[T asm.Float] struct {
	criterion[T]
	found *findings[T]
	pages pageList[T]
}

func (m *match[T]) Start(band *pairs.Band[T]) pairs.Intake[T] {
	return pairs.Intake[T]{Survivors: m, Cutoffs: m.cutoffs(band)}
}

func (m *match[T]) Admit(s *pairs.Survivors[T]) error {
	count := 0
	for i, score := range s.Scores {
		if score <= m.bound {
			m.pages.add(finding[T]{s.Y[i], m.sign*score + 0, int32(s.Lines[i])})
			count++
		}
	}
	return roomForMatches[T](m.found.total.Add(int64(count)))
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
