package contract_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"

	"testing"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/f32"
	"github.com/simdkern/simdkern/f64"
	"github.com/simdkern/simdkern/kern"
	"github.com/simdkern/simdkern/nystrom"
)

// A call is a public function, under the name that its errors give it.
type call[T kern.Float] struct {
	name   string
	traits traits
	// prepare takes the operands from a scene, and returns what makes the call.
	prepare func(s *scene[T]) func() error
}

type traits int

const (
	allocates    traits = 1 << iota // even when it is small
	cancellable                     // takes a context
	returnsError                    // where the others panic
	takesKernel
	takesPoints
	differentiates // and so refuses a kernel that has a callback
	looseShapes    // its sizes are arguments, so operands may be larger
	gonums         // it refuses what gonum refuses, in gonum's words

	onPairs = takesKernel | takesPoints
	into    = cancellable | returnsError
)

func (c call[T]) is(t traits) bool { return c.traits&t == t }

func calls[T kern.Float]() []call[T] {
	return slices.Concat(vectorCalls[T](), matrixCalls[T](), rowCalls[T](), pairCalls[T](), gradientCalls[T](),
		nystromCalls[T](), storedCalls[T](), mergeCalls[T](), blasCalls[T](), lapackCalls[T]())
}

// eachCall runs a subtest for each call that has some traits.
func eachCall[T kern.Float](t *testing.T, with traits, test func(*testing.T, call[T])) {
	t.Helper()
	for _, c := range calls[T]() {
		if c.is(with) {
			t.Run(c.name, func(t *testing.T) { test(t, c) })
		}
	}
}

// pick returns whichever of two functions has the type F.
func pick[F, F64, F32 any](float64s F64, float32s F32) F {
	if f, ok := any(float64s).(F); ok {
		return f
	}
	return any(float32s).(F)
}

func do(run func()) func() error {
	return func() error { run(); return nil }
}

func vectorCalls[T kern.Float]() []call[T] {
	prefix := fmt.Sprintf("f%d.", 8*asm.SizeOf[T]())
	length := func(s *scene[T]) int { return s.n * s.p }
	measure := func(name string, a func(x, y []float64) float64, b func(x, y []float32) float32) call[T] {
		return call[T]{prefix + name, 0, func(s *scene[T]) func() error {
			f, x, y := pick[func(x, y []T) T](a, b), s.vector(length(s), input), s.vector(length(s), input)
			return do(func() { s.numbers[0] = f(x, y) })
		}}
	}
	reduce := func(name string, a func([]float64) float64, b func([]float32) float32) call[T] {
		return call[T]{prefix + name, 0, func(s *scene[T]) func() error {
			f, x := pick[func([]T) T](a, b), s.vector(length(s), input)
			return do(func() { s.numbers[0] = f(x) })
		}}
	}
	locate := func(name string, a func([]float64) int, b func([]float32) int) call[T] {
		return call[T]{prefix + name, 0, func(s *scene[T]) func() error {
			f, x := pick[func([]T) int](a, b), s.vector(length(s), input)
			return do(func() { s.numbers[0] = T(f(x)) })
		}}
	}
	apply := func(name string, a func(dst, x []float64), b func(dst, x []float32)) call[T] {
		return call[T]{prefix + name, 0, func(s *scene[T]) func() error {
			f, x, dst := pick[func(dst, x []T)](a, b), s.vector(length(s), input), s.vector(length(s), output)
			return do(func() { f(dst, x) })
		}}
	}
	return []call[T]{
		measure("Dot", f64.Dot, f32.Dot), measure("SqDist", f64.SqDist, f32.SqDist),
		measure("Dist", f64.Dist, f32.Dist), measure("Cosine", f64.Cosine, f32.Cosine),
		reduce("Sum", f64.Sum, f32.Sum), reduce("Norm", f64.Norm, f32.Norm), reduce("LogSumExp", f64.LogSumExp, f32.LogSumExp),
		reduce("Min", f64.Min, f32.Min), reduce("Max", f64.Max, f32.Max),
		locate("ArgMin", f64.ArgMin, f32.ArgMin), locate("ArgMax", f64.ArgMax, f32.ArgMax),
		apply("Exp", f64.Exp, f32.Exp), apply("Log", f64.Log, f32.Log), apply("Tanh", f64.Tanh, f32.Tanh),
		apply("Sqrt", f64.Sqrt, f32.Sqrt), apply("Softmax", f64.Softmax, f32.Softmax),
		{prefix + "Axpy", 0, func(s *scene[T]) func() error {
			f, x, y := pick[func(T, []T, []T)](f64.Axpy, f32.Axpy), s.vector(length(s), input), s.vector(length(s), inputAndOutput)
			return do(func() { f(2, x, y) })
		}},
		{prefix + "Scale", 0, func(s *scene[T]) func() error {
			f, x := pick[func(T, []T)](f64.Scale, f32.Scale), s.vector(length(s), inputAndOutput)
			return do(func() { f(2, x) })
		}},
		{prefix + "Gemv", looseShapes, func(s *scene[T]) func() error {
			f := pick[func(bool, int, int, T, []T, int, []T, T, []T)](f64.Gemv, f32.Gemv)
			m, n := s.turned(0, s.n, s.p)
			a, x, y := s.in(m, n), s.vector(s.p, input), s.vector(s.n, output)
			return do(func() { f(s.flag(0), m, n, 2, a.Data, a.Stride, x, 0, y) })
		}},
		{prefix + "Gemm", looseShapes, func(s *scene[T]) func() error {
			f := pick[func(bool, bool, int, int, int, T, []T, int, []T, int, T, []T, int)](f64.Gemm, f32.Gemm)
			a, b, c := s.in(s.turned(0, s.n, s.p)), s.in(s.turned(1, s.p, s.k)), s.out(s.n, s.k)
			return do(func() {
				f(s.flag(0), s.flag(1), s.n, s.k, s.p, 2, a.Data, a.Stride, b.Data, b.Stride, 0, c.Data, c.Stride)
			})
		}},
	}
}

