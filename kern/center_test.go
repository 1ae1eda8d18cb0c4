package kern_test

import (
	"math"
	"slices"
	"testing"

	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/internal/guard"
	"github.com/simdkern/simdkern/internal/oracle"
	"github.com/simdkern/simdkern/kern"
)

// meansAbout returns the means of m's rows and columns, less an offset that subtracts exactly.
func meansAbout[T kern.Float](m kern.Matrix[T], offset T) (ofRows, ofColumns []float64) {
	mean := func(n int, at func(int) T) float64 {
		line := make([]T, n)
		for k := range line {
			line[k] = at(k) - offset
		}
		return oracle.Sum(line) / float64(n)
	}
	for i := range m.Rows {
		ofRows = append(ofRows, mean(m.Cols, func(j int) T { return m.At(i, j) }))
	}
	for j := range m.Cols {
		ofColumns = append(ofColumns, mean(m.Rows, func(i int) T { return m.At(i, j) }))
	}
	return ofRows, ofColumns
}

func TestCenter(t *testing.T) { backends.Both(t, testCenter[float64], testCenter[float32]) }

// The error stays at the scale of the spread, which is 1, however large the offset.
func testCenter[T kern.Float](t *testing.T) {
	shapes := [][2]int{{0, 0}, {0, 3}, {3, 0}, {1, 1}, {1, 9}, {9, 1}, {19, 19}, {70, 70}, {97, 97}, {1003, 3}, {2, 4100}}
	if !testing.Short() {
		shapes = append(shapes, [][2]int{{300, 130}, {9001, 10}, {9001, 5}, {1, 66_000}, {130, 70}, {345, 345}, {2200, 37}}...)
	}
	in, out := guard.New(t, 1<<20), guard.New(t, 1<<20)
	for variant, shape := range shapes {
		const offset = 30_000
		m := paddedMatrix[T](in, true, shape[0], shape[1], variant%2)
		for k, v := range oracle.Normal[T](7, m.Rows*m.Cols) {
			m.Set(k/m.Cols, k%m.Cols, offset+v)
		}
		ofRows, ofColumns := meansAbout(m, offset)
		overall := oracle.Sum(ofRows) / float64(m.Rows)
		for j, got := range kern.ColMeans(nil, m) {
			if want := offset + ofColumns[j]; !closeTo(got, want, want/2) {
				t.Fatalf("%v: column %d has mean %v, want %v", shape, j, got, want)
			}
		}
		dst := paddedMatrix[T](out, true, m.Rows, m.Cols, variant%3)
		kern.Center(&dst, m)
		for i := range m.Rows {
			for j, got := range dst.Row(i) {
				if want := float64(m.At(i, j)-offset) - ofRows[i] - ofColumns[j] + overall; !closeTo(got, want, 10) {
					t.Fatalf("%v: (%d, %d) is %v, want %v", shape, i, j, got, want)
				}
			}
		}
		if m.Rows == m.Cols && !slices.Equal(kern.NewCenterer(m).Apply(nil, m).Data, dst.Clone().Data) {
			t.Errorf("%v: a Centerer differs on its own training matrix", shape)
		}
		if kern.Center(&m, m); !slices.Equal(m.Clone().Data, dst.Clone().Data) || !paddingIsIntact(m) || !paddingIsIntact(dst) {
			t.Errorf("%v: differs in place, or wrote between the rows", shape)
		}
	}
}

func TestCenterOfRowsThatLieFarApart(t *testing.T) {
	backends.Both(t, testCenterFarRows[float64], testCenterFarRows[float32])
}

// The rows differ only by their own large offsets, so nothing is left. With no spread that is exact.
func testCenterFarRows[T kern.Float](t *testing.T) {
	for _, shape := range [][2]int{{90, 7}, {130, 67}, {3, 4100}} {
		for _, spread := range []T{0, 1} {
			m := kern.New[T](shape[0], shape[1])
			for k := range m.Data {
				i, j := k/m.Cols, k%m.Cols
				m.Data[k] = T(i*i%101)*1001 + spread*T(j*j%61)/64 + (1-spread)*0.1
			}
			for k, v := range kern.Center(nil, m).Data {
				if !closeTo(v, 0, 2*float64(spread)) {
					t.Fatalf("%v with a spread of %v: entry %d is %v", shape, spread, k, v)
				}
			}
		}
	}
}

func TestAHugeRowCostsTheOthersNoDigits(t *testing.T) {
	backends.Both(t, testHugeRow[float64], testHugeRow[float32])
}

// A row of equal numbers has no spread, so their size must not matter.
func testHugeRow[T kern.Float](t *testing.T) {
	m := cloud[T](1, 130, 701)
	clear(m.Row(5))
	want := kern.Center(nil, m)
	for _, size := range []float64{1.7e2, 1.1e5, 1.3e8} {
		copy(m.Row(5), slices.Repeat([]T{T(size / oracle.Eps[T]())}, m.Cols))
		for k, v := range kern.Center(nil, m).Data {
			if math.Abs(float64(v-want.Data[k])) > 4*oracle.Eps[T]() {
				t.Fatalf("beside %v, entry %d is %v, want %v", m.At(5, 0), k, v, want.Data[k])
			}
		}
	}
}

func TestCenterer(t *testing.T) { backends.Both(t, testCenterer[float64], testCenterer[float32]) }

func testCenterer[T kern.Float](t *testing.T) {
	nan := T(math.NaN())
	// The linear kernel, trained on the points 0 and 2, of the points 5 and NaN.
	c := kern.NewCenterer(kern.FromRows([][]T{{0, 0}, {0, 4}}))
	for _, copies := range []int{1, 20} {
		got := c.Apply(nil, kern.View(2*copies, 2, slices.Repeat([]T{0, 10, nan, 1}, copies)))
		if want := slices.Repeat([]T{-4, 4, nan, nan}, copies); !oracle.SameBits(got.Data, want) {
			t.Errorf("got %v, want %v", got.Data, want)
		}
	}
}

func TestColumnMeansDoNotStall(t *testing.T) {
	if testing.Short() {
		t.Skip("slow under emulation")
	}
	row := []float32{0.1, float32(math.Inf(1)), 1e-3}
	m := stacked(1<<21+5, row...)
	backends.Each(t, func(t *testing.T) {
		for _, cols := range []int{2, 3} {
			if got := kern.ColMeans(nil, m.Slice(0, m.Rows, 0, cols)); !slices.Equal(got, row[:cols]) {
				t.Errorf("got %v, want %v", got, row[:cols])
			}
		}
	})
}
