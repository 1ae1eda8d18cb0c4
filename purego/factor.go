package purego

import "math"

// AddAbs adds |x[i]| to each sums[i], and returns the total of what it added.
func AddAbs(sums, x []float64) (total float64) {
	for i, v := range x[:len(sums)] {
		sums[i] += math.Abs(v)
		total += math.Abs(v)
	}
	return total
}

// AddRows adds factors[i] times row i of a to sums, for each i in order.
func AddRows(sums, factors []float64, a Strided[float64]) {
	for i, factor := range factors {
		Axpy(factor, a.Row(i, len(sums)), sums)
	}
}

// AddRowsAndScan is [AddRows], and in the same pass sets dots[i] to the product of row i with x.
func AddRowsAndScan(sums, factors []float64, a Strided[float64], dots, x []float64) {
	AddRows(sums, factors, a)
	Scan(Product, dots[:len(factors)], x[:len(sums)], a, nil)
}
