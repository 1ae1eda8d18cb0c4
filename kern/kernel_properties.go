package kern

import "github.com/simdkern/simdkern/internal/formula"

// IsMercer reports whether every Gram matrix of the kernel is positive
// semidefinite. As with all four properties, false means "not guaranteed".
func (k Kernel) IsMercer() bool { return k.formula.Has(formula.Mercer) }

// IsNegDef reports whether the kernel is conditionally negative definite:
// cᵀKc ≤ 0 for every Gram matrix K and every c that sums to 0.
func (k Kernel) IsNegDef() bool { return k.formula.Has(formula.NegDef) }

// IsStationary reports whether the kernel depends on x−y alone.
func (k Kernel) IsStationary() bool { return k.formula.Has(formula.Stationary) }

// IsIsotropic reports whether the kernel depends on the Euclidean distance alone.
func (k Kernel) IsIsotropic() bool { return k.formula.Has(formula.Isotropic) }

// Properties are what the caller of [Func] or [Kernel.Map] promises about the
// new kernel. Nothing checks them. Isotropic implies Stationary.
type Properties struct{ Mercer, NegDef, Stationary, Isotropic bool }

func (p Properties) traits() formula.Traits {
	return formula.Mercer.When(p.Mercer) | formula.NegDef.When(p.NegDef) |
		formula.Stationary.When(p.Stationary) | formula.Isotropic.When(p.Isotropic)
}
