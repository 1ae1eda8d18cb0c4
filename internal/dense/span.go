package dense

import (
	"math/bits"
	"sort"
)

// A Span is the range [Start, End).
type Span struct{ Start, End int }

// Upto returns the range [0, n).
func Upto(n int) Span { return Span{0, n} }

// Len returns how many numbers the span holds. It is not positive for an empty one.
func (s Span) Len() int { return s.End - s.Start }

// Piece returns the part of s that begins at start and is at most size long.
func (s Span) Piece(start, size int) Span { return Span{start, start + min(size, s.End-start)} }

// Shift returns the span moved along by an offset.
func (s Span) Shift(by int) Span { return Span{s.Start + by, s.End + by} }

// Places picks some of a sequence of things: those in Span or, if there is a List, those that Span covers in it.
// At three words it travels in registers.
type Places struct {
	Span
	List *[]int
}

// Run returns the places in a span.
func Run(s Span) Places { return Places{Span: s} }

// Listed returns the places in a list.
func Listed(list *[]int) Places { return Places{Upto(len(*list)), list} }

// At returns the i-th place.
func (p Places) At(i int) int {
	if p.List == nil {
		return p.Start + i
	}
	return (*p.List)[p.Start+i]
}

// Part returns the i-th places for the i in a span.
func (p Places) Part(s Span) Places { return Places{s.Shift(p.Start), p.List} }

// Spell returns the places as a list, which it writes to room if need be.
func (p Places) Spell(room []int) []int {
	if p.List != nil {
		return (*p.List)[p.Start:p.End]
	}
	for i := range room {
		room[i] = p.Start + i
	}
	return room
}

// Below returns how many of some ascending places are less than a bound.
func (p Places) Below(bound int) int {
	if p.List == nil {
		return max(0, min(bound, p.End)-p.Start)
	}
	return sort.SearchInts((*p.List)[p.Start:p.End], bound)
}

// Drawn returns the place that a draw of a fixed sample gives among n. Any run of draws covers them evenly.
func Drawn(draw, n int) int {
	place, _ := bits.Mul64(uint64(draw)*0x9e3779b97f4a7c15, uint64(n))
	return int(place)
}

// CeilDiv returns n/unit, rounded up.
func CeilDiv(n, unit int) int { return (n + unit - 1) / unit }

// RoundUp returns the least multiple of unit that is at least n.
func RoundUp(n, unit int) int { return CeilDiv(n, unit) * unit }

// EvenSize returns the size, a multiple of unit, that cuts n into the fewest
// nearly equal pieces of at most about limit.
func EvenSize(n, limit, unit int) int {
	if n <= limit {
		return RoundUp(max(n, 1), unit)
	}
	return RoundUp(CeilDiv(n, CeilDiv(n, max(limit/unit, 1)*unit)), unit)
}
