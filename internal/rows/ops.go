package rows

import (
	"math"
	"slices"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/tune"
	"github.com/simdkern/simdkern/internal/vector"
)

// An Op is what a [Job] does. Package kern documents each under its public name.
type Op int

// These set Values from Src.
const (
	Min Op = iota
	Max
	Sum
	Mean
	SqNorm
	LogSumExp
	Marked // with Mask
)

// These set Index from Src.
const (
	ArgMin Op = Marked + 1 + iota
	ArgMax
)

// These set Dst from Src.
const (
	MinMask Op = ArgMax + 1 + iota
	MaxMask
	SubMax
	Softmax
	LogSoftmax
	Center // subtracts each row's mean and each column's offset
	Lift   // from Values instead
)

func (op Op) rewrites() bool { return op >= MinMask }

// sign is −1 if op looks for maxima.
func (op Op) sign() int {
	if op == Min || op == ArgMin || op == MinMask {
		return 1
	}
	return -1
}

func (op Op) takesExp() bool { return op == LogSumExp || op == Softmax || op == LogSoftmax }

// cost is the cycles that a cache line of the source takes.
func (op Op) cost() float64 {
	if op.takesExp() {
		return tune.Active.Cycles.RowExp
	}
	return tune.Active.Cycles.RowPass
}

// blockBytes is the size of a block. One that is read again leaves half of the cache to the results and the next block.
func (op Op) blockBytes() int {
	if op == LogSumExp || op.rewrites() && op != Lift {
		return tune.Active.L1 / 2
	}
	return tune.Active.L1
}

// findsShort reports whether rows of a length are quicker transposed.
func (op Op) findsShort(cols, lanes int) bool {
	short := &tune.Active.Rows.Short
	registers := short.Plain
	switch op {
	case Softmax, LogSoftmax, Center:
		registers = short.Scaled
	case LogSumExp, Marked, ArgMin, ArgMax:
		registers = short.Twice
	case Mean:
		registers = short.Exact
	}
	return float64(cols) < registers*float64(lanes)
}

// reduce returns a number for each line.
func (b *block[T]) reduce(op Op) []T {
	switch op {
	case Sum:
		return b.gather(sum)
	case SqNorm:
		return b.gather(sumSquares)
	case Mean:
		return b.means()
	case Marked:
		return b.markedMeans()
	case LogSumExp:
		_, logs, _ := b.logSums()
		return logs
	}
	return b.extremes(op.sign())
}

// rewrite sets dst.
func (b *block[T]) rewrite(op Op) {
	switch op {
	case MinMask, MaxMask:
		p := pass[T]{routine: least, sign: T(op.sign()), out: [3][]T{b.perLine()}}
		ofChunks := b.run(&p)[0]
		b.write(mark, p.out[0], ofChunks)
	case SubMax:
		b.write(shift, b.extremes(-1), b.filled(0))
	case Softmax:
		p := pass[T]{routine: expSum, in: [2][]T{b.gather(peak)}, out: [3][]T{b.perLine()}}
		b.run(&p)
		b.write(divide, p.out[0], nil)
	case LogSoftmax:
		peaks, _, excess := b.logSums()
		b.write(shift, peaks, excess)
	case Center:
		c := b.centers()
		b.write(center, c.highs, c.lows)
	}
}

// means returns each line's mean.
func (b *block[T]) means() []T {
	highs, lows := b.filled(0), b.filled(0)
	b.run(&pass[T]{routine: addUp, out: [3][]T{highs, lows}})
	asm.Divide(highs, lows, b.filled(T(b.length())))
	return highs
}

// extremes returns each line's minimum if sign is 1, or its maximum if sign is −1.
func (b *block[T]) extremes(sign int) []T {
	p := pass[T]{routine: least, sign: T(sign), out: [3][]T{b.perLine()}}
	b.run(&p)
	return p.out[0]
}

// logSums returns each line's peak, its log-sum-exp, and the excess of that over the peak.
func (b *block[T]) logSums() (peaks, logs, excess []T) {
	peaks, ties, tails := b.perLine(), b.perLine(), b.perLine()
	b.run(&pass[T]{routine: expTail, out: [3][]T{peaks, ties, tails}})
	asm.LogSums(peaks, ties, tails)
	return peaks, ties, tails
}

func (b *block[T]) markedMeans() []T {
	means, lows, counts := b.filled(0), b.filled(0), b.perLine()
	b.run(&pass[T]{routine: addUpMarked, out: [3][]T{means, lows, counts}})
	asm.Divide(means, lows, counts)
	if !slices.Contains(counts, 0) {
		return means
	}
	// A line without marks gives 0, unless a NaN may be why it has none.
	for i, least := range b.extremes(1) {
		if counts[i] == 0 && !math.IsNaN(float64(least)) {
			means[i] = 0
		}
	}
	return means
}

// locate sets index to the first place of each line's extreme.
func (b *block[T]) locate(sign int, index []int) {
	if b.length() == 0 {
		scratch.Fill(index, -1)
		return
	}
	p := pass[T]{routine: least, sign: T(sign), out: [3][]T{b.perLine()}}
	partials, best, first, searched := b.run(&p), p.out[0], 0, b.lines
	if b.length() > vector.Chunk {
		// Only one chunk is searched, so that a place is a small number.
		first = vector.Chunk * slices.IndexFunc(partials[0], func(v T) bool { return v == best[0] || math.IsNaN(float64(v)) })
		searched = b.chunk(first)
	}
	asm.Find(searched.axis, searched.src, searched.m, searched.n, best, best)
	for i, place := range best {
		index[i] = first + int(place)
	}
}
