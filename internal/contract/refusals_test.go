package contract_test

import (
	"context"
	"errors"
	"math"
	"math/bits"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/simdkern/simdkern/kern"
	"github.com/simdkern/simdkern/nystrom"
)

// checkRefusal fails the test unless run fails with an error that starts with
// a function's name, returned or raised as that function should, and at little cost.
func checkRefusal(t *testing.T, fault, function string, returns bool, run func() error) error {
	t.Helper()
	var err error
	if bytes := allocatedBy(func() { err = attempt(run) }); bytes > 1<<20 {
		t.Errorf("%s: %s allocates %d bytes", fault, function, bytes)
	}
	switch {
	case err == nil:
		t.Errorf("%s: %s accepts it", fault, function)
	case errors.As(err, new(runtime.Error)) || !strings.HasPrefix(err.Error(), function+": "):
		t.Errorf("%s: got %q, want an error of %s", fault, err, function)
	case errors.As(err, new(raised)) == returns:
		t.Errorf("%s: %s should return an error: %t", fault, function, returns)
	}
	return err
}

func (s *scene[T]) checkRefused(t *testing.T, fault string, c call[T], run func() error) error {
	t.Helper()
	// The resizable results start with content too.
	s.best = kern.Neighbors[T]{K: 1, Index: []int{9}, Value: []T{9}}
	s.found = kern.Matches[T]{Start: []int{0, 1}, Index: []int{9}, Value: []T{9}}
	err := checkRefusal(t, fault, c.name, c.is(returnsError), run)
	s.checkUntouched(t, true)
	if s.best.K != 1 || !slices.Equal(slices.Concat(s.best.Index, s.found.Start, s.found.Index), []int{9, 0, 1, 9}) ||
		!slices.Equal(slices.Concat(s.best.Value, s.found.Value), []T{9, 9}) {
		t.Errorf("%s: dst changed", fault)
	}
	return err
}

type (
	operand64 = operand[float64]
	call64    = call[float64]
)

// A damage spoils an operand, and reports whether it applies.
type damage func(c call64, o *operand64, earlier []*operand64) bool

func damages() map[string]damage {
	toMatrix := func(change func(o *operand64)) damage {
		return func(_ call64, o *operand64, _ []*operand64) bool { change(o); return !o.vector }
	}
	toShape := func(change func(o *operand64)) damage {
		return func(c call64, o *operand64, _ []*operand64) bool { change(o); return !o.vector && !c.is(looseShapes) }
	}
	return map[string]damage{
		"short data":               toMatrix(func(o *operand64) { o.Data = o.Data[:len(o.Data)-1] }),
		"no data":                  toMatrix(func(o *operand64) { o.Data = nil }),
		"a narrow stride":          toMatrix(func(o *operand64) { o.Stride = o.Cols - 1 }),
		"a negative stride":        toMatrix(func(o *operand64) { o.Stride = -o.Stride }),
		"a stride that overflows":  toMatrix(func(o *operand64) { o.Stride = math.MaxInt/2 + 1 }),
		"negative rows":            toShape(func(o *operand64) { o.Rows = -o.Rows }),
		"negative columns":         toShape(func(o *operand64) { o.Cols = -o.Cols }),
		"a size that wraps to nil": toShape(func(o *operand64) { o.Matrix = kern.Matrix[float64]{Rows: halfWord, Cols: halfWord, Stride: halfWord} }),
		"a row too few": func(c call64, o *operand64, _ []*operand64) bool {
			o.Rows--
			return o.role != input && !o.vector && !c.is(looseShapes)
		},
		"a column too few": func(c call64, o *operand64, _ []*operand64) bool {
			o.Cols--
			return o.role != input && !o.vector && !c.is(looseShapes)
		},
		"an element too few": func(_ call64, o *operand64, earlier []*operand64) bool {
			o.Data = o.Data[1:]
			return o.vector && len(earlier) > 0
		},
		"an element too many": func(c call64, o *operand64, earlier []*operand64) bool {
			o.Data = append(o.Data, 0)
			return o.vector && len(earlier) > 0 && !c.is(looseShapes)
		},
	}
}

// The square of halfWord is 0 in an int.
const halfWord = 1 << (bits.UintSize / 2)

