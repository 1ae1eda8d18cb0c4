package dense

import "github.com/simdkern/simdkern/asm"

// Gather copies the rows of src at some places to dst, with no gaps between them.
func Gather[T asm.Float](dst []T, src asm.Strided[T], places []int, cols int) {
	switch {
	case cols == 1:
		for to, i := range places {
			dst[to] = src.Data[i*src.Stride]
		}
	case cols <= 4: // a call of copy would cost more
		for to, i := range places {
			row := dst[to*cols:][:cols]
			for l, v := range src.Row(i, cols) {
				row[l] = v
			}
		}
	default:
		for to, i := range places {
			copy(dst[to*cols:], src.Row(i, cols))
		}
	}
}
