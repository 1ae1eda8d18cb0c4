package pairs

import (
	"math"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/points"
	"github.com/simdkern/simdkern/internal/precision"
	"github.com/simdkern/simdkern/internal/tune"
)

// A Shape is all that the choice of a route knows about a call and the machine.
type Shape struct {
	N, K, Features int // as the measures see them
	X, Y           points.Storage
	Size           int // of a number, in bytes

	Cycles       float64 // of the measures and the maps, for 64 bytes of values
	Packs, Slots int     // distinct copies of the wide side, and blocks, that the formula needs
	Scannable    bool    // every measure can run along the features of the points as they are stored
	Prepares     bool    // some measure copies or transposes the tall side too
	Expandable   bool    // some measure is a plain squared distance
	Codes        Codes
	Cosines      bool // are what the codes would bound

	Bytes   asm.ByteMethod
	Tile    asm.Shape
	Table   *tune.Table
	Workers func(cycles float64) int
}

// A Method is a way to measure a block.
type Method int

// The methods.
const (
	// Packed copies the wide side into panels for the tile.
	Packed Method = iota
	// InPlace has the tile read the wide side, whose points are columns already, where it lies.
	InPlace
	// Scanned runs along the features of each pair, when the tall side is too short to pay for packing.
	Scanned
)

// A Bound is a cheaper stand-in for a measure.
type Bound int

// The bounds.
const (
	NoBound Bound = iota
	// ScanBound is a scan, for a search. It sums in another order than the tile, so it only filters.
	ScanBound
	// ExpansionBound is ‖x‖²+‖y‖²−2x·y. It filters for a search, and stands wherever it is accurate for the rest.
	ExpansionBound
	// CodeBound is that of a search which has codes, and neither of the above behind them.
	CodeBound
)

// A Route is how a call is measured, and how it is cut into tasks, those into bands, and those into blocks.
type Route struct {
	// Axis is the direction in which each point of X runs through a block. It is Columns if X is the wide side.
	Axis        asm.Axis
	Method      Method
	Bound       Bound
	Coding      Coding
	Rows, Cols  int // of a block
	Slab, Chunk int // features that are packed at once, and summed at once

	Workers       int
	XSize, YSize  int // of a task
	XTasks, Parts int
	Band          int // the most points of X that a sink sees at once
}

// Tasks returns how many tasks there are.
func (r *Route) Tasks() int { return r.XTasks * r.Parts }

// tallAndWide puts what belongs to X and to Y in the order of a block's rows and columns. It is its own inverse.
func tallAndWide[E any](axis asm.Axis, x, y E) (tall, wide E) {
	if axis == asm.Columns {
		return y, x
	}
	return x, y
}

// Choose returns the route for a shape and a sink. It depends on nothing else.
func Choose(s *Shape, need *Needs) (r Route) {
	r.Coding, r.Axis = s.coding(need), s.axis(need)
	if r.Coding.Pays() && s.N > s.Table.Search.Codes.WideQueries {
		r.Axis = asm.Rows // so that all of a task's queries share each stripe's codes
	}
	if r.Method, r.Bound = s.method(need, r.Axis); r.Coding.Pays() && r.Bound == NoBound {
		r.Bound = CodeBound
	}
	r.Slab, r.Chunk = precision.Slab, precision.ChunkOf(s.Features, s.Size)
	switch tall, _ := tallAndWide(r.Axis, s.N, s.K); {
	case r.Method == InPlace:
		r.Slab, r.Chunk = s.Table.Streams, s.Table.Streams
	case s.Features > r.Slab && tall >= s.Table.Pairs.DeepRows && !r.Coding.Pays() && s.Scannable:
		// Each block packs for itself, and shallow panels let it be wide. But a circle's features change their order with the slab.
		r.Slab = precision.Chunk
	}
	s.sizeBlocks(&r, need)

	values := float64(s.N) * float64(s.K)
	if need.Triangle {
		values /= 2
	}
	reading := 4 * float64(max(s.Features, 1)) * (float64(s.N) + float64(s.K))
	cycles := (values*(s.Cycles+need.Cycles) + reading) * float64(s.Size) / 64
	r.Workers = s.Workers(cycles)
	if r.Coding.Pays() {
		s.cutCoded(&r, need)
	} else {
		s.cut(&r, need, cycles)
		if r.Axis == asm.Columns && need.Ordered && need.MaxParts > 0 && r.Band < r.Cols {
			r.Cols = r.Band // and what the blocks lose in width, they gain in height
			s.sizeRows(&r)
		}
	}
	return r
}

