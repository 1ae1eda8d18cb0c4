package gonumx

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"
)

// A hardMatrix draws an m×n matrix, which is symmetric if it is asked to be.
type hardMatrix func(rng *rand.Rand, m, n int, symmetric bool) *mat.Dense

// byEntries draws each entry. Its place runs from 0 at the first row and column to 1 at the last.
func byEntries(entry func(rng *rand.Rand, i, j int, place float64) float64) hardMatrix {
	return func(rng *rand.Rand, m, n int, symmetric bool) *mat.Dense {
		a := mat.NewDense(m, n, nil)
		for i := range m {
			for j := range n {
				if a.Set(i, j, entry(rng, i, j, (float64(i)/float64(m)+float64(j)/float64(n))/2)); symmetric && j < i {
					a.Set(i, j, a.At(j, i))
				}
			}
		}
		return a
	}
}

func scaledBy(size func(place float64) float64) hardMatrix {
	return byEntries(func(rng *rand.Rand, _, _ int, place float64) float64 { return size(place) * rng.NormFloat64() })
}

// twoBands has a diagonal and the one above it, which the reductions leave as they are.
func twoBands(diagonal, above func(rng *rand.Rand, i int) float64) hardMatrix {
	return byEntries(func(rng *rand.Rand, i, j int, _ float64) float64 {
		switch j - i {
		case 0:
			return diagonal(rng, i)
		case 1:
			return above(rng, i)
		}
		return 0
	})
}

// withValues hides a diagonal matrix behind reflections.
func withValues(value func(rng *rand.Rand, i int) float64) hardMatrix {
	return func(rng *rand.Rand, m, n int, symmetric bool) *mat.Dense {
		a := twoBands(value, constant(0))(rng, m, n, false)
		for range 3 {
			left, right := reflection(rng, m), reflection(rng, n)
			if symmetric {
				right = left
			}
			a.Product(left, a, right)
		}
		return byEntries(func(_ *rand.Rand, i, j int, _ float64) float64 { return a.At(i, j) })(rng, m, n, symmetric)
	}
}

func reflection(rng *rand.Rand, n int) *mat.Dense {
	v, h := mat.NewVecDense(n, nil), mat.NewDense(n, n, nil)
	for i := range n {
		v.SetVec(i, rng.NormFloat64())
		h.Set(i, i, 1)
	}
	h.RankOne(h, -2/mat.Dot(v, v), v, v)
	return h
}

func constant(v float64) func(*rand.Rand, int) float64 {
	return func(*rand.Rand, int) float64 { return v }
}

// wild is zero or of any size down to the subnormal numbers.
func wild(rng *rand.Rand, _ int) float64 {
	return float64(rng.IntN(3)-1) * math.Pow(2, -1074*math.Pow(rng.Float64(), 4))
}

func wilkinson(_ *rand.Rand, i int) float64 { return math.Abs(float64(i%21 - 10)) }

var hardMatrices = map[string]hardMatrix{
	"random":          scaledBy(func(float64) float64 { return 1 }),
	"zero":            scaledBy(func(float64) float64 { return 0 }),
	"huge":            scaledBy(func(float64) float64 { return 1e305 }),
	"tiny":            scaledBy(func(float64) float64 { return 1e-305 }),
	"almost huge":     scaledBy(func(float64) float64 { return 0x1p397 }),
	"almost tiny":     scaledBy(func(float64) float64 { return 0x1p-398 }),
	"graded down":     scaledBy(func(place float64) float64 { return math.Pow(1e-30, place) }),
	"graded up":       scaledBy(func(place float64) float64 { return math.Pow(1e30, place) }),
	"graded to zero":  scaledBy(func(place float64) float64 { return math.Pow(1e-200, 2*place) }),
	"graded all over": scaledBy(func(place float64) float64 { return math.Pow(1e300, 1-2*place) }),
	"wild":            byEntries(func(rng *rand.Rand, _, _ int, _ float64) float64 { return wild(rng, 0) }),
	"ones":            byEntries(func(*rand.Rand, int, int, float64) float64 { return 1 }),
	"Hilbert":         byEntries(func(_ *rand.Rand, i, j int, _ float64) float64 { return 1 / float64(i+j+1) }),
	"sparse":          byEntries(func(rng *rand.Rand, _, _ int, _ float64) float64 { return float64(rng.IntN(30) / 29) }),
	"identity":        twoBands(constant(1), constant(0)),
	"shift":           twoBands(constant(0), constant(1)),
	"differences":     twoBands(constant(2), constant(-1)),
	"nearly diagonal": twoBands(constant(1), constant(1e-15)),
	"wild bands":      twoBands(wild, wild),
	"Wilkinson":       twoBands(wilkinson, constant(1)),
	"glued Wilkinson": twoBands(wilkinson, func(_ *rand.Rand, i int) float64 { return math.Pow(1e-9, float64(i%21/20)) }),
	"repeated":        withValues(func(_ *rand.Rand, i int) float64 { return float64(i%3 - 1) }),
	"clustered":       withValues(func(rng *rand.Rand, i int) float64 { return float64(i%2) + 1e-13*rng.Float64() }),
	"converging":      withValues(func(_ *rand.Rand, i int) float64 { return 1 + math.Pow(0.5, float64(i)) }),
	"decaying":        withValues(func(_ *rand.Rand, i int) float64 { return math.Pow(-0.4, float64(i)) }),
	"rank three":      withValues(func(_ *rand.Rand, i int) float64 { return float64(max(0, 3-i)) }),
}
