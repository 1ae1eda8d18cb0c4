package pairs

import (
	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/formula"
	"github.com/simdkern/simdkern/internal/pool"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/tune"
)

// A region is a rectangle of pairs, with a row for each point of the tall side.
type region struct {
	axis       asm.Axis
	tall, wide dense.Places
	top, left  int // where it starts among the band's tall and wide points
}

func (r *region) part(rows, cols dense.Span) region {
	return region{r.axis, r.tall.Part(rows), r.wide.Part(cols), r.top + rows.Start, r.left + cols.Start}
}

// lines returns the lines of the band that the region covers.
func (r *region) lines() dense.Span {
	lines, _ := tallAndWide(r.axis, dense.Upto(r.tall.Len()).Shift(r.top), dense.Upto(r.wide.Len()).Shift(r.left))
	return lines
}

// y returns the side that holds points of Y.
func (r *region) y() *dense.Places {
	_, y := tallAndWide(r.axis, &r.tall, &r.wide)
	return y
}

// pair returns the points of X and Y at a row and a column.
func (r *region) pair(row, col int) (i, j int) {
	return tallAndWide(r.axis, r.tall.At(row), r.wide.At(col))
}

// A walker is one worker's way through its bands.
type walker[T asm.Float] struct {
	call   *Call[T]
	arena  *scratch.Arena
	intake *Intake[T]

	nextTall, nextWide dense.Places // of the next block and the next stripe, to prefetch
	stripes            []stripe[T]  // for each measure
	trimmed            stripe[T]    // one of them, less the columns that the mask hides
	tile               asm.Tile[T]
	slots              []asm.Strided[T]
	strays             [][]formula.Stray // for each measure
	block              Block[T]
	handed             region // that the block covers
	shown              []int  // the columns of Y that the mask leaves of it
	sieve              sieve[T]
	coding             walkerCoding[T]
	climb              climb[T]
	leaves             *side[T] // stands for Y in the one measure, while a walk of the tree has copied the region's points
	doubted            bool     // the last block of an expansion had to be read again, and so the next had better not be streamed
}

var walkers scratch.Recycler

func newWalker[T asm.Float](c *Call[T]) *walker[T] {
	w := scratch.Reuse[T, walker[T]](&walkers)
	w.call, w.arena = c, scratch.Get()
	w.stripes, w.strays = scratch.Resized(w.stripes, len(c.measures)), scratch.Resized(w.strays, len(c.measures))
	w.slots = scratch.Resized(w.slots, c.program.Slots)
	return w
}

func (w *walker[T]) free() {
	w.arena.Free()
	clear(w.stripes)
	clear(w.slots)
	clear(w.strays)
	measures := w.block.Measures
	clear(measures)
	*w = walker[T]{stripes: w.stripes, slots: w.slots, strays: w.strays}
	w.block.Measures = measures
	scratch.Recycle[T](&walkers, w)
}

// walk is the one loop over blocks. It gives the sink the entries of a band against a part of Y.
func (w *walker[T]) walk(x, y dense.Places, intake *Intake[T]) error {
	c, route := w.call, &w.call.route
	tall, wide := tallAndWide(route.Axis, x, y)
	defer w.arena.Release(w.arena.Mark())
	for i := range w.slots {
		w.slots[i] = NewBlock[T](w.arena, min(route.Rows, tall.Len()), min(route.Cols, wide.Len()))
	}
	if w.intake = intake; intake.Survivors != nil {
		w.startSieve(x)
		w.startCodes()
	}
	if c.boxes.used {
		return w.climbAll(x)
	}
	// A search that met sorted points in their order would find every block better than the last.
	scrambles := c.needs.Search.Keeps > 0
	var r region
	var stripes, blocks order
	stripes.start(wide.Len(), route.Cols, scrambles && route.Axis == asm.Rows)
	for mark := w.arena.Mark(); stripes.advance(); w.arena.Release(mark) {
		packed := -1
		if w.nextWide = wide.Part(stripes.next); w.nextWide.Len() == 0 && route.Axis == asm.Columns && x.List == nil {
			w.nextWide = dense.Run(x.Shift(x.Len())) // the next band
		}
		for blocks.start(tall.Len(), route.Rows, scrambles && route.Axis == asm.Columns); blocks.advance(); {
			r.axis, r.tall, r.wide, r.top, r.left = route.Axis, tall.Part(blocks.current), wide.Part(stripes.current), blocks.current.Start, stripes.current.Start
			skipped := c.mask.hiddenColumns(&r)
			if skipped == r.wide.Len() {
				continue
			}
			if packed < 0 {
				w.prepareStripe(&r)
				packed = w.arena.Mark()
			}
			if skipped > 0 {
				skipped -= skipped % asm.ShapeOf[T]().Panel
				r.wide.Start, r.left = r.wide.Start+skipped, r.left+skipped
			}
			if err := pool.Poll(c.ctx); err != nil || c.failed.Load() {
				return err
			}
			w.nextTall = tall.Part(blocks.next)
			if err := w.deliver(&r); err != nil {
				return err
			}
			w.arena.Release(packed)
		}
	}
	if c.target.Stream {
		asm.Fence[T]()
	}
	return w.flushSurvivors()
}

