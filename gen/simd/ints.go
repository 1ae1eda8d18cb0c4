package simd

import (
	"math/bits"

	"github.com/mmcloughlin/avo/reg"
)

// An Int is a general register: a count or an address.
type Int struct{ r reg.GPVirtual }

// An Imm is an integer known at generation time.
type Imm int

// An Operand is an Int or an Imm.
type Operand interface{ operand() }

func (Int) operand() {}
func (Imm) operand() {}

type intOp int

const (
	intAdd intOp = iota
	intSub
	intMul // of registers
	intAnd
	intOr
	intShiftLeft  // by an Imm
	intShiftRight // by an Imm
)

func (f *Func) newInt() Int { return Int{f.virtual.GP64()} }

func (f *Func) intOp(op intOp, a Int, b Operand) Int {
	dst := f.newInt()
	f.isa.intOp(op, dst, a, b)
	return dst
}

// Int returns a new variable that starts as v.
func (f *Func) Int(v Operand) Int {
	dst := f.newInt()
	f.SetInt(dst, v)
	return dst
}

// SetInt assigns to a variable.
func (f *Func) SetInt(dst Int, v Operand) { f.isa.setInt(dst, v) }

// Advance adds to a variable.
func (f *Func) Advance(v Int, by Operand) { f.isa.intOp(intAdd, v, v, by) }

// Plus returns a+b.
func (f *Func) Plus(a Int, b Operand) Int { return f.intOp(intAdd, a, b) }

// Minus returns a−b.
func (f *Func) Minus(a Int, b Operand) Int { return f.intOp(intSub, a, b) }

// Times returns a·b.
func (f *Func) Times(a, b Int) Int { return f.intOp(intMul, a, b) }

// Masked returns a&b.
func (f *Func) Masked(a Int, b Operand) Int { return f.intOp(intAnd, a, b) }

// Shifted returns a<<left, or a>>−left.
func (f *Func) Shifted(a Int, left int) Int {
	if left == 0 {
		return f.Int(a)
	}
	if left < 0 {
		return f.intOp(intShiftRight, a, Imm(-left))
	}
	return f.intOp(intShiftLeft, a, Imm(left))
}

// ToBytes turns a count of numbers into a count of bytes.
func (f *Func) ToBytes(n Int) Int { return f.Shifted(n, Log2(f.ElemBytes())) }

// ToCount turns a count of bytes into a count of numbers.
func (f *Func) ToCount(bytes Int) Int { return f.Shifted(bytes, -Log2(f.ElemBytes())) }

// Limit lowers the variable v to bound if it is greater.
func (f *Func) Limit(v Int, bound Operand) {
	f.If(v.Greater(bound), func() { f.SetInt(v, bound) })
}

// LoadInt reads eight bytes.
func (f *Func) LoadInt(at Addr) Int {
	dst := f.newInt()
	f.isa.loadInt(dst, at)
	return dst
}

// StoreInt writes eight bytes.
func (f *Func) StoreInt(at Addr, v Int) { f.isa.storeInt(at, v) }

// Log2 returns the exponent of a power of two.
func Log2(n int) int { return bits.Len(uint(n)) - 1 }

// A Cond is a signed comparison of integers.
type Cond struct {
	a     Int
	order order
	b     Operand
}

// Opposite orders differ in their lowest bit.
type order int

const (
	equal order = iota
	notEqual
	less
	atLeast
	greater
	atMost
)

// Equal is a == b.
func (a Int) Equal(b Operand) Cond { return Cond{a, equal, b} }

// NotEqual is a != b.
func (a Int) NotEqual(b Operand) Cond { return Cond{a, notEqual, b} }

// Less is a < b.
func (a Int) Less(b Operand) Cond { return Cond{a, less, b} }

// AtLeast is a >= b.
func (a Int) AtLeast(b Operand) Cond { return Cond{a, atLeast, b} }

// Greater is a > b.
func (a Int) Greater(b Operand) Cond { return Cond{a, greater, b} }

// AtMost is a <= b.
func (a Int) AtMost(b Operand) Cond { return Cond{a, atMost, b} }

func (c Cond) not() Cond { return Cond{c.a, c.order ^ 1, c.b} }

// If runs body when c holds.
func (f *Func) If(c Cond, body func()) {
	skip := f.newLabel("skip")
	f.isa.branch(c.not(), skip)
	body()
	f.place(skip)
}

// IfElse runs yes when c holds, and no otherwise.
func (f *Func) IfElse(c Cond, yes, no func()) {
	done := f.newLabel("done")
	f.If(c, func() {
		yes()
		f.isa.jump(done)
	})
	no()
	f.place(done)
}

// Switch runs body(i) for the i in [0, n) that v equals.
func (f *Func) Switch(v Int, n int, body func(i int)) {
	done := f.newLabel("done")
	for i := range n - 1 {
		f.If(v.Equal(Imm(i)), func() {
			body(i)
			f.isa.jump(done)
		})
	}
	body(n - 1)
	f.place(done)
}

// While runs body as long as c holds. Body changes c's variables.
func (f *Func) While(c Cond, body func()) {
	f.If(c, func() { f.DoWhile(c, body) })
}

// Repeat is While for a condition that is worked out each time, and so holds no register meanwhile.
func (f *Func) Repeat(c func() Cond, body func()) {
	loop := f.newLabel("loop")
	f.place(loop)
	f.If(c(), func() {
		body()
		f.isa.jump(loop)
	})
}

// DoWhile runs body, and again as long as c holds.
func (f *Func) DoWhile(c Cond, body func()) {
	loop := f.newLabel("loop")
	f.place(loop)
	body()
	f.isa.branch(c, loop)
}

// AlignLoop starts the next instruction on a fetch boundary.
func (f *Func) AlignLoop() { f.isa.alignLoop() }
