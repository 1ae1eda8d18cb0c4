package pairs

import (
	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/formula"
	"github.com/simdkern/simdkern/internal/points"
	"github.com/simdkern/simdkern/internal/scratch"
)

// A pair strays if its measure lies outside the range, and its points are not
// both tame. It is then measured again by itself, with an exponent that cannot
// overflow. That depends on the pair alone: looking at more points at once, as
// below, only finds sooner that none of their pairs strays.

// surveyRange looks at all the points, if they are far fewer than the pairs.
func (c *Call[T]) surveyRange(which int) {
	n, k := float64(c.rows.Len()), float64(c.cols.Len())
	if m := &c.measures[which]; !m.tame && 8*(n+k)*float64(c.request.X.P) < n*k {
		m.tame = c.areTame(which, c.rows, c.cols, c.arena)
	}
}

func (c *Call[T]) areTame(which int, x, y dense.Places, arena *scratch.Arena) bool {
	tame := points.Extent{Least: c.ranges[which].Least, Greatest: c.ranges[which].Greatest}
	return c.request.X.Extent(x, arena, c.Stopped).Within(tame) && c.request.Y.Extent(y, arena, c.Stopped).Within(tame)
}

// straysInBlock appends those of a region, given its measures.
func (w *walker[T]) straysInBlock(which int, r *region, measures asm.Strided[T], strays []formula.Stray) []formula.Stray {
	defer w.arena.Release(w.arena.Mark())
	c, m, n := w.call, r.tall.Len(), r.wide.Len()
	suspects := Outside(measures, m, n, c.ranges[which].Low, c.ranges[which].High, w.arena)
	if x, y := tallAndWide(r.axis, r.tall, r.wide); 64*len(suspects) > m+n && c.areTame(which, x, y, w.arena) {
		return strays
	}
	for row, col := range suspects.Entries {
		i, j := r.pair(row, col)
		if measure, strayed := c.measureStray(which, i, j, w.arena); strayed {
			strays = append(strays, formula.Stray{Row: row, Col: col, Measure: measure})
		}
		if c.Stopped() {
			break
		}
	}
	return strays
}

// straysInList returns those among some measures, given each entry's points.
func (c *Call[T]) straysInList(which int, measures []T, pair func(entry int) (i, j int), arena *scratch.Arena) (strays []formula.Stray) {
	if c.measures[which].tame {
		return nil
	}
	defer arena.Release(arena.Mark())
	for _, entry := range Outside(asm.Vector(measures), 1, len(measures), c.ranges[which].Low, c.ranges[which].High, arena).Entries {
		i, j := pair(entry)
		if measure, strayed := c.measureStray(which, i, j, arena); strayed {
			strays = append(strays, formula.Stray{Col: entry, Measure: measure})
		}
		if c.Stopped() {
			break
		}
	}
	return strays
}

// measureStray measures a pair that is outside the range, unless its points are tame.
func (c *Call[T]) measureStray(which, i, j int, arena *scratch.Arena) (measure formula.Wide, strayed bool) {
	defer arena.Release(arena.Mark())
	features := dense.Upto(c.request.X.P)
	if features.End == 0 {
		return measure, false
	}
	x, y := c.request.X.Point(i, features, arena), c.request.Y.Point(j, features, arena)
	tame := points.Extent{Least: c.ranges[which].Least, Greatest: c.ranges[which].Greatest}
	if points.ExtentOf(x).Within(tame) && points.ExtentOf(y).Within(tame) {
		return measure, false
	}
	return formula.Exactly(c.measures[which].Measure, x, y), true
}
