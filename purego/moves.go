package purego

// Copy copies an m×n matrix.
func Copy[T Float](dst, src Strided[T], m, n int, _ bool) {
	for i := range m {
		copy(dst.Row(i, n), src.Row(i, n))
	}
}

// Pack copies each whole panel of a k×n matrix to a row of dst. A panel is as wide as the back end's [Tile].
func Pack[T Float](dst, src Strided[T], k, n int) {
	for l := range k {
		for row, at := src.Row(l, n), l*Panel; len(row) >= Panel; row, at = row[Panel:], at+dst.Stride {
			to := (*[Panel]T)(dst.Data[at:])
			to[0], to[1], to[2], to[3] = row[0], row[1], row[2], row[3]
		}
	}
}

// PackTransposed is [Pack] of the transpose of src.
func PackTransposed[T Float](dst, src Strided[T], k, n int) {
	for panel := range n / Panel {
		Transpose(Strided[T]{Data: dst.Row(panel, k*Panel), Stride: Panel}, src.From(panel*Panel, 0), Panel, k)
	}
}

// Transpose sets the n×m matrix dst to the transpose of src, which it does not overlap.
func Transpose[T Float](dst, src Strided[T], m, n int) {
	i := 0
	for ; i+4 <= m; i += 4 {
		r0 := src.Row(i, n)
		r1, r2, r3 := src.Row(i+1, n)[:len(r0)], src.Row(i+2, n)[:len(r0)], src.Row(i+3, n)[:len(r0)]
		for j, at := 0, i; j < len(r0); j, at = j+1, at+dst.Stride {
			to := dst.Data[at : at+4 : at+4]
			to[0], to[1], to[2], to[3] = r0[j], r1[j], r2[j], r3[j]
		}
	}
	for ; i < m; i++ {
		for j, v := range src.Row(i, n) {
			*dst.At(j, i) = v
		}
	}
}

// TransposeSlices is [Transpose] for rows that lie anywhere.
func TransposeSlices[T Float](dst Strided[T], src [][]T, n int) {
	for i, row := range src {
		for j, v := range row[:n:len(row)] {
			*dst.At(j, i) = v
		}
	}
}

// Widen copies an m×n matrix to float64.
func Widen[T Float](dst Strided[float64], src Strided[T], m, n int) { convert(dst, src, m, n) }

// Narrow rounds an m×n matrix from float64.
func Narrow[T Float](dst Strided[T], src Strided[float64], m, n int) { convert(dst, src, m, n) }

func convert[To, From Float](dst Strided[To], src Strided[From], m, n int) {
	for i := range m {
		out := dst.Row(i, n)
		for j, v := range src.Row(i, n) {
			out[j] = To(v)
		}
	}
}

// AddWidened adds an m×n matrix to one of float64.
func AddWidened[T Float](dst Strided[float64], src Strided[T], m, n int) {
	for i := range m {
		out := dst.Row(i, n)
		for j, v := range src.Row(i, n) {
			out[j] += float64(v)
		}
	}
}

// Fence orders this goroutine's streamed stores before its later ones.
func Fence[T Float]() {}
