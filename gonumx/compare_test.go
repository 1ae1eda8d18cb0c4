package gonumx

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/internal/cpu"
	"github.com/simdkern/simdkern/internal/linalg"
	"github.com/simdkern/simdkern/internal/oracle"
)

// takeAll makes the overrides take calls of any size until the test ends.
func takeAll(t *testing.T) {
	saved := least
	t.Cleanup(func() { least = saved })
	least = thresholds{1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1}
}

// A call collects random valid arguments for a routine.
type call[T asm.Float] struct {
	rng     *rand.Rand
	m, n, k int
	args    []any
}

func (c *call[T]) add(args ...any) { c.args = append(c.args, args...) }

func pick[T asm.Float, E any](c *call[T], choices ...E) E {
	choice := choices[c.rng.IntN(len(choices))]
	c.add(choice)
	return choice
}

func (c *call[T]) uplo()  { pick(c, blas.Upper, blas.Lower) }
func (c *call[T]) diag()  { pick(c, blas.Unit, blas.NonUnit) }
func (c *call[T]) alpha() { pick[T, T](c, 1, -0.7) }
func (c *call[T]) beta()  { pick[T, T](c, 0, 1, 0.3) }

// trans returns the shape in which a rows×cols operand is stored.
func (c *call[T]) trans(rows, cols int) (int, int) {
	if pick(c, blas.NoTrans, blas.NoTrans, blas.Trans, blas.ConjTrans) == blas.NoTrans {
		return rows, cols
	}
	return cols, rows
}

// side returns the order of the square matrix.
func (c *call[T]) side() int {
	if pick(c, blas.Left, blas.Right) == blas.Left {
		return c.m
	}
	return c.n
}

func (c *call[T]) matrix(rows, cols int) asm.Strided[T] { return c.padded(rows, cols, 3*c.rng.IntN(2)) }
func (c *call[T]) vector(n int)                         { c.matrix(n, 1) }
func (c *call[T]) run()                                 { c.padded(c.n*c.k, 1, 0) }

func (c *call[T]) padded(rows, cols, gap int) asm.Strided[T] {
	a := matrix(oracle.Normal[T](c.rng.Uint64(), (rows-1)*(cols+gap)+cols), cols+gap)
	c.add(a.Data, a.Stride)
	return a
}

// triangle is well conditioned, whether or not its diagonal is read.
func (c *call[T]) triangle(n int) {
	a := c.matrix(n, n)
	for i := range a.Data {
		a.Data[i] /= T(n)
	}
	for i := range n {
		*a.At(i, i) = 1.5 + T(i%3)
	}
}

// A routine is a method, the function that should do its work, and how to call it.
type routine[T asm.Float] struct {
	name  string
	fast  any
	apply sweep[T] // fast's first argument, if it has one
	draw  func(c *call[T])
}

