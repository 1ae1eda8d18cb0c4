package tune

import (
	"math"
	"math/bits"
)

// Tree tunes the trees of boxes.
type Tree struct {
	// MostFeatures is the number beyond which a split says too little of a distance.
	MostFeatures int
	// Stripe is how many queries climb together. WideStripe replaces it for a sum, and for registers of WideLanes.
	Stripe, WideStripe, WideLanes int
	// Band is how many queries share the start and the finish of a sink.
	Band int
	// Rows is how many points a search measures before it looks at its cutoffs again, and SumRows how many a sum takes at once.
	Rows, SumRows int
	// MatchRows is how many a search with fixed cutoffs takes. A line whose matches span several blocks needs sorting.
	MatchRows int
	// ListPerLane is the most entries that stay sorted in a lane, for each lane of a register.
	ListPerLane int
	// Tests is how many boxes are tested at once.
	Tests int

	// LevelCycles is the cost of taking a point through a level of a new tree.
	LevelCycles float64
	// Penalty is how much more a pair costs in a walk of the tree than in the plain loop.
	Penalty float64
	// FewQueries is the number below which a climb costs no less, since its lanes are idle.
	FewQueries float64
	// CallBytes bounds what a call prepares for itself, beside the list of kept columns.
	CallBytes int
}

var commonTree = Tree{
	MostFeatures: 64, Stripe: 16, WideStripe: 32, WideLanes: 8, Band: 256, Rows: 128, SumRows: 192, MatchRows: 1024, Tests: 48, ListPerLane: 24,
	LevelCycles: 12, Penalty: 2, FewQueries: 2.5, CallBytes: 200 << 20,
}

// PlantCycles estimates the cost of a tree of n points.
func (t *Tree) PlantCycles(n, features int) float64 {
	return t.LevelCycles * float64(n) * (float64(bits.Len(uint(n))) + float64(features)/2)
}

// Visits estimates how many points a stripe measures, if each query wants so many and they spread in so many directions.
func (t *Tree) Visits(wanted, dimension float64) float64 {
	whole := min(int(dimension), 60)
	corners := float64(uint64(1)<<whole) * (1 + dimension - float64(whole)) // about 2 to the dimension
	return 40*corners + wanted*min(corners, 1+dimension*dimension/math.Sqrt(math.Sqrt(wanted+1)))
}

// LongWay returns after how many of a tree's points a climb is judged. More queries can afford to let the cutoffs settle for longer.
func (t *Tree) LongWay(queries, points int) int {
	return int(float64(points) * min(max(float64(queries)/2048, 1.0/64), 1.0/6))
}

// DimensionOfCluster returns the dimension at which a stripe visits as many points as it does if it must visit a cluster of some size.
func (t *Tree) DimensionOfCluster(size float64) float64 { return math.Log2(1 + 2*size/t.Visits(0, 0)) }

// SearchPenalty is Penalty for a search, which with many features could go through codes instead.
func (t *Tree) SearchPenalty(features int) float64 { return t.Penalty * max(float64(features)/24, 1) }

// SuitsIndex reports whether an index is better off with a tree.
func (t *Tree) SuitsIndex(n, features int, dimension float64) bool {
	return t.Visits(10, dimension)*t.SearchPenalty(features) < float64(n)
}
