package pairs

import (
	"context"
	"math"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/check"
	"github.com/simdkern/simdkern/internal/gemm"
	"github.com/simdkern/simdkern/internal/scratch"
)

// Multiply sets dst to the matrix, or to the softmax of its rows, times v.
func (pairs *Pairs[T]) Multiply(ctx context.Context, dst asm.Strided[T], v check.Matrix[T], softmax bool) error {
	if pairs.X.N == 0 || v.Cols == 0 {
		return ctx.Err()
	}
	size := scratch.EvenSize(v.Cols, stripCols, 1)
	for col := 0; col < v.Cols; col += size {
		strip := v
		strip.Cols, strip.Data = min(size, v.Cols-col), v.Data[min(col, len(v.Data)):]
		if err := pairs.multiply(ctx, dst.From(0, col), strip, softmax); err != nil {
			return err
		}
	}
	return nil
}

// stripCols of v keep each step short, and cost far more than computing the matrix again.
const stripCols = 4096

func (pairs *Pairs[T]) multiply(ctx context.Context, dst asm.Strided[T], v check.Matrix[T], softmax bool) error {
	p, err := newReduction(ctx, pairs)
	defer p.free()
	if err != nil {
		return err
	}
	p.arrange(p.multiplyNeeds(v.Cols, softmax))
	sink := multiply[T]{dst: dst, v: v, softmax: softmax}
	if p.parts == 1 {
		return run(p, sink)
	}
	sink.partials = sink.newTotals(p.arena, p.parts*p.X.N)
	if err := run(p, sink); err != nil {
		return err
	}
	for at := p.X.N; at < p.parts*p.X.N; at++ {
		sink.partials.merge(at%p.X.N, at)
	}
	sink.write(0, sink.partials.slice(0, p.X.N))
	return nil
}

func (p *plan[T]) multiplyNeeds(cols int, softmax bool) needs {
	need := needs{
		reduces: true, rows: lineRows, cycles: 1 + float64(cols)/2, lineBytes: 16 * (cols + 2),
		maxParts: p.partsFor(cols + 2), ordered: true,
	}
	if softmax {
		need.cycles += 8
	}
	if cols > 8 {
		need.rows *= 2 // the height of a block is the depth of the second product
	}
	return need
}

type multiply[T asm.Float] struct {
	dst      asm.Strided[T]
	v        check.Matrix[T]
	softmax  bool
	partials totals // of every part, if there are several
}

// totals holds a row of sums for each line. Under a softmax, they and the
// line's sum of weights are in units of e^peak.
type totals struct {
	sums           []float64
	width          int
	peaks, weights []float64
}

func (m *multiply[T]) newTotals(arena *scratch.Arena, lines int) totals {
	t := totals{sums: scratch.Filled(arena, lines*m.v.Cols, 0.0), width: m.v.Cols}
	if m.softmax {
		t.peaks, t.weights = scratch.Filled(arena, lines, math.Inf(-1)), scratch.Filled(arena, lines, 0.0)
	}
	return t
}

func (t totals) slice(start, n int) totals {
	if t.sums = t.sums[start*t.width:][:n*t.width]; t.peaks != nil {
		t.peaks, t.weights = t.peaks[start:][:n], t.weights[start:][:n]
	}
	return t
}

func (t *totals) row(i int) []float64 { return t.sums[i*t.width:][:t.width] }

// raise restates line i's weight under a peak, if that is higher or NaN, and
// returns the factor by which its sums must follow.
func (t *totals) raise(i int, peak float64) float64 {
	if peak <= t.peaks[i] {
		return 1
	}
	factor := 1.0
	if t.weights[i] != 0 {
		factor = math.Exp(t.peaks[i] - peak)
	}
	t.peaks[i], t.weights[i] = max(t.peaks[i], peak), t.weights[i]*factor
	return factor
}

// merge adds line from to line i.
func (t *totals) merge(i, from int) {
	mine, theirs := 1.0, 1.0
	if t.peaks != nil {
		mine, theirs = t.raise(i, t.peaks[from]), t.raise(from, t.peaks[i])
		t.weights[i] += t.weights[from]
	}
	row := t.row(i)
	for c, sum := range t.row(from) {
		row[c] = mine*row[c] + theirs*sum
	}
}

func (m *multiply[T]) write(first int, t totals) {
	for i := range len(t.sums) / t.width {
		scale, out := 1.0, m.dst.Data[(first+i)*m.dst.Stride:]
		if m.softmax {
			scale /= t.weights[i]
		}
		for c, sum := range t.row(i) {
			out[c] = T(scale * sum)
		}
	}
}

