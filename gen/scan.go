package main

import (
	"fmt"

	"github.com/simdkern/simdkern/gen/simd"
)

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

// A rowFinder returns the bytes from one row of y to the next, and what gives a row's address from its place in y.
type rowFinder func(f *simd.Func, y simd.Array) (step func() simd.Int, address func(place simd.Int) simd.Int)

func matrixRows(_ *simd.Func, y simd.Array) (func() simd.Int, func(simd.Int) simd.Int) {
	return y.Stride, func(place simd.Int) simd.Int { return place }
}

func sliceRows(f *simd.Func, _ simd.Array) (func() simd.Int, func(simd.Int) simd.Int) {
	return func() simd.Int { return f.Int(simd.Imm(sliceBytes)) }, func(place simd.Int) simd.Int { return f.LoadInt(simd.At(place)) }
}

// A scanner runs along the features of x and of each row of y, and keeps a sum for each of its outputs.
type scanner struct {
	*simd.Func
	x, y            simd.Array
	k, count, large simd.Arg
	along           func(body func(at simd.Lanes))
	step            func() simd.Int
	address         func(place simd.Int) simd.Int
	outputs         []simd.Array
	accumulate      func(at simd.Lanes) scanStep
}

// A scanStep adds a register of x and of a row of y, which starts at the given address, to the row's sums.
type scanStep func(sums []simd.Vec, x, y simd.Vec, row simd.Int)

func newScanner(f *simd.Func, find rowFinder) scanner {
	x, out := f.Array("x").Pin(), f.Array("out")
	s := scanner{Func: f, x: x, y: f.Array("y"), k: f.Len(x), count: f.Len(out), outputs: []simd.Array{out}}
	s.step, s.address = find(f, s.y)
	s.large = f.Derived("large", fmt.Sprintf("len(x) >= %d && len(out)*len(x) >= %d", longRowBytes/f.ElemBytes(), largeScanBytes/f.ElemBytes()))
	return s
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

// A scan is large if its streams are long enough for the hardware to follow, and its rows repay sorting out their sums.
const largeScanBytes, longRowBytes = 128 << 10, 256

// scanRows is how many rows share each load of x.
const scanRows = 4

// run takes a few rows at a time. A large y is cut into as many stretches, which each give one:
// memory delivers long streams up to half as fast again as it does neighbouring rows side by side.
func (s *scanner) run() {
	together := min(scanRows, s.Lanes())
	s.along = s.Sweeper(s.k)
	// These two count the bytes of an output.
	stretch, done := s.Variable(s.Shifted(s.Masked(s.count.Bytes(), simd.Imm(-s.VectorBytes)), -simd.Log2(together))), s.Int(simd.Imm(0))
	// The rows that go together lie a gap apart, and the next ones a hop further on.
	place, gap, hop, results := s.y.Start(), s.step(), s.Shifted(s.step(), simd.Log2(together)), s.Slot(1)
	s.If(s.large.IsSet(), func() {
		s.SetInt(hop, gap)
		s.SetInt(gap, s.Times(s.ToCount(stretch.Load()), gap))
	})
	s.Repeat(func() simd.Cond { return s.Plus(done, simd.Imm(s.VectorBytes)).AtMost(s.count.Bytes()) }, func() {
		groups := make([]simd.Vec, len(s.outputs))
		for range s.Lanes() / together {
			for o, sums := range s.rows(place, together, gap) {
				groups[o] = append(groups[o], s.FoldUntil(sums, 1, together, s.Add)...)
			}
			s.Advance(place, hop)
		}
		for o, out := range s.outputs {
			sums := s.FoldEach(groups[o], together, s.Add)
			s.IfElse(s.large.IsSet(), func() {
				from, to := results(), s.Plus(out.Start(), s.Shifted(done, -simd.Log2(together)))
				s.Store(from, sums, nil)
				for first := range together {
					for i := range s.Lanes() / together {
						s.StoreFirst(simd.At(to).Plus(i*s.ElemBytes()), s.Broadcast(from.Plus((i*together+first)*s.ElemBytes())))
					}
					s.Advance(to, stretch.Load())
				}
			}, func() { s.Store(simd.At(out.Start()).Index(done), sums, nil) })
		}
		s.Advance(done, simd.Imm(s.VectorBytes))
	})
	s.SetInt(place, s.Plus(s.y.Start(), s.Times(s.ToCount(done), s.step())))
	s.Repeat(func() simd.Cond { return done.Less(s.count.Bytes()) }, func() {
		for o, sums := range s.rows(place, 1, gap) {
			s.StoreFirst(simd.At(s.outputs[o].Start()).Index(done), s.Fold(sums, s.Add))
		}
		s.Advance(place, s.step())
		s.Advance(done, simd.Imm(s.ElemBytes()))
	})
}

// rows returns, for each output, one register of partial sums for each of n rows that lie a gap apart.
func (s *scanner) rows(place simd.Int, n int, gap simd.Int) []simd.Vec {
	rows, sums := make([]simd.Int, n), make([]simd.Vec, len(s.outputs))
	for i := range rows {
		if i > 0 {
			place = s.Plus(place, gap)
		}
		rows[i] = s.address(place)
	}
	for o := range sums {
		sums[o] = s.Zeros(n)
	}
	s.along(func(at simd.Lanes) {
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
