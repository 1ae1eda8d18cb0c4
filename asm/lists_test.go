package asm_test

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/internal/scratch"
)

func TestLists(t *testing.T) { backends.Both(t, testLists[float64], testLists[float32]) }

// The rows come in two blocks, the later places first, so that ties must go by place and not by arrival.
func testLists[T asm.Float](t *testing.T) {
	b, inf, lanes := newBench[T](t), T(math.Inf(1)), asm.ShapeOf[T]().Lanes
	b.shapes([]int{7, 30}, func(m, n int) {
		k, sign, src, stride := 1+b.rng.IntN(3)*b.rng.IntN(3), T(1-2*b.rng.IntN(2)), b.matrix(m, n), n+lanes
		put, ids := asm.Insert[T], make([]int, m)
		if k == 1 && b.rng.IntN(4) > 0 {
			put = asm.Improve[T]
		}
		for i := range ids {
			ids[i] = 1<<24 + 3*i
		}
		for j := range n {
			*src.At(b.rng.IntN(m), j) = []T{T(math.NaN()), inf, -inf, 0}[j%4]
		}
		vacant := func(rows int) []T {
			s := b.slice(rows * stride)
			scratch.Fill(s, inf)
			return s
		}
		l := asm.Lists[T]{N: n, Sign: sign, K: k, Stride: stride, Stretch: 0x1p-100, Slack: 2.5, Scores: vacant(k), Places: vacant(k), RunnersUp: vacant(1), Cutoffs: vacant(1)}
		for _, rows := range [][2]int{{m / 2, m}, {0, m / 2}} {
			if l.M, l.IDs = rows[1]-rows[0], ids[rows[0]:]; n > 0 {
				l.Src = src.From(rows[0], 0)
			}
			put(&l)
		}
		for j := range n {
			score := func(i int) T { return sign * *src.At(i, j) }
			var rows []int
			for i := range m {
				if !math.IsNaN(float64(score(i))) {
					rows = append(rows, i)
				}
			}
			slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(score(a), score(b)) })
			for rank, i := range rows[:k] {
				var places [1]int
				asm.ReadPlaces(places[:], 1, l.Places[rank*stride+j:][:1])
				if got, place := l.Scores[rank*stride+j], places[0]; got != score(i) || place != ids[i] {
					t.Fatalf("%d×%d, k = %d: rank %d of column %d is %v at %d, want %v at %d", m, n, k, rank, j, got, place, score(i), ids[i])
				}
			}
			worst, runnerUp := score(rows[k-1]), inf
			if at := slices.IndexFunc(rows, func(i int) bool { return score(i) > worst }); at >= 0 {
				runnerUp = score(rows[at])
			}
			if cutoff := worst + 2.5; !math.IsInf(float64(worst), 0) && (l.Cutoffs[j] != cutoff || min(l.RunnersUp[j], cutoff) != min(runnerUp, cutoff)) {
				t.Fatalf("%d×%d, k = %d: column %d has the cutoff %v and the runner-up %v, want %v and %v", m, n, k, j, l.Cutoffs[j], l.RunnersUp[j], cutoff, runnerUp)
			}
		}
		for rank := range k {
			if beyond := l.Scores[rank*stride+n:][:lanes]; slices.Min(beyond) != inf {
				t.Fatalf("%d×%d: the lists past the end hold %v", m, n, beyond)
			}
		}
	})
}