func (s *Shape) axis(need *Needs) asm.Axis {
	t, lanes, xWide := s.Table, s.Tile.Lanes, false
	idle, dearY := dense.RoundUp(s.N, lanes)-s.N, s.Features >= 32 && s.Y.Contiguous()
	switch {
	case need.LineBytes == 0:
		// Packing X and transposing the result pay where Y would leave most lanes idle, or where packing Y would be most of the work.
		narrow := s.K <= 2 || s.K <= t.ScanRows && s.Features >= 2*lanes || s.K < lanes && !s.X.Contiguous()
		few := s.Y == points.InRows && !s.Prepares && !need.Measures && s.N <= t.Pairs.FewPoints && idle < t.Pairs.IdleLanes && (s.N >= lanes || lanes <= 2*t.Pairs.IdleLanes)
		xWide = narrow && s.K < s.N || few && dearY && s.N > t.ScanRows && s.K > t.Pairs.LongRun
	case need.LineBytes > t.Pairs.ScratchBytes/s.Tile.Panel:
	case s.Y == points.InPanels && (s.N < s.Tile.Panel || s.N < 4*s.Tile.Panel && need.LineBytes <= t.Pairs.LightLineBytes):
		xWide = s.K < s.N
	default:
		// Less than a panel of X is still the better side if it fills its registers and Y is costly to pack.
		fills := s.N > t.ScanRows && idle <= t.Pairs.IdleLanes
		// Idle lanes cost a search nothing while it waits for memory.
		waits := need.Search.Filter != OnValues && s.N > 1 && s.N*s.Size <= asm.CacheLine && s.K > 4*t.L3/s.Size/max(s.Features, 1)
		xWide = s.N >= min(s.K, s.Tile.Panel) || (fills || waits) && dearY
	}
	if xWide {
		return asm.Columns
	}
	return asm.Rows
}

func (s *Shape) method(need *Needs, axis asm.Axis) (Method, Bound) {
	tall, wide := tallAndWide(axis, s.N, s.K)
	_, storage := tallAndWide(axis, s.X, s.Y)
	t, searching := s.Table, need.Search.Sign != 0
	scans := s.Scannable && tall <= t.ScanRows && storage.Contiguous() && (s.Features >= s.Tile.Lanes || wide < s.Tile.Lanes && !searching)
	expands := s.Expandable && s.Features >= t.Pairs.ExpandFeatures && s.Features <= precision.Chain*precision.Chunk &&
		min(s.N, s.K) >= t.Pairs.ExpandPoints && float64(s.N)*float64(s.K) >= max(t.Pairs.ExpandProducts/float64(s.Features), 16*samplePairs)
	switch {
	case scans && !searching:
		return Scanned, NoBound
	case scans && s.filterPays(need, t.Search.GatherCycles/4):
		return Packed, ScanBound
	case expands && (!searching || s.filterPays(need, t.Pairs.ExpandSaving)):
		return Packed, ExpansionBound
	case tall <= 2*s.Tile.Rows && storage == points.InColumns && (!searching || s.Features <= t.Streams):
		return InPlace, NoBound
	}
	return Packed, NoBound
}

// filterPays reports whether a bound that saves so many cycles on each 64 bytes
// of a pair's features makes up for measuring the survivors again.
func (s *Shape) filterPays(need *Needs, saving float64) bool {
	t, lines := &s.Table.Search, float64(s.Features*s.Size)/64
	keeps := float64(need.Search.Keeps)
	survivors := keeps * (2 + math.Log(float64(s.K)/max(keeps, 1)+1))
	return need.Search.Filter != OnValues && float64(s.K)*lines*saving > survivors*t.Remeasuring(lines)
}

func (s *Shape) sizeBlocks(r *Route, need *Needs) {
	t, features := s.Table, max(s.Features, 1)
	tall, wide := tallAndWide(r.Axis, s.N, s.K)
	scans := r.Method == Scanned || r.Bound == ScanBound
	r.Rows = dense.RoundUp(max(need.Rows, 1), s.tileRows(r))
	if features > precision.Slab {
		r.Rows = max(r.Rows, t.Pairs.DeepRows)
	}
	cols, entries := t.Pairs.RunBytes/s.Size, t.BlockBytes()/s.Size
	switch {
	case r.Axis == asm.Columns:
		// Narrow blocks stay in the cache, but with many features each pass over the tall side must do more.
		cols = min(max(entries/max(min(r.Rows, tall), 1), 4*features), cols)
		if need.LineBytes > 0 {
			cols = min(cols, t.Pairs.ScratchBytes/need.LineBytes)
		}
	case need.Triangle:
		cols /= 2
	}
	stripeBytes, unit := t.PackedBytes(), s.Tile.Panel
	if tall <= 8*s.Tile.Rows && r.Method != InPlace && (!scans || tall > 1) {
		stripeBytes = t.BlockBytes() // so few rows reuse the wide side that it had better not leave the first-level cache
	}
	switch {
	case r.Method == Scanned:
		unit = s.Tile.Lanes
	case r.Coding.Pays() && r.Axis == asm.Rows:
		// The first stripe goes plainly, so it is no longer than it need be.
		stripeBytes, unit, cols = t.PackedBytes(), asm.CodeGroup, min(cols, max(r.Coding.Lead, s.K/t.Search.Codes.Stripes, 2*asm.CodeGroup))
	case r.Axis == asm.Columns && need.Ordered && min(wide, stripeBytes/s.Size/min(features, r.Slab)/s.Packs, cols) >= 2*s.busyWidth():
		unit = s.busyWidth()
	}
	depth, room := min(features, r.Slab), t.Pairs.ScratchBytes/s.Size
	r.Cols = dense.EvenSize(wide, min(cols, stripeBytes/s.Size/depth/s.Packs, room/s.Slots/r.Rows), unit)
	s.sizeRows(r)
	if r.Coding.Pays() && r.Axis == asm.Columns {
		r.Rows = dense.RoundUp(r.Rows, 3*asm.CodeGroup) // whole groups, and whole tiles
	}
}

