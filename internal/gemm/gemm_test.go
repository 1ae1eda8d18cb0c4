package gemm

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/oracle"
	"github.com/simdkern/simdkern/internal/precision"
	"github.com/simdkern/simdkern/internal/tune"
)

func random[T asm.Float](rng *rand.Rand, rows, cols int, transposed bool) dense.Operand[T] {
	if transposed {
		rows, cols = cols, rows
	}
	stride := cols + []int{0, 0, 1, 700}[rng.IntN(4)]*min(1, 2000/(rows+1))
	return dense.Operand[T]{Strided: asm.Strided[T]{Data: oracle.Normal[T](rng.Uint64(), max(0, (rows-1)*stride+cols)), Stride: stride}, Transposed: transposed}
}

func row[T asm.Float](o dense.Operand[T], i, n int) []T {
	x := make([]T, n)
	for j := range x {
		x[j] = o.From(i, j).Data[0]
	}
	return x
}

func TestProduct(t *testing.T) { backends.Both(t, testProduct[float64], testProduct[float32]) }

func testProduct[T asm.Float](t *testing.T) {
	defer func(table tune.Table) { tune.Active = table }(tune.Active)
	tune.Active.Gemm.LargeBytes = 1 << 20
	rng := rand.New(rand.NewPCG(3, 4))
	shapes := [][3]int{
		{1, 1, 1}, {3, 67, 513}, {5, 5, 0}, {1, 900, 70}, {900, 1, 70}, {70, 70, 1}, {13, 33, 9}, {2, 3, 9000}, {55, 70, 260}, {37, 2, 70},
	}
	if !testing.Short() {
		shapes = append(shapes, [][3]int{{130, 600, 300}, {9, 4500, 600}, {3, 9000, 40}, {20, 20, 40000}, {1, 1, 200000}, {1000, 7, 100}, {40, 900, 900}, {50, 300, 60}, {1, 1, 300}, {900, 3, 100}, {40, 2, 20000}, {1, 300, 1500}, {2, 23, 2000}}...)
	}
	for _, s := range shapes {
		for flags := range 4 {
			m, n, k := s[0], s[1], s[2]
			p := Product[T]{
				M: m, N: n, K: k, Alpha: []T{1, -0.5}[rng.IntN(2)], Beta: []T{0, 1, 2}[rng.IntN(3)],
				A: random[T](rng, m, k, flags&1 != 0), B: random[T](rng, k, n, flags&2 != 0), C: random[T](rng, m, n, false).Strided,
			}
			before := asm.Strided[T]{Data: slices.Clone(p.C.Data), Stride: p.C.Stride}
			var first []T
			for _, workers := range []int{1, 7} {
				copy(p.C.Data, before.Data)
				backends.WithWorkers(workers, func() {
					if err := p.Run(context.Background()); err != nil {
						t.Fatal(err)
					}
				})
				if first == nil {
					first = slices.Clone(p.C.Data)
				} else if !oracle.SameBits(first, p.C.Data) {
					t.Fatalf("%v, transposes %d: the bits depend on the workers", s, flags)
				}
			}
			for at := range p.C.Data {
				i, j := at/p.C.Stride, at%p.C.Stride
				if j >= n && p.C.Data[at] != before.Data[at] {
					t.Fatalf("%v: wrote between the rows", s)
				}
				if j >= n || at != len(p.C.Data)-1 && rng.IntN(m*n*k/20000+1) > 0 {
					continue
				}
				x, y, old := row(p.A, i, k), row(p.B.T(), j, k), float64(p.Beta*before.Data[at])
				want := float64(p.Alpha)*oracle.Dot(x, y) + old
				if bound := float64(min(k, 300)+2) * oracle.Eps[T]() * (oracle.AbsDot(x, y) + math.Abs(old)); !(math.Abs(float64(p.C.Data[at])-want) <= bound) {
					t.Fatalf("%v, transposes %d: C[%d][%d] = %v, want %v", s, flags, i, j, p.C.Data[at], want)
				}
			}
		}
	}
}

func TestLongSumsDoNotStall(t *testing.T) {
	if testing.Short() {
		t.Skip("needs 256 MB")
	}
	const k, term = 1 << 26, float32(0.1)
	terms := dense.Operand[float32]{Strided: asm.Strided[float32]{Data: slices.Repeat([]float32{term}, k), Stride: 1}}
	want := k * float64(term) * float64(term)
	backends.Each(t, func(t *testing.T) {
		p := Product[float32]{M: 1, N: 1, K: k, Alpha: 1, A: terms, B: terms.T(), C: asm.Strided[float32]{Data: []float32{0}, Stride: 1}}
		for _, f := range []form{chooseForm(&p, asm.ShapeOf[float32]()), {packed, precision.Chunk, 1, false}, {inPlace, precision.Chunk, 1, true}, {inPlace, tune.Active.Streams, 1, false}} {
			if p.B = terms; f.method == scanned || f.method == streamed {
				p.B = terms.T()
			}
			if err := newJob(t.Context(), &p, f).run(); err != nil || !(oracle.RelErr(float64(p.C.Data[0]), want) <= 1e-5) {
				t.Errorf("form %v sums to %v, want %v; error %v", f, p.C.Data[0], want, err)
			}
		}
	})
}