// copyFreeStorages are the kinds of Points that look at their matrix only when a call computes.
var copyFreeStorages = []int{0, 1, 4, 5}

func TestBadOperandsAreRefused(t *testing.T) {
	eachCall(t, 0, func(t *testing.T, c call[float64]) {
		if c.is(gonums) {
			return
		}
		sound := newScene[float64](small)
		sound.play(t, c)
		turn := 0
		for fault, damage := range damages() {
			for victim := range sound.operands {
				s, applies := newScene[float64](small), false
				turn++
				s.storage = copyFreeStorages[turn%len(copyFreeStorages)]
				s.spoil = func(o *operand[float64]) {
					if len(s.operands) == victim {
						applies = damage(c, o, s.operands)
					}
				}
				if run := c.prepare(s); applies {
					if err := s.checkRefused(t, fault, c, run); err != nil && !strings.ContainsAny(err.Error()[len(c.name):], "0123456789") {
						t.Errorf("%s: %q gives no sizes", fault, err)
					}
				}
			}
		}
	})
}

// The output's first entry is an input's last, or its last entry is the input's first.
func TestOverlapsAreRefused(t *testing.T) {
	eachCall(t, 0, func(t *testing.T, c call[float64]) {
		sound := newScene[float64](small)
		sound.play(t, c)
		last := len(sound.operands) - 1
		if last < 1 || sound.operands[last].role == input || c.is(gonums) {
			return
		}
		for victim := range last {
			for turn, storage := range []int{0, 1, 2, 4, 5, 6} {
				s, shared, room := newScene[float64](small), make([]float64, 200), len(sound.operands[victim].Data)
				s.storage, s.filler = storage, 7
				s.place = padded(0, func(n int) []float64 {
					switch len(s.operands) {
					case victim:
						return shared[100:][:n]
					case last:
						return shared[either(turn%2 == 0, 100+room-1, 100-n+1):][:n]
					}
					return make([]float64, n)
				})
				run := c.prepare(s)
				copy(s.operands[victim].before.Data, s.operands[victim].Data)
				if err := s.checkRefused(t, "an overlap", c, run); err != nil && !strings.Contains(err.Error(), "overlaps") {
					t.Errorf("got %q for an overlap", err)
				}
			}
		}
	})
}

func TestBadKernelsAndContextsAreRefused(t *testing.T) {
	eachCall(t, 0, func(t *testing.T, c call[float32]) {
		try := func(fault string, of shape, change func(s *scene[float32])) {
			s := newScene[float32](of)
			change(s)
			_ = s.checkRefused(t, fault, c, c.prepare(s))
		}
		if c.is(cancellable) {
			try("a nil context", small, func(s *scene[float32]) { s.ctx = nil })
		}
		if c.is(takesKernel) {
			for _, of := range []shape{small, {0, 0, 3, 0}} {
				try("the zero Kernel", of, func(s *scene[float32]) { s.kernel = kern.Kernel{} })
				try("too few length scales", of, func(s *scene[float32]) { s.kernel = kern.Periodic(1).WithLengthScales([]float64{1, 2}) })
			}
		}
	})
}

// A lookalike has the methods of Points, by embedding.
type lookalike struct{ kern.Matrix[float64] }

func TestBadPointsAreRefused(t *testing.T) {
	type points = kern.Points[float64]
	m := kern.New[float64](small.n, small.p)
	last := func(i int) []int { return []int{0, 1, 2, 3, 4, 5, i} }
	ragged := append(slices.Repeat([][]float64{m.Row(0)}, small.n-1), m.Row(0)[1:])
	bad := map[string]points{
		"nil":                     nil,
		"a nil *Matrix":           (*kern.Matrix[float64])(nil),
		"another type":            lookalike{m},
		"a Select of nil":         kern.Select[float64](nil, last(6)),
		"ragged slices":           kern.Slices(ragged),
		"a selected ragged row":   kern.Select(kern.Slices(ragged), last(6)),
		"an index past the end":   kern.Select(m, last(small.n)),
		"a negative index":        kern.Select(kern.Pack(m), last(-1)),
		"a bad index underneath":  kern.Select(kern.Select(m, last(math.MaxInt)), last(6)),
		"an index past a Select":  kern.Select(kern.Select(m, last(6)[:6]), last(6)),
		"too many points to size": kern.Matrix[float64]{Rows: math.MaxInt},
	}
	eachCall(t, takesPoints, func(t *testing.T, c call[float64]) {
		for fault, x := range bad {
			s := newScene[float64](small)
			s.points, s.form = &x, gram
			_ = s.checkRefused(t, fault, c, c.prepare(s))
		}
	})
}