// sizeRows makes the blocks as high as the cache allows at their width.
func (s *Shape) sizeRows(r *Route) {
	tall, _ := tallAndWide(r.Axis, s.N, s.K)
	t, height, depth := s.Table, s.tileRows(r), min(max(s.Features, 1), r.Slab)
	r.Rows = max(r.Rows, min(t.BlockBytes()/r.Cols, t.PassingBytes(r.Cols*depth*s.Size)/depth)/s.Size/height*height)
	r.Rows = max(min(r.Rows, tall, max(t.Pairs.ScratchBytes/s.Size/max(s.Slots*r.Cols, depth), s.Tile.Rows)), 1)
}

// tileRows is the height that a block's is a multiple of.
func (s *Shape) tileRows(r *Route) int {
	height := s.Tile.Rows
	if r.Bound == ExpansionBound && s.Table.Pairs.Crosses {
		height = crossedBlockRows
	}
	if tall, _ := tallAndWide(r.Axis, s.X, s.Y); tall == points.InPanels {
		return height / gcd(height, s.Tile.Panel) * s.Tile.Panel // the tile reads whole panels where they lie
	}
	return height
}

// busyWidth is how many lines a sink needs side by side, for their chains of sums to keep the core busy.
func (s *Shape) busyWidth() int { return 8 * s.Tile.Lanes }

// cut halves the tasks until there are enough, by the cheapest cuts first.
func (s *Shape) cut(r *Route, need *Needs, cycles float64) {
	// More tasks than workers even out their speeds, and the emptiness under a triangle.
	t, workers := s.Table, float64(r.Workers)
	wanted := min(8*workers, max(2*workers, cycles/(16*t.Grain)))
	if need.Ordered {
		workers = cycles / t.Grain
		wanted = min(max(workers/16, min(workers, 8)), 4*tune.ManyCores)
	}
	if need.Triangle {
		wanted *= 4
	}
	r.XSize, r.YSize, r.XTasks, r.Parts = max(s.N, 1), max(s.K, 1), min(s.N, 1), 1
	tall, wide := tallAndWide(r.Axis, &r.XSize, &r.YSize)
	halve := func(size *int, least, unit int) {
		for workers >= 2 && r.Tasks() > 0 && float64(r.Tasks()) < wanted && *size > max(least+least/2, unit) {
			half := dense.RoundUp(dense.CeilDiv(*size, 2), unit)
			if size == &r.YSize && need.MaxParts > 0 && dense.CeilDiv(s.K, half) > need.MaxParts {
				return
			}
			*size = half
			r.XTasks, r.Parts = dense.CeilDiv(s.N, r.XSize), max(dense.CeilDiv(s.K, r.YSize), 1)
		}
	}
	narrowest := r.Cols
	switch {
	case r.Axis == asm.Rows:
		halve(tall, t.Pairs.LongRun, r.Rows)
	case float64(s.K)*float64(s.Features) > float64(t.L3/s.Size):
		narrowest = min(r.Cols, 8*s.Tile.Panel) // each band reads all of Y, so narrow ones are cheap only while Y stays in the cache
	default:
		narrowest = min(r.Cols, 2*s.Tile.Panel)
	}
	halve(wide, 8*r.Cols, r.Cols)
	if r.Axis == asm.Columns && need.Ordered {
		halve(wide, max(narrowest, s.busyWidth()), s.busyWidth())
	} else {
		halve(wide, narrowest, s.Tile.Panel)
	}
	if r.Axis == asm.Columns && need.MaxParts > 0 {
		wanted = min(wanted, 2*min(workers, tune.ManyCores/2)) // each further part starts afresh, and must be merged
	}
	shortest := t.Pairs.DeepRows / 2
	if r.Axis == asm.Columns && need.Ordered {
		shortest, workers = t.Pairs.LongRun/2, min(workers, max(workers/4, 2)) // a sum is cut for cores that may not be there
	}
	halve(tall, shortest, r.Rows)
	halve(wide, 0, s.Tile.Panel)
	// Short tasks spend much of their time packing, so they come only before an idle worker.
	wanted = min(wanted, workers)
	halve(tall, shortest/16, s.Tile.Rows)

	switch r.Band = r.XSize; {
	case r.Axis == asm.Columns:
		r.Band = min(r.Band, r.Cols)
	case need.LineBytes > 0:
		r.Band = max(min(r.Band, t.Pairs.ScratchBytes/need.LineBytes), 1)
	}
}
