package tune

// Where tunes the choice between listing the kept columns and hiding the others.
type Where struct {
	// MostKept is the share of kept columns from which a search leaves Y in its runs, where the bounds are quickest.
	MostKept float64
	// GatherCycles is the cost of listing and fetching a point, and StrewnCycles that of each feature that lies apart.
	GatherCycles, StrewnCycles float64
	// RowCycles is that of each 64 bytes of a row that is copied for the tile.
	RowCycles float64
	// LongestList bounds the memory of the list.
	LongestList int
}

var commonWhere = Where{LongestList: 4 << 20, MostKept: 0.75, GatherCycles: 8, StrewnCycles: 4, RowCycles: 8}
