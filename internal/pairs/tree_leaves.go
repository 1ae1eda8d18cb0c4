package pairs

import (
	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/pool"
)

// This file copies the leaves that a climb reaches into a block.

// collectAll collects the rows under some nodes. It asks for all of them first, so that the waits for memory overlap.
func (w *walker[T]) collectAll(r *region, nodes []int) error {
	tree := w.call.boxes.tree
	for _, node := range nodes {
		if rows := tree.RowsOf(node); w.climb.apart && rows.Len() <= tree.LeafSize {
			asm.FetchLeaf(tree.Rows.Data[rows.Start*tree.Rows.Cols:rows.End*tree.Rows.Cols], tree.Order[rows.Start:rows.End])
		}
	}
	for _, node := range nodes {
		if err := w.collect(r, tree.RowsOf(node)); err != nil {
			return err
		}
	}
	return nil
}

// collect copies some rows of the tree to the block, less those that Where hides. It delivers the block whenever that is full.
func (w *walker[T]) collect(r *region, rows dense.Span) error {
	t, tree, keep := &w.climb, w.call.boxes.tree, w.call.mask.keep
	features := t.rows.Cols
	t.visited += rows.Len()
	for start := rows.Start; start < rows.End; start += tree.LeafSize {
		if len(t.ids)+tree.LeafSize > t.rows.Rows {
			if err := w.deliverLeaves(r); err != nil {
				return err
			}
		}
		leaf, top := rows.Piece(start, tree.LeafSize), len(t.ids)
		if keep == nil {
			copy(t.rows.Data[top*features:], tree.Rows.Data[leaf.Start*features:leaf.End*features])
			t.ids = append(t.ids, tree.Order[leaf.Start:leaf.End]...)
		} else {
			for row := leaf.Start; row < leaf.End; row++ {
				if j := tree.Order[row]; keep[j] {
					copy(t.rows.Data[len(t.ids)*features:], tree.Rows.Data[row*features:][:features])
					t.ids = append(t.ids, j)
				}
			}
		}
		if w.call.request.OffDiagonal && leaf.Start < t.ownRows.End && t.ownRows.Start < leaf.End {
			t.noteDiagonal(leaf, top, tree.Order)
		}
	}
	return nil
}

// noteDiagonal finds the queries among the rows of a leaf, which the block holds from its row top on.
func (t *climb[T]) noteDiagonal(leaf dense.Span, top int, order []int) {
	for col, own := range t.own {
		if own < leaf.Start || own >= leaf.End {
			continue
		}
		// Hidden points may have moved it up, or it may be one of them.
		for row := min(top+own-leaf.Start, len(t.ids)-1); row >= top; row-- {
			if t.ids[row] == order[own] {
				t.diagonal = append(t.diagonal, row*len(t.own)+col)
				break
			}
		}
	}
}

// hideDiagonal gives the entries that pair a point with itself a value that counts for nothing.
func (t *climb[T]) hideDiagonal(values asm.Strided[T], blank T) {
	for _, entry := range t.diagonal {
		*values.At(entry/len(t.own), entry%len(t.own)) = blank
	}
}

// deliverLeaves sends the block through the pipeline, and empties it.
func (w *walker[T]) deliverLeaves(r *region) error {
	t, block := &w.climb, *r
	if len(t.ids) == 0 {
		return nil
	}
	block.tall = dense.Listed(&t.ids)
	mark, err := w.arena.Mark(), pool.Poll(w.call.ctx)
	if err == nil {
		err = w.deliver(&block)
	}
	w.arena.Release(mark)
	t.ids, t.diagonal, t.blocks = t.ids[:0], t.diagonal[:0], t.blocks+1
	return err
}
