package purego

// Copy copies an m×n matrix.
func Copy[T Float](dst, src Strided[T], m, n int, _ bool) {
	for i := range m {
		copy(dst.Row(i, n), src.Row(i, n))
	}
}

// Transpose sets the n×m matrix dst to the transpose of src, which it does not overlap.
func Transpose[T Float](dst, src Strided[T], m, n int) {
	for i := range m {
		for j, v := range src.Row(i, n) {
			*dst.At(j, i) = v
		}
	}
}

// Fence orders this goroutine's streamed stores before its later ones.
func Fence[T Float]() {}
