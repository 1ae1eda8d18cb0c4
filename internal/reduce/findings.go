package reduce

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/pool"
	"github.com/simdkern/simdkern/internal/scratch"
)

// A finding is a match, in a line of its band.
type finding[T asm.Float] struct {
	col   int
	value T
	line  int32
}

// Findings go on pages, since growing one slice would copy it with the collector waiting.
type page[T asm.Float] struct {
	next     *page[T]
	used     int
	findings [127]finding[T]
}

type pageList[T asm.Float] struct{ first, last *page[T] }

var allFindings, allPages scratch.Recycler

func (l *pageList[T]) add(f finding[T]) {
	if l.last == nil || l.last.used == len(l.last.findings) {
		fresh := scratch.Reuse[T, page[T]](&allPages)
		l.join(pageList[T]{fresh, fresh})
	}
	l.last.findings[l.last.used] = f
	l.last.used++
}

func (l *pageList[T]) join(other pageList[T]) {
	switch {
	case l.first == nil:
		*l = other
	case other.first != nil:
		l.last.next, l.last = other.first, other.last
	}
}

// findings are all the matches of a call, until their number is known.
type findings[T asm.Float] struct {
	sync.Mutex
	bands []foundBand[T]
	total atomic.Int64
}

type foundBand[T asm.Float] struct {
	x     dense.Places
	pages pageList[T]
}

func (f *findings[T]) free() {
	for _, band := range f.bands {
		for p := band.pages.first; p != nil; {
			next := p.next
			p.used, p.next = 0, nil
			scratch.Recycle[T](&allPages, p)
			p = next
		}
	}
	clear(f.bands)
	f.bands = f.bands[:0]
	f.total.Store(0)
	scratch.Recycle[T](&allFindings, f)
}

// assemble is a counting sort by row, on the workers.
func (f *findings[T]) assemble(ctx context.Context, dst *Matches[T], rows int) error {
	total := int(f.total.Load())
	dst.resize(rows, total)
	workers := pool.WorkersFor(4 * float64(total))
	if err := pool.Run(ctx, workers, len(f.bands), assembly[T]{ctx, f.bands, *dst, false}); err != nil {
		return err
	}
	for i := range rows {
		dst.Start[i+1] += dst.Start[i]
	}
	return pool.Run(ctx, workers, len(f.bands), assembly[T]{ctx, f.bands, *dst, true})
}

// An assembly counts each band's rows, or places their matches.
type assembly[T asm.Float] struct {
	ctx   context.Context
	bands []foundBand[T]
	Matches[T]
	placing bool
}

// Do implements [pool.Job].
func (a assembly[T]) Do(task int) error {
	arena, band := scratch.Get(), &a.bands[task]
	defer arena.Free()
	next := scratch.Take[int](arena, band.x.Len())
	for line := range next {
		if next[line] = 0; a.placing {
			next[line] = a.Start[band.x.At(line)]
		}
	}
	for p := band.pages.first; p != nil; p = p.next {
		if err := a.ctx.Err(); err != nil {
			return err
		}
		for _, f := range p.findings[:p.used] {
			if a.placing {
				a.Index[next[f.line]], a.Value[next[f.line]] = f.col, f.value
			}
			next[f.line]++
		}
	}
	for line, end := range next {
		if row := band.x.At(line); a.placing {
			sortByColumn(a.Index[a.Start[row]:end], a.Value[a.Start[row]:end], arena)
		} else {
			a.Start[row+1] = end
		}
	}
	return nil
}

// sortByColumn seldom has anything to do, since most routes meet a row's columns in order.
func sortByColumn[T asm.Float](index []int, value []T, arena *scratch.Arena) {
	if slices.IsSorted(index) {
		return
	}
	defer arena.Release(arena.Mark())
	order, cols, values := ascending(index, arena), scratch.Take[int](arena, len(index)), scratch.Take[T](arena, len(index))
	scratch.Copy(cols, index)
	scratch.Copy(values, value)
	for to, from := range order {
		index[to], value[to] = cols[from], values[from]
	}
}
