package simd

// SubtractsByFMA returns a [Func.Sub] with the same results that runs on the multipliers,
// which on many x86 cores would stand idle while a loop of additions waits for the adders.
func (f *Func) SubtractsByFMA() func(a, b Vec) Vec {
	if !f.keepsAddend {
		return f.Sub
	}
	one := f.Const(1)
	return func(a, b Vec) Vec { return f.MulSub(b, one, a) }
}
