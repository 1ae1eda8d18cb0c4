package pairs

import (
	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/gemm"
	"github.com/simdkern/simdkern/internal/pool"
	"github.com/simdkern/simdkern/internal/scratch"
)

// geometry is how a call is cut up: into tasks, those into bands, and those into blocks.
type geometry struct {
	shape       asm.Shape
	flipped     bool // X is the wide side, so a point's entries lie down a column
	scanned     bool // the tall side is too short to pay for packing
	inPlace     bool // likewise, and the wide side's points are columns already
	rows, cols  int  // of a block
	slab, chunk int  // features that are packed at once, and summed at once

	workers       int
	xSize, ySize  int // of a task
	xTasks, parts int
	band          int // the most points of X that a sink sees at once
}

func (g *geometry) tasks() int { return g.xTasks * g.parts }

// axis is the direction of each point of X in a block.
func (g *geometry) axis() asm.Axis {
	if g.flipped {
		return asm.Columns
	}
	return asm.Rows
}

// needs is what a sink asks of the geometry.
type needs struct {
	reduces   bool    // it keeps a result for each point of X, which is cheapest with a point in each lane
	rows      int     // its work for each line of a block pays off from this height
	cycles    float64 // its own work for 64 bytes of values
	lineBytes int     // its state for each point of a band
	maxParts  int     // of Y, whose results it must merge; 0 for any number
	ordered   bool    // its bits depend on the cuts, so they must not depend on the workers
	triangle  bool    // it skips what lies below the diagonal
}

const (
	blockBytes    = 36 << 10 // of values, which about fill the first-level cache
	runBytes      = 4 << 10  // of a block's row: enough to write memory at full speed
	shortRowBytes = 1 << 10  // below this, a row's ends cost as much as its middle
	cachedBytes   = 4 << 20  // of points, which the last-level cache can be trusted to keep
	stateBytes    = 2 << 20  // of a sink, for a band
	slabDepth     = 1024     // features that are packed at once
	streams       = 16       // rows of memory that the hardware can prefetch at once
	deepRows      = 192      // of a block that must pack for itself
	scanRows      = 4        // points on the tall side, up to which packing costs more than it saves
	idleLanes     = 4        // of the wide side, which cost about what packing the other side would
	mergeLimit    = 1 << 18  // numbers in the results of all parts
	manyCores     = 64       // what an ordered sink is cut for
)

// arrange settles the geometry.
func (p *plan[T]) arrange(need needs) {
	p.shape = asm.ShapeOf[T]()
	size, first := asm.SizeOf[T](), &p.measures[0]
	n, k, depth := p.X.N, p.Y.N, max(first.x.P, 1)

	switch {
	case !need.reduces:
		// Packing X and transposing the result pay only where Y would leave most lanes idle.
		narrow := k <= 2 || k <= scanRows && depth >= 2*p.shape.Lanes || k < p.shape.Lanes && !first.x.contiguous()
		p.flipped = narrow && k < n
	case need.lineBytes > stateBytes/p.shape.Panel:
	case first.y.prepared() && n < 4*p.shape.Panel: // with more, unpacking Y hardly counts
		p.flipped = k < n
	default:
		// Less than a panel of X is still the better side if it fills its registers and Y is costly to pack.
		fits := n > scanRows && scratch.RoundUp(n, p.shape.Lanes)-n <= idleLanes
		p.flipped = n >= min(k, p.shape.Panel) || fits && depth >= 32 && first.y.contiguous()
	}
	tall, wide := first.x, first.y
	if p.flipped {
		tall, wide = wide, tall
	}
	p.scanned = tall.N <= scanRows && wide.contiguous() && (depth >= p.shape.Lanes || wide.N < p.shape.Lanes)
	p.inPlace = tall.N <= 2*p.shape.Rows && wide.layout == byCols && !wide.selected
	p.slab, p.chunk = slabDepth, gemm.Chunk
	if p.inPlace {
		p.slab, p.chunk = streams, streams
	}
	p.sizeBlocks(need, size, tall.N, wide.N, depth)

	values := float64(n) * float64(k)
	if need.triangle {
		values /= 2
	}
	reading := 4 * float64(depth) * (float64(n) + float64(k))
	cycles := (values*(p.cycles()+need.cycles) + reading) * float64(size) / 64
	p.workers = pool.WorkersFor(cycles)
	p.cut(need, cycles)
}

