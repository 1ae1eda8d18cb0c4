package reduce

import (
	"math"
	"slices"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/pairs"
	"github.com/simdkern/simdkern/internal/precision"
	"github.com/simdkern/simdkern/internal/scratch"
)

// lists are what a sink has kept of a band, with a line in each column. Their columns of Y are in the result already.
type lists[T asm.Float] struct {
	scores asm.Strided[T] // k rows, the best first
	// limits has two rows: the least score above the worst that the list turned away, and its cutoff.
	// Every entry that was not kept either ties with the worst, or reaches one of the two.
	limits asm.Strided[T]
	vacant []int // lines whose lists are not full
}

// A verdict says what is left to do about a line.
type verdict = int

const (
	sure     verdict = iota
	tied             // its values may need sorting
	doubtful         // an entry that was not kept may belong in it
	unfilled         // likewise, and its values mean nothing
)

// settle writes the values of some lists, and ranks again the rows that are in doubt.
func (r *ranking[T]) settle(band *pairs.Band[T], kept *lists[T]) error {
	k, lines := r.Keeps, band.X.Len()
	values := asm.Strided[T]{Data: scratch.Take[T](band.Arena, (k+1)*lines), Stride: lines}
	asm.Affine(values, kept.scores, k, lines, r.scoreSign, 0, false)
	var verdicts []verdict
	judge := func(line int, v verdict) {
		if verdicts == nil {
			verdicts = scratch.Filled(band.Arena, lines, sure)
		}
		verdicts[line] = max(verdicts[line], v)
	}
	for _, line := range kept.vacant {
		judge(line, unfilled)
	}
	if r.stretch != 0 {
		r.mapAndJudge(band, values, kept.limits, judge)
	}
	scatterLines(asm.Strided[T]{Data: r.value, Stride: k}, band, &pairs.Block[T]{Strided: values, M: k, N: lines, Axis: asm.Columns, Arena: band.Arena})

	var rows []int
	for line, v := range verdicts {
		if v >= doubtful || v == tied && !r.sortRow(band.X.At(line), band.Arena) {
			rows = append(rows, line)
		}
	}
	if rows == nil || band.Stopped() {
		return nil
	}
	slices.SortFunc(rows, func(a, b int) int { return band.X.At(a) - band.X.At(b) })
	reached := make([]T, len(rows))
	for i, line := range rows {
		rows[i] = band.X.At(line)
		reached[i] = r.worstScore(rows[i], verdicts[line])
	}
	return r.again(band, rows, reached)
}

// mapAndJudge replaces the measures in the first k rows by their values. It may use the row after them.
func (r *ranking[T]) mapAndJudge(band *pairs.Band[T], values, limits asm.Strided[T], judge func(line int, v verdict)) {
	k, lines := r.Keeps, values.Stride
	mapped, beyond := values.Data[:k*lines], values.Row(k, lines)
	strays := band.Map(mapped, func(entry int) (i, j int) {
		i = band.X.At(entry % lines)
		return i, r.index[i*k+entry/lines]
	}, band.Arena)
	for _, stray := range strays {
		if stray.Col >= (k-1)*lines {
			judge(stray.Col%lines, doubtful) // the entries that tie with it need not have its value
		}
	}
	// Each score of the value should be less than the next, and the last less than any that was not kept.
	asm.Least(asm.Columns, limits, 2, lines, 1, beyond)
	band.Envelope(beyond, band.Arena)
	gaps := scratch.Take[T](band.Arena, k*lines)
	asm.Affine(asm.Vector(gaps), values.From(1, 0), 1, len(gaps), T(r.Sign), 0, false)
	asm.Axpy(T(-r.Sign), mapped, gaps)
	for _, entry := range pairs.Outside(asm.Vector(gaps), 1, len(gaps), precision.Of[T]().Smallest(), math.Inf(1), band.Arena).Entries {
		if entry >= (k-1)*lines {
			judge(entry%lines, doubtful)
		} else {
			judge(entry%lines, tied)
		}
	}
	asm.Affine(asm.Vector(mapped), asm.Vector(mapped), 1, len(mapped), 1, 0, false) // turns −0 into 0
}

// sortRow puts a row of the result in order. It reports whether the last entry
// has stayed last, as it must to stand for those that tie with it and were not kept.
func (r *ranking[T]) sortRow(row int, arena *scratch.Arena) bool {
	defer arena.Release(arena.Mark())
	index, value := r.index[row*r.Keeps:][:r.Keeps], r.value[row*r.Keeps:][:r.Keeps]
	entries, last := scratch.Take[entry](arena, r.Keeps), index[r.Keeps-1]
	for rank := range entries {
		entries[rank] = entry{keyOf(float64(T(r.Sign) * value[rank])), index[rank]}
	}
	if !slices.IsSortedFunc(entries, compare) {
		slices.SortFunc(entries, compare)
		for rank, e := range entries {
			index[rank], value[rank] = e.Index, T(r.Sign)*T(e.score())+0
		}
	}
	return index[r.Keeps-1] == last
}

// worstScore returns a score of the value that k entries of a row reach, or NaN.
func (r *ranking[T]) worstScore(row int, v verdict) T {
	worst := T(math.Inf(-1))
	for _, value := range r.value[row*r.Keeps:][:r.Keeps] {
		worst = max(worst, T(r.Sign)*value)
	}
	if v == unfilled {
		return T(math.NaN())
	}
	return worst
}

// again ranks some rows on their values. It still maps only the pairs that may reach each row's known score.
func (r *ranking[T]) again(band *pairs.Band[T], rows []int, reached []T) error {
	c := band.Again(rows)
	defer c.End()
	second := ranking[T]{index: r.index, value: r.value, Search: pairs.Search{Sign: r.Sign, Keeps: r.Keeps}, scoreSign: T(r.Sign)}
	if r.stretch != 0 {
		band.Thresholds(reached, band.Arena)
		second.Filter, second.thresholds = pairs.BeforeMap, reached
	}
	need := second.needs(c)
	if r.stretch == 0 || slices.Contains(reached, T(math.Inf(1))) {
		need.Horizon = pairs.Horizon{} // no box can be ruled out, and ties are quicker to turn away in order
	}
	return c.PlanAndRun(func() error {
		c.Plan(need)
		return pairs.Run(c, heaps[T]{ranking: second}, &allHeaps)
	})
}
