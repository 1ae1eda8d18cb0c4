package simd

import (
	"fmt"
	"math"
	"slices"
)

// A Vec is a bundle of vector registers that holds consecutive numbers. An
// operation is emitted once for each register, so independent chains are
// interleaved. A bundle of one combines with a bundle of any width.
type Vec []register

// A Mask has a truth value for each lane of a Vec.
type Mask []register

type vecOp int

const (
	opAdd vecOp = iota
	opSub
	opMul
	opDiv
	opMin       // b if b is NaN; unspecified if a is
	opMax       // likewise
	opMinNumber // b if a is NaN
	opMaxNumber // likewise
	opLeast
	opAbsDiff
	opAnd
	opOr
	opXor
	opAddBits
	opSubBits
)

type relation int

const (
	isEqual relation = iota
	isNotEqual
	isLess
	isNotLess
	isNotAtLeast
	isLessBits
)

func nth(bundle []register, i int) register {
	if len(bundle) == 1 {
		return bundle[0]
	}
	return bundle[i]
}

// each applies op to the first registers of all bundles, then the second ones, and so on.
func each(op func(r ...register) register, bundles ...[]register) []register {
	width := 0
	for _, b := range bundles {
		width = max(width, len(b))
	}
	result := make([]register, width)
	for i := range result {
		var operands []register
		for _, b := range bundles {
			if len(b) != 1 && len(b) != width {
				panic(fmt.Sprintf("a bundle of %d meets one of %d", len(b), width))
			}
			operands = append(operands, nth(b, i))
		}
		result[i] = op(operands...)
	}
	return result
}

func (f *Func) arith(op vecOp, a, b Vec) Vec {
	return each(func(r ...register) register { return f.isa.arith(op, r[0], r[1]) }, a, b)
}

// Zeros returns a new variable of the given width.
func (f *Func) Zeros(width int) Vec {
	v := make(Vec, width)
	for i := range v {
		v[i] = f.isa.zero()
	}
	return v
}

// Var returns a new variable of the given width that starts as v.
func (f *Func) Var(width int, v Vec) Vec {
	dst := make(Vec, width)
	for i := range dst {
		dst[i] = f.isa.newVector()
	}
	f.Set(dst, v)
	return dst
}

// Set assigns to a variable.
func (f *Func) Set(dst, v Vec) {
	for i, r := range dst {
		f.isa.move(r, nth(v, i))
	}
}

// Const loads x into every lane, here. Call it outside a loop to keep it in a register.
func (f *Func) Const(x float64) Vec { return f.ConstBits(f.BitsOf(x)) }

// ConstBits loads a bit pattern into every lane.
func (f *Func) ConstBits(pattern uint64) Vec {
	return Vec{f.isa.constant(slices.Repeat([]uint64{pattern}, f.Lanes()))}
}

// Table loads a list of numbers that fills whole registers.
func (f *Func) Table(values []float64) Vec {
	var v Vec
	for chunk := range slices.Chunk(values, f.Lanes()) {
		lanes := make([]uint64, len(chunk))
		for i, x := range chunk {
			lanes[i] = f.BitsOf(x)
		}
		v = append(v, f.isa.constant(lanes))
	}
	return v
}

// Round rounds x to the routine's precision.
func (f *Func) Round(x float64) float64 { return Pick(f.Variant, x, float64(float32(x))) }

// BitsOf returns the bit pattern of x in the routine's precision.
func (f *Func) BitsOf(x float64) uint64 {
	return Pick(f.Variant, math.Float64bits(x), uint64(math.Float32bits(float32(x))))
}

// SignBit has only the sign of each lane set.
func (f *Func) SignBit() Vec { return f.ConstBits(1 << (f.Bits - 1)) }

// Add returns a+b.
func (f *Func) Add(a, b Vec) Vec { return f.arith(opAdd, a, b) }

