package kern

import (
	"context"

	"github.com/simdkern/simdkern/internal/check"
	"github.com/simdkern/simdkern/internal/reduce"
	"github.com/simdkern/simdkern/internal/scratch"
)

// MulVec returns K·v, where v has an element for each point of y.
func (p Pairs[T]) MulVec(v []T) []T {
	return p.product("kern.Pairs.MulVec", asColumn(v), false).Data
}

// MulVecInto is MulVec into dst, which has an element for each point of x.
func (p Pairs[T]) MulVecInto(ctx context.Context, dst, v []T) error {
	return p.multiply(ctx, "kern.Pairs.MulVecInto", asColumn(dst), asColumn(v), false)
}

// Mul returns K·v, where v has a row for each point of y.
func (p Pairs[T]) Mul(v Matrix[T]) Matrix[T] { return p.product("kern.Pairs.Mul", v, false) }

// MulInto is Mul into dst, which has a row for each point of x and the columns of v.
func (p Pairs[T]) MulInto(ctx context.Context, dst, v Matrix[T]) error {
	return p.multiply(ctx, "kern.Pairs.MulInto", dst, v, false)
}

// SoftmaxMul returns softmax(K)·v, with the softmax along each row: attention,
// or a kernel-weighted mean of the rows of v.
func (p Pairs[T]) SoftmaxMul(v Matrix[T]) Matrix[T] {
	return p.product("kern.Pairs.SoftmaxMul", v, true)
}

// SoftmaxMulInto is SoftmaxMul into dst, which has a row for each point of x and the columns of v.
func (p Pairs[T]) SoftmaxMulInto(ctx context.Context, dst, v Matrix[T]) error {
	return p.multiply(ctx, "kern.Pairs.SoftmaxMulInto", dst, v, true)
}

// LogSumExp returns log Σⱼ exp k(xᵢ, yⱼ) for each row. With SqDist().Scaled(−g)
// it is the log of an RBF density, even where the density would underflow.
func (p Pairs[T]) LogSumExp() []T {
	const name = "kern.Pairs.LogSumExp"
	dst := p.perRow(name)
	check.Must(name, reduce.LogSumExp(context.Background(), p.request(), dst))
	return dst
}

// LogSumExpInto is LogSumExp into dst, which has an element for each point of x.
func (p Pairs[T]) LogSumExpInto(ctx context.Context, dst []T) error {
	if err := p.validPerRow(ctx, dst); err != nil {
		return check.In("kern.Pairs.LogSumExpInto", err)
	}
	return reduce.LogSumExp(ctx, p.request(), dst)
}

func asColumn[T Float](v []T) Matrix[T] { return Matrix[T]{len(v), 1, v, 1} }

func (p *Pairs[T]) product(function string, v Matrix[T], softmax bool) Matrix[T] {
	check.Must(function, p.request().Valid(context.Background()))
	check.Must(function, v.checked().Shaped("v", p.request().Y.N, v.Cols))
	dst := allocate(function, p.request().X.N, v.Cols, scratch.Unwritten[T])
	check.Must(function, reduce.Multiply(context.Background(), p.request(), dst.strided(), v.checked(), softmax))
	return dst
}

func (p *Pairs[T]) multiply(ctx context.Context, function string, dst, v Matrix[T], softmax bool) error {
	err := p.validInto(ctx, dst, v.Cols)
	if err == nil {
		err = v.checked().Shaped("v", p.request().Y.N, v.Cols)
	}
	if err == nil {
		err = check.Apart("dst", dst.checked().Region(), "v", v.checked().Region())
	}
	if err != nil {
		return check.In(function, err)
	}
	return reduce.Multiply(ctx, p.request(), dst.strided(), v.checked(), softmax)
}
