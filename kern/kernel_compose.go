package kern

import (
	"errors"
	"fmt"
	"slices"

	"github.com/simdkern/simdkern/internal/formula"
)

// Plus returns the sum of two kernels. Terms that share a distance or a dot
// product compute it once. It panics if their length scales differ in number.
func (k Kernel) Plus(other Kernel) Kernel {
	k.requirePartner("Plus", other)
	return k.derive("Plus", other.String(), k.formula.Plus(&other.formula), k.traits&other.traits)
}

// Times returns the product of two kernels, on the same terms as [Kernel.Plus].
func (k Kernel) Times(other Kernel) Kernel {
	k.requirePartner("Times", other)
	return k.derive("Times", other.String(), k.formula.Times(&other.formula), k.traits.times(other.traits))
}

// Scaled returns c times the kernel, for a finite c of either sign.
func (k Kernel) Scaled(c float64) Kernel {
	k.requireDefined("Scaled", "receiver")
	argument{"c", c}.require("Kernel.Scaled", isFinite(c), "finite")
	return k.derive("Scaled", fmt.Sprint(c), k.formula.Then(formula.Power(c, 0, 1)), k.traits.times(constant(c)))
}

// WithLengthScales returns the kernel of the points xᵢ/scales[i]. There is one
// positive, finite scale for each feature: a single one is not broadcast. It
// copies them, and they multiply any that the kernel has already.
func (k Kernel) WithLengthScales(scales []float64) Kernel {
	const method = "WithLengthScales"
	k.requireDefined(method, "receiver")
	if len(scales) == 0 {
		refuse("Kernel."+method, errors.New("scales is empty; it needs one length for each feature"))
	}
	k.requireFeatures(method, len(scales))
	requireLengths("scales", scales)
	scaled := k.formula.WithScales(scales)
	for i := range scaled.Measures() {
		requireLengths("the product of the nested scales", scaled.Measure(i).Scales)
	}
	t := k.traits
	if !t.has(flat) && slices.Min(scales) != slices.Max(scales) {
		t &^= isotropic &^ stationary
	}
	return k.derive(method, "{"+list(scales)+"}", scaled, t)
}

// Map returns a function of the kernel: f replaces a run of values, in place and
// in float64 whatever the precision. The properties are the caller's promise
// about the result; none carries over.
//
// Calls run concurrently, on runs of any length and in no fixed order, so f
// treats each value by itself. It must not keep the slice.
func (k Kernel) Map(f func(values []float64), p Properties) Kernel {
	k.requireDefined("Map", "receiver")
	requireFunc("Kernel.Map", f != nil)
	return k.derive("Map", "…", k.formula.Map(f), p.traits())
}

func (k Kernel) derive(method, arguments string, f formula.Formula, t traits) Kernel {
	return Kernel{f, call{name: k.String() + "." + method + "(" + arguments + ")"}, t}
}

func (k Kernel) requireDefined(method, role string) {
	if !k.formula.Defined() {
		refuse("Kernel."+method, fmt.Errorf("the %s is the zero Kernel; make one with a constructor such as kern.RBF", role))
	}
}

func (k Kernel) requirePartner(method string, other Kernel) {
	k.requireDefined(method, "receiver")
	other.requireDefined(method, "argument")
	k.requireFeatures(method, other.features())
}

// features returns the number of length scales, or 0 for a kernel that suits any points.
func (k Kernel) features() (count int) {
	for i := range k.formula.Measures() {
		count = max(count, len(k.formula.Measure(i).Scales))
	}
	return count
}

func (k Kernel) requireFeatures(method string, count int) {
	if own := k.features(); own != 0 && count != 0 && own != count {
		refuse("Kernel."+method, fmt.Errorf("the receiver has %d length scales and the argument has %d", own, count))
	}
}

func requireLengths(name string, scales []float64) {
	if i := slices.IndexFunc(scales, func(s float64) bool { return !isLength(s) }); i >= 0 {
		argument{fmt.Sprintf("%s[%d]", name, i), scales[i]}.requireLength("Kernel.WithLengthScales")
	}
}

func isLength(x float64) bool { return x > 0 && isFinite(x) }
