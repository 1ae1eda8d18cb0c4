package nystrom_test

import (
	"fmt"
	"math"
	"math/big"
	"testing"

	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/kern"
	"github.com/simdkern/simdkern/nystrom"
)

// An exact is a matrix of rational numbers.
type exact [][]*big.Rat

func exactly(rows, cols int, entry func(i, j int) *big.Rat) exact {
	m := make(exact, rows)
	for i := range m {
		for j := range cols {
			m[i] = append(m[i], entry(i, j))
		}
	}
	return m
}

func (m exact) transposed() exact {
	return exactly(len(m[0]), len(m), func(i, j int) *big.Rat { return m[j][i] })
}

func (m exact) times(other exact) exact {
	return exactly(len(m), len(other[0]), func(i, j int) *big.Rat {
		sum := new(big.Rat)
		for l, v := range m[i] {
			sum.Add(sum, new(big.Rat).Mul(v, other[l][j]))
		}
		return sum
	})
}

// solve returns m⁻¹·b for a positive definite m.
func (m exact) solve(b exact) exact {
	n := len(m)
	both := exactly(n, n+len(b[0]), func(i, j int) *big.Rat {
		if j < n {
			return m[i][j]
		}
		return b[i][j-n]
	})
	for pivot := range n {
		old := both
		both = exactly(n, len(old[0]), func(i, j int) *big.Rat {
			v := new(big.Rat).Quo(old[pivot][j], old[pivot][pivot])
			if i == pivot {
				return v
			}
			return v.Sub(old[i][j], v.Mul(v, old[i][pivot]))
		})
	}
	return exactly(n, len(b[0]), func(i, j int) *big.Rat { return both[i][n+j] })
}

// cubicInverse returns the pseudo-inverse of the matrix of (xy + r)³ for r = ±1. That
// is V·D·Vᵀ, where V holds the powers of x and D the binomial's coefficients.
func cubicInverse(x []float64, r int64) dense {
	powers := exactly(4, len(x), func(degree, i int) *big.Rat {
		v := big.NewRat(1, 1)
		for range degree {
			v.Mul(v, new(big.Rat).SetFloat64(x[i]))
		}
		return v
	})
	half := powers.times(powers.transposed()).solve(powers)
	w := half.transposed().times(exactly(4, len(x), func(i, j int) *big.Rat {
		return new(big.Rat).Quo(half[i][j], big.NewRat([]int64{r, 3, 3 * r, 1}[i], 1))
	}))
	return tabulate(len(x), len(x), func(i, j int) float64 { v, _ := w[i][j].Float64(); return v })
}

func TestWOfUnequalLandmarks(t *testing.T) {
	backends.Both(t, unequalW[float64], unequalW[float32])
}

func unequalW[T kern.Float](t *testing.T) {
	for _, c := range []struct {
		x     []T
		bound float64 // in float64
	}{
		{[]T{0, 0.5, 1, -1, 30}, 1e-12},
		{[]T{0, 0.5, 1, 1e4}, 1e-12},
		{[]T{0, 1e4, 0.5, 1, -1, 2, 1e4, 0.5, 1e4}, 1e-12},
		// The large landmarks nearly depend on each other, so one rounding of each moves the exact W by 1e-10.
		{[]T{3, -1e3, 0.25, 2e4, -1, 0, 50, 1}, 4e-10},
	} {
		x := c.x
		points := widen(column(x...))
		definite := cubicInverse(points.Data, 1)
		for _, r := range []int64{1, -1} {
			k := cubic(1, float64(r))
			f, name := fitAll(t, k.Kernel, column(x...)), fmt.Sprint(k, " on ", x)
			within(t, name+": W", f.W(), cubicInverse(points.Data, r), byPrecision[T](c.bound, 1e-6), ownSize(definite))
			cross := k.gram(points)
			within(t, name+": C", f.C(), cross, byPrecision[T](1e-14, 1e-6), func(i, j int) float64 { return math.Abs(cross.At(i, j)) })
		}
	}
}

func TestRepeatsWeighInTheFit(t *testing.T) {
	backends.Both(t, repeatsWeigh[float64], repeatsWeigh[float32])
}

// repeatsWeigh has the landmarks' matrix u·uᵀ for u = (1, 2, 2), and a point whose values c = (1, 5, 5) are
// out of its range. W is u·uᵀ/81, so the point's feature is u·c/9.
func repeatsWeigh[T kern.Float](t *testing.T) {
	k := kern.Func(func(x, y []float64) float64 {
		if x[0]+y[0] == 5 {
			return 5
		}
		return (1 + math.Mod(x[0], 2)) * (1 + math.Mod(y[0], 2))
	}, kern.Properties{})
	x := column[T](0, 1, 4)
	near(t, "features", features(t, fit(t, k, x, nystrom.Options{Sample: []int{0, 1, 1}}), x), column(1, 2, 21./9), 4)
}
