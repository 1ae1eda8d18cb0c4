package pairs

import (
	"context"
	"math"
	"math/bits"
	"sync/atomic"
	"unsafe"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/check"
	"github.com/simdkern/simdkern/internal/scratch"
)

// Matches lists entries by row: row i is [Start[i], Start[i+1]) of Index and Value.
type Matches[T asm.Float] struct {
	Start, Index []int
	Value        []T
}

// Match lists the entries that are at most bound if sign is 1, or at least
// bound if it is −1. It reuses the storage of dst, and leaves dst alone if the
// search fails.
func (pairs *Pairs[T]) Match(ctx context.Context, dst *Matches[T], bound, sign T) error {
	p, err := newReduction(ctx, pairs)
	defer p.free()
	if err != nil {
		return err
	}
	p.arrange(needs{reduces: true, rows: lineRows, cycles: 2, lineBytes: asm.SizeOf[T]()})
	found := reuse[T, findings[T]](&allFindings)
	found.tasks = resized(found.tasks, p.tasks())
	defer found.free()
	if err := run(p, match[T]{found, sign * bound, sign}); err != nil {
		return err
	}

	total := int(found.total.Load())
	dst.Start, dst.Index, dst.Value = scratch.Resize(dst.Start, p.X.N+1), scratch.Resize(dst.Index, total), scratch.Resize(dst.Value, total)
	// A counting sort by row. Each row's columns are in order already.
	next := dst.Start[1:]
	scratch.Fill(dst.Start, 0)
	for page := range found.pages {
		if err := ctx.Err(); err != nil {
			return err
		}
		for _, f := range page {
			next[f.row]++
		}
	}
	for i, start := 0, 0; i < len(next); i++ {
		next[i], start = start, start+next[i]
	}
	for page := range found.pages {
		if err := ctx.Err(); err != nil {
			return err
		}
		for _, f := range page {
			dst.Index[next[f.row]], dst.Value[next[f.row]] = f.col, f.value
			next[f.row]++
		}
	}
	return nil
}

type finding[T asm.Float] struct {
	row, col int
	value    T
}

// Findings go on pages, since growing one slice would copy it with the collector waiting.
type page[T asm.Float] struct {
	findings [1024]finding[T]
	used     int
	next     *page[T]
}

type pageList[T asm.Float] struct{ first, last *page[T] }

type findings[T asm.Float] struct {
	tasks []pageList[T]
	total atomic.Int64
}

var allFindings, allPages recycler

func (l *pageList[T]) add(f finding[T]) {
	if l.last == nil || l.last.used == len(l.last.findings) {
		fresh := reuse[T, page[T]](&allPages)
		if l.last == nil {
			l.first = fresh
		} else {
			l.last.next = fresh
		}
		l.last = fresh
	}
	l.last.findings[l.last.used] = f
	l.last.used++
}

func (f *findings[T]) pages(yield func([]finding[T]) bool) {
	for _, list := range f.tasks {
		for p := list.first; p != nil; p = p.next {
			if !yield(p.findings[:p.used]) {
				return
			}
		}
	}
}

func (f *findings[T]) free() {
	for _, list := range f.tasks {
		for p := list.first; p != nil; {
			next := p.next
			p.used, p.next = 0, nil
			recycle[T](&allPages, p)
			p = next
		}
	}
	clear(f.tasks)
	f.total.Store(0)
	recycle[T](&allFindings, f)
}

type match[T asm.Float] struct {
	*findings[T]
	bound, sign T // an entry matches if sign times it is at most bound
}

// justAbove turns a bound into one for the filter, which is strict and lets everything pass a NaN.
func justAbove[T asm.Float](bound T) T {
	switch {
	case math.IsInf(float64(bound), 1):
		return T(math.NaN())
	case asm.SizeOf[T]() == 4:
		return T(math.Nextafter32(float32(bound), float32(math.Inf(1))))
	}
	return T(math.Nextafter(float64(bound), math.Inf(1)))
}

func (m match[T]) consume(s *sweep[T]) error {
	list, bounds := m.tasks[s.task], scratch.Filled(s.arena, s.x.len(), justAbove(m.bound))
	defer func() { m.tasks[s.task] = list }()
	for b := range s.blocks {
		count, hits := 0, s.hitsFor(b)
		for _, hit := range hits[:asm.Below(s.axis(), b.Strided, b.tall.len(), b.wide.len(), m.sign, bounds, hits)] {
			for lanes := hit.Lanes; lanes != 0; lanes &= lanes - 1 {
				col := hit.Col + bits.TrailingZeros64(lanes)
				if v := *b.At(hit.Row, col); m.sign*v <= m.bound {
					i, j := s.pairAt(b.tall.start+hit.Row, b.wide.start+col)
					list.add(finding[T]{i, j, v})
					count++
				}
			}
		}
		if count > 0 {
			if err := check.Allocation(int(m.total.Add(int64(count))), 1, int(unsafe.Sizeof(finding[T]{}))); err != nil {
				return err
			}
		}
	}
	return nil
}