// A list without points cannot state its number of features, but the other side can.
func TestLengthScalesAreCheckedAgainstAnEmptyList(t *testing.T) {
	k, m, none := kern.Periodic(1).WithLengthScales([]float64{1}), kern.New[float64](2, 3), kern.Slices[float64](nil)
	for _, p := range []kern.Pairs[float64]{kern.Pairwise(k, m, none), kern.Pairwise(k, none, m)} {
		_ = checkRefusal(t, "too few length scales", "kern.Pairs.LogSumExp", false, do(func() { p.LogSumExp() }))
	}
}

func TestResultsOverTheLimitAreRefused(t *testing.T) {
	const many = 1 << 18
	column, row := kern.New[float32](many, 1), kern.New[float32](1, many)
	square, repeated := kern.Gram(kern.Linear(), column), kern.Select(row, make([]int, many))
	outer, rows := kern.Pairwise(kern.Linear(), column, kern.New[float32](1, 1)), slices.Repeat([][]float32{row.Data}, many)
	for function, run := range map[string]func(){
		"kern.New":              func() { kern.New[float32](many, many) },
		"kern.FromRows":         func() { kern.FromRows(rows) },
		"kern.Lift":             func() { kern.Lift(nil, column.Data, many) },
		"kern.Pack":             func() { kern.Pack(repeated) },
		"kern.Pairs.Matrix":     func() { square.Matrix() },
		"kern.Pairs.Smallest":   func() { square.Smallest(math.MaxInt) },
		"kern.Pairs.Largest":    func() { square.Largest(many) },
		"kern.Pairs.Mul":        func() { outer.Mul(row) },
		"kern.Pairs.SoftmaxMul": func() { outer.SoftmaxMul(row) },
	} {
		if err := checkRefusal(t, "a huge result", function, false, do(run)); err != nil && !strings.Contains(err.Error(), "GiB") {
			t.Errorf("got %q for a huge result", err)
		}
	}
}

