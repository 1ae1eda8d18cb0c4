package matern

import (
	_ "embed"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/simdkern/simdkern/internal/oracle"
)

//go:embed testdata/reference.txt
var reference string

func horner[T Float](coeffs []T, x T) (y T) {
	for _, c := range slices.Backward(coeffs) {
		y = y*x + c
	}
	return y
}

// lookUp evaluates g as a vector routine would, in T.
func lookUp[T Float](table *Table[T], u T) float64 {
	if u < table.Low {
		return log(-math.Expm1(float64(table.LogCusp + table.Nu*T(log(float64(u))))))
	}
	fraction, exponent := math.Frexp(min(float64(u), math.Nextafter(float64(table.High), 0)))
	i, position := math.Modf((2*fraction - 1) * intervals)
	terms := formatOf[T]().terms
	at := ((exponent-1-math.Ilogb(float64(table.Low)))*intervals + int(i)) * terms
	return float64(horner(table.Coeffs[at:at+terms], T(position/intervals-halfWidth)))
}

// checkTable holds a table to its documented bound at u. An error in g is a relative error in f.
func checkTable[T Float](t *testing.T, nu, u, want float64) {
	t.Helper()
	bound, smallestNormal := 1e-12, 0x1p-1022
	if formatOf[T]().terms == Terms32 {
		bound, smallestNormal = 1e-5, 0x1p-126
		if math.Exp(want) < 1e-10 {
			bound = 3e-5
		}
	}
	got := lookUp(TableOf[T](For(nu)), T(u))
	if floor := math.Log(smallestNormal); got > 0 || !(math.Abs(max(got, floor)-max(want, floor)) <= bound) {
		t.Errorf("%T table, ν = %v, u = %v: g = %v, want %v", T(0), nu, u, got, want)
	}
}

func check(t *testing.T, nu, u, want float64) {
	t.Helper()
	if got := Log(nu, u); got > 0 || !(math.Abs(got-want) <= 1e-15*max(1, -want)) {
		t.Errorf("Log(%v, %v) = %v, want %v", nu, u, got, want)
	}
	checkTable[float64](t, nu, u, want)
	checkTable[float32](t, nu, u, want)
}

func TestAgainstMpmath(t *testing.T) {
	for line := range strings.Lines(reference) {
		var nu, u, want float64
		if _, err := fmt.Sscan(line, &nu, &u, &want); err != nil {
			t.Fatal(err)
		}
		check(t, nu, u, want)
	}
}

func TestHalfIntegers(t *testing.T) {
	if got, _ := HalfInteger[float64](2.5); !slices.Equal(got, []float64{1, 1, 1.0 / 3}) {
		t.Errorf("HalfInteger(2.5) = %v", got)
	}
	for _, nu := range []float64{-0.5, 0.4999, 2, 11.5, math.NaN()} {
		if _, ok := HalfInteger[float64](nu); ok {
			t.Errorf("HalfInteger accepts %v", nu)
		}
	}
	for nu := 0.5; nu < 11; nu++ {
		coeffs, _ := HalfInteger[float64](nu)
		for u := float32(1e-20); u < 1e7; u *= 1.7 {
			z := math.Sqrt(2 * nu * float64(u))
			check(t, nu, float64(u), math.Log1p(z*horner(coeffs[1:], z))-z)
		}
	}
}

func TestTablesFollowLog(t *testing.T) {
	t.Run("float64", testTablesFollowLog[float64])
	t.Run("float32", testTablesFollowLog[float32])
}

func testTablesFollowLog[T Float](t *testing.T) {
	random, tables := rand.New(rand.NewPCG(1, 2)), 100
	if testing.Short() {
		tables = 3
	}
	for range tables {
		nu := math.Exp(4 * random.NormFloat64())
		table, s := TableOf[T](For(nu)), newShape(nu)
		if f := T(math.Exp(lookUp(table, table.High))); f != 0 {
			t.Errorf("ν = %v: f = %v at High", nu, f)
		}
		// Steps shrink towards High, where g and its errors are largest.
		for depth := 1e-3; depth < 100; depth *= 1 + random.Float64()/50 {
			u := float64(table.High * T(math.Exp2(-depth)))
			checkTable[T](t, nu, u, s.log(u))
		}
		u := float64(table.Low) * 0.999
		cusp := 1 - math.Exp(float64(table.LogCusp))*math.Pow(u, float64(table.Nu))
		if want := math.Exp(s.log(u)); !(math.Abs(cusp-want) <= 8*oracle.Eps[T]()) {
			t.Errorf("ν = %v: f = %v below Low, want %v", nu, cusp, want)
		}
	}
}

func TestExtremes(t *testing.T) {
	extremes := []float64{math.SmallestNonzeroFloat64, 1e-300, 1e-40, 1, 1e300, math.MaxFloat64}
	for _, nu := range extremes {
		if Log(nu, 0) != 0 || !math.IsInf(Log(nu, math.Inf(1)), -1) || !math.IsNaN(Log(nu, math.NaN())) {
			t.Errorf("ν = %v: wrong at 0, +Inf or NaN", nu)
		}
		for _, u := range extremes {
			if g := Log(nu, u); !(g <= 0) || math.IsInf(g, 0) {
				t.Errorf("Log(%v, %v) = %v", nu, u, g)
			}
			checkTable[float64](t, nu, u, Log(nu, u))
		}
		checkTable[float32](t, nu, 1, Log(nu, 1))
	}
}

func TestCache(t *testing.T) {
	var tables [4]*Table[float32]
	var group sync.WaitGroup
	for i := range tables {
		group.Go(func() { tables[i] = TableOf[float32](For(3.21)) })
	}
	group.Wait()
	for i := range 2 * cacheSize {
		if TableOf[float32](For(3.21)) != tables[i%len(tables)] {
			t.Fatal("a table in use was built again")
		}
		TableOf[float32](For(float64(100 + i)))
	}
	if len(cache.entries) != cacheSize {
		t.Errorf("the cache holds %d entries, want %d", len(cache.entries), cacheSize)
	}
	if allocs := testing.AllocsPerRun(10, func() { TableOf[float64](For(3.21)) }); allocs != 0 {
		t.Errorf("a cached table costs %v allocations", allocs)
	}
}

func BenchmarkBuild(b *testing.B) {
	for _, nu := range []float64{1e-3, 0.3, 0.6, 1, 7.2, 1e6} {
		b.Run(fmt.Sprint(nu), func(b *testing.B) {
			for b.Loop() {
				build[float64](nu)
			}
		})
	}
}
