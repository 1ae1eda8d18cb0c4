package nystrom

import (
	"context"
	"math"
	"slices"

	"github.com/simdkern/simdkern/internal/formula"
	"github.com/simdkern/simdkern/internal/linalg"
	"github.com/simdkern/simdkern/internal/precision"
	"github.com/simdkern/simdkern/kern"
)

// These bound the remainder: the largest entry of the scaled matrix that Cholesky
// leaves unexplained. If A is semi-definite, that comes from errors alone.
const (
	builtInRemainder  = 0x1p-40 // the library's own kernels lose a few bits at most
	callbackRemainder = 0x1p-26 // a caller's function may lose half of them, as the sine of a large angle does
	float32Remainder  = 0x1p-19 // a float32 result could hardly show less
)

// byPivots factors A by pivoted Cholesky, unless it proves to be indefinite.
func byPivots[T kern.Float](ctx context.Context, a gram[T]) (inv inverse, definite bool, err error) {
	mercer, callback := a.kernel.IsMercer(), callsBack(a.kernel)
	inv, rest, err := cholesky(ctx, a, 0)
	if err != nil || mercer && !callback {
		return inv, true, err
	}
	remainder, err := largestEntry(ctx, rest)
	if err != nil || remainder <= builtInRemainder {
		return inv, true, err
	}
	// A kernel that subtracts has the errors of a typical value in its smallest ones too. If
	// small landmarks are to blame, the remainder vanishes once they are judged as typical ones.
	if floor := lowerMedian(inv.scales) / 4; slices.Min(inv.scales) < floor && remainder > 16*builtInRemainder {
		floored, rest, err := cholesky(ctx, a, floor)
		if err != nil || mercer && remainder > callbackRemainder {
			return floored, true, err
		}
		if left, err := largestEntry(ctx, rest); err != nil || left <= builtInRemainder {
			return floored, true, err
		}
	}
	return inv, mercer || callback && remainder <= callbackRemainder || isFloat32[T]() && remainder <= float32Remainder, nil
}

// largestEntry returns the greatest magnitude in an upper triangle. A NaN counts as
// infinite: it comes from an overflow, as where only the diagonal entry of a row is 0.
func largestEntry(ctx context.Context, a kern.Matrix[float64]) (largest float64, err error) {
	err = eachRow(ctx, a, func(i int, row []float64) {
		for _, v := range row[i:] {
			if size := math.Abs(v); size > largest {
				largest = size
			} else if math.IsNaN(size) {
				largest = math.Inf(1)
			}
		}
	})
	return largest, err
}

// callsBack reports whether k has a Func or a Map in it, whose accuracy is unknown.
func callsBack(k kern.Kernel) bool {
	p := kern.Gram[float64](k, nil)
	return requestOf(&p).Formula.Program(new(formula.Room)).CallsBack()
}

// cholesky factors A with the roots of its diagonal as the scales, but none below floor.
// It also returns the upper triangle of what it leaves unexplained.
func cholesky[T kern.Float](ctx context.Context, g gram[T], floor float64) (inv inverse, rest kern.Matrix[float64], err error) {
	a, err := g.upper(ctx)
	if err != nil {
		return inv, a, err
	}
	s := a.Rows
	inv.scales, inv.order = make([]float64, s), make([]int, s)
	floor = max(floor, math.Sqrt(precision.Of[float64]().SmallestNormal))
	for i := range s {
		inv.scales[i] = max(math.Sqrt(math.Abs(a.At(i, i))), floor)
	}
	if err := divideByScales(ctx, a, inv.scales); err != nil {
		return inv, a, err
	}
	for i, scale := range inv.scales {
		if scale > floor {
			a.Set(i, i, math.Copysign(1, a.At(i, i))) // so that rounding does not choose the first pivot
		}
	}
	rank, err := linalg.PivotedCholesky(ctx, strided(a), s, cutoff, inv.order)
	if err != nil {
		return inv, a, err
	}
	inv.rank, err = soundPivots(ctx, a.Slice(0, rank, 0, rank))
	inv.upper, inv.weakest = a.Slice(0, inv.rank, 0, s), 1
	if last := inv.rank - 1; last >= 0 {
		inv.weakest = a.At(last, last) * a.At(last, last)
	}
	return inv, a.Slice(rank, s, rank, s), err
}

// soundPivots returns how many rows of a Cholesky factor are more than rounding.
//
// A pivot is what is left of a landmark less a combination w of the earlier
// ones, so it has 1+‖w‖² times the error of one entry. Where a kernel's rank runs
// out, that can pass the cutoff. Only a pivot after a steep fall is suspected:
// in a steady decline the last ones still do more good than harm.
func soundPivots(ctx context.Context, u kern.Matrix[float64]) (int, error) {
	const steep, suspect = 0x1p-10, 0x1p-30
	for k := 1; k < u.Rows; k++ {
		before, pivot := u.At(k-1, k-1)*u.At(k-1, k-1), u.At(k, k)*u.At(k, k)
		if pivot > min(steep*before, suspect) {
			continue
		}
		w := u.Slice(0, k, k, k+1).Clone()
		if err := solve(ctx, linalg.Left, triangle(u), w); err != nil {
			return 0, err
		}
		if pivot <= cutoff*(1+kern.Eval(kern.Linear(), w.Data, w.Data)) {
			return k, nil
		}
	}
	return u.Rows, nil
}
