package purego

// longestRun is the most terms that four running sums take, at 128 each, before they start afresh.
const longestRun = 512

// Dot returns Σ x[i]·y[i]. Here and below, y is at least as long as x.
func Dot[T Float](x, y []T) T {
	if half := len(x) / 2; len(x) > longestRun {
		return Dot(x[:half], y) + Dot(x[half:], y[half:])
	}
	var s0, s1, s2, s3 T
	i := 0
	for y = y[:len(x)]; i < len(x)-3; i += 4 {
		s0 += x[i] * y[i]
		s1 += x[i+1] * y[i+1]
		s2 += x[i+2] * y[i+2]
		s3 += x[i+3] * y[i+3]
	}
	for ; i < len(x); i++ {
		s0 += x[i] * y[i]
	}
	return (s0 + s1) + (s2 + s3)
}

// SqDist returns Σ (x[i]−y[i])².
func SqDist[T Float](x, y []T) T {
	if half := len(x) / 2; len(x) > longestRun {
		return SqDist(x[:half], y) + SqDist(x[half:], y[half:])
	}
	var s0, s1, s2, s3 T
	i := 0
	for y = y[:len(x)]; i < len(x)-3; i += 4 {
		d0, d1, d2, d3 := x[i]-y[i], x[i+1]-y[i+1], x[i+2]-y[i+2], x[i+3]-y[i+3]
		s0 += d0 * d0
		s1 += d1 * d1
		s2 += d2 * d2
		s3 += d3 * d3
	}
	for ; i < len(x); i++ {
		s0 += (x[i] - y[i]) * (x[i] - y[i])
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
	y = y[:len(x)]
	for i := 0; i < len(x)-1; i += 2 {
		x0, x1, y0, y1 := x[i], x[i+1], y[i], y[i+1]
		xy, xx, yy = xy+(x0*y0+x1*y1), xx+(x0*x0+x1*x1), yy+(y0*y0+y1*y1)
	}
	if last := len(x) - 1; last%2 == 0 {
		xy, xx, yy = xy+x[last]*y[last], xx+x[last]*x[last], yy+y[last]*y[last]
	}
	return xy, xx, yy
}

// Axpy adds alpha·x to y.
func Axpy[T Float](alpha T, x, y []T) {
	i := 0
	for y = y[:len(x)]; i < len(x)-3; i += 4 {
		y[i] += alpha * x[i]
		y[i+1] += alpha * x[i+1]
		y[i+2] += alpha * x[i+2]
		y[i+3] += alpha * x[i+3]
	}
	for ; i < len(x); i++ {
		y[i] += alpha * x[i]
	}
}

// Scale sets y to alpha·x.
func Scale[T Float](alpha T, x, y []T) {
	i := 0
	for y = y[:len(x)]; i < len(x)-3; i += 4 {
		y[i] = alpha * x[i]
		y[i+1] = alpha * x[i+1]
		y[i+2] = alpha * x[i+2]
		y[i+3] = alpha * x[i+3]
	}
	for ; i < len(x); i++ {
		y[i] = alpha * x[i]
	}
}
