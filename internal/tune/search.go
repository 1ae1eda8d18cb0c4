package tune

// Search tunes the searches.
type Search struct {
	// FilterCycles is the cost of mapping all entries from which it pays to map only the survivors.
	FilterCycles float64
	// SurvivorCycles is the cost of finding a survivor and offering it to its list.
	SurvivorCycles float64
	// GatherCycles is the cost, for each 64 bytes of its features, of measuring a survivor again.
	GatherCycles float64
	// FewSurvivors is the share of a block, as one in so many, up to which survivors are worth taking one by one.
	FewSurvivors int
	// FillCycles is the cost of each entry of a heap, until it has seen Settled candidates for each and few get in.
	FillCycles float64
	Settled    int
	// LongestList is the most entries that stay sorted in a lane.
	LongestList int
	// LaneColumns is the number of columns, for each lane of a register, from which the heaps' quicker filter wins.
	LaneColumns int

	Codes Codes
}

// Codes tunes the bound by 8-bit codes.
type Codes struct {
	// Sample is how many points a frame is fitted to.
	Sample int
	// Large is how many times the variance of the other features a feature must have to be set aside.
	Large float64
}

var commonSearch = Search{
	FilterCycles: 1000, SurvivorCycles: 40, GatherCycles: 12, FewSurvivors: 8, FillCycles: 512, Settled: 64,
	LongestList: 32, LaneColumns: 2048,
	Codes: Codes{Sample: 64, Large: 8},
}
