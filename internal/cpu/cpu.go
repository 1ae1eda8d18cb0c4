// Package cpu decides which back end runs, and describes the cores.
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

// ByteDots says that the best level can add four products of bytes at once: it has VNNI or SDOT. Only tests change it.
var ByteDots = hasByteDots()

// A Kind is a family of cores that are tuned alike.
type Kind int

// The kinds.
const (
	Other Kind = iota
	Zen        // up to Zen 4
	Zen5       // and later
	Intel
	Arm
)

// A Core describes the cores that the process runs on.
type Core struct {
	Kind   Kind
	Level  Level
	L1, L2 int // bytes of data cache, or 0 if the CPU does not tell
}

// Describe describes the cores at the best level that this build can run on them.
func Describe() Core {
	core := describe()
	core.Level = Levels[len(Levels)-1]
	return core
}
