package gonumx

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/testlapack"
	"gonum.org/v1/gonum/mat"

	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/oracle"
	"github.com/simdkern/simdkern/internal/tune"
)

// takeAllOrders makes the drivers take calls of any size until the test ends.
func takeAllOrders(t *testing.T) {
	saved := leastOrder
	t.Cleanup(func() { leastOrder = saved })
	for orders, i := reflect.ValueOf(&leastOrder).Elem(), 0; i < orders.NumField(); i++ {
		orders.Field(i).SetInt(1)
	}
}

// useSmallBlocks gives small matrices many blocks, parts and tasks until the test ends.
func useSmallBlocks(t *testing.T) {
	saved := tune.Active
	t.Cleanup(func() { tune.Active = saved })
	l := &tune.Active.LAPACK
	l.CholeskyBlock, l.LUBlock, l.QRBlock, l.ReflectionBlock, l.LeafLines = 11, 11, 19, 5, 3
	l.VectorOrder, l.PendingTerms, l.PartEntries, tune.Active.Grain = 20, 6, 16, 200
}

func TestGonumLAPACKSuite(t *testing.T) {
	takeAllOrders(t)
	var l LAPACK
	backends.Each(t, func(t *testing.T) {
		testlapack.DpoconTest(t, l)
		testlapack.DgeconTest(t, l)
		testlapack.DtrconTest(t, l)
		testlapack.DlangeTest(t, l)
		testlapack.DlansyTest(t, l)
		testlapack.DlantrTest(t, l)
		if testing.Short() {
			return // The rest have large matrices, and the other tests cover the same drivers.
		}
		testlapack.DsyevTest(t, l)
		testlapack.DgesvdTest(t, l, 1e-13)
	})
	if !testing.Short() { // These are slow too, and the hard matrices take their drivers through every back end.
		testlapack.DpotrfTest(t, l)
		testlapack.DgetrfTest(t, l)
		testlapack.DgetrsTest(t, l)
		testlapack.DgeqrfTest(t, l)
		testlapack.DgelqfTest(t, l)
		testlapack.DorgqrTest(t, l)
		testlapack.DorglqTest(t, l)
	}
}

// A driverCall is the arguments of a valid call, with the least workspace, on matrices of 7×7 or less.
type driverCall struct {
	name string
	args []any
}

func driverCalls() (calls []driverCall) {
	const m, n, ld = 7, 5, 8
	general := func(rows, cols int) []float64 { return oracle.Normal[float64](1, (rows-1)*ld+cols) }
	definite := general(n, n)
	for i := range n {
		definite[i*ld+i] += 20
	}
	room := func(n int) []float64 { return make([]float64, n) }
	add := func(name string, args ...any) { calls = append(calls, driverCall{name, args}) }
	for _, uplo := range []blas.Uplo{blas.Upper, blas.Lower} {
		add("Dsyev", lapack.EVCompute, uplo, n, definite, ld, room(n), room(3*n-1), 3*n-1)
		add("Dpotrf", uplo, n, definite, ld)
		add("Dpocon", uplo, n, definite, ld, 2.0, room(3*n), make([]int, n))
	}
	for _, norm := range []lapack.MatrixNorm{lapack.MaxColumnSum, lapack.MaxRowSum} {
		add("Dgecon", norm, n, definite, ld, 2.0, room(4*n), make([]int, n))
		add("Dtrcon", norm, blas.Lower, blas.Unit, n, definite, ld, room(3*n), make([]int, n))
		add("Dlange", norm, m, n, general(m, n), ld, room(n))
		add("Dlantr", norm, blas.Upper, blas.NonUnit, m, n, general(m, n), ld, room(n))
		add("Dlansy", norm, blas.Upper, n, definite, ld, room(n))
	}
	add("Dgesvd", lapack.SVDAll, lapack.SVDStore, m, n, general(m, n), ld, room(n), general(m, m), ld, general(n, n), ld, room(5*n), 5*n)
	add("Dgesvd", lapack.SVDStore, lapack.SVDAll, n, m, general(n, m), ld, room(n), general(n, n), ld, general(m, m), ld, room(5*n), 5*n)
	add("Dgesvd", lapack.SVDNone, lapack.SVDNone, m, 1, general(m, 1), ld, room(1), room(0), 1, room(0), 1, room(3+m), 3+m)
	add("Dgetrf", m, n, general(m, n), ld, make([]int, n))
	add("Dgetrs", blas.Trans, n, m, definite, ld, make([]int, n), general(n, m), ld)
	add("Dgeqrf", m, n, general(m, n), ld, room(n), room(n), n)
	add("Dgelqf", n, m, general(n, m), ld, room(n), room(n), n)
	add("Dorgqr", m, n, n-1, general(m, n), ld, room(n-1), room(n), n)
	add("Dorglq", n, m, n-1, general(n, m), ld, room(n-1), room(n), n)
	return calls
}

