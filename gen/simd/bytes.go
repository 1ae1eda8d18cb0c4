package simd

// The operations of this file take each 32-bit lane as four bytes. The bytes of b
// are signed. Those of a are unsigned on amd64 and signed on arm64, as the instructions have it.

// AddByteProducts adds to each 32-bit integer of the variable sum the four
// products of its bytes in a and b, which may be a [Func.Factor].
func (f *Func) AddByteProducts(sum, a, b Vec) {
	for i, r := range sum {
		f.isa.addByteProducts(r, nth(a, i), nth(b, i))
	}
}

// AddBytePairs returns pairs, which may be nil for zeros, with the two products of
// its bytes in a and b added to each 16-bit integer. No sum may overflow. It needs [Target.BytePairs].
func (f *Func) AddBytePairs(pairs, a, b Vec) Vec {
	if pairs == nil {
		pairs = Vec{nil}
	}
	return each(func(r ...register) register { return f.isa.addBytePairs(r[0], r[1], r[2]) }, pairs, a, b)
}

// JoinPairs adds the two 16-bit integers of each lane. It needs [Target.BytePairs].
func (f *Func) JoinPairs(pairs Vec) Vec {
	return each(func(r ...register) register { return f.isa.joinPairs(r[0]) }, pairs)
}

// FromIntegers rounds the 32-bit integer in each lane to a number.
func (f *Func) FromIntegers(a Vec) Vec {
	return each(func(r ...register) register { return f.isa.fromIntegers(r[0]) }, a)
}
