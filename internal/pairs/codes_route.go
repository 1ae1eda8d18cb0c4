package pairs

import (
	"math"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/points"
)

// Codes says whether a search can have codes of Y.
type Codes int

// The answers.
const (
	NoCodes Codes = iota
	// FreshCodes are made stripe by stripe, by each task for itself.
	FreshCodes
	// KeptCodes are an index's.
	KeptCodes
)

// A Coding is how a route uses codes, ahead of its other bound. It is zero if it does not.
type Coding struct {
	// Affordable is the share of the pairs that may survive before codes cost more than they save.
	// Beyond Crowded, measuring them all is cheaper than measuring the survivors.
	Affordable, Crowded float64
	// Lead is how many points of each part go plainly, to tighten the cutoffs.
	Lead int
}

// Pays reports whether the route uses codes.
func (c Coding) Pays() bool { return c.Affordable > 0 }

// codeCosts are rough numbers of cycles.
type codeCosts struct {
	plainPoint, codedPoint float64 // for each point of Y that a band meets
	plainPair, codedPair   float64
	survivor               float64
}

func (s *Shape) codeCosts() (c codeCosts) {
	t, features := &s.Table.Search, float64(s.Features)
	lines, lanes := features*float64(s.Size)/64, float64(s.Tile.Lanes)
	c.plainPoint, c.codedPoint = lines*t.ReadCycles, features/64*t.ReadCycles
	if s.Codes == FreshCodes {
		c.codedPoint = c.plainPoint + features/lanes*t.Codes.CodeCycles
	}
	singles := lanes * float64(s.Size) / 4
	c.plainPair, c.codedPair = (features+4)/lanes/2, (features/t.Codes.Speeds[s.Bytes]+t.Codes.TermCycles)/singles/2
	c.survivor = t.Remeasuring(lines) + t.SurvivorCycles // listing its points costs as much as finding it
	for _, storage := range [...]points.Storage{s.X, s.Y} {
		if !storage.Contiguous() {
			c.survivor += features * t.StrewnCycles
		}
	}
	return c
}

// codedCycles is the cost of taking all the pairs through the shape's codes.
func (s *Shape) codedCycles() float64 {
	costs := s.codeCosts()
	return float64(s.K) * (costs.codedPoint + float64(s.N)*costs.codedPair)
}

// listedCycles is the cost of all the pairs of a list of columns, plainly or through fresh codes.
func (s *Shape) listedCycles() float64 {
	fresh := *s
	fresh.Codes = FreshCodes
	costs, k := fresh.codeCosts(), float64(s.K)
	cycles := min(fresh.codedCycles(), k*(costs.plainPoint+float64(s.N)*costs.plainPair))
	if s.N > s.Table.ScanRows {
		cycles += k * costs.plainPoint // the points are copied first
	}
	return cycles
}

// codedLine estimates the cycles of a line against so many columns, given those of a pair that goes plainly, and of one
// that goes through codes. The column that comes j-th gets into a list of k with a chance of k/j.
func (s *Shape) codedLine(need *Needs, lead int, columns, plain, coded, survivor float64) float64 {
	first := min(float64(max(lead, 1)), columns)
	return first*plain + (columns-first)*coded + s.Table.Search.Codes.Looseness*float64(need.Search.Keeps)*math.Log(columns/first)*survivor
}

// coding says how codes would serve a search.
func (s *Shape) coding(need *Needs) Coding {
	t := &s.Table.Search.Codes
	if s.Codes == NoCodes || s.Features < t.LeastFeatures || s.N == 0 || s.K < asm.CodeGroup {
		return Coding{}
	}
	costs, n, k := s.codeCosts(), float64(s.N), float64(s.K)
	plain, coded := costs.plainPoint/n+costs.plainPair, costs.codedPoint/n+costs.codedPair
	// Without codes, the queries may leave some lanes idle, and Y may be packed for the tile or for its norms.
	wide := s.axis(need) == asm.Columns
	if wide {
		plain += costs.plainPair * float64(dense.RoundUp(s.N, s.Tile.Lanes)-s.N) / n
	}
	if s.Y != points.InPanels && (wide && s.Cosines || !wide && s.N > s.Table.ScanRows) {
		plain += s.Table.Search.PackCycles * float64(s.Features) / float64(s.Tile.Lanes) / n
	}
	start := (t.StartCycles + t.QueryCycles*float64(s.Features)*float64(dense.RoundUp(s.N, asm.CodePanel))) / n
	if s.Codes == FreshCodes {
		start += t.FitCycles * float64(s.Features) / n
	}
	affordable := (plain - min(coded, plain/2)) / costs.survivor
	lead := int(min(t.Looseness*float64(need.Search.Keeps)/affordable, k))
	if t.Gain*(start+s.codedLine(need, lead, k, plain, coded, costs.survivor)) > k*plain {
		return Coding{}
	}
	return Coding{Affordable: affordable, Crowded: plain / costs.survivor, Lead: lead}
}

// cutCoded cuts a coded search into the tasks that end soonest. Each further
// task of X reads or codes all of Y again, and each further part starts from loose cutoffs.
func (s *Shape) cutCoded(r *Route, need *Needs) {
	t, costs, n, k := s.Table, s.codeCosts(), float64(s.N), float64(s.K)
	band := max(t.Pairs.ScratchBytes/max(need.LineBytes, s.Features), 1)
	least, soonest := dense.CeilDiv(s.N, band), math.Inf(1)
	for rounds := 1; rounds <= 8; rounds *= 2 {
		wanted := dense.RoundUp(least, r.Workers) * rounds
		for parts := 1; parts <= min(wanted/least, max(need.MaxParts, 1)); parts++ {
			xSize := min(dense.RoundUp(dense.CeilDiv(s.N, wanted/parts), s.Tile.Rows), s.N)
			ySize := dense.RoundUp(dense.CeilDiv(s.K, parts), asm.CodeGroup)
			lines, columns := min(float64(xSize), n), min(float64(ySize), k)
			line := s.codedLine(need, r.Coding.Lead, columns, costs.plainPair, costs.codedPair, costs.survivor)
			xTasks, yTasks := dense.CeilDiv(s.N, xSize), dense.CeilDiv(s.K, ySize)
			turns := float64(dense.CeilDiv(xTasks*yTasks, r.Workers)) + t.Search.Codes.Straggling
			if end := turns * (columns*costs.codedPoint + lines*line + t.Grain); end < soonest {
				soonest, r.XSize, r.YSize, r.XTasks, r.Parts = end, xSize, ySize, xTasks, yTasks
			}
		}
	}
	r.Band = r.XSize
}