// An order cuts a length into pieces, and visits each once.
type order struct {
	length, size  int
	step, left    int
	current, next dense.Span
}

// start steps through the pieces one by one or, to scramble them, by the golden ratio of their number.
func (o *order) start(length, size int, scrambled bool) {
	o.length, o.size, o.step, o.left, o.next = length, size, 1, min(length, 1), dense.Upto(min(size, length))
	if length > size {
		o.left = dense.CeilDiv(length, size)
	}
	if scrambled && o.left > 2 {
		for o.step = int(0.618 * float64(o.left)); gcd(o.step, o.left) != 1; {
			o.step++
		}
	}
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// advance moves to the next piece, and reports whether there is one. After the last, next is empty.
func (o *order) advance() bool {
	if o.left == 0 {
		return false
	}
	o.current, o.next, o.left = o.next, dense.Span{}, o.left-1
	if o.left > 0 {
		start := o.current.Start + o.step*o.size
		if start >= o.length {
			start -= dense.RoundUp(o.length, o.size)
		}
		o.next = dense.Upto(o.length).Piece(start, o.size)
	}
	return true
}

// deliver computes a region, and gives the sink what the mask leaves of it.
func (w *walker[T]) deliver(r *region) (err error) {
	if w.intake.Survivors != nil {
		return w.search(r)
	}
	c, values := w.call, w.slots[0]
	stored := c.target.Data != nil && r.axis == asm.Rows && !c.needs.Triangle
	if stored {
		values = c.target.From(r.tall.Start, r.wide.Start)
	}
	switch {
	case c.needs.Measures:
		for i := range c.measures {
			w.measure(i, r, w.slots[i], false)
		}
	case c.needs.Search.Filter != OnValues:
		w.measure(0, r, values, false)
	default:
		w.entries(r, values, stored && c.target.Stream)
	}
	if c.Stopped() {
		return nil // a measure may have left off
	}
	if c.boxes.used {
		w.climb.hideDiagonal(values, T(c.needs.Horizon.Blank))
		return w.hand(r, values, 0, 0, false)
	}
	if c.mask.keep != nil {
		if w.dropHidden(r, values); r.y().Len() == 0 {
			return nil
		}
	}
	if !c.mask.touches(r) {
		return w.hand(r, values, 0, 0, stored)
	}
	c.mask.pieces(r, func(rows, cols dense.Span) bool {
		piece := r.part(rows, cols)
		err = w.hand(&piece, values, rows.Start, cols.Start, false)
		return err == nil
	})
	return err
}

// entries fills dst with the formula's values and their biases.
func (w *walker[T]) entries(r *region, dst asm.Strided[T], stream bool) {
	if w.call.bias == nil {
		w.compute(r, dst, stream)
		return
	}
	w.compute(r, w.slots[0], false)
	w.addBias(r, dst, w.slots[0])
}

// hand gives the sink a region whose values start at a row and a column of a block.
func (w *walker[T]) hand(r *region, values asm.Strided[T], row, col int, stored bool) error {
	b := &w.block
	b.Strided, b.M, b.N, b.Axis, b.Lines, b.Stored, b.Arena = values.From(row, col), r.tall.Len(), r.wide.Len(), r.axis, r.lines(), stored, w.arena
	b.X, b.Y = tallAndWide(r.axis, r.tall, r.wide)
	if b.Shuffled = w.call.shuffled; w.call.needs.Measures {
		b.walker, w.handed, b.Measures = w, *r, b.Measures[:0]
		for i := range w.call.measures {
			b.Measures = append(b.Measures, w.slots[i].From(row, col))
		}
	}
	mark := w.arena.Mark()
	err := w.intake.Blocks.Take(b)
	w.arena.Release(mark)
	return err
}

// NewBlock returns room for values. Short rows have no padding, so that a map can take them as one.
func NewBlock[T asm.Float](arena *scratch.Arena, rows, cols int) asm.Strided[T] {
	if cols*asm.SizeOf[T]() < tune.Active.Pairs.ShortRowBytes {
		return asm.Strided[T]{Data: scratch.Take[T](arena, rows*cols), Stride: cols}
	}
	return scratch.Matrix[T](arena, rows, cols)
}
