package gonumx

import (
	"runtime"

	"gonum.org/v1/gonum/blas"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/cpu"
)

// thresholds hold the sizes below which gonum wins on some choice of a routine's flags.
type thresholds struct {
	// These are lengths of vectors: for Swap and Iamax, for Scal, for a strided Sdot, and for the rest.
	shortRun, scaledRun, stridedRun, run int
	// These are for Gemv: the sides of the matrix, its sides if y is strided, and its area.
	side, stridedSide, area int
	// These replace them where gonum has assembly for the whole routine.
	sideAgainstAssembly, areaAgainstAssembly, transposedSide int
	// These are for Ger: the matrix's height and its width.
	height, width int
	// sharedBytes is the size of a matrix that is worth several workers when it meets a vector.
	sharedBytes int
	// These are orders of half-stored matrices that meet vectors: for Symv, for Syr, and for the rest.
	symv, syr, square int
	// These are for Gemm: m·n·k, and how many calls of Axpy or of Dot gonum would make.
	volume, axpys, dots int
	// These are for Gemm with a transposed B: the columns of C, and for a narrower C
	// the most terms of a sum for each column.
	columns, termsPerColumn int
	// These are the m·n·k and the m·n of a Gemm that is worth several workers.
	sharedVolume, sharedOutputs int
	// These are for a half-stored matrix: the sides and area of its partner in a
	// product, or else its own order.
	depth, face, thin int
	// These are orders too, where gonum's loops run along the partner's rows:
	// for a triangle on the left, and for Syrk without a transpose.
	leftTriangle, gram int
}

var least = thresholds{
	shortRun: 24, scaledRun: 256, stridedRun: 4096, run: 96,
	side: 16, stridedSide: 32, area: 48 * 48, sideAgainstAssembly: 48, areaAgainstAssembly: 96 * 96, transposedSide: 128,
	height: 4, width: 256, sharedBytes: 2 << 20,
	symv: 128, syr: 288, square: 192,
	volume: 8 * 8 * 8, axpys: 20, dots: 64, columns: 16, termsPerColumn: 6, sharedVolume: 1 << 20, sharedOutputs: 8,
	depth: 12, face: 16 * 16, thin: 768, leftTriangle: 16, gram: 20,
}

// gonumHasAssembly says that gonum has vector assembly here, for all of Ger and Dgemv among others.
const gonumHasAssembly = runtime.GOARCH == "amd64"

// The functions below say whether a call is worth taking, which implies that its
// sizes are positive. What turns a tiny call away is inlined, so that it pays next to nothing.

// reaches is false without vector instructions: gonum has assembly for CPUs that simdkern has none for.
func reaches(n, threshold int) bool { return n >= threshold && cpu.Active != cpu.PureGo }

func covers(m, n, side, area int) bool {
	return reaches(min(m, n), side) && int64(m)*int64(n) >= int64(area)
}

// dotPays is for a call that reaches least.run. In float32, gonum's strided loop
// is the quicker one, but its error grows with the length.
func dotPays[T asm.Float](n, incX, incY int) bool {
	return incX == 1 && incY == 1 || min(incX, incY) > 0 && (asm.SizeOf[T]() == 8 || n >= least.stridedRun)
}

// isShared reports whether a matrix that meets a vector is large enough for the workers to share.
func isShared[T asm.Float](m, n int) bool {
	return covers(m, n, least.sideAgainstAssembly, least.sharedBytes/asm.SizeOf[T]())
}

// gemvPays is for a call that covers least.side and least.area.
func gemvPays[T asm.Float](tA blas.Transpose, m, n, incY int) bool {
	switch {
	case !gonumHasAssembly || asm.SizeOf[T]() == 4:
		return incY == 1 || min(m, n) >= least.stridedSide
	case tA == blas.NoTrans:
		return covers(m, n, least.sideAgainstAssembly, least.areaAgainstAssembly)
	}
	// With narrower registers, one core does no better than gonum.
	return cpu.Active == cpu.AVX512 && min(m, n) >= least.transposedSide || isShared[T](m, n)
}

// gerPays is for a call that covers least.height and least.area.
func gerPays[T asm.Float](m, n, incY int) bool {
	if !gonumHasAssembly {
		return min(m, n) >= least.side
	}
	return n >= least.width && (incY == 1 || m >= least.stridedSide) || isShared[T](m, n)
}

// fills reports whether m·n·k reaches least.volume. The first test takes the sizes whose product might overflow.
func fills(m, n, k int) bool { return m|n|k >= least.volume || m*n*k >= least.volume }

// gemmPays is for a call that fills least.volume.
func gemmPays(tA, tB blas.Transpose, m, n, k int) bool {
	const block = 64 // Gonum starts a goroutine for each such square of C, if there are four or more.
	switch {
	case !reaches(min(m, n, k), 1):
		return false
	case max(m, n) > 3*block || min(m, n) > block:
		return true
	case int64(m*n)*int64(k) >= int64(least.sharedVolume):
		return m*n >= least.sharedOutputs
	case tA == blas.NoTrans && tB != blas.NoTrans:
		// A narrow C leaves lanes idle, for all of a long sum. A single column is turned into a row.
		return m*n >= least.dots && (n >= least.columns || n == 1 || k <= least.termsPerColumn*n)
	}
	return k > 1 && m*k >= least.axpys
}

// halfPays is for a half-stored matrix whose partner in a product is order×depth.
func halfPays(order, depth int) bool {
	return covers(order, depth, least.depth, least.face) || depth > 0 && reaches(order, least.thin)
}

// trianglePays is for a call that halfPays has passed. From the right, gonum wins on a single row at any order.
func trianglePays(s blas.Side, m int) bool {
	return m >= least.leftTriangle || s == blas.Right && m > 1
}
