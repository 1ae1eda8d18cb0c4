package purego

// longestRun is the most terms that four running sums take, at 128 each, before they start afresh.
const longestRun = 512

// Dot returns Σ x[i]·y[i]. Here and below, y is at least as long as x.
func Dot[T Float](x, y []T) T {
	if half := len(x) / 2; len(x) > longestRun {
		return Dot(x[:half], y) + Dot(x[half:], y[half:])
	}
	var s0, s1, s2, s3 T
	for y = y[:len(x)]; len(x) >= 4 && len(y) >= 4; x, y = x[4:], y[4:] {
		s0 += x[0] * y[0]
		s1 += x[1] * y[1]
		s2 += x[2] * y[2]
		s3 += x[3] * y[3]
	}
	for i, v := range x {
		s0 += v * y[i]
	}
	return (s0 + s1) + (s2 + s3)
}

// SqDist returns Σ (x[i]−y[i])².
func SqDist[T Float](x, y []T) T {
	if half := len(x) / 2; len(x) > longestRun {
		return SqDist(x[:half], y) + SqDist(x[half:], y[half:])
	}
	var s0, s1, s2, s3 T
	for y = y[:len(x)]; len(x) >= 4 && len(y) >= 4; x, y = x[4:], y[4:] {
		d0, d1, d2, d3 := x[0]-y[0], x[1]-y[1], x[2]-y[2], x[3]-y[3]
		s0 += d0 * d0
		s1 += d1 * d1
		s2 += d2 * d2
		s3 += d3 * d3
	}
	for i, v := range x {
		s0 += (v - y[i]) * (v - y[i])
	}
	return (s0 + s1) + (s2 + s3)
}

// SqNorm returns Σ x[i]², as [Dot] would.
func SqNorm[T Float](x []T) T { return Dot(x, x) }

// Dots returns the products x·y, x·x and y·y, each summed in the same order.
func Dots[T Float](x, y []T) (xy, xx, yy T) {
	if half := len(x) / 2; len(x) > longestRun/2 {
		xy, xx, yy = Dots(x[:half], y)
		both, first, second := Dots(x[half:], y[half:])
		return xy + both, xx + first, yy + second
	}
	var both, first, second T
	for y = y[:len(x)]; len(x) >= 2 && len(y) >= 2; x, y = x[2:], y[2:] {
		xy, xx, yy = xy+x[0]*y[0], xx+x[0]*x[0], yy+y[0]*y[0]
		both, first, second = both+x[1]*y[1], first+x[1]*x[1], second+y[1]*y[1]
	}
	for i, v := range x {
		xy, xx, yy = xy+v*y[i], xx+v*v, yy+y[i]*y[i]
	}
	return xy + both, xx + first, yy + second
}

// Axpy adds alpha·x to y.
func Axpy[T Float](alpha T, x, y []T) {
	for y = y[:len(x)]; len(x) >= 4 && len(y) >= 4; x, y = x[4:], y[4:] {
		y[0] += alpha * x[0]
		y[1] += alpha * x[1]
		y[2] += alpha * x[2]
		y[3] += alpha * x[3]
	}
	for i, v := range x {
		y[i] += alpha * v
	}
}

// Scale sets y to alpha·x.
func Scale[T Float](alpha T, x, y []T) {
	y = y[:len(x)]
	for i, v := range x {
		y[i] = alpha * v
	}
}
