package purego

// MulAdds measures the arithmetic peak. It does a whole tile's worth of
// independent multiply-adds at each step, touches no memory, and returns how
// many it did. one is 1, which the compiler must not know.
func MulAdds[T Float](steps int, one T) T {
	// Sums that started equal could be merged into one.
	var a, b, c, d, e, f, g, h T = 1, -1, 2, -2, 3, -3, 4, -4
	for range steps {
		a, b, c, d = a*one+one, b*one+one, c*one+one, d*one+one
		e, f, g, h = e*one+one, f*one+one, g*one+one, h*one+one
	}
	return a + b + c + d + e + f + g + h
}
