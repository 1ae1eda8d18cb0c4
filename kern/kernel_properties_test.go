package kern_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/simdkern/simdkern/internal/oracle"
	"github.com/simdkern/simdkern/kern"
)

// eigenvaluesExceed reports whether those of a symmetric matrix are all above
// the bound, which is when Cholesky's method gets through the shifted matrix.
func eigenvaluesExceed(m kern.Matrix[float64], bound float64) bool {
	m = m.Clone()
	for k := range m.Rows {
		pivot := m.At(k, k) - bound
		if !(pivot > 0) {
			return false
		}
		for i := k + 1; i < m.Rows; i++ {
			row, factor := m.Row(i), m.At(i, k)/pivot
			for j := k + 1; j <= i; j++ {
				row[j] -= factor * m.At(j, k)
			}
		}
	}
	return true
}

// observed returns the properties that k's Gram matrices show on one cloud of points.
func observed(k kern.Kernel, x kern.Matrix[float64]) kern.Properties {
	gram := kern.Gram(k, x).Matrix()
	noise := 1e-11*max(slices.Max(gram.Data), -slices.Min(gram.Data)) + 1e-300

	// −cᵀKc in the basis c = eᵢ − e₀ of the vectors that sum to 0.
	contrasts := kern.New[float64](x.Rows-1, x.Rows-1)
	for i := 1; i < x.Rows; i++ {
		for j := 1; j < x.Rows; j++ {
			contrasts.Set(i-1, j-1, gram.At(i, 0)+gram.At(0, j)-gram.At(i, j)-gram.At(0, 0))
		}
	}

	unmovedBy := func(move func(p []float64)) bool {
		moved := x.Clone()
		for i := range moved.Rows {
			move(moved.Row(i))
		}
		return slices.EqualFunc(gram.Data, kern.Gram(k, moved).Matrix().Data, func(a, b float64) bool {
			return oracle.RelErr(a, b) == 0 || math.Abs(a-b) <= noise
		})
	}
	stationary := unmovedBy(func(p []float64) { p[0], p[1], p[2] = p[0]+0.7, p[1]-0.2, p[2]+1.1 })
	return kern.Properties{
		Mercer:     eigenvaluesExceed(gram, -noise),
		NegDef:     eigenvaluesExceed(contrasts, -noise),
		Stationary: stationary,
		Isotropic: stationary && unmovedBy(func(p []float64) {
			p[0], p[1] = 0.6*p[0]-0.8*p[1], 0.8*p[0]+0.6*p[1]
			p[1], p[2] = 0.6*p[1]-0.8*p[2], 0.8*p[1]+0.6*p[2]
		}),
	}
}

func claimed(k kern.Kernel) kern.Properties {
	return kern.Properties{Mercer: k.IsMercer(), NegDef: k.IsNegDef(), Stationary: k.IsStationary(), Isotropic: k.IsIsotropic()}
}

// sharpKernels lie on both sides of each boundary, where what is not guaranteed is also false.
func sharpKernels() []kern.Kernel {
	rbf, dist, linear := kern.RBF(0.5), kern.Dist(), kern.Linear()
	equal, unequal := []float64{2, 2, 2}, []float64{1, 2, 3}
	all := []kern.Kernel{
		kern.SqDist(), dist, kern.Manhattan(), linear, kern.Cosine(), kern.Sigmoid(1, 1), kern.Sigmoid(0, 1), kern.Sigmoid(0, -1),
		kern.Matern(0.2, 1), kern.Matern(2.5, 1), kern.Matern(4, 1),
		rbf.Plus(linear), rbf.Scaled(10).Plus(dist), dist.Plus(kern.Manhattan()), rbf.Times(linear), rbf.Times(dist), kern.SqDist().Times(dist),
		rbf.Scaled(-1), rbf.Scaled(-1).Scaled(-2), dist.Scaled(-1), dist.Scaled(-1).Scaled(-2), dist.Scaled(3), kern.Sigmoid(1, 1).Scaled(0),
		rbf.Scaled(-1).Times(linear), rbf.Scaled(-1).Times(linear.Scaled(-1)), rbf.Scaled(-1).Plus(dist), kern.RBF(0).Times(dist),
		rbf.WithLengthScales(equal), rbf.WithLengthScales(unequal), dist.WithLengthScales(unequal), kern.RBF(0).WithLengthScales(unequal),
		kern.Func(oracle.SqDist[float64], kern.Properties{NegDef: true, Isotropic: true}),
		linear.Map(func(values []float64) { clear(values) }, kern.Properties{Mercer: true, NegDef: true, Isotropic: true}),
	}
	for _, g := range []float64{0.5, 0} {
		all = append(all, kern.RBF(g), kern.LaplacianL1(g), kern.Periodic(g), kern.Exponentiated(g), kern.Log(g, 1))
	}
	all = append(all, kern.RBF(-0.5), kern.Exponentiated(-0.5), kern.Periodic(-2))
	for _, gamma := range []float64{0, 0.3, 1, 1.5} {
		all = append(all, kern.Power(gamma), kern.GammaExponential(0.1, gamma), kern.Log(0.1, gamma), kern.GammaRationalQuadratic(0.1, 2, gamma))
	}
	for _, beta := range []float64{3, 0.1, 0, -0.5, -1, -1.5} {
		all = append(all, kern.RationalQuadratic(0.5, beta))
	}
	for _, degree := range []float64{0, 1, 2, 3} {
		for _, g := range []float64{1, 0, -1} {
			all = append(all, kern.Polynomial(g, 1, degree), kern.Polynomial(g, 0, degree), kern.Polynomial(g, -1, degree))
		}
	}
	return append(all, kern.Polynomial(1, 12, 0.5), kern.Polynomial(1, 12, -1))
}

func propertyCloud(n int) kern.Matrix[float64] {
	return kern.View(n, 3, oracle.Normal[float64](5, 3*n))
}

func TestPropertiesAreSharp(t *testing.T) {
	x := propertyCloud(30)
	for _, k := range sharpKernels() {
		if claims, facts := claimed(k), observed(k, x); claims != facts {
			t.Errorf("%v claims %+v, but shows %+v", k, claims, facts)
		}
	}
}

func TestPropertiesOfRandomCompositesHold(t *testing.T) {
	random, leaves, x := rand.New(rand.NewPCG(6, 7)), sharpKernels(), propertyCloud(16)
	var compose func(depth int) kern.Kernel
	compose = func(depth int) kern.Kernel {
		if depth == 0 {
			return leaves[random.IntN(len(leaves))]
		}
		switch k := compose(depth - 1); random.IntN(4) {
		case 0:
			return k.Plus(compose(random.IntN(depth)))
		case 1:
			return k.Times(compose(random.IntN(depth)))
		case 2:
			return k.Scaled(random.NormFloat64())
		default:
			return k.WithLengthScales([]float64{2, 2, float64(2 + random.IntN(2))})
		}
	}
	count := 3000
	if testing.Short() {
		count = 50
	}
	for range count {
		k := compose(1 + random.IntN(3))
		claims, facts := claimed(k), observed(k, x)
		if claims.Mercer && !facts.Mercer || claims.NegDef && !facts.NegDef ||
			claims.Stationary && !facts.Stationary || claims.Isotropic && !facts.Isotropic {
			t.Errorf("%v claims %+v, but shows %+v", k, claims, facts)
		}
	}
}
