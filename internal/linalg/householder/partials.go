package householder

import (
	"context"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/linalg"
	"github.com/simdkern/simdkern/internal/pool"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/tune"
)

// band is how many rows go to one call of a routine. So many columns fill a cache line.
const band = 8

// aligned returns the column that starts j's cache line. A pass over the
// matrix starts there, with zeros in its vector up to column j.
func aligned(j int) int { return j / band * band }

// partials lets workers share a sum of a matrix's rows. The rows are cut into parts
// by the shape alone, and each part has its own sums, so the bits never change.
type partials struct {
	sums  linalg.Matrix
	parts int
}

// partsFor returns a power of two, which most numbers of workers divide.
func partsFor(entries float64) int {
	parts := 1
	// Adding up the parts is one worker's job, so their number grows only as the side of the matrix does.
	for parts < tune.ManyCores && entries >= float64(2*parts*parts*tune.Active.LAPACK.PartEntries) {
		parts *= 2
	}
	return parts
}

func newPartials(arena *scratch.Arena, entries float64, n int) partials {
	return partials{sums: linalg.Scratch(arena, partsFor(entries), n, false)}
}

// start returns a part's n sums, which are zero from column j's cache line on.
func (p *partials) start(part, j, n int) []float64 {
	sums := p.sums.Row(part, n)
	clear(sums[aligned(j):])
	return sums
}

// run does the parts of a job that reads so many entries, and returns the total of their sums from column j to n.
func (p *partials) run(ctx context.Context, job pool.Job, entries float64, j, n int) ([]float64, error) {
	p.parts = partsFor(entries)
	workers := 1
	if p.parts > 1 {
		workers = pool.Workers()
	}
	err := pool.Run(ctx, workers, p.parts, job)
	total := p.sums.Row(0, n)[j:]
	for part := 1; part < p.parts; part++ {
		asm.Axpy(1, p.sums.Row(part, n)[j:], total)
	}
	return total, err
}
