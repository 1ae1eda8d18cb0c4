package purego

import (
	"math"
	"unsafe"
)

// Lists asks to put the entries of the M×N matrix Src in a list for each column.
// A list keeps the K least scores, Sign·Src, in order, and of equal scores those
// with the lowest places. It takes no NaN.
//
// The lists' arrays have a register's worth of room beyond column N, which may be rewritten unchanged.
type Lists[T Float] struct {
	Src  Strided[T]
	M, N int
	IDs  []int // the place of each row of Src, below [MaxPlaces]
	Sign T

	// Scores and Places have K rows, Stride apart. A vacancy is +Inf in both. [ReadPlaces] reads places.
	K, Stride      int
	Scores, Places []T

	// Cutoffs follow each list's worst score w, as w + Stretch·|w| + Slack; one
	// that is NaN stands for +Inf. RunnersUp is lowered to any score above w and
	// up to the cutoff that a list turns away or drops, and perhaps to others above w.
	// It means nothing if Stretch is 0.
	Stretch, Slack     T
	RunnersUp, Cutoffs []T
}

// MaxPlaces is the bits of a float32 vacancy, which must exceed every place.
const MaxPlaces = 0x7f800000

// ReadPlaces sets every stride-th element of dst to the integer that an element of [Lists.Places] holds.
//
//go:noinline
func ReadPlaces[T Float](dst []int, stride int, places []T) {
	if memory := unsafe.Pointer(unsafe.SliceData(places)); unsafe.Sizeof(T(0)) == 4 {
		spread(dst, stride, unsafe.Slice((*uint32)(memory), len(places)))
	} else {
		spread(dst, stride, unsafe.Slice((*uint64)(memory), len(places)))
	}
}

func spread[E uint32 | uint64](dst []int, stride int, src []E) {
	// Lists of one are the commonest, and cheap enough for this loop to show.
	for ; stride == 1 && len(src) >= 4 && len(dst) >= 4; dst, src = dst[4:], src[4:] {
		dst[0], dst[1], dst[2], dst[3] = int(src[0]), int(src[1]), int(src[2]), int(src[3])
	}
	for i, place := range src {
		dst[i*stride] = int(place)
	}
}

func toBits[T Float](x T) uint64 {
	if unsafe.Sizeof(x) == 4 {
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(float64(x))
}

func fromBits[T Float](bits uint64) T {
	if unsafe.Sizeof(T(0)) == 4 {
		return T(math.Float32frombits(uint32(bits)))
	}
	return T(math.Float64frombits(bits))
}

// Improve is [Insert] for lists of one, and IDs that ascend.
func Improve[T Float](l *Lists[T]) {
	for j := range l.N {
		x, step := lineOf(Columns, l.Src, l.M, l.N, j)
		sign, best, second, row := l.Sign, T(math.Inf(1)), T(math.Inf(1)), -1
		for at, i := uint(0), 0; at < uint(len(x)); at, i = at+step, i+1 {
			switch v := sign * x[at]; {
			case v > second:
			case v < best || v == best && row < 0:
				best, second, row = v, best, i
			case v > best:
				second = v
			}
		}
		if row >= 0 {
			l.Offer(j, best, fromBits[T](uint64(l.IDs[row])))
			l.RunnersUp[j] = min(l.RunnersUp[j], second)
		}
	}
}

// Insert puts the entries in their lists.
func Insert[T Float](l *Lists[T]) {
	for i, sign := 0, l.Sign; i < l.M; i++ {
		row := l.Src.Row(i, l.N)
		for j, cutoff := range l.Cutoffs[:len(row)] {
			if x := sign * row[j]; !(x > cutoff) {
				l.Offer(j, x, fromBits[T](uint64(l.IDs[i])))
			}
		}
	}
}

// Offer offers one entry to the list of column j.
func (l *Lists[T]) Offer(j int, score, place T) {
	beats := func(at int) bool {
		return score < l.Scores[at] || score == l.Scores[at] && toBits(place) < toBits(l.Places[at])
	}
	last, dropped := (l.K-1)*l.Stride+j, score
	if at := last; beats(at) {
		for dropped = l.Scores[at]; at > j && beats(at-l.Stride); at -= l.Stride {
			l.Scores[at], l.Places[at] = l.Scores[at-l.Stride], l.Places[at-l.Stride]
		}
		l.Scores[at], l.Places[at] = score, place
		l.Cutoffs[j] = l.Scores[last] + (l.Stretch*T(math.Abs(float64(l.Scores[last]))) + l.Slack)
	}
	if l.Scores[last] < dropped && dropped < l.RunnersUp[j] {
		l.RunnersUp[j] = dropped
	}
}
