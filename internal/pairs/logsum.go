package pairs

import (
	"context"
	"math"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/scratch"
)

// LogSumExp sets dst to the log of each row's sum of exponentials.
func (pairs *Pairs[T]) LogSumExp(ctx context.Context, dst []T) error {
	p, err := newReduction(ctx, pairs)
	defer p.free()
	if err != nil {
		return err
	}
	p.arrange(needs{reduces: true, rows: lineRows, cycles: 10, lineBytes: 48, maxParts: p.partsFor(3), ordered: true})
	sink := logSum[T]{dst: dst}
	if p.parts == 1 {
		return run(p, sink)
	}
	sink.partials = newExpSums(p.arena, p.parts*len(dst))
	if err := run(p, sink); err != nil {
		return err
	}
	for at := len(dst); at < len(sink.partials.peaks); at++ {
		sink.partials.merge(at%len(dst), at)
	}
	writeLogs(dst, sink.partials.slice(0, len(dst)))
	return nil
}

// expSums holds, for each line, the sum (ties + tail)·e^peak. The entries that
// equal the peak are counted apart, so that a tiny tail keeps its digits.
type expSums struct{ peaks, ties, tails []float64 }

func newExpSums(arena *scratch.Arena, n int) expSums {
	return expSums{scratch.Filled(arena, n, math.Inf(-1)), scratch.Filled(arena, n, 0.0), scratch.Filled(arena, n, 0.0)}
}

func (e expSums) slice(start, n int) expSums {
	return expSums{e.peaks[start:][:n], e.ties[start:][:n], e.tails[start:][:n]}
}

// raise restates line i under a peak, if that is higher or NaN.
func (e *expSums) raise(i int, peak float64) {
	if peak <= e.peaks[i] {
		return
	}
	if sum := e.ties[i] + e.tails[i]; sum != 0 {
		e.ties[i], e.tails[i] = 0, sum*math.Exp(e.peaks[i]-peak)
	}
	e.peaks[i] = max(e.peaks[i], peak)
}

// merge adds line from to line i.
func (e *expSums) merge(i, from int) {
	e.raise(i, e.peaks[from])
	e.raise(from, e.peaks[i])
	e.ties[i] += e.ties[from]
	e.tails[i] += e.tails[from]
}

func writeLogs[T asm.Float](dst []T, e expSums) {
	asm.LogSums(e.peaks, e.ties, e.tails)
	for i := range dst {
		dst[i] = T(e.ties[i])
	}
}

type logSum[T asm.Float] struct {
	dst      []T
	partials expSums // of every part, if there are several
}

func (l logSum[T]) consume(s *sweep[T]) error {
	var sums expSums
	if s.parts > 1 {
		sums = l.partials.slice(s.part*len(l.dst)+s.x.start, s.x.len())
	} else {
		sums = newExpSums(s.arena, s.x.len())
	}
	for b := range s.blocks {
		x, _ := s.lines(b)
		m, n, lines := b.tall.len(), b.wide.len(), sums.slice(x.start-s.x.start, x.len())
		peaks, ties, tails := scratch.Take[T](s.arena, x.len()), scratch.Take[T](s.arena, x.len()), scratch.Take[T](s.arena, x.len())
		asm.Peak(s.axis(), b.Strided, m, n, peaks)
		for i, peak := range peaks {
			if !(float64(peak) <= lines.peaks[i]) {
				lines.raise(i, float64(peak))
			}
			peaks[i] = T(lines.peaks[i])
		}
		asm.ExpTail(s.axis(), b.Strided, m, n, peaks, ties, tails, &asm.Errand[T]{Ahead: b.Strided})
		for i := range peaks {
			lines.ties[i] += float64(ties[i])
			lines.tails[i] += float64(tails[i])
		}
	}
	if s.parts == 1 {
		writeLogs(l.dst[s.x.start:s.x.end], sums)
	}
	return nil
}
