package pairs

import (
	"math"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/formula"
	"github.com/simdkern/simdkern/internal/precision"
	"github.com/simdkern/simdkern/internal/scratch"
)

// This file takes a search between values and measures. Near the ends of the
// range a pair may stray, and its computed measure says little, so nothing within
// a factor of two of either end is ever ruled out.

// Trend is [formula.Program.Trend], or 0 if the computed measures need not rank the pairs rightly.
func (c *Call[T]) Trend() int {
	if c.bias != nil {
		return 0
	}
	return c.measureTrend()
}

// measureTrend is Trend before the bias.
func (c *Call[T]) measureTrend() int {
	if !c.ranges[0].Ordered() {
		return 0
	}
	return c.program.Trend()
}

// Toward returns the sign that turns a measure into a score, for a planned search that filters on it.
func (c *Call[T]) Toward() int { return c.toward }

// scoreSign returns the sign that turns what the sink is given into its scores.
func (c *Call[T]) scoreSign() int {
	if c.needs.Search.Filter == OnMeasures {
		return c.toward
	}
	return c.needs.Search.Sign
}

// IsPlain reports whether the value is the measure, with nothing to map and nothing to check.
func (c *Call[T]) IsPlain() bool { return c.program.Bare() && !c.ranges[0].Checked && c.bias == nil }

// Map replaces some measures by their values, given each entry's points. It returns those that strayed.
func (c *Call[T]) Map(measures []T, pair func(entry int) (i, j int), arena *scratch.Arena) []formula.Stray {
	strays := [1][]formula.Stray{c.straysInList(0, measures, pair, arena)}
	pass := formula.Pass[T]{M: 1, N: len(measures), Arena: arena, Strays: strays[:]}
	pass.ApplyInPlace(c.program, measures)
	return strays[0]
}

// Window is [formula.Program.Window], wide enough to step over the low end of the range.
func (c *Call[T]) Window() (stretch, slack T) {
	if c.IsPlain() {
		return 0, 0
	}
	relative, absolute := c.program.Window(precision.Of[T]())
	return T(relative), T(max(absolute, 4*c.ranges[0].Low, precision.Of[T]().SmallestNormal))
}

// ends returns the scores of the measure between which it can be trusted.
func (c *Call[T]) ends(toward int) (near, far T) {
	r := &c.ranges[0]
	switch {
	case !r.Checked:
		return T(math.Inf(-1)), T(math.Inf(1))
	case toward < 0:
		return T(-r.Far / 2), T(-2 * r.Low)
	}
	return T(2 * r.Low), T(r.Far / 2)
}

// Envelope replaces each score of the measure by a value that no
// pair from there on can beat, or by NaN if there is no telling.
func (c *Call[T]) Envelope(scores []T, arena *scratch.Arena) {
	near, far := c.ends(c.toward)
	for _, i := range Outside(asm.Vector(scores), 1, len(scores), float64(near), float64(far), arena).Entries {
		if scores[i] > far {
			scores[i] = far
		} else {
			scores[i] = T(math.NaN())
		}
	}
	asm.Scale(T(c.toward), scores, scores)
	formula.Envelope(c.program, scores, c.toward, arena)
}

// Thresholds replaces each score of the value by a cutoff on the score of the measure, which rules out only worse values.
func (c *Call[T]) Thresholds(scores []T, arena *scratch.Arena) {
	c.thresholds(scores, c.needs.Search.Sign, c.toward, formula.Closely, arena)
}

// Assurances is the opposite of Thresholds. Each score of the measure that is less than its result has a value that is less than
// its score, and is not NaN. It needs a search that filters on the measure.
func (c *Call[T]) Assurances(scores []T, arena *scratch.Arena) {
	if c.program.Slots > 1 { // a sum or a product can make a NaN of any measure
		scratch.Fill(scores, T(math.Inf(-1)))
		return
	}
	asm.Scale(-1, scores, scores)
	c.thresholds(scores, -c.needs.Search.Sign, -c.toward, formula.Closely, arena)
	asm.Scale(-1, scores, scores)
}

func (c *Call[T]) thresholds(scores []T, sign, toward int, rounds formula.Rounds, arena *scratch.Arena) {
	if c.program.Bare() && !c.ranges[0].Checked {
		return
	}
	asm.Scale(T(sign), scores, scores)
	formula.Thresholds(c.program, scores, toward, rounds, arena)
	near, far := c.ends(toward)
	for i, threshold := range scores {
		if scores[i] = max(T(toward)*threshold, near); scores[i] > far {
			scores[i] = T(math.Inf(1))
		}
	}
}
