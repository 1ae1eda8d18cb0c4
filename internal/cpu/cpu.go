// Package cpu decides which back end runs.
package cpu

// A Level is a back end.
type Level int

// The levels.
const (
	PureGo Level = iota
	AVX2
	AVX512
	NEON
)

func (l Level) String() string { return [...]string{"purego", "avx2", "avx512", "neon"}[l] }

// Levels lists what this build can run on this CPU, the best last.
var Levels = append([]Level{PureGo}, assemblyLevels()...)

// Active is the level in use. Only tests change it, and not during a call.
var Active = Levels[len(Levels)-1]

// SeparateAdders says that vector subtractions run beside the FMAs, not in
// turn with them, so that (x−y)² costs no more than x·y. Only tests change it.
var SeparateAdders = hasSeparateAdders()
