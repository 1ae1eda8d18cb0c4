package points

import (
	"context"
	"fmt"
	"math"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/check"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/pool"
	"github.com/simdkern/simdkern/internal/scratch"
)

// maxPoints leaves room to round a count up. Only points without features can be more.
const maxPoints = math.MaxInt / 4

// pollEvery is how many points are checked between two looks at the context.
const pollEvery = 4096

// inStretches calls test for stretches of n things, until it fails or ctx ends.
func inStretches(ctx context.Context, n int, test func(stretch dense.Span) error) error {
	for start := 0; start < n; start += pollEvery {
		if start > 0 && pool.Poll(ctx) != nil {
			return ctx.Err()
		}
		if err := test(dense.Upto(n).Piece(start, pollEvery)); err != nil {
			return err
		}
	}
	return nil
}

// Valid returns an error, which starts with name, unless every point of a settled set can be read.
func (s *Set[T]) Valid(ctx context.Context, name string) error {
	if err := s.validStorage(name); err != nil || s.index != nil {
		return err
	}
	for from := &s.selection; s.selected && from != nil; from = from.earlier {
		if err := from.valid(ctx, name); err != nil {
			return err
		}
	}
	return inStretches(ctx, s.sliceCount(), func(stretch dense.Span) error {
		for i := stretch.Start; i < stretch.End; i++ {
			if at := s.place(i); len(s.slices[at]) != s.P {
				return fmt.Errorf("%s is ragged: row %d has length %d, but row %d has %d", name, at, len(s.slices[at]), s.place(0), s.P)
			}
		}
		return nil
	})
}

func (s *Set[T]) validStorage(name string) error {
	switch {
	case s.layout == missing:
		return fmt.Errorf("%s is nil, or is not a Matrix or the result of ByCols, Slices, Select, Pack or Index", name)
	case s.N > maxPoints && s.matrix.Valid(name) == nil:
		return fmt.Errorf("%s has %d points, over the limit of %d", name, s.N, maxPoints)
	}
	return s.matrix.Valid(name)
}

func (s *selection) valid(ctx context.Context, name string) error {
	return inStretches(ctx, len(s.picks), func(stretch dense.Span) error {
		for at, i := range s.picks[stretch.Start:stretch.End] {
			if i < 0 || i >= s.from {
				return fmt.Errorf("%s selects point %d of %d, at place %d of its index", name, i, s.from, stretch.Start+at)
			}
		}
		return nil
	})
}

// checkedPlace is place for a set whose indices may be bad. It returns 0 with an error.
func (s *Set[T]) checkedPlace(i int) (int, error) {
	for from := &s.selection; s.selected && from != nil; from = from.earlier {
		if i = from.picks[i]; i < 0 || i >= from.from {
			return 0, fmt.Errorf("the index selects point %d of %d", i, from.from)
		}
	}
	return i, nil
}

// sliceCount returns how many of the points have a slice of their own.
func (s *Set[T]) sliceCount() int {
	if s.layout == inSlices {
		return s.N
	}
	return 0
}

// IndexOverlaps reports whether an output overlaps an index that selects the points.
func (s *Set[T]) IndexOverlaps(out check.Region) bool {
	for from := &s.selection; from != nil; from = from.earlier {
		if out.Overlaps(check.Span(from.picks)) {
			return true
		}
	}
	return false
}

// Apart returns an error if an output overlaps the points of a valid set.
func (s *Set[T]) Apart(ctx context.Context, outName string, out check.Region, name string) error {
	if s.layout != inSlices {
		return check.Apart(outName, out, name, s.matrix.Region())
	}
	low, high := out.Bounds()
	bytes := uintptr(s.P * asm.SizeOf[T]())
	return inStretches(ctx, s.N, func(stretch dense.Span) error {
		for i := stretch.Start; i < stretch.End; i++ {
			row := s.slices[s.place(i)]
			if start := check.Address(row); start < high && start+bytes > low && out.Overlaps(check.Span(row)) {
				return check.Apart(outName, out, name, check.Span(row))
			}
		}
		return nil
	})
}

// Finite returns an error, which names the first such point, if a valid set has a NaN or an infinity.
func (s *Set[T]) Finite(ctx context.Context, name string) error {
	first := s.FirstNotFinite(dense.Run(dense.Upto(s.N)), func() bool { return pool.Poll(ctx) != nil })
	if first < s.N {
		return fmt.Errorf("point %d of %s is not finite: it has a NaN or an infinity", first, name)
	}
	return ctx.Err()
}

// FirstNotFinite returns how many of some points come before the first that has a NaN or an infinity. It leaves off once stopped says so.
func (s *Set[T]) FirstNotFinite(at dense.Places, stopped func() bool) int {
	arena := scratch.Get()
	defer arena.Free()
	first := at.Len()
	for points, features := range s.pieces(dense.Upto(at.Len())) {
		if points.Start > first || stopped() {
			break
		}
		// The product with the origin is 0 for a finite point, and NaN for any other.
		products, origin := scratch.Take[T](arena, points.Len()), scratch.Filled[T](arena, features.Len(), 0)
		asm.Scan(asm.Product, products, origin, s.Rows(at.Part(points), features, arena), nil)
		for i, product := range products {
			if product != 0 {
				first = min(first, points.Start+i)
			}
		}
		arena.Release(0)
	}
	return first
}

// CopyPoint returns point i, in dst if that has room. It checks only what it reads.
func (s Set[T]) CopyPoint(dst []T, i int) ([]T, error) {
	if i < 0 || i >= s.N {
		return nil, fmt.Errorf("there is no point %d among %d", i, s.N)
	}
	s.Settle()
	at, err := s.checkedPlace(i)
	if err == nil {
		err = s.validStorage("the set of points")
	}
	if err == nil && s.layout == inSlices {
		err = check.Length("the point", len(s.slices[at]), s.P)
	}
	if err != nil {
		return nil, err
	}
	dst = scratch.Resized(dst, s.P)
	if s.layout == byCols { // a row moves in one piece, wherever it goes
		if err := check.Apart("dst", check.Span(dst), "the set of points", s.matrix.Region()); err != nil {
			return nil, err
		}
	}
	s.CopyFeatures(dst, i, 0)
	return dst, nil
}
