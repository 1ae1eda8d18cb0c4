package reduce

import (
	"context"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/pairs"
	"github.com/simdkern/simdkern/internal/pool"
	"github.com/simdkern/simdkern/internal/precision"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/tune"
)

// A tournament multiplies a symmetric matrix by v. It cuts the points into spans,
// and each pair of spans adds to the results of both. In round r, span i meets
// span r − i, so no two pairs of a round write to the same place. Rounds that run at
// once have totals of their own. All of that follows from the shape, and so do the bits.
type tournament[T asm.Float] struct {
	rectangles  pairs.Rectangles[T]
	v           dense.Matrix[T]
	spans, size int

	firstRound int            // of those that run now
	dst, spare asm.Strided[T] // the totals of the first of them, and those of the others
}

// multiplySymmetric multiplies a symmetric matrix by v, and uses each block twice. It reports false if that would not pay.
func multiplySymmetric[T asm.Float](ctx context.Context, r *pairs.Request[T], dst asm.Strided[T], v dense.Matrix[T]) (done bool, err error) {
	n, size := r.X.N, spanSize[T](r.X.N)
	t := tournament[T]{v: v, spans: dense.CeilDiv(n, size), size: size, dst: dst}
	need := pairs.Needs{WholeRows: true, Rows: tune.Active.Pairs.LineRows, LineBytes: 16 * (v.Cols + 2), Ordered: true}
	if t.spans < tune.Active.Symmetric.FewestSpans || size > tune.Active.Pairs.ScratchBytes/need.LineBytes {
		return false, nil
	}
	c := pairs.Begin(ctx, r)
	defer c.End()
	if float64(v.Cols)*tune.Active.Symmetric.ColumnCycles > c.Cycles() {
		return false, nil
	}
	route := c.Plan(need)
	if route.Axis != asm.Columns {
		return false, nil
	}
	if t.rectangles, err = c.Rectangles(); err != nil {
		return true, err
	}
	return true, t.run(ctx, route.Workers, min(c.PartsFor(v.Cols), t.spans))
}

// spanSize leaves so few spans that a total can take a term from each in T.
func spanSize[T asm.Float](n int) int {
	t := &tune.Active.Symmetric
	size := max(min(max(n/t.EnoughSpans, t.ShortSpan), t.LongSpan), dense.CeilDiv(n, precision.LongChunk))
	return dense.RoundUp(size, asm.ShapeOf[T]().Panel)
}

func (t tournament[T]) run(ctx context.Context, workers, atOnce int) error {
	arena, n, cols := scratch.Get(), t.v.Rows, t.v.Cols
	defer arena.Free()
	t.spare = asm.Strided[T]{Data: scratch.Filled[T](arena, (atOnce-1)*n*cols, 0), Stride: cols}
	for i := range n {
		clear(t.dst.Row(i, cols))
	}
	for ; t.firstRound < t.spans; t.firstRound += atOnce {
		if err := pool.Run(ctx, workers, min(atOnce, t.spans-t.firstRound)*t.spans, t); err != nil {
			return err
		}
	}
	rows, length := dense.Flatten(t.dst, t.spare, n, cols)
	for round := 1; round < atOnce; round++ {
		asm.Add(t.dst, t.dst, t.totals(round), rows, length, false)
	}
	return nil
}

// totals returns those of one of the rounds that run at once.
func (t *tournament[T]) totals(round int) asm.Strided[T] {
	if round == 0 {
		return t.dst
	}
	return t.spare.From((round-1)*t.v.Rows, 0)
}

// Do implements [pool.Job]. There is a task for each span in each round, and the lower span of a pair does the work.
func (t tournament[T]) Do(task int) error {
	round, i := task/t.spans, task%t.spans
	j := (t.firstRound + round - i + t.spans) % t.spans
	if j < i {
		return nil
	}
	arena, m := scratch.Get(), scratch.Reuse[T, meeting[T]](&meetings)
	defer arena.Free()
	defer func() {
		*m = meeting[T]{}
		scratch.Recycle[T](&meetings, m)
	}()
	all := dense.Upto(t.v.Rows)
	m.x, m.y = all.Piece(i*t.size, t.size), all.Piece(j*t.size, t.size)
	m.start(t.v, arena)
	if err := t.rectangles.Walk(m.x, m.y, &m.intake); err != nil {
		return err
	}
	m.addTo(t.totals(round))
	return nil
}

var meetings scratch.Recycler

// A meeting takes the blocks of two spans, which have a column for each point of x and a row for each of y.
type meeting[T asm.Float] struct {
	x, y   dense.Span
	intake pairs.Intake[T]
	band   pairs.Band[T]
	forX   product[T]

	// Unless the spans are the same, these have a row for each column of v: x's part of it, and the sums for y.
	weights asm.Strided[T]
	forY    asm.Strided[float64]
}

func (m *meeting[T]) start(v dense.Matrix[T], arena *scratch.Arena) {
	m.band.Arena, m.band.X, m.forX = arena, dense.Run(m.x), product[T]{v: v, axis: asm.Columns}
	if m.intake = m.forX.Start(&m.band); m.x == m.y {
		return
	}
	m.intake.Blocks, m.weights = m, scratch.Matrix[T](arena, v.Cols, m.x.Len())
	asm.Transpose(m.weights, v.Strided().From(m.x.Start, 0), m.x.Len(), v.Cols)
	m.forY = asm.Strided[float64]{Data: scratch.Filled(arena, v.Cols*m.y.Len(), 0.0), Stride: m.y.Len()}
}

// Take uses a block down its columns for x, and along its rows for y.
func (m *meeting[T]) Take(b *pairs.Block[T]) error {
	cols := m.forX.v.Cols
	sums := scratch.Matrix[T](b.Arena, cols, b.M)
	dense.ScanProducts(sums, m.weights.From(0, b.Lines.Start), b.Strided, cols, b.M, b.N)
	asm.AddWidened(m.forY.From(0, b.Y.Start-m.y.Start), sums, cols, b.M)
	return m.forX.Take(b)
}

func (m *meeting[T]) addTo(totals asm.Strided[T]) {
	add := func(points dense.Span, sums asm.Strided[float64]) {
		for col := range m.forX.v.Cols {
			for i, sum := range sums.Row(col, points.Len()) {
				*totals.At(points.Start+i, col) += T(sum)
			}
		}
	}
	m.forX.flushAll()
	if add(m.x, m.forX.totals); m.x != m.y {
		add(m.y, m.forY)
	}
}