// turned swaps two sizes if a flag is set.
func (s *scene[T]) turned(bit, rows, cols int) (int, int) {
	if s.flag(bit) {
		return cols, rows
	}
	return rows, cols
}

func matrixCalls[T kern.Float]() []call[T] {
	return []call[T]{
		{"kern.Matrix.Clone", allocates, func(s *scene[T]) func() error {
			m := s.in(s.n, s.p)
			return do(func() { s.matrix = m.Clone() })
		}},
		{"kern.Matrix.Slice", 0, func(s *scene[T]) func() error {
			m := s.in(s.n, s.p)
			return do(func() { s.matrix = m.Slice(s.n/2, s.n, s.p/2, s.p) })
		}},
		{"kern.Points.CopyPoint", 0, func(s *scene[T]) func() error {
			x, dst := stored(s.storage, s.n+1, s.p, s.in), make([]T, s.p)
			return do(func() { s.values = x.CopyPoint(dst, s.n) })
		}},
		{"kern.Index", allocates | takesPoints, func(s *scene[T]) func() error {
			x := s.x()
			return do(func() { s.values = kern.Gram(kern.Linear(), kern.Index(x)).Diag() })
		}},
		{"kern.Pack", allocates | takesPoints, func(s *scene[T]) func() error {
			x := s.x()
			return do(func() { s.values = kern.Gram(kern.Linear(), kern.Pack(x)).Diag() })
		}},
		{"kern.Eval", takesKernel, func(s *scene[T]) func() error {
			x, y := s.vector(s.p, input), s.vector(s.p, input)
			return do(func() { s.numbers[0] = kern.Eval(s.kernel, x, y) })
		}},
	}
}

