package pairs

import (
	"cmp"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
)

// Rectangles walks parts of a call's matrix in an order of the caller's own. Several goroutines may use it at once.
type Rectangles[T asm.Float] struct{ call *Call[T] }

// Rectangles takes the place of [Run], for a planned call that covers every row and column.
func (c *Call[T]) Rectangles() (Rectangles[T], error) { return Rectangles[T]{c}, c.survey() }

// Walk gives an intake the entries of some points of X against some of Y, on this goroutine.
func (r Rectangles[T]) Walk(x, y dense.Span, intake *Intake[T]) error {
	w, returned := newWalker(r.call), false
	defer func() {
		if w.free(); !returned {
			r.call.failed.Store(true)
		}
	}()
	err := w.walk(dense.Run(x), dense.Run(y), intake)
	returned = true
	return cmp.Or(err, r.call.ctx.Err())
}
