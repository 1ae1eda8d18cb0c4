// Package formula is a kernel as the block driver sees it: the measures to
// take of each pair of points, and the maps that turn them into its value.
package formula

import (
	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/scratch"
)

// A Base is something that the driver can measure about two points.
type Base int

// The bases.
const (
	Dot       Base = iota // x·y
	SqDist                // ‖x−y‖²
	Manhattan             // ‖x−y‖₁
	Cosine                // x·y/‖x‖‖y‖, or 0 for a zero vector
	Chord                 // ‖φ(x)−φ(y)‖² with φ = (cos 2x, sin 2x), which is 4·Σ sin²(xᵢ−yᵢ)
	Custom                // Func(x, y)
)

// A Measure is a base, taken of xᵢ/Scales[i] if there are scales.
type Measure struct {
	Base   Base
	Scales []float64
	Func   func(x, y []float64) float64
}

// A Formula is immutable.
type Formula struct {
	measure Measure
	step    Step
	scale   float64
	defined bool
}

// A Step is a map.
type Step int

// The steps.
const (
	None Step = iota
	Sqrt
	Exp
)

// New returns a map of a base.
func New(base Base, step Step, scale float64) Formula {
	return Formula{Measure{Base: base}, step, scale, true}
}

// Defined is false for the zero value.
func (f *Formula) Defined() bool { return f.defined }

// Measures returns how many distinct measures the formula needs.
func (f *Formula) Measures() int { return 1 }

// Measure returns one of them.
func (f *Formula) Measure(int) *Measure { return &f.measure }

// Bare reports whether the value is the one measure itself.
func (f *Formula) Bare() bool { return f.step == None }

// Cost estimates the maps' work in cycles for each 64 bytes of values.
func (f *Formula) Cost() float64 { return [...]float64{0, 9, 6}[f.step] }

// Apply sets the m×n matrix dst to the formula's values, from one block for
// each measure. It may overwrite the blocks, and dst may be the first of
// them. Only the last map writes dst, so that it can stream.
func Apply[T asm.Float](f *Formula, dst asm.Strided[T], blocks []asm.Strided[T], m, n int, stream bool, _ *scratch.Arena) {
	switch f.step {
	case None:
		if &dst.Data[0] != &blocks[0].Data[0] {
			asm.Copy(dst, blocks[0], m, n, stream)
		}
	case Sqrt:
		asm.Sqrt(dst, blocks[0], m, n, stream)
	case Exp:
		asm.Exp(dst, blocks[0], m, n, T(f.scale), stream)
	}
}
