package pairs_test

import (
	"math"
	"math/rand/v2"
	"sync/atomic"
	"testing"

	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/formula"
	"github.com/simdkern/simdkern/internal/pairs"
	"github.com/simdkern/simdkern/internal/points"
	"github.com/simdkern/simdkern/internal/scratch"
)

// A counter is a search within a fixed radius that only counts the pairs that it is shown.
type counter struct {
	shown  *atomic.Int64
	cutoff float64
}

func (c *counter) Start(band *pairs.Band[float64]) pairs.Intake[float64] {
	return pairs.Intake[float64]{Blocks: c, Cutoffs: pairs.Cutoffs[float64]{Scores: scratch.Filled(band.Arena, band.X.Len(), c.cutoff)}}
}

func (c *counter) Take(b *pairs.Block[float64]) error {
	c.shown.Add(int64(b.M * b.N))
	return nil
}

func (c *counter) Merge(*counter)                    {}
func (c *counter) Finish(*pairs.Band[float64]) error { return nil }

func TestBoxesAreChosenByTheDataAndSkipMostPairs(t *testing.T) {
	const n = 12_000
	sqDist, _ := formula.New(formula.SqDistFamily, [3]float64{})
	uniform := func(_, _ int, r *rand.Rand) float64 { return r.Float64() }
	for _, c := range []struct {
		name     string
		features int
		at       func(i, l int, r *rand.Rand) float64
		radius   float64
		boxed    bool
	}{
		{"a square", 2, uniform, 0.02, true},
		{"a square, all within reach", 2, uniform, 1, false},
		{"a far square", 2, func(_, _ int, r *rand.Rand) float64 { return 1e9 + r.Float64() }, 0.02, true},
		{"a tiny square", 2, func(_, _ int, r *rand.Rand) float64 { return 1e-60 * r.Float64() }, 2e-62, true},
		{"a thin strip", 3, func(_, l int, r *rand.Rand) float64 { return r.Float64() * []float64{1e-6, 1, 1e-6}[l] }, 1e-3, true},
		{"a square with NaN", 2, func(i, l int, r *rand.Rand) float64 { return r.Float64() * []float64{math.NaN(), 1}[min(i%97+l, 1)] }, 0.02, true},
		{"a curve in 20 features", 20, func(i, l int, _ *rand.Rand) float64 { return math.Sin(float64(i*7919%n*(l+1)) / n) }, 0.02, true},
		{"clusters in 20 features", 20, func(i, l int, r *rand.Rand) float64 { return math.Sin(float64(i%150*(l+2)*77)) + r.Float64()/100 }, 0.02, true},
		{"a cube of 20 features", 20, uniform, 0.8, false},
		{"one point", 3, func(_, _ int, _ *rand.Rand) float64 { return 1 }, 0.1, false},
	} {
		m, rng := dense.Matrix[float64]{Rows: n, Cols: c.features, Stride: c.features}, rand.New(rand.NewPCG(1, 2))
		for at := range n * c.features {
			m.Data = append(m.Data, c.at(at/c.features, at%c.features, rng))
		}
		sink := counter{new(atomic.Int64), c.radius * c.radius}
		call := pairs.Begin(t.Context(), &pairs.Request[float64]{Formula: sqDist, X: points.Rows(m), Y: points.Rows(m), Gram: true})
		call.Plan(pairs.Needs{WholeRows: true, LineBytes: 8, Search: pairs.Search{Sign: 1, Filter: pairs.OnMeasures}, Horizon: pairs.Horizon{Sign: 1, Score: sink.cutoff}})
		if call.Boxed() != c.boxed {
			t.Errorf("%s: boxed is %v", c.name, call.Boxed())
		} else if c.boxed {
			if err := pairs.Run(call, sink, new(scratch.Recycler)); err != nil || sink.shown.Load() < n || sink.shown.Load() > n*n/16 {
				t.Errorf("%s: the sink saw %d pairs for each point, with the error %v", c.name, sink.shown.Load()/n, err)
			}
		}
		call.End()
	}
}
