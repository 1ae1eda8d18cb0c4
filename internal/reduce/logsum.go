package reduce

import (
	"context"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/pairs"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/tune"
)

// LogSumExp sets dst to the log of each row's sum of exponentials.
func LogSumExp[T asm.Float](ctx context.Context, r *pairs.Request[T], dst []T) error {
	c, t := pairs.Begin(ctx, r), &tune.Active
	defer c.End()
	c.Plan(pairs.Needs{
		WholeRows: true, Rows: t.Pairs.LineRows, Cycles: t.Cycles.Sift + t.Cycles.ExpSum,
		LineBytes: 48, MaxParts: c.PartsFor(3), Ordered: true,
	})
	return pairs.Run(c, logSum[T]{dst: dst}, &logSums)
}

var logSums scratch.Recycler

type logSum[T asm.Float] struct {
	dst  []T
	sums peakSums
}

func (l *logSum[T]) Start(band *pairs.Band[T]) pairs.Intake[T] {
	l.sums = newPeakSums(band.Arena, band.X.Len())
	return pairs.Intake[T]{Blocks: l}
}

func (l *logSum[T]) Take(b *pairs.Block[T]) error {
	peaks := raiseFor(&l.sums, b, nil)
	ties, tails := scratch.Take[T](b.Arena, len(peaks)), scratch.Take[T](b.Arena, len(peaks))
	asm.ExpTail(b.Axis, b.Strided, b.M, b.N, peaks, ties, tails, &asm.Errand[T]{Ahead: b.Strided})
	addTo(l.sums.ties, b, ties)
	addTo(l.sums.tails, b, tails)
	return nil
}

func (l *logSum[T]) Merge(other *logSum[T]) {
	for line := range l.sums.peaks {
		l.sums.merge(line, &other.sums)
	}
}

func (l *logSum[T]) Finish(band *pairs.Band[T]) error {
	asm.LogSums(l.sums.peaks, l.sums.ties, l.sums.tails)
	for line, log := range l.sums.ties {
		l.dst[band.X.At(line)] = T(log)
	}
	return nil
}
