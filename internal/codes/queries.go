package codes

import (
	"math"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/precision"
	"github.com/simdkern/simdkern/internal/scratch"
)

// The bound, in the frame's scale. Let c be the center, and w = x − c. The large
// features' axes and the direction are orthonormal, so w splits into coordinates
// f on those and a rest v. Let v = q + e, where q is the step times the codes.
// With primes for the other point, v·v′ − q·q′ = e·v′ + q·e′, and so by Cauchy–Schwarz
//
//	w·w′ = f·f′ + q·q′ ± (‖e‖‖v′‖ + (‖v‖+‖e‖)‖e′‖).
//
// The product of the codes is exact. A squared distance is ‖w‖² + ‖w′‖² − 2w·w′.
// The center has no rest, so x·x′ is w·w′ with the center's coordinates added to
// f and f′. A cosine is beyond a cutoff if x·x′ is beyond the cutoff times ‖x‖‖x′‖.
//
// Rounding. Let u = 2⁻²⁴ and η = (p/4 + 8)u, which bounds the error of any sum of
// the coding against the sizes of its terms. Let a be ‖w‖ for a distance, and
// ‖w‖+‖c‖ otherwise. Then ‖f‖, ‖v‖ and ‖e‖ are at most a, and in units of ηaa′:
//
//	3  f is within 1.25ηa of the true coordinates;
//	4  v is within 2ηa of the true rest;
//	4  the computed norms of e and v are within ηa/2, and e itself within ua;
//	8  the tile adds at most p/16 + 5 terms, of sizes that add up to 8aa′, with rounded factors;
//	1  the center's own rest is below 2u‖c‖, and the limit is rounded;
//	6  for a cosine, the cutoff's term, which decides nothing unless the cutoff is within ±2.
//
// That is at most 26ηaa′. A distance has twice 20, and 4 for its squares: less
// than 26η(a²+a′²). The computed measure is in turn within 3γ of the true one on the
// same scales, where γ is the share that [precision.Roundings] gives.
//
// Range. Underflow in the coding loses less than 2⁻⁶⁰ of any norm, which adding
// LeastPeak to a covers. A point that lies farther than farthest from the center, or
// is not finite, has NaN among its terms, and NaN rules nothing out. For the others,
// no term overflows. A limit or a cutoff's term that does so keeps its sign.

// margin is the share of aa′, or of a²+a′², that the roundings can add up to.
func (f *Frame[T]) margin() float64 {
	eta := float64(f.words()+8) * precision.Of[float32]().Roundoff()
	return 26*eta + 3*precision.Roundings[T](f.features, 1)*precision.Of[T]().Roundoff()
}

// A Measure is one that codes can bound.
type Measure int

// The measures.
const (
	None Measure = iota
	SqDist
	Dot
	Cosine
)

// Serves reports whether the frame can bound a measure.
func (f *Frame[T]) Serves(m Measure) bool { return m == SqDist || m != None && f.reach < farthest }

// Queries are points that are ready to meet panels. A pair's score is its measure times a sign.
type Queries[T asm.Float] struct {
	frame   *Frame[T]
	measure Measure
	sign    float64
	rows    asm.Strided[float32] // as [asm.SiftCodes] takes them
	// One number of each row depends on the query's cutoff: it is slope·cutoff + offset.
	slopes, offsets []float64
}

// terms returns how many rows of a panel a score takes in. A distance needs no norm, and a product no square.
func (f *Frame[T]) terms() int { return f.normRow() - squareRow }

// Queries codes some points, for a measure that the frame serves. They last as long as what it takes from the arena.
func (f *Frame[T]) Queries(from Source[T], at dense.Places, measure Measure, sign int, arena *scratch.Arena) Queries[T] {
	n, words := at.Len(), f.words()
	q := Queries[T]{f, measure, float64(sign), scratch.Matrix[float32](arena, n, words+f.terms()+2), scratch.Take[float64](arena, n), scratch.Take[float64](arena, n)}
	defer arena.Release(arena.Mark())
	r := rounding{top: 127, signed: true}
	if method := asm.Bytes(); method == asm.BytePairs || method == asm.HalfBytePairs {
		r.top, r.byRuns = 128-asm.CodeRun/4, true // rounding adds up to a half to each code of half a run
	}
	if q.weight() < 0 {
		r.top = -r.top // so that a score can be divided by weight·step, which is positive
	}
	panel := f.Panels(scratch.Take[float32](arena, f.rows()*asm.CodePanel))
	for first := 0; first < n; first += asm.CodePanel {
		lines := dense.Upto(n).Piece(first, asm.CodePanel)
		f.code(panel, from, at.Part(lines), dense.Places{}, r, arena)
		asm.Transpose(q.rows.From(first, 1), asm.Strided[float32]{Data: panel.Data, Stride: asm.CodePanel}, words, lines.Len())
		for i := range lines.Len() {
			*q.rows.At(first+i, 0) = start(q.rows.Row(first+i, 1+words)[1:])
			q.setFactors(first+i, panel.Data[words*asm.CodePanel+i:])
		}
	}
	return q
}