func (p *plan[T]) sizeBlocks(need needs, size, tall, wide, depth int) {
	packedBytes := gemm.PackedBytes
	if tall <= 8*p.shape.Rows && !p.inPlace && (!p.scanned || tall > 1) {
		packedBytes = blockBytes // so few rows reuse the wide side that it had better not leave the first-level cache
	}
	p.rows = max(need.rows, p.shape.Rows)
	if depth > slabDepth {
		p.rows = max(p.rows, deepRows)
	}
	cols := runBytes / size
	switch {
	case p.flipped:
		// Narrow blocks stay in the cache, but with many features each pass over the tall side must do more.
		cols = min(max(blockBytes/size/max(min(p.rows, tall), 1), 4*depth), cols)
		if need.lineBytes > 0 {
			cols = min(cols, stateBytes/need.lineBytes)
		}
	case need.triangle:
		cols /= 2
	}
	unit := p.shape.Panel
	if p.scanned {
		unit = p.shape.Lanes
	}
	cols = min(cols, packedBytes/size/min(depth, p.slab)/len(p.measures))
	p.cols = scratch.EvenSize(wide, cols, unit)
	p.rows = max(p.rows, blockBytes/size/p.cols/p.shape.Rows*p.shape.Rows)
	p.rows = max(min(p.rows, tall), 1)
}

// cut halves the tasks until there are enough, by the cheapest cuts first.
func (p *plan[T]) cut(need needs, cycles float64) {
	// More tasks than workers even out their speeds, and the emptiness under a triangle.
	workers := float64(p.workers)
	wanted := min(8*workers, max(2*workers, cycles/(16*pool.Grain)))
	if need.ordered {
		workers = cycles / pool.Grain
		wanted = min(max(workers/16, min(workers, 8)), 4*manyCores)
	}
	if need.triangle {
		wanted *= 4
	}
	p.xSize, p.ySize, p.xTasks, p.parts = max(p.X.N, 1), max(p.Y.N, 1), min(p.X.N, 1), 1
	tall, wide, narrow := &p.xSize, &p.ySize, p.cols
	if p.flipped {
		// Each band reads all of Y, so narrow ones are cheap only while Y stays in the cache.
		panels := 2
		if float64(p.Y.N)*float64(p.Y.P) > float64(cachedBytes/asm.SizeOf[T]()) {
			panels = 8
		}
		tall, wide, narrow = wide, tall, min(p.cols, panels*p.shape.Panel)
	}
	halve := func(size *int, least, unit int) {
		for workers >= 2 && p.tasks() > 0 && float64(p.tasks()) < wanted && *size > max(least+least/2, unit) {
			half := scratch.RoundUp(scratch.CeilDiv(*size, 2), unit)
			if size == &p.ySize && need.maxParts > 0 && scratch.CeilDiv(p.Y.N, half) > need.maxParts {
				return
			}
			*size = half
			p.xTasks, p.parts = scratch.CeilDiv(p.X.N, p.xSize), max(scratch.CeilDiv(p.Y.N, p.ySize), 1)
		}
	}
	const longRun = 1024 // rows, over which packing costs next to nothing
	if !p.flipped {
		halve(tall, longRun, p.rows)
	}
	halve(wide, 8*p.cols, p.cols)
	halve(wide, narrow, p.shape.Panel)
	if p.flipped && need.maxParts > 0 {
		wanted = min(wanted, 2*min(workers, manyCores/2)) // each further part starts afresh, and must be merged
	}
	halve(tall, deepRows/2, p.rows)
	halve(wide, 0, p.shape.Panel)
	// Short tasks spend much of their time packing, so they come only before an idle worker.
	wanted = min(wanted, workers)
	halve(tall, 0, p.shape.Rows)

	switch p.band = p.xSize; {
	case p.flipped:
		p.band = min(p.band, p.cols)
	case need.lineBytes > 0:
		p.band = max(min(p.band, stateBytes/need.lineBytes), 1)
	}
}

// partsFor returns into how many parts Y may be cut, if each leaves so many numbers for each point of X.
func (p *plan[T]) partsFor(numbers int) int {
	return max(mergeLimit/max(p.X.N, 1)/max(numbers, 1), 1)
}
