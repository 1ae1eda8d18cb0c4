package main

import "github.com/simdkern/simdkern/gen/simd"

// scanner emits Scan, which runs along the features and so needs no packing.
type scanner struct {
	*simd.Func
	term       term
	x, weights simd.Array
	k          simd.Arg
	y, stride  simd.Int // the next row, and the bytes between rows
}

// scanRows is how many rows share each load of x.
const scanRows = 4

func scan(f *simd.Func) {
	which, out := f.Enum("term", "Term"), f.Slice("out", "len(out)")
	s := scanner{Func: f, x: f.Slice("x", "len(x)").Pin()}
	y := f.Matrix("y", "len(out)", "len(x)")
	s.weights = f.Slice("weights", "weightCount(term, len(x))").Pin()
	s.k, s.y, s.stride = f.Len(s.x), y.Start(), y.Stride()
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
		rows[i] = s.Int(s.y)
		s.Advance(s.y, s.stride)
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
