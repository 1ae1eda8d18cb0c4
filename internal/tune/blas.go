package tune

// BLAS holds the sizes below which gonum beats package gonumx on some choice of a routine's flags.
type BLAS struct {
	// These are lengths of vectors: for Swap and Iamax, for Scal, for a strided Sdot, and for the rest.
	ShortRun, ScaledRun, StridedRun, Run int
	// These are for Gemv: the sides of the matrix, its sides if y is strided, and its area.
	Side, StridedSide, Area int
	// These replace them where gonum has assembly for the whole routine.
	SideAgainstAssembly, AreaAgainstAssembly, TransposedSide int
	// These are for Ger: the matrix's height and its width.
	Height, Width int
	// SharedBytes is the size of a matrix that is worth several workers when it meets a vector.
	SharedBytes int
	// These are orders of half-stored matrices that meet vectors: for Symv, for Syr, and for the rest.
	Symv, Syr, Square int
	// These are for Gemm: m·n·k, and how many calls of Axpy or of Dot gonum would make.
	Volume, Axpys, Dots int
	// These are for Gemm with a transposed B: the columns of C, and for a narrower C
	// the most terms of a sum for each column.
	Columns, TermsPerColumn int
	// These are the m·n·k and the m·n of a Gemm that is worth several workers.
	SharedVolume, SharedOutputs int
	// These are for a half-stored matrix: the sides and area of its partner in a
	// product, or else its own order.
	Depth, Face, Thin int
	// These are for a thinner partner: the least order, and the area that it needs unless gonum's loops are as short as it is thin.
	ThinOrder, ThinFace int
	// These are orders too, where gonum's loops run along the partner's rows:
	// for a triangle on the left, and for Syrk without a transpose.
	LeftTriangle, Gram int
}

var commonBLAS = BLAS{
	ShortRun: 24, ScaledRun: 256, StridedRun: 4096, Run: 96,
	Side: 16, StridedSide: 32, Area: 48 * 48, SideAgainstAssembly: 48, AreaAgainstAssembly: 96 * 96, TransposedSide: 128,
	Height: 4, Width: 256, SharedBytes: 2 << 20,
	Symv: 128, Syr: 288, Square: 192,
	Volume: 8 * 8 * 8, Axpys: 20, Dots: 64, Columns: 16, TermsPerColumn: 6, SharedVolume: 1 << 20, SharedOutputs: 8,
	Depth: 12, Face: 16 * 16, Thin: 768, ThinOrder: 32, ThinFace: 256, LeftTriangle: 16, Gram: 20,
}
