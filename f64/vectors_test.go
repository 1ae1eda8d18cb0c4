package f64_test

import (
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/simdkern/simdkern/f64"
	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/internal/guard"
	"github.com/simdkern/simdkern/internal/oracle"
)

// These tests serve both precisions, so they reach the oracles' type through this name.
type wide = oracle.Wide

var (
	eps = oracle.Eps[float64]()
	inf = float64(math.Inf(1))
	nan = float64(math.NaN())
)

func near(t *testing.T, name string, n int, got float64, want, bound wide) {
	t.Helper()
	if oracle.RelErr(wide(got), want) != 0 && !(math.Abs(wide(got)-want) <= bound) {
		t.Fatalf("%s at length %d is %v, want %v", name, n, got, want)
	}
}

// eachPair calls body with normal vectors of many lengths, against guard pages.
func eachPair(t *testing.T, body func(t *testing.T, x, y []float64)) {
	lengths := []int{4096, 4097}
	for n := range 131 {
		if n < 20 || n%16 == 3 || !testing.Short() {
			lengths = append(lengths, n)
		}
	}
	if !testing.Short() {
		lengths = append(lengths, 255, 500, 33_333)
	}
	first, second := guard.New(t, 1<<19), guard.New(t, 1<<19)
	values := oracle.Normal[float64](1, 2*slices.Max(lengths))
	backends.Each(t, func(t *testing.T) {
		for _, n := range lengths {
			x, y := guard.Tail[float64](first, n), guard.Tail[float64](second, n)
			copy(x, values)
			copy(y, values[n:])
			body(t, x, y)
		}
	})
}

func TestMeasures(t *testing.T) {
	eachPair(t, func(t *testing.T, x, y []float64) {
		n := len(x)
		bound := wide(min(n, 64)+2) * eps
		xy, xx, yy, dd := oracle.Dot(x, y), oracle.Dot(x, x), oracle.Dot(y, y), oracle.SqDist(x, y)
		near(t, "Dot", n, f64.Dot(x, y), xy, bound*oracle.AbsDot(x, y))
		near(t, "SqDist", n, f64.SqDist(x, y), dd, bound*dd)
		near(t, "Dist", n, f64.Dist(x, y), math.Sqrt(dd), bound*math.Sqrt(dd))
		near(t, "Norm", n, f64.Norm(x), math.Sqrt(xx), bound*math.Sqrt(xx))
		near(t, "Sum", n, f64.Sum(x), oracle.Sum(x), bound*math.Sqrt(wide(n)*xx))
		if n > 0 {
			near(t, "Cosine", n, f64.Cosine(x, y), xy/math.Sqrt(xx*yy), 2*bound)
			near(t, "Cosine, swapped", n, f64.Cosine(y, x), wide(f64.Cosine(x, y)), 0)
			near(t, "Cosine with itself", n, f64.Cosine(x, x), 1, 0)
		}
	})
}

func TestExtremes(t *testing.T) {
	eachPair(t, func(t *testing.T, x, _ []float64) {
		n := len(x)
		least, most := slices.Min(append([]float64{inf}, x...)), slices.Max(append([]float64{-inf}, x...))
		near(t, "Min", n, f64.Min(x), wide(least), 0)
		near(t, "Max", n, f64.Max(x), wide(most), 0)
		if i, j := f64.ArgMin(x), f64.ArgMax(x); i != slices.Index(x, least) || j != slices.Index(x, most) {
			t.Fatalf("ArgMin and ArgMax at length %d are %d and %d", n, i, j)
		}
		if n > 0 {
			x[n-1], x[n*2/3] = nan, nan
			near(t, "Min with a NaN", n, f64.Min(x), math.NaN(), 0)
			near(t, "Max with a NaN", n, f64.Max(x), math.NaN(), 0)
			near(t, "LogSumExp with a NaN", n, f64.LogSumExp(x), math.NaN(), 0)
			if i, j := f64.ArgMin(x), f64.ArgMax(x); i != n*2/3 || j != i {
				t.Fatalf("the first NaN at length %d is found at %d and %d", n, i, j)
			}
		}
	})
}

