package purego

import "math"

// A Term is what one feature, with weight w, adds to the measure of a pair of points.
type Term int

// The terms.
const (
	Product            Term = iota // x·y
	SquaredDifference              // (x−y)²
	ScaledDifference               // ((x−y)·w)²
	AbsoluteDifference             // |x−y|·w
)

// Weighted reports whether the term reads weights.
func (t Term) Weighted() bool { return t >= ScaledDifference }

// The shape of a whole tile.
const (
	TileRows = 2
	Panel    = 4
)

// A Tile asks to set the M×N matrix C to S + Beta·C, where S[i][j] sums a term
// over l < K for x = A[i][l·AStep] and y = B[l][j], in order of l. K is at least 1.
// If Beta is 0, C is not read. C overlaps nothing else.
type Tile[T Float] struct {
	C       Strided[T]
	M, N, K int
	A       Strided[T]
	AStep   int
	// The columns of B come in panels of the back end's width, BPanel elements
	// apart. If BPanel is that width, B is an ordinary matrix.
	B      Strided[T]
	BPanel int

	Weights []T // of each l, for a weighted term
	Alpha   T   // multiplies S, for Product alone
	// RowNorms and ColNorms are the points' squared norms, for [TileExpansion] alone.
	RowNorms, ColNorms []T

	Beta   T
	Stream bool // needs each row of C to start a cache line
	Ahead  []T  // memory that the caller reads next, which the assembly prefetches as it computes
	// Next is like Ahead for [TileProduct], if it has a stride: M rows of K numbers that come after A's. It may be too short.
	Next Strided[T]
}

// TileProduct computes a tile of [Product].
func TileProduct[T Float](t *Tile[T]) { t.compute(Product, t.Alpha) }

// TileExpansion computes a tile of [Product], and turns each entry s into ‖x‖²+‖y‖²−2s.
// It returns the least entry, which means nothing if any is NaN.
func TileExpansion[T Float](t *Tile[T]) T {
	t.compute(Product, 1)
	least := T(math.Inf(1))
	for i, norm := range t.RowNorms[:t.M] {
		row := t.C.Row(i, t.N)
		for j, other := range t.ColNorms[:t.N] {
			if row[j] = (norm - row[j]) + (other - row[j]); row[j] < least {
				least = row[j]
			}
		}
	}
	return least
}

// TileSquaredDifference computes a tile of [SquaredDifference].
func TileSquaredDifference[T Float](t *Tile[T]) { t.compute(SquaredDifference, 1) }

// TileScaledDifference computes a tile of [ScaledDifference].
func TileScaledDifference[T Float](t *Tile[T]) { t.compute(ScaledDifference, 1) }

// TileAbsoluteDifference computes a tile of [AbsoluteDifference].
func TileAbsoluteDifference[T Float](t *Tile[T]) { t.compute(AbsoluteDifference, 1) }

func (t *Tile[T]) compute(term Term, alpha T) {
	c, m, n, k, a, aStep, b, bPanel, weights, beta := t.C, t.M, t.N, t.K, t.A, t.AStep, t.B, t.BPanel, t.Weights, t.Beta
	for i := 0; i < m; i += TileRows {
		top, bottom := a.Data[i*a.Stride:], a.Data[min(i+1, m-1)*a.Stride:]
		for j := 0; j < n; j += Panel {
			panel, cols := b.From(0, j/Panel*bPanel), min(Panel, n-j)
			var sums [TileRows][Panel]T
			switch {
			case cols < Panel:
				for col := range cols {
					sums[0][col], sums[1][col] = tileColumn(term, k, top, bottom, aStep, panel.From(0, col), weights)
				}
			case term == Product:
				productTile(&sums, k, top, bottom, aStep, panel)
			default:
				differenceTile(&sums, term, k, top, bottom, aStep, panel, weights)
			}
			for row := range min(TileRows, m-i) {
				out := c.From(i+row, j).Data[:cols]
				for col := range out {
					if v := alpha * sums[row][col]; beta == 0 {
						out[col] = v
					} else {
						out[col] = v + beta*out[col]
					}
				}
			}
		}
	}
}

func productTile[T Float](sums *[TileRows][Panel]T, k int, top, bottom []T, aStep int, b Strided[T]) {
	var s0, s1, s2, s3, t0, t1, t2, t3 T
	top = top[:(k-1)*aStep+1]
	bottom = bottom[:len(top)]
	for at, row := uint(0), 0; at < uint(len(top)); at, row = at+uint(aStep), row+b.Stride {
		// A bounds check for each column keeps the compiler from computing all
		// eight products first, which would spill a sum to memory.
		u, v := top[at], bottom[at]
		y := b.Data[row]
		s0, t0 = s0+u*y, t0+v*y
		y = b.Data[row+1]
		s1, t1 = s1+u*y, t1+v*y
		y = b.Data[row+2]
		s2, t2 = s2+u*y, t2+v*y
		y = b.Data[row+3]
		s3, t3 = s3+u*y, t3+v*y
	}
	sums[0][0], sums[0][1], sums[0][2], sums[0][3] = s0, s1, s2, s3
	sums[1][0], sums[1][1], sums[1][2], sums[1][3] = t0, t1, t2, t3
}

// differenceTile takes a row at a time, since the differences need registers too.
func differenceTile[T Float](sums *[TileRows][Panel]T, term Term, k int, top, bottom []T, aStep int, b Strided[T], weights []T) {
	for row, x := range [TileRows][]T{top, bottom} {
		var s0, s1, s2, s3 T
		for l := range k {
			v, y := x[l*aStep], b.Data[l*b.Stride:][:Panel]
			d0, d1, d2, d3 := v-y[0], v-y[1], v-y[2], v-y[3]
			if term == SquaredDifference {
				s0, s1, s2, s3 = s0+d0*d0, s1+d1*d1, s2+d2*d2, s3+d3*d3
				continue
			}
			w := weights[l]
			s0, s1 = addWeighted(term, s0, d0, w), addWeighted(term, s1, d1, w)
			s2, s3 = addWeighted(term, s2, d2, w), addWeighted(term, s3, d3, w)
		}
		sums[row] = [Panel]T{s0, s1, s2, s3}
	}
}

func tileColumn[T Float](term Term, k int, top, bottom []T, aStep int, b Strided[T], weights []T) (s, t T) {
	for l := range k {
		x0, x1, y := top[l*aStep], bottom[l*aStep], b.Data[l*b.Stride]
		switch term {
		case Product:
			s, t = s+x0*y, t+x1*y
		case SquaredDifference:
			s, t = s+(x0-y)*(x0-y), t+(x1-y)*(x1-y)
		default:
			s, t = addWeighted(term, s, x0-y, weights[l]), addWeighted(term, t, x1-y, weights[l])
		}
	}
	return s, t
}

func addWeighted[T Float](term Term, sum, difference, weight T) T {
	if term == AbsoluteDifference {
		return sum + T(math.Abs(float64(difference)))*weight
	}
	difference *= weight
	return sum + difference*difference
}