// Sub returns a−b.
func (f *Func) Sub(a, b Vec) Vec { return f.arith(opSub, a, b) }

// Mul returns a·b.
func (f *Func) Mul(a, b Vec) Vec { return f.arith(opMul, a, b) }

// Div returns a/b.
func (f *Func) Div(a, b Vec) Vec { return f.arith(opDiv, a, b) }

// AtMost lowers x to bound, which is never NaN. A NaN in x stays.
func (f *Func) AtMost(x, bound Vec) Vec { return f.arith(opMin, bound, x) }

// AtLeast raises x to bound, which is never NaN. A NaN in x stays.
func (f *Func) AtLeast(x, bound Vec) Vec { return f.arith(opMax, bound, x) }

// Lower returns the lesser of best and x, and passes over a NaN in x.
func (f *Func) Lower(best, x Vec) Vec { return f.arith(opMinNumber, x, best) }

// Higher returns the greater of best and x, and passes over a NaN in x.
func (f *Func) Higher(best, x Vec) Vec { return f.arith(opMaxNumber, x, best) }

// Min is Go's min: NaN wins, and −0 is less than 0.
func (f *Func) Min(a, b Vec) Vec { return f.arith(opLeast, a, b) }

// Abs returns |a|.
func (f *Func) Abs(a Vec) Vec { return f.And(a, f.ConstBits(1<<(f.Bits-1)-1)) }

// AbsDiff returns |a−b|.
func (f *Func) AbsDiff(a, b Vec) Vec { return f.arith(opAbsDiff, a, b) }

// And works on the bits.
func (f *Func) And(a, b Vec) Vec { return f.arith(opAnd, a, b) }

// Or works on the bits.
func (f *Func) Or(a, b Vec) Vec { return f.arith(opOr, a, b) }

// Xor works on the bits.
func (f *Func) Xor(a, b Vec) Vec { return f.arith(opXor, a, b) }

// AddBits adds the lanes as integers.
func (f *Func) AddBits(a, b Vec) Vec { return f.arith(opAddBits, a, b) }

// SubBits subtracts the lanes as integers.
func (f *Func) SubBits(a, b Vec) Vec { return f.arith(opSubBits, a, b) }

// ShiftBits returns a<<left, or a>>−left, on unsigned lanes.
func (f *Func) ShiftBits(a Vec, left int) Vec {
	return each(func(r ...register) register { return f.isa.shift(r[0], left) }, a)
}

// Sqrt is correctly rounded.
func (f *Func) Sqrt(a Vec) Vec {
	return each(func(r ...register) register { return f.isa.sqrt(r[0]) }, a)
}

func (f *Func) fma(a, b, c Vec, subtract bool) Vec {
	return each(func(r ...register) register {
		dst := f.isa.newVector()
		f.isa.fma(dst, r[0], r[1], r[2], subtract)
		return dst
	}, a, b, c)
}

// MulAdd returns c+a·b, rounded once.
func (f *Func) MulAdd(a, b, c Vec) Vec { return f.fma(a, b, c, false) }

// MulSub returns c−a·b, rounded once.
func (f *Func) MulSub(a, b, c Vec) Vec { return f.fma(a, b, c, true) }

// AddProduct adds a·b to the variable sum. Only here may b be a [Func.Factor].
func (f *Func) AddProduct(sum, a, b Vec) {
	for i, r := range sum {
		f.isa.fma(r, nth(a, i), nth(b, i), r, false)
	}
}

// AddLaneProduct adds a times one lane of b to the variable sum. It needs [Target.LaneProducts].
func (f *Func) AddLaneProduct(sum, a, b Vec, lane int) {
	for i, r := range sum {
		f.isa.fmaLane(r, a[i], b[0], lane)
	}
}

