package pairs

import (
	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/formula"
	"github.com/simdkern/simdkern/internal/scratch"
)

// A Sink of the type S takes the entries of one band. They come in no fixed order.
//
// The driver copies a prototype and starts the copy. If it has cut Y into parts,
// it starts a copy for each, and merges them in an order that the shape fixes.
type Sink[T asm.Float, S any] interface {
	*S
	// Start readies the sink's state, in the band's arena, and says how it takes its entries.
	Start(band *Band[T]) Intake[T]
	// Merge takes in what another sink of the same band has seen.
	Merge(other *S)
	// Finish writes the band's results.
	Finish(band *Band[T]) error
}

// A Band is some points of X. Each is a line of the sink's state.
type Band[T asm.Float] struct {
	*Call[T]
	Arena *scratch.Arena
	X     dense.Places // the points' original indices
	Lines dense.Span   // their numbers among those that the call covers
}

// An Intake is one of the two ways to take entries: all of them, or those that pass some cutoffs.
type Intake[T asm.Float] struct {
	Blocks interface{ Take(b *Block[T]) error }

	Survivors interface{ Admit(s *Survivors[T]) error }
	// Cutoffs are those of the survivors. A search that takes blocks gives its Scores too, for the boxes.
	Cutoffs Cutoffs[T]

	// Sum is for a sum that has a horizon. It sets out to the scores above which all the terms that some lines lack are negligible.
	Sum interface {
		Negligible(lines dense.Span, out []T)
	}
}

// Needs is what a sink asks of the driver.
type Needs struct {
	// WholeRows says that the sink sees whole rows, less the diagonal if the request says so. It never sees a column that Where drops.
	WholeRows bool
	// Triangle says that it skips what lies below the diagonal.
	Triangle bool
	// Rows is the height from which its work for each line of a block pays off.
	Rows int
	// Cycles is its own work for 64 bytes of values.
	Cycles float64
	// LineBytes is the size of its state for each line. If it has any, it is cheapest with a line in each lane.
	LineBytes int
	// MaxParts is the most parts of Y that it can afford to merge, or 0 if it has nothing to merge.
	MaxParts int
	// Ordered says that its bits depend on the cuts, which then must not depend on the workers.
	Ordered bool
	// Measures says that it takes the measures of each pair, and no values.
	Measures bool
	// Search describes a search. A pair's value then has the same bits on every route.
	Search Search
	// Horizon, if it has a sign, lets a tree leave out what lies beyond the sink's cutoffs.
	Horizon Horizon
}

// A Horizon says which entries matter to a sink.
type Horizon struct {
	// Sign turns an entry into its score: the least scores matter most.
	Sign int
	// Score is about where the cutoffs will lie, unless the sink keeps a number of entries.
	Score float64
	// Blank is an entry that counts for nothing. It stands for the diagonal in a block.
	Blank float64
	// Vanishes says that the sink sums terms that decay to 0.
	Vanishes bool
}

// A Search says which entries a sink can do without.
type Search struct {
	// Sign is 1 if the sink wants the least values and −1 if it wants the greatest. It is 0 for other sinks.
	Sign int
	// Keeps is how many entries of each row it keeps, or 0 if its cutoffs never move.
	Keeps int
	// Filter says where it puts its cutoffs.
	Filter Filter
}

// A Filter is a way to search. All but the first need a formula that has a trend.
type Filter int

// The filters.
const (
	// OnValues maps every pair, and gives the sink the values.
	OnValues Filter = iota
	// OnMeasures maps no pair, and gives the sink the measures.
	OnMeasures
	// BeforeMap maps the pairs that pass fixed thresholds on the measure, and gives the sink their values.
	BeforeMap
)

// A Block is the entries of some lines of a band against some points of Y.
type Block[T asm.Float] struct {
	asm.Strided[T]
	M, N  int
	Axis  asm.Axis     // along which each line runs
	Lines dense.Span   // of the band
	X, Y  dense.Places // the points' original indices
	// Shuffled says that Y's places need not ascend.
	Shuffled bool
	// Stored says that the block lies in the call's target already.
	Stored bool
	// Arena is for what the sink needs while it takes this block.
	Arena *scratch.Arena

	// Measures has a matrix for each measure of the program, if the sink needs those.
	Measures []asm.Strided[T]
	walker   *walker[T]
}

// Strays returns the pairs for which one of a block's Measures has left its range. They last until the next call for that measure.
func (b *Block[T]) Strays(which int) []formula.Stray {
	w := b.walker
	if w.call.measures[which].tame {
		return nil
	}
	w.strays[which] = w.straysInBlock(which, &w.handed, b.Measures[which], w.strays[which][:0])
	return w.strays[which]
}

// Cutoffs say, for each line of a band, which scores can still matter. A score is
// an entry times the sign that makes the least one the best. The sink may lower them as it goes.
type Cutoffs[T asm.Float] struct {
	// Scores above these do not matter.
	Scores []T
	// Nor does a score that is NaN or equal to Worsts, in a column beyond Lasts. Those are rounded to T.
	Worsts, Lasts []T
	// Thresholds are the cutoffs on the measure for [BeforeMap], from [Call.Thresholds].
	Thresholds []T
}

// Survivors are entries that have passed their cutoffs. A NaN passes unless the cutoffs rule it out.
type Survivors[T asm.Float] struct {
	Lines  []int // of the band
	Y      []int // the points' original indices
	Scores []T
}
