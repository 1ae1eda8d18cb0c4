package gemm

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/internal/oracle"
)

func random[T asm.Float](rng *rand.Rand, rows, cols int, transposed bool) Operand[T] {
	if transposed {
		rows, cols = cols, rows
	}
	stride := cols + []int{0, 0, 1, 700}[rng.IntN(4)]*min(1, 2000/(rows+1))
	return Operand[T]{asm.Strided[T]{Data: oracle.Normal[T](rng.Uint64(), max(0, (rows-1)*stride+cols)), Stride: stride}, transposed}
}

func row[T asm.Float](o Operand[T], i, n int) []T {
	x := make([]T, n)
	for j := range x {
		x[j] = o.From(i, j).Data[0]
	}
	return x
}

func TestProduct(t *testing.T) { backends.Both(t, testProduct[float64], testProduct[float32]) }

func testProduct[T asm.Float](t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	shapes := [][3]int{
		{1, 1, 1}, {3, 67, 513}, {5, 5, 0}, {1, 900, 70}, {900, 1, 70}, {70, 70, 1}, {13, 33, 9}, {2, 3, 9000}, {55, 70, 260},
	}
	if !testing.Short() {
		shapes = append(shapes, [][3]int{{130, 600, 300}, {9, 4500, 600}, {3, 9000, 40}, {20, 20, 40000}, {1, 1, 200000}, {1000, 7, 100}}...)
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
