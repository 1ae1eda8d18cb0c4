// Package asm is simdkern's low layer: each routine of package purego, on the
// best instruction set that the CPU has. It promises no stability; programs
// use packages kern, f64 and f32.
//
// The routines panic if a slice is too short for its shape, and check nothing
// else. They cannot be preempted, so callers keep each call short.
//
// The gen module writes all of the package but this file.
package asm

import (
	"unsafe"

	"github.com/simdkern/simdkern/internal/cpu"
	"github.com/simdkern/simdkern/purego"
)

//go:generate go run -C ../gen .

type (
	// Float is either precision.
	Float = purego.Float
	// Strided is [purego.Strided].
	Strided[T Float] = purego.Strided[T]
	// Errand is [purego.Errand].
	Errand[T Float] = purego.Errand[T]
	// Tile is [purego.Tile].
	Tile[T Float] = purego.Tile[T]
	// Lists is [purego.Lists].
	Lists[T Float] = purego.Lists[T]
	// BoxTest is [purego.BoxTest].
	BoxTest[T Float] = purego.BoxTest[T]
	// Term is [purego.Term].
	Term = purego.Term
	// Axis is [purego.Axis].
	Axis = purego.Axis
	// Hit is [purego.Hit].
	Hit = purego.Hit
)

// The constants of package purego.
const (
	Product            = purego.Product
	SquaredDifference  = purego.SquaredDifference
	ScaledDifference   = purego.ScaledDifference
	AbsoluteDifference = purego.AbsoluteDifference

	Rows    = purego.Rows
	Columns = purego.Columns

	LeastRate    = purego.LeastRate
	GreatestRate = purego.GreatestRate

	MaxPlaces = purego.MaxPlaces

	CodePanel = purego.CodePanel
	CodeGroup = purego.CodeGroup
	LeastPeak = purego.LeastPeak
	CodeRun   = purego.CodeRun
)

const (
	avx2   = cpu.AVX2
	avx512 = cpu.AVX512
	neon   = cpu.NEON
)

// Vector views a slice as one row.
func Vector[T Float](x []T) Strided[T] { return purego.Vector(x) }

// ReadPlaces is [purego.ReadPlaces].
func ReadPlaces[T Float](dst []int, stride int, places []T) { purego.ReadPlaces(dst, stride, places) }

// Gap is [purego.Gap].
func Gap(a, b float64, squared bool) float64 { return purego.Gap(a, b, squared) }

// NearTurns is [purego.NearTurns].
func NearTurns[T Float]() T { return purego.NearTurns[T]() }

// TileOf computes a tile of any term.
func TileOf[T Float](term Term, t *Tile[T]) {
	switch term {
	case Product:
		TileProduct(t)
	case SquaredDifference:
		TileSquaredDifference(t)
	case ScaledDifference:
		TileScaledDifference(t)
	case AbsoluteDifference:
		TileAbsoluteDifference(t)
	}
}

// A Shape gives the sizes at which the active back end works best.
type Shape struct {
	Lanes int // numbers in a register
	Rows  int // rows of a whole tile
	Panel int // columns of a whole tile: the width of Tile's panels
}

// ShapeOf returns the shape for a precision.
func ShapeOf[T Float]() Shape {
	if cpu.Active == cpu.PureGo {
		return Shape{Lanes: purego.Panel, Rows: purego.TileRows, Panel: purego.Panel}
	}
	return shapes[cpu.Active][SizeOf[T]()/8]
}

// Vectorised reports whether the active back end has vector registers to fill.
func Vectorised() bool { return cpu.Active != cpu.PureGo }

// A ByteMethod is a way in which [SiftCodes] multiplies bytes.
type ByteMethod int

// The methods.
const (
	// ByteLoops take one product at a time.
	ByteLoops ByteMethod = iota
	// BytePairs sum the products of a run in 16 bits, so the queries must be quantized by runs.
	BytePairs
	// HalfBytePairs are BytePairs in registers half as wide as those of the other routines.
	HalfBytePairs
	// ByteDots add four products to each lane at once.
	ByteDots
)

// Bytes returns the active back end's method.
func Bytes() ByteMethod {
	switch {
	case runs(avx2):
		return BytePairs
	case runs(avx512) && hasVNNI(), runs(neon) && hasSDOT():
		return ByteDots
	case runs(avx512):
		return HalfBytePairs
	}
	return ByteLoops
}

// CodeExcess is [purego.CodeExcess].
func CodeExcess() int32 { return purego.CodeExcess() }

// SizeOf returns the bytes in a number.
func SizeOf[T Float]() int { return int(unsafe.Sizeof(T(0))) }

// CacheLine is the alignment, in bytes, that Tile needs in order to stream.
const CacheLine = 64

// Aligned reports whether each row of m starts a cache line.
func Aligned[T Float](m Strided[T]) bool {
	return (uintptr(unsafe.Pointer(unsafe.SliceData(m.Data)))|uintptr(m.Stride*SizeOf[T]()))%CacheLine == 0
}

func runs(level cpu.Level) bool { return cpu.Active == level }

func hasVNNI() bool { return cpu.ByteDots }
func hasSDOT() bool { return cpu.ByteDots }

func is[T Float](level cpu.Level, bits uintptr) bool {
	return unsafe.Sizeof(T(0))*8 == bits && cpu.Active == level
}

// span returns the address of s, after checking that it holds n elements.
func span[E any](s []E, n int) *byte {
	_ = s[n:]
	return (*byte)(unsafe.Pointer(unsafe.SliceData(s)))
}

// area returns the address of m, after checking that it holds rows×cols elements.
func area[T Float](m Strided[T], rows, cols int) *byte {
	if rows > 0 && cols > 0 {
		_ = m.Data[(rows-1)*m.Stride+cols-1]
	}
	return (*byte)(unsafe.Pointer(unsafe.SliceData(m.Data)))
}

// rowCount returns m, after checking that the first m rows hold n elements each.
func rowCount[T Float](rows [][]T, m, n int) int {
	for _, row := range rows[:m] {
		_ = row[n:]
	}
	return m
}

// panelsExtent is how far a row of n columns reaches when it is cut into panels.
func panelsExtent(n, width, step int) int { return (n-1)/width*step + (n-1)%width + 1 }

// pace spreads the prefetching of ahead over the steps of Tile's inner loop, in bytes for each.
func pace[T Float](ahead []T, m, n, k, rows, width int) int {
	if len(ahead) == 0 {
		return 0
	}
	steps := max((m+rows-1)/rows*((n+width-1)/width)*k, 1)
	return min((len(ahead)*SizeOf[T]()+steps-1)/steps, CacheLine)
}

func weightCount(term Term, k int) int {
	if term.Weighted() {
		return k
	}
	return 0
}

func wholeRuns(features int) int { return (features + CodeRun - 1) / CodeRun * CodeRun }
