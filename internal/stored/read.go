package stored

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"

	"github.com/simdkern/simdkern/asm"
)

// A Body is what remains to be read of a form. After the first fault it gives
// zeros and allocates nothing, and [Body.End] reports that fault.
type Body struct {
	rest []byte
	err  error
}

// Open checks that data holds a form, in a version up to the newest, and returns its body.
func Open[T asm.Float](form string, newest uint32, data []byte) (*Body, error) {
	if start := data[:min(len(data), len(magic))]; string(start) != magic[:len(start)] {
		return nil, fmt.Errorf("the data is not a stored %s, or is damaged: it starts with %q and not %q", form, start, magic)
	}
	if len(data) < headerSize+checksumSize {
		return nil, fmt.Errorf("the data is truncated: it has only %d bytes", len(data))
	}
	name := string(bytes.TrimRight(data[nameAt:versionAt], "\x00"))
	version, precision, length := order.Uint32(data[versionAt:]), order.Uint32(data[precisionAt:]), order.Uint64(data[lengthAt:])
	end := len(data) - checksumSize
	switch {
	case name == form && version > newest: // first, since a later version may change all that follows
		return nil, fmt.Errorf("the data has version %d, and this release reads up to %d: a newer release wrote it, or it is damaged", version, newest)
	case uint64(len(data)) < length:
		return nil, fmt.Errorf("the data is truncated or damaged: it has %d of the %d bytes that its header states", len(data), length)
	case uint64(len(data)) > length:
		return nil, fmt.Errorf("the data has trailing bytes or is damaged: it has %d bytes, but its header states %d", len(data), length)
	case order.Uint32(data[end:]) != crc32.ChecksumIEEE(data[:end]):
		return nil, errors.New("the data is damaged: its checksum does not match")
	case name != form:
		return nil, fmt.Errorf("the data is a stored %q, not a %s", name, form)
	case version == 0:
		return nil, Damaged(errors.New("there is no version 0"))
	case precision != uint32(asm.SizeOf[T]()):
		return nil, fmt.Errorf("the data has the wrong precision: it holds a %s[float%d], not a %[1]s[%[3]T]", name, 8*uint64(precision), T(0))
	}
	return &Body{rest: data[headerSize:end]}, nil
}

// Damaged is the error for a body that no release writes, though its checksum is right.
func Damaged(cause error) error { return fmt.Errorf("the data is damaged: %w", cause) }

// Bytes reads so many items of a given size, without copying them.
func (b *Body) Bytes(items, size int) []byte {
	if b.err == nil && size > 0 && items > len(b.rest)/size {
		b.err = Damaged(fmt.Errorf("it states %d items of %d bytes where only %d bytes are left", items, size, len(b.rest)))
	}
	if b.err != nil {
		return nil
	}
	taken := b.rest[:items*size]
	b.rest = b.rest[len(taken):]
	return taken
}

// maxCount keeps the size in bytes of so many numbers within an int.
const maxCount = math.MaxInt / 8

// Count reads an integer that is not negative.
func (b *Body) Count() int {
	field := b.Bytes(1, 8)
	if b.err != nil {
		return 0
	}
	count := order.Uint64(field)
	if count > maxCount {
		b.err = fmt.Errorf("the data is damaged, or too large for this machine: it states a size of %d", count)
		return 0
	}
	return int(count)
}

// Numbers reads rows×cols numbers. It allocates only as many as the body holds.
func Numbers[T asm.Float](b *Body, rows, cols int) []T {
	field := b.Bytes(rows, cols*asm.SizeOf[T]())
	numbers := make([]T, len(field)/asm.SizeOf[T]())
	_, _ = binary.Decode(field, order, numbers) // the sizes agree
	return numbers
}

// End returns the first fault, or an error if some of the body is unread.
func (b *Body) End() error {
	if b.err == nil && len(b.rest) > 0 {
		return Damaged(fmt.Errorf("%d bytes are left over", len(b.rest)))
	}
	return b.err
}
