package gonumx

import "github.com/simdkern/simdkern/internal/cpu"

// thresholds hold the sizes below which gonum's plain loops win on some choice of a routine's flags.
type thresholds struct {
	run, scaling      int // length of a vector
	side, area        int // of a general matrix that meets vectors
	stridedSide       int // its side, if the result must be gathered and scattered
	symmetric, square int // order of a half-stored matrix that meets vectors
	outputs, volume   int // of a product
	depth, face, thin int // a half-stored matrix's partner's sides and area, or else its own order
}

var least = thresholds{
	run: 96, scaling: 256, side: 16, stridedSide: 32, area: 48 * 48, symmetric: 96, square: 192,
	outputs: 8, volume: 8 * 8 * 8, depth: 12, face: 16 * 16, thin: 768,
}

// The functions below say whether a call is worth taking, which implies that
// its sizes are positive. They inline, so a small call pays next to nothing.

// reaches is false without vector instructions: gonum has assembly for CPUs that simdkern has none for.
func reaches(n, threshold int) bool { return n >= threshold && cpu.Active != cpu.PureGo }

func rectanglePays(m, n int) bool {
	return reaches(min(m, n), least.side) && int64(m)*int64(n) >= int64(least.area)
}

func productPays(m, n, k int) bool {
	area := float64(m) * float64(n)
	return reaches(min(m, n, k), 1) && area >= float64(least.outputs) && area*float64(k) >= float64(least.volume)
}

// halfPays is for a half-stored matrix whose partner in a product is order×depth.
func halfPays(order, depth int) bool {
	return reaches(min(order, depth), least.depth) && int64(order)*int64(depth) >= int64(least.face) ||
		depth > 0 && reaches(order, least.thin)
}
