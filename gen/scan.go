package main

import "github.com/simdkern/simdkern/gen/simd"

// scanner emits Scan and ScanSlices, which run along the features and so need no packing.
type scanner struct {
	*simd.Func
	term       term
	x, weights simd.Array
	k          simd.Arg
	nextRow    func() simd.Int
}

// scanRows is how many rows share each load of x.
const scanRows = 4

func scan(f *simd.Func) {
	scanOver(f, func() func() simd.Int {
		y := f.Matrix("y", "len(out)", "len(x)")
		next, stride := y.Start(), y.Stride()
		return func() simd.Int {
			defer f.Advance(next, stride)
			return f.Int(next)
		}
	})
}

func scanSlices(f *simd.Func) {
	const sliceBytes = 24
	scanOver(f, func() func() simd.Int {
		next := f.SliceOf("[]T", "y", "rowCount(y, len(out), len(x))").Start()
		return func() simd.Int {
			defer f.Advance(next, simd.Imm(sliceBytes))
			return f.LoadInt(simd.At(next))
		}
	})
}

// scanOver takes a function that declares y and returns how to find each row in turn.
func scanOver(f *simd.Func, declareRows func() func() simd.Int) {
	which, out := f.Enum("term", "Term"), f.Slice("out", "len(out)")
	s := scanner{Func: f, x: f.Slice("x", "len(x)").Pin(), nextRow: declareRows()}
	s.weights, s.k = f.Slice("weights", "weightCount(term, len(x))").Pin(), f.Len(s.x)
	next := out.Start()
	end := f.Plus(next, f.Len(out).Bytes())

	f.Switch(which.Load(), len(terms), func(i int) {
		s.term = terms[i]
		together := min(scanRows, f.Lanes())
		f.While(next.AtMost(f.Minus(end, simd.Imm(f.VectorBytes))), func() {
			var groups simd.Vec
			for range f.Lanes() / together {
				groups = append(groups, f.FoldUntil(s.rows(together), 1, together, f.Add)...)
			}
			f.Store(simd.At(next), f.FoldEach(groups, together, f.Add), nil)
			f.Advance(next, simd.Imm(f.VectorBytes))
		})
		f.While(next.Less(end), func() {
			f.StoreFirst(simd.At(next), f.Fold(s.rows(1), f.Add))
			f.Advance(next, simd.Imm(f.ElemBytes()))
		})
	})
}

// rows returns one register of partial sums for each of the next n rows.
func (s *scanner) rows(n int) simd.Vec {
	rows := make([]simd.Int, n)
	for i := range rows {
		rows[i] = s.nextRow()
	}
	sums := s.Zeros(n)
	s.ForEachBy(1, s.k, func(at simd.Lanes) {
		var weight simd.Vec
		if s.term.weighted {
			weight = at.Load(s.weights)
		}
		x := at.Load(s.x)
		for i, row := range rows {
			s.term.add(s.Func, sums[i:i+1], x, at.LoadFrom(row), weight)
		}
	})
	return sums
}
