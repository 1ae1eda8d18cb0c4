package stored_test

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"flag"
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/simdkern/simdkern/internal/oracle"
	"github.com/simdkern/simdkern/kern"
)

// firstKernels are the lines of testdata/kernels.txt.
func firstKernels() []kern.Kernel {
	return []kern.Kernel{
		kern.SqDist(), kern.Dist(), kern.Power(0.75), kern.Manhattan(), kern.Linear(), kern.Cosine(), kern.Constant(-2),
		kern.RBF(1.0 / 3), kern.Laplacian(1e-7), kern.GammaExponential(2, 0.3), kern.LaplacianL1(1e21), kern.Periodic(math.Pi),
		kern.Exponentiated(math.SmallestNonzeroFloat64), kern.Polynomial(0.5, -1, 3), kern.Sigmoid(math.MaxFloat64, math.Copysign(0, -1)),
		kern.Log(3, 0.5), kern.RationalQuadratic(2, 1.5), kern.GammaRationalQuadratic(1, 2, 0.25), kern.Matern(1.3, 2), kern.Matern(math.Inf(1), 0.1),
		kern.Matern(2.5, 1).WithLengthScales([]float64{0.1, 1e6}).Scaled(-4).Plus(kern.Linear().Times(kern.RBF(2).Plus(kern.Constant(1)))),
	}
}

func sameKernel(a, b kern.Kernel) bool {
	return a.String() == b.String() && oracle.SameBits(a.Params(), b.Params()) &&
		a.IsMercer() == b.IsMercer() && a.IsNegDef() == b.IsNegDef() && a.IsStationary() == b.IsStationary() && a.IsIsotropic() == b.IsIsotropic()
}

func parsed(t *testing.T, text string) (k kern.Kernel) {
	t.Helper()
	must(t, k.UnmarshalText([]byte(text)))
	return k
}

func TestEveryConstructorHasAText(t *testing.T) {
	source, err := os.ReadFile("../../kern/kernel_family.go")
	must(t, err)
	constructors := regexp.MustCompile(`(?m)^func ([A-Z]\w*\()`).FindAllSubmatch(source, -1)
	for _, found := range constructors {
		if !slices.ContainsFunc(firstKernels(), func(k kern.Kernel) bool { return strings.HasPrefix(k.String(), string(found[1])) }) {
			t.Errorf("no stored kernel starts with %s", found[1])
		}
	}
	if len(constructors) == 0 {
		t.Error("found no constructors")
	}
}

// randomKernel has parameters with any bits, and two length scales.
func randomKernel(r *rand.Rand, depth int) kern.Kernel {
	all := firstKernels()
	k := all[r.IntN(len(all))]
	params := k.Params()
	for i := range params {
		params[i] = math.Float64frombits(r.Uint64())
	}
	if changed, err := k.WithParams(params); err == nil && len(params) < 4 {
		k = changed
	}
	for range r.IntN(depth + 1) {
		switch r.IntN(4) {
		case 0:
			k = k.Plus(randomKernel(r, depth-1))
		case 1:
			k = k.Times(randomKernel(r, depth-1))
		case 2:
			k = k.Scaled(r.NormFloat64())
		default:
			k = k.WithLengthScales([]float64{r.ExpFloat64(), r.ExpFloat64()})
		}
	}
	return k
}

