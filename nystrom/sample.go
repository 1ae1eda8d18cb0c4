package nystrom

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/simdkern/simdkern/internal/check"
	"github.com/simdkern/simdkern/kern"
)

// Options choose the landmarks. The zero value draws a uniform sample, the same one each time.
type Options struct {
	// Sample lists the points of x that are the landmarks; they may repeat. When
	// it is nil, the other options draw Size points without replacement.
	Sample []int
	// Size is at most the number of points. 0 means 15% of them, at least 1 and at most 1,000.
	Size    int
	Sampler Sampler
	Seed    uint64
}

// A Sampler is a way to draw the landmarks.
type Sampler int

const (
	// Uniform gives each point the same chance, and costs nothing.
	Uniform Sampler = iota

	// PivotedCholesky is randomly pivoted Cholesky: a point's chance is in
	// proportion to what the earlier landmarks leave unexplained of k(x, x). It
	// finds the outliers and small clusters that Uniform misses, for about the
	// time and memory of the features of x, in float64 where float32 is too
	// coarse. It is meant for Mercer kernels. Once nothing is left to explain,
	// the rest of the sample is uniform.
	PivotedCholesky
)

const (
	defaultPercent = 15
	defaultLimit   = 1000
)

// choose returns the places in x of the landmarks.
func choose[T kern.Float](ctx context.Context, k kern.Kernel, x kern.Matrix[T], o Options) ([]int, error) {
	n := x.Rows
	if err := o.valid(n); err != nil {
		return nil, err
	}
	if o.Sample != nil {
		return slices.Clone(o.Sample), nil
	}
	size := o.Size
	if size == 0 && n > 0 {
		size = min(max(min(n, 100*defaultLimit)*defaultPercent/100, 1), defaultLimit)
	}
	if err := check.Allocation(size, size, 8); err != nil { // the landmarks' Gram matrix, before any work on them
		return nil, err
	}
	source, sample := rand.NewPCG(o.Seed, 0), make([]int, 0, size)
	if o.Sampler == PivotedCholesky {
		pivots, err := drawPivots(ctx, k, x, size, source)
		if err != nil {
			return nil, err
		}
		sample = append(sample, pivots...)
	}
	return fillUniformly(sample, size, n, rand.New(source)), nil
}

func (o Options) valid(n int) error {
	if at := slices.IndexFunc(o.Sample, func(i int) bool { return i < 0 || i >= n }); at >= 0 {
		return fmt.Errorf("Options.Sample[%d] is %d, but x has %d points", at, o.Sample[at], n)
	}
	switch {
	case o.Sampler != Uniform && o.Sampler != PivotedCholesky:
		return fmt.Errorf("Options.Sampler is %d; it must be Uniform or PivotedCholesky", o.Sampler)
	case o.Size < 0 || o.Size > n && o.Sample == nil:
		return fmt.Errorf("Options.Size is %d; it must be from 0 to the %d points of x", o.Size, n)
	}
	return nil
}

// fillUniformly extends a sample to the given size with numbers below n that it
// does not have yet. At worst, when size is n, that takes about n·log n draws.
func fillUniformly(sample []int, size, n int, random *rand.Rand) []int {
	taken := make(map[int]bool, size)
	for _, i := range sample {
		taken[i] = true
	}
	for len(sample) < size {
		if i := random.IntN(n); !taken[i] {
			taken[i], sample = true, append(sample, i)
		}
	}
	return sample
}