func TestBadArgumentsAreRefused(t *testing.T) {
	type matrix = kern.Matrix[float64]
	data := make([]float64, 6)
	m, short := kern.View(2, 3, data), matrix{Rows: 2, Cols: 3, Data: data[:4], Stride: 3}
	p, index := kern.Gram(kern.Linear(), m), []int{0, 1, 0, 0}
	selected, best, found := kern.Gram(kern.Linear(), kern.Select(m, index[:2])), p.Smallest(2), p.AtMost(1)
	ctx := context.Background()
	var factor nystrom.Factor[float64]

	for function, runs := range map[string][]func(){
		"kern.New":      {func() { kern.New[float64](-1, 0) }, func() { kern.New[float64](halfWord, halfWord) }},
		"kern.View":     {func() { kern.View(2, 4, data) }, func() { kern.View(-2, -3, data) }, func() { kern.View(halfWord, halfWord, data) }},
		"kern.FromRows": {func() { kern.FromRows([][]float64{{1}, {}}) }},
		"kern.Matrix.At": {
			func() { m.At(0, 3) }, func() { m.At(-1, 0) }, func() { short.At(1, 1) }, func() { matrix{}.At(0, 0) },
		},
		"kern.Matrix.Set":   {func() { m.Set(2, 0, 1) }, func() { short.Set(1, 1, 1) }},
		"kern.Matrix.Row":   {func() { m.Row(2) }, func() { m.Row(-1) }, func() { short.Row(1) }},
		"kern.Matrix.Slice": {func() { m.Slice(1, 0, 0, 0) }, func() { m.Slice(0, 1, 0, 4) }},
		"kern.Points.CopyPoint": {
			func() { m.CopyPoint(nil, 2) }, func() { kern.Select(m, []int{2}).CopyPoint(nil, 0) },
			func() { kern.Slices([][]float64{{1}, {}}).CopyPoint(nil, 1) }, func() { kern.ByCols(m).CopyPoint(data[3:], 0) },
		},
		"kern.Neighbors.Row": {
			func() { best.Row(2) }, func() { best.Row(-1) }, func() { best.Row(math.MinInt) },
			func() { kern.Neighbors[float64]{K: 2, Index: index, Value: data[:2]}.Row(1) },
		},
		"kern.Matches.Row": {
			func() { found.Row(2) }, func() { found.Row(-1) }, func() { kern.Matches[float64]{}.Row(0) },
			func() { kern.Matches[float64]{Start: []int{0, 3}, Index: index[:2], Value: data[:2]}.Row(0) },
		},
		"kern.Pairs.Matrix": {
			func() { kern.Pairs[float64]{}.Matrix() }, func() { kern.Pairwise(kern.Linear(), m, m).Upper().Matrix() },
			func() { kern.Pairwise(kern.Linear(), m, kern.ByCols(m)).Matrix() },
		},
		"kern.Pairs.Diag":     {func() { kern.Pairwise(kern.Linear(), m, m.Slice(0, 1, 0, 3)).Diag() }},
		"kern.Pairs.Smallest": {func() { p.Smallest(-1) }, func() { kern.Pairwise(kern.Linear(), m, m).OffDiagonal().Smallest(1) }},
		"kern.Pairs.AtLeast":  {func() { p.AtLeast(math.NaN()) }},
		"kern.Pairs.MulVec":   {func() { kern.Gram(kern.Linear(), matrix{Rows: 1 << 24}).MulVec(data) }},

		"nystrom.Factor.W":      {func() { factor.W() }},
		"nystrom.Factor.C":      {func() { factor.C() }},
		"nystrom.Factor.Matrix": {func() { factor.Matrix() }},
		"nystrom.Factor.MulVec": {func() { factor.MulVec(nil) }},
	} {
		for _, run := range runs {
			_ = checkRefusal(t, "a bad argument", function, false, do(run))
		}
	}
	for function, runs := range map[string][]func() error{
		"kern.Pairs.Blocks": {func() error { return p.Blocks(ctx, nil) }},
		"kern.Pairs.SmallestInto": {
			func() error { return p.SmallestInto(ctx, nil, 1) },
			func() error { return p.SmallestInto(ctx, &kern.Neighbors[float64]{Value: data[:0]}, 1) },
			func() error { return selected.SmallestInto(ctx, &kern.Neighbors[float64]{Index: index[:0]}, 1) },
		},
		"kern.Pairs.AtMostInto": {
			func() error { return p.AtMostInto(ctx, nil, 1) },
			func() error { return p.AtMostInto(ctx, &kern.Matches[float64]{Value: data[:0]}, 1) },
			func() error { return p.AtMostInto(ctx, &kern.Matches[float64]{Start: index, Index: index}, 1) },
			func() error { return selected.AtMostInto(ctx, &kern.Matches[float64]{Start: index}, 1) },
			func() error { return selected.AtMostInto(ctx, &kern.Matches[float64]{Index: index}, 1) },
		},
		"nystrom.Factor.MatrixInto":   {func() error { return factor.MatrixInto(ctx, matrix{}) }},
		"nystrom.Factor.FeaturesInto": {func() error { return factor.FeaturesInto(ctx, matrix{}, matrix{}) }},
	} {
		for _, run := range runs {
			_ = checkRefusal(t, "a bad argument", function, true, run)
		}
	}
	if slices.Max(data) != 0 || !slices.Equal(index, []int{0, 1, 0, 0}) {
		t.Errorf("a refused call wrote %v or %v", data, index)
	}
}

// An empty matrix needs no data, so its other size may be far more than memory holds.
func TestEmptyInputsCostNothing(t *testing.T) {
	const vast = math.MaxInt / 8
	var none kern.Points[float64] = kern.Matrix[float64]{Cols: vast}
	eachCall(t, takesPoints, func(t *testing.T, c call[float64]) {
		for _, k := range []kern.Kernel{kern.Manhattan(), kern.Cosine(), kern.Periodic(1)} {
			s := newScene[float64](shape{})
			s.points, s.form, s.kernel = &none, gram, k
			if bytes := allocatedBy(func() { s.play(t, c) }); bytes > 1<<20 {
				t.Errorf("%v allocates %d bytes", k, bytes)
			}
		}
	})
}
