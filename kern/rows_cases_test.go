package kern_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/internal/oracle"
	"github.com/simdkern/simdkern/kern"
)

// stacked returns a matrix whose rows are all row.
func stacked[T kern.Float](rows int, row ...T) kern.Matrix[T] {
	return kern.View(rows, len(row), slices.Repeat(row, rows))
}

func TestHardRows(t *testing.T) { backends.Both(t, testHardRows[float64], testHardRows[float32]) }

func testHardRows[T kern.Float](t *testing.T) {
	inf, nan := T(math.Inf(1)), T(math.NaN())
	// A long row goes in chunks, of which the second has no minimum here, and the first no score that counts.
	long, longMask, masked := make([]T, 9000), make([]float64, 9000), slices.Repeat([]T{-inf}, 9000)
	long[7], long[8999], longMask[7], longMask[8999], masked[5000], masked[8999] = -1, -1, 1, 1, -50, 0
	for _, rows := range []int{1, 19} {
		of := func(row ...T) kern.Matrix[T] { return stacked(rows, row...) }
		copies := func(n int, v T) kern.Matrix[T] { return of(slices.Repeat([]T{v}, n)...) }
		expect := func(name string, got []T, ulps float64, want ...float64) {
			t.Helper()
			for i, v := range got {
				if w := want[i%len(want)]; !closeTo(v, w, ulps*math.Abs(w)) {
					t.Errorf("%s in %d rows: element %d is %v, want %v", name, rows, i, v, w)
				}
			}
		}
		expect("softmax of equal scores", kern.Softmax(nil, copies(37, 0.3)).Data, 0, float64(T(1)/37))
		expect("mask of equal scores", kern.MinMask(nil, copies(37, 0.3)).Data, 0, 1)
		expect("mask of zeros of both signs", kern.MaxMask(nil, of(0, T(math.Copysign(0, -1)), -1)).Data, 0, 1, 1, 0)
		expect("softmax with −Inf", kern.Softmax(nil, of(-inf, 7, 7)).Data, 0, 0, 0.5, 0.5)
		expect("log-sum-exp of −Inf", kern.RowLogSumExp(nil, copies(17, -inf)), 0, math.Inf(-1))
		expect("log-sum-exp with +Inf", kern.RowLogSumExp(nil, of(inf, 2)), 0, math.Inf(1))
		expect("log-sum-exp near 0", kern.RowLogSumExp(nil, of(0, -50)), 3, 1.9287498479639178e-22)
		expect("log-softmax near 0", kern.LogSoftmax(nil, of(0, -50)).Data, 3, -1.9287498479639178e-22, -50)
		expect("log-softmax far out", kern.LogSoftmax(nil, copies(3, 1e9)).Data, 2, -math.Log(3))
		expect("unmarked +Inf", kern.RowMarked(nil, of(1, inf), of(1, 0)), 0, 1)
		expect("unmarked NaN", kern.RowMarked(nil, of(1, nan), of(1, 0)), 0, 1)
		expect("marks of any size", kern.RowMarked(nil, of(1, 2, 6), of(-3, 0, 0.5)), 0, 3.5)
		expect("no mark", kern.RowMarked(nil, of(1, inf, -inf), of(0, 0, 0)), 0, 0)
		expect("no mark and a NaN", kern.RowMarked(nil, of(2, nan), of(0, 0)), 0, math.NaN())
		expect("mean of equal entries", kern.RowMeans(nil, copies(4999, 0.1)), 0, float64(T(0.1)))
		expect("mean that cancels", kern.RowMeans(nil, of(1e18, 3, -1e18)), 0, 1)
		expect("mask of a long row", kern.MinMask(nil, kern.View(1, len(long), long)).Data, 0, longMask...)
		expect("log-sum-exp of a long row", kern.RowLogSumExp(nil, kern.View(1, len(masked), masked)), 3, 1.9287498479639178e-22)
		for place := range 35 {
			row := make([]T, 35)
			for j := range row {
				row[j] = T(j + 1)
			}
			row[place] = nan
			m := of(row...)
			expect("extremes with a NaN", append(kern.RowMin(nil, m), kern.RowMax(nil, m)...), 0, math.NaN())
			if got := append(kern.RowArgMin(nil, m), kern.RowArgMax(nil, m)...); slices.Min(got) != place || slices.Max(got) != place {
				t.Errorf("a NaN at %d is found at %v", place, got)
			}
		}
	}
	view := kern.Matrix[T]{Rows: 2, Cols: 2, Data: []T{0, 0, 99, 5, 5, 99}, Stride: 3}
	if kern.Softmax(&view, view); !slices.Equal(view.Data, []T{0.5, 0.5, 99, 0.5, 0.5, 99}) {
		t.Errorf("softmax of a view leaves %v", view.Data)
	}
}

