package simd

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A frame is the assembly's arguments: first those that follow from the
// signature, then any that the routine derives from them, then the results.
type frame struct {
	args, results []Arg
	size          int // of the arguments so far, in bytes
	locals        int

	scalars  map[string]Arg
	arrays   map[string]Array
	unused   map[string]bool
	matrices []Array
}

// An Arg is a slot in the frame. It takes a register only when it is loaded.
type Arg struct {
	f      *Func
	name   string
	goType string
	value  string // the Go expression that is passed
	offset int
	size   int
}

// mem is the slot's address. A negative offset is among the locals.
func (a Arg) mem() operand.Mem {
	if a.offset < 0 {
		return operand.Mem{Symbol: operand.Symbol{Name: "local"}, Base: reg.StackPointer, Disp: a.offset}
	}
	return operand.NewParamAddr(a.name, a.offset)
}

var sizes = map[string]int{"bool": 1, "int8": 1, "uint8": 1, "int32": 4, "float32": 4, "float64": 8, "int": 8, "*byte": 8}

func (f *Func) slot(name, goType string) Arg {
	size := sizes[goType]
	offset := (f.size + size - 1) / size * size
	f.size = offset + size
	return Arg{f: f, name: name, goType: goType, offset: offset, size: size}
}

// arg adds an argument. Its value may speak of the variant's lanes and registers.
func (f *Func) arg(name, goType, value string) Arg {
	if f.results != nil {
		panic(name + " is derived after the routine has returned")
	}
	a := f.slot(strings.ToLower(name[:1])+name[1:], goType)
	a.value = strings.NewReplacer("lanes", fmt.Sprint(f.Lanes()), "registers", fmt.Sprint(f.Registers)).Replace(value)
	f.args = append(f.args, a)
	return a
}

// concrete replaces T by the variant's storage type.
func (f *Func) concrete(goType string) string {
	return typeParameter.ReplaceAllString(goType, fmt.Sprint("float", f.StorageBits))
}

// declare lays out the frame. The Go function checks the sizes of the arrays on the way in.
func (f *Func) declare(s signature) {
	f.scalars, f.arrays, f.unused = map[string]Arg{}, map[string]Array{}, map[string]bool{}
	for _, p := range s.params {
		elem := f.concrete(p.elem)
		a := Array{name: p.name, elemBytes: sizes[elem]}
		f.unused[p.name] = true
		switch p.kind {
		case scalar:
			value := p.name
			if sizes[elem] == 0 {
				elem = "int"
			}
			if elem != p.elem {
				value = elem + "(" + value + ")"
			}
			f.scalars[p.name] = f.arg(p.name, elem, value)
		case slice:
			a.base = f.arg(p.name, "*byte", fmt.Sprintf("span(%s, %s)", p.name, p.cols))
			f.arrays[p.name] = a
		case rowList:
			a.base = f.arg(p.name, "*byte", fmt.Sprintf("span(%[1]s, rowCount(%[1]s, %s, %s))", p.name, p.rows, p.cols))
			f.arrays[p.name] = a
		case matrix:
			f.arrays[p.name] = f.matrix(a, fmt.Sprintf("area(%s, %s, %s)", p.name, p.rows, p.cols), p.name+".Stride")
		}
	}
}

func (f *Func) matrix(a Array, base, stride string) Array {
	a.base, a.stride, a.row = f.arg(a.name, "*byte", base), f.arg(a.name+"Stride", "int", stride), f.newInt()
	f.matrices = append(f.matrices, a)
	return a
}

func lookUp[V Arg | Array](f *Func, declared map[string]V, name string) V {
	v, ok := declared[name]
	if !ok {
		panic(fmt.Sprintf("%s is not among %v", name, slices.Sorted(maps.Keys(declared))))
	}
	delete(f.unused, name)
	return v
}

// Arg returns a parameter that is a number or a flag.
func (f *Func) Arg(name string) Arg { return lookUp(f, f.scalars, name) }

