package gonumx

import (
	"runtime"

	"gonum.org/v1/gonum/blas"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/cpu"
	"github.com/simdkern/simdkern/internal/tune"
)

// least holds the sizes from which a call is worth taking.
var least = tune.Active.BLAS

// gonumHasAssembly says that gonum has vector assembly here, for all of Ger and Dgemv among others.
const gonumHasAssembly = runtime.GOARCH == "amd64"

// The functions below say whether a call is worth taking, which implies that its
// sizes are positive. What turns a tiny call away is inlined, so that it pays next to nothing.

// reaches is false without vector instructions: gonum has assembly for CPUs that simdkern has none for.
func reaches(n, threshold int) bool { return n >= threshold && cpu.Active != cpu.PureGo }

func covers(m, n, side, area int) bool {
	return reaches(min(m, n), side) && int64(m)*int64(n) >= int64(area)
}

// dotPays is for a call that reaches least.Run. In float32, gonum's strided loop
// is the quicker one, but its error grows with the length.
func dotPays[T asm.Float](n, incX, incY int) bool {
	return incX == 1 && incY == 1 || min(incX, incY) > 0 && (asm.SizeOf[T]() == 8 || n >= least.StridedRun)
}

// isShared reports whether a matrix that meets a vector is large enough for the workers to share.
func isShared[T asm.Float](m, n int) bool {
	return covers(m, n, least.SideAgainstAssembly, least.SharedBytes/asm.SizeOf[T]())
}

// gemvPays is for a call that covers least.Side and least.Area.
func gemvPays[T asm.Float](tA blas.Transpose, m, n, incY int) bool {
	switch {
	case !gonumHasAssembly || asm.SizeOf[T]() == 4:
		return incY == 1 || min(m, n) >= least.StridedSide
	case tA == blas.NoTrans:
		return covers(m, n, least.SideAgainstAssembly, least.AreaAgainstAssembly)
	}
	// With narrower registers, one core does no better than gonum.
	return cpu.Active == cpu.AVX512 && min(m, n) >= least.TransposedSide || isShared[T](m, n)
}

// gerPays is for a call that covers least.Height and least.Area.
func gerPays[T asm.Float](m, n, incY int) bool {
	if !gonumHasAssembly {
		return min(m, n) >= least.Side
	}
	return n >= least.Width && (incY == 1 || m >= least.StridedSide) || isShared[T](m, n)
}

// fills reports whether m·n·k reaches least.Volume. The first test takes the sizes whose product might overflow.
func fills(m, n, k int) bool { return m|n|k >= least.Volume || m*n*k >= least.Volume }

// gemmPays is for a call that fills least.Volume.
func gemmPays(tA, tB blas.Transpose, m, n, k int) bool {
	const block = 64 // Gonum starts a goroutine for each such square of C, if there are four or more.
	switch {
	case !reaches(min(m, n, k), 1):
		return false
	case max(m, n) > 3*block || min(m, n) > block:
		return true
	case int64(m*n)*int64(k) >= int64(least.SharedVolume):
		return m*n >= least.SharedOutputs
	case tA == blas.NoTrans && tB != blas.NoTrans:
		// A narrow C leaves lanes idle, for all of a long sum. A single column is turned into a row.
		return m*n >= least.Dots && (n >= least.Columns || n == 1 || k <= least.TermsPerColumn*n)
	}
	return k > 1 && m*k >= least.Axpys
}

// halfPays is for a half-stored matrix whose partner in a product is order×depth.
// If the partner is stored that way round, gonum's inner loops are only depth long.
func halfPays(order, depth int, shortLoops bool) bool {
	return order >= least.Depth && depth > 0 && largeHalfPays(order, depth, shortLoops)
}

func largeHalfPays(order, depth int, shortLoops bool) bool {
	return covers(order, depth, least.Depth, least.Face) || covers(order, depth, 2, least.ThinFace) && order >= least.ThinOrder ||
		reaches(order, least.Thin) || shortLoops && reaches(order, least.ThinOrder)
}

// partner gives the arguments of halfPays for a half-stored matrix on one side of an m×n one.
func partner(s blas.Side, m, n int) (order, depth int, shortLoops bool) {
	order, depth = beside(s, m, n)
	return order, depth, s == blas.Left
}

// trianglePays is for a call that halfPays has passed. From the right, gonum wins on a single row at any order.
func trianglePays(s blas.Side, m int) bool {
	return m >= least.LeftTriangle || s == blas.Right && m > 1
}
