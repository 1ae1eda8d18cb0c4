package nystrom

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/check"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/precision"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/kern"
)

// named puts a public function's name before an error, but returns a context's as it is.
func named(function string, err error) error {
	if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return check.In(function, err)
}

// about restates an error from package kern, where the points were called x, for our own caller.
func about(name string, err error) error {
	cause := errors.Unwrap(err)
	if cause == nil {
		return err
	}
	return errors.New(strings.TrimSpace(strings.ReplaceAll(" "+cause.Error()+" ", " x ", " "+name+" ")))
}

// count checks the context, the kernel and the layout of x, and returns its number
// of points. Like the next two, it calls no method of x, which would make x escape.
func count[T kern.Float](ctx context.Context, k kern.Kernel, name string, x kern.Points[T]) (int, error) {
	empty := kern.Pairwise(k, x, kern.Select(x, nil))
	n, _ := empty.Dims()
	return n, about(name, empty.MatrixInto(ctx, kern.Matrix[T]{Rows: n}))
}

// sameFeatures returns an error unless the n points of x can meet the landmarks.
func sameFeatures[T kern.Float](name string, x kern.Points[T], n int, landmarks kern.Matrix[T]) error {
	// A product with no columns is checked, but not computed.
	pairs := kern.Pairwise(kern.Linear(), x, landmarks)
	if pairs.MulInto(context.Background(), kern.Matrix[T]{Rows: n}, kern.Matrix[T]{Rows: landmarks.Rows}) == nil {
		return nil
	}
	_, p := kern.Select(x, nil).Dims()
	return fmt.Errorf("%s is %d×%d, as points by features, but the landmarks have %d features", name, n, p, landmarks.Cols)
}

// finite returns an error unless the n points of p features in x are all finite.
func finite[T kern.Float](ctx context.Context, name string, x kern.Points[T], n, p int) error {
	if n == 0 || p == 0 {
		return nil
	}
	arena := scratch.Get()
	defer arena.Free()
	// The product with the origin is 0 for a finite point, and NaN for any other.
	origin, products := kern.View(1, p, scratch.Filled[T](arena, p, 0)), scratch.Take[T](arena, n)
	if err := kern.Pairwise(kern.Linear(), x, origin).MatrixInto(ctx, kern.View(n, 1, products)); err != nil {
		return err
	}
	if i := slices.IndexFunc(products, func(v T) bool { return v != 0 }); i >= 0 {
		return fmt.Errorf("point %d of %s is not finite: it has a NaN or an infinity", i, name)
	}
	return nil
}

// keep checks a caller's points and copies them.
func keep[T kern.Float](ctx context.Context, k kern.Kernel, name string, x kern.Points[T]) (kern.Matrix[T], error) {
	if _, err := count(ctx, k, name, x); err != nil {
		return kern.Matrix[T]{}, err
	}
	m, err := copied(ctx, x)
	if err != nil {
		return m, err
	}
	return m, finite(ctx, name, m, m.Rows, m.Cols)
}

func copied[T kern.Float](ctx context.Context, x kern.Points[T]) (kern.Matrix[T], error) {
	m, err := allocate[T](x.Dims())
	for i := 0; i < m.Rows && m.Cols > 0 && err == nil; i, err = i+1, ctx.Err() {
		x.CopyPoint(m.Row(i), i)
	}
	return m, err
}

// converted returns a copy of m in a given precision.
func converted[To, From kern.Float](ctx context.Context, m kern.Matrix[From]) (kern.Matrix[To], error) {
	out, err := allocate[To](m.Dims())
	for i := 0; i < m.Rows && err == nil; i, err = i+1, ctx.Err() {
		row := out.Row(i)
		for j, v := range m.Row(i) {
			row[j] = To(v)
		}
	}
	return out, err
}

// allocate is kern.New with an error for a matrix that is too large.
func allocate[T kern.Float](rows, cols int) (kern.Matrix[T], error) {
	if err := check.Allocation(rows, cols, asm.SizeOf[T]()); err != nil {
		return kern.Matrix[T]{}, err
	}
	return kern.New[T](rows, cols), nil
}

func strided[T kern.Float](m kern.Matrix[T]) asm.Strided[T] { return dense.Matrix[T](m).Strided() }

// negligible returns the size up to which a pivot or an eigenvalue of an s×s
// matrix counts as zero, given the greatest.
func negligible(limits precision.Limits, s int, greatest float64) float64 {
	return max(float64(s)*limits.Eps*greatest, limits.SmallestNormal)
}