func TestRowResultsMayShareAMatrixWithTheirSource(t *testing.T) {
	m := kern.FromRows([][]float64{{1, 2, 0, 0}, {4, 3, 0, 0}})
	right := m.Slice(0, 2, 2, 4)
	if kern.MaxMask(&right, m.Slice(0, 2, 0, 2)); !slices.Equal(m.Data, []float64{1, 2, 0, 1, 4, 3, 1, 0}) {
		t.Errorf("side by side: got %v", m.Data)
	}
	v := oracle.Normal[float64](1, 5000)
	want := slices.Clone(v)
	column := kern.View(len(v), 1, v)
	kern.Lift(&column, kern.RowLogSumExp(v, column), 1)
	if kern.ColMeans(v, kern.View(1, len(v), v)); !slices.Equal(v, want) {
		t.Error("lines of one entry changed in place")
	}
}

func TestBadRowCalls(t *testing.T) {
	type matrix = kern.Matrix[float64]
	data := oracle.Normal[float64](2, 24)
	before := slices.Clone(data)
	m, out, shifted := kern.View(2, 3, data[:6]), kern.View(2, 3, data[12:]), kern.View(2, 3, data[1:])
	const huge = math.MaxInt/2 + 1
	for want, call := range map[string]func(){
		"kern.RowMin: dst has length 3, want 2":      func() { kern.RowMin(data[12:15], m) },
		"kern.RowMax: dst has length 0, want 2":      func() { kern.RowMax([]float64{}, m) },
		"kern.RowArgMin: dst has length 1, want 2":   func() { kern.RowArgMin(make([]int, 1), m) },
		"kern.RowSums: dst overlaps m":               func() { kern.RowSums(data[:2], m) },
		"kern.ColMeans: dst overlaps m":              func() { kern.ColMeans(data[:3], m) },
		"kern.RowMarked: mask is 3×2, want 2×3":      func() { kern.RowMarked(nil, m, kern.View(3, 2, data)) },
		"kern.RowMarked: dst overlaps mask":          func() { kern.RowMarked(data[12:14], m, out) },
		"kern.Softmax: dst overlaps m":               func() { kern.Softmax(&shifted, m) },
		"kern.Softmax: dst is 0×0, want 2×3":         func() { kern.Softmax(&matrix{}, m) },
		"kern.MinMask: m is 2×3 with stride 3 but":   func() { kern.MinMask(&out, matrix{2, 3, data[:5], 3}) },
		"kern.MaxMask: dst is 2×3 but its stride":    func() { kern.MaxMask(&matrix{2, 3, data[12:], 2}, m) },
		"kern.SubRowMax: m is -1×3":                  func() { kern.SubRowMax(nil, matrix{-1, 3, data, 3}) },
		"kern.LogSoftmax: m is":                      func() { kern.LogSoftmax(nil, matrix{huge, huge, nil, huge}) },
		"kern.RowMeans: a ":                          func() { kern.RowMeans(nil, matrix{Rows: huge}) },
		"kern.Lift: dst overlaps v":                  func() { kern.Lift(&m, data[:2], 3) },
		"kern.Lift: the result would be 2×-1":        func() { kern.Lift(nil, data[:2], -1) },
		"kern.Lift: a 2×":                            func() { kern.Lift(nil, data[:2], huge) },
		"kern.Center: dst overlaps m":                func() { kern.Center(&shifted, m) },
		"kern.NewCenterer: train is 2×3":             func() { kern.NewCenterer(m) },
		"kern.Centerer.Apply: test is 2×3, want a c": func() { kern.Centerer[float64]{}.Apply(&out, m) },
	} {
		func() {
			defer func() {
				if err, _ := recover().(error); err == nil || !strings.HasPrefix(err.Error(), want) {
					t.Errorf("got %v, want %q", err, want)
				}
			}()
			call()
		}()
		if !slices.Equal(data, before) {
			t.Fatalf("%q came after a write", want)
		}
	}
}