func rowCalls[T kern.Float]() (all []call[T]) {
	type matrix = kern.Matrix[T]
	// Each comes in two forms: with a destination, and with nil.
	add := func(name string, prepare func(s *scene[T], given bool) func()) {
		for _, t := range []traits{0, allocates} {
			all = append(all, call[T]{"kern." + name, t, func(s *scene[T]) func() error { return do(prepare(s, t == 0)) }})
		}
	}
	vectorDst := func(s *scene[T], n int, given bool) []T {
		if !given {
			return nil
		}
		return s.vector(n, output)
	}
	matrixDst := func(s *scene[T], rows, cols int, given bool) *matrix {
		if !given {
			return nil
		}
		dst := s.out(rows, cols)
		return &dst
	}
	reduce := func(name string, f func([]T, matrix) []T) {
		add(name, func(s *scene[T], given bool) func() {
			m, dst := s.in(s.n, s.p), vectorDst(s, s.n, given)
			return func() { s.values = f(dst, m) }
		})
	}
	locate := func(name string, f func([]int, matrix) []int) {
		add(name, func(s *scene[T], given bool) func() {
			m, dst := s.in(s.n, s.p), either(given, nil, make([]int, s.n))
			return func() { s.index = f(dst, m) }
		})
	}
	rewrite := func(name string, f func(*matrix, matrix) matrix) {
		add(name, func(s *scene[T], given bool) func() {
			m, dst := s.in(s.n, s.p), matrixDst(s, s.n, s.p, given)
			return func() { s.matrix = f(dst, m) }
		})
	}
	reduce("RowMin", kern.RowMin)
	reduce("RowMax", kern.RowMax)
	reduce("RowSums", kern.RowSums)
	reduce("RowMeans", kern.RowMeans)
	reduce("RowSqNorms", kern.RowSqNorms)
	reduce("RowLogSumExp", kern.RowLogSumExp)
	locate("RowArgMin", kern.RowArgMin)
	locate("RowArgMax", kern.RowArgMax)
	rewrite("MinMask", kern.MinMask)
	rewrite("MaxMask", kern.MaxMask)
	rewrite("SubRowMax", kern.SubRowMax)
	rewrite("Softmax", kern.Softmax)
	rewrite("LogSoftmax", kern.LogSoftmax)
	rewrite("Center", kern.Center)
	add("ColMeans", func(s *scene[T], given bool) func() {
		m, dst := s.in(s.n, s.p), vectorDst(s, s.p, given)
		return func() { s.values = kern.ColMeans(dst, m) }
	})
	add("RowMarked", func(s *scene[T], given bool) func() {
		m, mask, dst := s.in(s.n, s.p), s.in(s.n, s.p), vectorDst(s, s.n, given)
		return func() { s.values = kern.RowMarked(dst, m, mask) }
	})
	add("Lift", func(s *scene[T], given bool) func() {
		v, dst := s.vector(s.n, input), matrixDst(s, s.n, s.p, given)
		return func() { s.matrix = kern.Lift(dst, v, s.p) }
	})
	add("Centerer.Apply", func(s *scene[T], given bool) func() {
		p := min(s.p, maxSquare)
		c, m, dst := kern.NewCenterer(newScene[T](s.shape).in(p, p)), s.in(s.n, p), matrixDst(s, s.n, p, given)
		return func() { s.matrix = c.Apply(dst, m) }
	})
	return append(all, call[T]{"kern.NewCenterer", allocates, func(s *scene[T]) func() error {
		n := min(s.n, maxSquare)
		train, test := s.in(n, n), kern.New[T](1, n)
		return do(func() { s.matrix = kern.NewCenterer(train).Apply(nil, test) })
	}})
}