// Polynomial evaluates coefficients, lowest power first, by Horner's rule.
func (f *Func) Polynomial(x Vec, coefficients []float64) Vec {
	// NEON's FMA overwrites what it adds to, so each step starts from a fresh
	// constant. Above the terms that decide the rounding, one step takes two.
	const singly = 3
	var square Vec
	if !f.keepsAddend && len(coefficients) > singly+3 {
		square = f.Mul(x, x)
	}
	k := len(coefficients) - 1
	sum := f.Const(coefficients[k])
	for ; square != nil && k-2 >= singly; k -= 2 {
		sum = f.MulAdd(sum, square, f.mulAddConst(f.Const(coefficients[k-1]), x, coefficients[k-2]))
	}
	for ; k > 0; k-- {
		sum = f.mulAddConst(sum, x, coefficients[k-1])
	}
	return sum
}

// mulAddConst returns a·b + c. NEON uses up a copy of c for each register:
// half are loaded and half are moved, to share the work between the pipes.
func (f *Func) mulAddConst(a, b Vec, c float64) Vec {
	if f.keepsAddend {
		return f.MulAdd(a, b, f.Const(c))
	}
	var sum, addend Vec
	for i := range max(len(a), len(b)) {
		if i%2 == 0 {
			addend = f.Const(c)
		}
		sum = append(sum, f.MulAdd(Vec{nth(a, i)}, Vec{nth(b, i)}, addend)...)
	}
	return sum
}

// Lookup picks from a [Func.Table] of 16 numbers by the low four bits of each
// lane. It needs [Target.Tables].
func (f *Func) Lookup(table, index Vec) Vec {
	return each(func(r ...register) register { return f.isa.lookup(table, r[0]) }, index)
}

// Scale returns a·2^⌊n⌋ where live is true and 0 elsewhere. It needs [Target.Tables].
func (f *Func) Scale(live Mask, a, n Vec) Vec {
	return each(func(r ...register) register { return f.isa.scale(r[0], r[1], r[2]) }, live, a, n)
}

// PowerOfEighths takes the low bits of each lane for an exponent field with three bits of fraction, and
// returns that power of two. The table holds the powers from 1 up to 2. It needs [Target.Eighths].
func (f *Func) PowerOfEighths(table []float64, n Vec) Vec {
	// The fraction is shifted along with the field, so the table takes it away again.
	patterns := make([]uint64, len(table))
	for i, power := range table {
		patterns[i] = f.BitsOf(power) - f.BitsOf(1+float64(i)/8)
	}
	return f.isa.powerOfEighths(patterns, n)
}

// Fold combines all lanes of v, and leaves the result in every lane of one register.
func (f *Func) Fold(v Vec, combine func(a, b Vec) Vec) Vec {
	return f.FoldEach(foldBundle(v, combine), 1, combine)
}

// foldBundle combines the registers of v into one.
func foldBundle(v Vec, combine func(a, b Vec) Vec) Vec {
	for len(v) > 1 {
		half := len(v) / 2
		v = append(combine(v[:half], v[len(v)-half:]), v[half:len(v)-half]...)
	}
	return v
}

// FoldEach combines the lanes within each register of v and gathers the
// results, in order, in one register. The lanes meet in the same order
// whatever the width of v, which is a power of two. It resumes at registers
// that already gather the given number of results.
func (f *Func) FoldEach(v Vec, gathered int, combine func(a, b Vec) Vec) Vec {
	return f.FoldUntil(v, gathered, f.Lanes(), combine)
}

// FoldUntil is the part of [Func.FoldEach] that takes the registers from
// gathering one number of results to another.
func (f *Func) FoldUntil(v Vec, from, to int, combine func(a, b Vec) Vec) Vec {
	for ; from < to; from *= 2 {
		var next Vec
		for pair := range slices.Chunk(v, 2) {
			even, odd := f.isa.unzip(pair[0], pair[len(pair)-1], from >= f.QuadLanes())
			next = append(next, combine(Vec{even}, Vec{odd})...)
		}
		v = next
	}
	return v
}
