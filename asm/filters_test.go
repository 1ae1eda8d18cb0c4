package asm_test

import (
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/internal/oracle"
)

type entries = map[[2]int]bool

// checkHits gives a routine just the room that it may need, and compares what it lists.
func (b *bench[T]) checkHits(name string, m, n int, want entries, run func([]asm.Hit) int) {
	b.t.Helper()
	lanes := asm.ShapeOf[T]().Lanes
	room := m * ((n + lanes - 1) / lanes)
	hits, got := make([]asm.Hit, room+1), entries{}
	for _, h := range hits[:run(hits[:room])] {
		for bit := range 64 {
			if h.Lanes>>bit&1 == 1 {
				got[[2]int{h.Row, h.Col + bit}] = true
			}
		}
	}
	if !maps.Equal(got, want) || hits[room] != (asm.Hit{}) {
		b.t.Fatalf("%s %d×%d lists %v, want %v", name, m, n, got, want)
	}
}

func TestFilters(t *testing.T) { backends.Both(t, testFilters[float64], testFilters[float32]) }

func testFilters[T asm.Float](t *testing.T) {
	b := newBench[T](t)
	b.eachAxis(func(axis asm.Axis, src asm.Strided[T], m, n int, each func(func(i, j, line int, x T))) {
		lines := axis.Lines(m, n)
		sign, cutoffs, worsts, lasts := T(1-2*b.rng.IntN(2)), b.slice(lines), b.slice(lines), b.slice(lines)
		perRow, perCol, least, greatest := b.slice(m), b.slice(n), T(math.Inf(1)), T(0)
		sifted, outside, doubtful, cosines := entries{}, entries{}, entries{}, clone(src)
		for i := range perRow {
			perRow[i] *= perRow[i] / 8
		}
		for j := range perCol {
			perCol[j] *= perCol[j] / 8
		}
		each(func(i, j, l int, x T) {
			*cosines.At(i, j) = max(-1, min(1, x*(perRow[i]*perCol[j])))
			if lost := lasts[l] < 2 && (sign*x == worsts[l] || math.IsNaN(float64(x))); !(sign*x > cutoffs[l]) && !lost {
				sifted[[2]int{i, j}] = true
			}
			if !(-3 <= x && x <= 5) {
				outside[[2]int{i, j}] = true
			}
			if !(x > (perRow[i]+perCol[j])/2+1) || math.IsInf(float64(x), 0) {
				doubtful[[2]int{i, j}] = true
			}
			if size := max(x, -x); size > 0 && !math.IsInf(float64(size), 0) {
				least, greatest = min(least, size), max(greatest, size)
			}
		})
		b.checkHits("Sift", m, n, sifted, func(hits []asm.Hit) int { return asm.Sift(axis, src, m, n, sign, 2, cutoffs, worsts, lasts, hits) })
		b.checkHits("Outside", m, n, outside, func(hits []asm.Hit) int { return asm.Outside(src, m, n, -3, 5, hits) })
		low, high := asm.Extent(src, m, n)
		b.equal("Extent", m, n, []T{low, high}, []T{least, greatest})

		b.checkHits("Doubts", m, n, doubtful, func(hits []asm.Hit) int { return asm.Doubts(src, m, n, perRow, perCol, 0.5, 1, hits) })
		asm.Normalize(src, m, n, perRow, perCol)
		b.equal("Normalize", m, n, src.Data, cosines.Data)
	})
}

func TestInvertNorms(t *testing.T) {
	backends.Both(t, testInvertNorms[float64], testInvertNorms[float32])
}

func testInvertNorms[T asm.Float](t *testing.T) {
	squares := oracle.Normal[T](1, 20001)
	for i, x := range squares {
		squares[i] = x * x * T(math.Ldexp(1, i%120-60)) * T(min(i, 1))
	}
	factors := slices.Clone(squares)
	if asm.InvertNorms(factors); factors[0] != 0 {
		t.Errorf("a zero vector has the factor %v", factors[0])
	}
	for i := 1; i < len(squares); i++ {
		if r := factors[i]; squares[i]*(r*r) < 1 || oracle.RelErr(float64(r), 1/math.Sqrt(float64(squares[i]))) > 2*oracle.Eps[T]() {
			t.Fatalf("%v has the factor %v", squares[i], r)
		}
	}
}
