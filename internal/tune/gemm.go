package tune

// Gemm tunes matrix products.
type Gemm struct {
	// OneCallProducts is the most multiply-adds for which planning would cost more than it saves.
	OneCallProducts float64
	// StripRows is how many rows of C go to one call of the tile.
	StripRows int
	// AliasBytes is the stride at which rows of A fall in the same sets of the first-level cache.
	// Such rows are worth a copy if they meet GatherPanels panels.
	AliasBytes, GatherPanels int
	// PackedCols and ScannedCols are the most columns in a task.
	PackedCols, ScannedCols int
	// TaskBytes of C bound the temporaries of a long sum. AmpleTask entries of it repay a task's packing.
	TaskBytes, AmpleTask int
	// PartialsLimit is the most entries in the partial results of a product that is cut along its sums.
	PartialsLimit int
	// A scan takes ScanCycles for each sum, and ScanStepCycles for each register of the terms of two sums.
	// A tile that is one register wide takes NarrowStepCycles for each term of a row.
	ScanCycles, ScanStepCycles, NarrowStepCycles float64
}

var commonGemm = Gemm{
	OneCallProducts: 1 << 17, StripRows: 48, AliasBytes: 4 << 10, GatherPanels: 16, PackedCols: 2048, ScannedCols: 1 << 13,
	TaskBytes: 2 << 20, AmpleTask: 1 << 15, PartialsLimit: 1 << 19, ScanCycles: 4, ScanStepCycles: 1.5, NarrowStepCycles: 0.75,
}
