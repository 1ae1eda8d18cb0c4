package pairs

import (
	"slices"
	"testing"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/cpu"
	"github.com/simdkern/simdkern/internal/points"
	"github.com/simdkern/simdkern/internal/tune"
)

var (
	zen, intel = tune.For(cpu.Core{Kind: cpu.Zen5, Level: cpu.AVX512}), tune.For(cpu.Core{Kind: cpu.Intel, Level: cpu.AVX512})
	avx2       = asm.Shape{Lanes: 8, Rows: 6, Panel: 16}
	avx512     = asm.Shape{Lanes: 16, Rows: 6, Panel: 64}

	storing  = Needs{Cycles: 2}
	triangle = Needs{Cycles: 2, Triangle: true, Rows: 96}
	summing  = Needs{WholeRows: true, Rows: 48, Cycles: 2, LineBytes: 48, MaxParts: 64, Ordered: true}
)

func ranking(k int, filter Filter) Needs {
	return Needs{WholeRows: true, Rows: 48, Cycles: 2, LineBytes: 16 * k, MaxParts: 128, Search: Search{Sign: 1, Keeps: k, Filter: filter}}
}

// distances describes float32 squared distances on a machine of so many cores.
func distances(n, k, p int, y points.Storage, tile asm.Shape, table *tune.Table, cores int) Shape {
	return Shape{
		N: n, K: k, Features: p, Y: y, Size: 4, Cycles: 2 + float64(p)/2, Packs: 1, Slots: 1, Scannable: true, Expandable: true,
		Tile: tile, Table: table, Workers: func(cycles float64) int { return max(int(min(cycles/table.Grain, float64(cores))), 1) },
	}
}

func TestRoutes(t *testing.T) {
	const rows, columns = asm.Rows, asm.Columns
	for _, c := range []struct {
		name    string
		n, k, p int
		y       points.Storage
		table   *tune.Table
		need    Needs

		axis   asm.Axis
		method Method
		bound  Bound
	}{
		{"a matrix", 4000, 4000, 20, points.InRows, &zen, storing, rows, Packed, NoBound},
		{"one that repays Winograd's product", 4000, 4000, 32, points.InRows, &zen, storing, rows, Packed, ExpansionBound},
		{"a matrix where subtractions are dear", 4000, 4000, 20, points.InRows, &intel, storing, rows, Packed, ExpansionBound},
		{"few features", 4000, 4000, 3, points.InRows, &intel, storing, rows, Packed, NoBound},
		{"a small matrix", 50, 50, 32, points.InRows, &intel, storing, rows, Packed, NoBound},
		{"one row", 1, 10000, 64, points.InRows, &zen, storing, rows, Scanned, NoBound},
		{"one row of few features", 1, 10000, 3, points.InRows, &zen, storing, rows, Packed, NoBound},
		{"one row against columns", 1, 10000, 64, points.InColumns, &zen, storing, rows, InPlace, NoBound},
		{"a few rows of many features", 16, 10000, 64, points.InRows, &zen, storing, columns, Packed, NoBound},
		{"one column", 10000, 1, 64, points.InRows, &zen, storing, columns, Scanned, NoBound},
		{"a sum", 20000, 20000, 3, points.InRows, &zen, summing, columns, Packed, NoBound},
		{"a sum for one point", 1, 20000, 64, points.Scattered, &zen, summing, rows, Scanned, NoBound},
		{"a batch of queries", 1000, 100000, 20, points.InRows, &zen, ranking(10, OnMeasures), columns, Packed, NoBound},
		{"the same where subtractions are dear", 1000, 100000, 20, points.InRows, &intel, ranking(10, OnMeasures), columns, Packed, ExpansionBound},
		{"too few columns to repay a second measure", 100000, 64, 32, points.InRows, &intel, ranking(1, OnMeasures), columns, Packed, NoBound},
		{"one query", 1, 100000, 768, points.InRows, &zen, ranking(10, OnMeasures), rows, Packed, ScanBound},
		{"one query that keeps most columns", 1, 1000, 768, points.InRows, &zen, ranking(500, OnMeasures), rows, Packed, NoBound},
		{"one query with no trend", 1, 100000, 768, points.InRows, &zen, ranking(10, OnValues), rows, Packed, NoBound},
		{"one query against columns, which sum in another order", 1, 100000, 768, points.InColumns, &zen, ranking(10, OnMeasures), rows, Packed, NoBound},
		{"a few queries against packed points", 8, 100000, 128, points.InPanels, &zen, ranking(10, OnMeasures), rows, Packed, NoBound},
	} {
		for _, tile := range []asm.Shape{avx2, avx512} {
			shape := distances(c.n, c.k, c.p, c.y, tile, c.table, 2)
			if r := Choose(&shape, &c.need); r.Axis != c.axis || r.Method != c.method || r.Bound != c.bound {
				t.Errorf("%s, %d lanes: %+v", c.name, tile.Lanes, r)
			}
		}
	}
}