// outcome makes the call on copies of its slices. It returns the panic, or the answer to a workspace query.
func (c driverCall) outcome(impl lapack.Float64) (text string) {
	defer func() {
		if p := recover(); p != nil {
			text = fmt.Sprint("panic: ", p)
		}
	}()
	var args []reflect.Value
	for _, arg := range c.args {
		if s, ok := arg.([]float64); ok {
			arg = slices.Clip(slices.Clone(s))
		}
		args = append(args, reflect.ValueOf(arg))
	}
	reflect.ValueOf(impl).MethodByName(c.name).Call(args)
	if last := len(args) - 1; c.args[last] == any(query) && args[last-1].Kind() == reflect.Slice {
		return fmt.Sprint(args[:last-1], args[last-1])
	}
	return ""
}

// spoiled returns values near an argument, of which most are invalid.
func spoiled(arg any) []any {
	switch v := arg.(type) {
	case int:
		return []any{-2, query, 0, v - 1, v + 1, v - 4}
	case float64:
		return []any{-1.0, 0.0, math.NaN()}
	case []float64:
		return []any{v[:max(len(v)-1, 0)], v[:0], append(slices.Clip(v), 0)}
	case []int:
		return []any{v[: len(v)-1 : len(v)-1], make([]int, len(v)+1)}
	}
	flag := func(b byte) any { return reflect.ValueOf(b).Convert(reflect.TypeOf(arg)).Interface() }
	return []any{flag('?'), flag(byte(lapack.SVDOverwrite)), flag(byte(blas.All))}
}

func TestLAPACKPanicsAndQueriesAreGonums(t *testing.T) {
	takeAllOrders(t)
	for _, valid := range driverCalls() {
		if got := valid.outcome(LAPACK{}); got != "" {
			t.Fatalf("%s: %s", valid.name, got)
		}
		for i, arg := range valid.args {
			for _, bad := range spoiled(arg) {
				c := driverCall{valid.name, slices.Clone(valid.args)}
				c.args[i] = bad
				if got, want := c.outcome(LAPACK{}), c.outcome(plainLAPACK{}); got != want {
					t.Errorf("%s with argument %d = %v: %q, want %q", c.name, i, bad, got, want)
				}
			}
		}
	}
}