// start returns the bits of what takes the panels' excess out of a product with some words.
func start(words []float32) float32 {
	var sum int32
	for _, word := range words {
		bits := math.Float32bits(word)
		sum += int32(int8(bits)) + int32(int8(bits>>8)) + int32(int8(bits>>16)) + int32(int8(bits>>24))
	}
	return math.Float32frombits(uint32(-asm.CodeExcess() * sum))
}

// weight is that of the product in a score.
func (q *Queries[T]) weight() float64 {
	if q.measure == SqDist {
		return -2 * q.sign
	}
	return q.sign
}

// skip is how many rows of a panel lie between its steps and its terms.
func (q *Queries[T]) skip() int {
	if q.measure == SqDist {
		return 0
	}
	return 1
}

// setFactors writes the bound for one query, given its lane of the rows that follow a panel's words.
func (q *Queries[T]) setFactors(line int, lane []float32) {
	f, weight, margin := q.frame, q.weight(), q.frame.margin()
	own := func(row int) float64 { return float64(lane[row*asm.CodePanel]) }
	factors, unit := q.rows.From(line, 1+f.words()).Data, 1/(weight*own(stepRow))
	set := func(row int, factor float64) { factors[row-squareRow-q.skip()] = float32(factor * unit) }

	set(lengthRow, -math.Abs(weight)*own(errorRow))
	set(errorRow, -math.Abs(weight)*(own(lengthRow)+own(errorRow)))
	squaredScale := float64(f.scale) * float64(f.scale)
	constant := -squaredScale * float64(f.features) * precision.Of[T]().SmallestNormal // the measure may underflow
	for row := alongRow; row < f.normRow(); row++ {
		center := q.centerAt(row)
		set(row, weight*(own(row)+center))
		constant += weight * (own(row) + center) * center
	}
	q.slopes[line] = squaredScale * unit
	if q.measure == SqDist {
		set(squareRow, q.sign-margin)
		q.offsets[line] = -unit * (constant + (q.sign-margin)*own(squareRow) - margin*asm.LeastPeak*asm.LeastPeak)
		return
	}
	// The other point's ‖w‖+‖c‖ is at most its norm plus 2‖c‖.
	share := margin * (math.Sqrt(own(squareRow)) + f.reach + asm.LeastPeak)
	q.offsets[line] = -unit * (constant - share*(2*f.reach+asm.LeastPeak))
	if set(f.normRow(), -share); q.measure == Cosine {
		factors[f.terms()] = float32(q.offsets[line])
		q.slopes[line], q.offsets[line] = -own(f.normRow())*unit, -share*unit
	}
}

// centerAt returns the center's coordinate for one of a panel's rows, if the measure depends on it.
func (q *Queries[T]) centerAt(row int) float64 {
	switch {
	case q.measure == SqDist:
		return 0
	case row == alongRow:
		return q.frame.along
	}
	return float64(q.frame.center[q.frame.large[row-largeRows]])
}

// Sift lists the pairs of some queries and n points whose computed score may not be above the query's cutoff.
// The rows of the hits count from the first of those queries. They may mark columns up to the end of the last group.
// Meanwhile it prefetches ahead.
func (q *Queries[T]) Sift(lines dense.Span, cutoffs []T, points Panels, n int, ahead []float32, arena *scratch.Arena) []asm.Hit {
	words, terms := q.frame.words(), q.frame.terms()
	moving := q.rows.From(0, 1+words+terms) // the limits
	if q.measure == Cosine {
		moving = q.rows.From(0, words+terms) // the factors of the norms
	}
	for line := lines.Start; line < lines.End; line++ {
		*moving.At(line, 0) = float32(q.slopes[line]*float64(cutoffs[line]) + q.offsets[line])
	}
	n = dense.RoundUp(n, asm.CodeGroup)
	hits := scratch.Take[asm.Hit](arena, lines.Len()*n/asm.CodePanel)
	return hits[:asm.SiftCodes(q.rows.From(lines.Start, 0), lines.Len(), points, n, words, q.skip(), terms, ahead, hits)]
}
