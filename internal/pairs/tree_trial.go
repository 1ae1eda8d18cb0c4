package pairs

import (
	"errors"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/tune"
)

// A plan cannot foresee where a sink's cutoffs will settle: queries may lie far
// out, weights be sparse, distances tie. So a climb that has come a long way tests
// a sample of the leaves, and the call starts again without the tree if too many pass.
// A call with few queries asks that of each stripe. A larger one tries a few
// stripes beforehand, and then stands by its choice. Neither depends on the workers.

var (
	errCrowded = errors.New("the boxes rule out too little")
	errRoomy   = errors.New("the boxes rule out enough")
)

// A trial says what a climb does once it has come a long way.
type trial int

const (
	untried   trial = iota // it goes on
	inEarnest              // it stops if it is crowded
	rehearsal              // it stops, and says which it is
)

// PlanAndRun calls a function that plans the call and runs it. If a tree turns out not to pay, it does so again without.
func (c *Call[T]) PlanAndRun(planAndRun func() error) error {
	err := planAndRun()
	if !errors.Is(err, errCrowded) {
		return err
	}
	c.boxes, c.cols, c.shuffled = boxing[T]{refused: true}, dense.Run(dense.Upto(c.request.Y.N)), false
	c.failed.Store(false)
	return planAndRun()
}

// tryTree readies the trial of a call's first tree, and returns errCrowded if a rehearsal fails.
func (j job[T, S, P]) tryTree() error {
	const stripes = 4
	c, b := j.call, &j.call.boxes
	if b.trial = untried; b.tried || c.needs.Search.Sign != 0 && c.needs.Search.Keeps == 0 {
		return nil // cutoffs that never move were known to the plan
	}
	n, width := c.rows.Len(), c.route.Cols
	b.tried, b.longWay = true, tune.Active.Tree.LongWay(n, len(b.tree.Order))
	if n <= stripes*width {
		b.trial = inEarnest
		return nil
	}
	w, own := newWalker(c), scratch.Reuse[T, sinks[T, S]](j.recycler)
	defer w.free()
	defer j.release(own)
	own.started, b.trial = scratch.Resized(own.started, 1), rehearsal
	crowded := 0
	for draw := range stripes {
		w.arena.Release(0)
		lines := dense.Upto(n).Piece(dense.Drawn(draw+1, n/width)*width, width)
		own.band = Band[T]{c, w.arena, c.rows.Part(lines), lines.Shift(c.firstLine)}
		j.start(&own.started[0], &own.band)
		if errors.Is(w.walk(own.band.X, c.cols, &own.started[0].intake), errCrowded) {
			crowded++
		}
	}
	if b.trial = untried; 2*crowded > stripes {
		return errCrowded
	}
	return nil
}

// judge ends a climb that is on trial, if its verdict says so.
func (w *walker[T]) judge(r *region) error {
	c, t, tree := w.call, &w.climb, w.call.boxes.tree
	const draws = 64
	t.test.Nodes, t.judged = scratch.Take[int](w.arena, draws), true
	for draw := range draws {
		t.test.Nodes[draw] = tree.Leaves + dense.Drawn(draw, tree.Leaves)
	}
	w.refreshCutoffs(r)
	switch share := float64(asm.Reach(&t.test)) / draws; {
	case share*c.boxes.penalty > 1:
		return errCrowded
	case c.boxes.trial == rehearsal:
		return errRoomy
	}
	return nil
}
