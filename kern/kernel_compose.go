package kern

import "github.com/simdkern/simdkern/internal/check"

// Plus returns the sum of two kernels. Terms that share a distance or a dot
// product compute it once. It panics if their length scales differ in number.
func (k Kernel) Plus(other Kernel) Kernel {
	made, err := k.formula.Plus(other.formula)
	check.Must("kern.Kernel.Plus", err)
	return Kernel{made}
}

// Times returns the product of two kernels, on the same terms as [Kernel.Plus].
func (k Kernel) Times(other Kernel) Kernel {
	made, err := k.formula.Times(other.formula)
	check.Must("kern.Kernel.Times", err)
	return Kernel{made}
}

// Scaled returns c times the kernel, for a finite c of either sign.
func (k Kernel) Scaled(c float64) Kernel {
	made, err := k.formula.Scaled(c)
	check.Must("kern.Kernel.Scaled", err)
	return Kernel{made}
}

// WithLengthScales returns the kernel of the points xᵢ/scales[i]. There is one
// positive, finite scale for each feature: a single one is not broadcast. It
// copies them, and they multiply any that the kernel has already.
func (k Kernel) WithLengthScales(scales []float64) Kernel {
	made, err := k.formula.WithLengthScales(scales)
	check.Must("kern.Kernel.WithLengthScales", err)
	return Kernel{made}
}

// Map returns a function of the kernel: f replaces a run of values, in place and
// in float64 whatever the precision. The properties are the caller's promise
// about the result; none carries over.
//
// Calls run concurrently, on runs of any length and in no fixed order, so f
// treats each value by itself. It must not keep the slice.
func (k Kernel) Map(f func(values []float64), p Properties) Kernel {
	made, err := k.formula.Map(f, p.traits())
	check.Must("kern.Kernel.Map", err)
	return Kernel{made}
}
