package purego

import "math"

// A Hit marks entries of one row: column Col+b for each bit b of Lanes.
//
// A routine that lists hits needs room for one for each register's worth of
// each row, and returns their number.
type Hit struct {
	Row, Col int
	Lanes    uint64
}

// listHits lists the entries of an m×n matrix for which flagged is true.
func listHits(m, n int, hits []Hit, flagged func(i, j int) bool) (count int) {
	for i := range m {
		for col := 0; col < n; col += Panel {
			var lanes uint64
			for b := range min(Panel, n-col) {
				if flagged(i, col+b) {
					lanes |= 1 << b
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

// Sift lists the entries whose score, sign·src, is not above their line's
// cutoff, which a NaN never is. Sign is 1 or −1. If first is greater than the
// line's last, it leaves out the scores that are NaN or equal the line's worst.
func Sift[T Float](axis Axis, src Strided[T], m, n int, sign, first T, cutoffs, worsts, lasts []T, hits []Hit) (count int) {
	for i := range m {
		for col, row := 0, src.Row(i, n); col < n; col += Panel {
			var lanes uint64
			for b, x := range row[col:min(col+Panel, n)] {
				l := axis.Lines(i, col+b)
				if x *= sign; !(x > cutoffs[l]) && !(first > lasts[l] && (x == worsts[l] || math.IsNaN(float64(x)))) {
					lanes |= 1 << b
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

// Outside lists the entries that are not in [low, high].
func Outside[T Float](src Strided[T], m, n int, low, high T, hits []Hit) int {
	return listHits(m, n, hits, func(i, j int) bool { return !(low <= *src.At(i, j) && *src.At(i, j) <= high) })
}

// Extent returns the least and the greatest magnitude among the entries that
// are finite and not 0, or +Inf and 0 if there are none.
func Extent[T Float](src Strided[T], m, n int) (least, greatest T) {
	least = T(math.Inf(1))
	for i := range m {
		for _, v := range src.Row(i, n) {
			if size := math.Abs(float64(v)); size > 0 && size <= math.MaxFloat64 {
				least, greatest = min(least, T(size)), max(greatest, T(size))
			}
		}
	}
	return least, greatest
}

// Doubts lists the expanded distances that are not finite, or not above floor plus
// margin times the sum of their points' squared norms: those have lost too many digits.
func Doubts[T Float](c Strided[T], m, n int, rowNorms, colNorms []T, margin, floor T, hits []Hit) int {
	return listHits(m, n, hits, func(i, j int) bool {
		d := *c.At(i, j)
		return !(d > margin*(rowNorms[i]+colNorms[j])+floor) || float64(d) > math.MaxFloat64
	})
}

// InvertNorms replaces each squared norm s by a factor r close to 1/√s, or by 0
// if s is 0. It rounds so that s·(r·r) is at least 1: [Normalize] then gives a
// point a cosine of exactly 1 with itself.
func InvertNorms[T Float](norms []T) {
	for i, square := range norms {
		if square == 0 {
			continue
		}
		r := T(1 / math.Sqrt(float64(square)))
		for square*(r*r) < 1 {
			r = fromBits[T](toBits(r) + 1)
		}
		norms[i] = r
	}
}

// Normalize turns products into cosines within [−1, 1], given the points' factors from [InvertNorms].
func Normalize[T Float](c Strided[T], m, n int, rowFactors, colFactors []T) {
	for i := range m {
		row := c.Row(i, n)
		for j, s := range row {
			row[j] = max(-1, min(1, s*(rowFactors[i]*colFactors[j])))
		}
	}
}