func routines[T asm.Float]() []routine[T] {
	onVector := func(c *call[T]) {
		c.uplo()
		c.trans(0, 0)
		c.diag()
		c.add(c.n)
		c.triangle(c.n)
		c.vector(c.n)
	}
	onMatrix := func(c *call[T]) {
		order := c.side()
		c.uplo()
		c.trans(0, 0)
		c.diag()
		c.add(c.m, c.n)
		c.alpha()
		c.triangle(order)
		c.matrix(c.m, c.n)
	}
	update := func(operands int) func(c *call[T]) {
		return func(c *call[T]) {
			c.uplo()
			rows, cols := c.trans(c.n, c.k)
			c.add(c.n, c.k)
			c.alpha()
			for range operands {
				c.matrix(rows, cols)
			}
			c.beta()
			c.matrix(c.n, c.n)
		}
	}
	return []routine[T]{
		{"dot", dot[T], nil, func(c *call[T]) { c.add(c.n * c.k); c.vector(c.n * c.k); c.vector(c.n * c.k) }},
		{"nrm2", nrm2[T], nil, func(c *call[T]) { c.add(c.n * c.k); c.run() }},
		{"amax", iamax[T], nil, func(c *call[T]) { c.add(c.n * c.k); c.run() }},
		{"axpy", axpy[T], nil, func(c *call[T]) { c.add(c.n * c.k); c.alpha(); c.run(); c.run() }},
		{"scal", scal[T], nil, func(c *call[T]) { c.add(c.n * c.k); c.alpha(); c.run() }},
		{"swap", swap[T], nil, func(c *call[T]) { c.add(c.n * c.k); c.run(); c.run() }},
		{"gemv", gemv[T], nil, func(c *call[T]) {
			outs, ins := c.trans(c.m, c.n)
			c.add(c.m, c.n)
			c.alpha()
			c.matrix(c.m, c.n)
			c.vector(ins)
			c.beta()
			c.vector(outs)
		}},
		{"symv", symv[T], nil, func(c *call[T]) {
			c.uplo()
			c.add(c.n)
			c.alpha()
			c.matrix(c.n, c.n)
			c.vector(c.n)
			c.beta()
			c.vector(c.n)
		}},
		{"trsv", trsv[T], nil, onVector},
		{"ger", ger[T], nil, func(c *call[T]) { c.add(c.m, c.n); c.alpha(); c.vector(c.m); c.vector(c.n); c.matrix(c.m, c.n) }},
		{"syr", syr[T], nil, func(c *call[T]) { c.uplo(); c.add(c.n); c.alpha(); c.vector(c.n); c.matrix(c.n, c.n) }},
		{"syr2", syr2[T], nil, func(c *call[T]) {
			c.uplo()
			c.add(c.n)
			c.alpha()
			c.vector(c.n)
			c.vector(c.n)
			c.matrix(c.n, c.n)
		}},
		{"gemm", multiply[T], nil, func(c *call[T]) {
			aRows, aCols := c.trans(c.m, c.k)
			bRows, bCols := c.trans(c.k, c.n)
			c.add(c.m, c.n, c.k)
			c.alpha()
			c.matrix(aRows, aCols)
			c.matrix(bRows, bCols)
			c.beta()
			c.matrix(c.m, c.n)
		}},
		{"symm", symm[T], nil, func(c *call[T]) {
			order := c.side()
			c.uplo()
			c.add(c.m, c.n)
			c.alpha()
			c.matrix(order, order)
			c.matrix(c.m, c.n)
			c.beta()
			c.matrix(c.m, c.n)
		}},
		{"syrk", syrk[T], nil, update(1)},
		{"syr2k", syr2k[T], nil, update(2)},
		{"trmm", sweepMatrix[T], linalg.Trmm[T], onMatrix},
		{"trsm", sweepMatrix[T], linalg.Trsm[T], onMatrix},
	}
}

func (r routine[T]) method(implementation blas.Float64) reflect.Value {
	prefix := map[int]string{8: "D", 4: "S"}[asm.SizeOf[T]()]
	if r.name == "amax" {
		prefix = map[int]string{8: "Id", 4: "Is"}[asm.SizeOf[T]()]
	}
	return reflect.ValueOf(implementation).MethodByName(prefix + r.name)
}

// An outcome is all that a call leaves behind.
type outcome[T asm.Float] struct {
	numbers  []T // the slices, then the result
	taken    bool
	panicked string
}

// invoke calls f on copies of the slices.
func invoke[T asm.Float](f reflect.Value, args []any) (o outcome[T]) {
	var in []reflect.Value
	var copies [][]T
	for _, arg := range args {
		if s, ok := arg.([]T); ok {
			s = slices.Clip(slices.Clone(s))
			arg, copies = s, append(copies, s)
		}
		in = append(in, reflect.ValueOf(arg))
	}
	defer func() {
		o.panicked, o.numbers = fmt.Sprint(recover()), append(slices.Concat(copies...), o.numbers...)
	}()
	for _, result := range f.Call(in) {
		if result.Kind() == reflect.Bool {
			o.taken = result.Bool()
		} else {
			o.numbers = append(o.numbers, result.Convert(reflect.TypeFor[T]()).Interface().(T))
		}
	}
	return o
}

// compare checks the method against gonum's, and returns its outcome.
func (r routine[T]) compare(t *testing.T, c *call[T]) outcome[T] {
	t.Helper()
	got, want := invoke[T](r.method(BLAS{}), c.args), invoke[T](r.method(gonum.Implementation{}), c.args)
	if got.panicked != want.panicked {
		t.Fatalf("%s%v: panic %s, want %s", r.name, c, got.panicked, want.panicked)
	}
	tolerance := 8 * oracle.Eps[T]() * float64(c.m+c.n+c.k)
	for i, w := range want.numbers {
		if g := got.numbers[i]; cmp.Compare(g, w) != 0 && !(math.Abs(float64(g-w)) <= tolerance*(1+math.Abs(float64(w)))) {
			t.Fatalf("%s%v: number %d is %v, want %v", r.name, c, i, g, w)
		}
	}
	return got
}

