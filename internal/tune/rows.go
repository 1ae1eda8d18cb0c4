package tune

// Rows tunes the row functions.
type Rows struct {
	// TaskBytes is the least that is worth a task.
	TaskBytes int
	// ShortRow is the length below which folding a row's lanes costs more than transposing it.
	ShortRow int
	// ShortMeanRegisters is that length in registers for a mean, whose lanes are folded exactly.
	ShortMeanRegisters int
	// StreamBytes is the size from which an output is not worth keeping in the caches.
	StreamBytes int
	// RunBytes is the shortest stretch of memory that is worth streaming.
	RunBytes int

	// Column means go in strips of StripCols, and add at least StepRows rows before they store their sums.
	StripCols, StepRows int
	// A strip is cut into up to MaxBands bands of at least BandSize numbers.
	MaxBands, BandSize int
	// FoldCols is the width that narrow rows are strung together to reach.
	FoldCols int
}

var commonRows = Rows{
	TaskBytes: 64 << 10, ShortRow: 32, ShortMeanRegisters: 8, StreamBytes: 8 << 20, RunBytes: 2 << 10,
	StripCols: 4096, StepRows: 8, MaxBands: 16, BandSize: 8192, FoldCols: 256,
}
