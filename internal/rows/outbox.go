package rows

import (
	"unsafe"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/tune"
)

// worthStreaming reports whether Dst should bypass the caches. In place it
// should not, since reading has brought it into them.
func (j *Job[T]) worthStreaming() bool {
	if !j.Op.rewrites() || !asm.Vectorised() {
		return false
	}
	rowBytes := j.Cols * asm.SizeOf[T]()
	inPlace := unsafe.SliceData(j.Dst.Data) == unsafe.SliceData(j.Src.Data)
	aligned := bytesToLine(j.Dst.Data)%asm.SizeOf[T]() == 0 // not so, perhaps, in a mapped file
	return j.Rows > tune.Active.Rows.StreamBytes/rowBytes && rowBytes <= tune.Active.PackedBytes() && !inPlace && aligned &&
		(j.Dst.Stride == j.Cols || rowBytes >= tune.Active.Rows.RunBytes)
}

// bytesToLine returns how far s starts before a cache line.
func bytesToLine[T asm.Float](s []T) int {
	return int(-uintptr(unsafe.Pointer(unsafe.SliceData(s))) % asm.CacheLine)
}

// An outbox holds a block's results until the next block's errand streams them out.
type outbox[T asm.Float] struct {
	stage    []T
	to, from []T
}

// post sends the stage to dst: the ragged ends now, and the whole cache lines later.
func (o *outbox[T]) post(dst []T) {
	line := asm.CacheLine / asm.SizeOf[T]()
	head := min(bytesToLine(dst)/asm.SizeOf[T](), len(dst))
	tail := len(dst) - (len(dst)-head)%line
	copy(dst[:head], o.stage)
	copy(dst[tail:], o.stage[tail:])
	o.to, o.from = dst[head:tail], o.stage[head:tail]
}

func (o *outbox[T]) flush() {
	asm.Copy(asm.Vector(o.to), asm.Vector(o.from), 1, len(o.to), true)
	asm.Fence[T]()
}
