package gonumx

import (
	"math"
	"slices"
	"testing"
	"unsafe"

	"gonum.org/v1/gonum/blas"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/internal/guard"
	"github.com/simdkern/simdkern/internal/oracle"
)

// Each case in this file is one that gonum alone gets wrong, on some architecture or on all.

type (
	gemvMethod[T asm.Float] func(blas.Transpose, int, int, T, []T, int, []T, int, T, []T, int)
	gemmMethod[T asm.Float] func(blas.Transpose, blas.Transpose, int, int, int, T, []T, int, []T, int, T, []T, int)
	syrkMethod[T asm.Float] func(blas.Uplo, blas.Transpose, int, int, T, []T, int, T, []T, int)
)

func TestMendedRealRoutines(t *testing.T) {
	var b BLAS
	backends.Both(t,
		func(t *testing.T) { testMended(t, b.Dger, b.Dgemv, b.Dgemm, b.Dsyrk) },
		func(t *testing.T) { testMended(t, b.Sger, b.Sgemv, b.Sgemm, b.Ssyrk) })
}

func testMended[T asm.Float](t *testing.T, ger gerMethod[T], gemv gemvMethod[T], gemm gemmMethod[T], syrk syrkMethod[T]) {
	nan, identity := T(math.NaN()), []T{1, 0, 0, 1}
	guarded := func(values ...T) []T { return append(guard.After[T](t, len(values))[:0], values...) }
	check := func(name string, out []T, call func(out []T), want ...T) {
		if call(out); !oracle.SameBits(out, want) {
			t.Errorf("%s gives %v, want %v", name, out, want)
		}
	}
	check("Ger with x backwards", guarded(0, 0, 0, 0),
		func(a []T) { ger(2, 2, 1, guarded(1, 2), -1, guarded(1, 1), 1, a, 2) }, 2, 2, 1, 1)
	check("Ger with y backwards", guarded(0, 0, 0, 0),
		func(a []T) { ger(2, 2, 1, guarded(1, 1), 1, guarded(1, 2), -1, a, 2) }, 2, 1, 2, 1)
	check("a transposed Gemv into a longer slice", guarded(0, 0, 7),
		func(y []T) { gemv(blas.Trans, 2, 2, 1, identity, 2, guarded(1, 2), 1, 0, y, 1) }, 1, 2, 7)
	check("a transposed Gemv with a beta of NaN", guarded(3, 4),
		func(y []T) { gemv(blas.Trans, 2, 2, 1, identity, 2, guarded(1, 2), 1, nan, y, 1) }, nan, nan)
	check("Gemm with an alpha of zero", guarded(3),
		func(c []T) { gemm(blas.NoTrans, blas.Trans, 1, 1, 1, 0, guarded(nan), 1, guarded(1), 1, 2, c, 1) }, 6)
	check("a lower, transposed Syrk with a beta of zero", guarded(slices.Repeat([]T{nan}, 16)...),
		func(c []T) { syrk(blas.Lower, blas.Trans, 4, 1, 1, guarded(1, 2, 3, 4), 4, 0, c, 4) },
		1, nan, nan, nan, 2, 4, nan, nan, 3, 6, 9, nan, 4, 8, 12, 16)
}

func TestSdsdotAddsAlphaInDoublePrecision(t *testing.T) {
	if got := (BLAS{}).Sdsdot(0, 3, nil, 1, nil, 1); got != 3 {
		t.Errorf("3 plus an empty sum is %v", got)
	}
	if got := (BLAS{}).Sdsdot(2, -0x1p30, []float32{0x1p30, 1}, 1, []float32{1, 1}, 1); got != 1 {
		t.Errorf("−2³⁰ + (2³⁰ + 1) is %v", got)
	}
}

func TestComplexArrayWithinAStruct(t *testing.T) {
	var both [2]struct {
		_ float64
		y [2]complex128
	}
	for i := range both { // One of the two lies between multiples of 16 bytes.
		y := both[i].y[:]
		if (BLAS{}).Zaxpy(2, 1i, []complex128{1, 2}, 1, y, 1); !slices.Equal(y, []complex128{1i, 2i}) {
			t.Errorf("Zaxpy gives %v", y)
		}
	}
}

func TestStridedComplexDotStaysWithinItsVector(t *testing.T) {
	y := unsafe.Slice((*complex64)(unsafe.Pointer(&guard.After[float32](t, 2)[0])), 1)
	y[0] = 3
	if got := (BLAS{}).Cdotu(1, []complex64{2i}, 2, y, 2); got != 6i {
		t.Errorf("2i·3 is %v", got)
	}
}

func TestWriteBackLeavesGapsAlone(t *testing.T) {
	s := []complex128{1, unset, 3}
	out := standIn(s)
	out[0], s[1], s[2] = 4, 5, 6 // The routine changes one number, and a neighbour the other two.
	if writeBack(s, out); !slices.Equal(s, []complex128{4, 5, 6}) {
		t.Errorf("the slice holds %v", s)
	}
}
