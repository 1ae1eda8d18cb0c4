package reduce

import (
	"math"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/pairs"
	"github.com/simdkern/simdkern/internal/scratch"
)

var allHeaps scratch.Recycler

// heaps ranks a band's survivors in a heap for each line.
type heaps[T asm.Float] struct {
	ranking[T]
	entries   heap
	cutoffs   pairs.Cutoffs[T]
	runnersUp []T // see [lists.limits]
}

func (h *heaps[T]) Start(band *pairs.Band[T]) pairs.Intake[T] {
	lines, inf := band.X.Len(), T(math.Inf(1))
	h.entries = scratch.Filled(band.Arena, lines*h.Keeps, entry{Key: vacantKey})
	state := scratch.Filled(band.Arena, 4*lines, inf)
	h.runnersUp, h.cutoffs = state[:lines], pairs.Cutoffs[T]{Scores: state[lines:][:lines], Worsts: state[2*lines:][:lines], Lasts: state[3*lines:]}
	if h.thresholds != nil {
		h.cutoffs.Thresholds = h.thresholds[band.Lines.Start:band.Lines.End]
	}
	return pairs.Intake[T]{Survivors: h, Cutoffs: h.cutoffs}
}

func (h *heaps[T]) of(line int) heap { return h.entries[line*h.Keeps:][:h.Keeps] }

func (h *heaps[T]) Admit(s *pairs.Survivors[T]) error {
	for i, line := range s.Lines {
		h.offer(line, entry{keyOf(float64(s.Scores[i])), s.Y[i]})
	}
	return nil
}

func (h *heaps[T]) offer(line int, e entry) {
	best := h.of(line)
	if worst := best[0]; worst.after(e) == 1 {
		best.replaceWorst(e)
		if e = worst; best[0].Key != vacantKey {
			score := T(best[0].score())
			h.cutoffs.Scores[line], h.cutoffs.Worsts[line], h.cutoffs.Lasts[line] = h.cutoff(score), score, T(best[0].Index)
		}
	}
	if h.stretch != 0 && e.Key > best[0].Key && T(e.score()) < h.runnersUp[line] {
		h.runnersUp[line] = T(e.score())
	}
}

func (h *heaps[T]) Merge(other *heaps[T]) {
	for line := range h.runnersUp {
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
		best.sort(band.Stopped)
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