// Array returns a parameter that is a slice or a matrix.
func (f *Func) Array(name string) Array { return lookUp(f, f.arrays, name) }

// Splat reads a parameter into every lane.
func (f *Func) Splat(name string) Vec { return f.Arg(name).Splat() }

// Derived adds a flag that the Go function works out from its parameters.
func (f *Func) Derived(name, condition string) Arg { return f.arg(name, "bool", condition) }

// DerivedInt is Derived for an int.
func (f *Func) DerivedInt(name, value string) Arg { return f.arg(name, "int", value) }

// Len adds the length of a slice.
func (f *Func) Len(a Array) Arg { return f.DerivedInt(a.name+"Len", "len("+a.name+")") }

// Load reads the argument into a new register.
func (a Arg) Load() Int {
	v := a.f.newInt()
	a.f.isa.loadArg(v, a)
	return v
}

// Bytes reads a count of numbers as the bytes that they take in registers.
func (a Arg) Bytes() Int { return a.f.ToBytes(a.Load()) }

// IsSet tests a flag.
func (a Arg) IsSet() Cond { return a.Load().NotEqual(Imm(0)) }

// Splat reads a number into every lane.
func (a Arg) Splat() Vec {
	if a.size != a.f.ElemBytes() {
		panic(a.name + " is not of the accumulator's type")
	}
	return a.f.Broadcast(a.f.isa.argAddr(a))
}

// A Variable is an integer in the frame, which so needs no register.
type Variable struct{ slot Arg }

// Variable returns one that starts as v.
func (f *Func) Variable(v Int) Variable {
	f.locals += 8
	variable := Variable{Arg{f: f, offset: -f.locals, size: 8}}
	variable.Store(v)
	return variable
}

// Load reads the variable into a new register.
func (v Variable) Load() Int { return v.slot.Load() }

// Store sets the variable.
func (v Variable) Store(to Int) { v.slot.f.isa.storeArg(v.slot, to) }

// Add adds to the variable.
func (v Variable) Add(by Operand) { v.Store(v.slot.f.Plus(v.Load(), by)) }

// An Array is a slice or a matrix. Loops keep a matrix pointing at the current row.
type Array struct {
	name         string
	elemBytes    int
	base, stride Arg
	row          Int
}

// Start returns the address of the first element, in a new register.
func (a Array) Start() Int { return a.base.Load() }

// Stride returns the bytes between a matrix's rows, in a new register.
func (a Array) Stride() Int { return a.base.f.Shifted(a.stride.Load(), Log2(a.elemBytes)) }

// Pin keeps a slice's address in a register, for use in a hot loop.
func (a Array) Pin() Array {
	a.row = a.Start()
	return a
}

func (f *Func) result(i int) Arg {
	if f.results == nil {
		f.size = (f.size + 7) / 8 * 8
		for j, goType := range f.signature.results {
			f.results = append(f.results, f.slot(strings.TrimSuffix(fmt.Sprint("ret", j), "0"), f.concrete(goType)))
		}
	}
	return f.results[i]
}

// Leave returns from the routine before its end.
func (f *Func) Leave() { f.isa.end() }

// Return makes the first lane of each value a result. It comes last in a routine, or before [Func.Leave].
func (f *Func) Return(values ...Vec) {
	for i, v := range values {
		f.isa.storeFirst(f.isa.argAddr(f.result(i)), v[0])
	}
}

// ReturnInt makes v the result. It comes last in a routine.
func (f *Func) ReturnInt(v Int) { f.isa.storeArg(f.result(0), v) }

// stub is the signature of the assembly.
func (f *frame) stub() string {
	var args, results []string
	for _, a := range f.args {
		args = append(args, a.name+" "+a.goType)
	}
	for _, a := range f.results {
		results = append(results, a.goType)
	}
	return "(" + strings.Join(args, ", ") + ")" + resultList(results)
}

func resultList(goTypes []string) string {
	if len(goTypes) == 0 {
		return ""
	}
	return " (" + strings.Join(goTypes, ", ") + ")"
}