func pairCalls[T kern.Float]() (all []call[T]) {
	type pairs = kern.Pairs[T]
	const neighbors, bound = 3, 0.2
	add := func(name string, t traits, prepare func(s *scene[T], p pairs) func() error) {
		all = append(all, call[T]{"kern.Pairs." + name, t | onPairs, func(s *scene[T]) func() error {
			if strings.HasPrefix(name, "Diag") {
				s.k = s.n
			}
			s.whole = strings.HasPrefix(name, "Diag") || strings.HasPrefix(name, "Matrix")
			return prepare(s, s.pairs())
		}})
	}
	plain := func(name string, t traits, run func(s *scene[T], p pairs) error) {
		add(name, t, func(s *scene[T], p pairs) func() error { return func() error { return run(s, p) } })
	}
	plain("Matrix", allocates, func(s *scene[T], p pairs) error { s.matrix = p.Matrix(); return nil })
	plain("Diag", allocates, func(s *scene[T], p pairs) error { s.values = p.Diag(); return nil })
	plain("LogSumExp", allocates, func(s *scene[T], p pairs) error { s.values = p.LogSumExp(); return nil })
	plain("Smallest", allocates, func(s *scene[T], p pairs) error { s.best = p.Smallest(1); return nil })
	plain("Largest", allocates, func(s *scene[T], p pairs) error { s.best = p.Largest(neighbors); return nil })
	plain("AtMost", allocates, func(s *scene[T], p pairs) error { s.found = p.AtMost(bound); return nil })
	plain("AtLeast", allocates, func(s *scene[T], p pairs) error { s.found = p.AtLeast(bound); return nil })
	plain("SmallestInto", into, func(s *scene[T], p pairs) error { return p.SmallestInto(s.ctx, &s.best, neighbors) })
	plain("LargestInto", into, func(s *scene[T], p pairs) error { return p.LargestInto(s.ctx, &s.best, 1) })
	plain("AtMostInto", into, func(s *scene[T], p pairs) error { return p.AtMostInto(s.ctx, &s.found, bound) })
	plain("AtLeastInto", into, func(s *scene[T], p pairs) error { return p.AtLeastInto(s.ctx, &s.found, bound) })
	add("MatrixInto", into, func(s *scene[T], p pairs) func() error {
		dst := s.supply(s.n, s.k, either(s.form == upper, output, inputAndOutput), false)
		return func() error { return p.MatrixInto(s.ctx, dst) }
	})
	add("DiagInto", into, func(s *scene[T], p pairs) func() error {
		dst := s.vector(s.n, output)
		return func() error { return p.DiagInto(s.ctx, dst) }
	})
	add("LogSumExpInto", into, func(s *scene[T], p pairs) func() error {
		dst := s.vector(s.n, output)
		return func() error { return p.LogSumExpInto(s.ctx, dst) }
	})
	add("MulVec", allocates, func(s *scene[T], p pairs) func() error {
		v := s.vector(s.k, input)
		return do(func() { s.values = p.MulVec(v) })
	})
	add("MulVecInto", into, func(s *scene[T], p pairs) func() error {
		v, dst := s.vector(s.k, input), s.vector(s.n, output)
		return func() error { return p.MulVecInto(s.ctx, dst, v) }
	})
	add("Mul", allocates, func(s *scene[T], p pairs) func() error {
		v := s.in(s.k, s.w)
		return do(func() { s.matrix = p.Mul(v) })
	})
	add("MulInto", into, func(s *scene[T], p pairs) func() error {
		v, dst := s.in(s.k, s.w), s.out(s.n, s.w)
		return func() error { return p.MulInto(s.ctx, dst, v) }
	})
	add("SoftmaxMul", allocates, func(s *scene[T], p pairs) func() error {
		v := s.in(s.k, s.w)
		return do(func() { s.matrix = p.SoftmaxMul(v) })
	})
	add("SoftmaxMulInto", into, func(s *scene[T], p pairs) func() error {
		v, dst := s.in(s.k, s.w), s.out(s.n, s.w)
		return func() error { return p.SoftmaxMulInto(s.ctx, dst, v) }
	})
	add("Blocks", into, func(s *scene[T], p pairs) func() error {
		s.matrix = kern.New[T](s.n, s.k)
		collect := func(i, j int, block kern.Matrix[T]) error {
			for row := range block.Rows {
				copy(s.matrix.Row(i + row)[j:], block.Row(row))
			}
			return nil
		}
		return func() error { return p.Blocks(s.ctx, collect) }
	})
	return all
}

