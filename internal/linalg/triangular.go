package linalg

import (
	"context"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/gemm"
	"github.com/simdkern/simdkern/internal/pool"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/tune"
)

// A Triangular is a triangular matrix, or its transpose.
type Triangular[T asm.Float] struct {
	dense.Operand[T]
	Half gemm.Half // where it is stored, before any transposition
	Unit bool      // the diagonal is all ones, and is not read
}

// T returns the transpose.
func (t Triangular[T]) T() Triangular[T] {
	t.Transposed = !t.Transposed
	return t
}

// Trmm sets the m×n matrix b to alpha·a·b, or from the right to alpha·b·a.
func Trmm[T asm.Float](ctx context.Context, side Side, m, n int, alpha T, a Triangular[T], b asm.Strided[T]) error {
	return newSweep(side, m, n, alpha, a, b, false).run(ctx)
}

// Trsm is Trmm with the inverse of a.
func Trsm[T asm.Float](ctx context.Context, side Side, m, n int, alpha T, a Triangular[T], b asm.Strided[T]) error {
	return newSweep(side, m, n, alpha, a, b, true).run(ctx)
}

// Solve is Trsm from the left, for a b that may be transposed.
func Solve[T asm.Float](ctx context.Context, m, n int, a Triangular[T], b dense.Operand[T]) error {
	return sweep[T]{a: a, b: b, order: m, lines: n, alpha: 1, solve: true}.run(ctx)
}

// A sweep applies a triangle, or its inverse, from the left to each column of b.
type sweep[T asm.Float] struct {
	a            Triangular[T]
	b            dense.Operand[T]
	order, lines int // b's shape
	alpha        T
	solve        bool
	width        int // columns in a task
}

func newSweep[T asm.Float](side Side, m, n int, alpha T, a Triangular[T], b asm.Strided[T], solve bool) sweep[T] {
	s := sweep[T]{a: a, alpha: alpha, solve: solve}
	s.order, s.lines, s.b = fromLeft(side, m, n, b)
	s.a.Transposed = a.Transposed != s.b.Transposed
	return s
}

func (s *sweep[T]) upper() bool { return (s.a.Half == gemm.Upper) != s.a.Transposed }

// part returns the sweep of n rows by their own piece of the triangle.
func (s sweep[T]) part(row, n int) sweep[T] {
	s.a.Operand, s.b, s.order = s.a.From(row, row), s.b.From(row, 0), n
	return s
}

// run halves the triangle, which leaves a rectangle between the halves for package gemm.
func (s sweep[T]) run(ctx context.Context) error {
	switch {
	case s.order == 0 || s.lines == 0:
		return nil
	case s.alpha == 0:
		return Product(s.order, s.lines, 0, 0, s.b, s.b, 0, s.b).Run(ctx)
	case isLeaf(s.order, s.lines):
		return s.share(ctx)
	}
	middle := firstHalf[T](s.order)
	// The rows of the source feed those of the target.
	source, target, between := s.part(0, middle), s.part(middle, s.order-middle), s.a.From(middle, 0)
	if s.upper() {
		source, target, between = target, source, s.a.From(0, middle)
	}
	first, last, alpha, beta := target, source, s.alpha, T(1)
	if s.solve {
		first, last, alpha, beta = source, target, -1, s.alpha
		last.alpha = 1
	}
	if err := first.run(ctx); err != nil {
		return err
	}
	if err := Product(target.order, s.lines, source.order, alpha, between, source.b, beta, target.b).Run(ctx); err != nil {
		return err
	}
	return last.run(ctx)
}

// share gives out the columns for a triangle that fits the cache.
func (s sweep[T]) share(ctx context.Context) error {
	size, panel := asm.SizeOf[T](), asm.ShapeOf[T]().Panel
	workers := pool.WorkersFor(float64(s.lines) * float64(s.order*(s.order/4+16)*size) / 64)
	s.width = tune.Active.Linalg.TaskWidth / size
	if workers > 1 {
		s.width = min(s.width, dense.RoundUp(dense.CeilDiv(s.lines, 2*workers), panel))
	}
	if s.a.Transposed && s.lines > tune.Active.Linalg.TaskWidth/size && s.a.Stride > 2*s.order {
		// Far-apart columns would each need their own page and compete for cache sets.
		arena := scratch.Get()
		defer arena.Free()
		near := scratch.Matrix[T](arena, s.order, s.order)
		offset := 0
		if s.a.Unit {
			offset = int(s.a.Half)
		}
		gemm.CopyHalf(near, s.a.Strided, s.order, s.order, s.a.Half, offset)
		s.a.Strided = near
	}
	return pool.Run(ctx, workers, dense.CeilDiv(s.lines, s.width), s)
}

// Do sweeps one task's columns, on a copy unless they already lie in close rows.
func (s sweep[T]) Do(task int) error {
	b, n := s.b.From(0, task*s.width), min(s.width, s.lines-task*s.width)
	if !b.Transposed && (b.Stride <= s.width || s.order <= 2*asm.ShapeOf[T]().Rows) {
		s.rows(b.Strided, n)
		return nil
	}
	arena := scratch.Get()
	defer arena.Free()
	x := scratch.Matrix[T](arena, s.order, n)
	if b.Transposed {
		asm.Transpose(x, b.Strided, n, s.order)
		s.rows(x, n)
		asm.Transpose(b.Strided, x, s.order, n)
	} else {
		asm.Copy(x, b.Strided, s.order, n, false)
		s.rows(x, n)
		asm.Copy(b.Strided, x, s.order, n, false)
	}
	return nil
}

// rows sweeps n columns, a tile's height at a time.
func (s *sweep[T]) rows(x asm.Strided[T], n int) {
	shape, upper, sign := asm.ShapeOf[T](), s.upper(), T(1)
	if s.solve {
		sign = -1
	}
	for i := 0; i < s.order && s.alpha != 1; i++ {
		asm.ScaleLines(asm.Rows, x.From(i, 0), 1, n, []T{s.alpha}, x.From(i, 0))
	}
	for done := 0; done < s.order; done += shape.Rows {
		row, m := done, min(shape.Rows, s.order-done)
		if s.solve == upper {
			row = s.order - done - m
		}
		first, k := 0, row // the other rows that these depend on
		if upper {
			first, k = row+m, s.order-row-m
		}
		c := x.From(row, 0)
		diagonal, step := s.a.From(row, row).Steps()
		if !s.solve {
			asm.Triangle(c, m, n, diagonal, step, upper, s.a.Unit, false)
		}
		if k > 0 {
			a, _ := s.a.From(row, first).Steps()
			asm.TileProduct(&asm.Tile[T]{C: c, M: m, N: n, K: k, A: a, AStep: step, B: x.From(first, 0), BPanel: shape.Panel, Alpha: sign, Beta: 1})
		}
		if s.solve {
			asm.Triangle(c, m, n, diagonal, step, upper, s.a.Unit, true)
		}
	}
}