func TestTextComesBackToTheBit(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	spaced := strings.NewReplacer("(", " (\t", ").", "\r\n)\n. ", ",", " , ", "{", "{ ", "}", " } ")
	for range sized(500, 30) {
		k := randomKernel(r, 3)
		text, err := k.MarshalText()
		if must(t, err); string(text) != k.String() {
			t.Fatalf("%v marshals to %s", k, text)
		}
		for _, typed := range []string{k.String(), strings.ReplaceAll(k.String(), " ", ""), "\uFEFF " + spaced.Replace(k.String()) + "\n"} {
			if got := parsed(t, typed); !sameKernel(got, k) {
				t.Fatalf("%q is read as %v", typed, got)
			}
		}
	}
	if got, want := parsed(t, "Polynomial(.5,+1E-1,03.).Times(Matern(inf,0x1p-2))"), kern.Polynomial(0.5, 0.1, 3).Times(kern.Matern(math.Inf(1), 0.25)); !sameKernel(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestKernelsInTheStandardEncodings(t *testing.T) {
	type model struct{ Kernel kern.Kernel }
	var fromJSON, fromGob, fromFlag model
	want := model{kern.RBF(0.5).Plus(kern.Linear())}

	text, err := json.Marshal(want)
	if must(t, err); string(text) != `{"Kernel":"RBF(0.5).Plus(Linear())"}` {
		t.Errorf("the JSON is %s", text)
	}
	must(t, json.Unmarshal(text, &fromJSON))

	var wire bytes.Buffer
	must(t, gob.NewEncoder(&wire).Encode(want))
	must(t, gob.NewDecoder(&wire).Decode(&fromGob))

	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.TextVar(&fromFlag.Kernel, "kernel", kern.Dist(), "")
	must(t, flags.Parse([]string{"-kernel", "RBF(.5).Plus(Linear())"}))

	for _, got := range []model{fromJSON, fromGob, fromFlag} {
		if !sameKernel(got.Kernel, want.Kernel) {
			t.Errorf("got %v, want %v", got.Kernel, want.Kernel)
		}
	}
}

const maxText, maxNesting = 16 << 20, 1000

func nestedText(depth int) string {
	return strings.Repeat("Dist().Plus(", depth) + "Dist()" + strings.Repeat(")", depth)
}

func TestBadTextIsRefused(t *testing.T) {
	chain := "Dist()" + strings.Repeat(".Plus(RBF(1)).Scaled(2).WithLengthScales({1, 2})", sized(5000, 500))
	for _, c := range []struct{ text, want string }{
		{" \n", "the text is empty"},
		{"Kernel{}", `unexpected "Kernel"`},
		{"rbf(1)", `line 1, column 1: unexpected "rbf"; want one of the kernels Constant, Cosine,`},
		{"kern.RBF(1)", `unexpected "kern.RBF"`},
		{"Linear", `the text ends too soon; want "("`},
		{"RBF(1", `the text ends too soon; want "," or ")"`},
		{"RBF(1,)", `column 7: unexpected ")"; want a number`},
		{"RBF(0,5)", "RBF(g) has the wrong number of arguments: got 2, want 1"},
		{"Matern(1)", "Matern(nu, rho) has the wrong number of arguments: got 1, want 2"},
		{"RBF(1e999)", `unexpected "1e999"; want a number that a float64 can hold`},
		{"RBF(−1)", `unexpected "−"; want a number`},
		{"RBF(\xff\x00)", `unexpected "\xff"`},
		{"Dist().Plus(\n  RBF(NaN))", "line 2, column 3: RBF: g is NaN; it must be finite"},
		{"RBF(1) + Dist()", `unexpected "+"; want a call such as .Plus(…), or the end of the text`},
		{"RBF(1))", `unexpected ")"`},
		{"RBF(1).Minus(Dist())", "want one of the methods Plus, Times, Scaled, WithLengthScales"},
		{"RBF(1).Map(…)", "a Go function cannot be stored"},
		{"Func(…)", "a Go function cannot be stored"},
		{"RBF(1).WithLengthScales([]float64{1})", `unexpected "["; want "{"`},
		{"RBF(1).WithLengthScales({})", "WithLengthScales: scales is empty"},
		{"RBF(1).WithLengthScales({1}).WithLengthScales({1, 2})", "column 30: WithLengthScales: the receiver has 1 length scales and the argument has 2"},
		{nestedText(maxNesting + 1), "nested too deep: the limit is 1000"},
		{"Dist()" + strings.Repeat(" ", maxText-5), "too long: the limit is 16 MB"},
		{"RBF(" + strings.Repeat("1", maxText-5) + ")", `unexpected "1111`},
		{chain[:len(chain)-1], "the text ends too soon"},
		{chain + ".Scaled(Inf)", "Scaled: c is +Inf"},
		{chain + ".WithLengthScales({1, -2})", "a scale is -2"},
	} {
		k, text := kern.Cosine(), []byte(c.text)
		checkRefusal(t, "kern.Kernel.UnmarshalText", c.want, func() error { return k.UnmarshalText(text) })
		if !sameKernel(k, kern.Cosine()) {
			t.Errorf("%.40q leaves %v", text, k)
		}
	}
	checkRefusal(t, "kern.Kernel.UnmarshalText", "nil", func() error { return (*kern.Kernel)(nil).UnmarshalText([]byte("Dist()")) })
}

func TestTextAtTheLimits(t *testing.T) {
	for _, text := range []string{nestedText(maxNesting), "Dist()" + strings.Repeat(".Plus(Dist())", 3*maxNesting)} {
		if back, err := parsed(t, text).MarshalText(); err != nil || string(back) != text {
			t.Errorf("%.40s comes back as %.40s, with %v", text, back, err)
		}
	}
	if !testing.Short() {
		parsed(t, "Dist()"+strings.Repeat(" ", maxText-6))
	}
}

func TestKernelsWithoutAText(t *testing.T) {
	custom := kern.Func(func(_, _ []float64) float64 { return 1 }, kern.Properties{})
	for want, k := range map[string]kern.Kernel{
		"the zero Kernel": {},
		"a Func":          kern.Dist().Plus(custom.Scaled(2)),
		"a Map":           kern.Dist().Map(func([]float64) {}, kern.Properties{}).Scaled(2),
		"nested too deep": kern.Dist().Times(parsed(t, nestedText(maxNesting))),
	} {
		checkRefusal(t, "kern.Kernel.MarshalText", want, func() error { _, err := k.MarshalText(); return err })
	}
	if testing.Short() {
		return
	}
	vast := kern.Dist().WithLengthScales(slices.Repeat([]float64{1.0 / 3}, 1000))
	for range 22 { // its text would take 80 GB
		vast = vast.Plus(vast)
	}
	if _, err := vast.MarshalText(); err == nil || !strings.Contains(err.Error(), "too long") {
		t.Errorf("a vast text gives %v", err)
	}
}

// Whatever is read can be written, and then reads the same.
func FuzzKernelText(f *testing.F) {
	for _, k := range firstKernels() {
		f.Add(k.String())
	}
	f.Fuzz(func(t *testing.T, text string) {
		var k kern.Kernel
		if err := k.UnmarshalText([]byte(text)); err != nil {
			if !sameKernel(k, kern.Kernel{}) {
				t.Fatalf("the error %q leaves %v", err, k)
			}
			return
		}
		written, err := k.MarshalText()
		if must(t, err); !sameKernel(parsed(t, string(written)), k) {
			t.Fatalf("%s does not come back", written)
		}
	})
}