func TestExtremesTellZerosApart(t *testing.T) {
	minus := float64(math.Copysign(0, -1))
	backends.Each(t, func(t *testing.T) {
		for _, x := range [][]float64{{0, minus}, {minus, 0}, append(make([]float64, 40), minus)} {
			if least, most := f64.Min(x), f64.Max(x); !math.Signbit(wide(least)) || math.Signbit(wide(most)) || f64.ArgMin(x) != 0 || f64.ArgMax(x) != 0 {
				t.Errorf("the extremes of %v are %v at %d and %v at %d", x, least, f64.ArgMin(x), most, f64.ArgMax(x))
			}
		}
	})
}

func TestUpdates(t *testing.T) {
	eachPair(t, func(t *testing.T, x, y []float64) {
		n, oldX, oldY := len(x), slices.Clone(x), slices.Clone(y)
		f64.Axpy(-2, x, y)
		f64.Axpy(1, x, x)
		f64.Scale(0.3, x)
		for i := range x {
			near(t, "Axpy", n, y[i], wide(oldY[i]-2*oldX[i]), 0)
			near(t, "Scale", n, x[i], wide(2*oldX[i]*0.3), 0)
		}
	})
}

func TestSoftmax(t *testing.T) {
	eachPair(t, func(t *testing.T, x, y []float64) {
		terms := make([]wide, len(x))
		for i, v := range x {
			terms[i] = math.Exp(wide(v))
		}
		n, sum := len(x), oracle.Sum(terms)
		near(t, "LogSumExp", n, f64.LogSumExp(x), math.Log(sum), 16*eps)
		f64.Softmax(y, x)
		f64.Softmax(x, x)
		for i, term := range terms {
			near(t, "Softmax", n, y[i], term/sum, 16*eps*term/sum)
			near(t, "Softmax in place", n, x[i], wide(y[i]), 0)
		}
	})
}

func TestElementaryFunctions(t *testing.T) {
	arguments := []float64{0, -0.5, 1e-10, 1, 2.5, -95, 80, 1e-40, inf, -inf, nan}
	for _, f := range []struct {
		name string
		call func(dst, x []float64)
		want func(wide) *big.Float
		ulps wide
	}{
		{"Sqrt", f64.Sqrt, oracle.Sqrt, 0.5}, {"Exp", f64.Exp, oracle.Exp, 2},
		{"Log", f64.Log, oracle.Log, 2}, {"Tanh", f64.Tanh, oracle.Tanh, 3},
	} {
		backends.Each(t, func(t *testing.T) {
			long := slices.Repeat(arguments, 400)
			f.call(long, long)
			for i, x := range arguments {
				got := []float64{0}
				if f.call(got, arguments[i:i+1]); oracle.ULPs(got[0], f.want(wide(x))) > f.ulps {
					t.Errorf("%s(%v) = %v", f.name, x, got[0])
				}
				for j := i; j < len(long); j += len(arguments) {
					near(t, f.name, len(long), long[j], wide(got[0]), 0)
				}
			}
		})
	}
	zero := []float64{0}
	f64.Scale(-1, zero)
	if f64.Tanh(zero, zero); !math.Signbit(wide(zero[0])) {
		t.Error("Scale or Tanh loses the sign of a zero")
	}
}

