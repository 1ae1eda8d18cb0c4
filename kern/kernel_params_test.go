package kern_test

import (
	"math"
	"slices"
	"testing"

	"github.com/simdkern/simdkern/kern"
)

func TestParamsFollowTheText(t *testing.T) {
	build := func(p ...float64) kern.Kernel {
		inner := kern.Polynomial(p[3], p[4], 3).Times(kern.Constant(p[5]).Plus(kern.Dist()))
		return kern.Matern(2.5, p[0]).WithLengthScales(p[1:3]).Plus(inner).Scaled(p[6]).Times(kern.GammaRationalQuadratic(p[7], p[8], p[9]))
	}
	before, after := []float64{1, 2, 3, 4, 5, 6, 7, 8, 9, 0.5}, []float64{0.1, 0.2, 0.3, 0.4, 0.5, 0.6, -0.7, 0.8, 0.9, 1}
	k := build(before...)
	clear(k.Params())
	changed, err := k.WithParams(after)
	must(t, err)
	want := build(after...)
	clear(after)
	if got := k.Params(); !slices.Equal(got, before) {
		t.Errorf("%v has the parameters %v", k, got)
	}
	x, y := []float64{1, 2}, []float64{1.1, 1.9}
	if changed.String() != want.String() || kern.Eval(changed, x, y) != kern.Eval(want, x, y) {
		t.Errorf("got %v, want %v", changed, want)
	}
	if growing, _ := kern.RBF(1).WithParams([]float64{-1}); growing.IsMercer() {
		t.Error("the properties do not follow the values")
	}
}

func TestWithItsOwnParamsAKernelIsTheSame(t *testing.T) {
	x, y := []float64{1, 2, 0.5}, []float64{0.25, 1, 2}
	promised := definition{kernel: kern.Sigmoid(1, 2).Map(func([]float64) {}, kern.Properties{Mercer: true})}
	for _, d := range slices.Concat(plainDefinitions(), compositeDefinitions(), []definition{promised}) {
		k := d.kernel
		same, err := k.WithParams(k.Params())
		must(t, err)
		if same.String() != k.String() || same.IsMercer() != k.IsMercer() || same.IsIsotropic() != k.IsIsotropic() ||
			math.Float64bits(kern.Eval(same, x, y)) != math.Float64bits(kern.Eval(k, x, y)) {
			t.Errorf("%v becomes %v", k, same)
		}
	}
}

func TestWithParamsRefusals(t *testing.T) {
	k := kern.RBF(1).Plus(kern.Matern(1.5, 1).WithLengthScales([]float64{1, 1})).Scaled(1)
	for want, params := range map[string][]float64{
		"params has length 1, want 5":                                                    {1},
		"params[0]: RBF: g is NaN; it must be finite":                                    {math.NaN(), 1, 1, 1, 1},
		"params[1]: Matern: rho is 0; it must be positive and finite":                    {1, 0, 1, 1, 1},
		"params[2:4]: WithLengthScales: scales[1] is -1; it must be positive and finite": {1, 1, 1, -1, 1},
		"params[4]: Scaled: c is +Inf; it must be finite":                                {1, 1, 1, 1, math.Inf(1)},
	} {
		if got, err := k.WithParams(params); err == nil || err.Error() != "kern.Kernel.WithParams: "+want || got.String() != "Kernel{}" {
			t.Errorf("%v gives %v and %v, want %q", params, got, err, want)
		}
	}
	if _, err := (kern.Kernel{}).WithParams(nil); err == nil || len(kern.Kernel{}.Params()) != 0 {
		t.Error("the zero Kernel has parameters")
	}
}
