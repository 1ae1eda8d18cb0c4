package kern

import "github.com/simdkern/simdkern/internal/check"

// Params returns a copy of the numbers that can be fitted, in the order in which
// [Kernel.String] prints them. They are all the arguments of the constructors, of
// Scaled and of WithLengthScales, but for Matérn's ν and Polynomial's degree.
// A kernel that is used twice in an expression has its parameters twice.
func (k Kernel) Params() []float64 { return k.formula.Params() }

// WithParams returns the same expression with other [Kernel.Params], which it
// copies. The properties answer by the new values, except that those promised
// to [Func] and [Kernel.Map] stand. A wrong count, or a value that a constructor
// would refuse, gives an error and the zero Kernel.
func (k Kernel) WithParams(params []float64) (Kernel, error) {
	made, err := k.formula.WithParams(params)
	return Kernel{made}, check.In("kern.Kernel.WithParams", err)
}
