package purego

// PairedDistances sets out[j] to the squared distance between x[j] and y[j] in the features from
// from up to to, for a register's worth of pairs. It gives each pair the bits that a [Tile] gives it.
func PairedDistances[T Float](out []T, x, y [][]T, from, to int) {
	for j := range Panel {
		var sum T
		for l, v := range x[j][from:to] {
			d := v - y[j][from+l]
			sum += d * d
		}
		out[j] = sum
	}
}

// PairedProducts is [PairedDistances] for the product of each pair, and those of its points with themselves.
func PairedProducts[T Float](xy, xx, yy []T, x, y [][]T, from, to int) {
	for j := range Panel {
		var ab, aa, bb T
		for l, a := range x[j][from:to] {
			b := y[j][from+l]
			ab, aa, bb = ab+a*b, aa+a*a, bb+b*b
		}
		xy[j], xx[j], yy[j] = ab, aa, bb
	}
}
