package main

import (
	"context"
	"math/bits"
	"math/rand/v2"
	"slices"
	"unsafe"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/kern"
)

// A job is a workload that is ready to run.
type job struct {
	workload
	run    func()          // this library's call
	ctx    context.Context // what run passes on
	err    error           // what run last returned
	rivals []rival         // the same in other Go libraries

	reset     func()           // undoes a call, so that nobody is credited with another's result
	result    func() []float64 // a sample of the last call's
	tolerance float64          // of results, against the largest

	inputs       []array
	flops, bytes float64 // the least that any implementation needs
	written      float64 // those of the bytes that are output
	oneCore      bool    // the function never uses helpers
}

type rival struct {
	name string
	run  func()
}

// An array is an input as Python receives it.
type array struct {
	Rows, Cols, Stride, Bytes int
	data                      []byte
}

// A stage builds a job in one precision.
type stage[T kern.Float] struct {
	job
	n, k, p  int
	matrices []kern.Matrix[T] // the inputs
	out      kern.Matrix[T]   // where the last call left its result
}

// staged turns a description into an operation's builder.
func staged[T kern.Float](describe func(*stage[T])) func(workload) *job {
	return func(w workload) *job {
		s := &stage[T]{job: job{workload: w, ctx: context.Background(), tolerance: 1e-9}}
		if w.precision == "f32" {
			s.tolerance = 1e-4
		}
		s.n, s.k, s.p = w.dims()
		s.reset = func() { clear(s.out.Data) }
		s.result = func() []float64 { return sample(s.out) }
		describe(s)
		s.addPlainLoop()
		return &s.job
	}
}

// forms runs whichever of a function's two forms the workload asks for.
func (s *stage[T]) forms(into, allocating func()) {
	s.run = into
	if s.has("alloc") {
		s.run = allocating
	}
}

func (s *stage[T]) rival(name string, run func()) { s.rivals = append(s.rivals, rival{name, run}) }

// matrix lays out zeros as the options ask, and counts them as traffic.
func (s *stage[T]) matrix(rows, cols int) kern.Matrix[T] {
	stride, offset := cols, 0
	switch {
	case s.has("odd"):
		stride = (cols + 1) | 1
	case s.has("pow2"):
		stride = max(1<<bits.Len(uint(cols)), 512)
	case s.has("unaligned"):
		offset = 1
	}
	s.bytes += float64(rows) * float64(cols*asm.SizeOf[T]())
	data := kern.New[T](1, offset+rows*stride).Data[offset:]
	return kern.Matrix[T]{Rows: rows, Cols: cols, Stride: stride, Data: data[:(rows-1)*stride+cols]}
}

func (s *stage[T]) output(rows, cols int) kern.Matrix[T] {
	s.out, s.written = s.matrix(rows, cols), float64(rows)*float64(cols*asm.SizeOf[T]())
	return s.out
}

// normals is what inputs are drawn from: a table is far quicker than the generator.
var normals = func() (table [1 << 16]float64) {
	rng := rand.New(rand.NewPCG(1, 1))
	for i := range table {
		table[i] = rng.NormFloat64()
	}
	return table
}()

// input returns standard normal numbers, the same on every run.
func (s *stage[T]) input(rows, cols int) kern.Matrix[T] {
	m, rng := s.matrix(rows, cols), rand.NewPCG(2, uint64(len(s.inputs)))
	for i := range rows {
		row := m.Row(i)
		for j := range row {
			row[j] = T(normals[uint16(rng.Uint64())])
		}
	}
	data := unsafe.Slice((*byte)(unsafe.Pointer(&m.Data[0])), len(m.Data)*asm.SizeOf[T]())
	s.inputs = append(s.inputs, array{rows, cols, m.Stride, len(data), data})
	s.matrices = append(s.matrices, m)
	return m
}

// data is input, in the distribution that the options ask for.
func (s *stage[T]) data(rows, cols int) kern.Matrix[T] {
	m := s.input(rows, cols)
	switch {
	case s.has("clustered"): // ten tight clusters
		update(m, func(i, j int, v T) T { return T(3*normals[uint16(i%10*cols+j)]) + v/1000 })
	case s.has("far"):
		update(m, func(_, _ int, v T) T { return v + 1e4 })
	case s.has("tiny"): // products are near the least normal number
		scale := either[T](1e-152, float32(1e-17))
		update(m, func(_, _ int, v T) T { return v * scale })
	case s.has("duplicated"):
		update(m, func(i, j int, _ T) T { return m.At(i%10, j) })
	case s.has("underflow"): // exponents range from normal results, through subnormal ones, to zero
		scale := either[T](20.0, float32(7))
		if len(s.sizes) < 3 {
			scale *= scale / 2
		}
		update(m, func(_, _ int, v T) T { return v * scale })
	case s.has("sorted") && len(s.inputs) > 1: // each point of y is nearer than all before it
		update(m, func(i, _ int, _ T) T { return 5 + 100*T(rows-i)/T(rows) })
	}
	return m
}

// points stores m as the options ask.
func (s *stage[T]) points(m kern.Matrix[T], mayPack bool) kern.Points[T] {
	switch {
	case s.has("bycols"):
		t := kern.New[T](m.Cols, m.Rows)
		update(t, func(i, j int, _ T) T { return m.At(j, i) })
		return kern.ByCols(t)
	case s.has("slices"):
		rows := make([][]T, m.Rows)
		for i := range rows {
			rows[i] = slices.Clone(m.Row(i))
		}
		return kern.Slices(rows)
	case s.has("select"):
		shuffled, index := m.Clone(), rand.New(rand.NewPCG(3, 3)).Perm(m.Rows)
		for i, at := range index {
			copy(shuffled.Row(at), m.Row(i))
		}
		return kern.Select[T](shuffled, index)
	case s.has("packed") && mayPack:
		return kern.Pack[T](m)
	}
	return m
}

func update[T kern.Float](m kern.Matrix[T], f func(i, j int, v T) T) {
	for i := range m.Rows {
		row := m.Row(i)
		for j, v := range row {
			row[j] = f(i, j, v)
		}
	}
}

func asRow[T kern.Float](v []T) kern.Matrix[T] {
	return kern.Matrix[T]{Rows: 1, Cols: len(v), Stride: len(v), Data: v}
}

// sample picks entries spread over all of m. peers/serve.py picks the same ones.
func sample[T kern.Float](m kern.Matrix[T]) []float64 {
	size := int64(m.Rows) * int64(m.Cols)
	picked := make([]float64, min(size, 4099))
	for i := range picked {
		at := int64(i) * (size - 1) / max(int64(len(picked))-1, 1)
		picked[i] = float64(m.At(int(at/int64(m.Cols)), int(at%int64(m.Cols))))
	}
	return picked
}

// either returns whichever of a float64 and a float32 thing has type F.
func either[F any](double, single any) F {
	if f, ok := double.(F); ok {
		return f
	}
	return single.(F)
}
