package secular

import (
	"math"
	"slices"
)

// A reach says in which halves of its columns a vector may have entries other than zero.
// It is a plain int, so that an arena can hold it.
type reach = int

const (
	firstHalf reach = iota
	bothHalves
	secondHalf
)

// deflate sets aside the places whose value and vector hold for the whole, within
// the tolerance. It returns the others, in ascending order. Their
// values are well apart, and their entries of z are well above zero.
func (m *merge) deflate(tolerance float64) (kept []int) {
	ascending := Ascending(m.arena, m.values)
	if m.squared { // The pinned place goes ahead of any other zero.
		at := slices.Index(ascending, m.split-1)
		ascending[0], ascending[at] = ascending[at], ascending[0]
	}
	kept = ascending[:0]
	for _, j := range ascending {
		switch last := len(kept) - 1; {
		case m.isPinned(j):
			m.z[j] = math.Copysign(max(math.Abs(m.z[j]), tolerance), m.z[j])
			kept = append(kept, j)
		case math.Abs(m.z[j]) <= tolerance:
		case last >= 0 && !m.isPinned(kept[last]) && m.absorb(kept[last], j, tolerance):
			kept[last] = j
		default:
			kept = append(kept, j)
		}
	}
	if m.squared && len(kept) > 1 {
		// The pinned value is 0, and no rotation can take another into it.
		m.values[kept[1]] = max(m.values[kept[1]], tolerance/2)
	}
	return kept
}

// absorb rotates z[i] into z[j], and reports true, if that leaves next to nothing off the diagonal.
func (m *merge) absorb(i, j int, tolerance float64) bool {
	zi, zj, gap := m.z[i], m.z[j], m.values[j]-m.values[i]
	squares := zi*zi + zj*zj
	if gap*math.Abs(zi*zj) > tolerance*squares {
		return false
	}
	shift := gap * (zi * zi / squares)
	m.values[i], m.values[j] = m.values[i]+shift, m.values[j]-shift
	m.rotate(i, j, m.bases)
	return true
}

// rotate turns vectors i and j of some bases so that z[i] becomes zero.
func (m *merge) rotate(i, j int, bases []basis) {
	// Subnormal entries would leave the norm too few digits for an orthogonal rotation.
	size := max(math.Abs(m.z[i]), math.Abs(m.z[j]))
	norm := math.Hypot(m.z[i]/size, m.z[j]/size)
	c, s := m.z[j]/size/norm, m.z[i]/size/norm
	for _, b := range bases {
		x, y := b.Row(i, b.cols), b.Row(j, b.cols)
		for l, v := range x {
			x[l], y[l] = c*v-s*y[l], s*v+c*y[l]
		}
	}
	if m.z[i], m.z[j] = 0, norm*size; m.reaches[i] != m.reaches[j] {
		m.reaches[j] = bothHalves
	}
}
