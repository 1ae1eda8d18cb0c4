package kern_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/simdkern/simdkern/kern"
)

func ExampleMatrix_Format() {
	m := kern.FromRows([][]float64{{1, 2.0 / 3}, {-10, 4}})
	fmt.Println(m)
	fmt.Printf("%.2f\n", m)
	// Output:
	// [  1 0.666667]
	// [-10        4]
	// [  1.00 0.67]
	// [-10.00 4.00]
}

func TestLargeMatricesPrintTheirCorners(t *testing.T) {
	m := kern.New[float32](100, 50)
	m.Set(99, 49, 7)
	if lines := strings.Split(m.String(), "\n"); len(lines) != 10 || lines[0] != "100×50" || lines[9] != "[0 0 0 0 … 0 0 0 7]" {
		t.Errorf("got\n%v", m)
	}
}

func TestSliceSharesAndCloneCopies(t *testing.T) {
	m := kern.View(3, 3, []float64{0, 1, 2, 3, 4, 5, 6, 7, 8})
	view := m.Slice(1, 3, 1, 3)
	clone := view.Clone()
	view.Set(1, 0, -7)
	if m.At(2, 1) != -7 || !slices.Equal(clone.Data, []float64{4, 5, 7, 8}) {
		t.Errorf("the matrix is\n%v\nand the clone is\n%v", m, clone)
	}
}

func TestCopyPoint(t *testing.T) {
	m, room := cloud[float64](1, 70, 5), make([]float64, 9)
	for kind := range storageKinds {
		points := stored(m, kind)
		if n, p := points.Dims(); n != 70 || p != 5 || !slices.Equal(points.CopyPoint(nil, 69), m.Row(69)) {
			t.Errorf("kind %d is %d×%d, and ends in %v", kind, n, p, points.CopyPoint(nil, 69))
		}
		if got := points.CopyPoint(room, 3); &got[0] != &room[0] || !slices.Equal(got, m.Row(3)) {
			t.Errorf("kind %d gives %v, or does not use the room given", kind, got)
		}
	}
}

// Results come in memory that Go has not cleared, so nothing of what it held may show.
func TestNewResultsShowNothingOfOldMemory(t *testing.T) {
	if testing.Short() {
		t.Skip("only large results come uncleared")
	}
	const n = 370
	x, none := cloud[float64](1, n, n), kern.New[float64](0, n)
	gram := kern.Gram(kern.RBF(0.01), x)
	for name, call := range map[string]func() kern.Matrix[float64]{
		"Matrix": gram.Matrix, "Upper": gram.Upper().Matrix, "OffDiagonal": gram.OffDiagonal().Matrix, "Clone": x.Clone,
		"no features":  kern.Gram(kern.Linear(), x.Slice(0, n, 0, 0)).Matrix,
		"Mul of none":  func() kern.Matrix[float64] { return kern.Pairwise(kern.Dist(), x, none).Mul(none) },
		"Mul of masks": func() kern.Matrix[float64] { return gram.Where(make([]bool, n)).Mul(x) },
		"SoftmaxMul":   func() kern.Matrix[float64] { return gram.SoftmaxMul(x) },
		"MinMask":      func() kern.Matrix[float64] { return kern.MinMask(nil, x) },
	} {
		const junk = 12345.0
		var old [12][]float64
		for i := range old {
			old[i] = slices.Repeat([]float64{junk}, n*n)
		}
		runtime.KeepAlive(old)
		runtime.GC()
		if slices.Contains(call().Data, junk) {
			t.Errorf("%s leaves some entries unwritten", name)
		}
	}
}
