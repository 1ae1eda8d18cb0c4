package contract_test

import (
	"flag"
	"math"
	"math/bits"
	"testing"

	"github.com/simdkern/simdkern/f32"
	"github.com/simdkern/simdkern/kern"
)

var huge = flag.Bool("huge", false, "run TestHugeMatrix, which needs 9 GiB")

// TestHugeMatrix has more than 2³¹ entries, as a result, as points, and as one vector.
func TestHugeMatrix(t *testing.T) {
	if !*huge || bits.UintSize == 32 {
		t.Skip("needs -huge and 64 bits")
	}
	n := 46400
	x, ones := kern.New[float32](n, 1), kern.Lift(nil, []float32{1}, n).Data
	for i := range x.Data {
		x.Data[i] = float32(i)
	}
	last := n - 1
	expect := func(what string, got, want float64) {
		t.Helper()
		if math.Abs(got-want) > 1e-5*math.Abs(want) {
			t.Errorf("%s is %v, want %v", what, got, want)
		}
	}
	m, lastSum := kern.Gram(kern.Manhattan(), x).Matrix(), float64(n)*float64(last)/2
	for _, i := range []int{0, n / 2, last} {
		for j, v := range m.Row(i) {
			expect("an entry", float64(v), math.Abs(float64(i-j)))
		}
	}
	expect("the last row's sum", float64(kern.RowSums(nil, m)[last]), lastSum)
	expect("the last row's nearest", float64(kern.RowArgMin(nil, m)[last]), float64(last))
	expect("the last column's mean", float64(kern.ColMeans(nil, m)[last]), lastSum/float64(n))
	expect("the sum", float64(f32.Sum(m.Data)), float64(n)*(float64(n)*float64(n)-1)/3)
	for _, trans := range []bool{false, true} {
		y := make([]float32, n)
		f32.Gemv(trans, n, n, 1, m.Data, n, ones, 0, y)
		expect("the last of Gemv", float64(y[last]), lastSum)
	}
	for _, points := range []kern.Points[float32]{m, kern.ByCols(m)} {
		nearest := kern.Pairwise(kern.SqDist(), m.Slice(last, n, 0, n), points).Smallest(1)
		expect("the nearest to the last point", float64(nearest.Index[0]), float64(last))
	}

	end := len(m.Data) - 1
	m.Data[end] = -1
	if got := f32.ArgMin(m.Data); got != end {
		t.Errorf("ArgMin is %d, want %d", got, end)
	}
	if got := kern.Pairwise(kern.Linear(), kern.View(1, 1, ones), kern.View(end+1, 1, m.Data)).Smallest(1).Index[0]; got != end {
		t.Errorf("the smallest of %d columns is %d", end+1, got)
	}
	f32.Scale(-2, m.Data)
	expect("the last entry, scaled", float64(m.Data[end]), 2)
	expect("the last mark", float64(kern.MaxMask(&m, m).Data[end]), 1)
}
