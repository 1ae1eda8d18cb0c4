package tune

// Gemm tunes matrix products.
type Gemm struct {
	// OneCallProducts is the most multiply-adds for which planning would cost more than it saves.
	OneCallProducts float64
	// StripRows is how many rows of C go to one call of the tile, unless they are very cheap.
	StripRows int
	// ScanRows is the most rows of A that scan B, and ScanBytes the most of B that one call of a scan reads.
	ScanRows, ScanBytes int
	// PrefetchRows is how many rows of A leave the tile time to prefetch a B that stays in place.
	PrefetchRows int
	// StreamBytes of neighbouring rows count as one stream from memory.
	StreamBytes int
	// A vector of StreamedTerms streams through a matrix of LargeBytes, unless that has rows of under StreamedCols.
	StreamedTerms, StreamedCols int
	LargeBytes                  float64
	// AliasBytes, a power of two, is the stride at which rows fall in the same sets of the first-level cache.
	// Such rows of A are worth a copy if they meet GatherPanels panels.
	AliasBytes, GatherPanels int
	// PackedCols is the most columns in a packed block, and FlippedCols the least that a flipped one is cut to.
	PackedCols, FlippedCols int
	// TaskBytes of C bound the temporaries of a long sum. AmpleTask entries of it repay a task's packing.
	TaskBytes, AmpleTask int
	// TaskCycles is the work up to which a task takes several blocks.
	TaskCycles float64
	// PartialsLimit is the most entries in the partial results of a product that is cut along its sums.
	PartialsLimit int

	// The tile takes at least StepCycles for each term, and WriteCycles for each register of C.
	StepCycles, WriteCycles float64
	// A scan takes ScanCycles for each sum, and ScanStepCycles for each register of its terms.
	ScanCycles, ScanStepCycles float64
	// Transposing takes MoveCycles for each register. The tile loses ColumnsShare of that to a transposed A.
	MoveCycles, ColumnsShare float64
	// FlipGain is how many times as fast the transposed product must promise to be.
	FlipGain float64
}

var commonGemm = Gemm{
	OneCallProducts: 1 << 17, StripRows: 48, ScanRows: 12, ScanBytes: 2 << 20, PrefetchRows: 4,
	StreamBytes: 8 << 10, StreamedTerms: 1024, StreamedCols: 192, LargeBytes: 24 << 20, AliasBytes: 4 << 10, GatherPanels: 16,
	PackedCols: 2048, FlippedCols: 512, TaskBytes: 2 << 20, AmpleTask: 1 << 15, TaskCycles: 200_000, PartialsLimit: 1 << 19,
	StepCycles: 4.3, WriteCycles: 2.5, ScanCycles: 1, ScanStepCycles: 0.65, MoveCycles: 2.7, ColumnsShare: 1.0 / 16, FlipGain: 1,
}
