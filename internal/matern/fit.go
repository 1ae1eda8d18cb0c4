package matern

import "math"

// fit returns the coefficients for [low, high). Values of g are costly, so it interpolates twice: a few of them give
// one polynomial in log u for an octave, and that polynomial supplies the points for the octave's intervals.
func fit[T Float](s shape, low, high float64) []T {
	f := formatOf[T]()
	octave, interval := newInterpolant(f.samples), newInterpolant(f.terms)

	// Nodes are the logarithms of the mantissas as rounded, so that the rounding does not count as an error in g.
	mantissas := make([]float64, f.samples)
	for j, x := range octave.nodes {
		mantissas[j] = math.Exp2((x + 1) / 2)
		octave.nodes[j] = math.Log(mantissas[j] / math.Sqrt2)
	}
	var targets [intervals][]float64
	for j := range interval.nodes {
		interval.nodes[j] *= halfWidth
		for i := range targets {
			centre := 1 + float64(2*i+1)*halfWidth
			targets[i] = append(targets[i], math.Log(centre/math.Sqrt2)+math.Log1p(interval.nodes[j]/centre))
		}
	}

	coeffs := make([]T, 0, (math.Ilogb(high)-math.Ilogb(low))*intervals*f.terms)
	for start := low; start < high; start *= 2 {
		// Working relative to one value keeps the rounding errors of both interpolations small.
		var base float64
		octave.through(func(j int) float64 {
			g := s.log(start * mantissas[j])
			if j == 0 {
				base = g
			}
			return g - base
		})
		for _, xs := range targets {
			interval.through(func(j int) float64 { return octave.at(xs[j]) })
			powers := interval.expand()
			// Where f is all but 1, rounding could otherwise lift it above 1.
			powers[0] = min(powers[0]+base, -1.001*swing(powers))
			for _, c := range powers {
				coeffs = append(coeffs, T(c))
			}
		}
	}
	return coeffs
}

// swing bounds how far a polynomial strays from its constant term within an interval.
func swing(powers []float64) (bound float64) {
	for k := len(powers) - 1; k > 0; k-- {
		bound = (bound + math.Abs(powers[k])) * halfWidth
	}
	return bound
}

// interpolant is a polynomial in Newton's form.
type interpolant struct{ nodes, coeffs []float64 }

// newInterpolant starts with the n Chebyshev nodes of [−1, 1], ascending.
func newInterpolant(n int) interpolant {
	p := interpolant{make([]float64, n), make([]float64, n)}
	for j := range p.nodes {
		p.nodes[j] = -math.Cos(math.Pi * (float64(j) + 0.5) / float64(n))
	}
	return p
}

// through makes p take value(j) at node j.
func (p interpolant) through(value func(j int) float64) {
	c := p.coeffs
	for j := range c {
		c[j] = value(j)
	}
	for order := 1; order < len(c); order++ {
		for j := len(c) - 1; j >= order; j-- {
			c[j] = (c[j] - c[j-1]) / (p.nodes[j] - p.nodes[j-order])
		}
	}
}

func (p interpolant) at(x float64) (y float64) {
	for j := len(p.coeffs) - 1; j >= 0; j-- {
		y = y*(x-p.nodes[j]) + p.coeffs[j]
	}
	return y
}

// expand overwrites p's coefficients with those of ascending powers, and returns them.
func (p interpolant) expand() []float64 {
	c := p.coeffs
	for j := len(c) - 2; j >= 0; j-- {
		for k := j; k < len(c)-1; k++ {
			c[k] -= p.nodes[j] * c[k+1]
		}
	}
	return c
}