func TestCodedRoutes(t *testing.T) {
	for _, c := range []struct {
		name    string
		n, k, p int
		codes   Codes
		bytes   asm.ByteMethod
		keeps   int
		pays    bool
	}{
		{"a batch", 1000, 100000, 128, FreshCodes, asm.ByteDots, 10, true},
		{"a long batch", 30000, 60000, 784, FreshCodes, asm.BytePairs, 10, true},
		{"a radius", 200, 100000, 128, FreshCodes, asm.ByteDots, 0, true},
		{"one query", 1, 100000, 768, FreshCodes, asm.ByteDots, 10, false},
		{"one query against an index", 1, 1000000, 768, KeptCodes, asm.HalfBytePairs, 10, true},
		{"a few queries against an index", 16, 1000000, 768, KeptCodes, asm.ByteDots, 10, true},
		{"few features", 1000, 100000, 8, FreshCodes, asm.ByteDots, 10, false},
		{"few columns", 100000, 256, 32, FreshCodes, asm.ByteDots, 1, false},
		{"long lists", 1000, 10000, 128, KeptCodes, asm.ByteDots, 1000, false},
		{"the fallback", 1000, 100000, 128, FreshCodes, asm.ByteLoops, 10, false},
	} {
		for _, cores := range []int{1, 3, tune.ManyCores} {
			shape, need := distances(c.n, c.k, c.p, points.InRows, avx512, &zen, cores), ranking(c.keeps, OnMeasures)
			shape.Codes, shape.Bytes, need.LineBytes = c.codes, c.bytes, max(need.LineBytes, 8)
			r := Choose(&shape, &need)
			_, piece := tallAndWide(r.Axis, r.Rows, r.Cols)
			sound := r.Tasks() >= cores*9/10 && r.XTasks*r.XSize >= c.n && r.Parts*r.YSize >= c.k && r.YSize%asm.CodeGroup == 0 && piece%asm.CodeGroup == 0
			if r.Coding.Pays() != c.pays || c.pays && !sound {
				t.Errorf("%s, on %d cores: %+v", c.name, cores, r)
			}
		}
	}
}

// Typical jobs must come in enough tasks for 64 cores, which cover all the pairs.
func TestWorkSplitsForManyCores(t *testing.T) {
	for _, c := range []struct {
		need    Needs
		n, k, p int
	}{
		{storing, 4000, 4000, 32}, {storing, 1000000, 10, 8}, {storing, 1, 1000000, 128}, {triangle, 4000, 4000, 256},
		{ranking(1, OnMeasures), 1000000, 16, 3}, {ranking(10, OnMeasures), 100000, 256, 32},
		{ranking(10, OnMeasures), 1000, 100000, 128}, {ranking(10, OnMeasures), 1, 1000000, 768},
		{summing, 20000, 20000, 3}, {summing, 100, 1000000, 32}, {summing, 1, 10000000, 8},
	} {
		for _, tile := range []asm.Shape{avx2, avx512} {
			shape, alone := distances(c.n, c.k, c.p, points.InRows, tile, &zen, tune.ManyCores), distances(c.n, c.k, c.p, points.InRows, tile, &zen, 1)
			r, serial := Choose(&shape, &c.need), Choose(&alone, &c.need)
			if r.Tasks() < tune.ManyCores || r.XTasks*r.XSize < c.n || r.Parts*r.YSize < c.k {
				t.Errorf("%v splits badly: %+v", c, r)
			}
			// Merging one number costs about as much as 300 multiply-adds.
			if share := 300 * float64(max(c.need.Search.Keeps, 1)*r.Parts) / float64(c.k*(c.p+16)); c.need.MaxParts > 0 && r.Parts > 1 && share > 0.01 {
				t.Errorf("%v leaves %.1f%% to merge", c, 100*share)
			}
			if serial.Workers = r.Workers; c.need.Ordered && r != serial {
				t.Errorf("%v is cut by the workers: %+v and %+v", c, r, serial)
			}
		}
	}
}

func TestScrambledOrderVisitsEachPieceOnce(t *testing.T) {
	for length := range 200 {
		var o order
		seen := make([]int, length)
		for o.start(length, 3, true); o.advance(); {
			for i := o.current.Start; i < o.current.End; i++ {
				seen[i]++
			}
		}
		if slices.ContainsFunc(seen, func(n int) bool { return n != 1 }) {
			t.Fatalf("length %d: %v", length, seen)
		}
	}
}
