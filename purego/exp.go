package purego

import "math"

// The leading bits of ln 2 multiply any exponent exactly.
const (
	ln2High = 0x1.62e42feep-1
	ln2Low  = math.Ln2 - ln2High
)

// exp is faster than math.Exp, which on amd64 also overflows early.
func exp(x float64) float64 { return expOfSum(x, 0) }

// expOfSum returns e^(x+small) = 2^(n/256)·e^r, where small is a few ULP of x at most.
func expOfSum(x, small float64) float64 {
	if x < -750 {
		return 0
	} else if !(x < 750) {
		return x + math.Inf(1)
	}
	const shifter = 0x1.8p52 // adding it rounds to a whole number, which is then in the low bits
	shifted := float64(x*(256*math.Log2E)) + shifter
	n, steps := shifted-shifter, int32(math.Float64bits(shifted))
	r := x - n*(ln2High/256) + (small - n*(ln2Low/256))
	power := powersOfTwo[steps&255]
	y, exponent := power+power*(r+r*r*((1./2+r*(1./6))+r*r*(1./24))), steps>>8
	if exponent <= -1022 || exponent >= 1023 {
		return math.Ldexp(y, int(exponent))
	}
	return math.Float64frombits(math.Float64bits(y) + uint64(exponent)<<52)
}
