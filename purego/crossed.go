package purego

// TileCrossed is [TileExpansion] with Winograd's inner product (1968), which needs a third fewer multiplications.
// Each triple of features adds x₀·y₀ + (x₁+y₂)(x₂+y₁), and those left over add their products. That exceeds
// x·y by x₁·x₂ + y₁·y₂, so each norm must include twice its point's share. If Partial is set, the entries stay sums.
func TileCrossed[T Float](t *Tile[T]) T {
	for i := range t.M {
		x, row := t.rowOfA(i), t.C.Row(i, t.N)
		for j := range row {
			y := t.B.From(0, j/Panel*t.BPanel+j%Panel)
			var sum T
			for l := 0; l < t.K; l++ {
				if sum += x[l*t.AStep] * *y.At(l, 0); l+2 < t.K {
					sum += (x[(l+1)*t.AStep] + *y.At(l+2, 0)) * (x[(l+2)*t.AStep] + *y.At(l+1, 0))
					l += 2
				}
			}
			row[j] = plusShare(sum, t.Beta, row[j])
		}
	}
	if t.Partial {
		return 0
	}
	return t.addNorms()
}

// ScanCrossed sets out[j] to the sum of x[l]·y[j][l]·y[j][l+1].
func ScanCrossed[T Float](out, x []T, y Strided[T]) {
	for j := range out {
		var sums [Panel]T
		row := y.Row(j, len(x)+1)
		for l, weight := range x {
			sums[l%Panel] += weight * row[l] * row[l+1]
		}
		out[j] = (sums[0] + sums[1]) + (sums[2] + sums[3])
	}
}
