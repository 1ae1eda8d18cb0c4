package nystrom

import (
	"context"
	"fmt"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/check"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/pairs"
	"github.com/simdkern/simdkern/internal/points"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/kern"
)

// requestOf returns what lies behind some pairs. It reaches the points without calling their methods, which would make them escape.
func requestOf[T kern.Float](p *kern.Pairs[T]) *pairs.Request[T] {
	return (*pairs.Sealed[T])(p).Request()
}

// setOf returns valid points as package points reads them.
func setOf[T kern.Float](x kern.Points[T]) points.Set[T] {
	p := kern.Gram(kern.Kernel{}, x)
	set := requestOf(&p).X
	set.Settle()
	return set
}

// validPairs checks the context, the kernel, and that x can be read and can meet the landmarks.
func validPairs[T kern.Float](ctx context.Context, k kern.Kernel, name string, x kern.Points[T], landmarks kern.Matrix[T]) error {
	p := kern.Pairwise(k, x, kern.Matrix[T]{})
	request := requestOf(&p)
	if err := request.ValidAs(ctx, name, ""); err != nil {
		return err
	}
	if x := &request.X; x.P != landmarks.Cols && !x.Shapeless() && (landmarks.Rows > 0 || landmarks.Cols > 0) {
		return fmt.Errorf("%s is %d×%d, as points by features, but the landmarks have %d features", name, x.N, x.P, landmarks.Cols)
	}
	return nil
}

// keep checks a caller's points and copies them.
func keep[T kern.Float](ctx context.Context, k kern.Kernel, name string, x kern.Points[T]) (kern.Matrix[T], error) {
	if err := validPairs(ctx, k, name, x, kern.Matrix[T]{}); err != nil {
		return kern.Matrix[T]{}, err
	}
	m, err := copied(ctx, x)
	if err != nil {
		return m, err
	}
	set := setOf(m)
	return m, set.Finite(ctx, name)
}

func copied[T kern.Float](ctx context.Context, x kern.Points[T]) (kern.Matrix[T], error) {
	set := setOf(x)
	m, err := allocate[T](set.N, set.P)
	for i := 0; i < m.Rows && m.Cols > 0 && err == nil; i, err = i+1, ctx.Err() {
		set.CopyFeatures(m.Row(i), i, 0)
	}
	return m, err
}

// gathered returns a copy of some of the points, in a given precision.
func gathered[To, From kern.Float](ctx context.Context, x kern.Matrix[From], index []int) (kern.Matrix[To], error) {
	out, err := allocate[To](len(index), x.Cols)
	if err != nil {
		return out, err
	}
	return out, gather(ctx, out, x, index)
}

// numbersPerLook is about how many numbers a plain loop handles between looks at its context.
const numbersPerLook = 1 << 14

// pointsPerLook is numbersPerLook in points of p features.
func pointsPerLook(p int) int { return max(numbersPerLook/(p+16), 1) }

// gather is gathered into dst.
func gather[To, From kern.Float](ctx context.Context, dst kern.Matrix[To], x kern.Points[From], index []int) error {
	set, p, arena := setOf(x), dst.Cols, scratch.Get()
	defer arena.Free()
	for top, step := 0, pointsPerLook(p); top < len(index) && p > 0; top += step {
		if err := ctx.Err(); err != nil {
			return err
		}
		for i := top; i < min(top+step, len(index)); i++ {
			convert(dst.Data[i*dst.Stride:], set.Point(index[i], dense.Upto(p), arena))
			arena.Release(0)
		}
	}
	return nil
}

// converted returns a copy of m in a given precision.
func converted[To, From kern.Float](ctx context.Context, m kern.Matrix[From]) (kern.Matrix[To], error) {
	out, err := allocate[To](m.Dims())
	for i := 0; i < m.Rows && err == nil; i, err = i+1, ctx.Err() {
		convert(out.Row(i), m.Row(i))
	}
	return out, err
}

func convert[To, From kern.Float](dst []To, src []From) {
	dst = dst[:len(src)]
	for i, v := range src {
		dst[i] = To(v)
	}
}

func isFloat32[T kern.Float]() bool { return asm.SizeOf[T]() == 4 }

// allocate is kern.New with an error for a matrix that is too large.
func allocate[T kern.Float](rows, cols int) (kern.Matrix[T], error) {
	if err := check.Allocation(rows, cols, asm.SizeOf[T]()); err != nil {
		return kern.Matrix[T]{}, err
	}
	return kern.New[T](rows, cols), nil
}

func strided[T kern.Float](m kern.Matrix[T]) asm.Strided[T] { return dense.Matrix[T](m).Strided() }