// An accumulator sums a few blocks in the tile's precision and orientation,
// and then adds them to the totals, so that a long sum does not stall.
type accumulator[T asm.Float] struct {
	*sweep[T]
	totals
	recent     asm.Strided[T]
	rows, cols int       // of recent
	owed       []float64 // the factor that each line's totals have yet to take
}

func (m multiply[T]) consume(s *sweep[T]) error {
	a := accumulator[T]{sweep: s}
	if s.parts > 1 {
		a.totals = m.partials.slice(s.part*s.X.N+s.x.start, s.x.len())
	} else {
		a.totals = m.newTotals(s.arena, s.x.len())
	}
	a.rows, a.cols = s.pairAt(s.x.len(), m.v.Cols)
	a.recent = scratch.Matrix[T](s.arena, a.rows, a.cols)
	clear(a.recent.Data)
	if m.softmax {
		a.owed = scratch.Filled(s.arena, s.x.len(), 1.0)
	}

	// Unless the sweep is flipped, the lines take turns, so each one's chain is shorter than the count.
	blocks, chain := 0, gemm.Chain
	if !s.flipped {
		chain = gemm.Chain / 4 * scratch.CeilDiv(s.x.len(), s.rows)
	}
	for b := range s.blocks {
		if m.softmax {
			a.exponentiate(b)
		}
		a.add(b, m.v)
		if blocks++; blocks%chain == 0 {
			a.flush()
			clear(a.recent.Data)
		}
	}
	a.flush()
	if s.parts == 1 {
		m.write(s.x.start, a.totals)
	}
	return nil
}

// recentFrom returns the recent sums from a point of X on.
func (a *accumulator[T]) recentFrom(i int) asm.Strided[T] {
	return a.recent.From(a.pairAt(i-a.x.start, 0))
}

// exponentiate turns a block's scores into weights under each line's running peak.
func (a *accumulator[T]) exponentiate(b block[T]) {
	x, _ := a.lines(b)
	m, n, first := b.tall.len(), b.wide.len(), x.start-a.x.start
	peaks, perLine := scratch.Take[T](a.arena, x.len()), scratch.Filled[T](a.arena, x.len(), 1)
	asm.Peak(a.axis(), b.Strided, m, n, peaks)
	raised := false
	for i, peak := range peaks {
		if !(float64(peak) <= a.peaks[first+i]) {
			factor := a.raise(first+i, float64(peak))
			perLine[i], a.owed[first+i], raised = T(factor), a.owed[first+i]*factor, true
		}
		peaks[i] = T(a.peaks[first+i])
	}
	if raised {
		rows, cols := a.pairAt(x.len(), a.width)
		asm.ScaleLines(a.axis(), a.recentFrom(x.start), rows, cols, perLine, a.recentFrom(x.start))
	}
	asm.ExpSum(a.axis(), b.Strided, m, n, peaks, b.Strided, perLine, &asm.Errand[T]{Ahead: b.Strided})
	for i, weight := range perLine {
		a.weights[first+i] += float64(weight)
	}
}

// add adds a block times its rows of v to the recent sums.
func (a *accumulator[T]) add(b block[T], v check.Matrix[T]) {
	x, y := a.lines(b)
	out, panel := a.recentFrom(x.start), a.shape.Panel
	if !a.flipped && v.Cols == 1 && v.Stride == 1 {
		sums := scratch.Take[T](a.arena, x.len())
		asm.Scan(asm.Product, sums, v.Data[y.start:y.end], b.Strided, nil)
		for i, sum := range sums {
			*out.At(i, 0) += sum
		}
		return
	}
	for l := 0; l < y.len(); l += gemm.Chunk {
		depth, rows := min(gemm.Chunk, y.len()-l), v.Strided().From(y.start+l, 0)
		if a.flipped {
			transposed := asm.Strided[T]{Data: rows.Data, Stride: 1}
			asm.Tile(asm.Product, out, v.Cols, x.len(), depth, transposed, v.Stride, b.From(l, 0), panel, nil, 1, 1, false, nil)
		} else {
			asm.Tile(asm.Product, out, x.len(), v.Cols, depth, b.From(0, l), 1, rows, panel, nil, 1, 1, false, nil)
		}
	}
}

// flush adds the recent sums to the totals.
func (a *accumulator[T]) flush() {
	for i, factor := range a.owed {
		for c := range a.row(i) {
			a.sums[i*a.width+c] *= factor
		}
		a.owed[i] = 1
	}
	rowStep, colStep := a.pairAt(a.width, 1)
	for row := range a.rows {
		sums := a.sums[row*rowStep:]
		for col, sum := range a.recent.Row(row, a.cols) {
			sums[col*colStep] += float64(sum)
		}
	}
}
