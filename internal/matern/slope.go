package matern

import "math"

// leastOrder stands in for an order of 0, which has no Matérn function. K_μ is
// even in μ, so that changes it by less than 1e-10 even at the least z.
const leastOrder = 0x1p-26

// Slope describes df/du, for any ν > 0 or +Inf. It is factor·u^exponent times the Matérn function of another order at the same z.
//
// That follows from d(z^ν·K_ν)/dz = −z^ν·K_(ν−1), and K_−μ = K_μ.
func Slope(nu float64) (order, factor, exponent float64) {
	order = max(math.Abs(nu-1), leastOrder)
	if order == nu-1 {
		return order, -0.5 * (1 + 1/order), 0
	}
	exponent = (nu - 1 - order) / 2
	return order, -math.Exp2(order-nu) * math.Gamma(order) / math.Gamma(1+nu) * nu * math.Pow(2*nu, exponent) * nu, exponent
}
