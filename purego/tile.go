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
	AGap    int // how many further elements lie after each panel's worth of A's rows
	// The columns of B come in panels of the back end's width, BPanel elements
	// apart. If BPanel is that width, B is an ordinary matrix.
	B      Strided[T]
	BPanel int

	Weights []T // of each l, for a weighted term
	Alpha   T   // multiplies S, for Product alone
	// RowNorms and ColNorms are the points' squared norms, for [TileExpansion] and [TileCrossed] alone.
	RowNorms, ColNorms []T
	Partial            bool // for TileCrossed: more features are to come

	Beta   T
	Stream bool // needs each row of C to start a cache line
	Ahead  []T  // memory that the caller reads next, which the assembly prefetches as it computes
	// Later, if it has a stride, is an M×N matrix that the caller writes next. A long tile prefetches that in place of C.
	Later Strided[T]
	// Next replaces Ahead in [TileProduct] unless NextPace, the bytes to prefetch at each of a tile's K steps, is 0.
	// It is a NextRows×NextCols matrix, whose data may be too short. Only a new tile starts a new row.
	Next                         Strided[T]
	NextRows, NextCols, NextPace int
}

// TileProduct computes a tile of [Product].
func TileProduct[T Float](t *Tile[T]) { t.compute(Product, t.Alpha) }

// TileExpansion computes a tile of [Product], and turns each entry s into ‖x‖²+‖y‖²−2s.
// It returns the least entry, which means nothing if any is NaN.
func TileExpansion[T Float](t *Tile[T]) T {
	t.compute(Product, 1)
	return t.addNorms()
}

