package reduce

import (
	"math"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/pairs"
	"github.com/simdkern/simdkern/internal/scratch"
)

var allHeaps scratch.Recycler

// heaps ranks a band's survivors in a heap for each line.
//
// A long heap would miss the cache at every step. So a long list keeps only its worst
// entry first, lets as many arrivals wait behind it, and then selects the best of both.
type heaps[T asm.Float] struct {
	ranking[T]
	entries   heap
	waiting   []int // how many do so in each line, if the lists are long
	cutoffs   pairs.Cutoffs[T]
	runnersUp []T // see [lists.limits]
}

func (h *heaps[T]) Start(band *pairs.Band[T]) pairs.Intake[T] {
	lines, inf := band.X.Len(), T(math.Inf(1))
	h.entries = scratch.Filled(band.Arena, lines*h.room(), entry{Key: vacantKey})
	if h.room() > h.Keeps {
		h.waiting = scratch.Filled(band.Arena, lines, 0)
		for i := range h.entries {
			h.entries[i].Index = i // selection needs entries that differ
		}
	}
	state := scratch.Filled(band.Arena, 4*lines, inf)
	h.runnersUp, h.cutoffs = state[:lines], pairs.Cutoffs[T]{Scores: state[lines:][:lines], Worsts: state[2*lines:][:lines], Lasts: state[3*lines:]}
	if h.thresholds != nil {
		h.cutoffs.Thresholds = h.thresholds[band.Lines.Start:band.Lines.End]
	}
	return pairs.Intake[T]{Survivors: h, Cutoffs: h.cutoffs}
}

func (h *heaps[T]) of(line int) heap { return h.entries[line*h.room():][:h.Keeps] }

func (h *heaps[T]) Admit(s *pairs.Survivors[T]) error {
	for i, line := range s.Lines {
		h.offer(line, entry{keyOf(float64(s.Scores[i])), s.Y[i]})
	}
	return nil
}

func (h *heaps[T]) offer(line int, e entry) {
	best := h.of(line)
	switch worst := best[0]; {
	case worst.after(e) == 0:
	case h.waiting == nil:
		best.replaceWorst(e)
		h.lowerCutoffs(line, best[0])
		e = worst
	default:
		best[:h.room()][h.Keeps+h.waiting[line]] = e
		if h.waiting[line]++; h.waiting[line] == h.Keeps {
			h.admitWaiting(line)
		}
		return
	}
	h.turnAway(line, e, best[0])
}

func (h *heaps[T]) lowerCutoffs(line int, worst entry) {
	if worst.Key != vacantKey {
		score := T(worst.score())
		h.cutoffs.Scores[line], h.cutoffs.Worsts[line], h.cutoffs.Lasts[line] = h.cutoff(score), score, T(worst.Index)
	}
}

// turnAway notes an entry that a list does not keep.
func (h *heaps[T]) turnAway(line int, e, worst entry) {
	if h.stretch != 0 && e.Key > worst.Key && T(e.score()) < h.runnersUp[line] {
		h.runnersUp[line] = T(e.score())
	}
}

func (h *heaps[T]) admitWaiting(line int) {
	if h.waiting == nil || h.waiting[line] == 0 {
		return
	}
	k := h.Keeps
	all := h.of(line)[:k+h.waiting[line]]
	arrange(all, dense.Span{Start: k - 1, End: k})
	all[0], all[k-1], h.waiting[line] = all[k-1], all[0], 0
	h.lowerCutoffs(line, all[0])
	for _, e := range all[k:] {
		h.turnAway(line, e, all[0])
	}
}

func (h *heaps[T]) Merge(other *heaps[T]) {
	for line := range h.runnersUp {
		other.admitWaiting(line)
		for _, e := range other.of(line) {
			h.offer(line, e)
		}
		h.runnersUp[line] = min(h.runnersUp[line], other.runnersUp[line])
	}
}

func (h *heaps[T]) Finish(band *pairs.Band[T]) error {
	lines, k := band.X.Len(), h.Keeps
	kept := lists[T]{limits: asm.Strided[T]{Data: h.runnersUp[:2*lines], Stride: lines}}
	if h.stretch != 0 {
		kept.scores = asm.Strided[T]{Data: scratch.Take[T](band.Arena, k*lines), Stride: lines}
	}
	for line := range lines {
		row, best := band.X.At(line)*k, h.of(line)
		if h.admitWaiting(line); h.waiting != nil {
			arrange(best, dense.Upto(k))
		} else {
			best.sort(band.Stopped)
		}
		for rank, e := range best {
			if (line*k+rank+1)%stopEvery == 0 && band.Stopped() {
				return nil
			}
			if h.index[row+rank] = e.Index; h.stretch != 0 {
				*kept.scores.At(rank, line) = T(e.score())
			} else {
				h.value[row+rank] = h.scoreSign*T(e.score()) + 0
			}
		}
	}
	if h.stretch == 0 || band.Stopped() {
		return nil
	}
	return h.settle(band, &kept)
}
