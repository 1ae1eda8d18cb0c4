package pairs

import (
	"cmp"
	"math"
	"slices"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/tune"
)

// A sieve gathers a band's survivors, so that they are measured and mapped in batches.
type sieve[T asm.Float] struct {
	Survivors[T]
	x       []int // the survivors' points of X
	stage   stage
	band    dense.Places
	backoff backoff
	warm    bool // the sink has been given some survivors
}

const batchSize = 256

func (w *walker[T]) startSieve(band dense.Places) {
	ints := scratch.Take[int](w.arena, 3*batchSize)
	w.sieve = sieve[T]{x: ints[2*batchSize:][:0], band: band}
	w.sieve.Survivors = Survivors[T]{ints[:0:batchSize], ints[batchSize:][:0:batchSize], scratch.Take[T](w.arena, batchSize)[:0]}
}

// A sifting compares the first slot, times a sign, with some of the sink's cutoffs.
type sifting[T asm.Float] struct {
	stage   stage
	sign    T
	cutoffs []T
	slack   slack[T]
}

// sift passes on the survivors of a region. It gives up, and reports false, if
// the next filter would cost less than taking so many further one by one.
func (w *walker[T]) sift(r *region, s sifting[T]) (done bool, err error) {
	if w.call.Stopped() {
		return true, nil // a measure may have left off
	}
	defer w.arena.Release(w.arena.Mark())
	search, lines, entries := &w.call.needs.Search, r.lines().Len(), r.tall.Len()*r.wide.Len()
	keeps := search.Keeps
	if keeps > 0 && w.call.mask.touches(r) {
		keeps++ // the best entry may be hidden
	}
	canSeed := keeps > 0 && entries >= 3*keeps*lines && (s.stage == final || search.Filter == OnMeasures)
	room := roomForHits[T](r.tall.Len(), r.wide.Len(), w.arena)
	var hits Hits
	var seeds []T
	if w.sieve.warm || !canSeed {
		hits = w.listHits(r, &s, w.cutoffsFor(r, &s), room)
	}
	few := entries / tune.Active.Search.FewSurvivors
	if canSeed && (!w.sieve.warm || hits.count() > 3*keeps*lines) {
		// The likeliest entries go first, and tighten the cutoffs for the rest.
		seeds, few = w.seeds(r, &s, keeps), few+4*keeps*lines
		hits = w.listHits(r, &s, seeds, room)
	}
	crowded := s.stage != final && hits.count() > few
	if !crowded {
		done, err = true, w.gather(r, &s, hits, nil)
	}
	if done && seeds != nil && err == nil {
		err = w.flushSurvivors()
		hits = w.listHits(r, &s, w.cutoffsFor(r, &s), room)
		crowded, err = hits.count() > few, cmp.Or(err, w.gather(r, &s, hits, seeds))
	}
	if s.stage == bounded {
		w.sieve.backoff.record(!crowded && w.call.boundPaid(hits.count(), entries))
	}
	// Survivors wait for a register's worth of company, unless they cost nothing more.
	if err == nil && (s.stage == final || len(w.sieve.Y) >= asm.ShapeOf[T]().Lanes) {
		err = w.flushSurvivors()
	}
	return done, err
}

// cutoffsFor returns those of a region's lines, raised by the slack.
func (w *walker[T]) cutoffsFor(r *region, s *sifting[T]) []T {
	lines := r.lines()
	cutoffs := s.cutoffs[lines.Start:lines.End]
	if s.slack == (slack[T]{}) {
		return cutoffs
	}
	raised := scratch.Take[T](w.arena, len(cutoffs))
	for i, cutoff := range cutoffs {
		raised[i] = cutoff + (max(cutoff, -cutoff)*s.slack.relative + s.slack.absolute)
	}
	return raised
}

func (w *walker[T]) listHits(r *region, s *sifting[T], cutoffs []T, room Hits) Hits {
	first, worsts, lasts := T(math.Inf(-1)), cutoffs, cutoffs
	if own, line := &w.intake.Cutoffs, r.lines().Start; s.stage == final && own.Worsts != nil {
		first, worsts, lasts = T(r.y().At(0)), own.Worsts[line:], own.Lasts[line:]
		if w.call.shuffled {
			first = T(slices.Min(r.y().Spell(nil)))
		}
	}
	return room[:asm.Sift(r.axis, w.slots[0], r.tall.Len(), r.wide.Len(), s.sign, first, cutoffs, worsts, lasts, room)]
}

