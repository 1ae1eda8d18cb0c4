package kern

import (
	"github.com/simdkern/simdkern/internal/check"
	"github.com/simdkern/simdkern/internal/formula"
)

// MarshalText returns what [Kernel.String] prints, which opens on any CPU and
// in every later release. With it a Kernel works in JSON and in [flag.TextVar].
//
// It refuses what could not be read back: the zero Kernel, one with a [Func] or a
// [Kernel.Map] in it, a text over 16 MB, and arguments nested over 1,000 deep.
func (k Kernel) MarshalText() ([]byte, error) {
	text, err := k.formula.Text()
	return text, check.In("kern.Kernel.MarshalText", err)
}

// UnmarshalText reads a text such as "RBF(0.5).Plus(Linear())", with any
// spacing. The parameters come back to the bit. After an error k is as it was.
func (k *Kernel) UnmarshalText(text []byte) error {
	const function = "kern.Kernel.UnmarshalText"
	if k == nil {
		return check.In(function, errNilReceiver)
	}
	parsed, err := formula.Parse(text)
	if err == nil {
		k.formula = parsed
	}
	return check.In(function, err)
}

// GobEncode is [Kernel.MarshalText] for package gob, which does not look for that method.
func (k Kernel) GobEncode() ([]byte, error) { return k.MarshalText() }

// GobDecode is [Kernel.UnmarshalText] for package gob.
func (k *Kernel) GobDecode(text []byte) error { return k.UnmarshalText(text) }
