package reduce

import (
	"context"
	"math"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/pairs"
	"github.com/simdkern/simdkern/internal/precision"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/tune"
)

// LogSumExp sets dst to the log of each row's sum of exponentials.
func LogSumExp[T asm.Float](ctx context.Context, r *pairs.Request[T], dst []T) error {
	c, t := pairs.Begin(ctx, r), &tune.Active
	defer c.End()
	need := pairs.Needs{
		WholeRows: true, Rows: t.Pairs.LineRows, Cycles: t.Cycles.Sift + t.Cycles.ExpSum,
		LineBytes: 48, MaxParts: c.PartsFor(3), Ordered: true,
	}
	sink := logSum[T]{dst: dst}
	if c.MayBeBoxed() && c.Program().Trend() < 0 {
		sink.depth = -math.Log(negligibleShare[T]() / float64(r.Y.N))
		need.Horizon = pairs.Horizon{Sign: -1, Score: sink.depth - c.Nearest(), Blank: math.Inf(-1)}
	}
	return c.PlanAndRun(func() error {
		c.Plan(need)
		return pairs.Run(c, sink, &logSums)
	})
}

// negligibleShare is how much of a sum's size its skipped terms may add up to.
// It is half of what is promised, since the size is known only to its rounding.
func negligibleShare[T asm.Float]() float64 { return precision.Of[T]().Roundoff() / 2 }

var logSums scratch.Recycler

type logSum[T asm.Float] struct {
	dst   []T
	sums  peakSums
	depth float64 // so far below a line's peak, all the entries together are negligible
}

func (l *logSum[T]) Start(band *pairs.Band[T]) pairs.Intake[T] {
	l.sums = newPeakSums(band.Arena, band.X.Len())
	return pairs.Intake[T]{Blocks: l, Sum: l}
}

func (l *logSum[T]) Negligible(lines dense.Span, out []T) {
	for i, peak := range l.sums.peaks[lines.Start:lines.End] {
		// The last term outweighs the rounding of the rest.
		out[i] = T(l.depth - peak + precision.Of[T]().Eps*math.Abs(peak))
	}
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
	if band.X.List == nil {
		asm.Narrow(asm.Vector(l.dst[band.X.Start:]), asm.Vector(l.sums.ties), 1, band.X.Len())
		return nil
	}
	for line, log := range l.sums.ties {
		l.dst[band.X.At(line)] = T(log)
	}
	return nil
}
