package purego

import "math"

// A Hit marks entries of one row: column Col+b for each bit b of Lanes.
//
// A routine that lists hits needs room for one for each register's worth of
// each row, and returns their number. Each line's hits come in order.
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

// Below lists the entries for which sign·src is less than the line's bound,
// or either is NaN. Sign is 1 or −1.
func Below[T Float](axis Axis, src Strided[T], m, n int, sign T, bounds []T, hits []Hit) int {
	return listHits(m, n, hits, func(i, j int) bool { return !(sign**src.At(i, j) >= bounds[axis.Lines(i, j)]) })
}

// Improve lowers bests[j] to the least sign·src in column j, and if it does,
// sets places[j] to first plus the first row that attains it. It passes over NaN.
func Improve[T Float](src Strided[T], m, n int, sign, first T, bests, places []T) {
	for i := range m {
		for j, x := range src.Row(i, n) {
			if sign*x < bests[j] {
				bests[j], places[j] = sign*x, first+T(i)
			}
		}
	}
}

// Insert is [Improve] for the k least entries of each column. Bests and places
// have k rows, stride apart, and each column of bests is in order. Of equal
// entries the earlier stays first.
func Insert[T Float](src Strided[T], m, n int, sign, first T, k, stride int, bests, places []T) {
	for i := range m {
		worst := bests[(k-1)*stride:][:n]
		for j, x := range src.Row(i, n) {
			if x *= sign; !(x < worst[j]) {
				continue
			}
			at := (k-1)*stride + j
			for ; at >= stride && x < bests[at-stride]; at -= stride {
				bests[at], places[at] = bests[at-stride], places[at-stride]
			}
			bests[at], places[at] = x, first+T(i)
		}
	}
}

// Expand turns products into squared distances, given the points' squared
// norms. It lists the results that are not finite, or not above floor plus
// margin times the sum of the norms: those have lost too many digits.
func Expand[T Float](c Strided[T], m, n int, rowNorms, colNorms []T, margin, floor T, hits []Hit) int {
	return listHits(m, n, hits, func(i, j int) bool {
		s, x, y := c.At(i, j), rowNorms[i], colNorms[j]
		*s = (x - *s) + (y - *s)
		return !(*s > margin*(x+y)+floor) || float64(*s) > math.MaxFloat64
	})
}

// Normalize turns products into cosines within [−1, 1], given the points'
// norms. It lists the results that are NaN.
func Normalize[T Float](c Strided[T], m, n int, rowNorms, colNorms []T, hits []Hit) int {
	return listHits(m, n, hits, func(i, j int) bool {
		s := c.At(i, j)
		*s = max(-1, min(1, *s/(rowNorms[i]*colNorms[j])))
		return math.IsNaN(float64(*s))
	})
}
