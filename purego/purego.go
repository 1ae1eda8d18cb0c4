// Package purego is simdkern's low layer in portable Go. It defines what each
// routine computes, and runs where package asm has no assembly. It promises no
// stability; programs use packages kern, f64 and f32.
//
// Destinations come first. A dst may be the same memory as a source, unless a
// routine says otherwise. A result never depends on where a number sits.
//
// A stream argument asks for stores that bypass the caches. A goroutine that
// has streamed calls [Fence] before another may read what it wrote.
package purego

// Float is either precision.
type Float interface{ float32 | float64 }

// A Strided is a row-major matrix whose shape is passed beside it. At four
// words it travels in registers.
type Strided[T Float] struct {
	Data   []T
	Stride int
}

// Vector views a slice as one row.
func Vector[T Float](x []T) Strided[T] { return Strided[T]{x, len(x)} }

// From returns the matrix that starts at row i and column j.
func (m Strided[T]) From(i, j int) Strided[T] { return Strided[T]{m.Data[i*m.Stride+j:], m.Stride} }

// Row returns the first n numbers of row i.
func (m Strided[T]) Row(i, n int) []T {
	if n == 0 {
		return nil
	}
	return m.Data[i*m.Stride:][:n:n]
}

// At returns the address of an entry.
func (m Strided[T]) At(i, j int) *T { return &m.Data[i*m.Stride+j] }
