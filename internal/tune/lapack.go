package tune

// LAPACK tunes the factorizations.
type LAPACK struct {
	// These are the most rows or columns in a block: of Cholesky, of LU, of QR, and of reflections that are applied later.
	CholeskyBlock, LUBlock, QRBlock, ReflectionBlock int
	// LeafLines is how few rows or columns of a block are factored one at a time.
	LeafLines int
	// VectorOrder is the order of the largest triangle that one worker solves a vector with.
	VectorOrder int
	// StripCols is the most right-hand sides that a worker takes through a solve by itself.
	StripCols int
	// PendingTerms is how many outer products a reduction holds back before it updates the matrix.
	PendingTerms int
	// PartEntries is the least of a matrix that is worth a task when it meets a vector.
	PartEntries int
	// TallRatio is the ratio of its sides from which a matrix gets a QR factorization ahead of its SVD.
	TallRatio float64
	// PoleCycles is the cost of each pole when a secular equation is evaluated, and RootCycles what that costs besides.
	PoleCycles, RootCycles float64

	Least Orders
}

// Orders holds the shorter side of a matrix from which package gonumx beats gonum.
type Orders struct {
	Eigenvalues, Eigenvectors, SingularValues, SingularVectors int
	// These are for the factorizations, for forming Q, and for the condition estimates and their norms.
	Cholesky, LU, QR, Q, Condition, Norm int
	// Strips is for a solve with LU factors, and bounds the number of right-hand sides too.
	Strips int
	// QR, Q, the SVD and a tall LU pay from a shorter side of Thin as well, if the other reaches Long.
	Thin, Long int
	// Without vector instructions, these are for eigenvectors or singular vectors, and for all the rest.
	FallbackVectors, Fallback int
}

var commonLAPACK = LAPACK{
	CholeskyBlock: 96, LUBlock: 96, QRBlock: 64, ReflectionBlock: 128, LeafLines: 16, VectorOrder: 1024, StripCols: 768,
	PendingTerms: 32, PartEntries: 1 << 14, TallRatio: 1.5, PoleCycles: 1.5, RootCycles: 150,
	Least: Orders{
		Eigenvalues: 40, Eigenvectors: 40, SingularValues: 72, SingularVectors: 48,
		Cholesky: 72, LU: 72, QR: 56, Q: 48, Condition: 16, Norm: 32, Strips: 320, Thin: 8, Long: 400,
		FallbackVectors: 192, Fallback: 1024,
	},
}
