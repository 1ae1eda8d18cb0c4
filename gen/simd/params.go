package simd

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
)

// A routine declares its parameters by using them, in order. That gives both
// the generic Go function that callers see and the frame of the assembly.
type signature struct {
	params   []param // of the Go function
	args     []Arg   // of the assembly
	result   *Arg
	frame    int // bytes of arguments so far
	locals   int
	matrices []Array
}

type param struct{ name, goType string }

// An Arg is a slot in the assembly's frame. It takes a register only when it is loaded.
type Arg struct {
	f      *Func
	name   string
	goType string
	value  string // the Go expression that is passed
	offset int
	size   int
}

func (a Arg) mem() operand.Mem { return operand.NewParamAddr(a.name, a.offset) }

func (f *Func) slot(name, goType string, size int) Arg {
	offset := (f.frame + size - 1) / size * size
	f.frame = offset + size
	return Arg{f: f, name: name, goType: goType, offset: offset, size: size}
}

func (f *Func) arg(name, goType string, size int, value string) Arg {
	a := f.slot(name, goType, size)
	a.value = value
	f.args = append(f.args, a)
	return a
}

func (f *Func) param(name, goType string) { f.params = append(f.params, param{name, goType}) }

func (f *Func) floatType() string { return fmt.Sprint("float", f.Bits) }

// Load reads the argument into a new register.
func (a Arg) Load() Int {
	v := a.f.newInt()
	a.f.isa.loadArg(v, a)
	return v
}

// Store overwrites an int argument, which so serves as a variable that needs no register.
func (a Arg) Store(v Int) { a.f.isa.storeArg(a, v) }

// Bytes reads a count of numbers as a count of bytes.
func (a Arg) Bytes() Int { return a.f.ToBytes(a.Load()) }

// IsSet tests a flag.
func (a Arg) IsSet() Cond { return a.Load().NotEqual(Imm(0)) }

// Splat reads a number into every lane.
func (a Arg) Splat() Vec { return a.f.Broadcast(a.f.isa.argAddr(a)) }

// Size declares an int.
func (f *Func) Size(name string) Arg { return f.Enum(name, "int") }

// Enum declares a parameter of a named integer type.
func (f *Func) Enum(name, goType string) Arg {
	f.param(name, goType)
	if goType == "int" {
		return f.arg(name, "int", 8, name)
	}
	return f.arg(name, "int", 8, "int("+name+")")
}

// Flag declares a bool.
func (f *Func) Flag(name string) Arg {
	f.param(name, "bool")
	return f.Derived(name, name)
}

// Derived declares a flag that the Go function works out from its parameters.
func (f *Func) Derived(name, condition string) Arg { return f.arg(name, "bool", 1, condition) }

// DerivedInt is Derived for an int.
func (f *Func) DerivedInt(name, value string) Arg { return f.arg(name, "int", 8, value) }

// Len declares the length of a slice parameter.
func (f *Func) Len(a Array) Arg { return f.DerivedInt(a.base.name+"Len", "len("+a.base.name+")") }

// Scalar declares a number.
func (f *Func) Scalar(name string) Arg {
	f.param(name, "T")
	return f.arg(name, f.floatType(), f.ElemBytes(), f.floatType()+"("+name+")")
}

// Splat declares a number and reads it into every lane.
func (f *Func) Splat(name string) Vec { return f.Scalar(name).Splat() }

// An Array is a slice or a matrix. Loops keep a matrix pointing at the current row.
type Array struct {
	base, stride Arg
	row          Int
}

// Start returns the address of the first element, in a new register.
func (a Array) Start() Int { return a.base.Load() }

// Stride returns the bytes between a matrix's rows, in a new register.
func (a Array) Stride() Int { return a.stride.Bytes() }

// Slice declares a []T. The Go function panics unless it holds length
// elements; length is a Go expression.
func (f *Func) Slice(name, length string) Array { return f.SliceOf("T", name, length) }

// SliceOf is Slice for another element type.
func (f *Func) SliceOf(elem, name, length string) Array {
	f.param(name, "[]"+elem)
	return Array{base: f.arg(name, "*byte", 8, fmt.Sprintf("span(%s, %s)", name, length))}
}

// Pin keeps a slice's address in a register, for use in a hot loop.
func (a Array) Pin() Array {
	a.row = a.Start()
	return a
}

// Matrix declares a Strided[T]. The Go function panics unless it holds
// rows×cols elements; both are Go expressions.
func (f *Func) Matrix(name, rows, cols string) Array {
	f.param(name, "Strided[T]")
	return f.matrix(name, fmt.Sprintf("area(%s, %s, %s)", name, rows, cols), name+".Stride")
}

func (f *Func) matrix(name, base, stride string) Array {
	a := Array{base: f.arg(name, "*byte", 8, base), stride: f.arg(name+"Stride", "int", 8, stride), row: f.newInt()}
	f.matrices = append(f.matrices, a)
	return a
}

func (f *Func) declareResult(goType string, size int) Arg {
	if f.result != nil {
		return *f.result
	}
	f.frame = (f.frame + 7) / 8 * 8
	a := f.slot("ret", goType, size)
	f.result = &a
	return a
}

// Leave returns from the routine before its end.
func (f *Func) Leave() { f.isa.end() }

// Return makes the first lane of v the result. It comes last in a routine, or before [Func.Leave].
func (f *Func) Return(v Vec) {
	f.isa.storeFirst(f.isa.argAddr(f.declareResult(f.floatType(), f.ElemBytes())), v[0])
}

// ReturnInt makes v the result. It comes last in a routine.
func (f *Func) ReturnInt(v Int) { f.isa.storeArg(f.declareResult("int", 8), v) }
