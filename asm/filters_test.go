package asm_test

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/backends"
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
		sign, bounds, perRow, perCol := T(1-2*b.rng.IntN(2)), b.slice(axis.Lines(m, n)), b.slice(m), b.slice(n)
		bests, places := b.slice(n), b.slice(n)
		wantBests, wantPlaces := append([]T(nil), bests...), append([]T(nil), places...)
		below, doubtful, spoiled, distances, cosines := entries{}, entries{}, entries{}, clone(src), clone(src)
		for i := range perRow {
			perRow[i] *= perRow[i]
		}
		for j := range perCol {
			perCol[j] *= perCol[j]
		}
		each(func(i, j, l int, x T) {
			d, cosine := perRow[i]+perCol[j]-2*x, max(-1, min(1, x/(perRow[i]*perCol[j])))
			*distances.At(i, j), *cosines.At(i, j) = d, cosine
			if !(sign*x >= bounds[l]) {
				below[[2]int{i, j}] = true
			}
			if !(d > (perRow[i]+perCol[j])/2+1) || math.IsInf(float64(d), 0) {
				doubtful[[2]int{i, j}] = true
			}
			if math.IsNaN(float64(cosine)) {
				spoiled[[2]int{i, j}] = true
			}
			if sign*x < wantBests[j] {
				wantBests[j], wantPlaces[j] = sign*x, T(100+i)
			}
		})
		b.checkHits("Below", m, n, below, func(hits []asm.Hit) int { return asm.Below(axis, src, m, n, sign, bounds, hits) })
		asm.Improve(src, m, n, sign, 100, bests, places)
		b.equal("Improve", m, n, bests, wantBests)
		b.equal("Improve's places", m, n, places, wantPlaces)

		products := clone(src)
		b.checkHits("Expand", m, n, doubtful, func(hits []asm.Hit) int { return asm.Expand(src, m, n, perRow, perCol, 0.5, 1, hits) })
		b.equal("Expand", m, n, src.Data, distances.Data)
		copy(src.Data, products.Data)
		b.checkHits("Normalize", m, n, spoiled, func(hits []asm.Hit) int { return asm.Normalize(src, m, n, perRow, perCol, hits) })
		b.equal("Normalize", m, n, src.Data, cosines.Data)
	})
}

func TestInsert(t *testing.T) { backends.Both(t, testInsert[float64], testInsert[float32]) }

func testInsert[T asm.Float](t *testing.T) {
	b := newBench[T](t)
	b.shapes([]int{5, 30}, func(m, n int) {
		k, sign, src := 1+b.rng.IntN(5), T(1-2*b.rng.IntN(2)), b.matrix(m, n)
		bests, places := b.strided(k, n, n+1), b.strided(k, n, n+1)
		wantBests, wantPlaces := clone(bests), clone(places)
		for j := range n {
			rows := make([]int, m)
			for i := range rows {
				rows[i] = i
			}
			slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(sign**src.At(a, j), sign**src.At(b, j)) })
			for rank, i := range rows[:k] {
				*bests.At(rank, j), *wantBests.At(rank, j), *wantPlaces.At(rank, j) = T(math.Inf(1)), sign**src.At(i, j), T(100+i)
			}
		}
		asm.Insert(src, m, n, sign, 100, k, n+1, bests.Data, places.Data)
		b.equal("Insert", m, n, bests.Data, wantBests.Data)
		b.equal("Insert's places", m, n, places.Data, wantPlaces.Data)
	})
}
