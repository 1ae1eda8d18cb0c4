package reduce

import (
	"context"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/pairs"
	"github.com/simdkern/simdkern/internal/precision"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/tune"
)

// Multiply sets dst to the matrix, or to the softmax of its rows, times v.
func Multiply[T asm.Float](ctx context.Context, r *pairs.Request[T], dst asm.Strided[T], v dense.Matrix[T], softmax bool) error {
	if r.X.N == 0 || v.Cols == 0 {
		return ctx.Err()
	}
	size := dense.EvenSize(v.Cols, tune.Active.Pairs.StripCols, 1)
	for col := 0; col < v.Cols; col += size {
		strip := v
		strip.Cols, strip.Data = min(size, v.Cols-col), v.Data[min(col, len(v.Data)):]
		if err := multiplyStrip(ctx, r, dst.From(0, col), strip, softmax); err != nil {
			return err
		}
	}
	return nil
}

func multiplyStrip[T asm.Float](ctx context.Context, r *pairs.Request[T], dst asm.Strided[T], v dense.Matrix[T], softmax bool) error {
	c := pairs.Begin(ctx, r)
	defer c.End()
	sink := product[T]{dst: dst, v: v}
	if softmax {
		return softmaxProduct[T]{product: sink}.run(c)
	}
	need := productNeeds(c, v.Cols)
	if c.MayBeBoxed() && !r.Biases.Given() {
		arena := scratch.Get()
		defer arena.Free()
		need.Horizon = sink.findHorizon(c, arena)
	}
	return c.PlanAndRun(func() error {
		sink.axis = c.Plan(need).Axis
		if c.Symmetric() {
			if done, err := multiplySymmetric(ctx, r, dst, v); done || err != nil {
				return err
			}
		}
		return pairs.Run(c, sink, &products)
	})
}

func productNeeds[T asm.Float](c *pairs.Call[T], cols int) pairs.Needs {
	need := pairs.Needs{
		WholeRows: true, Rows: tune.Active.Pairs.LineRows, Cycles: 1 + float64(cols)/2,
		LineBytes: 16 * (cols + 2), MaxParts: c.PartsFor(cols + 2), Ordered: true,
	}
	if cols > 8 {
		need.Rows *= 2 // the height of a block is the depth of the second product
		if _, k := c.Dims(); k <= precision.LongChunk {
			need.Rows = k
		}
	}
	return need
}

var products scratch.Recycler

// A product sums a few blocks in the tile's precision, and then adds them to
// totals in float64, so that a long sum does not stall. Both have the blocks' axis.
type product[T asm.Float] struct {
	dst  asm.Strided[T]
	v    dense.Matrix[T]
	axis asm.Axis

	m, n     int // of recent and totals
	recent   asm.Strided[T]
	totals   asm.Strided[float64]
	totalled bool      // totals are in use; a short sum never needs them
	chains   []int     // how many chunks recent has taken, for each line if they are rows and else for all
	owed     []float64 // if not nil, the factor that each line's totals have yet to take

	shares []float64 // see [product.findHorizon]
}

func (p *product[T]) Start(band *pairs.Band[T]) pairs.Intake[T] {
	p.m, p.n = p.axis.Orient(band.X.Len(), p.v.Cols)
	p.recent = pairs.NewBlock[T](band.Arena, p.m, p.n)
	p.totals = asm.Strided[float64]{Data: scratch.Take[float64](band.Arena, len(p.recent.Data)), Stride: p.recent.Stride}
	p.chains = scratch.Filled(band.Arena, p.axis.Lines(p.m, 1), 0)
	if clear(p.recent.Data); p.shares != nil {
		p.startTotals()
	}
	return pairs.Intake[T]{Blocks: p, Sum: p}
}

func (p *product[T]) startTotals() {
	if !p.totalled {
		clear(p.totals.Data)
		p.totalled = true
	}
}

// Take adds a block times its rows of v to the recent sums.
func (p *product[T]) Take(b *pairs.Block[T]) error {
	out, lanes := p.recent.From(p.axis.Orient(b.Lines.Start, 0)), asm.ShapeOf[T]().Lanes
	scans, depth := p.axis == asm.Rows && p.v.Cols == 1 && (p.v.Stride == 1 || b.Y.List != nil), precision.LongChunk
	if scans {
		depth *= lanes
	}
	for l, all := 0, dense.Upto(b.Y.Len()); l < all.End; l += depth {
		terms, mark := all.Piece(l, depth), b.Arena.Mark()
		rows := pairs.RowsAt(p.v.Strided(), b.Y.Part(terms), p.v.Cols, b.Arena)
		t := asm.Tile[T]{C: out, K: terms.Len(), BPanel: asm.ShapeOf[T]().Panel, Alpha: 1, Beta: 1}
		switch {
		case scans:
			sums := scratch.Take[T](b.Arena, b.M)
			asm.Scan(asm.Product, sums, rows.Data[:t.K], b.From(0, l), nil)
			asm.Axpy(1, sums, out.Data)
		case p.axis == asm.Rows:
			t.M, t.N, t.A, t.AStep, t.B = b.M, p.v.Cols, b.From(0, l), 1, rows
			asm.TileProduct(&t)
		default:
			t.M, t.N, t.A, t.AStep, t.B = p.v.Cols, b.N, asm.Strided[T]{Data: rows.Data, Stride: 1}, rows.Stride, b.From(l, 0)
			asm.TileProduct(&t)
		}
		p.countChunk(b.Lines)
		b.Arena.Release(mark)
	}
	return nil
}

// countChunk notes that some lines have taken a chunk, and flushes them once one has taken a chain.
func (p *product[T]) countChunk(lines dense.Span) {
	chains := p.chains
	if p.axis == asm.Rows {
		chains = chains[lines.Start:lines.End]
	} else {
		lines = dense.Upto(p.n)
	}
	full := false
	for i := range chains {
		chains[i]++
		full = full || chains[i] == 2*precision.Chain
	}
	if full {
		p.flush(lines)
		clear(chains)
	}
}

// flush moves some lines' recent sums to the totals. They are all the lines, unless they are rows.
func (p *product[T]) flush(lines dense.Span) {
	i, j := p.axis.Orient(lines.Start, 0)
	m, n := p.axis.Orient(lines.Len(), p.v.Cols)
	recent, totals := p.recent.From(i, j), p.totals.From(i, j)
	if p.startTotals(); p.owed != nil {
		asm.ScaleLines(p.axis, totals, m, n, p.owed[lines.Start:], totals)
		scratch.Fill(p.owed[lines.Start:lines.End], 1)
	}
	size := (m-1)*recent.Stride + n
	asm.AddWidened(totals, recent, 1, size)
	clear(recent.Data[:size])
}

func (p *product[T]) flushAll() { p.flush(dense.Upto(p.axis.Lines(p.m, p.n))) }

func (p *product[T]) Merge(other *product[T]) {
	p.flushAll()
	other.flushAll()
	asm.Axpy(1, other.totals.Data, p.totals.Data)
}

func (p *product[T]) Finish(band *pairs.Band[T]) error {
	if p.totalled {
		p.flushAll()
	}
	p.write(band)
	return nil
}

// write rounds the totals, if there are any, into recent, and copies that to the band's rows of dst.
func (p *product[T]) write(band *pairs.Band[T]) {
	if p.totalled {
		asm.Narrow(p.recent, p.totals, 1, len(p.recent.Data))
	}
	scatterLines(p.dst, band, &pairs.Block[T]{Strided: p.recent, M: p.m, N: p.n, Axis: p.axis, Arena: band.Arena})
}
