package purego

// BiasLines sets dst to each line plus its bias.
func BiasLines[T Float](axis Axis, src Strided[T], m, n int, biases []T, dst Strided[T]) {
	for i := range m {
		out := dst.Row(i, n)
		bias, mask := across(axis, biases, i)
		for j, x := range src.Row(i, n) {
			out[j] = x + bias[j&mask]
		}
	}
}
