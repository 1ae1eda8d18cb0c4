package kern

import (
	"github.com/simdkern/simdkern/internal/check"
	"github.com/simdkern/simdkern/internal/formula"
)

// A Kernel is a function of two points. It is an immutable value that serves
// both precisions and is safe to share. The zero Kernel is not a kernel: calls
// that are given one fail.
//
// In the constructors' formulas, s is the dot product x·y and d is the
// Euclidean distance ‖x−y‖₂. A constructor takes any finite parameter unless it
// says otherwise, and panics with an error on the rest. The properties, such
// as [Kernel.IsMercer], then answer by the parameters' values.
type Kernel struct{ formula formula.Formula }

// String returns the expression that makes the kernel, such as "RBF(0.5).Plus(Linear())".
func (k Kernel) String() string { return k.formula.String() }

// member returns a kernel of a family.
func member(family *formula.Family, a, b, c float64) Kernel {
	f, err := formula.New(family, [3]float64{a, b, c})
	if err != nil {
		panic(check.In("kern."+family.Name, err))
	}
	return Kernel{f}
}

// Func is a kernel that calls f on each pair of points, in float64 whatever
// their precision. The properties are the caller's promise, and so is that
// f(x, y) = f(y, x) if the kernel is used in a [Gram] matrix.
//
// Calls run concurrently. They must not keep or change x and y.
func Func(f func(x, y []float64) float64, p Properties) Kernel {
	made, err := formula.OfFunc(f, p.traits())
	check.Must("kern.Func", err)
	return Kernel{made}
}
