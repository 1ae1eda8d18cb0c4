package linalg

import (
	"context"

	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/pool"
	"github.com/simdkern/simdkern/internal/tune"
)

// A Blocked factorization works through the lines of a matrix, which are its rows or its columns.
type Blocked interface {
	// Factor factors a block of lines that all earlier blocks have updated.
	Factor(block dense.Span) error
	// Update applies a factored block to some later lines.
	Update(block, lines dense.Span) error
}

// InBlocks factors the first lines of a matrix, as many as there are steps, and
// updates them all. Each line has the given length. Factoring a block is mostly
// one worker's job, so it goes on while the others still apply the block before it.
func InBlocks[F Blocked](ctx context.Context, f F, steps, lines, length, size int) error {
	block := dense.Upto(min(size, steps))
	err := f.Factor(block)
	for err == nil && block.End < steps {
		last, next := block, dense.Upto(steps).Piece(block.End, size)
		cycles := float64(lines-next.End) * float64(length-last.End) * float64(size) / 16
		err = Beside(ctx, cycles, func() error {
			if next.End == lines {
				return nil
			}
			return f.Update(last, dense.Span{Start: next.End, End: lines})
		}, func() error {
			if err := f.Update(last, next); err != nil {
				return err
			}
			return f.Factor(next)
		})
		block = next
	}
	if err == nil && steps < lines {
		return f.Update(block, dense.Span{Start: steps, End: lines})
	}
	return err
}

// Beside does two jobs, at once if so many cycles are worth it. The caller takes the first,
// which had best be the one that can be shared: a helper that is done with the other joins it.
func Beside(ctx context.Context, cycles float64, first, second func() error) error {
	return pool.Run(ctx, pool.WorkersFor(cycles), 2, pair{first, second})
}

type pair [2]func() error

func (p pair) Do(task int) error { return p[task]() }

// ByHalves factors a block by halving it until at most so many lines are left, which go to f.Factor.
func ByHalves[F Blocked](f F, block dense.Span, leaf int) error {
	if block.Len() <= leaf {
		return f.Factor(block)
	}
	first := block.Piece(block.Start, dense.RoundUp(block.Len()/2, leaf))
	second := dense.Span{Start: first.End, End: block.End}
	if err := ByHalves(f, first, leaf); err != nil {
		return err
	}
	if err := f.Update(first, second); err != nil {
		return err
	}
	return ByHalves(f, second, leaf)
}

// Each calls do with the numbers below n, on as many workers as so many cycles in all are worth.
func Each(ctx context.Context, cycles float64, n int, do func(i int)) error {
	size := max(1, int(min(float64(n), float64(n)*tune.Active.Grain/2/cycles)))
	return pool.Run(ctx, pool.WorkersFor(cycles), dense.CeilDiv(n, size), runs{n, size, do})
}

// runs is a job whose tasks are runs of numbers.
type runs struct {
	n, size int
	do      func(i int)
}

func (r runs) Do(task int) error {
	for i := task * r.size; i < min((task+1)*r.size, r.n); i++ {
		r.do(i)
	}
	return nil
}
