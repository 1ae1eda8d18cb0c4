package kern_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/internal/guard"
	"github.com/simdkern/simdkern/internal/oracle"
	"github.com/simdkern/simdkern/kern"
)

const rowPadding = 99

// paddedMatrix lays a matrix of padding against one end of a guarded region.
func paddedMatrix[T kern.Float](r *guard.Region, atEnd bool, rows, cols, gap int) kern.Matrix[T] {
	m := kern.Matrix[T]{Rows: rows, Cols: cols, Stride: cols + gap}
	if rows > 0 && cols > 0 {
		if m.Data = guard.Head[T](r, rows*m.Stride-gap); atEnd {
			m.Data = guard.Tail[T](r, len(m.Data))
		}
	}
	for i := range m.Data {
		m.Data[i] = rowPadding
	}
	return m
}

func paddingIsIntact[T kern.Float](m kern.Matrix[T]) bool {
	for end := m.Cols; end < len(m.Data); end += m.Stride {
		if slices.ContainsFunc(m.Data[end:end+m.Stride-m.Cols], func(v T) bool { return v != rowPadding }) {
			return false
		}
	}
	return true
}

// A rowSample is a few rows, ordinary and hard, with each function's results for them.
type rowSample[T kern.Float] struct {
	rows        [][]T
	want, slack [][][]float64 // by function, then row
}

func newRowSample[T kern.Float](cols int) rowSample[T] {
	rng := rand.New(rand.NewPCG(1, uint64(cols)))
	var s rowSample[T]
	for kind := range 7 {
		row := oracle.Normal[T](rng.Uint64(), cols)
		for j := range row {
			switch kind {
			case 1: // ties
				row[j] = T(math.Round(float64(row[j])))
			case 2:
				row[j] = 1000 + 2*row[j]
			case 3:
				row[j] = T(math.Inf(-1))
			}
		}
		if kind > 3 && cols > 0 {
			special := T([]float64{math.NaN(), math.Inf(1), math.Inf(-1)}[kind-4])
			row[rng.IntN(cols)], row[rng.IntN(cols)] = special, special
		}
		s.rows = append(s.rows, row)
	}
	for _, f := range rowFunctions[T]() {
		var wants, slacks [][]float64
		for _, row := range s.rows {
			want, slack := f.define(widened(row))
			wants, slacks = append(wants, want), append(slacks, slack)
		}
		s.want, s.slack = append(s.want, wants), append(s.slack, slacks)
	}
	return s
}

// verify runs each function on a matrix that repeats the sample's rows.
func (s rowSample[T]) verify(t *testing.T, in, out *guard.Region, rows, variant int) {
	t.Helper()
	cols, kinds := len(s.rows[0]), len(s.rows)
	atEnd, gap, inPlace := variant%2 == 0, variant/2%2*3, variant%3 == 0
	for which, f := range rowFunctions[T]() {
		m := paddedMatrix[T](in, atEnd, rows, cols, gap)
		for i := range rows {
			copy(m.Row(i), s.rows[(i+variant)%kinds])
		}
		dst := m
		if !f.rewrites {
			dst = paddedMatrix[T](out, atEnd, rows, 1, 0)
		} else if !inPlace {
			dst = paddedMatrix[T](out, atEnd, rows, cols, variant/4%2)
		}
		f.call(dst, m)
		for i := range rows {
			kind := (i + variant) % kinds
			if (!f.rewrites || !inPlace) && !oracle.SameBits(m.Row(i), s.rows[kind]) {
				t.Fatalf("%s of %d×%d changed row %d of its source", f.name, rows, cols, i)
			}
			if i >= kinds {
				if !oracle.SameBits(dst.Row(i), dst.Row(i-kinds)) {
					t.Fatalf("%s of %d×%d: equal rows %d and %d differ", f.name, rows, cols, i-kinds, i)
				}
				continue
			}
			for j, got := range dst.Row(i) {
				if want := s.want[which][kind][j]; !closeTo(got, want, s.slack[which][kind][j]) {
					t.Fatalf("%s of %d×%d: (%d, %d) in a row of kind %d is %v, want %v", f.name, rows, cols, i, j, kind, got, want)
				}
			}
		}
		if !paddingIsIntact(m) || !paddingIsIntact(dst) {
			t.Fatalf("%s of %d×%d wrote between the rows", f.name, rows, cols)
		}
	}
}

func TestRowFunctions(t *testing.T) {
	t.Run("f64", testRowFunctions[float64])
	t.Run("f32", testRowFunctions[float32])
}

func testRowFunctions[T kern.Float](t *testing.T) {
	widths := []int{0, 1, 2, 3, 5, 10, 17, 67, 4097}
	if !testing.Short() {
		widths = append(widths, 4, 7, 8, 9, 15, 16, 23, 24, 31, 32, 33, 47, 48, 64, 100, 130, 1000, 4096, 9001)
	}
	in, out := guard.New(t, 1<<20), guard.New(t, 1<<20)
	var samples []rowSample[T]
	for _, cols := range widths {
		samples = append(samples, newRowSample[T](cols))
	}
	backends.Each(t, func(t *testing.T) {
		variant := 0
		for _, s := range samples {
			for _, rows := range []int{0, 1, 8, 37, 600} {
				if cols := len(s.rows[0]); rows <= 8 || rows*cols < 7000 {
					s.verify(t, in, out, rows, variant)
					variant++
				}
			}
		}
	})
}

