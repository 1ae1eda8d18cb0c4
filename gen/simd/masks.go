package simd

func (f *Func) compare(rel relation, a, b Vec) Mask {
	return each(func(r ...register) register { return f.isa.compare(rel, r[0], r[1]) }, a, b)
}

// Equal is false for a NaN.
func (f *Func) Equal(a, b Vec) Mask { return f.compare(isEqual, a, b) }

// NotEqual is true for a NaN.
func (f *Func) NotEqual(a, b Vec) Mask { return f.compare(isNotEqual, a, b) }

// Less is false for a NaN.
func (f *Func) Less(a, b Vec) Mask { return f.compare(isLess, a, b) }

// NotLess is a >= b, but true for a NaN.
func (f *Func) NotLess(a, b Vec) Mask { return f.compare(isNotLess, a, b) }

// NotAtLeast is a < b, but true for a NaN.
func (f *Func) NotAtLeast(a, b Vec) Mask { return f.compare(isNotAtLeast, a, b) }

// LessBits compares the lanes as signed integers.
func (f *Func) LessBits(a, b Vec) Mask { return f.compare(isLessBits, a, b) }

// Both is a && b.
func (f *Func) Both(a, b Mask) Mask {
	return each(func(r ...register) register { return f.isa.maskOp(opAnd, r[0], r[1]) }, a, b)
}

// Either is a || b.
func (f *Func) Either(a, b Mask) Mask {
	return each(func(r ...register) register { return f.isa.maskOp(opOr, r[0], r[1]) }, a, b)
}

// Select takes yes where m is true and no elsewhere.
func (f *Func) Select(m Mask, yes, no Vec) Vec {
	return each(func(r ...register) register { return f.isa.blend(r[0], r[1], r[2]) }, m, yes, no)
}

// Keep takes v where m is true and 0 elsewhere.
func (f *Func) Keep(m Mask, v Vec) Vec {
	return each(func(r ...register) register { return f.isa.keep(r[0], r[1]) }, m, v)
}

// Any tests whether some lane of m is true.
func (f *Func) Any(m Mask) Cond {
	merged := m[:1]
	for _, r := range m[1:] {
		merged = f.Either(merged, Mask{r})
	}
	return f.MaskBits(merged).NotEqual(Imm(0))
}

// MaskBits has bit i set if lane i of m is true.
func (f *Func) MaskBits(m Mask) Int {
	all := f.isa.maskBits(m[0])
	for i := 1; i < len(m); i++ {
		f.isa.intOp(intOr, all, all, f.Shifted(f.isa.maskBits(m[i]), i*f.Lanes()))
	}
	return all
}
