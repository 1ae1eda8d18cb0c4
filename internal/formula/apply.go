package formula

import (
	"math"
	"slices"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/matern"
	"github.com/simdkern/simdkern/internal/scratch"
)

// A Pass runs a program over m×n blocks.
type Pass[T asm.Float] struct {
	M, N   int
	Arena  *scratch.Arena
	Stream bool // to the destination, which only the last map writes
	// Strays lists, for each measure, the entries that its block does not hold well enough. It may be nil.
	Strays [][]Stray

	// If it is not 0, each inexact map errs as it would if the measure moved in this direction.
	lean float64
}

// Apply sets dst to the program's values, from slots that start with a block for
// each measure. It may overwrite the slots, and dst may be the first of them.
func (p *Pass[T]) Apply(program *Program, dst asm.Strided[T], slots []asm.Strided[T]) {
	for i := range program.steps {
		s := &program.steps[i]
		to, a, stream := slots[s.to], slots[s.a], false
		if i == len(program.steps)-1 {
			to, stream = dst, p.Stream
		}
		switch s.kind {
		case term, outer:
			p.curve(&s.curve, to, slots[s.to], a, stream)
		case callback:
			p.inFloat64(to, a, s.mapper)
		case sum:
			m, n := p.shape(to, a, slots[s.b])
			asm.Add(to, a, slots[s.b], m, n, stream)
		case product:
			m, n := p.shape(to, a, slots[s.b])
			asm.Mul(to, a, slots[s.b], m, n, stream)
		}
		if s.kind == term && p.Strays != nil {
			for _, stray := range p.Strays[s.a] {
				*to.At(stray.Row, stray.Col) = T(s.curve.at(stray.Measure))
			}
		}
	}
}

// shape is that of the blocks, or one row if none of the three has gaps.
func (p *Pass[T]) shape(a, b, c asm.Strided[T]) (m, n int) {
	if a.Stride != b.Stride {
		return p.M, p.N
	}
	return dense.Flatten(b, c, p.M, p.N)
}

// inFloat64 sets dst to what change makes of src, in runs of whole rows that stay in the cache.
func (p *Pass[T]) inFloat64(dst, src asm.Strided[T], change func(values []float64)) {
	const runLength = 1024
	defer p.Arena.Release(p.Arena.Mark())
	height := min(p.M, dense.CeilDiv(runLength, p.N))
	run := asm.Strided[float64]{Data: scratch.Take[float64](p.Arena, height*p.N), Stride: p.N}
	for top := 0; top < p.M; top += height {
		rows := min(height, p.M-top)
		m, n := dense.Flatten(dst, src, rows, p.N)
		asm.Widen(run, src.From(top, 0), m, n)
		change(slices.Clip(run.Data[:rows*p.N]))
		asm.Narrow(dst.From(top, 0), run, m, n)
	}
}

// curve sets dst to c of src. If that takes several maps, all but the last write to work, which may be either.
func (p *Pass[T]) curve(c *Curve, dst, work, src asm.Strided[T], stream bool) {
	if asm.SizeOf[T]() == 4 && !c.fitsFloat32() {
		p.inFloat64(dst, src, func(values []float64) {
			run := asm.Vector(values)
			(&Pass[float64]{M: 1, N: len(values), lean: p.lean}).curve(c, run, run, run, false)
		})
		return
	}
	lean := p.lean
	if c.gamma != 1 {
		inner := c.inner()
		p.apply(&inner, work, work, src, false, lean)
		src, lean = work, lean*sign(c.gamma)
	}
	p.apply(c, dst, work, src, stream, lean)
}

// apply runs the maps of a curve's shape.
func (p *Pass[T]) apply(c *Curve, dst, work, src asm.Strided[T], stream bool, lean float64) {
	m, n := p.shape(dst, work, src)
	switch scale, offset := T(c.scale), T(c.offset); c.shape {
	case same:
		if &dst.Data[0] != &src.Data[0] {
			asm.Copy(dst, src, m, n, stream)
		}
	case affine:
		asm.Affine(dst, src, m, n, scale, offset, stream)
	case wholePower:
		asm.WholePower(dst, src, m, n, scale, offset, int(c.degree), stream)
	case rootPower:
		asm.RootPower(dst, src, m, n, scale, offset, int(2*c.degree), stream)
	case realPower:
		asm.Pow(dst, src, m, n, scale, offset, T(c.degree), stream)
	case steepPower:
		p.apply(&Curve{shape: log1p, scale: c.scale}, work, work, src, false, lean)
		asm.Exp(dst, work, m, n, T(c.degree), stream)
	case squareRoot:
		asm.Sqrt(dst, src, m, n, stream)
	case exp:
		asm.Exp(dst, src, m, n, scale, stream)
	case decay:
		asm.Decay(dst, src, m, n, -scale, stream)
	case expSqrt:
		asm.ExpSqrt(dst, src, m, n, scale, stream)
	case tanh:
		asm.Tanh(dst, src, m, n, scale, offset, stream)
	case log1p:
		asm.Log1p(dst, src, m, n, scale, stream)
	case closedMatern:
		coeffs, _ := matern.HalfInteger[T](c.degree)
		asm.PolyExpSqrt(dst, src, m, n, scale, coeffs, stream)
	case tabledMatern:
		t := matern.TableOf[T](c.tables)
		asm.Matern(dst, src, m, n, scale, t.Low, t.High, t.Nu, t.LogCusp, t.Coeffs, stream)
	}
	if lean != 0 {
		nudge(dst.Data[:n], c, lean*c.slope())
	}
}

func sign(x float64) float64 {
	if x == 0 {
		return 0
	}
	return math.Copysign(1, x)
}
