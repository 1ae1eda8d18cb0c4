package matern

import (
	"math"
	"slices"
	"sync"
	"unsafe"
)

// Float is either precision.
type Float interface{ float32 | float64 }

// The layout of a table.
const (
	IndexBits = 4 // leading mantissa bits of u that choose an interval within an octave
	Terms64   = 8 // coefficients of an interval in float64
	Terms32   = 4 // and in float32

	intervals = 1 << IndexBits
	halfWidth = 0.5 / intervals
)

// Table is a piecewise polynomial for g = log f. It is shared, and must not be changed.
//
// For u = m·2ᵉ·Low, with m in [1+i/16, 1+(i+1)/16), g is the polynomial of interval 16e+i at t = m − (1+i/16) − 1/32.
// It is never positive. In float64, exp(g) is within a relative 1e-12 of f wherever f is a normal number. In float32
// it is within 1e-5 for f > 1e-10, and 3e-5 beyond.
type Table[T Float] struct {
	// Low and High are normal powers of two, and the table covers [Low, High). Just under High f has underflowed
	// to 0, unless ν is so small that High is T's largest power of two.
	Low, High T
	// Below Low, f = −expm1(LogCusp + Nu·log u). LogCusp is −Inf where f is simply 1 there.
	Nu, LogCusp T
	// Coeffs holds each interval's coefficients in turn, in ascending powers of t.
	Coeffs []T
}

// Tables builds either table for one ν on first use. It is safe to use concurrently.
type Tables struct {
	nu     float64
	single func() *Table[float32]
	double func() *Table[float64]
}

// TableOf returns the table for a precision.
func TableOf[T Float](t *Tables) *Table[T] {
	if get, ok := any(t.single).(func() *Table[T]); ok {
		return get()
	}
	return any(t.double).(func() *Table[T])()
}

const cacheSize = 16

var cache struct {
	sync.Mutex
	entries []*Tables // most recently used first
}

// For returns the tables for ν. Those asked for last are cached.
func For(nu float64) *Tables {
	cache.Lock()
	defer cache.Unlock()
	at := slices.IndexFunc(cache.entries, func(t *Tables) bool { return t.nu == nu })
	if at < 0 {
		at = min(len(cache.entries), cacheSize-1)
		cache.entries = append(cache.entries[:at], &Tables{nu, buildOnce[float32](nu), buildOnce[float64](nu)})
	}
	entry := cache.entries[at]
	copy(cache.entries[1:], cache.entries[:at])
	cache.entries[0] = entry
	return entry
}

func buildOnce[T Float](nu float64) func() *Table[T] {
	return sync.OnceValue(func() *Table[T] { return build[T](nu) })
}

// format describes a precision and the polynomials that reach it.
type format struct {
	roundoff float64
	largest  float64 // power of two
	logZero  float64 // exp of this rounds to 0, with room to spare
	terms    int     // of an interval's polynomial
	samples  int     // of g in an octave
}

func formatOf[T Float]() format {
	if unsafe.Sizeof(T(0)) == 4 {
		return format{roundoff: 0x1p-24, largest: 0x1p127, logZero: -105, terms: Terms32, samples: 7}
	}
	return format{roundoff: 0x1p-53, largest: 0x1p1023, logZero: -746, terms: Terms64, samples: 13}
}

func build[T Float](nu float64) *Table[T] {
	s, f := newShape(nu), formatOf[T]()
	low, logCusp := s.nearZero(f.roundoff)
	_, exponent := math.Frexp(min(low, f.largest/2))
	low = math.Ldexp(0.5, exponent)

	high := max(2*low, 128) // f ≥ exp(−u/2), so it cannot underflow sooner
	for high < f.largest && s.log(high) > f.logZero {
		high *= 2
	}
	return &Table[T]{
		Low: T(low), High: T(high),
		Nu: T(min(nu, f.largest)), LogCusp: T(logCusp),
		Coeffs: fit[T](s, low, high),
	}
}

// nearZero returns a u below which f = 1 − exp(logCusp)·u^ν within the given relative error.
func (s shape) nearZero(tolerance float64) (u, logCusp float64) {
	// The next term of the series is about f·νu/2(1−ν).
	if s.nu < 0.99 {
		return tolerance * (1 - s.nu) / s.nu, s.logCusp
	}
	// Here 1−f is about u/2 times a slope: ν/(ν−1) or, near 1 where the two terms merge, log(1/u) < 64.
	slope := 64.0
	if s.nu > 1 {
		slope = min(slope, s.nu/(s.nu-1))
	}
	return tolerance / slope, math.Inf(-1)
}
