package gonumx

import (
	"fmt"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"unsafe"

	"gonum.org/v1/gonum/blas/gonum"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/internal/cpu"
	"github.com/simdkern/simdkern/internal/linalg"
	"github.com/simdkern/simdkern/internal/oracle"
)

// eachThreshold views the thresholds as a list.
func eachThreshold() []int {
	return unsafe.Slice((*int)(unsafe.Pointer(&least)), unsafe.Sizeof(least)/unsafe.Sizeof(0))
}

// takeAll makes the overrides take calls of any size until the test ends.
func takeAll(t *testing.T) {
	saved := least
	t.Cleanup(func() { least = saved })
	for i := range eachThreshold() {
		eachThreshold()[i] = 1
	}
}

// A method is one routine for one type of number.
type method struct {
	routine
	numberType
	name string
	rng  *rand.Rand
}

// eachMethod runs a subtest for every method that takes a slice.
func eachMethod(t *testing.T, test func(*testing.T, method)) {
	for _, r := range routines {
		for i, name := range r.names() {
			if name != "-" {
				rng := rand.New(rand.NewPCG(1, uint64(crc32.ChecksumIEEE([]byte(name)))))
				t.Run(name, func(t *testing.T) { test(t, method{r, numberType(numberTypes[i]), name, rng}) })
			}
		}
	}
}

func (f method) of(implementation any) reflect.Value {
	return reflect.ValueOf(implementation).MethodByName(f.name)
}

func (f method) call(m, n, k int) *call {
	c := &call{numberType: f.numberType, rng: f.rng, m: m, n: n, k: k}
	// A NaN shows a stray read, and a number shows a stray write that a NaN would absorb.
	c.filler = oneOf(c, unset, 7)
	f.draw(c)
	return c
}

// fast returns the function that does a method's large calls, if it has one.
func (f method) fast() reflect.Value {
	switch f.numberType {
	case 'D':
		return reflect.ValueOf(fastFunctions[float64]()[f.names()[0]])
	case 'S':
		return reflect.ValueOf(fastFunctions[float32]()[f.names()[0]])
	}
	return reflect.Value{}
}

func fastFunctions[T asm.Float]() map[string]any {
	return map[string]any{
		"Ddot": dot[T], "Dnrm2": nrm2[T], "Idamax": iamax[T], "Daxpy": axpy[T], "Dscal": scal[T], "Dswap": swap[T],
		"Dgemv": gemv[T], "Dsymv": symv[T], "Dtrsv": trsv[T], "Dger": ger[T], "Dsyr": syr[T], "Dsyr2": syr2[T],
		"Dgemm": multiply[T], "Dsymm": symm[T], "Dsyrk": syrk[T], "Dsyr2k": syr2k[T],
		"Dtrmm": bind(sweepMatrix[T], sweep[T](linalg.Trmm[T])), "Dtrsm": bind(sweepMatrix[T], sweep[T](linalg.Trsm[T])),
	}
}

// bind fixes the first argument of a function that has one result.
func bind(function, first any) any {
	f := reflect.ValueOf(function)
	var rest []reflect.Type
	for i := 1; i < f.Type().NumIn(); i++ {
		rest = append(rest, f.Type().In(i))
	}
	return reflect.MakeFunc(reflect.FuncOf(rest, []reflect.Type{f.Type().Out(0)}, false), func(args []reflect.Value) []reflect.Value {
		return f.Call(append([]reflect.Value{reflect.ValueOf(first)}, args...))
	}).Interface()
}

// smallCalls goes through every length of a vector up to a few hundred, and every shape of a matrix up to 9×9.
func (f method) smallCalls() (calls []*call) {
	count := 400
	if testing.Short() {
		count = 100
	}
	for i := range count {
		if f.level == 1 {
			calls = append(calls, f.call(0, i, 0), f.call(0, i%4, 0))
		} else {
			calls = append(calls, f.call(i/10%10, i%10, f.rng.IntN(10)))
		}
	}
	return calls
}

// largeCalls takes its sizes from either side of each threshold, and from beyond the blocks that the library cuts.
func (f method) largeCalls() (calls []*call) {
	sizes, count, largest := []int{1, 2, 3, 5, 7, 13, 31, 33, 49, 65, 130, 257, 530, 4200, 40000}, 8, 70
	for _, threshold := range eachThreshold() {
		sizes = append(sizes, threshold-1, threshold)
	}
	switch {
	case testing.Short() && f.fast().IsValid():
		count = 30
	case testing.Short():
		count = 2
	case f.fast().IsValid():
		count, largest = 80, 260
	}
	for len(calls) < count {
		m, n, k := sizes[f.rng.IntN(len(sizes))], sizes[f.rng.IntN(len(sizes))], sizes[f.rng.IntN(len(sizes))]
		if f.level > 1 && len(calls)%40 == 39 { // A few calls have one long side.
			if longest := max(m, n, k); longest > largest && longest < 1000 && m+n+k < longest+32 {
				calls = append(calls, f.call(m, n, k))
			}
		} else if f.level == 1 && n <= largest*largest || max(m, n, k) <= largest && (f.level == 2 || m+n+k <= largest) {
			calls = append(calls, f.call(m, n, k))
		}
	}
	return calls
}

