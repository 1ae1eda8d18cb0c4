package secular

import (
	"math"
	"slices"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/linalg"
	"github.com/simdkern/simdkern/internal/scratch"
)

// A basis is a square matrix that has a vector in each row.
type basis struct {
	linalg.Matrix
	cols int
	left bool // These are left singular vectors.
}

// A shuffle says where a merge's vectors come from and go. The roots take the first places.
type shuffle struct {
	// The sources are the kept places in order of reach, so that each half of
	// the columns needs only a span of them, and most zeros are left out.
	sources []int
	spans   [2]dense.Span
	// What was deflated in the first places is evicted, to the kept places beyond them.
	evicted, vacant []int
}

func (m *merge) plan(kept []int) shuffle {
	k := len(kept)
	list := func() []int { return scratch.Take[int](m.arena, k)[:0] }
	s := shuffle{sources: list(), evicted: list()}
	slices.Sort(kept)
	var ends [secondHalf + 1]int
	for r := range ends {
		for _, place := range kept {
			if m.reaches[place] == r {
				s.sources = append(s.sources, place)
			}
		}
		ends[r] = len(s.sources)
	}
	s.spans = [2]dense.Span{dense.Upto(ends[bothHalves]), {Start: ends[firstHalf], End: k}}
	for place := range k {
		if kept[0] == place {
			kept = kept[1:]
		} else {
			s.evicted = append(s.evicted, place)
		}
	}
	s.vacant = kept
	return s
}

// changeBases puts the roots and their vectors in place.
func (m *merge) changeBases(kept []int) error {
	s := m.plan(kept)
	for _, b := range m.bases {
		if err := m.changeBasis(b, s); err != nil {
			return err
		}
	}
	for i, place := range s.evicted {
		m.values[s.vacant[i]] = m.values[place]
	}
	for i := range m.poles {
		m.values[i] = m.root(i)
	}
	return nil
}

func (m *merge) changeBasis(b basis, s shuffle) error {
	arena := scratch.Get()
	defer arena.Free()
	mix, err := m.vectors(arena, s.sources, b.left)
	for half, cols := range [2]dense.Span{dense.Upto(m.split), {Start: m.split, End: b.cols}} {
		if err == nil && cols.Len() > 0 {
			err = m.combine(b.From(0, cols.Start), cols.Len(), mix, s, s.spans[half])
		}
	}
	return err
}

// combine changes n columns of a basis, in which only a span of the sources has entries.
func (m *merge) combine(columns linalg.Matrix, n int, mix linalg.Matrix, s shuffle, span dense.Span) error {
	arena := scratch.Get()
	defer arena.Free()
	old, sources := linalg.Scratch(arena, span.Len(), n, false), s.sources[span.Start:span.End]
	if err := linalg.Each(m.ctx, float64(len(sources))*float64(n), len(sources), func(i int) {
		copy(old.Row(i, n), columns.Row(sources[i], n))
	}); err != nil {
		return err
	}
	for i, place := range s.evicted {
		copy(columns.Row(s.vacant[i], n), columns.Row(place, n))
	}
	return linalg.Product(len(s.sources), n, span.Len(), 1, mix.From(0, span.Start), old, 0, columns).Run(m.ctx)
}

// vectors returns each root's unit vector as a row, with a column for each of the sources.
func (m *merge) vectors(arena *scratch.Arena, sources []int, left bool) (linalg.Matrix, error) {
	k, pinned := len(sources), slices.IndexFunc(sources, m.isPinned)
	mix, poles, z := linalg.Scratch(arena, k, k, false), scratch.Take[float64](m.arena, k), scratch.Take[float64](m.arena, k)
	for j, place := range sources {
		if poles[j], z[j] = m.values[place], m.z[place]; left {
			z[j] *= poles[j]
		}
	}
	return mix, m.eachRoot(1, func(i int) {
		row := mix.Row(i, k)
		squares := asm.PoleQuotients(row, poles, z, m.origins[i], m.offsets[i], m.squared)
		if left {
			// The pinned row is z, whose product with the right vector is −1 at a root.
			row[pinned] = -1
			squares++
		}
		asm.Scale(1/math.Sqrt(squares), row, row)
	})
}
