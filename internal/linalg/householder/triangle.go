package householder

import (
	"context"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/linalg"
	"github.com/simdkern/simdkern/internal/pool"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/tune"
	"github.com/simdkern/simdkern/internal/vector"
)

// LQ finds the P for which a·P is lower triangular, where a is m×n. It leaves that
// triangle and P's vectors in a, and fills tau, of length min(m, n). For a
// transposed a, that is the QR factorization of what is stored.
func LQ(ctx context.Context, a linalg.Matrix, m, n int, tau []float64) (Sequence, error) {
	arena := scratch.Get()
	defer arena.Free()
	f := &lqBlocks{ctx: ctx, Sequence: Sequence{a, tau, n}, size: dense.EvenSize(len(tau), tune.Active.LAPACK.QRBlock, 1)}
	for i := range min(len(f.blocks), dense.CeilDiv(len(tau), f.size)) {
		f.blocks[i] = newBlock(arena, f.size, n)
	}
	return f.Sequence, linalg.InBlocks(ctx, f, len(tau), m, n, f.size)
}

type lqBlocks struct {
	Sequence
	ctx    context.Context
	size   int
	blocks [2]block // One is being factored while the other is applied.
}

func (f *lqBlocks) block(rows dense.Span) block {
	b := f.blocks[rows.Start/f.size%2]
	b.size, b.length = rows.Len(), f.Length-rows.Start
	return b
}

func (f *lqBlocks) Update(block, rows dense.Span) error {
	return f.block(block).apply(f.ctx, f.V.From(rows.Start, block.Start), rows.Len(), false)
}

func (f *lqBlocks) Factor(rows dense.Span) error {
	arena := scratch.Get()
	defer arena.Free()
	b, corner := f.block(rows), f.V.From(rows.Start, rows.Start)
	panel := lqPanel{b, f.ctx, linalg.Scratch(arena, b.size, b.size, false), f.Tau[rows.Start:]}
	if err := linalg.Copy(f.ctx, b.v, corner, b.size, b.length); err != nil {
		return err
	}
	if err := panel.factor(dense.Upto(b.size)); err != nil {
		return err
	}
	err := linalg.Copy(f.ctx, corner, b.v, b.size, b.length)
	for i := range b.size {
		for j, v := range panel.triangle.Row(i, i+1) {
			*linalg.Entry(corner, i, j) = v
		}
	}
	return err
}

// An lqPanel turns a copy of some rows into their block.
type lqPanel struct {
	block
	ctx      context.Context
	triangle linalg.Matrix // holds L meanwhile, since the block has zeros there
	tau      []float64
}

// factor halves the rows, so that package gemm does the work even here.
func (p *lqPanel) factor(rows dense.Span) error {
	if rows.Len() == 1 || rows.Len() <= band && p.length <= vector.Chunk {
		p.oneByOne(rows)
		return pool.Poll(p.ctx)
	}
	top := rows.Piece(rows.Start, firstHalf(rows.Len()))
	bottom := dense.Span{Start: top.End, End: rows.End}
	if err := p.factor(top); err != nil {
		return err
	}
	if err := p.part(top).apply(p.ctx, p.v.From(bottom.Start, top.Start), bottom.Len(), false); err != nil {
		return err
	}
	if err := p.factor(bottom); err != nil {
		return err
	}
	lower := p.part(bottom)
	return linalg.Product(top.Len(), lower.size, lower.length,
		1, p.v.From(top.Start, top.End), lower.v.T(), 0, p.s.From(top.Start, top.End)).Run(p.ctx)
}

// firstHalf cuts between bands, while there are any.
func firstHalf(rows int) int {
	if rows > band {
		return dense.RoundUp(rows/2, band)
	}
	return rows / 2
}

// oneByOne factors up to a band of rows. A vector's products with the rows above it
// go to S, and those with the rows below it say how much of it they lose.
func (p *lqPanel) oneByOne(rows dense.Span) {
	for i := rows.Start; i < rows.End; i++ {
		row := p.v.Row(i, p.length)
		copy(p.triangle.Row(i, i), row)
		*p.triangle.At(i, i), p.tau[i] = reflect(row[i:])
		if *p.s.At(i, i) = p.complete(i, p.tau[i]); rows.Len() == 1 {
			return
		}
		var dots [band]float64
		from := aligned(i)
		asm.Scan(asm.Product, dots[:rows.Len()], row[from:], p.v.From(rows.Start, from).Strided, nil)
		for l := rows.Start; l < rows.End; l++ {
			if dot := dots[l-rows.Start]; l < i {
				*p.s.At(l, i) = dot
			} else if l > i {
				asm.Axpy(-p.tau[i]*dot, row[from:], p.v.Row(l, p.length)[from:])
			}
		}
	}
}
