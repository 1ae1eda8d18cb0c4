package purego

// Scan sets out[j] to the sum of the term over x and row j of y.
func Scan[T Float](term Term, out, x []T, y Strided[T], weights []T) {
	for j := range out {
		switch row := y.Row(j, len(x)); term {
		case Product:
			out[j] = Dot(x, row)
		case SquaredDifference:
			out[j] = SqDist(x, row)
		default:
			out[j] = weightedSum(term, x, row, weights)
		}
	}
}

// ScanSlices is [Scan] for rows that lie anywhere.
func ScanSlices[T Float](term Term, out, x []T, y [][]T, weights []T) {
	for j := range out {
		Scan(term, out[j:j+1], x, Vector(y[j][:len(x):len(y[j])]), weights)
	}
}

func weightedSum[T Float](term Term, x, y, weights []T) T {
	if half := len(x) / 2; len(x) > longestRun {
		return weightedSum(term, x[:half], y, weights) + weightedSum(term, x[half:], y[half:], weights[half:])
	}
	var sums [4]T
	for l, v := range x {
		sums[l%4] = addWeighted(term, sums[l%4], v-y[l], weights[l])
	}
	return (sums[0] + sums[1]) + (sums[2] + sums[3])
}

// ScanNorms is [Scan] for Product, and also sets norms[j] to the product of row j with itself, summed in the same order.
func ScanNorms[T Float](out, norms, x []T, y Strided[T]) {
	for j := range out {
		row := y.Row(j, len(x))
		out[j], norms[j] = Dot(x, row), Dot(row, row)
	}
}

// ScanSlicesNorms is [ScanNorms] for rows that lie anywhere.
func ScanSlicesNorms[T Float](out, norms, x []T, y [][]T) {
	for j := range out {
		ScanNorms(out[j:j+1], norms[j:], x, Vector(y[j][:len(x):len(y[j])]))
	}
}

// ScanTwo is [Scan] for Product, of two vectors at once.
func ScanTwo[T Float](out, otherOut, x, other []T, y Strided[T]) {
	for j := range out {
		row := y.Row(j, len(x))
		out[j], otherOut[j] = Dot(x, row), Dot(row, other)
	}
}

// Paired sets out[j] to the sum of the term over column j of x and of y, which
// have k rows. It gives each pair the bits that a [Tile] gives it.
func Paired[T Float](term Term, out []T, x, y Strided[T], k int, weights []T) {
	clear(out)
	for l := range k {
		xs, ys := x.Row(l, len(out)), y.Row(l, len(out))
		for j, sum := range out {
			switch d := xs[j] - ys[j]; term {
			case Product:
				out[j] = sum + xs[j]*ys[j]
			case SquaredDifference:
				out[j] = sum + d*d
			default:
				out[j] = addWeighted(term, sum, d, weights[l])
			}
		}
	}
}
