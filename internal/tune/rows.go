package tune

// Rows tunes the row functions.
type Rows struct {
	// TaskBytes is the least that is worth a task.
	TaskBytes int
	// Short is the length, in registers, below which the ends of rows cost more than transposing them.
	Short ShortRows
	// StreamBytes is the size from which an output is not worth keeping in the caches.
	StreamBytes int
	// RunBytes is the shortest stretch of memory that is worth streaming.
	RunBytes int

	// Column means go in strips of StripCols, and add StepRows rows or so before they store their sums.
	StripCols, StepRows int
	// A strip is cut into up to MaxBands bands of at least BandSize numbers.
	MaxBands, BandSize int
	// FoldCols is the width that narrow rows are strung together to reach.
	FoldCols int
}

// ShortRows has a length for each kind of operation. It grows with the work at the end of a row.
type ShortRows struct {
	Plain  float64 // a single fold of the lanes
	Scaled float64 // softmax and centring, which must also transpose their results
	Twice  float64 // two folds or more, for one number a row
	Exact  float64 // a mean
}

var commonRows = Rows{
	TaskBytes: 64 << 10, Short: ShortRows{Plain: 2.5, Scaled: 4, Twice: 7, Exact: 12}, StreamBytes: 8 << 20, RunBytes: 2 << 10,
	StripCols: 4096, StepRows: 16, MaxBands: 16, BandSize: 8192, FoldCols: 256,
}
