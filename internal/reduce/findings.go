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

// Findings go on pages, since growing one slice would copy it with the collector waiting.
type page[T asm.Float] struct {
	next       *page[T]
	used, runs int
	cols       [pageSize]int
	values     [pageSize]T
	// Each run of matches in one line has the line's number times 2¹⁰, plus its length.
	heads [pageSize]uint32
}

const (
	pageSize   = 1020
	lengthBits = 10
)

type pageList[T asm.Float] struct{ first, last *page[T] }

var allFindings, allPages scratch.Recycler

// withRoom returns the last page, which is a new one if the last was full.
func (l *pageList[T]) withRoom() *page[T] {
	if l.last == nil || l.last.used == pageSize {
		fresh := scratch.Reuse[T, page[T]](&allPages)
		l.join(pageList[T]{fresh, fresh})
	}
	return l.last
}

// endRun makes a run of the matches that have been written after the used ones.
func (p *page[T]) endRun(line, length int) {
	if length > 0 {
		p.heads[p.runs] = uint32(line<<lengthBits | length)
		p.runs, p.used = p.runs+1, p.used+length
	}
}

func (l *pageList[T]) join(other pageList[T]) {
	switch {
	case l.first == nil:
		*l = other
	case other.first != nil:
		l.last.next, l.last = other.first, other.last
	}
}

func (l *pageList[T]) free() {
	for l.first != nil {
		p := l.first
		l.first, p.used, p.runs, p.next = p.next, 0, 0, nil
		scratch.Recycle[T](&allPages, p)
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
	for i := range f.bands {
		f.bands[i].pages.free()
	}
	clear(f.bands)
	f.bands = f.bands[:0]
	f.total.Store(0)
	scratch.Recycle[T](&allFindings, f)
}

// assemble is a counting sort by row, on the workers.
func (f *findings[T]) assemble(ctx context.Context, dst *Matches[T], rows int) error {
	total := int(f.total.Load())
	dst.Start, dst.Index, dst.Value = scratch.Resize(dst.Start, rows+1), scratch.Resize(dst.Index, total), scratch.Resize(dst.Value, total)
	scratch.Fill(dst.Start, 0)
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
	next, pieces := scratch.Take[int](arena, band.x.Len()), scratch.Filled(arena, band.x.Len(), 0)
	for line := range next {
		if next[line] = 0; a.placing {
			next[line] = a.Start[band.x.At(line)]
		}
	}
	for p := band.pages.first; p != nil; p = p.next {
		if err := a.ctx.Err(); err != nil {
			return err
		}
		from := 0
		for _, head := range p.heads[:p.runs] {
			line, length := int(head>>lengthBits), int(head%(1<<lengthBits))
			switch to := next[line]; {
			case !a.placing:
			case length == 1:
				a.Index[to], a.Value[to] = p.cols[from], p.values[from]
			default:
				copy(a.Index[to:to+length], p.cols[from:])
				copy(a.Value[to:to+length], p.values[from:])
			}
			if next[line], from = next[line]+length, from+length; a.placing {
				pieces[line]++
			}
		}
	}
	if a.placing {
		band.pages.free() // while they are in this worker's cache
	}
	for line, end := range next {
		if row := band.x.At(line); !a.placing {
			a.Start[row+1] = end
		} else if pieces[line] > 1 { // each run is in order
			sortByColumn(a.Index[a.Start[row]:end], a.Value[a.Start[row]:end], arena)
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
