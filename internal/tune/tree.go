package tune

import "math"

// Trees tunes the trees of boxes.
type Trees struct {
	// MostFeatures is the number beyond which a split says too little of a distance.
	MostFeatures int
	// Stripe is how many queries of a search walk together, and SumStripe how many of a sum.
	Stripe, SumStripe int
	// Band is how many queries share the start and the finish of a sink.
	Band int
	// Rows is how many points a search measures before it looks at its cutoffs again, and SumRows how many a sum takes at once.
	Rows, SumRows int
	// Tests is how many boxes are tested at once.
	Tests int

	// LevelCycles is the cost of taking a point through a level of a new tree.
	LevelCycles float64
	// Penalty is how much more a pair costs in a walk of the tree than in the plain loop.
	Penalty float64
	// CallBytes bounds what a call prepares for itself.
	CallBytes int
}

// Tree is the table in use. Only tests and benchmarks change it, and not during a call.
var Tree = Trees{
	MostFeatures: 64, Stripe: 16, SumStripe: 32, Band: 256, Rows: 128, SumRows: 192, Tests: 48,
	LevelCycles: 12, Penalty: 2, CallBytes: 240 << 20,
}

// PlantCycles estimates the cost of a tree of n points.
func (t *Trees) PlantCycles(n, features int) float64 {
	return t.LevelCycles * float64(n) * (math.Log2(float64(n)) + float64(features)/2)
}

// Visits estimates how many points a stripe measures, if each query wants so many and they spread in so many directions.
func (t *Trees) Visits(wanted, dimension float64) float64 {
	return 40*math.Exp2(dimension) + wanted*min(math.Exp2(dimension), 1+dimension*dimension/math.Pow(wanted+1, 0.25))
}

// SuitsIndex reports whether an index is better off with a tree than with codes, which need many features.
func (t *Trees) SuitsIndex(n, features int, dimension float64) bool {
	return t.Visits(10, dimension)*t.Penalty*max(float64(features)/16, 1) < float64(n)
}
