package purego

// LargestAbs returns the largest |x[i]| that is not NaN, or 0.
func LargestAbs[T Float](x []T) (largest T) {
	for _, v := range x {
		if v = max(v, -v); v > largest {
			largest = v
		}
	}
	return largest
}

// Swap exchanges x with the start of y.
func Swap[T Float](x, y []T) {
	for i, v := range y[:len(x)] {
		x[i], y[i] = v, x[i]
	}
}

// Triangle multiplies the m×n matrix x from the left by a triangle of t or, to
// solve, by its inverse. Entry (i, l) is t[i][l·tStep]. The other triangle is
// not read, and neither is a unit diagonal.
func Triangle[T Float](x Strided[T], m, n int, t Strided[T], tStep int, upper, unit, solve bool) {
	for i := range m {
		if solve == upper {
			i = m - 1 - i
		}
		row, first, end, sign := x.Row(i, n), 0, i, T(-1)
		if upper {
			first, end = i+1, m
		}
		if !solve {
			sign = 1
			for j := 0; j < n && !unit; j++ {
				row[j] *= *t.At(i, i*tStep)
			}
		}
		for l := first; l < end; l++ {
			Axpy(sign**t.At(i, l*tStep), x.Row(l, n), row)
		}
		if solve && !unit {
			diagonal := *t.At(i, i*tStep)
			for j := range row {
				row[j] /= diagonal
			}
		}
	}
}
