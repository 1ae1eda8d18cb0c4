package kern_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/internal/oracle"
	"github.com/simdkern/simdkern/kern"
)

// cloud returns normal random points, with NaN between the rows.
func cloud[T kern.Float](seed uint64, n, p int) kern.Matrix[T] {
	stride := p + int(seed%3)
	m := kern.Matrix[T]{Rows: n, Cols: p, Data: oracle.Normal[T](seed, max(n*stride-stride+p, 0)), Stride: stride}
	for i := range m.Data {
		if i%stride >= p {
			m.Data[i] = T(math.NaN())
		}
	}
	return m
}

// lattice returns points with small whole coordinates: distances are exact, and tie often.
func lattice[T kern.Float](seed uint64, n, p int) kern.Matrix[T] {
	return moved(cloud[T](seed, n, p), func(_ int, v T) T { return T(math.Round(2 * float64(v))) })
}

// moved changes each coordinate of each point in place.
func moved[T kern.Float](m kern.Matrix[T], to func(i int, v T) T) kern.Matrix[T] {
	for i := range m.Rows {
		for j, v := range m.Row(i) {
			m.Set(i, j, to(i, v))
		}
	}
	return m
}

// Some of the kinds of Points.
const (
	packed       = 3
	indexed      = 8
	storageKinds = 10
)

// stored returns the rows of m as one of the kinds of Points.
func stored[T kern.Float](m kern.Matrix[T], kind int) kern.Points[T] {
	rows, transposed := make([][]T, m.Rows), cloud[T](1, m.Cols, m.Rows)
	for i := range rows {
		rows[i] = m.Row(i)
		for j, v := range rows[i] {
			transposed.Set(j, i, v)
		}
	}
	reversed := make([]int, m.Rows)
	for i := range reversed {
		reversed[i] = m.Rows - 1 - i
	}
	switch kind %= storageKinds; kind {
	case 0:
		return m
	case 1:
		return kern.ByCols(transposed)
	case 2:
		return kern.Slices(rows)
	case packed:
		return kern.Pack(stored(m, m.Rows%3))
	case indexed:
		return kern.Index(stored(m, m.Rows%5))
	case indexed + 1:
		return kern.Select(kern.Index(kern.Select(m, reversed)), reversed)
	}
	return kern.Select(kern.Select(stored(m, kind-4), reversed), reversed)
}

// A pairShape is n points against k, in p features.
type pairShape struct{ n, k, p int }

// pairShapes reach each orientation and form of the driver, and cross each of its boundaries.
func pairShapes() []pairShape {
	shapes := []pairShape{
		{0, 3, 2}, {3, 0, 2}, {4, 5, 0}, {1, 1, 1}, {1, 70, 33}, {70, 1, 33}, {3, 90, 2}, {90, 3, 2}, {13, 67, 5}, {67, 40, 19}, {7, 9, 300}, {12, 75, 32},
	}
	if testing.Short() {
		return shapes
	}
	return append(shapes, []pairShape{
		{2, 9000, 20}, {9000, 2, 20}, {9, 5000, 3}, {5000, 9, 3}, {300, 1100, 4}, {200, 210, 70}, {20, 70, 1100}, {3, 6, 5000}, {6, 34, 9000},
	}...)
}

// onEveryPath runs a generic test on each back end, in each precision, by each route.
func onEveryPath(t *testing.T, float64s, float32s func(*testing.T)) {
	t.Helper()
	backends.Routes(t, func(t *testing.T) { backends.Both(t, float64s, float32s) })
}

func distanceBound[T kern.Float]() float64 {
	if oracle.Eps[T]() < 1e-10 {
		return 1e-12
	}
	return 1e-4
}

// spotCheck calls check on the corners of an n×k matrix, its diagonal, and a sample of the rest.
func spotCheck(n, k, p int, check func(i, j int)) {
	if n == 0 || k == 0 {
		return
	}
	rng := rand.New(rand.NewPCG(uint64(n), uint64(k)))
	check(n-1, k-1)
	check(0, k-1)
	check(n-1, 0)
	for draw := range min(2*n*k, 20000/(p+10)) {
		if draw < min(n, k, 40) {
			check(draw, draw)
		}
		check(rng.IntN(n), rng.IntN(k))
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// inCase names the case that a subtest-free loop was on if it fails.
func inCase(t *testing.T, body func(), what ...int) {
	t.Helper()
	defer func() {
		if t.Failed() {
			t.Log("in case", fmt.Sprint(what))
		}
	}()
	body()
}
