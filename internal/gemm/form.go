package gemm

import (
	"math"
	"math/bits"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/precision"
	"github.com/simdkern/simdkern/internal/tune"
	"github.com/simdkern/simdkern/internal/vector"
)

// A form is how the tasks of a product read B.
type form struct {
	method  method
	depth   int  // terms in a chunk
	cols    int  // the most columns in a block
	flipped bool // the rest is about the transposed product, since the few columns of C would leave lanes idle
}

type method int

const (
	packed   method = iota // copied to panels, which many rows of A then share
	inPlace                // as it is: B is small, or is read only once
	scanned                // along its columns, for a few rows of A
	streamed               // one stored row after another, for a single row of A
)

// isFar reports whether so many rows spread beyond the first-level cache.
func isFar[T asm.Float](stride, rows int) bool {
	return int64(stride)*int64(rows) > int64(tune.Active.L1/asm.SizeOf[T]())
}

func chooseForm[T asm.Float](p *Product[T], shape asm.Shape) form {
	size, t := asm.SizeOf[T](), &tune.Active
	if p.Half != Whole || p.K == 0 {
		return tileForm(p, shape)
	}
	if f, ok := streamForm(p, shape); ok {
		return f
	}
	cycles, scans := p.outline().cycles(shape)
	flipped := false
	if p.N < p.M && p.N <= t.Gemm.StripRows {
		p.flip()
		other, otherScans := p.outline().cycles(shape)
		other += float64(p.N) * max(t.Gemm.MoveCycles, moveCycles(p.M, shape))
		if flipped = t.Gemm.FlipGain*other < cycles; flipped {
			scans = otherScans
			defer p.flip()
		} else {
			p.flip()
		}
	}
	f := form{method: scanned, depth: precision.ChunkFor[T](p.K) * min(shape.Lanes, 4), cols: t.L1 / size / p.M}
	if !scans {
		f = tileForm(p, shape)
	} else if p.M <= 2 { // B is read once, and fastest in long runs; each lane still sums no more than a chunk
		f.depth = precision.ChunkFor[T](p.K) * shape.Lanes
	}
	if f.flipped = flipped; flipped { // the block of C stays in the cache until it is transposed
		f.cols = min(f.cols, max(t.L1/2/size/p.M, t.Gemm.FlippedCols))
	}
	return f
}

// streamForm suits a vector and a large matrix, which memory serves fastest in the order of its addresses.
// It also suits a few long sums, which would leave a scan waiting for each step.
func streamForm[T asm.Float](p *Product[T], shape asm.Shape) (f form, suits bool) {
	t, size := &tune.Active.Gemm, asm.SizeOf[T]()
	if p.M > 1 || p.K < t.StreamedTerms {
		return f, false
	}
	large := float64(p.N)*float64(p.K)*float64(size) >= t.LargeBytes
	if f.method, f.cols = streamed, tune.Active.L1/size; p.B.Transposed {
		f.depth = 2 * vector.Chunk
		return f, p.N < shape.Lanes || large && precision.ChunkFor[T](p.K)*shape.Lanes < p.K && p.K <= f.depth
	}
	f.depth = precision.ChunkFor[T](p.K)
	return f, large && t.StreamedCols <= p.N && p.N <= f.cols
}

// tileForm chooses among the methods that use the tile.
func tileForm[T asm.Float](p *Product[T], shape asm.Shape) form {
	size, t := asm.SizeOf[T](), &tune.Active
	depth := dense.EvenSize(p.K, precision.ChunkFor[T](p.K), 1)
	// The tile goes down the rows of B and of a transposed A. Where those lie far
	// apart and are too little used to be worth a copy, each is a stream from memory.
	far := func(o dense.Operand[T]) bool { return depth > 1 && isFar[T](o.Stride, depth) }
	fewRows := t.Gemm.StripRows
	if aliases(p.B) {
		fewRows /= 2
	}
	streamsB := !p.B.Transposed && far(p.B) && p.M <= fewRows
	switch {
	case streamsB && p.N > shape.Panel:
		depth = dense.EvenSize(p.K, min(streamRows(p.B), depth), 1)
	case p.A.Transposed && far(p.A) && p.N <= shape.Panel && p.M > t.Gemm.StripRows:
		depth = dense.EvenSize(p.K, min(streamRows(p.A), depth), 1)
	}
	switch {
	case streamsB && p.M >= t.Gemm.PrefetchRows: // the cache holds two chunks
		return form{method: inPlace, depth: depth, cols: t.PackedBytes() / 2 / size / depth}
	case streamsB || !p.B.Transposed && !far(p.B):
		return form{method: inPlace, depth: depth, cols: t.L1 / size}
	case p.M <= shape.Rows: // a copy that is read once need not leave the first-level cache
		return form{method: packed, depth: depth, cols: t.L1 / 2 / size / depth}
	}
	return form{method: packed, depth: depth, cols: min(t.PackedBytes()/size/depth, t.Gemm.PackedCols)}
}

// streamRows returns how many of an operand's stored rows the hardware can follow at once. Short ones share a stream.
func streamRows[T asm.Float](o dense.Operand[T]) int {
	return tune.Active.Streams * max(tune.Active.Gemm.StreamBytes/asm.SizeOf[T]()/o.Stride, 1)
}

// aliases reports whether an operand's stored rows compete for the same sets of the caches.
func aliases[T asm.Float](o dense.Operand[T]) bool {
	return o.Stride*asm.SizeOf[T]()&(tune.Active.Gemm.AliasBytes-1) == 0
}

// An outline is what a product's cost depends on.
type outline struct {
	m, n, k    int
	transposed struct{ a, b bool }
}

func (p *Product[T]) outline() outline {
	return outline{p.M, p.N, p.K, struct{ a, b bool }{p.A.Transposed, p.B.Transposed}}
}

// cycles estimates the cost of the better of the tile and the scan, and says which that is.
func (o outline) cycles(shape asm.Shape) (cycles float64, scans bool) {
	t, m, n, k := &tune.Active.Gemm, float64(o.m), float64(o.n), float64(o.k)
	lanes := float64(shape.Lanes)
	// Each strip of rows waits for its sums at every step, and a low one is made of several.
	registers, strips := m*math.Ceil(n/lanes), o.m/shape.Rows+bits.OnesCount(uint(o.m%shape.Rows))
	tile := k*max(registers/2, float64(strips)*t.StepCycles) + registers*t.WriteCycles
	// So does each column of a scan beyond those that fill registers.
	scan := m*n*t.ScanCycles + m*math.Ceil(k/lanes)*(n*t.ScanStepCycles+float64(o.n&(shape.Lanes-1)))
	if o.transposed.b {
		tile += k * moveCycles(o.n, shape)
	} else {
		scan += k * (moveCycles(o.n, shape) + 1)
	}
	if o.transposed.a && o.m > 1 {
		tile += k * moveCycles(o.m, shape) * t.ColumnsShare
		scan += k * moveCycles(o.m, shape)
	}
	if o.m <= t.ScanRows && o.k >= shape.Lanes && scan < tile {
		return scan, true
	}
	return tile, false
}

// moveCycles is the cost of transposing so many numbers.
func moveCycles(n int, shape asm.Shape) float64 {
	return float64(n) * tune.Active.Gemm.MoveCycles / float64(shape.Lanes)
}
