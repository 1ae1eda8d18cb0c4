// Package pairs is the block driver. Every job on the pairs of two sets of
// points is one pipeline, over blocks that stay in the cache:
//
//	pack → tile → map → sink
//
// One set is the wide side, which is packed into panels and lies along the
// registers' lanes. The other is the tall side, whose numbers are broadcast. A
// plan picks the sides and the sizes, a sweep walks a task's blocks and
// computes them, and a sink stores or reduces them. Any kernel works with any sink.
package pairs

import (
	"errors"
	"fmt"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/check"
	"github.com/simdkern/simdkern/internal/formula"
)

// Pairs describes the matrix of a formula over two sets of points. Its
// computing methods assume that Valid has passed and that outputs fit.
type Pairs[T asm.Float] struct {
	Formula formula.Formula
	X, Y    Points[T]

	Gram        bool // Y is X
	Upper       bool // Store writes only the upper triangle
	OffDiagonal bool // the other sinks skip the diagonal
}

// Valid returns an error unless the pairs can be computed.
func (p *Pairs[T]) Valid() error {
	switch {
	case !p.Formula.Defined():
		return errors.New("the Kernel is the zero value")
	case p.Upper && !p.Gram:
		return errors.New("only a Gram matrix has an Upper triangle")
	case p.OffDiagonal && !p.Gram:
		return errors.New("only a Gram matrix has an OffDiagonal part")
	}
	if err := p.X.Valid("x"); err != nil {
		return err
	}
	if !p.Gram {
		if err := p.Y.Valid("y"); err != nil {
			return err
		}
	}
	switch {
	case p.X.shapeless() && p.Y.shapeless():
		return nil
	case p.X.P != p.Y.P && !p.X.shapeless() && !p.Y.shapeless():
		return fmt.Errorf("x is %d×%d and y is %d×%d, as points by features: the features differ", p.X.N, p.X.P, p.Y.N, p.Y.P)
	}
	features := max(p.X.P, p.Y.P)
	for i := range p.Formula.Measures() {
		m := p.Formula.Measure(i)
		if m.Scales != nil && len(m.Scales) != features {
			return fmt.Errorf("the kernel has %d length scales, but the points have %d features", len(m.Scales), features)
		}
		if m.Base == formula.Chord && !p.empty() {
			if err := check.Copy(max(p.X.N, p.Y.N), features, 2*asm.SizeOf[T]()); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *Pairs[T]) empty() bool { return p.X.N == 0 || p.Y.N == 0 }

// Apart returns an error if an output overlaps the points.
func (p *Pairs[T]) Apart(name string, out check.Region) error {
	switch {
	case p.X.overlaps(out):
		return fmt.Errorf("%s overlaps x", name)
	case !p.Gram && p.Y.overlaps(out):
		return fmt.Errorf("%s overlaps y", name)
	}
	return nil
}

// IndexApart returns an error if an output overlaps an index that selects points.
func (p *Pairs[T]) IndexApart(name string, out check.Region) error {
	if p.X.indexOverlaps(out) || p.Y.indexOverlaps(out) {
		return fmt.Errorf("%s overlaps the index of a Select", name)
	}
	return nil
}

// Candidates returns how many entries a reduction sees in each row.
func (p *Pairs[T]) Candidates() int {
	if p.OffDiagonal {
		return max(p.Y.N-1, 0)
	}
	return p.Y.N
}
