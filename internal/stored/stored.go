// Package stored is the envelope that every binary form shares: a header, the
// form's own body, and a checksum. docs/storing.md gives the bytes, which every
// later release must read.
package stored

import (
	"encoding/binary"
	"hash/crc32"

	"github.com/simdkern/simdkern/asm"
)

const magic = "simdkern"

// These are the places of the header's fields, and the sizes of the envelope's two ends.
const (
	nameAt      = 8
	versionAt   = 16
	precisionAt = 20
	lengthAt    = 24

	headerSize   = 32
	checksumSize = 4
)

var order = binary.LittleEndian

// Begin returns a header, to which the caller appends the body. A form's name has at most eight bytes.
func Begin[T asm.Float](form string, version uint32) []byte {
	data := make([]byte, headerSize)
	copy(data, magic)
	copy(data[nameAt:versionAt], form)
	order.PutUint32(data[versionAt:], version)
	order.PutUint32(data[precisionAt:], uint32(asm.SizeOf[T]()))
	return data
}

// AppendCounts appends integers that are not negative.
func AppendCounts(data []byte, counts ...int) []byte {
	for _, count := range counts {
		data = order.AppendUint64(data, uint64(count))
	}
	return data
}

// AppendNumbers appends the bits of some numbers.
func AppendNumbers[T asm.Float](data []byte, numbers []T) []byte {
	data, _ = binary.Append(data, order, numbers) // only a type of no fixed size can fail
	return data
}

// Seal completes what [Begin] began.
func Seal(data []byte) []byte {
	order.PutUint64(data[lengthAt:], uint64(len(data))+checksumSize)
	return order.AppendUint32(data, crc32.ChecksumIEEE(data))
}
