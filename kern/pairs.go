package kern

import (
	"context"
	"errors"
	"fmt"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/check"
	"github.com/simdkern/simdkern/internal/pairs"
	"github.com/simdkern/simdkern/internal/scratch"
)

// Pairs describes the matrix k(xᵢ, yⱼ). Its methods compute the matrix, or
// something that comes out of it without storing it. Each validates the whole
// call first, and reads the points as they are at that time.
type Pairs[T Float] struct {
	pairs pairs.Pairs[T]
}

// Pairwise describes k(xᵢ, yⱼ): a row for each point of x and a column for each point of y.
func Pairwise[T Float](k Kernel, x, y Points[T]) Pairs[T] {
	return Pairs[T]{pairs.Pairs[T]{Formula: k.formula, X: resolve(x), Y: resolve(y)}}
}

// Gram describes k(xᵢ, xⱼ). Its matrix is exactly symmetric, and where that
// saves time only one triangle is computed.
func Gram[T Float](k Kernel, x Points[T]) Pairs[T] {
	points := resolve(x)
	return Pairs[T]{pairs.Pairs[T]{Formula: k.formula, X: points, Y: points, Gram: true}}
}

// Upper makes Matrix and MatrixInto write only the upper triangle of a [Gram],
// diagonal included, and leave the rest alone. Reductions still see whole rows.
func (p Pairs[T]) Upper() Pairs[T] {
	p.pairs.Upper = true
	return p
}

// OffDiagonal makes the reductions of a [Gram], and Blocks, skip j == i, for
// leave-one-out estimates. Matrix and Diag still give the diagonal.
func (p Pairs[T]) OffDiagonal() Pairs[T] {
	p.pairs.OffDiagonal = true
	return p
}

// Dims returns the shape of the matrix.
func (p Pairs[T]) Dims() (rows, cols int) { return p.pairs.X.N, p.pairs.Y.N }

// Matrix returns the matrix.
func (p Pairs[T]) Matrix() Matrix[T] {
	const name = "kern.Pairs.Matrix"
	check.Must(name, p.pairs.Valid())
	dst := allocate[T](name, p.pairs.X.N, p.pairs.Y.N)
	check.Must(name, p.pairs.Store(context.Background(), dst.strided()))
	return dst
}

// MatrixInto writes the matrix to dst, which has its shape.
func (p Pairs[T]) MatrixInto(ctx context.Context, dst Matrix[T]) error {
	if err := p.validInto(ctx, dst, p.pairs.Y.N); err != nil {
		return check.In("kern.Pairs.MatrixInto", err)
	}
	return p.pairs.Store(ctx, dst.strided())
}

// Diag returns k(xᵢ, yᵢ) for each i. x and y have the same number of points.
func (p Pairs[T]) Diag() []T {
	const name = "kern.Pairs.Diag"
	check.Must(name, p.square())
	dst := p.perRow(name)
	check.Must(name, p.pairs.Diag(context.Background(), dst))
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
	return p.pairs.Diag(ctx, dst)
}

// Eval returns k(x, y) for two points of equal length.
func Eval[T Float](k Kernel, x, y []T) T {
	pair := pairs.Pairs[T]{Formula: k.formula, X: pairs.Rows(asRow(x)), Y: pairs.Rows(asRow(y))}
	check.Must("kern.Eval", pair.Valid())
	arena := scratch.Get()
	defer arena.Free()
	value := scratch.Take[T](arena, 1)
	check.Must("kern.Eval", pair.Diag(context.Background(), value))
	return value[0]
}

// Blocks calls fn with blocks of the matrix that together hold each entry once,
// for reductions of your own. A block's first entry is at row i and column j.
//
// Calls run concurrently and in no fixed order, and several may hold parts of one
// row. Fn may change its block, but not keep it. Its first error stops the others
// and is returned as it is.
func (p Pairs[T]) Blocks(ctx context.Context, fn func(i, j int, block Matrix[T]) error) error {
	err := p.valid(ctx)
	if err == nil && fn == nil {
		err = errors.New("fn is nil")
	}
	if err != nil {
		return check.In("kern.Pairs.Blocks", err)
	}
	return p.pairs.Visit(ctx, visitor[T](fn))
}

type visitor[T Float] func(i, j int, block Matrix[T]) error

func (fn visitor[T]) Visit(i, j int, block check.Matrix[T]) error { return fn(i, j, Matrix[T](block)) }

func asRow[T Float](x []T) check.Matrix[T] {
	return check.Matrix[T]{Rows: 1, Cols: len(x), Data: x, Stride: len(x)}
}

func (p *Pairs[T]) valid(ctx context.Context) error {
	if ctx == nil {
		return errors.New("the context is nil")
	}
	return p.pairs.Valid()
}

// validInto checks a call whose result has a row of cols numbers for each point of x.
func (p *Pairs[T]) validInto(ctx context.Context, dst Matrix[T], cols int) error {
	if err := p.valid(ctx); err != nil {
		return err
	}
	if err := dst.checked().Shaped("dst", p.pairs.X.N, cols); err != nil {
		return err
	}
	return p.pairs.Apart("dst", dst.checked().Region())
}

// validPerRow checks a call whose result has a number for each point of x.
func (p *Pairs[T]) validPerRow(ctx context.Context, dst []T) error {
	if err := p.valid(ctx); err != nil {
		return err
	}
	if err := check.Length("dst", len(dst), p.pairs.X.N); err != nil {
		return err
	}
	return p.pairs.Apart("dst", check.Span(dst))
}

// perRow validates the pairs and allocates a number for each point of x.
func (p *Pairs[T]) perRow(function string) []T {
	check.Must(function, p.pairs.Valid())
	check.Must(function, check.Allocation(p.pairs.X.N, 1, asm.SizeOf[T]()))
	return scratch.Result[T](p.pairs.X.N)
}

func (p *Pairs[T]) square() error {
	if n, k := p.Dims(); n != k {
		return fmt.Errorf("x has %d points, but y has %d", n, k)
	}
	return nil
}
