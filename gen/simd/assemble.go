package simd

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/buildtags"
	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/printer"
	"github.com/mmcloughlin/avo/reg"
)

// A Routine is a function of package asm. Package purego has its twin.
type Routine struct {
	// Signature is that of the Go function, with the sizes that it checks:
	//
	//	[]T, [n]T   a slice, and one of at least n elements
	//	[m][n]T     a Strided[T] that holds an m×n matrix
	//	[m]*[n]T    a [][]T whose first m rows hold n elements each
	//
	// T is the storage type, float64 or float32. A size is any Go expression,
	// in which lanes and registers stand for the variant's numbers of them.
	Signature string
	Body      func(*Func)
	// Accumulator is the bits in a lane of the routine's registers, if they are not those of T.
	Accumulator int
	// Struct names a type whose fields are the parameters. The Go function takes a pointer to one.
	Struct string
	// Plain adds a function for each precision that is not generic. The compiler
	// lets arguments escape into a generic one that it meets only by inlining.
	Plain bool
}

// A Group is the routines that share their files.
type Group struct {
	Name     string
	Routines []Routine
}

// Generator is the name under which the files say that they were generated.
const Generator = "gen"

// Files returns the group's files by name: the assembly for each target, and
// for each architecture the Go functions that pick a variant.
func (g Group) Files() (map[string][]byte, error) {
	files := map[string][]byte{}
	for _, arch := range []string{"amd64", "arm64"} {
		variants := make([][]*Func, len(g.Routines))
		for _, t := range Targets {
			if t.Arch != arch {
				continue
			}
			text, err := g.assemble(t, variants)
			if err != nil {
				return nil, err
			}
			files[fmt.Sprintf("%s_%s_%s.s", g.Name, strings.ToLower(t.Name), arch)] = text
		}
		files[fmt.Sprintf("%s_%s.go", g.Name, arch)] = g.dispatch("!purego", variants)
	}
	files[g.Name+"_purego.go"] = g.dispatch("purego || !(amd64 || arm64)", make([][]*Func, len(g.Routines)))
	return files, nil
}

// assemble returns a target's file, and adds what it compiled to each routine's variants.
func (g Group) assemble(t Target, variants [][]*Func) ([]byte, error) {
	file, data := ir.NewFile(), newConstants()
	file.Includes = []string{"textflag.h"}
	file.Constraints = buildtags.Not("purego").ToConstraints()
	for i, r := range g.Routines {
		storage := []int{64, 32}
		if !parseSignature(r.Signature).generic() {
			storage = []int{r.Accumulator}
		}
		for _, bits := range storage {
			f, fn, err := r.compile(Variant{t, cmp.Or(r.Accumulator, bits), bits}, data)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", f.symbol(), err)
			}
			file.AddSection(fn)
			variants[i] = append(variants[i], f)
		}
	}
	data.Size = max(data.Size, CacheLine) // which also has the linker align it
	file.AddSection(data.Global)
	return printer.NewGoAsm(printer.Config{Name: Generator}).Print(file)
}

func (f *Func) symbol() string {
	name := f.signature.name
	return fmt.Sprintf("%s%s%sF%d", strings.ToLower(name[:1]), name[1:], f.Name, f.StorageBits)
}

// compile emits the routine with the widest bundles that fit the registers.
func (r Routine) compile(v Variant, data *constants) (f *Func, fn *ir.Function, err error) {
	for unroll := 4; unroll > 0; unroll-- {
		f = &Func{Variant: v, Unroll: unroll, constants: data, virtual: reg.NewCollection(), late: map[*ir.Instruction]late{}}
		f.isa, f.signature = v.backend(f), parseSignature(r.Signature)
		f.declare(f.signature)
		f.isa.begin()
		r.Body(f)
		f.isa.end()
		if len(f.unused) > 0 {
			return f, nil, fmt.Errorf("the body never uses %v", slices.Sorted(maps.Keys(f.unused)))
		}
		if fn, err = f.finish(f.symbol()); !errors.Is(err, errRegisters) {
			break
		}
	}
	return f, fn, err
}

// uncheckedFrame is the most bytes of locals that the linker allows a routine which does not check its stack.
const uncheckedFrame = 640

func (f *Func) finish(name string) (*ir.Function, error) {
	if len(f.nodes) >= 1<<16 {
		return nil, errors.New("too long for avo to number its registers")
	}
	fn := ir.NewFunction(name)
	if fn.Nodes, fn.LocalSize = f.nodes, f.locals; f.locals <= uncheckedFrame {
		fn.Attributes = attr.NOSPLIT
	}
	numbers, err := f.allocate(fn)
	if err != nil {
		return nil, err
	}
	fn.Nodes = nil
	for _, node := range f.nodes {
		i, ok := node.(*ir.Instruction)
		if !ok {
			fn.AddNode(node)
			continue
		}
		for _, lowered := range f.late[i].lower(numbers) {
			fn.AddInstruction(lowered)
		}
	}
	fn.Signature, err = gotypes.ParseSignature("func" + f.stub())
	return fn, err
}
