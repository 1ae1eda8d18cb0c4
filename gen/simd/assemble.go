package simd

import (
	"errors"
	"fmt"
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
	Name string
	Body func(*Func)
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
	var funcs map[string][]*Func // by routine, for one architecture
	for _, arch := range []string{"amd64", "arm64"} {
		funcs = map[string][]*Func{}
		for _, t := range Targets {
			if t.Arch != arch {
				continue
			}
			text, err := g.assemble(t, funcs)
			if err != nil {
				return nil, err
			}
			files[fmt.Sprintf("%s_%s_%s.s", g.Name, strings.ToLower(t.Name), arch)] = text
		}
		files[fmt.Sprintf("%s_%s.go", g.Name, arch)] = g.dispatch("!purego", funcs, true)
	}
	files[g.Name+"_purego.go"] = g.dispatch("purego || !(amd64 || arm64)", funcs, false)
	return files, nil
}

func (g Group) assemble(t Target, funcs map[string][]*Func) ([]byte, error) {
	file, data := ir.NewFile(), newConstants()
	file.Includes = []string{"textflag.h"}
	file.Constraints = buildtags.Not("purego").ToConstraints()
	for _, r := range g.Routines {
		for _, v := range []Variant{{t, 64}, {t, 32}} {
			f, fn, err := r.compile(v, data)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", r.symbol(v), err)
			}
			file.AddSection(fn)
			funcs[r.Name] = append(funcs[r.Name], f)
		}
	}
	data.Size = max(data.Size, CacheLine) // which also has the linker align it
	file.AddSection(data.Global)
	return printer.NewGoAsm(printer.Config{Name: Generator}).Print(file)
}

func (r Routine) symbol(v Variant) string {
	return fmt.Sprintf("%s%s%sF%d", strings.ToLower(r.Name[:1]), r.Name[1:], v.Name, v.Bits)
}

// compile emits the routine with the widest bundles that fit the registers.
func (r Routine) compile(v Variant, data *constants) (f *Func, fn *ir.Function, err error) {
	for unroll := 4; unroll > 0; unroll-- {
		f = &Func{Variant: v, Unroll: unroll, constants: data, virtual: reg.NewCollection(), late: map[*ir.Instruction]late{}}
		f.isa = v.backend(f)
		f.isa.begin()
		r.Body(f)
		f.isa.end()
		if fn, err = f.finish(r.symbol(v)); !errors.Is(err, errRegisters) {
			break
		}
	}
	return f, fn, err
}

func (f *Func) finish(name string) (*ir.Function, error) {
	if len(f.nodes) >= 1<<16 {
		return nil, errors.New("too long for avo to number its registers")
	}
	fn := ir.NewFunction(name)
	fn.Attributes, fn.Nodes, fn.LocalSize = attr.NOSPLIT, f.nodes, f.locals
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
