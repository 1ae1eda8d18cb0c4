// Package pairs is the block driver. Every job on the pairs of two sets of
// points is one pipeline, over blocks that stay in the cache:
//
//	bound → pack → tile → map → sink
//	  ↑_________ cutoffs _________|
//
// A [Request] says what to compute, and a sink's [Needs] how it wants that. From
// those [Choose] picks a route, and [Run] walks the blocks and starts, merges and
// finishes the sink. docs/architecture.md defines the terms.
package pairs

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/check"
	"github.com/simdkern/simdkern/internal/formula"
	"github.com/simdkern/simdkern/internal/points"
)

// A Request describes the matrix of a formula over two sets of points. Nothing changes it once it is valid.
type Request[T asm.Float] struct {
	Formula formula.Formula
	X, Y    points.Set[T]

	Gram        bool // Y is X
	Upper       bool // the matrix is only its upper triangle
	OffDiagonal bool // reductions skip the diagonal

	Keeps  PerColumn[bool] // reductions see the columns that all of these keep
	Biases PerColumn[T]    // are added to each row
}

// A PerColumn is any number of slices, each with an element for each column. Only a second one allocates.
type PerColumn[E bool | asm.Float] struct {
	given   bool
	last    []E
	earlier *PerColumn[E]
}

// With returns the slices and one more.
func (p PerColumn[E]) With(next []E) PerColumn[E] {
	with := PerColumn[E]{given: true, last: next}
	if p.given {
		with.earlier = new(PerColumn[E])
		*with.earlier = p
	}
	return with
}

// Given reports whether there are any slices.
func (p *PerColumn[E]) Given() bool { return p.given }

// each returns the first error that test finds in a slice.
func (p *PerColumn[E]) each(test func(slice []E) error) (err error) {
	for ; p != nil && p.given && err == nil; p = p.earlier {
		err = test(p.last)
	}
	return err
}

// folded combines the slices element by element, in the order in which they were given. It copies only if there are several.
func (p *PerColumn[E]) folded(combine func(a, b E) E) []E {
	if p.earlier == nil {
		return p.last
	}
	all := slices.Clone(p.earlier.folded(combine))
	for j, e := range p.last {
		all[j] = combine(all[j], e)
	}
	return all
}

// A Sealed request is what kern.Pairs is made of. It shows its request to this module alone.
type Sealed[T asm.Float] struct{ request Request[T] }

// Seal hides a request.
func Seal[T asm.Float](r Request[T]) Sealed[T] { return Sealed[T]{r} }

// Request returns the request.
func (s *Sealed[T]) Request() *Request[T] { return &s.request }

// Valid settles the points, and returns an error unless the request can be computed.
func (r *Request[T]) Valid(ctx context.Context) error { return r.ValidAs(ctx, "x", "y") }

// ValidAs is Valid for a caller that has other names for the points.
func (r *Request[T]) ValidAs(ctx context.Context, x, y string) error {
	switch {
	case ctx == nil:
		return errors.New("the context is nil")
	case !r.Formula.Defined():
		return errors.New("the Kernel is the zero value")
	case r.Upper && !r.Gram:
		return errors.New("only a Gram matrix has an Upper triangle")
	case r.OffDiagonal && !r.Gram:
		return errors.New("only a Gram matrix has an OffDiagonal part")
	}
	r.X.Settle()
	r.Y.Settle()
	err := r.X.Valid(ctx, x)
	if err == nil && !r.Gram {
		err = r.Y.Valid(ctx, y)
	}
	if err == nil {
		err = r.Keeps.each(func(keep []bool) error { return check.Length("Where's keep", len(keep), r.Y.N) })
	}
	if err == nil {
		err = r.Biases.each(func(b []T) error { return check.Length("Bias's b", len(b), r.Y.N) })
	}
	switch scales, features := r.Formula.Features(), max(r.X.P, r.Y.P); {
	case err != nil || r.X.Shapeless() && r.Y.Shapeless():
		return err
	case r.X.P != r.Y.P && !r.X.Shapeless() && !r.Y.Shapeless():
		return fmt.Errorf("%s is %d×%d and %s is %d×%d, as points by features: the features differ", x, r.X.N, r.X.P, y, r.Y.N, r.Y.P)
	case scales != 0 && scales != features:
		return fmt.Errorf("the kernel has %d length scales, but the points have %d features", scales, features)
	}
	return nil
}

// Apart returns an error if an output overlaps the points or a bias.
func (r *Request[T]) Apart(ctx context.Context, name string, out check.Region) error {
	if err := r.Biases.each(func(b []T) error { return check.Apart(name, out, "Bias's b", check.Span(b)) }); err != nil {
		return err
	}
	if err := r.X.Apart(ctx, name, out, "x"); err != nil || r.Gram {
		return err
	}
	return r.Y.Apart(ctx, name, out, "y")
}

// IndexApart returns an error if an output overlaps an index that selects points.
func (r *Request[T]) IndexApart(name string, out check.Region) error {
	if r.X.IndexOverlaps(out) || r.Y.IndexOverlaps(out) {
		return fmt.Errorf("%s overlaps the index of a Select", name)
	}
	return nil
}

// Candidates returns how many entries a reduction sees in every row of a valid request, or limit if that is fewer.
func (r *Request[T]) Candidates(limit int) int {
	hidden := 0
	if r.OffDiagonal {
		hidden = 1
	}
	limit = min(limit, max(r.Y.N-hidden, 0))
	if !r.Keeps.Given() || limit <= 0 {
		return limit
	}
	return max(countKept(r.keep(), limit+hidden)-hidden, 0)
}

func (r *Request[T]) keep() []bool { return r.Keeps.folded(func(a, b bool) bool { return a && b }) }
