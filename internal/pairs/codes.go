package pairs

import (
	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/codes"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/formula"
	"github.com/simdkern/simdkern/internal/scratch"
)

// A search on a coded route takes each piece of Y either through its codes, or plainly:
// at first, while the cutoffs are loose, and for a while after codes have not paid.
// A piece is a stripe if Y is the wide side, and otherwise a block.

// A callCoding is what a call knows of its points' codes.
type callCoding[T asm.Float] struct {
	measure codes.Measure
	frame   codes.Frame[T]
	kept    codes.Panels // of all Y, if it is an index
}

// A walkerCoding is the codes that a walker has at hand.
type walkerCoding[T asm.Float] struct {
	queries codes.Queries[T]
	backoff backoff

	active bool         // the piece is coded
	panels codes.Panels // and these are its codes
	spare  float64      // how many more survivors it can afford
}

// codedMeasure returns the measure that a search filters on, if codes can bound it.
func (c *Call[T]) codedMeasure(need *Needs) codes.Measure {
	if m := &c.measures[0]; need.Search.Filter != OnValues && m.Scales == nil {
		switch m.Base {
		case formula.SqDist:
			return codes.SqDist
		case formula.Dot:
			return codes.Dot
		case formula.Cosine:
			return codes.Cosine
		}
	}
	return codes.None
}

// describeCodes tells the choice of a route what codes there are, or could be.
func (c *Call[T]) describeCodes(shape *Shape, need *Needs) {
	coding := &c.coding
	if coding.measure = c.codedMeasure(need); coding.measure == codes.None {
		return
	}
	shape.Bytes, shape.Cosines = asm.Bytes(), coding.measure == codes.Cosine
	kept := c.request.Y.Codes()
	if kept != nil && c.cols.List != nil && kept.Frame.Serves(coding.measure) {
		c.unlistForCodes(shape, need)
	}
	if kept != nil && c.cols.List == nil {
		coding.frame, coding.kept = kept.Frame, kept.Panels
		shape.Codes = KeptCodes
	} else {
		shape.Codes = FreshCodes
	}
	if !shape.coding(need).Pays() ||
		shape.Codes == FreshCodes && !coding.frame.Fit(&c.request.Y, c.cols, shape.Features, shape.Features, c.arena) ||
		!coding.frame.Serves(coding.measure) {
		shape.Codes = NoCodes
	}
}

// unlistForCodes goes back from the list of kept columns to a mask, if an index's codes of all the columns cost less than those points.
func (c *Call[T]) unlistForCodes(shape *Shape, need *Needs) {
	whole := *shape
	whole.K, whole.Y, whole.Codes = c.request.Y.N, c.request.Y.Storage(), KeptCodes
	if whole.coding(need).Pays() && whole.codedCycles() < shape.listedCycles() {
		*shape, c.cols, c.mask.keep = whole, dense.Run(dense.Upto(whole.K)), c.keep
	}
}

// startCodes readies a walker for a band, in memory that lasts until the band's end.
func (w *walker[T]) startCodes() {
	if c := w.call; c.route.Coding.Pays() {
		_, piece := tallAndWide(c.route.Axis, c.route.Rows, c.route.Cols)
		w.coding = walkerCoding[T]{
			queries: c.coding.frame.Queries(&c.request.X, w.sieve.band, c.coding.measure, c.Toward(), w.arena),
			backoff: backoff{skip: dense.CeilDiv(c.route.Coding.Lead, piece)},
		}
	}
}

// nextY returns the piece of Y that follows a region's.
func (w *walker[T]) nextY(r *region) dense.Places {
	_, y := tallAndWide(r.axis, w.nextTall, w.nextWide)
	return y
}

// codeY readies the codes of a region's piece of Y, and reports whether it is to go through them.
func (w *walker[T]) codeY(r *region) bool {
	c, own := w.call, &w.coding
	if own.active {
		own.backoff.record(own.spare >= 0)
	}
	if own.active, own.spare = c.route.Coding.Pays() && own.backoff.due(), 0; !own.active {
		return false
	}
	if frame := &c.coding.frame; c.coding.kept.Data != nil {
		own.panels = c.coding.kept.From(r.y().Start/asm.CodePanel, 0)
	} else {
		own.panels = frame.Panels(scratch.Take[float32](w.arena, frame.Size(r.y().Len())))
		frame.Code(own.panels, &c.request.Y, *r.y(), w.nextY(r), w.arena)
	}
	return true
}

// siftCodes passes on the pairs of a region that its codes do not rule out. Like [walker.sift], it gives up if they are too many.
func (w *walker[T]) siftCodes(r *region, cutoffs []T) (done bool, err error) {
	defer w.arena.Release(w.arena.Mark())
	own, plan := &w.coding, &w.call.route.Coding
	hits := Hits(own.queries.Sift(r.lines(), cutoffs, own.panels, r.y().Len(), w.codesAhead(r), w.arena))
	entries, count := float64(r.tall.Len()*r.wide.Len()), float64(hits.count())
	if own.spare += plan.Affordable*entries - count; count > plan.Crowded*entries {
		return false, nil
	}
	if err = w.stageSurvivors(bounded); err != nil {
		return true, err
	}
	lines, y := r.lines(), r.y()
	for line, col := range hits.Entries {
		if col >= y.Len() {
			continue // codes come in whole groups
		}
		if err := w.addSurvivor(lines.Start+line, y.At(col), 0); err != nil {
			return true, err
		}
	}
	// No line looks at its cutoff again before the next piece, so the survivors can wait for company.
	if lines.End == w.sieve.band.Len() && len(w.sieve.Y) >= asm.ShapeOf[T]().Lanes {
		err = w.flushSurvivors()
	}
	return true, err
}

// codesAhead returns a region's share of the next piece's codes, if they are kept.
func (w *walker[T]) codesAhead(r *region) []float32 {
	coding, next := &w.call.coding, w.nextY(r)
	if coding.kept.Data == nil {
		return nil
	}
	memory := coding.kept.From(next.Start/asm.CodePanel, 0).Data[:coding.frame.Size(next.Len())]
	share, lines := len(memory)/w.sieve.band.Len(), r.lines()
	return memory[lines.Start*share : lines.End*share]
}
