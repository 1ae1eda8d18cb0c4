// Package backends reruns a test on everything that this CPU can run. Such tests cannot be parallel.
package backends

import (
	"math"
	"testing"

	"github.com/simdkern/simdkern/internal/cpu"
	_ "github.com/simdkern/simdkern/internal/guard" // readies the heap for an emulator
	"github.com/simdkern/simdkern/internal/pool"
	"github.com/simdkern/simdkern/internal/tune"
)

// Each runs test on each back end. The best has this CPU's caches. The others
// have the largest and the smallest that any CPU may, which cut the work differently.
func Each(t *testing.T, test func(*testing.T)) {
	t.Helper()
	own, l1, l2 := cpu.Active, tune.Active.L1, tune.Active.L2
	defer func() { cpu.Active, tune.Active.L1, tune.Active.L2 = own, l1, l2 }()
	for i, level := range cpu.Levels {
		caches := tune.For([]cpu.Core{{L1: 1 << 30, L2: 1 << 30}, {L1: 1, L2: 1}}[i%2])
		if i == len(cpu.Levels)-1 {
			caches.L1, caches.L2 = l1, l2
		}
		cpu.Active, tune.Active.L1, tune.Active.L2 = level, caches.L1, caches.L2
		t.Run(cpu.Active.String(), test)
	}
}

// Both runs a generic test's two instances on each back end.
func Both(t *testing.T, float64s, float32s func(*testing.T)) {
	t.Helper()
	Each(t, func(t *testing.T) {
		t.Run("f64", float64s)
		t.Run("f32", float32s)
	})
}

// Routes runs test as a core that takes distances directly, and as those that expand them in either way.
func Routes(t *testing.T, test func(*testing.T)) {
	t.Helper()
	table := &tune.Active.Pairs
	defer func(own tune.Pairs) { *table = own }(*table)
	table.ExpandFeatures = math.MaxInt
	t.Run("direct", test)
	*table = tune.For(cpu.Core{Kind: cpu.Intel}).Pairs
	t.Run("expanded", test)
	// Emulators, which the short tests are for, stand for no core that crosses.
	if table.Crosses = true; !testing.Short() {
		t.Run("crossed", test)
	}
}

// WithWorkers runs body under a cap on the workers.
func WithWorkers(n int, body func()) {
	defer pool.SetLimit(pool.SetLimit(n))
	body()
}

// Bytes is Each for what multiplies bytes. It also runs test as on a CPU of the best level without VNNI or SDOT.
func Bytes(t *testing.T, test func(*testing.T)) {
	t.Helper()
	Each(t, test)
	if cpu.ByteDots && cpu.Active != cpu.AVX2 {
		defer func() { cpu.ByteDots = true }()
		cpu.ByteDots = false
		t.Run("no byte dots", test)
	}
}
