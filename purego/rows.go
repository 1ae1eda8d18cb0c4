package purego

import "math"

// Find sets places to the first place in each line that holds its target or a
// NaN, or to +Inf if none does. Lines are shorter than 2²⁴.
func Find[T Float](axis Axis, src Strided[T], m, n int, targets, places []T) {
	for l := range axis.Lines(m, n) {
		x, step := lineOf(axis, src, m, n, l)
		target, place := targets[l], T(math.Inf(1))
		for at := uint(0); at < uint(len(x)); at += step {
			if v := x[at]; v == target || math.IsNaN(float64(v)) {
				place = T(at / step)
				break
			}
		}
		places[l] = place
	}
}

// SumSquares sets sums to each line's sum of squares.
func SumSquares[T Float](axis Axis, src Strided[T], m, n int, sums []T) {
	for l := range axis.Lines(m, n) {
		x, step := lineOf(axis, src, m, n, l)
		var sum, other float64
		for ; step == 1 && len(x) >= 4; x = x[4:] {
			a, b, c, d := float64(x[0]), float64(x[1]), float64(x[2]), float64(x[3])
			sum, other = sum+(a*a+b*b), other+(c*c+d*d)
		}
		for at := uint(0); at < uint(len(x)); at += step {
			sum += float64(x[at]) * float64(x[at])
		}
		sums[l] = T(sum + other)
	}
}

// Deviations sets sums to each line's sum of differences from its centre, or to 0 if that is not finite.
func Deviations[T Float](axis Axis, src Strided[T], m, n int, centers, sums []T) {
	for l := range axis.Lines(m, n) {
		x, step := lineOf(axis, src, m, n, l)
		var s0, s1, s2, s3 float64
		c := float64(centers[l])
		for ; step == 1 && len(x) >= 4; x = x[4:] {
			s0, s1, s2, s3 = s0+(float64(x[0])-c), s1+(float64(x[1])-c), s2+(float64(x[2])-c), s3+(float64(x[3])-c)
		}
		for at := uint(0); at < uint(len(x)); at += step {
			s0 += float64(x[at]) - c
		}
		if sums[l] = T((s0 + s1) + (s2 + s3)); math.IsNaN(float64(0 * sums[l])) {
			sums[l] = 0
		}
	}
}

// TotalDeviations is [Deviations] along the rows, with the same bits. It also adds each row's differences
// to totals, whose last register it may fill, and asks the caches for what lies so many numbers ahead of each.
func TotalDeviations[T Float](src Strided[T], m, n int, centers, sums, totals []T, _ int) {
	Deviations(Rows, src, m, n, centers, sums)
	for i, center := range centers[:m] {
		for j, x := range src.Row(i, n) {
			totals[j] += x - center
		}
	}
}

// PanelSquares sets out to the sums of squares down the columns of contiguous panels of k rows,
// with the bits that a [Tile] gives them. It leaves out a last panel that is not whole.
func PanelSquares[T Float](out, panels []T, k int) {
	for ; len(out) >= Panel; out, panels = out[Panel:], panels[k*Panel:] {
		panel := Strided[T]{Data: panels, Stride: Panel}
		Paired(Product, out[:Panel], panel, panel, k, nil)
	}
}

// DivideLines sets dst to each line times the reciprocal of its divisor.
func DivideLines[T Float](axis Axis, src Strided[T], m, n int, divisors []T, dst Strided[T], errand *Errand[T]) {
	errand.run()
	for l := range axis.Lines(m, n) {
		x, step := lineOf(axis, src, m, n, l)
		out, outStep := lineOf(axis, dst, m, n, l)
		for at, to, factor := uint(0), uint(0), 1/divisors[l]; at < uint(len(x)); at, to = at+step, to+outStep {
			out[to] = x[at] * factor
		}
	}
}

// MarkLines sets dst to 1 where a line equals its target, and to 0 elsewhere.
func MarkLines[T Float](axis Axis, src Strided[T], m, n int, targets []T, dst Strided[T], errand *Errand[T]) {
	errand.run()
	for i := range m {
		row, out := src.Row(i, n), dst.Row(i, n)
		if axis == Rows {
			mark(out, row, targets[i])
			continue
		}
		for j := range row {
			mark(out[j:j+1], row[j:j+1], targets[j])
		}
	}
}

// mark passes quickly over a long row's unmarked numbers. A short row would mispredict that branch.
func mark[T Float](out, x []T, target T) {
	for long := len(x) >= 16; long && len(x) >= 4 && len(out) >= 4; x, out = x[4:], out[4:] {
		if x[0] == target || x[1] == target || x[2] == target || x[3] == target {
			mark(out[:4], x[:4], target)
		} else {
			*(*[4]T)(out) = [4]T{}
		}
	}
	marks := [2]T{0, 1}
	for j, v := range x[:len(out)] {
		equal := 0
		if v == target {
			equal = 1
		}
		out[j] = marks[equal&1]
	}
}

// ShiftLines sets dst to each line less its high, and then less its low.
func ShiftLines[T Float](axis Axis, src Strided[T], m, n int, highs, lows []T, dst Strided[T], errand *Errand[T]) {
	errand.run()
	for i := range m {
		out := dst.Row(i, n)
		if axis == Rows {
			high, low := highs[i], lows[i]
			for j, x := range src.Row(i, n)[:len(out)] {
				out[j] = x - high - low
			}
			continue
		}
		for j, x := range src.Row(i, n) {
			out[j] = x - highs[j] - lows[j]
		}
	}
}

// FillLines sets all of each line of dst to its value.
func FillLines[T Float](axis Axis, dst Strided[T], m, n int, values []T, errand *Errand[T]) {
	errand.run()
	for i := range m {
		out := dst.Row(i, n)
		if axis == Columns {
			copy(out, values)
			continue
		}
		value := values[i]
		for ; len(out) >= 4; out = out[4:] {
			out[0], out[1], out[2], out[3] = value, value, value, value
		}
		for j := range out {
			out[j] = value
		}
	}
}
