package pairs

import "math"

// An entry is a value, as a key whose order is the ranking, and its column.
type entry struct {
	Key   uint64
	Index int
}

const (
	vacantKey = math.MaxUint64
	nanKey    = vacantKey - 1
	signBit   = 1 << 63
)

// keyOf orders the numbers, with −0 equal to 0 and NaN last.
func keyOf(v float64) uint64 {
	if math.IsNaN(v) {
		return nanKey
	}
	bits := math.Float64bits(v + 0)
	return bits ^ (uint64(int64(bits)>>63) | signBit)
}

// valueOf undoes keyOf. A vacancy is NaN too.
func valueOf(key uint64) float64 {
	return math.Float64frombits(key ^ (uint64(int64(^key)>>63) | signBit))
}

func (e entry) after(other entry) bool {
	return e.Key > other.Key || e.Key == other.Key && e.Index > other.Index
}

// A heap holds the best entries so far, with the worst of them first.
type heap []entry

// offer keeps e if it beats the worst. Equal keys must come in the order of their columns.
func (h heap) offer(e entry) {
	if e.Key < h[0].Key {
		h.replaceWorst(e)
	}
}

func (h heap) replaceWorst(e entry) {
	at := 0
	for child := 1; child < len(h); child = 2*at + 1 {
		if child+1 < len(h) && h[child+1].after(h[child]) {
			child++
		}
		if !h[child].after(e) {
			break
		}
		h[at], at = h[child], child
	}
	h[at] = e
}

// sort puts the best first, unless stopped says that nobody wants the result.
func (h heap) sort(stopped func() bool) {
	for n := len(h) - 1; n > 0 && (n%4096 != 0 || !stopped()); n-- {
		last := h[n]
		h[n] = h[0]
		h[:n].replaceWorst(last)
	}
}
