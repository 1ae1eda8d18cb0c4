package gonumx

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/blas/testblas"
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"

	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/internal/oracle"
	"github.com/simdkern/simdkern/kern"
)

func TestGonumSuite(t *testing.T) {
	takeAll(t)
	backends.Each(t, func(t *testing.T) {
		var b BLAS
		testblas.DdotTest(t, b)
		testblas.Dnrm2Test(t, b)
		testblas.IdamaxTest(t, b)
		testblas.DaxpyTest(t, b)
		testblas.DscalTest(t, b)
		testblas.DswapTest(t, b)
		testblas.DgemvTest(t, b)
		testblas.DsymvTest(t, b)
		testblas.DtrsvTest(t, b)
		testblas.DgerTest(t, b)
		testblas.DsyrTest(t, b)
		testblas.Dsyr2Test(t, b)
		testblas.TestDgemm(t, b)
		testblas.DsymmTest(t, b)
		testblas.DsyrkTest(t, b)
		testblas.Dsyr2kTest(t, b)
		testblas.DtrmmTest(t, b)
		testblas.DtrsmTest(t, b)
	})
}

func restoreGonum() {
	blas64.Use(gonum.Implementation{})
	blas32.Use(gonum.Implementation{})
	lapack64.Use(plainLAPACK{})
}

// LAPACK passes views that interleave within one matrix, which no test of a single routine does.
func TestFactorizations(t *testing.T) {
	testFactorizations(t, LAPACK{})
	testFactorizations(t, plainLAPACK{})
	takeAll(t)
	t.Run("without thresholds", func(t *testing.T) { testFactorizations(t, plainLAPACK{}) })
}

func testFactorizations(t *testing.T, drivers lapack.Float64) {
	defer restoreGonum()
	n := 200
	if testing.Short() {
		n = 70
	}
	a := mat.NewDense(n, n, oracle.Normal[float64](1, n*n))
	var s mat.SymDense
	s.SymOuterK(1, a)
	if Use(); blas64.Implementation() != (BLAS{}) || blas32.Implementation() != (BLAS{}) {
		t.Fatal("Use installed nothing")
	}
	lapack64.Use(drivers)
	var (
		cholesky                     mat.Cholesky
		qr                           mat.QR
		eigen                        mat.EigenSym
		svd                          mat.SVD
		q, r, x, inverse, e, u, v, p mat.Dense
	)
	qr.Factorize(a)
	if !cholesky.Factorize(&s) || !eigen.Factorize(&s, true) || !svd.Factorize(a, mat.SVDThin) || x.Solve(a, &s) != nil || inverse.Inverse(a) != nil {
		t.Fatal("a factorization failed")
	}
	qr.QTo(&q)
	qr.RTo(&r)
	eigen.VectorsTo(&e)
	svd.UTo(&u)
	svd.VTo(&v)
	restoreGonum()
	for name, matrices := range map[string][]mat.Matrix{ // the first is the product of the others
		"Cholesky": {&s, cholesky.RawU().T(), cholesky.RawU()},
		"QR":       {a, &q, &r},
		"Solve":    {&s, a, &x},
		"Inverse":  {a, a, &inverse, a},
		"EigenSym": {&s, &e, mat.NewDiagDense(n, eigen.Values(nil)), e.T()},
		"SVD":      {a, &u, mat.NewDiagDense(n, svd.Values(nil)), v.T()},
	} {
		if p.Product(matrices[1:]...); !mat.EqualApprox(&p, matrices[0], 1e-10) {
			t.Errorf("%s does not give the matrix back", name)
		}
	}
}

func TestConversionsShareMemory(t *testing.T) {
	whole := kern.New[float64](4, 5)
	m := kern.Matrix[float64]{Rows: 2, Cols: 2, Data: whole.Data[6:], Stride: 5}
	Dense(m).Set(1, 0, 1)
	Sym(m).SetSym(1, 0, 2)
	From(Dense(m)).Set(1, 1, 3)
	if got := []float64{whole.At(2, 1), whole.At(1, 2), whole.At(2, 2)}; !slices.Equal(got, []float64{1, 2, 3}) {
		t.Errorf("the views wrote %v", got)
	}
	single := kern.New[float32](2, 3)
	if From32(General32(single)).Set(1, 2, 4); single.At(1, 2) != 4 {
		t.Error("the float32 view is a copy")
	}
	if !Dense(kern.New[float64](0, 3)).IsEmpty() || !Sym(From(new(mat.Dense))).IsEmpty() {
		t.Error("a matrix without entries is not empty")
	}
}

func TestConversionsRefuseBadShapes(t *testing.T) {
	for name, call := range map[string]func(){
		"gonumx.Dense":     func() { Dense(kern.Matrix[float64]{Rows: 2, Cols: 2, Stride: 2}) },
		"gonumx.Sym":       func() { Sym(kern.New[float64](2, 3)) },
		"gonumx.General32": func() { General32(kern.Matrix[float32]{Rows: -1}) },
	} {
		func() {
			defer func() {
				if message := fmt.Sprint(recover()); !strings.HasPrefix(message, name) {
					t.Errorf("%s panicked with %s", name, message)
				}
			}()
			call()
		}()
	}
}
