package simd

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/reg"
)

var errRegisters = errors.New("out of registers")

// An allocation numbers the virtual registers.
type allocation map[reg.ID]int

func (a allocation) of(r register) int { return a[r.ID()] }

// allocate colours the registers on avo's liveness analysis. Unlike avo's own
// allocator it knows each target's limits, so a 17th YMM value is an error,
// and it prefers the register that saves a move before a destructive FMA.
func (f *Func) allocate(fn *ir.Function) (allocation, error) {
	for _, run := range []func(*ir.Function) error{pass.LabelTarget, pass.CFG, pass.Liveness} {
		if err := run(fn); err != nil {
			return nil, err
		}
	}
	instructions := fn.Instructions()
	for id := range instructions[0].LiveIn {
		if id.IsVirtual() {
			return nil, fmt.Errorf("register %d of kind %d is read before it is written", id.Index(), id.Kind())
		}
	}

	conflicts, copies := map[reg.ID][]reg.ID{}, map[reg.ID][]register{}
	for _, i := range instructions {
		for _, out := range i.OutputRegisters() {
			for live := range i.LiveOut {
				if live != out.ID() && live.Kind() == out.Kind() {
					conflicts[out.ID()] = append(conflicts[out.ID()], live)
					conflicts[live] = append(conflicts[live], out.ID())
				}
			}
			if f.late[i].copies {
				in := i.InputRegisters()[0]
				copies[out.ID()], copies[in.ID()] = append(copies[out.ID()], in), append(copies[in.ID()], out)
			}
		}
	}

	numbers := allocation{}
	for _, i := range instructions {
		for _, out := range i.OutputRegisters() {
			if _, done := numbers[out.ID()]; done {
				continue
			}
			var candidates []int
			for _, r := range slices.Concat(copies[out.ID()], f.late[i].reuses) {
				if n, ok := numbers[r.ID()]; ok {
					candidates = append(candidates, n)
				}
			}
			var taken uint64
			for _, other := range conflicts[out.ID()] {
				if n, ok := numbers[other]; ok {
					taken |= 1 << n
				}
			}
			candidates = append(candidates, f.usable(out.Kind())...)
			free := slices.IndexFunc(candidates, func(n int) bool { return taken>>n&1 == 0 })
			if free < 0 {
				return nil, fmt.Errorf("%w of kind %d at %s", errRegisters, out.Kind(), i.Opcode)
			}
			numbers[out.ID()] = candidates[free]
		}
	}
	return numbers, nil
}

func (f *Func) usable(kind reg.Kind) []int {
	switch kind {
	case reg.KindGP:
		return f.integers
	case reg.KindOpmask:
		return []int{1, 2, 3, 4, 5, 6, 7} // K0 cannot mask
	}
	vectors := make([]int, f.Registers)
	for i := range vectors {
		vectors[i] = i
	}
	return vectors
}