func nystromCalls[T kern.Float]() (all []call[T]) {
	type factor = *nystrom.Factor[T]
	const landmarks = 5
	options := func(s *scene[T]) nystrom.Options {
		return nystrom.Options{Size: min(s.n, landmarks), Sampler: nystrom.Sampler(s.flags & 1)}
	}
	made := func(s *scene[T], f factor, err error) error {
		if err == nil {
			s.matrix = f.W()
		}
		return err
	}
	method := func(name string, t traits, prepare func(s *scene[T], f factor) func() error) {
		all = append(all, call[T]{"nystrom.Factor." + name, t, func(s *scene[T]) func() error {
			s.n = min(s.n, maxSquare)
			training := newScene[T](s.shape)
			f, err := nystrom.New(training.ctx, training.kernel, training.x(), options(s))
			if err != nil {
				panic(err)
			}
			return prepare(s, f)
		}})
	}
	method("W", allocates, func(s *scene[T], f factor) func() error { return do(func() { s.matrix = f.W() }) })
	method("C", allocates, func(s *scene[T], f factor) func() error { return do(func() { s.matrix = f.C() }) })
	method("Matrix", allocates, func(s *scene[T], f factor) func() error { return do(func() { s.matrix = f.Matrix() }) })
	method("MatrixInto", allocates|into, func(s *scene[T], f factor) func() error {
		dst := s.out(s.n, s.n)
		return func() error { return f.MatrixInto(s.ctx, dst) }
	})
	method("MulVec", allocates, func(s *scene[T], f factor) func() error {
		v := s.vector(s.n, input)
		return do(func() { s.values = f.MulVec(v) })
	})
	method("Features", allocates|returnsError, func(s *scene[T], f factor) func() error {
		y := s.y(s.k)
		return func() (err error) { s.matrix, err = f.Features(y); return err }
	})
	method("FeaturesInto", into, func(s *scene[T], f factor) func() error {
		y, dst := s.y(s.k), s.out(s.k, f.Rank())
		return func() error { return f.FeaturesInto(s.ctx, dst, y) }
	})
	return append(all,
		call[T]{"nystrom.New", allocates | into | onPairs, func(s *scene[T]) func() error {
			x := s.x()
			return func() error { f, err := nystrom.New(s.ctx, s.kernel, x, options(s)); return made(s, f, err) }
		}},
		call[T]{"nystrom.FromLandmarks", allocates | into | onPairs, func(s *scene[T]) func() error {
			x, marks := s.x(), s.y(min(s.k, landmarks))
			return func() error { f, err := nystrom.FromLandmarks(s.ctx, s.kernel, x, marks); return made(s, f, err) }
		}},
	)
}

// uncalled are the public functions that only describe or convert.
var uncalled = strings.Fields(`
	kern.New kern.View kern.FromRows kern.ByCols kern.Slices kern.Select kern.Pairwise kern.Gram
	kern.Pairs.Upper kern.Pairs.OffDiagonal kern.Pairs.Where kern.Pairs.Bias
	 kern.Matrix.At kern.Matrix.Set kern.Matrix.Row kern.Matrix.CopyPoint kern.Matrix.Format
	kern.Neighbors.Row kern.Matches.Row nystrom.Factor.Sample nystrom.Factor.Rank
	nystrom.Factor.Basis nystrom.Factor.MarshalBinary nystrom.Factor.MarshalText nystrom.Basis.Rank
	nystrom.Basis.MarshalText nystrom.Basis.UnmarshalText kern.Centerer.MarshalText kern.Centerer.UnmarshalText
	gonumx.Use gonumx.From gonumx.From32 gonumx.Dense gonumx.Sym gonumx.General32`)

// TestTheListIsWhole finds the exported functions that compute on a caller's numbers.
func TestTheListIsWhole(t *testing.T) {
	known := slices.Clone(uncalled)
	for _, c := range calls[float64]() {
		known = append(known, c.name)
	}
	for _, c := range calls[float32]() {
		known = append(known, c.name)
	}
	for _, folder := range []string{"f64", "f32", "kern", "nystrom", "gonumx"} {
		names, _ := filepath.Glob(filepath.Join("..", "..", folder, "*.go"))
		for _, name := range slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
			file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
			if err != nil {
				t.Fatal(err)
			}
			for _, declaration := range file.Decls {
				if f, ok := declaration.(*ast.FuncDecl); ok && computes(f) && !slices.Contains(known, folder+"."+qualified(f)) {
					t.Errorf("add %s.%s to the list of calls", folder, qualified(f))
				}
			}
		}
	}
}

// qualified returns a function's name, after that of its receiver's type.
func qualified(f *ast.FuncDecl) string {
	if f.Recv == nil {
		return f.Name.Name
	}
	receiver, _, _ := strings.Cut(strings.TrimPrefix(types.ExprString(f.Recv.List[0].Type), "*"), "[")
	return receiver + "." + f.Name.Name
}

func computes(f *ast.FuncDecl) bool {
	makesKernel := f.Type.Results != nil && types.ExprString(f.Type.Results.List[0].Type) == "Kernel"
	describes := f.Name.Name == "Dims" || f.Name.Name == "String" || strings.HasPrefix(qualified(f), "Kernel.")
	return f.Name.IsExported() && ast.IsExported(qualified(f)) && !makesKernel && !describes
}
