package reduce

import (
	"math"
	"math/bits"

	"github.com/simdkern/simdkern/internal/precision"
)

// An entry is a score, as a key whose order is the ranking, and its column.
type entry struct {
	Key   uint64
	Index int
}

const (
	vacantKey = math.MaxUint64
	nanKey    = vacantKey - 1
)

// keyOf orders the numbers, with −0 equal to 0 and NaN last.
func keyOf(score float64) uint64 {
	if math.IsNaN(score) {
		return nanKey
	}
	return precision.Ordinal(score)
}

// score is NaN for a vacancy too.
func (e entry) score() float64 {
	if e.Key >= nanKey {
		return math.NaN()
	}
	return precision.FromOrdinal(e.Key)
}

// after returns 1 if e ranks after other, and 0 if not, with no branch to mispredict.
func (e entry) after(other entry) int {
	_, borrow := bits.Sub64(uint64(other.Index), uint64(e.Index), 0)
	_, borrow = bits.Sub64(other.Key, e.Key, borrow)
	return int(borrow)
}

// A heap holds the best entries so far, with the worst of them first.
type heap []entry

func (h heap) replaceWorst(e entry) {
	at := 0
	for child := 1; child < len(h); child = 2*at + 1 {
		if child+1 < len(h) {
			child += h[child+1].after(h[child])
		}
		if h[child].after(e) == 0 {
			break
		}
		h[at], at = h[child], child
	}
	h[at] = e
}

// stopEvery is how many entries go by between two looks at whether the call has stopped.
const stopEvery = 4096

// sort puts the best first, unless stopped says that nobody wants the result.
func (h heap) sort(stopped func() bool) {
	for n := len(h) - 1; n > 0 && (n%stopEvery != 0 || !stopped()); n-- {
		last := h[n]
		h[n] = h[0]
		h[:n].replaceWorst(last)
	}
}
