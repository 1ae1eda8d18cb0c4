package tune

// Search tunes the searches.
type Search struct {
	// FilterCycles is the cost of mapping all entries from which it pays to map only the survivors.
	FilterCycles float64
	// SurvivorCycles is the cost of finding a survivor and offering it to its list.
	SurvivorCycles float64
	// GatherCycles is the cost, for each 64 bytes of its features, of measuring a survivor again.
	GatherCycles float64
	// StrewnCycles is the further cost of each feature that lies apart from the next.
	StrewnCycles float64
	// ReadCycles is the cost of 64 bytes of points from memory, and PackCycles that of packing a register's worth.
	ReadCycles, PackCycles float64
	// FewSurvivors is the share of a block, as one in so many, up to which survivors are worth taking one by one.
	FewSurvivors int
	// FillCycles is the cost of each entry of a heap, until it has seen Settled candidates for each and few get in.
	FillCycles float64
	Settled    int
	// LongHeap is the length from which arrivals had better wait and be selected from.
	LongHeap int
	// LongestList is the most entries that stay sorted in a lane.
	LongestList int
	// LaneColumns is the number of columns, for each lane of a register, from which the heaps' quicker filter wins.
	LaneColumns int

	Codes Codes
}

// Remeasuring is the cost of a survivor whose features span so many times 64 bytes.
func (s *Search) Remeasuring(lines float64) float64 { return s.SurvivorCycles + lines*s.GatherCycles }

// Codes tunes the bound by 8-bit codes.
type Codes struct {
	// Sample is how many points a frame is fitted to.
	Sample int
	// Large is how many times the variance of the other features a feature must have to be set aside.
	Large float64
	// LeastFeatures is how many features a point must have to be coded.
	LeastFeatures int
	// Speeds says, for each asm.ByteMethod, how many times as fast as float32 it multiplies.
	Speeds [4]float64
	// CodeCycles is the cost of coding a register's worth of features. TermCycles is that of two registers' scores.
	CodeCycles, TermCycles float64
	// StartCycles is the cost of any call that uses codes.
	StartCycles float64
	// QueryCycles and FitCycles are the costs, for each feature, of readying a query and of fitting a frame.
	QueryCycles, FitCycles float64
	// Looseness is how many pairs are expected to survive for each that gets into its list.
	Looseness float64
	// Gain is how many times as fast a search must promise to be before it takes codes.
	Gain float64
	// WideQueries is the most queries that may stay the wide side, as they would be without codes.
	WideQueries int
	// Stripes is into how many Y is cut, if their size allows.
	Stripes int
	// Straggling is the share of a task by which the last worker is expected to be late.
	Straggling float64
}

var commonSearch = Search{
	FilterCycles: 1000, SurvivorCycles: 40, GatherCycles: 12, StrewnCycles: 2, ReadCycles: 7, PackCycles: 3, FewSurvivors: 8, FillCycles: 512, Settled: 64,
	LongHeap: 80, LongestList: 32, LaneColumns: 2048,
	Codes: Codes{
		Sample: 64, Large: 8, LeastFeatures: 24, Speeds: [...]float64{0.25, 2.8, 1.4, 4}, CodeCycles: 5, TermCycles: 8,
		StartCycles: 4000, QueryCycles: 2, FitCycles: 200, Looseness: 2, Gain: 1.25, WideQueries: 64, Stripes: 192, Straggling: 0.1,
	},
}
