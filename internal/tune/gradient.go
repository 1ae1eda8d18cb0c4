package tune

// Gradient tunes the gradients.
type Gradient struct {
	// Features is how many features of a patch's points are copied at once.
	Features int
	// PatchBytes is the size of each of the blocks of values that a patch works in.
	PatchBytes int
	// FewPairs cost less one by one than another search for those among them that need it.
	FewPairs int
	// FewRows are too short a sum to take down the columns.
	FewRows int
	// Rows is the height of a block, at which copying its points hardly counts.
	Rows int
}

var commonGradient = Gradient{Features: 64, PatchBytes: 128 << 10, FewPairs: 8, FewRows: 8, Rows: 144}
