package pairs

import (
	"testing"

	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/internal/formula"
	"github.com/simdkern/simdkern/internal/scratch"
)

// Typical jobs must come in enough tasks for 64 cores, and leave little to merge on one.
func TestWorkSplitsForManyCores(t *testing.T) {
	backends.Each(t, func(t *testing.T) {
		for _, c := range []struct {
			job     string
			n, k, p int
		}{
			{"store", 4000, 4000, 32}, {"store", 1000000, 10, 8}, {"store", 1, 1000000, 128}, {"triangle", 4000, 4000, 256},
			{"rank", 1000000, 16, 3}, {"rank", 100000, 256, 32}, {"rank", 1000, 100000, 128}, {"rank", 1, 1000000, 768},
			{"multiply", 20000, 20000, 3}, {"multiply", 100, 1000000, 32}, {"multiply", 1, 10000000, 8},
		} {
			pairs := Pairs[float32]{Formula: formula.New(formula.SqDist, formula.Exp(-1, 1)), X: rowsOf[float32](nil, c.n, c.p), Y: rowsOf[float32](nil, c.k, c.p)}
			p, err := newPlan(t.Context(), &pairs)
			if err != nil {
				t.Fatal(err)
			}
			backends.WithWorkers(manyCores, func() {
				p.arrange(map[string]needs{
					"store": p.storeNeeds(false), "triangle": p.storeNeeds(true), "rank": p.rankNeeds(10), "multiply": p.multiplyNeeds(1, false),
				}[c.job])
			})
			// Merging one number costs about as much as 300 multiply-adds.
			serial := 0.0
			if merged := map[string]float64{"rank": 10, "multiply": 1}[c.job]; p.parts > 1 {
				serial = 300 * merged * float64(p.parts) / (float64(c.k) * float64(c.p+16))
			}
			t.Logf("%v: %d tasks, %d parts of y, blocks of %d×%d, serial share %.2g%%", c, p.tasks(), p.parts, p.rows, p.cols, 100*serial)
			if p.tasks() < manyCores || serial > 0.01 || p.xTasks != scratch.CeilDiv(c.n, p.xSize) {
				t.Errorf("%v splits badly", c)
			}
			p.free()
		}
	})
}
