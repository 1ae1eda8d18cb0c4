package reduce

import (
	"math"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/pairs"
	"github.com/simdkern/simdkern/internal/precision"
	"github.com/simdkern/simdkern/internal/scratch"
)

var allLaneLists scratch.Recycler

// laneLists ranks whole blocks in vector code, with a line in each lane.
type laneLists[T asm.Float] struct {
	ranking[T]
	lines int
	state asm.Strided[T] // k rows of scores, k of places, the runners-up and the cutoffs
}

func (l *laneLists[T]) Start(band *pairs.Band[T]) pairs.Intake[T] {
	l.lines = band.X.Len()
	stride := scratch.Stride[T](l.lines + asm.ShapeOf[T]().Lanes)
	l.state = asm.Strided[T]{Data: scratch.Filled(band.Arena, (2*l.Keeps+2)*stride, T(math.Inf(1))), Stride: stride}
	return pairs.Intake[T]{Blocks: l, Cutoffs: pairs.Cutoffs[T]{Scores: l.state.From(2*l.Keeps+1, 0).Data}}
}

// from returns the lists from a line on.
func (l *laneLists[T]) from(line int) asm.Lists[T] {
	row := func(i int) []T { return l.state.From(i, line).Data }
	return asm.Lists[T]{
		Sign: l.scoreSign, Stretch: l.stretch, Slack: l.slack, K: l.Keeps, Stride: l.state.Stride,
		Scores: row(0), Places: row(l.Keeps), RunnersUp: row(2 * l.Keeps), Cutoffs: row(2*l.Keeps + 1),
	}
}

func (l *laneLists[T]) Take(b *pairs.Block[T]) error {
	lists := l.from(b.Lines.Start)
	lists.Src, lists.M, lists.N, lists.IDs = b.Strided, b.M, b.N, b.Y.Spell(scratch.Take[int](b.Arena, b.M))
	if l.Keeps == 1 && !b.Shuffled {
		asm.Improve(&lists)
	} else {
		asm.Insert(&lists)
	}
	return nil
}

func (l *laneLists[T]) Merge(other *laneLists[T]) {
	mine, theirs := l.from(0), other.from(0)
	for line := range l.lines {
		for at := line; at < l.Keeps*mine.Stride && !(theirs.Scores[at] > mine.Cutoffs[line]); at += mine.Stride {
			mine.Offer(line, theirs.Scores[at], theirs.Places[at])
		}
		mine.RunnersUp[line] = min(mine.RunnersUp[line], theirs.RunnersUp[line])
	}
}

func (l *laneLists[T]) Finish(band *pairs.Band[T]) error {
	k := l.Keeps
	kept := lists[T]{scores: l.state, limits: l.state.From(2*k, 0)}
	// A list is left with a vacancy if its row has too few entries that are not NaN.
	for _, line := range pairs.Outside(l.state.From(2*k-1, 0), 1, l.lines, 0, precision.Of[T]().Largest, band.Arena).Entries {
		kept.vacant = append(kept.vacant, line)
		for rank := range k {
			*l.state.At(k+rank, line) = 0
		}
	}
	index := scratch.Take[int](band.Arena, k*l.lines)
	if band.X.List == nil {
		index = l.index[band.X.Start*k:]
	}
	for rank := range k {
		asm.ReadPlaces(index[rank:], k, l.state.Row(k+rank, l.lines))
	}
	for line := 0; line < l.lines && band.X.List != nil; line++ {
		copy(l.index[band.X.At(line)*k:][:k], index[line*k:])
	}
	return l.settle(band, &kept)
}