func TestLargeRowFunctions(t *testing.T) {
	if testing.Short() {
		t.Skip("slow under emulation")
	}
	t.Run("f64", testLargeRowFunctions[float64])
	t.Run("f32", testLargeRowFunctions[float32])
}

func testLargeRowFunctions[T kern.Float](t *testing.T) {
	for _, shape := range [][2]int{{257, 1000}, {25_001, 10}, {1, 600_001}, {3, 100_001}} {
		m := kern.View(shape[0], shape[1], oracle.Normal[T](3, shape[0]*shape[1]))
		functions := append(rowFunctions[T](), rewriting("Center", kern.Center[T], nil))
		for _, f := range functions {
			var first []T
			for _, workers := range []int{1, 2, 7} {
				dst := kern.New[T](m.Rows, 1)
				if f.rewrites {
					dst = kern.New[T](m.Rows, m.Cols)
				}
				backends.WithWorkers(workers, func() { f.call(dst, m) })
				if first == nil {
					first = dst.Data
				} else if !slices.Equal(first, dst.Data) {
					t.Errorf("%s of %d×%d differs at %d workers", f.name, m.Rows, m.Cols, workers)
				}
			}
		}
	}
}

// Large outputs bypass the caches, unless they replace their source.
func TestStreamedRowsMatchRowsInPlace(t *testing.T) {
	if testing.Short() {
		t.Skip("slow under emulation")
	}
	const size = 5 << 19
	data := slices.Repeat(oracle.Normal[float32](4, 4099), size/4099+1)
	in, out := make([]float32, len(data)), make([]float32, len(data))
	for _, shape := range [][2]int{{10, 10}, {1001, 1001}, {1001, 1004}, {5003, 5003}, {1, 1}, {4097, 4097}} {
		cols, stride := shape[0], shape[1]
		m := kern.Matrix[float32]{Rows: size / stride, Cols: cols, Data: in[1:], Stride: stride}
		dst := kern.Matrix[float32]{Rows: m.Rows, Cols: cols, Data: out[1:], Stride: stride}
		for _, f := range append(rowFunctions[float32](), rewriting("Center", kern.Center[float32], nil)) {
			if f.rewrites {
				copy(in, data)
				copy(out, data)
				f.call(dst, m)
				f.call(m, m)
				if !slices.Equal(in, out) {
					t.Errorf("%s of %d×%d with stride %d differs in place", f.name, m.Rows, cols, stride)
				}
			}
		}
	}
}

func TestIndicesPastTwoToThe24(t *testing.T) {
	if testing.Short() {
		t.Skip("slow under emulation")
	}
	const low, high = 1<<24 + 1, 1<<24 + 4099
	m := kern.New[float32](1, high+2)
	m.Data[low], m.Data[low+2], m.Data[high] = -1, -1, 1
	if i, j := kern.RowArgMin(nil, m)[0], kern.RowArgMax(nil, m)[0]; i != low || j != high {
		t.Errorf("got %d and %d, want %d and %d", i, j, low, high)
	}
}

func TestLift(t *testing.T) { backends.Both(t, testLift[float64], testLift[float32]) }

func testLift[T kern.Float](t *testing.T) {
	region := guard.New(t, 1<<20)
	for variant, shape := range [][2]int{{0, 3}, {3, 0}, {1, 1}, {700, 1}, {700, 3}, {37, 10}, {5, 131}, {2, 4100}} {
		v := oracle.Normal[T](5, shape[0])
		dst := paddedMatrix[T](region, true, len(v), shape[1], variant%2)
		kern.Lift(&dst, v, dst.Cols)
		fresh := kern.Lift(nil, v, dst.Cols)
		for i := range v {
			if want := slices.Repeat(v[i:i+1], dst.Cols); !slices.Equal(dst.Row(i), want) || !slices.Equal(fresh.Row(i), want) {
				t.Fatalf("%v: row %d is not all %v", shape, i, v[i])
			}
		}
		if !paddingIsIntact(dst) {
			t.Fatalf("%v: wrote between the rows", shape)
		}
	}
}

func TestSmallRowCallsDoNotAllocate(t *testing.T) {
	for _, shape := range [][2]int{{1, 10}, {100, 10}, {10, 100}, {1, 5000}} {
		m := kern.View(shape[0], shape[1], oracle.Normal[float64](6, shape[0]*shape[1]))
		dst, perRow, perColumn, index := m.Clone(), make([]float64, m.Rows), make([]float64, m.Cols), make([]int, m.Rows)
		backends.NoAllocs(t, "a row function", func() {
			local := dst
			kern.Softmax(&local, m)
			kern.LogSoftmax(&local, m)
			kern.Center(&local, m)
			kern.RowMarked(perRow, m, kern.MinMask(&local, m))
			kern.Lift(&local, kern.RowMeans(perRow, m), m.Cols)
			kern.RowArgMax(index, m)
			kern.ColMeans(perColumn, m)
		})
	}
}
