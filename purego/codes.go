package purego

import (
	"math"
	"runtime"
)

// The routines of this file work on panels, whose rows hold a number for each of
// CodePanel points. A word is the bits of a float32 that holds four codes, the first in its lowest byte.
// The argument that has no name here is memory for the assembly to prefetch as it goes.
const (
	CodePanel = 16
	// CodeGroup is how many points [SiftCodes] takes at once.
	CodeGroup = 64
	// CodeRun is how many features make a run: four words.
	CodeRun = 16
	// LeastPeak is the least peak that [Quantize] divides by.
	LeastPeak = 0x1p-32
)

// CodeExcess is what the bytes of a panel exceed their codes by. The instructions
// of arm64 take them as signed, and those of amd64 as unsigned.
func CodeExcess() int32 {
	if runtime.GOARCH == "arm64" {
		return 0
	}
	return 128
}

// Project sets the panel dst to w = scale·y − center for each row y of src, which has k features.
// Center and direction are padded with zeros to whole runs, and it may write zeros that far. For each point it sets
// squares to w·w, norms to ‖scale·y‖, and alongs to w·direction, or to NaN unless w·w is less than limit. The sums go by fours.
func Project[T Float](dst, squares, norms, alongs []float32, src Strided[T], k int, center, direction []T, scale, limit T, _ []float32) {
	project(dst, squares, norms, alongs, src.At, k, center, direction, scale, limit)
}

// ProjectColumns is [Project] for the columns of src.
func ProjectColumns[T Float](dst, squares, norms, alongs []float32, src Strided[T], k int, center, direction []T, scale, limit T, _ []float32) {
	project(dst, squares, norms, alongs, func(j, l int) *T { return src.At(l, j) }, k, center, direction, scale, limit)
}

func project[T Float](dst, squares, norms, alongs []float32, feature func(j, l int) *T, k int, center, direction []T, scale, limit T) {
	for j := range CodePanel {
		var square, norm, along T
		for first := 0; first < k; first += 4 {
			var ww, yy, wd T
			for l := first; l < min(first+4, k); l++ {
				y := scale * *feature(j, l)
				w := y - center[l]
				dst[l*CodePanel+j], ww, yy, wd = float32(w), ww+w*w, yy+y*y, wd+w*direction[l]
			}
			square, norm, along = square+ww, norm+yy, along+wd
		}
		if !(square < limit) {
			along = T(math.NaN())
		}
		squares[j], norms[j], alongs[j] = float32(square), float32(math.Sqrt(float64(norm))), float32(along)
	}
}

// Quantize codes v = src − along·direction for each point of a panel that holds whole
// runs, and leaves v in src. It fills so many rows of dst with words of codes, plus 128 unless they are
// signed. It sets steps so that step·codes is near v, errs to the distance between the two, and lengths to ‖v‖.
//
// A step is the point's peak over top, which may be negative. The peak is the greatest |v|. By
// runs, it is the greatest sum of the v of one sign in the lower halves of a run's words, or in the upper halves.
func Quantize(dst []float32, words int, steps, errs, lengths, src, alongs, direction []float32, top float32, signed, byRuns bool, _ []float32) {
	for j := range CodePanel {
		peak := float32(LeastPeak)
		for first := 0; first < len(direction); first += CodeRun {
			var above, below [2]float32
			for l := first; l < first+CodeRun; l++ {
				v := src[l*CodePanel+j] - alongs[j]*direction[l]
				src[l*CodePanel+j], peak = v, max(peak, v, -v)
				above[l/2%2], below[l/2%2] = above[l/2%2]+max(v, 0), below[l/2%2]+max(-v, 0)
			}
			if byRuns {
				peak = max(peak, above[0], above[1], below[0], below[1])
			}
		}
		var err, length float32
		step, inverse := peak/top, top/peak
		for word := range words {
			var bits uint32
			var ee, vv float32
			for b := range 4 {
				v := src[(4*word+b)*CodePanel+j]
				code := float32(math.RoundToEven(float64(v * inverse)))
				e := v - code*step
				bits, ee, vv = bits|uint32(uint8(int32(code)))<<(8*b), ee+e*e, vv+v*v
			}
			if !signed {
				bits ^= 0x80808080
			}
			dst[word*CodePanel+j], err, length = math.Float32frombits(bits), err+ee, length+vv
		}
		steps[j], errs[j], lengths[j] = step, float32(math.Sqrt(float64(err))), float32(math.Sqrt(float64(length)))
	}
}

// SiftCodes lists the pairs of m queries and n points, in whole groups, whose score is
// not above the query's limit, which a NaN never is. Hits needs room for one for each panel of each query.
//
// A row of x is a query: the bits of an int32 start, words of signed codes, a factor for each
// term, and the limit. A row of y is a panel: words of codes plus [CodeExcess], steps, rows to skip, and terms.
//
//	score = step·(start + Σ query's code·point's byte) + Σ factor·term
//
// Where the assembly sums in 16 bits, the query's codes of one sign in each half of a run may add up to at most 128.
func SiftCodes(x Strided[float32], m int, y Strided[float32], n, words, skip, terms int, _ []float32, hits []Hit) (count int) {
	excess := CodeExcess()
	for i := range m {
		query := x.Row(i, words+terms+2)
		for col := 0; col < n; col += CodePanel {
			panel, lanes := y.Row(col/CodePanel, (words+1+skip+terms)*CodePanel), uint64(0)
			for j := range CodePanel {
				sum := int32(math.Float32bits(query[0]))
				for l, word := range query[1:][:words] {
					a, b := math.Float32bits(word), math.Float32bits(panel[l*CodePanel+j])
					for shift := 0; shift < 32; shift += 8 {
						sum += int32(int8(a>>shift)) * (int32(int8(b>>shift-uint32(excess))) + excess)
					}
				}
				score := float32(sum) * panel[words*CodePanel+j]
				for t, factor := range query[1+words:][:terms] {
					score += factor * panel[(words+1+skip+t)*CodePanel+j]
				}
				if !(score > query[1+words+terms]) {
					lanes |= 1 << j
				}
			}
			if lanes != 0 {
				hits[count] = Hit{i, col, lanes}
				count++
			}
		}
	}
	return count
}