func TestAgainstReference(t *testing.T) {
	s := newStage(t)
	eachMethod(t, func(t *testing.T, f method) {
		calls := append(f.smallCalls(), f.largeCalls()...)
		check := func(t *testing.T) {
			for _, c := range calls {
				if err := c.judge(s.invoke(f.of(BLAS{}), c)); err != nil {
					t.Fatalf("%s%v: %v", f.name, c, err)
				}
			}
		}
		backends.Each(t, func(t *testing.T) {
			if check(t); f.fast().IsValid() && cpu.Active != cpu.PureGo {
				takeAll(t)
				t.Run("without thresholds", check)
			}
		})
	})
}

func TestEveryMethodHasAReference(t *testing.T) {
	known := []string{"Drotg", "Srotg", "Drotmg", "Srotmg"} // These take no slices, and have tests of their own.
	for _, r := range routines {
		known = append(known, r.names()...)
	}
	for methods, i := reflect.TypeFor[BLAS](), 0; i < methods.NumMethod(); i++ {
		if name := methods.Method(i).Name; !slices.Contains(known, name) {
			t.Errorf("%s has no reference", name)
		}
	}
}

// TestTheWorkIsNotGonums finds calls that the fast function takes with an alpha other than zero,
// and wants the same bits from the method.
func TestTheWorkIsNotGonums(t *testing.T) {
	s := newStage(t)
	takeAll(t)
	eachMethod(t, func(t *testing.T, f method) {
		if !f.fast().IsValid() || cpu.Active == cpu.PureGo {
			return
		}
		taken := 0
		for range 100 {
			c := f.call(21, 37, 18)
			want := s.invoke(f.fast(), c)
			if last := len(want.results) - 1; want.results[last] == 1 && !c.unread {
				taken++
				if got := s.invoke(f.of(BLAS{}), c); !got.equals(want.slices, want.results[:last]) {
					t.Fatalf("%s%v did not take the fast path", f.name, c)
				}
			}
		}
		if taken < 5 {
			t.Errorf("the fast function took %d calls of 100", taken)
		}
	})
}

// TestOddArguments spoils each argument in turn. If gonum refuses the call, so
// must BLAS, in the same words and before it writes anything. If not, BLAS must not panic.
func TestOddArguments(t *testing.T) {
	s, rounds := newStage(t), 20
	if testing.Short() {
		rounds = 4
	}
	test := func(t *testing.T, f method) {
		for round := range rounds {
			c := f.call(3+round%2*8, 5, 4)
			var untouched [][]complex128
			for i, valid := range c.args {
				for _, c.args[i] = range spoilt(valid) {
					untouched = untouched[:0]
					for _, b := range c.buffers() {
						untouched = append(untouched, b.before)
					}
					var want any
					if refusal, ok := s.invoke(f.of(gonum.Implementation{}), c).panicked.(string); ok {
						want = refusal
					}
					if got := s.invoke(f.of(BLAS{}), c); got.panicked != want || got.strayed || want != nil && !got.equals(untouched, nil) {
						t.Fatalf("%s%v: panic %v, want %v and no stray write", f.name, c, got.panicked, want)
					}
				}
				c.args[i] = valid
			}
		}
	}
	eachMethod(t, func(t *testing.T, f method) {
		if test(t, f); f.fast().IsValid() {
			takeAll(t)
			test(t, f)
		}
	})
}

// spoilt returns neighbours of a valid argument, most of them invalid.
func spoilt(valid any) []any {
	switch v := valid.(type) {
	case int:
		return []any{0, v - 1, v + 1, -v}
	case *buffer:
		var shorter []any
		for _, n := range []int{0, len(v.before) - 1} {
			shorter = append(shorter, &buffer{before: v.before[:max(n, 0)], atEnd: true})
		}
		return shorter
	}
	return []any{reflect.Zero(reflect.TypeOf(valid)).Interface()}
}

func TestExtremes(t *testing.T) {
	var b BLAS
	backends.Both(t,
		func(t *testing.T) { testExtremes(t, b.Dnrm2, b.Idamax, math.MaxFloat64/256, 0x1p-1030) },
		func(t *testing.T) { testExtremes(t, b.Snrm2, b.Isamax, math.MaxFloat32/256, 0x1p-130) })
}

func testExtremes[T asm.Float](t *testing.T, norm func(int, []T, int) T, largest func(int, []T, int) int, huge, tiny float64) {
	values, rng := []float64{0, 1, -1, huge, -huge, tiny, math.NaN(), math.Inf(1), math.Inf(-1)}, rand.New(rand.NewPCG(5, 6))
	for round := range 300 {
		n := []int{3, 100, 100, 300, 300, 4200}[round%6]
		x := slices.Repeat([]T{T(values[rng.IntN(6)])}, n)
		for range rng.IntN(4) {
			x[rng.IntN(n)*min(1, rng.IntN(8))] = T(values[rng.IntN(len(values))])
		}
		var wide []complex128
		for _, v := range x {
			wide = append(wide, complex(float64(v), 0))
		}
		got, want, text := norm(n, x, 1), euclideanNorm(wide), fmt.Sprint(slices.Compact(slices.Clone(x)))
		if slices.ContainsFunc(wide, func(v complex128) bool { return same(v, unset) }) {
			want = math.NaN()
		}
		if oracle.RelErr(float64(got), want) >= 1e-4 {
			t.Fatalf("the norm of %s is %v, want %v", text, got, want)
		}
		if got, want := largest(n, x, 1), int(firstLargest(wide)); got != want {
			t.Fatalf("the largest of %s is at %d, want %d", text, got, want)
		}
	}
}
