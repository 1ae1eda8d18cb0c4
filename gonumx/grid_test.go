package gonumx

import (
	"math/cmplx"
	"slices"
)

// A grid is a matrix with every entry written out. The reference BLAS computes
// on these alone, in complex128 whatever the routine's type, and by the
// definitions. It shares no code with gonum or with the library.
type grid struct {
	rows, cols int
	entries    []complex128
}

func tabulate(rows, cols int, entry func(i, j int) complex128) grid {
	a := grid{rows, cols, make([]complex128, 0, rows*cols)}
	for i := range rows {
		for j := range cols {
			a.entries = append(a.entries, entry(i, j))
		}
	}
	return a
}

func (a grid) at(i, j int) complex128 { return a.entries[i*a.cols+j] }

func (a grid) transpose() grid {
	return tabulate(a.cols, a.rows, func(i, j int) complex128 { return a.at(j, i) })
}

func (a grid) adjoint() grid {
	return tabulate(a.cols, a.rows, func(i, j int) complex128 { return cmplx.Conj(a.at(j, i)) })
}

// scaled does not look at a if the factor is zero, which is the rule for BLAS's alpha and beta.
func (a grid) scaled(factor complex128) grid {
	return tabulate(a.rows, a.cols, func(i, j int) complex128 {
		if factor == 0 {
			return 0
		}
		return factor * a.at(i, j)
	})
}

func (a grid) plus(b grid) grid {
	return tabulate(a.rows, a.cols, func(i, j int) complex128 { return a.at(i, j) + b.at(i, j) })
}

func (a grid) times(b grid) grid {
	columns := b.transpose()
	return tabulate(a.rows, b.cols, func(i, j int) (sum complex128) {
		column := columns.entries[j*a.cols:][:a.cols]
		for l, v := range a.entries[i*a.cols:][:a.cols] {
			sum += v * column[l]
		}
		return sum
	})
}

// solve returns a⁻¹·b for a triangular a.
func (a grid) solve(b grid) grid {
	order, upper := make([]int, a.rows), false
	for i := range order {
		order[i] = i
		upper = upper || slices.ContainsFunc(a.entries[i*a.cols:][i+1:a.cols], func(v complex128) bool { return v != 0 })
	}
	if upper {
		slices.Reverse(order)
	}
	x := b.transpose()
	for j := range x.rows {
		column := x.entries[j*x.cols:][:x.cols]
		for known, i := range order {
			for _, l := range order[:known] {
				column[i] -= a.at(i, l) * column[l]
			}
			column[i] /= a.at(i, i)
		}
	}
	return x.transpose()
}