func (c *call[T]) String() string {
	return fmt.Sprint(slices.DeleteFunc(slices.Clone(c.args), func(arg any) bool { _, ok := arg.([]T); return ok }))
}

func TestAgainstGonum(t *testing.T) {
	backends.Both(t, testAgainstGonum[float64], testAgainstGonum[float32])
}

// testAgainstGonum also shows that the work was not gonum's: the fast function
// takes each call, and the method gives the same bits.
func testAgainstGonum[T asm.Float](t *testing.T) {
	takeAll(t)
	rng, sizes, rounds := rand.New(rand.NewPCG(1, 2)), []int{1, 2, 5, 7, 13, 31, 33, 49, 65, 130, 257, 530}, 24
	if testing.Short() || cpu.Active == cpu.PureGo {
		sizes, rounds = sizes[:7], 4
	}
	size := func() int { return sizes[rng.IntN(len(sizes))] }
	for _, r := range routines[T]() {
		for range rounds {
			c := &call[T]{rng: rng, m: size(), n: size(), k: size()}
			r.draw(c)
			got, args := r.compare(t, c), c.args
			if r.apply != nil {
				args = append([]any{r.apply}, args...)
			}
			fast := invoke[T](reflect.ValueOf(r.fast), args)
			if !fast.taken || cpu.Active != cpu.PureGo && !oracle.SameBits(got.numbers, fast.numbers) {
				t.Fatalf("%s%v did not take the fast path", r.name, c)
			}
		}
	}
}

func TestOddArguments(t *testing.T) {
	t.Run("f64", testOddArguments[float64])
	t.Run("f32", testOddArguments[float32])
}

// testOddArguments spoils each argument in turn: the call panics, returns
// early or runs backwards, as gonum's does.
func testOddArguments[T asm.Float](t *testing.T) {
	takeAll(t)
	rng := rand.New(rand.NewPCG(3, 4))
	for _, r := range routines[T]() {
		for range 3 {
			c := &call[T]{rng: rng, m: 3, n: 5, k: 4}
			r.draw(c)
			if i := slices.IndexFunc(c.args, func(arg any) bool { return arg == T(0) }); i >= 0 {
				c.args[i] = T(2) // at beta = 0, gonum's Sgemv clears past the end of the vector
			}
			for i, valid := range c.args {
				odd := []any{reflect.Zero(reflect.TypeOf(valid)).Interface()}
				switch v := valid.(type) {
				case int:
					odd = append(odd, v-1, v+1)
					if r.name != "ger" { // gonum's reads outside a vector that runs backwards
						odd = append(odd, -v)
					}
				case []T:
					odd = append(odd, v[:len(v)-1])
				}
				for _, c.args[i] = range odd {
					r.compare(t, c)
				}
				c.args[i] = valid
			}
		}
	}
}

func TestExtremes(t *testing.T) { backends.Both(t, testExtremes[float64], testExtremes[float32]) }

func testExtremes[T asm.Float](t *testing.T) {
	huge, tiny, nan, inf := math.MaxFloat64/256, 0x1p-1030, math.NaN(), math.Inf(1)
	if asm.SizeOf[T]() == 4 {
		huge, tiny = math.MaxFloat32/256, 0x1p-130
	}
	values, rng := []float64{0, 1, -1, huge, -huge, tiny, nan, inf, -inf}, rand.New(rand.NewPCG(5, 6))
	for _, r := range routines[T]()[1:3] {
		for round := range 300 {
			n := []int{100, 100, 100, 300, 300, 4200}[round%6]
			x := slices.Repeat([]T{T(values[rng.IntN(6)])}, n)
			for range rng.IntN(4) {
				x[rng.IntN(n)*min(1, rng.IntN(8))] = T(values[rng.IntN(len(values))])
			}
			args := []any{n, x, 1}
			got, want := invoke[T](r.method(BLAS{}), args).numbers[n], invoke[T](r.method(gonum.Implementation{}), args).numbers[n]
			if cmp.Compare(got, want) != 0 && !(math.Abs(float64(got/want)-1) < 1e-4) {
				t.Fatalf("%s of %v is %v, want %v", r.name, slices.Compact(x), got, want)
			}
		}
	}
}