// seeds returns for each line a score that about its best k entries reach, and that is within its cutoff.
// The entries are dealt out to groups in turn, and the seed is the k-th best of the groups' bests.
func (w *walker[T]) seeds(r *region, s *sifting[T], k int) []T {
	block, m, n := w.slots[0], r.tall.Len(), r.wide.Len()
	seeds := scratch.Take[T](w.arena, r.lines().Len())
	if r.axis == asm.Columns {
		bests := scratch.Matrix[T](w.arena, k, n)
		for group := range k {
			dealt := asm.Strided[T]{Data: block.From(group, 0).Data, Stride: k * block.Stride}
			asm.Least(asm.Columns, dealt, dense.CeilDiv(m-group, k), n, s.sign, bests.Row(group, n))
		}
		asm.Least(asm.Columns, bests, k, n, -s.sign, seeds)
		asm.Scale(s.sign, seeds, seeds)
	} else {
		bests := scratch.Take[T](w.arena, min(dense.RoundUp(k+k/2, asm.ShapeOf[T]().Lanes), n))
		for i := range seeds {
			asm.Least(asm.Columns, asm.Strided[T]{Data: block.Row(i, n), Stride: len(bests)}, n/len(bests), len(bests), s.sign, bests)
			asm.Scale(s.sign, bests, bests)
			slices.Sort(bests)
			seeds[i] = bests[k-1]
		}
	}
	for i, cutoff := range w.cutoffsFor(r, s) {
		if !(seeds[i] < cutoff) {
			seeds[i] = cutoff
		}
	}
	return seeds
}

// gather adds some hits to the survivors, but for those that some seeds have let through already.
func (w *walker[T]) gather(r *region, s *sifting[T], hits Hits, seeds []T) error {
	if len(hits) == 0 {
		return nil
	}
	if err := w.stageSurvivors(s.stage); err != nil {
		return err
	}
	block, first, y := w.slots[0], r.lines().Start, r.y()
	for row, col := range hits.Entries {
		line, at := tallAndWide(r.axis, row, col)
		if score := s.sign * *block.At(row, col); seeds == nil || score > seeds[line] {
			if err := w.addSurvivor(first+line, y.At(at), score); err != nil {
				return err
			}
		}
	}
	return nil
}

// stageSurvivors readies the sieve for survivors that have come so far.
func (w *walker[T]) stageSurvivors(s stage) (err error) {
	if w.sieve.stage != s {
		err = w.flushSurvivors()
		w.sieve.stage = s
	}
	return err
}

// addSurvivor adds the pair of a line and point j of Y, unless the mask hides it.
func (w *walker[T]) addSurvivor(line, j int, score T) error {
	v := &w.sieve
	i := v.band.At(line)
	if w.call.mask.hides(i, j) {
		return nil
	}
	v.Lines, v.x, v.Y, v.Scores = append(v.Lines, line), append(v.x, i), append(v.Y, j), append(v.Scores, score)
	if len(v.Y) < batchSize {
		return nil
	}
	return cmp.Or(w.flushSurvivors(), w.call.ctx.Err())
}

// flushSurvivors takes the survivors through their remaining stages, and gives them to the sink.
func (w *walker[T]) flushSurvivors() (err error) {
	c, v := w.call, &w.sieve
	if len(v.Y) == 0 {
		return nil
	}
	switch v.stage {
	case bounded:
		w.measureInLanes(&c.measures[0], v.Scores, dense.Listed(&v.x), dense.Listed(&v.Y))
	case measured:
		asm.Scale(T(c.Toward()), v.Scores, v.Scores)
	}
	if v.stage != final {
		if c.needs.Search.Filter == BeforeMap {
			c.Map(v.Scores, func(entry int) (i, j int) { return v.x[entry], v.Y[entry] }, w.arena)
		}
		asm.Scale(T(c.scoreSign()), v.Scores, v.Scores)
	}
	if !c.Stopped() {
		err = w.intake.Survivors.Admit(&v.Survivors)
	}
	v.Lines, v.x, v.Y, v.Scores, v.warm = v.Lines[:0], v.x[:0], v.Y[:0], v.Scores[:0], true
	return err
}