func TestNothingOverflowsOrUnderflowsOnTheWay(t *testing.T) {
	backends.Each(t, func(t *testing.T) {
		for exponent := -1074; exponent < 1024; exponent++ {
			u := float64(math.Ldexp(1, exponent))
			if u == 0 || 8*u == inf {
				continue
			}
			x, origin := []float64{3 * u, 0, 4 * u}, make([]float64, 3)
			near(t, "Norm", 3, f64.Norm(x), 5*wide(u), 0)
			near(t, "Dist", 3, f64.Dist([]float64{3 * u, 1e30, 0}, []float64{0, 1e30, 4 * u}), 5*wide(u), 0)
			near(t, "Cosine", 3, f64.Cosine(x, []float64{u, 0, 0}), 0.6, eps)
			near(t, "Cosine", 3, f64.Cosine([]float64{0, 0, -1}, x), -0.8, eps)
			near(t, "Cosine with zero", 3, f64.Cosine(x, origin), 0, 0)
			if exponent%60 == 0 && 1024*u != inf {
				near(t, "Norm", 10_000, f64.Norm(slices.Repeat([]float64{u}, 10_000)), 100*wide(u), 0)
			}
		}
		near(t, "Norm", 2, f64.Norm([]float64{-inf, 1}), math.Inf(1), 0)
		near(t, "Norm", 2, f64.Norm([]float64{inf, nan}), math.NaN(), 0)
		near(t, "Cosine", 1, f64.Cosine([]float64{0}, []float64{nan}), math.NaN(), 0)
		near(t, "Cosine", 0, f64.Cosine(nil, nil), 0, 0)
	})
}

func TestLongSumsDoNotStall(t *testing.T) {
	if testing.Short() || eps < 1e-10 {
		t.Skip("only single precision stalls at a length that a test can hold")
	}
	const n, term = 1 << 26, 0.1
	x, square := slices.Repeat([]float64{term}, n), wide(float64(term))*wide(float64(term))
	backends.Each(t, func(t *testing.T) {
		near(t, "Sum", n, f64.Sum(x), n*term, 1e-5*n*term)
		near(t, "Dot", n, f64.Dot(x, x), n*square, 1e-5*n*square)
	})
}

func TestShortCallsDoNotAllocate(t *testing.T) {
	backends.NoAllocs(t, "a call on arrays of the stack", func() {
		var a, b [5000]float64
		for _, n := range []int{3, len(a)} {
			x, y := a[:n], b[:n]
			x[0] = f64.Dot(x, y) + f64.SqDist(x, y) + f64.Dist(x, y) + f64.Norm(x) + f64.Cosine(x, y)
			x[1] = f64.Sum(x) + f64.Min(x) + f64.LogSumExp(x) + float64(f64.ArgMax(x))
			f64.Axpy(2, x, y)
			f64.Scale(2, x)
			f64.Exp(y, x)
			f64.Softmax(y, x)
		}
	})
}

// refuses checks that each call panics with an error that starts with its key, and leaves data alone.
func refuses(t *testing.T, data []float64, calls map[string]func()) {
	before := slices.Clone(data)
	for want, call := range calls {
		func() {
			defer func() {
				if err, _ := recover().(error); err == nil || !strings.HasPrefix(err.Error(), want) || !slices.Equal(data, before) {
					t.Errorf("got %v, want %q and nothing written", err, want)
				}
			}()
			call()
		}()
	}
}

func TestBadVectors(t *testing.T) {
	v := oracle.Normal[float64](4, 10)
	refuses(t, v, map[string]func(){
		"f64.Dot: y has length 3, want 2":    func() { f64.Dot(v[:2], v[:3]) },
		"f64.SqDist: y has length 1, want 2": func() { f64.SqDist(v[:2], v[:1]) },
		"f64.Dist: y has length 0, want 2":   func() { f64.Dist(v[:2], nil) },
		"f64.Cosine: y has length 2, want 0": func() { f64.Cosine(nil, v[:2]) },
		"f64.Axpy: y has length 5, want 2":   func() { f64.Axpy(1, v[:2], v[5:]) },
		"f64.Axpy: y overlaps x":             func() { f64.Axpy(1, v[:3], v[2:5]) },
		"f64.Exp: dst has length 0, want 10": func() { f64.Exp(nil, v) },
		"f64.Log: dst overlaps x":            func() { f64.Log(v[:3], v[2:5]) },
		"f64.Softmax: dst overlaps x":        func() { f64.Softmax(v[1:], v[:9]) },
	})
}
