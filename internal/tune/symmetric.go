package tune

// Symmetric tunes the product of a symmetric matrix, which cuts the points into spans and takes each pair of spans once.
type Symmetric struct {
	// ColumnCycles is about twice what each column of the right side adds to 64 bytes of values, when they are used twice.
	ColumnCycles float64
	// A span has at least ShortSpan points, and LongSpan once there are EnoughSpans. With fewer than FewestSpans little is saved.
	ShortSpan, LongSpan      int
	FewestSpans, EnoughSpans int
}

var commonSymmetric = Symmetric{ColumnCycles: 2, ShortSpan: 128, LongSpan: 1024, FewestSpans: 4, EnoughSpans: 20}
