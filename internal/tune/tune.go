// Package tune holds every number that was chosen for speed, as one table for
// each kind of CPU. Changing one may change a result's last bits, but never its
// accuracy: what that rests on is in package precision.
package tune

import (
	"cmp"

	"github.com/simdkern/simdkern/internal/cpu"
)

// A Table tunes the library for one kind of CPU.
type Table struct {
	// L1 and L2 are the bytes of a core's data caches. L3 is how much of the last level a call can count on.
	L1, L2, L3 int
	// Streams is how many rows of memory the hardware can prefetch at once.
	Streams int
	// Grain is the least work, in cycles, that is worth handing to a helper.
	Grain float64
	// ScanRows is how few points on one side make packing the other cost more than it saves.
	ScanRows int

	Cycles    Cycles
	Pairs     Pairs
	Search    Search
	Tree      Tree
	Where     Where
	Symmetric Symmetric
	Gradient  Gradient
	Gemm      Gemm
	Rows      Rows
	Linalg    Linalg
	BLAS      BLAS
	LAPACK    LAPACK
}

// ManyCores is how many workers a sum is cut for when its bits must not depend on their real number.
const ManyCores = 64

// BlockBytes is the size of a block of values, which stays in the first-level cache from pass to pass.
func (t *Table) BlockBytes() int { return t.L1 }

// PackedBytes is the size of the packed points that stay in the second-level cache while others pass by.
func (t *Table) PackedBytes() int { return t.L2 / 2 }

// PassingBytes is the size of the points that pass by so many packed ones at once, while as many more are prefetched.
func (t *Table) PassingBytes(packed int) int { return (t.L2*5/8 - packed) / 2 }

// Cycles are rough costs of 64 bytes of values. They decide how many workers a call gets, and which route.
type Cycles struct {
	Arithmetic, Root, Exp, Tanh, Log, Pow, Matern, Table, Callback float64 // of the maps
	RowPass, RowExp                                                float64 // of the row functions
	Store, Sift, Visit, ExpSum                                     float64 // of the sinks
}

// Pairs tunes the block driver.
type Pairs struct {
	// RunBytes is how long a block's row must be to write memory at full speed.
	RunBytes int
	// ShortRowBytes is the length below which a row's ends cost as much as its middle.
	ShortRowBytes int
	// ScratchBytes bounds each of a worker's larger needs: a sink's state, the blocks, a callback's points.
	ScratchBytes int
	// LineRows is the height at which a sink's work for each line of a block hardly counts.
	LineRows int
	// DeepRows is the height of a block that has so many features that it must pack for itself.
	DeepRows int
	// LongRun is the number of rows over which packing costs next to nothing.
	LongRun int
	// IdleLanes is how many empty lanes cost as much as packing the other side.
	IdleLanes int
	// FewPoints is the most in X for which packing Y costs more than transposing their rows of the result.
	FewPoints int
	// A sink with at most LightLineBytes for each line is as fast along the rows, and so leaves a packed Y the wide side.
	LightLineBytes int
	// StripCols columns of a product's right side keep each step short, and cost far more than computing the matrix again.
	StripCols int
	// MergeLimit is the most numbers in the partial results of a call.
	MergeLimit int

	// StreamBytes is the size from which a result would not stay in the cache, so that its old contents need not be read.
	StreamBytes int
	// HiddenCycles is the cost from which the tile has time to fetch its part of the result.
	HiddenCycles float64
	// MirrorCycles is the cost from which an entry is cheaper to transpose than to compute, in blocks of MirrorRows.
	MirrorCycles float64
	MirrorRows   int

	// The norm expansion pays from this many features, points on each side, and multiply-adds in all.
	ExpandFeatures, ExpandPoints int
	ExpandProducts               float64
	// ExpandSaving is the cycles that a search counts on it to save on each 64 bytes of a pair's features.
	ExpandSaving float64
	// Crosses says that the core can keep its adders and its multipliers full at once, so that Winograd's product pays.
	Crosses bool
}

// Linalg tunes the triangular routines.
type Linalg struct {
	// TaskWidth is the bytes of each row that a task copies, so that the copy stays in the second-level cache.
	TaskWidth int
	// BandRows keeps a band of features in the cache through all the passes of its division by a triangle.
	BandRows int
}

// Active is the table in use. Only tests and benchmarks change it, and not during a call.
var Active = For(cpu.Describe())

// For returns the table for some cores. Sizes beyond those of any real core are a virtual machine's inventions.
func For(core cpu.Core) Table {
	t := common
	switch core.Kind {
	case cpu.Zen:
		t.Pairs.ExpandFeatures = 24 // subtractions have pipes of their own, but the core cannot issue enough to fill all four
	case cpu.Zen5:
		// (x−y)² costs no more than x·y, so only Winograd's product gains anything, and too little for a search to filter by it.
		p := &t.Pairs
		p.Crosses, p.ExpandFeatures, p.ExpandPoints, p.ExpandProducts, p.ExpandSaving = core.Level != cpu.PureGo, 28, 128, 1<<26, 0
	case cpu.Arm:
		t.L1 = 64 << 10
	}
	// The costs count cycles of a core that takes two 64-byte operations in each. Others need twice as many or more.
	switch {
	case core.Level == cpu.PureGo:
		t.Grain /= 8
	case core.Level != cpu.AVX512 || core.Kind == cpu.Zen:
		t.Grain /= 2
	}
	if core.Level == cpu.AVX512 {
		t.Gemm.FlipGain = 1.25 // its transpositions are dearer
	}
	t.L1 = min(max(cmp.Or(core.L1, t.L1), 32<<10), 64<<10)
	t.L2 = min(max(cmp.Or(core.L2, t.L2), 256<<10), 2<<20)
	return t
}

// common is what the kinds of CPU have not been found to differ in.
var common = Table{
	L1: 32 << 10, L2: 1 << 20, L3: 4 << 20, Streams: 16, Grain: 40_000, ScanRows: 4,
	Cycles: Cycles{
		Arithmetic: 2, Root: 7, Exp: 6, Tanh: 10, Log: 13, Pow: 35, Matern: 14, Table: 32, Callback: 100,
		RowPass: 4, RowExp: 12,
		Store: 2, Sift: 2, Visit: 16, ExpSum: 8,
	},
	Pairs: Pairs{
		RunBytes: 4 << 10, ShortRowBytes: 1 << 10, ScratchBytes: 2 << 20,
		LineRows: 48, DeepRows: 192, LongRun: 1024, IdleLanes: 4, FewPoints: 32, LightLineBytes: 48, StripCols: 4096, MergeLimit: 1 << 18,
		StreamBytes: 24 << 20, HiddenCycles: 16, MirrorCycles: 24, MirrorRows: 96,
		ExpandFeatures: 12, ExpandPoints: 16, ExpandProducts: 1 << 21, ExpandSaving: 0.5,
	},
	Search: commonSearch, Tree: commonTree, Where: commonWhere, Symmetric: commonSymmetric, Gradient: commonGradient,
	Gemm:   commonGemm,
	Rows:   commonRows,
	Linalg: Linalg{TaskWidth: 1024, BandRows: 512},
	BLAS:   commonBLAS,
	LAPACK: commonLAPACK,
}