func (t *Tile[T]) addNorms() T {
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

func (t *Tile[T]) rowOfA(i int) []T {
	return t.A.Data[i*t.A.Stride+i/Panel*t.AGap:][:(t.K-1)*t.AStep+1]
}

func (t *Tile[T]) compute(term Term, alpha T) {
	whole := t.N - t.N%Panel
	for i := 0; i < t.M; i += TileRows {
		last := min(i+1, t.M-1)
		top, bottom := t.rowOfA(i), t.rowOfA(last)
		upper, lower := t.C.Row(i, t.N), t.C.Row(last, t.N)
		if last == i {
			lower = nil
		}
		switch {
		case term == Product && lower == nil:
			t.productRow(upper[:whole], top, alpha)
		case term == Product:
			t.productRows(upper[:whole], lower, top, bottom, alpha)
		case term == SquaredDifference:
			t.differenceRow(upper[:whole], top)
			t.differenceRow(lower[:min(whole, len(lower))], bottom[:len(top)])
		default:
			t.weightedRow(term, upper[:whole], top)
			t.weightedRow(term, lower[:min(whole, len(lower))], bottom[:len(top)])
		}
		for j := whole; j < t.N; j++ {
			s, u := tileColumn(term, t.K, top, bottom, t.AStep, t.B.From(0, whole/Panel*t.BPanel+j-whole), t.Weights)
			if upper[j] = plusShare(alpha*s, t.Beta, upper[j]); lower != nil {
				lower[j] = plusShare(alpha*u, t.Beta, lower[j])
			}
		}
	}
}

// plusShare returns sum + beta·old, where old does not count if beta is 0.
func plusShare[T Float](sum, beta, old T) T {
	if beta == 0 {
		return sum
	}
	return sum + beta*old
}

func put[T Float](out *[Panel]T, beta, s0, s1, s2, s3 T) {
	if beta != 0 {
		s0, s1, s2, s3 = s0+beta*out[0], s1+beta*out[1], s2+beta*out[2], s3+beta*out[3]
	}
	out[0], out[1], out[2], out[3] = s0, s1, s2, s3
}

// productRows computes the whole panels of two rows.
func (t *Tile[T]) productRows(upper, lower, top, bottom []T, alpha T) {
	b, bottom, step, stride, beta := t.B.Data, bottom[:len(top)], uint(t.AStep), t.B.Stride, t.Beta
	for j, panel := 0, 0; j < len(upper); j, panel = j+Panel, panel+t.BPanel {
		var s0, s1, s2, s3, t0, t1, t2, t3 T
		for at, row := uint(0), panel; at < uint(len(top)); at, row = at+step, row+stride {
			// A bounds check for each column keeps the compiler from computing all
			// eight products first, which would spill a sum to memory.
			u, v := top[at], bottom[at]
			y := b[row]
			s0, t0 = s0+u*y, t0+v*y
			y = b[row+1]
			s1, t1 = s1+u*y, t1+v*y
			y = b[row+2]
			s2, t2 = s2+u*y, t2+v*y
			y = b[row+3]
			s3, t3 = s3+u*y, t3+v*y
		}
		put((*[Panel]T)(upper[j:]), beta, alpha*s0, alpha*s1, alpha*s2, alpha*s3)
		put((*[Panel]T)(lower[j:]), beta, alpha*t0, alpha*t1, alpha*t2, alpha*t3)
	}
}

// productRow takes two panels at a time, of which the last may stand in for both.
func (t *Tile[T]) productRow(out, x []T, alpha T) {
	b, step, stride, beta := t.B.Data, uint(t.AStep), t.B.Stride, t.Beta
	for j, panel := 0, 0; j < len(out); j, panel = j+2*Panel, panel+2*t.BPanel {
		both, next := j+Panel < len(out), 0
		if both {
			next = t.BPanel
		}
		var s0, s1, s2, s3, t0, t1, t2, t3 T
		for at, row := uint(0), panel; at < uint(len(x)); at, row = at+step, row+stride {
			v, y := x[at], b[row:row+Panel:row+Panel]
			s0, s1, s2, s3 = s0+v*y[0], s1+v*y[1], s2+v*y[2], s3+v*y[3]
			y = b[row+next : row+next+Panel : row+next+Panel]
			t0, t1, t2, t3 = t0+v*y[0], t1+v*y[1], t2+v*y[2], t3+v*y[3]
		}
		if put((*[Panel]T)(out[j:]), beta, alpha*s0, alpha*s1, alpha*s2, alpha*s3); both {
			put((*[Panel]T)(out[j+Panel:]), beta, alpha*t0, alpha*t1, alpha*t2, alpha*t3)
		}
	}
}

// differenceRow takes one row, since the differences need registers too.
func (t *Tile[T]) differenceRow(out, x []T) {
	for b, panel := t.B.Data, 0; len(out) >= Panel; out, panel = out[Panel:], panel+t.BPanel {
		var s0, s1, s2, s3 T
		for at, row := uint(0), panel; at < uint(len(x)); at, row = at+uint(t.AStep), row+t.B.Stride {
			v, y := x[at], b[row:row+Panel:row+Panel]
			d0, d1, d2, d3 := v-y[0], v-y[1], v-y[2], v-y[3]
			s0, s1, s2, s3 = s0+d0*d0, s1+d1*d1, s2+d2*d2, s3+d3*d3
		}
		put((*[Panel]T)(out), t.Beta, s0, s1, s2, s3)
	}
}

func (t *Tile[T]) weightedRow(term Term, out, x []T) {
	for panel := 0; len(out) >= Panel; out, panel = out[Panel:], panel+t.BPanel {
		var s0, s1, s2, s3 T
		for l, w := range t.Weights[:t.K] {
			v, y := x[l*t.AStep], t.B.Data[panel+l*t.B.Stride:][:Panel]
			s0, s1 = addWeighted(term, s0, v-y[0], w), addWeighted(term, s1, v-y[1], w)
			s2, s3 = addWeighted(term, s2, v-y[2], w), addWeighted(term, s3, v-y[3], w)
		}
		put((*[Panel]T)(out), t.Beta, s0, s1, s2, s3)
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
