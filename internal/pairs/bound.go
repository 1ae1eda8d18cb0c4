package pairs

import (
	"math"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/formula"
	"github.com/simdkern/simdkern/internal/precision"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/tune"
)

// The bound stage of a search. A region goes through up to four filters, each
// dearer and sharper than the one before:
//
//  1. the points' codes, whose survivors are measured;
//  2. a cheap bound on the measure, whose survivors are measured again;
//  3. the measure, whose survivors are mapped;
//  4. the value.
//
// It stops at the first that leaves few enough survivors. A filter only ever
// rules out what the sink's cutoffs rule out, so which ones ran never shows in a result.

// A stage is how far a survivor has come.
type stage int

const (
	bounded  stage = iota // it has yet to be measured
	measured              // it has yet to be mapped
	final
)

// search gives the sink the survivors of a region.
func (w *walker[T]) search(r *region) error {
	c, values := w.call, w.slots[0]
	filter, cutoffs := c.needs.Search.Filter, &w.intake.Cutoffs
	onMeasure := cutoffs.Scores
	if filter == BeforeMap {
		onMeasure = cutoffs.Thresholds
	}
	if r.axis == asm.Columns {
		w.codeY(r)
	}
	if w.coding.active {
		if done, err := w.siftCodes(r, onMeasure); done || err != nil {
			return err
		}
	}
	// A coded stripe lacks the norms for an expansion.
	if (c.route.Bound == ScanBound || c.route.Bound == ExpansionBound && !w.coding.active) && w.sieve.backoff.due() {
		slack := w.bound(r, values)
		if done, err := w.sift(r, sifting[T]{bounded, T(c.Toward()), onMeasure, slack}); done || err != nil {
			return err
		}
	}
	if filter == OnValues {
		w.entries(r, values, false)
	} else {
		w.measure(0, r, values, false)
	}
	if filter == BeforeMap {
		if done, err := w.sift(r, sifting[T]{stage: measured, sign: T(c.Toward()), cutoffs: onMeasure}); done || err != nil {
			return err
		}
		w.apply(r, values, false)
	}
	_, err := w.sift(r, sifting[T]{stage: final, sign: T(c.scoreSign()), cutoffs: cutoffs.Scores})
	return err
}

// A backoff skips a bound that has failed, for twice as many regions each time.
type backoff struct{ skip, next int }

func (b *backoff) due() bool {
	b.skip--
	return b.skip < 0
}

func (b *backoff) record(paid bool) {
	if b.skip, b.next = b.next, 2*b.next+1; paid {
		*b = backoff{}
	}
}

// boundPaid reports whether a bound has saved more on some entries than its survivors cost. A scan's
// saving outweighs any survivors that are not crowded, but an expansion's is small.
func (c *Call[T]) boundPaid(survivors, entries int) bool {
	t, lines := &tune.Active, float64(c.measures[0].x.features*asm.SizeOf[T]())/64
	return c.route.Bound != ExpansionBound || float64(survivors)*t.Search.Remeasuring(lines) <= float64(entries)*lines*t.Pairs.ExpandSaving
}

// A slack is how far a bound may err against a pair, and so by how much its cutoffs are raised.
type slack[T asm.Float] struct{ relative, absolute T }

// bound fills dst with scores of the measure that, but for the slack, are no worse than the true ones.
func (w *walker[T]) bound(r *region, dst asm.Strided[T]) slack[T] {
	defer w.arena.Release(w.arena.Mark())
	m, limits := &w.call.measures[0], precision.Of[T]()
	tall, wide := w.sides(0, r)
	// Each sum is within its roundings of the true one, relative to the sum of its terms' sizes.
	p := m.x.features
	apart := T((precision.Roundings[T](p, 1) + precision.Roundings[T](p, asm.ShapeOf[T]().Lanes)) * limits.Roundoff())
	underflow := T(float64(p) * limits.SmallestNormal)
	switch {
	case w.call.route.Bound == ExpansionBound:
		w.expand(m, tall, w.expansionOf(m, tall).addends, wide, dst, false)
	case m.Base == formula.Dot:
		w.boundProducts(tall, wide.group, dst, apart, underflow)
		return slack[T]{absolute: underflow}
	case m.Base == formula.Cosine:
		// The product's error is a share of the norms, and each of the two norms has half of its square's.
		w.scan(m, tall, wide.group, dst)
		return slack[T]{absolute: 3 * apart}
	default:
		w.scan(m, tall, wide.group, dst)
	}
	return slack[T]{apart, underflow}
}

// boundProducts scans products, and moves each in its pair's favour by a share of ‖x‖‖y‖, which bounds its terms' sizes.
// If a sum overflows, so does one of the squared norms, and the bound rules nothing out.
func (w *walker[T]) boundProducts(tall, wide group[T], dst asm.Strided[T], share, underflow T) {
	n := wide.len()
	own, sums := scratch.Matrix[T](w.arena, 2, 1), scratch.Matrix[T](w.arena, 2, n)
	for i := range tall.len() {
		query, norms := tall.point(i), sums.From(1, 0)
		w.scanSums(own, 2, query, query, asm.Product, nil)
		w.scanSums(sums, 2, query, wide, asm.Product, nil)
		asm.Affine(norms, norms, 1, n, 1, underflow, false)
		asm.Sqrt(norms, norms, 1, n, false)
		copy(dst.Row(i, n), sums.Data)
		asm.Axpy(-T(w.call.Toward())*share*T(math.Sqrt(float64(own.Data[0]+underflow))), norms.Row(0, n), dst.Row(i, n))
	}
}
