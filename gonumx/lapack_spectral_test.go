package gonumx

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/mat"

	"github.com/simdkern/simdkern/internal/backends"
)

// A trial is one matrix. Its checks multiply on gonum's own BLAS.
type trial struct {
	*testing.T
	name string
	a    *mat.Dense
	m, n int
}

// eachHardMatrix runs test on every kind of matrix in every shape, with every driver forced.
func eachHardMatrix(t *testing.T, shapes [][2]int, symmetric bool, test func(trial)) {
	takeAllOrders(t)
	run := func(t *testing.T, shapes [][2]int) {
		for name, draw := range hardMatrices {
			rng := rand.New(rand.NewPCG(3, 4))
			for _, shape := range shapes {
				m, n := shape[0], shape[1]
				test(trial{t, fmt.Sprintf("%s %d×%d", name, m, n), draw(rng, m, n, symmetric), m, n})
			}
		}
	}
	// The first two shapes are enough to reach all of the code, and the last is large.
	small, large := shapes[:len(shapes)-1], shapes[len(shapes)-1:]
	if testing.Short() {
		small = shapes[:2]
	} else {
		run(t, large)
	}
	useSmallBlocks(t)
	backends.Each(t, func(t *testing.T) { run(t, small) })
}

// padded returns an m×n matrix of NaNs, with NaNs between its rows that the end of the test finds untouched.
func (t trial) padded(m, n int) (a *mat.Dense, data []float64, stride int) {
	stride = n + 3
	data = slices.Repeat([]float64{math.NaN()}, m*stride)
	t.Cleanup(func() {
		for i, v := range data {
			if i%stride >= n && !math.IsNaN(v) {
				t.Fatalf("%s: the padding was written to", t.name)
			}
		}
	})
	return mat.NewDense(m, stride, data).Slice(0, m, 0, n).(*mat.Dense), data[:(m-1)*stride+n], stride
}

// input returns a padded copy of the matrix.
func (t trial) input() (a *mat.Dense, data []float64, stride int) {
	a, data, stride = t.padded(t.m, t.n)
	a.Copy(t.a)
	return a, data, stride
}

func largest(a mat.Matrix) float64 { return math.Max(mat.Max(a), -mat.Min(a)) }

// near bounds the difference of each entry by what gonum's own drivers reach on these matrices.
func (t trial) near(what string, got, want mat.Matrix, norm float64) {
	t.Helper()
	var difference mat.Dense
	difference.Sub(got, want)
	bound := 0x1p-52 * 11 * math.Sqrt(float64(t.m+t.n)) * norm
	if slices.ContainsFunc(difference.RawMatrix().Data, func(v float64) bool { return !(math.Abs(v) <= bound) }) {
		t.Errorf("%s: %s is off by %.3g, want at most %.3g", t.name, what, largest(&difference), bound)
	}
}

func product(factors ...mat.Matrix) *mat.Dense {
	var p mat.Dense
	p.Product(factors...)
	return &p
}

func diagonal(values []float64) mat.Matrix { return mat.NewDiagDense(len(values), values) }

// orthonormal checks the columns of q.
func (t trial) orthonormal(what string, q mat.Matrix) {
	t.Helper()
	_, n := q.Dims()
	t.near(what+"'s orthogonality", product(q.T(), q), diagonal(slices.Repeat([]float64{1}, n)), 1)
}

func (t trial) eigen(impl lapack.Float64, job lapack.EVJob, uplo blas.Uplo) (values []float64, vectors *mat.Dense) {
	a, data, stride := t.input()
	for i := range t.n {
		if other := a.RawRowView(i); uplo == blas.Upper {
			copy(other, slices.Repeat([]float64{math.NaN()}, i))
		} else {
			copy(other[i+1:], slices.Repeat([]float64{math.Inf(1)}, t.n))
		}
	}
	values, work := make([]float64, t.n), make([]float64, 3*t.n)
	if !impl.Dsyev(job, uplo, t.n, data, stride, values, work, len(work)) || !slices.IsSorted(values) {
		t.Errorf("%s: Dsyev failed, with the values %v", t.name, values)
	}
	return values, a
}

func TestHardEigenproblems(t *testing.T) {
	eachHardMatrix(t, [][2]int{{3, 3}, {26, 26}, {1, 1}, {2, 2}, {5, 5}, {8, 8}, {17, 17}, {67, 67}, {140, 140}}, true, func(t trial) {
		for _, uplo := range []blas.Uplo{blas.Upper, blas.Lower} {
			values, v := t.eigen(LAPACK{}, lapack.EVCompute, uplo)
			norm := largest(diagonal(values))
			t.orthonormal("V", v)
			t.near("A·V", product(t.a, v), product(v, diagonal(values)), norm)
			alone, _ := t.eigen(LAPACK{}, lapack.EVNone, uplo)
			t.near("a value found alone", diagonal(alone), diagonal(values), norm)
		}
	})
}

