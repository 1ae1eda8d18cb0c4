package codes

import (
	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/pool"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/tune"
)

// Kept is the codes of a whole set of points.
type Kept[T asm.Float] struct {
	Frame  Frame[T]
	Panels Panels
}

// Keep codes n points in at most so many bytes each. It returns nil if they do not fit, or would not pay.
func Keep[T asm.Float](from Source[T], n, features, bytes int) *Kept[T] {
	t, arena := &tune.Active.Search.Codes, scratch.Get()
	defer arena.Free()
	var frame Frame[T]
	large := bytes/4 - dense.CeilDiv(features, 4) - fixedRows
	if large < 0 || features < t.LeastFeatures || n < asm.CodeGroup || t.Speeds[asm.Bytes()] < t.Gain ||
		!frame.Fit(from, dense.Run(dense.Upto(n)), features, large, arena) {
		return nil
	}
	kept := &Kept[T]{frame.clone(), frame.Panels(scratch.AlignedResult[float32](frame.Size(n)))}
	size := dense.RoundUp(int(tune.Active.Grain)/features*16+1, asm.CodeGroup) // points in a task
	pool.For(pool.WorkersFor(float64(n)*float64(features)), dense.CeilDiv(n, size), func(task int) {
		arena := scratch.Get()
		defer arena.Free()
		kept.Frame.Code(kept.Panels.From(task*size/asm.CodePanel, 0), from, dense.Run(dense.Upto(n).Piece(task*size, size)), dense.Places{}, arena)
	})
	return kept
}
