package main

import "github.com/simdkern/simdkern/gen/simd"

// scanRoutines measure pairs without the tile's panels.
var scanRoutines = simd.Group{Name: "scan", Routines: []simd.Routine{
	{Signature: "Scan(term Term, out, x []T, y [len(out)][len(x)]T, weights [weightCount(term, len(x))]T)", Body: scan(matrixRows)},
	{Signature: "ScanSlices(term Term, out, x []T, y [len(out)]*[len(x)]T, weights [weightCount(term, len(x))]T)", Body: scan(sliceRows)},
	{Signature: "ScanNorms(out []T, norms [len(out)]T, x []T, y [len(out)][len(x)]T)", Body: scanNorms(matrixRows)},
	{Signature: "ScanSlicesNorms(out []T, norms [len(out)]T, x []T, y [len(out)]*[len(x)]T)", Body: scanNorms(sliceRows)},
	{Signature: "ScanTwo(out []T, otherOut [len(out)]T, x []T, other [len(x)]T, y [len(out)][len(x)]T)", Body: scanTwo},
	{Signature: "ScanCrossed(out, x []T, y [len(out)][len(x)+1]T)", Body: scanCrossed},
	{Signature: "Paired(term Term, out []T, x, y [k][len(out)]T, k int, weights [weightCount(term, k)]T)", Body: paired},
}}

// A rowFinder returns what gives the address of each row of y in turn.
type rowFinder func(f *simd.Func, y simd.Array) func() simd.Int

func matrixRows(f *simd.Func, y simd.Array) func() simd.Int {
	next, stride := y.Start(), y.Stride()
	return func() simd.Int {
		defer f.Advance(next, stride)
		return f.Int(next)
	}
}

func sliceRows(f *simd.Func, y simd.Array) func() simd.Int {
	next := y.Start()
	return func() simd.Int {
		defer f.Advance(next, simd.Imm(sliceBytes))
		return f.LoadInt(simd.At(next))
	}
}

// A scanner runs along the features of x and of each row of y, and keeps a sum for each of its outputs.
type scanner struct {
	*simd.Func
	x          simd.Array
	k, count   simd.Arg
	nextRow    func() simd.Int
	outputs    []simd.Array
	accumulate func(at simd.Lanes) scanStep
}

// A scanStep adds a register of x and of a row of y, which starts at the given address, to the row's sums.
type scanStep func(sums []simd.Vec, x, y simd.Vec, row simd.Int)

func newScanner(f *simd.Func, find rowFinder) scanner {
	x, out := f.Array("x").Pin(), f.Array("out")
	return scanner{Func: f, x: x, k: f.Len(x), count: f.Len(out), nextRow: find(f, f.Array("y")), outputs: []simd.Array{out}}
}

func scan(find rowFinder) func(*simd.Func) {
	return func(f *simd.Func) {
		s, weights := newScanner(f, find), f.Array("weights").Pin()
		eachTerm(f, func(t term) {
			s.accumulate = func(at simd.Lanes) scanStep {
				var weight simd.Vec
				if t.weighted {
					weight = at.Load(weights)
				}
				return func(sums []simd.Vec, x, y simd.Vec, _ simd.Int) { t.add(f, sums[0], x, y, weight) }
			}
			s.run()
		})
	}
}

func scanNorms(find rowFinder) func(*simd.Func) {
	return func(f *simd.Func) {
		s := newScanner(f, find)
		s.outputs = append(s.outputs, f.Array("norms"))
		s.accumulate = func(simd.Lanes) scanStep {
			return func(sums []simd.Vec, x, y simd.Vec, _ simd.Int) {
				f.AddProduct(sums[0], x, y)
				f.AddProduct(sums[1], y, y)
			}
		}
		s.run()
	}
}

func scanTwo(f *simd.Func) {
	s, other := newScanner(f, matrixRows), f.Array("other").Pin()
	s.outputs = append(s.outputs, f.Array("otherOut"))
	s.accumulate = func(at simd.Lanes) scanStep {
		second := at.Load(other)
		return func(sums []simd.Vec, first, y simd.Vec, _ simd.Int) {
			f.AddProduct(sums[0], first, y)
			f.AddProduct(sums[1], second, y)
		}
	}
	s.run()
}

// scanRows is how many rows share each load of x.
const scanRows = 4

func (s *scanner) run() {
	done, together := s.Int(simd.Imm(0)), min(scanRows, s.Lanes())
	s.Repeat(func() simd.Cond { return s.Plus(done, simd.Imm(s.VectorBytes)).AtMost(s.count.Bytes()) }, func() {
		groups := make([]simd.Vec, len(s.outputs))
		for range s.Lanes() / together {
			for o, sums := range s.rows(together) {
				groups[o] = append(groups[o], s.FoldUntil(sums, 1, together, s.Add)...)
			}
		}
		for o, out := range s.outputs {
			s.Store(simd.At(out.Start()).Index(done), s.FoldEach(groups[o], together, s.Add), nil)
		}
		s.Advance(done, simd.Imm(s.VectorBytes))
	})
	s.Repeat(func() simd.Cond { return done.Less(s.count.Bytes()) }, func() {
		for o, sums := range s.rows(1) {
			s.StoreFirst(simd.At(s.outputs[o].Start()).Index(done), s.Fold(sums, s.Add))
		}
		s.Advance(done, simd.Imm(s.ElemBytes()))
	})
}

// rows returns, for each output, one register of partial sums for each of the next n rows.
func (s *scanner) rows(n int) []simd.Vec {
	rows, sums := make([]simd.Int, n), make([]simd.Vec, len(s.outputs))
	for i := range rows {
		rows[i] = s.nextRow()
	}
	for o := range sums {
		sums[o] = s.Zeros(n)
	}
	s.ForEachBy(1, s.k, func(at simd.Lanes) {
		add, x := s.accumulate(at), at.Load(s.x)
		for i, row := range rows {
			var own []simd.Vec
			for _, sum := range sums {
				own = append(own, sum[i:i+1])
			}
			add(own, x, at.LoadFrom(row), row)
		}
	})
	return sums
}

// paired has a pair in each lane, so it sums in the tile's order.
func paired(f *simd.Func) {
	out, x, y, weights := f.Array("out"), f.Array("x"), f.Array("y"), f.Array("weights").Pin()
	n := f.Len(out)
	eachTerm(f, func(t term) {
		f.Columns(f.Arg("k"), n, func(l simd.Line) {
			sum := f.Zeros(l.Width())
			l.Each(func(at simd.Step) {
				var weight simd.Vec
				if t.weighted {
					weight = at.Across(weights)
				}
				t.add(f, sum, at.Load(x), at.Load(y), weight)
			})
			l.Put(out, sum)
		})
	})
}
