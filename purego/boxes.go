package purego

import "math"

// Box sets lows and highs to the least and the greatest entry of each column, passing over NaN. m is at least 1.
func Box[T Float](src Strided[T], m, n int, lows, highs []T) {
	for j := range n {
		low, high := T(math.Inf(1)), T(math.Inf(-1))
		for i := range m {
			if x := *src.At(i, j); !math.IsNaN(float64(x)) {
				low, high = min(low, x), max(high, x)
			}
		}
		lows[j], highs[j] = low, high
	}
}

// A BoxTest asks which of some boxes may hold a point that matters to any of N queries.
type BoxTest[T Float] struct {
	// The measure sums the weighted differences' squares or, with Manhattan, their sizes.
	Manhattan bool
	// A query's score of a box is its measure to the nearest point of the box or, with Farthest, minus that to the farthest.
	Farthest bool

	Queries Strided[T] // a query in each column
	P, N    int
	Weights []T
	Cutoffs []T // a score above its query's does not matter; a NaN always does

	// Box i is the 2·P numbers from 2·P·i on: the least of each feature, and then the greatest. None is NaN.
	Boxes []T
	Nodes []int // the boxes to test
}

// Reach moves the nodes whose boxes matter to the front, in their order, and returns their number.
func Reach[T Float](b *BoxTest[T]) (count int) {
	for _, node := range b.Nodes {
		box := b.Boxes[2*b.P*node:][:2*b.P]
		for j, cutoff := range b.Cutoffs[:b.N] {
			if !(b.score(j, box[:b.P], box[b.P:]) > cutoff) {
				b.Nodes[count] = node
				count++
				break
			}
		}
	}
	return count
}

func (b *BoxTest[T]) score(query int, lows, highs []T) (sum T) {
	for l, low := range lows {
		q := *b.Queries.At(l, query)
		gap := max(low-q, q-highs[l], 0)
		if b.Farthest {
			gap = T(max(math.Abs(float64(q-low)), math.Abs(float64(highs[l]-q))))
		}
		if gap *= b.Weights[l]; !b.Manhattan {
			gap *= gap
		}
		sum += gap
	}
	if b.Farthest {
		return -sum
	}
	return sum
}

// FetchLeaf asks for some points and their indices to be brought into the cache. Go itself cannot.
func FetchLeaf[T Float]([]T, []int) {}

// Mark sets each column's mark to the sum of 2ⁱ over those i for which the score in
// row rows[i], sign·src, is not above the column's cutoff. There are no more rows than T has digits.
func Mark[T Float](src Strided[T], n int, rows []int, sign T, cutoffs, marks []T) {
	for j, cutoff := range cutoffs[:n] {
		var mark int64
		for i, row := range rows {
			if !(sign**src.At(row, j) > cutoff) {
				mark |= 1 << i
			}
		}
		marks[j] = T(mark)
	}
}
