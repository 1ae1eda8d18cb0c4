// Package codes bounds the product of two points by a product of 8-bit codes,
// which costs a quarter as much to read and to compute.
//
// A [Frame] takes from each point what would make its codes coarse, and keeps
// that in float32. The rest is rounded to multiples of the point's own step.
// [Queries] then rule out the pairs whose bound misses a cutoff. The proof is in queries.go.
package codes

import (
	"cmp"
	"math"
	"slices"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/tune"
)

// MaxFeatures is the most features that are coded. Beyond it, rounding would loosen the bound more than the codes do.
const MaxFeatures = 8192

// A Source holds points. It is a points.Set.
type Source[T asm.Float] interface {
	CopyFeatures(dst []T, i, l int)
	Few(at dense.Places, arena *scratch.Arena) dense.Operand[T]
	Memory(at dense.Places) []T
}

// A Frame is how some points, and the queries that meet them, are coded. Any
// frame gives true bounds, and one that fits the points gives tight ones.
//
// It moves the points to their center and scales them all alike, to a spread of
// about 1. Then it sets aside their large features, and the part that lies along
// the center, which is large where points with a common mean have uneven norms.
// Shrinking a large feature would not do: the queries' would have to grow as much.
type Frame[T asm.Float] struct {
	features int
	scale    T     // a power of two
	large    []int // features
	// These are padded with zeros to whole runs.
	center    []T // times the scale
	direction []T // of the center without its large features: of length 1, or 0
	singles   []float32

	along, reach float64 // the center's length in that direction, and in all
}

// farthest is the greatest distance from the scaled center at which a point is coded. Its bounds cannot overflow.
const farthest = 0x1p20

// Fit fits the frame to a sample of some points, with at most so many large features.
// It reports false if they cannot be coded. The frame lasts as long as what it takes from the arena.
func (f *Frame[T]) Fit(from Source[T], at dense.Places, features, large int, arena *scratch.Arena) bool {
	if features == 0 || features > MaxFeatures || at.Len() == 0 {
		return false
	}
	padded := dense.RoundUp(features, asm.CodeRun)
	*f = Frame[T]{
		features: features, large: scratch.Take[int](arena, features), singles: scratch.Take[float32](arena, padded),
		center: scratch.Filled[T](arena, padded, 0), direction: scratch.Filled[T](arena, padded, 0),
	}
	defer arena.Release(arena.Mark())
	points, n := sample(from, at, features, arena)
	if n == 0 {
		return false
	}
	center, variances := f.center[:features], scratch.Take[T](arena, features)
	for i := range n {
		asm.Axpy(1/T(n), points.Row(i, features), center)
	}
	for i := range n {
		asm.Axpy(-1, center, points.Row(i, features))
	}
	asm.SumSquares(asm.Columns, points, n, features, variances)
	total := 0.0
	for _, v := range variances {
		total += float64(v)
	}
	// Within these, the measure of two coded points cannot overflow, nor the scale's square.
	spread, widest := math.Sqrt(total/float64(n)), [...]float64{0x1p40, 0x1p400}[asm.SizeOf[T]()/8]
	if !(1/widest < spread && spread < widest) {
		return false
	}
	f.scale = T(math.Ldexp(1, -math.Ilogb(spread)))
	asm.Scale(f.scale, center, center)
	f.findLarge(variances, total, min(large, features/asm.CodeRun))
	f.findDirection()
	return true
}

// sample copies some evenly spread points, without those that are not finite or far longer than most.
func sample[T asm.Float](from Source[T], at dense.Places, features int, arena *scratch.Arena) (_ asm.Strided[T], kept int) {
	const outlier = 1 << 10 // times the median of the squared norms
	n := min(at.Len(), tune.Active.Search.Codes.Sample)
	points, squares, sorted := scratch.Matrix[T](arena, n, features), scratch.Take[T](arena, n), scratch.Take[T](arena, n)
	for i := range n {
		from.CopyFeatures(points.Row(i, features), at.At(dense.Drawn(i, at.Len())), 0)
		squares[i] = asm.SqNorm(points.Row(i, features))
	}
	sorted = slices.DeleteFunc(append(sorted[:0], squares...), func(s T) bool { return !(s > 0 && float64(s) <= math.MaxFloat64) })
	slices.Sort(sorted)
	for i, square := range squares {
		if len(sorted) > 0 && square/outlier <= sorted[len(sorted)/2] {
			copy(points.Row(kept, features), points.Row(i, features))
			kept++
		}
	}
	return points, kept
}

// findLarge lists up to so many features that vary far more than those that are left.
func (f *Frame[T]) findLarge(variances []T, total float64, most int) {
	for l := range f.large {
		f.large[l] = l
	}
	slices.SortFunc(f.large, func(a, b int) int { return cmp.Compare(variances[b], variances[a]) })
	count := 0
	for rank, l := range f.large[:most] {
		if total -= float64(variances[l]); float64(variances[l]) > tune.Active.Search.Codes.Large*total/float64(f.features-rank-1) {
			count = rank + 1
		}
	}
	f.large = f.large[:count]
}

func (f *Frame[T]) findDirection() {
	length := func(x []T) (sum float64) {
		for _, v := range x {
			sum += float64(v) * float64(v)
		}
		return math.Sqrt(sum)
	}
	copy(f.direction, f.center)
	for _, l := range f.large {
		f.direction[l] = 0
	}
	f.reach, f.along = length(f.center), length(f.direction)
	if !(0x1p-60 < f.along && f.along < 0x1p60) { // it does not count, or products are not served
		f.along = 0
		clear(f.direction)
	}
	for l, v := range f.direction {
		if f.singles[l] = 0; v != 0 {
			f.singles[l] = float32(float64(v) / f.along)
		}
		f.direction[l] = T(f.singles[l])
	}
}

// clone returns a copy that needs no arena.
func (f *Frame[T]) clone() Frame[T] {
	own := *f
	own.large, own.center, own.direction, own.singles = slices.Clone(f.large), slices.Clone(f.center), slices.Clone(f.direction), slices.Clone(f.singles)
	return own
}