func (t trial) svd(impl lapack.Float64, jobU, jobVT lapack.SVDJob) (values []float64, u, vt *mat.Dense) {
	k := min(t.m, t.n)
	_, data, stride := t.input()
	u, uData, uStride := t.padded(t.m, max(vectorCount(jobU, k, t.m), 1))
	vt, vtData, vtStride := t.padded(max(vectorCount(jobVT, k, t.n), 1), t.n)
	values, work := make([]float64, k), make([]float64, 5*(t.m+t.n))
	ok := impl.Dgesvd(jobU, jobVT, t.m, t.n, data, stride, values, uData, uStride, vtData, vtStride, work, len(work))
	if !ok || !slices.IsSortedFunc(values, func(a, b float64) int { return cmp.Compare(b, a) }) || !(values[k-1] >= 0) {
		t.Errorf("%s: Dgesvd failed, with the values %v", t.name, values)
	}
	return values, u, vt
}

func TestHardSVDs(t *testing.T) {
	shapes := [][2]int{{4, 11}, {23, 21}, {1, 1}, {1, 4}, {2, 2}, {3, 3}, {6, 1}, {8, 8}, {30, 37}, {70, 25}, {66, 66}, {170, 160}}
	eachHardMatrix(t, shapes, false, func(t trial) {
		values, u, vt := t.svd(LAPACK{}, lapack.SVDAll, lapack.SVDAll)
		k := len(values)
		thinU, thinVT := u.Slice(0, t.m, 0, k), vt.Slice(0, k, 0, t.n)
		t.orthonormal("U", u)
		t.orthonormal("V", vt.T())
		t.near("U·S·Vᵀ", product(thinU, diagonal(values), thinVT), t.a, values[0])
		left, u, _ := t.svd(LAPACK{}, lapack.SVDStore, lapack.SVDNone)
		right, _, vt := t.svd(LAPACK{}, lapack.SVDNone, lapack.SVDStore)
		alone, _, _ := t.svd(LAPACK{}, lapack.SVDNone, lapack.SVDNone)
		t.near("U alone", u, thinU, 1)
		t.near("V alone", vt, thinVT, 1)
		if !slices.Equal(left, values) || !slices.Equal(right, values) || !slices.Equal(alone, values) {
			t.Errorf("%s: the values depend on the jobs", t.name)
		}
	})
}

// Gonum finds the small values of these matrices to nearly all their digits, which errors of the size of the norm would wipe out.
func TestSmallValuesKeepTheirDigits(t *testing.T) {
	takeAllOrders(t)
	const n = 60
	rng := rand.New(rand.NewPCG(5, 6))
	graded := func(ratio float64) trial {
		return trial{t, fmt.Sprint("graded by ", ratio), byEntries(func(rng *rand.Rand, i, j int, _ float64) float64 {
			if i == j {
				return math.Pow(ratio, float64(i+j))
			}
			return math.Pow(ratio, float64(i+j)) * rng.NormFloat64() / n
		})(rng, n, n, true), n, n}
	}
	agree := func(name string, got, want []float64) {
		for i := range want {
			if !(math.Abs(got[i]-want[i]) <= 1e-12*math.Abs(want[i])) {
				t.Fatalf("%s: value %d is %v, want %v", name, i, got[i], want[i])
			}
		}
	}
	for uplo, c := range map[blas.Uplo]trial{blas.Upper: graded(2), blas.Lower: graded(0.5)} {
		got, _ := c.eigen(LAPACK{}, lapack.EVCompute, uplo)
		want, _ := c.eigen(plainLAPACK{}, lapack.EVCompute, uplo)
		agree(c.name, got, want)
	}
	for _, c := range []trial{graded(0.5), {t, "bidiagonal", twoBands(constant(1), constant(3))(rng, n, n, false), n, n}} {
		got, _, _ := c.svd(LAPACK{}, lapack.SVDAll, lapack.SVDAll)
		want, _, _ := c.svd(plainLAPACK{}, lapack.SVDAll, lapack.SVDAll)
		agree(c.name, got, want)
	}
}

// Gonum panics on these.
func TestEigenvaluesOfSmallTinyMatrices(t *testing.T) {
	c := trial{t, "tiny", mat.NewDense(2, 2, []float64{2e-200, 1e-200, 1e-200, 2e-200}), 2, 2}
	values, _ := c.eigen(LAPACK{}, lapack.EVNone, blas.Upper)
	c.near("a value", diagonal(values), diagonal([]float64{1e-200, 3e-200}), 3e-200)
}
