package purego

// The routines here measure from poles to a point that is given as an origin and
// an offset, which keeps the digits of a point very near a pole. If squared is
// set, the squares of the poles and origins stand in for them.

// Gap returns a−b, or a²−b² without cancellation.
func Gap(a, b float64, squared bool) float64 {
	if squared {
		return float64((a - b) * (a + b)) // The conversion keeps this product out of an FMA.
	}
	return a - b
}

// PoleSums returns Σ weights[j]/δⱼ and Σ weights[j]/δⱼ², where δⱼ = poles[j] − origin − offset.
func PoleSums(poles, weights []float64, origin, offset float64, squared bool) (sum, slope float64) {
	for j, weight := range weights[:len(poles)] {
		inverse := 1 / (Gap(poles[j], origin, squared) - offset)
		sum += weight * inverse
		slope += weight * inverse * inverse
	}
	return sum, slope
}

// PoleQuotients sets dst[j] to weights[j]/δⱼ, with the δ of [PoleSums], and returns the sum of their squares.
func PoleQuotients(dst, poles, weights []float64, origin, offset float64, squared bool) (squares float64) {
	for j, weight := range weights[:len(poles)] {
		dst[j] = weight / (Gap(poles[j], origin, squared) - offset)
		squares += dst[j] * dst[j]
	}
	return squares
}

// PoleRatios returns the product over j of (origins[j] − from + offsets[j]) / (poles[j] − from).
func PoleRatios(poles, origins, offsets []float64, from float64, squared bool) float64 {
	product := 1.0
	for j, pole := range poles {
		product *= (Gap(origins[j], from, squared) + offsets[j]) / Gap(pole, from, squared)
	}
	return product
}
