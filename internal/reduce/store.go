// Package reduce holds the sinks of the block driver: all that can be made of
// the matrix of a formula. Each function takes a valid request and outputs that fit.
package reduce

import (
	"context"
	"slices"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/formula"
	"github.com/simdkern/simdkern/internal/pairs"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/tune"
)

// Store writes the matrix, or its upper triangle.
func Store[T asm.Float](ctx context.Context, r *pairs.Request[T], dst asm.Strided[T]) error {
	if r.X.N == 0 || r.Y.N == 0 {
		return ctx.Err()
	}
	c, t := pairs.Begin(ctx, r), &tune.Active.Pairs
	defer c.End()
	// A user's function may not be symmetric to the bit, so it is always mirrored.
	calls := slices.ContainsFunc(c.Program().Measures, func(m formula.Measure) bool { return m.Base == formula.Custom })
	sink := store[T]{dst: dst, stream: worthStreaming(c, dst)}
	sink.mirror = c.Symmetric() && !r.Upper && (calls || c.Cycles() >= t.MirrorCycles && r.X.N > 2*t.MirrorRows)
	c.Aim(pairs.Target[T]{Strided: dst, Stream: sink.stream})
	c.Plan(storeNeeds(r.Upper || sink.mirror))
	return pairs.Run(c, sink, &stores)
}

func storeNeeds(triangle bool) pairs.Needs {
	need := pairs.Needs{Cycles: tune.Active.Cycles.Store, Triangle: triangle}
	if triangle {
		need.Rows = tune.Active.Pairs.MirrorRows
	}
	return need
}

func worthStreaming[T asm.Float](c *pairs.Call[T], dst asm.Strided[T]) bool {
	t, size := &tune.Active.Pairs, asm.SizeOf[T]()
	switch n, k := c.Dims(); {
	case float64(n)*float64(k) < float64(t.StreamBytes/size):
		return false
	case k*size < t.ShortRowBytes && dst.Stride != k:
		return false // only whole cache lines gain from it
	}
	// The tile cannot stream rows that are not aligned or not finished, and with enough work it has time to fetch them.
	return !c.Program().Bare() || asm.Aligned(dst) && c.InOnePass() || c.Cycles() < t.HiddenCycles
}

var stores scratch.Recycler

type store[T asm.Float] struct {
	stateless[T, store[T]]
	dst            asm.Strided[T]
	stream, mirror bool
}

// stateless gives a sink that keeps nothing the two methods that it has no use for.
type stateless[T asm.Float, S any] struct{}

func (stateless[T, S]) Merge(*S)                    {}
func (stateless[T, S]) Finish(*pairs.Band[T]) error { return nil }

func (s *store[T]) Start(*pairs.Band[T]) pairs.Intake[T] { return pairs.Intake[T]{Blocks: s} }

func (s *store[T]) Take(b *pairs.Block[T]) error {
	if !b.Stored {
		put(s.dst.From(b.X.Start, b.Y.Start), b, b.Axis, s.stream)
	}
	if s.mirror {
		put(s.dst.From(b.Y.Start, b.X.Start), b, b.Axis.Other(), s.stream)
	}
	return nil
}

// Diag sets dst[i] to the value for point i of X and point i of Y.
func Diag[T asm.Float](ctx context.Context, r *pairs.Request[T], dst []T) error {
	c := pairs.Begin(ctx, r)
	defer c.End()
	return c.Diag(dst)
}
