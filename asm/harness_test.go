package asm_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/guard"
)

// A bench lays each operand of a routine against a guard page, with NaN
// between the rows, so that a stray read or write faults or shows.
type bench[T asm.Float] struct {
	t       *testing.T
	rng     *rand.Rand
	regions []*guard.Region
	used    int
	atEnd   bool
}

func newBench[T asm.Float](t *testing.T) *bench[T] {
	return &bench[T]{t: t, rng: rand.New(rand.NewPCG(1, 2))}
}

// next starts a case. Cases take turns at the page before and the page after.
func (b *bench[T]) next() { b.used, b.atEnd = 0, !b.atEnd }

// slice holds small whole numbers, on which every order of summation is exact.
func (b *bench[T]) slice(n int) []T {
	if b.used == len(b.regions) {
		b.regions = append(b.regions, guard.New(b.t, 1<<18))
	}
	s := guard.Head[T](b.regions[b.used], n)
	if b.atEnd {
		s = guard.Tail[T](b.regions[b.used], n)
	}
	b.used++
	for i := range s {
		s[i] = T(b.rng.IntN(17) - 8)
	}
	return s
}

func (b *bench[T]) matrix(m, n int) asm.Strided[T] { return b.strided(m, n, n+b.rng.IntN(4)) }

func (b *bench[T]) strided(m, n, stride int) asm.Strided[T] {
	if m == 0 {
		return asm.Strided[T]{Stride: stride}
	}
	data := b.slice((m-1)*stride + n)
	for i := range data {
		if i%stride >= n {
			data[i] = T(math.NaN())
		}
	}
	return asm.Strided[T]{Data: data, Stride: stride}
}

// shapes calls body for every row length from 0 to 130, at each number of rows, against both pages.
func (b *bench[T]) shapes(rows []int, body func(m, n int)) {
	for _, m := range rows {
		for n := range longest() + 1 {
			for range 2 {
				b.next()
				body(m, n)
			}
		}
	}
}

func longest() int {
	if testing.Short() {
		return 8*min(asm.ShapeOf[float32]().Lanes, 8) + 5
	}
	return 140
}

func clone[T asm.Float](m asm.Strided[T]) asm.Strided[T] {
	return asm.Strided[T]{Data: append([]T(nil), m.Data...), Stride: m.Stride}
}

// near compares whole buffers, padding included, to a relative tolerance.
func (b *bench[T]) near(name string, m, n int, got, want []T, tolerance float64) {
	b.t.Helper()
	for i := range want {
		g, w := float64(got[i]), float64(want[i])
		if g != w && (!math.IsNaN(g) || !math.IsNaN(w)) && !(math.Abs(g-w) <= tolerance*math.Abs(w)) {
			b.t.Fatalf("%s %d×%d: element %d is %v, want %v", name, m, n, i, g, w)
		}
	}
}

func (b *bench[T]) equal(name string, m, n int, got, want []T) {
	b.t.Helper()
	b.near(name, m, n, got, want, 0)
}
