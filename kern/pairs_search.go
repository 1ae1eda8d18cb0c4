package kern

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/bits"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/check"
	"github.com/simdkern/simdkern/internal/reduce"
	"github.com/simdkern/simdkern/internal/scratch"
)

// Neighbors holds K entries of each row, best first. Row i is [i*K, (i+1)*K) of both slices.
type Neighbors[T Float] struct {
	K     int
	Index []int
	Value []T
}

// Row returns the columns and values of row i.
func (n Neighbors[T]) Row(i int) (index []int, value []T) {
	if entries := min(len(n.Index), len(n.Value)); i < 0 || n.K < 0 || n.K > 0 && i >= entries/n.K {
		panic(fmt.Errorf("kern.Neighbors.Row: there is no row %d among %d entries with K = %d", i, entries, n.K))
	}
	start, end := i*n.K, (i+1)*n.K
	return n.Index[start:end:end], n.Value[start:end:end]
}

// Matches holds any number of entries of each row, in column order. Row i is
// [Start[i], Start[i+1]) of Index and Value.
type Matches[T Float] struct {
	Start, Index []int
	Value        []T
}

// Row returns the columns and values of row i.
func (m Matches[T]) Row(i int) (index []int, value []T) {
	if rows := max(len(m.Start)-1, 0); i < 0 || i >= rows {
		panic(fmt.Errorf("kern.Matches.Row: there is no row %d among %d", i, rows))
	}
	start, end := m.Start[i], m.Start[i+1]
	if entries := min(len(m.Index), len(m.Value)); start < 0 || end < start || end > entries {
		panic(fmt.Errorf("kern.Matches.Row: row %d is [%d, %d) of only %d entries", i, start, end, entries))
	}
	return m.Index[start:end:end], m.Value[start:end:end]
}

// The signs that make the wanted entries the least.
const (
	lowFirst  = 1
	highFirst = -1
)

// Smallest returns the k smallest entries of each row, in order: with a
// distance, the nearest neighbours. Ties go to the lowest column and NaN ranks
// last. k is cut to the entries that every row has.
func (p Pairs[T]) Smallest(k int) (best Neighbors[T]) {
	must(p.rank(context.Background(), "kern.Pairs.Smallest", &best, k, lowFirst))
	return best
}

// Largest is Smallest for the largest entries: with a similarity, the nearest neighbours.
func (p Pairs[T]) Largest(k int) (best Neighbors[T]) {
	must(p.rank(context.Background(), "kern.Pairs.Largest", &best, k, highFirst))
	return best
}

// SmallestInto is Smallest into dst, which it resizes, reusing its storage.
func (p Pairs[T]) SmallestInto(ctx context.Context, dst *Neighbors[T], k int) error {
	return p.rank(ctx, "kern.Pairs.SmallestInto", dst, k, lowFirst)
}

// LargestInto is Largest into dst, which it resizes, reusing its storage.
func (p Pairs[T]) LargestInto(ctx context.Context, dst *Neighbors[T], k int) error {
	return p.rank(ctx, "kern.Pairs.LargestInto", dst, k, highFirst)
}

// AtMost returns the entries of each row that are at most bound: with a
// distance, the neighbours within a radius. A NaN entry never matches.
func (p Pairs[T]) AtMost(bound T) (found Matches[T]) {
	must(p.match(context.Background(), "kern.Pairs.AtMost", &found, bound, lowFirst))
	return found
}

// AtLeast is AtMost for the entries that are at least bound.
func (p Pairs[T]) AtLeast(bound T) (found Matches[T]) {
	must(p.match(context.Background(), "kern.Pairs.AtLeast", &found, bound, highFirst))
	return found
}

// AtMostInto is AtMost into dst, which it resizes, reusing its storage.
func (p Pairs[T]) AtMostInto(ctx context.Context, dst *Matches[T], bound T) error {
	return p.match(ctx, "kern.Pairs.AtMostInto", dst, bound, lowFirst)
}

// AtLeastInto is AtLeast into dst, which it resizes, reusing its storage.
func (p Pairs[T]) AtLeastInto(ctx context.Context, dst *Matches[T], bound T) error {
	return p.match(ctx, "kern.Pairs.AtLeastInto", dst, bound, highFirst)
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

var errNilDst = errors.New("dst is nil")

const intBytes = bits.UintSize / 8

func (p *Pairs[T]) rank(ctx context.Context, function string, dst *Neighbors[T], k, sign int) error {
	err := p.request().Valid(ctx)
	if err == nil {
		k = p.request().Candidates(k)
		err = p.validRank(ctx, dst, k)
	}
	if err != nil {
		return check.In(function, err)
	}
	size := p.request().X.N * k
	*dst = Neighbors[T]{k, scratch.Resize(dst.Index, size), scratch.Resize(dst.Value, size)}
	return reduce.Rank(ctx, p.request(), dst.Index, dst.Value, k, sign)
}

func (p *Pairs[T]) validRank(ctx context.Context, dst *Neighbors[T], k int) error {
	switch {
	case dst == nil:
		return errNilDst
	case k < 0:
		return fmt.Errorf("k is %d", k)
	}
	n := p.request().X.N
	if room := min(cap(dst.Index), cap(dst.Value)); k > 0 && room/k < n {
		if err := check.Allocation(n, k, intBytes+asm.SizeOf[T]()); err != nil {
			return err
		}
	}
	if err := p.request().IndexApart("dst.Index", reused(dst.Index, n*k)); err != nil {
		return err
	}
	return p.request().Apart(ctx, "dst.Value", reused(dst.Value, n*k))
}

// reused returns the memory of s that a result of n elements would take.
func reused[E Float | int](s []E, n int) check.Region {
	if cap(s) < n {
		return check.Region{}
	}
	return check.Span(s[:n])
}

func (p *Pairs[T]) match(ctx context.Context, function string, dst *Matches[T], bound T, sign int) error {
	if err := p.validMatch(ctx, dst, bound); err != nil {
		return check.In(function, err)
	}
	return check.In(function, reduce.Match(ctx, p.request(), (*reduce.Matches[T])(dst), bound, sign))
}

func (p *Pairs[T]) validMatch(ctx context.Context, dst *Matches[T], bound T) error {
	switch err := p.request().Valid(ctx); {
	case err != nil:
		return err
	case dst == nil:
		return errNilDst
	case math.IsNaN(float64(bound)):
		return errors.New("the bound is NaN")
	}
	if err := check.Allocation(p.request().X.N, 1, intBytes); err != nil {
		return err
	}
	start, index := reused(dst.Start, p.request().X.N+1), reused(dst.Index, cap(dst.Index))
	return cmp.Or(
		check.Apart("dst.Start", start, "dst.Index", index),
		p.request().IndexApart("dst.Start", start),
		p.request().IndexApart("dst.Index", index),
		p.request().Apart(ctx, "dst.Value", reused(dst.Value, cap(dst.Value))),
	)
}
