package secular

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/linalg"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/tune"
)

// A merge joins two solved halves. Each place has a value, an entry of z, and a
// vector in each basis. The places are in no order, before or after.
//
// For eigenvalues, the matrix is diag(values) + z·zᵀ/joint. For singular values,
// it is diag(values) with z as the row of one place, which is pinned and has the value 0.
type merge struct {
	ctx     context.Context
	arena   *scratch.Arena
	values  []float64
	z       []float64
	reaches []reach
	bases   []basis
	split   int // The second half's places start here.
	equation
}

func (m *merge) isPinned(place int) bool { return m.squared && place == m.split-1 }

// join sets z to the first basis times a vector that has two entries, one on either side of the split.
func (m *merge) join(before, after float64) {
	b := m.bases[0]
	m.z, m.reaches = scratch.Take[float64](m.arena, b.cols), scratch.Take[reach](m.arena, b.cols)
	for i := range m.z {
		if i < m.split {
			m.z[i], m.reaches[i] = before**b.At(i, m.split-1), firstHalf
		} else {
			m.z[i], m.reaches[i] = after**b.At(i, m.split), secondHalf
		}
	}
}

// run replaces the values and vectors by those of the whole, given the size of the entries that join the halves.
func (m *merge) run(joint float64) error {
	if joint == 0 {
		return nil
	}
	// A norm near 1 keeps the squares and slopes of all that is not deflated within the range.
	norm := max(asm.LargestAbs(m.values), joint)
	scale := Normalizer(norm)
	asm.Scale(scale, m.z, m.z)
	asm.Scale(scale, m.values, m.values)
	defer asm.Scale(1/scale, m.values, m.values)

	kept := m.deflate(4 * roundoff * (norm * scale))
	k := len(kept)
	if k == 0 {
		return nil
	}
	numbers := scratch.Matrix[float64](m.arena, 4, k)
	m.poles, m.weights, m.origins, m.offsets = numbers.Row(0, k), numbers.Row(1, k), numbers.Row(2, k), numbers.Row(3, k)
	for i, place := range kept {
		if m.poles[i], m.weights[i] = m.values[place], m.z[place]*m.z[place]; !m.squared {
			m.weights[i] /= joint * scale
		}
	}
	const evaluations = 4 // for a typical root
	if err := m.eachRoot(evaluations, m.solve); err != nil {
		return err
	}
	if err := m.eachRoot(1, func(j int) {
		m.z[kept[j]] = math.Copysign(math.Sqrt(m.exactWeight(j)), m.z[kept[j]])
	}); err != nil {
		return err
	}
	return m.changeBases(kept)
}

// eachRoot shares out a job that makes so many passes over the poles for each root.
func (m *merge) eachRoot(passes float64, do func(i int)) error {
	k, t := len(m.poles), &tune.Active.LAPACK
	return linalg.Each(m.ctx, passes*float64(k)*(float64(k)*t.PoleCycles+t.RootCycles), k, do)
}

// Normalizer returns the power of two that brings a positive number nearest to 1, of those whose reciprocal is normal too.
func Normalizer(x float64) float64 {
	_, exponent := math.Frexp(x)
	return math.Ldexp(1, max(-1022, min(-exponent, 1022)))
}

// Ascending returns the places of the values, in the order that sorts them.
func Ascending(arena *scratch.Arena, values []float64) []int {
	places := dense.Run(dense.Upto(len(values))).Spell(scratch.Take[int](arena, len(values)))
	slices.SortFunc(places, func(i, j int) int { return cmp.Or(cmp.Compare(values[i], values[j]), i-j) })
	return places
}
