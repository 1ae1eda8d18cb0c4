package reduce

import (
	"context"
	"sort"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/pairs"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/tune"
)

// A Visitor takes the block of the matrix that starts at row i and column j.
type Visitor[T asm.Float] interface {
	Visit(i, j int, block dense.Matrix[T]) error
}

// Visit gives v every entry once, a block at a time.
func Visit[T asm.Float](ctx context.Context, r *pairs.Request[T], v Visitor[T]) error {
	c := pairs.Begin(ctx, r)
	defer c.End()
	c.Plan(pairs.Needs{WholeRows: true, Rows: tune.Active.Pairs.LineRows, Cycles: tune.Active.Cycles.Visit})
	return pairs.Run(c, visit[T]{visitor: v}, &visits)
}

var visits scratch.Recycler

type visit[T asm.Float] struct {
	stateless[T, visit[T]]
	visitor Visitor[T]
}

func (v *visit[T]) Start(*pairs.Band[T]) pairs.Intake[T] { return pairs.Intake[T]{Blocks: v} }

func (v *visit[T]) Take(b *pairs.Block[T]) error {
	values, rows := asRows(b, b.Axis), b.X.Len()
	for start := 0; start < b.Y.Len(); {
		// Where leaves gaps, and the visitor gets each run between them.
		end := start + sort.Search(b.Y.Len()-start, func(i int) bool { return b.Y.At(start+i)-b.Y.At(start) > i })
		size := (rows-1)*values.Stride + end - start
		run := dense.Matrix[T]{Rows: rows, Cols: end - start, Data: values.Data[start:][:size:size], Stride: values.Stride}
		if err := v.visitor.Visit(b.X.Start, b.Y.At(start), run); err != nil {
			return err
		}
		start = end
	}
	return nil
}