func TestLAPACKReturnsOnNaN(t *testing.T) {
	test := func(t *testing.T) {
		var l LAPACK
		rng := rand.New(rand.NewPCG(1, 1))
		for _, n := range []int{1, 2, 9, 75} {
			for _, bad := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
				spoilt := func() []float64 {
					a, i := oracle.Normal[float64](1, n*n), rng.IntN(n)
					for d := range n {
						a[d*n+d] += 100
					}
					a[i*n+i+rng.IntN(n-i)] = bad
					return a
				}
				values, work, u, ints := make([]float64, n), make([]float64, 5*n), make([]float64, n*n), make([]int, n)
				refused := func(name string, ok bool) {
					if ok || slices.ContainsFunc(values, func(v float64) bool { return !math.IsNaN(v) }) {
						t.Errorf("%s of order %d with a %v returned %v and %v", name, n, bad, ok, values)
					}
					clear(values)
				}
				refused("Dsyev", l.Dsyev(lapack.EVCompute, blas.Upper, n, spoilt(), n, values, work, len(work)))
				refused("Dsyev", l.Dsyev(lapack.EVNone, blas.Upper, n, spoilt(), n, values, work, len(work)))
				refused("Dgesvd", l.Dgesvd(lapack.SVDAll, lapack.SVDNone, n, n, spoilt(), n, values, u, n, nil, 1, work, len(work)))
				refused("Dgesvd", l.Dgesvd(lapack.SVDNone, lapack.SVDNone, n, n, spoilt(), n, values, nil, 1, nil, 1, work, len(work)))
				if math.IsNaN(bad) && l.Dpotrf(blas.Upper, n, spoilt(), n) {
					t.Errorf("Dpotrf of order %d accepts a NaN", n)
				}
				lu, qr := spoilt(), spoilt()
				l.Dgetrf(n, n, lu, n, ints)
				l.Dgeqrf(n, n, qr, n, values, work, len(work))
				for name, factors := range map[string][]float64{"Dgetrf": lu, "Dgeqrf": qr} {
					if norm := l.Dlange(lapack.MaxRowSum, n, n, factors, n, nil); norm <= math.MaxFloat64 {
						t.Errorf("%s of order %d hides a %v", name, n, bad)
					}
				}
			}
		}
	}
	backends.Each(t, test)
	takeAllOrders(t)
	backends.Each(t, test)
}

func TestLAPACKBitsIgnoreWorkers(t *testing.T) {
	takeAllOrders(t)
	test := func(t *testing.T, m, n int) {
		var l LAPACK
		results := func() (all []float64) {
			room := func(n int) []float64 { return make([]float64, n) }
			general := func() []float64 { return oracle.Normal[float64](2, m*n) }
			eigen, cholesky, lu, qr, work := general(), general(), general(), general(), room(5*m)
			values, singular, u, vt, tau, ints := room(n), room(n), room(m*n), room(n*n), room(n), make([]int, n)
			for i := range n {
				cholesky[i*n+i] += float64(n)
			}
			if !l.Dsyev(lapack.EVCompute, blas.Upper, n, eigen, n, values, work, len(work)) ||
				!l.Dgesvd(lapack.SVDStore, lapack.SVDStore, m, n, general(), n, singular, u, n, vt, n, work, len(work)) ||
				!l.Dpotrf(blas.Upper, n, cholesky, n) || !l.Dgetrf(m, n, lu, n, ints) {
				t.Fatal("a driver failed")
			}
			solved := general()
			l.Dgetrs(blas.NoTrans, n, m, lu, n, dense.Run(dense.Upto(n)).Spell(ints), solved, m)
			l.Dgeqrf(m, n, qr, n, tau, work, len(work))
			l.Dorgqr(m, n, n, qr, n, tau, work, len(work))
			conditions := []float64{l.Dpocon(blas.Upper, n, cholesky, n, 1, work, ints), l.Dgecon(lapack.MaxRowSum, n, lu, n, 1, work, ints)}
			return slices.Concat(eigen, values, singular, u, vt, cholesky, lu, solved, qr, conditions)
		}
		var want []float64
		backends.WithWorkers(1, func() { want = results() })
		for _, workers := range []int{2, 7} {
			backends.WithWorkers(workers, func() {
				if !slices.Equal(results(), want) {
					t.Errorf("%d×%d: %d workers give other bits than one", m, n, workers)
				}
			})
		}
	}
	defer restoreGonum()
	Use()
	if !testing.Short() {
		test(t, 700, 400)
	}
	useSmallBlocks(t)
	backends.Each(t, func(t *testing.T) { test(t, 50, 43) })
}

// Package lapack64 does not say what it holds, but only our driver answers a NaN in this way.
func TestUseInstallsLAPACK(t *testing.T) {
	defer restoreGonum()
	Use()
	if new(mat.EigenSym).Factorize(mat.NewSymDense(1, []float64{math.NaN()}), false) {
		t.Error("lapack64 still holds gonum's implementation")
	}
}
