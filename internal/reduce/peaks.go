package reduce

import (
	"math"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/pairs"
	"github.com/simdkern/simdkern/internal/scratch"
)

// peakSums holds for each line a sum of exponentials, as (ties + tail)·e^peak.
// Entries that equal the peak may be counted apart, so that a tiny tail keeps its digits.
type peakSums struct {
	peaks, ties, tails []float64
	begun              bool // some line may have a peak
}

func newPeakSums(arena *scratch.Arena, lines int) peakSums {
	return peakSums{scratch.Filled(arena, lines, math.Inf(-1)), scratch.Filled(arena, lines, 0.0), scratch.Filled(arena, lines, 0.0), false}
}

// raise restates a line under a peak, if that is higher or NaN. It returns the
// factor by which whatever else is in units of e^peak must follow.
func (p *peakSums) raise(line int, peak float64) float64 {
	if peak <= p.peaks[line] {
		return 1
	}
	factor := 1.0
	if sum := p.ties[line] + p.tails[line]; sum != 0 {
		factor = math.Exp(p.peaks[line] - peak)
		p.ties[line], p.tails[line] = 0, sum*factor
	}
	p.peaks[line] = max(p.peaks[line], peak)
	return factor
}

// merge adds a line of other to the same line of p, and returns the factors of both.
func (p *peakSums) merge(line int, other *peakSums) (mine, theirs float64) {
	mine, theirs = p.raise(line, other.peaks[line]), other.raise(line, p.peaks[line])
	p.ties[line] += other.ties[line]
	p.tails[line] += other.tails[line]
	return mine, theirs
}

// raiseFor raises each line of a block to cover it, and returns the lines' peaks.
// It calls follow, if that is not nil, with each factor that is not 1.
func raiseFor[T asm.Float](p *peakSums, b *pairs.Block[T], follow func(line int, factor float64)) []T {
	peaks := scratch.Take[T](b.Arena, b.Lines.Len())
	asm.Peak(b.Axis, b.Strided, b.M, b.N, peaks)
	if !p.begun {
		// With few columns, the loop below would be most of the work.
		asm.Widen(asm.Vector(p.peaks[b.Lines.Start:]), asm.Vector(peaks), 1, len(peaks))
		p.begun = true
		return peaks
	}
	for i, running := range p.peaks[b.Lines.Start:b.Lines.End] {
		if line := b.Lines.Start + i; !(float64(peaks[i]) <= running) {
			if factor := p.raise(line, float64(peaks[i])); factor != 1 && follow != nil {
				follow(line, factor)
			}
			running = p.peaks[line]
		}
		peaks[i] = T(running)
	}
	return peaks
}

// addTo adds a number for each line of a block to one of float64 for each line of the band.
func addTo[T asm.Float](totals []float64, b *pairs.Block[T], perLine []T) {
	asm.AddWidened(asm.Vector(totals[b.Lines.Start:]), asm.Vector(perLine), 1, len(perLine))
}
