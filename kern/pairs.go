package kern

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/check"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/pairs"
	"github.com/simdkern/simdkern/internal/points"
	"github.com/simdkern/simdkern/internal/reduce"
	"github.com/simdkern/simdkern/internal/scratch"
)

// Pairs describes the matrix k(xᵢ, yⱼ). Its methods compute the matrix, or
// something that comes out of it without storing it. Each validates the whole
// call first, and reads the points as they are at that time.
type Pairs[T Float] pairs.Sealed[T]

func (p *Pairs[T]) request() *pairs.Request[T] { return (*pairs.Sealed[T])(p).Request() }

// Pairwise describes k(xᵢ, yⱼ): a row for each point of x and a column for each point of y.
func Pairwise[T Float](k Kernel, x, y Points[T]) Pairs[T] {
	return Pairs[T](pairs.Seal(pairs.Request[T]{Formula: k.formula, X: resolve(x), Y: resolve(y)}))
}

// Gram describes k(xᵢ, xⱼ). Its matrix is exactly symmetric, and where that
// saves time only one triangle is computed.
func Gram[T Float](k Kernel, x Points[T]) Pairs[T] {
	set := resolve(x)
	return Pairs[T](pairs.Seal(pairs.Request[T]{Formula: k.formula, X: set, Y: set, Gram: true}))
}

// Upper makes Matrix and MatrixInto write only the upper triangle of a [Gram],
// diagonal included, and leave the rest alone. Reductions still see whole rows.
func (p Pairs[T]) Upper() Pairs[T] {
	p.request().Upper = true
	return p
}

// OffDiagonal makes the reductions of a [Gram], and Blocks, skip j == i, for
// leave-one-out estimates. Matrix and Diag still give the diagonal.
func (p Pairs[T]) OffDiagonal() Pairs[T] {
	p.request().OffDiagonal = true
	return p
}

// Where makes the reductions and Blocks see only the columns j with keep[j], under
// their original numbers. The others count for nothing, even if they hold NaN.
// Unlike [Select], it leaves a [Pack] or an [Index] prepared. Two masks intersect.
// Matrix and Diag refuse it. It does not copy keep, which the call that computes reads.
func (p Pairs[T]) Where(keep []bool) Pairs[T] {
	p.request().Keeps = p.request().Keeps.With(keep)
	return p
}

// Bias makes entry (i, j) k(xᵢ, yⱼ) + b[j]. In LogSumExp and SoftmaxMul, b is the
// log of a weight, and −Inf weighs exactly 0. Two biases add. It does not copy b,
// which the call that computes reads.
func (p Pairs[T]) Bias(b []T) Pairs[T] {
	p.request().Biases = p.request().Biases.With(b)
	return p
}

// Dims returns the shape of the matrix.
func (p Pairs[T]) Dims() (rows, cols int) { return p.request().X.N, p.request().Y.N }

// Matrix returns the matrix.
func (p Pairs[T]) Matrix() Matrix[T] {
	const name = "kern.Pairs.Matrix"
	check.Must(name, cmp.Or(p.request().Valid(context.Background()), p.whole()))
	memory := scratch.Unwritten[T]
	if p.request().Upper {
		memory = scratch.Result[T]
	}
	dst := allocate(name, p.request().X.N, p.request().Y.N, memory)
	check.Must(name, reduce.Store(context.Background(), p.request(), dst.strided()))
	return dst
}

// MatrixInto writes the matrix to dst, which has its shape.
func (p Pairs[T]) MatrixInto(ctx context.Context, dst Matrix[T]) error {
	if err := cmp.Or(p.whole(), p.validInto(ctx, dst, p.request().Y.N)); err != nil {
		return check.In("kern.Pairs.MatrixInto", err)
	}
	return reduce.Store(ctx, p.request(), dst.strided())
}

// Diag returns k(xᵢ, yᵢ) for each i. x and y have the same number of points.
func (p Pairs[T]) Diag() []T {
	const name = "kern.Pairs.Diag"
	check.Must(name, p.square())
	dst := p.perRow(name)
	check.Must(name, reduce.Diag(context.Background(), p.request(), dst))
	return dst
}

// DiagInto is Diag into dst, which has an element for each point.
func (p Pairs[T]) DiagInto(ctx context.Context, dst []T) error {
	err := p.validPerRow(ctx, dst)
	if err == nil {
		err = p.square()
	}
	if err != nil {
		return check.In("kern.Pairs.DiagInto", err)
	}
	return reduce.Diag(ctx, p.request(), dst)
}

// Eval returns k(x, y) for two points of equal length.
func Eval[T Float](k Kernel, x, y []T) T {
	pair := pairs.Request[T]{Formula: k.formula, X: points.Rows(asRow(x)), Y: points.Rows(asRow(y))}
	check.Must("kern.Eval", pair.Valid(context.Background()))
	arena := scratch.Get()
	defer arena.Free()
	value := scratch.Take[T](arena, 1)
	check.Must("kern.Eval", reduce.Diag(context.Background(), &pair, value))
	return value[0]
}

// Blocks calls fn with blocks of the matrix that together hold each entry once,
// for reductions of your own. A block's first entry is at row i and column j.
//
// Calls run concurrently and in no fixed order, and several may hold parts of one
// row. Fn may change its block, but not keep it. Its first error stops the others
// and is returned as it is.
func (p Pairs[T]) Blocks(ctx context.Context, fn func(i, j int, block Matrix[T]) error) error {
	err := p.request().Valid(ctx)
	if err == nil && fn == nil {
		err = errors.New("fn is nil")
	}
	if err != nil {
		return check.In("kern.Pairs.Blocks", err)
	}
	return reduce.Visit(ctx, p.request(), visitor[T](fn))
}

type visitor[T Float] func(i, j int, block Matrix[T]) error

func (fn visitor[T]) Visit(i, j int, block dense.Matrix[T]) error { return fn(i, j, Matrix[T](block)) }

func asRow[T Float](x []T) dense.Matrix[T] {
	return dense.Matrix[T]{Rows: 1, Cols: len(x), Data: x, Stride: len(x)}
}

// validInto checks a call whose result has a row of cols numbers for each point of x.
func (p *Pairs[T]) validInto(ctx context.Context, dst Matrix[T], cols int) error {
	if err := p.request().Valid(ctx); err != nil {
		return err
	}
	if err := dst.checked().Shaped("dst", p.request().X.N, cols); err != nil {
		return err
	}
	return p.request().Apart(ctx, "dst", dst.checked().Region())
}

// validPerRow checks a call whose result has a number for each point of x.
func (p *Pairs[T]) validPerRow(ctx context.Context, dst []T) error {
	if err := p.request().Valid(ctx); err != nil {
		return err
	}
	if err := check.Length("dst", len(dst), p.request().X.N); err != nil {
		return err
	}
	return p.request().Apart(ctx, "dst", check.Span(dst))
}

// perRow validates the pairs and allocates a number for each point of x.
func (p *Pairs[T]) perRow(function string) []T {
	check.Must(function, p.request().Valid(context.Background()))
	check.Must(function, check.Allocation(p.request().X.N, 1, asm.SizeOf[T]()))
	return scratch.Result[T](p.request().X.N)
}

func (p *Pairs[T]) square() error {
	if n, k := p.Dims(); n != k {
		return fmt.Errorf("x has %d points, but y has %d", n, k)
	}
	return p.whole()
}

// whole returns an error if some columns may be missing.
func (p *Pairs[T]) whole() error {
	if p.request().Keeps.Given() {
		return errors.New("the result has no place for what Where leaves out: use Select, or a reduction")
	}
	return nil
}