// Whole numbers make every order of summation exact, so any form must give the plain loop's result.
func TestEveryForm(t *testing.T) { backends.Both(t, testEveryForm[float64], testEveryForm[float32]) }

func testEveryForm[T asm.Float](t *testing.T) {
	rng, rounds := rand.New(rand.NewPCG(7, 8)), 300
	if testing.Short() {
		rounds = 12
	}
	whole := func(rows, cols int, transposed bool) dense.Operand[T] {
		o := random[T](rng, rows, cols, transposed)
		for i, v := range o.Data {
			o.Data[i] = T(int(3 * v))
		}
		return o
	}
	for round := range rounds {
		size := func() int { return 1 + rng.IntN([]int{3, 20, 130}[rng.IntN(3)]) }
		m, n, k := size(), size(), size()
		f := form{method: method(round % 4), depth: 1 + rng.IntN(20), cols: size(), flipped: round/4%2 == 1}
		half := Whole
		if f.method == streamed {
			m, f.flipped = 1, false
		} else if f.method != scanned && !f.flipped && rng.IntN(2) == 0 {
			n, half = m, []Half{Lower, Upper}[rng.IntN(2)]
		}
		p := Product[T]{
			M: m, N: n, K: k, Alpha: []T{1, -0.5}[rng.IntN(2)], Beta: []T{0, 1, 2}[rng.IntN(3)],
			A: whole(m, k, rng.IntN(2) == 0), B: whole(k, n, rng.IntN(2) == 0), C: whole(m, n, false).Strided, Half: half,
		}
		want := slices.Clone(p.C.Data)
		for i := range m {
			for j, end := half.Span(i, n); j < end; j++ {
				var sum T
				for l := range k {
					sum += p.A.From(i, l).Data[0] * p.B.From(l, j).Data[0]
				}
				if want[i*p.C.Stride+j] = p.Alpha*sum + p.Beta**p.C.At(i, j); p.Beta == 0 {
					*p.C.At(i, j) = T(math.NaN())
				}
			}
		}
		run, got := newJob(t.Context(), &p, f).run, p.C.Data
		if rng.IntN(2) == 0 {
			run = func() error { return p.alone(t.Context(), f) }
		}
		if err := run(); err != nil || !slices.Equal(got, want) {
			t.Fatalf("%d×%d×%d in form %+v is wrong; error %v", m, n, k, f, err)
		}
	}
}

func square(n, flags int) Product[float64] {
	rng := rand.New(rand.NewPCG(5, 6))
	return Product[float64]{
		M: n, N: n, K: n, Alpha: 2, A: random[float64](rng, n, n, flags&1 != 0), B: random[float64](rng, n, n, flags&2 != 0),
		C: random[float64](rng, n, n, false).Strided, Half: Half(flags / 4),
	}
}

func TestSmallProductsDoNotAllocate(t *testing.T) {
	ctx := t.Context()
	for flags := range 8 {
		for _, n := range []int{1, 3, 20, 64} {
			p := square(n, flags)
			backends.NoAllocs(t, fmt.Sprint(n, flags), func() { _ = p.Run(ctx) })
		}
	}
}

// countdown is a context that ends after it has been asked a number of times.
type countdown struct {
	context.Context
	left int
}

func (c *countdown) Err() error {
	if c.left--; c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestCancellationStopsWithinATask(t *testing.T) {
	p := square(4*tune.Active.Gemm.StripRows, 0)
	*p.C.At(p.M-1, 0) = math.Inf(1)
	backends.WithWorkers(1, func() {
		if err := p.Run(&countdown{t.Context(), 2}); !errors.Is(err, context.Canceled) || !math.IsInf(*p.C.At(p.M-1, 0), 1) {
			t.Errorf("the product went on to its last row, and returned %v", err)
		}
	})
}

func benchmarkProduct[T asm.Float](b *testing.B) {
	for _, s := range [][3]int{{64, 64, 64}, {256, 256, 256}, {1000, 1000, 1000}, {2048, 2048, 2048}} {
		b.Run(fmt.Sprintf("%dx%dx%d", s[0], s[1], s[2]), func(b *testing.B) {
			m, n, k := s[0], s[1], s[2]
			p := Product[T]{M: m, N: n, K: k, Alpha: 1, C: asm.Strided[T]{Data: make([]T, m*n), Stride: n}}
			p.A.Strided, p.B.Strided = asm.Strided[T]{Data: oracle.Normal[T](1, m*k), Stride: k}, asm.Strided[T]{Data: oracle.Normal[T](2, k*n), Stride: n}
			for b.Loop() {
				_ = p.Run(context.Background())
			}
			b.ReportMetric(2*float64(m)*float64(n)*float64(k)*float64(b.N)/float64(b.Elapsed()), "GFLOP/s")
		})
	}
}

func BenchmarkProduct(b *testing.B) {
	b.Run("f64", benchmarkProduct[float64])
	b.Run("f32", benchmarkProduct[float32])
}
