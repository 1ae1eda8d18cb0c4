package simd

import (
	"fmt"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
)

// constants is a file's read-only data. It is static, which -dynlink needs
// of code that uses R15.
type constants struct {
	*ir.Global
	offsets map[string]int
}

func newConstants() *constants {
	global := ir.NewStaticGlobal("constants")
	global.Attributes = attr.RODATA | attr.NOPTR
	return &constants{global, map[string]int{}}
}

// find returns the offset of a list of numbers, and adds it if it is new.
func (c *constants) find(bits int, lanes []uint64) int {
	key := fmt.Sprint(bits, lanes)
	if offset, ok := c.offsets[key]; ok {
		return offset
	}
	align := min(len(lanes)*bits/8, CacheLine)
	c.Size = (c.Size + align - 1) / align * align
	c.offsets[key] = c.Size
	for _, lane := range lanes {
		if bits == 64 {
			c.Append(operand.U64(lane))
		} else {
			c.Append(operand.U32(lane))
		}
	}
	return c.offsets[key]
}
