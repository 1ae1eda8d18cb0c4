package formula

import "math"

// A Wide is a number of float64's precision with an exponent that cannot
// overflow. It serves the rare pairs whose measure leaves the range.
type Wide struct {
	fraction float64 // in ±[½, 1), or else 0, an infinity or NaN
	exponent int
}

// Widen returns x.
func Widen(x float64) Wide { return Wide{}.with(x) }

// with returns fraction·2^exponent, for w's exponent.
func (w Wide) with(fraction float64) Wide {
	if fraction == 0 || !isFinite(fraction) {
		return Wide{fraction, 0}
	}
	fraction, shift := math.Frexp(fraction)
	return Wide{fraction, w.exponent + shift}
}

// Float rounds to float64.
func (w Wide) Float() float64 { return math.Ldexp(w.fraction, w.exponent) }

// IsZero reports whether w is 0.
func (w Wide) IsZero() bool { return w.fraction == 0 }

// Abs returns |w|.
func (w Wide) Abs() Wide { return Wide{math.Abs(w.fraction), w.exponent} }

// Times returns w·v.
func (w Wide) Times(v Wide) Wide {
	return Wide{exponent: w.exponent + v.exponent}.with(w.fraction * v.fraction)
}

// Over returns w/v.
func (w Wide) Over(v Wide) Wide {
	return Wide{exponent: w.exponent - v.exponent}.with(w.fraction / v.fraction)
}

// Plus returns w + v.
func (w Wide) Plus(v Wide) Wide {
	if w.fraction == 0 || v.fraction != 0 && v.exponent > w.exponent {
		w, v = v, w
	}
	return w.with(w.fraction + math.Ldexp(v.fraction, v.exponent-w.exponent))
}

// Sqrt returns √w.
func (w Wide) Sqrt() Wide {
	return Wide{exponent: w.exponent >> 1}.with(math.Sqrt(math.Ldexp(w.fraction, w.exponent&1)))
}

func (w Wide) log() float64 { return math.Log(w.fraction) + float64(w.exponent)*math.Ln2 }

// pow has the special cases of [math.Pow].
func (w Wide) pow(y float64) Wide {
	switch {
	case y == 1 || math.IsNaN(w.fraction):
		return w
	case y == 0.5:
		return w.Sqrt()
	case w.fraction == 0 || !isFinite(w.fraction):
		return Widen(math.Pow(w.fraction, y))
	}
	// The product with the exponent is large, so what its rounding loses is kept.
	const beyond = 1 << 20
	large, small := float64(y*float64(w.exponent)), y*math.Log2(math.Abs(w.fraction))
	sign, whole := math.Pow(math.Copysign(1, w.fraction), y), math.Round(large+small)
	if !(math.Abs(whole) < beyond) {
		return Wide{exponent: int(math.Copysign(beyond, y*w.Abs().log()))}.with(sign)
	}
	return Wide{exponent: int(whole)}.with(sign * math.Exp2(math.FMA(y, float64(w.exponent), -whole)+small))
}
