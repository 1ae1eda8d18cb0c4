package pairs

import (
	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/points"
	"github.com/simdkern/simdkern/internal/pool"
	"github.com/simdkern/simdkern/internal/scratch"
	"github.com/simdkern/simdkern/internal/tune"
)

// runInTrees is [Run] for a call that walks trees. It plants what it lacks, and
// puts X in the order of a tree too, so that the queries of a stripe want the same leaves.
//
// Memory is bounded by taking X in batches and Y in shards. A batch's sinks then
// wait while each shard's tree is planted in turn.
func (j job[T, S, P]) runInTrees() error {
	c := j.call
	if c.boxes.tree != nil {
		if c.useTree(c.boxes.tree); c.rows.Len() <= tune.Active.Tree.Band || c.rows.List != nil {
			return j.walkAll()
		}
	}
	budget, pointBytes := tune.Active.Tree.CallBytes, points.PlantingBytes(c.request.Y.P*asm.SizeOf[T]())
	rows, shardSize, batchSize := c.rows, c.cols.Len(), budget/4/pointBytes
	if j.sharded = c.boxes.tree == nil && c.request.Y.N > budget*3/4/pointBytes; j.sharded {
		shardSize = dense.EvenSize(shardSize, budget/2/pointBytes, 1)
		batchSize = min(batchSize, budget/4/c.needs.LineBytes)
	}
	defer func() { c.rows, c.firstLine, c.measures[0].x.Set = rows, 0, &c.request.X }()
	var ofX, ofY points.Planter[T]
	plant := func(start int) error {
		err := ofY.Plant(c.ctx, &c.request.Y, c.cols.Part(dense.Upto(c.cols.Len()).Piece(start, shardSize)), c.boxes.weights)
		c.useTree(&ofY.Tree)
		return err
	}
	if c.boxes.tree == nil && !j.sharded {
		if err := plant(0); err != nil {
			return err
		}
	}
	if order := c.orderAtHand(); order != nil {
		if c.rows = dense.Listed(order); order == &c.boxes.tree.Order { // the tree's rows are quicker to read
			c.boxes.sorted = points.Listed(c.boxes.tree.Rows, order)
			c.measures[0].x.Set = &c.boxes.sorted
		}
		return j.walkAll()
	}
	for start, size := 0, dense.EvenSize(rows.Len(), batchSize, c.route.Cols); start < rows.Len(); start += size {
		if c.rows = rows.Part(dense.Upto(rows.Len()).Piece(start, size)); rows.List == nil {
			order, err := ofX.Arrange(c.ctx, &c.request.X, c.rows, c.boxes.weights)
			if err != nil {
				return err
			}
			if c.rows = dense.Listed(&order); len(order) == rows.Len() {
				c.boxes.order = &order
			}
		}
		c.firstLine = start
		if err := j.walkShards(shardSize, plant); err != nil {
			return err
		}
	}
	return nil
}

// orderAtHand returns all of X in the order of a tree, if there is such a tree and Y has a single one.
func (c *Call[T]) orderAtHand() *[]int {
	switch own := c.request.X.Tree(); {
	case c.rows.List != nil || c.boxes.tree == nil:
	case c.boxes.order != nil:
		return c.boxes.order
	case own != nil:
		return &own.Order
	case c.request.Gram && len(c.boxes.tree.Order) == c.rows.Len():
		return &c.boxes.tree.Order
	}
	return nil
}

// walkAll walks the call's rows through its tree.
func (j job[T, S, P]) walkAll() error {
	if err := j.tryTree(); err != nil {
		return err
	}
	r := &j.call.route
	r.XTasks = dense.CeilDiv(j.call.rows.Len(), r.XSize)
	return pool.Run(j.call.ctx, r.Workers, r.XTasks, j)
}

// walkShards walks the call's rows through all of Y.
func (j job[T, S, P]) walkShards(size int, plant func(start int) error) error {
	if !j.sharded {
		return j.walkAll()
	}
	c := j.call
	c.route.XTasks = dense.CeilDiv(c.rows.Len(), c.route.XSize)
	// An arena that grew step by step would hold on to every step.
	defer c.arena.Release(c.arena.Mark())
	mark := c.arena.Mark()
	scratch.Take[int](c.arena, c.rows.Len()*(c.needs.LineBytes+64)/8)
	c.arena.Release(mark)
	bands := j.startAll()
	for start := 0; start < c.cols.Len(); start += size {
		if err := plant(start); err != nil {
			return err
		}
		if err := j.walkAll(); err != nil {
			return err
		}
	}
	c.boxes.tree = nil // a second round must not take the last shard for all of Y
	return pool.Run(c.ctx, c.route.Workers, bands, merging[T, S, P](j))
}
