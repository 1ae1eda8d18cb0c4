package oracle

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

var inf, nan = math.Inf(1), math.NaN()

func TestValues(t *testing.T) {
	const tiny, huge = math.SmallestNonzeroFloat64, math.MaxFloat64
	for i, c := range []struct{ got, want float64 }{
		{ULPs(1+0x1p-52, one), 1},
		{ULPs(float32(1-0x1p-24), one), 0.5},
		{ULPs(3*tiny, number(tiny)), 2},
		{ULPs(float32(0), number(0x1p-151)), 0.25},
		{ULPs(tiny, number(0)), 1},
		{ULPs(float32(inf), Exp(89)), 0},
		{ULPs(inf, Exp(89)), inf},
		{ULPs(-inf, Exp(710)), inf},
		{ULPs(huge, Exp(710)), inf},
		{ULPs(nan, Log(-1)), 0},
		{ULPs(0.0, Sqrt(-1)), inf},
		{ULPs(nan, one), inf},
		{RelErr(3, -2), 2.5},
		{RelErr(1, 0), inf},
		{Eps[float32](), 0x1p-23},
		{Eps[float64](), 0x1p-52},
		{Round[float64](Exp(-huge)), 0},
		{Round[float64](Exp(huge)), inf},
		{Round[float64](Log(0)), -inf},
		{Round[float64](Log(1)), 0},
		{Round[float64](Log1p(tiny)), tiny},
		{Round[float64](Tanh(tiny)), tiny},
		{Round[float64](Tanh(-huge)), -1},
		{Round[float64](Sqrt(inf)), inf},
		{Round[float64](Pow(-2, 3)), -8},
		{Round[float64](Pow(-2, 0.5)), nan},
		{Sum([]float64{1, 0x1p-53, 0x1p-200}), 1 + 0x1p-52},
		{Sum([]float64{huge, huge, -huge}), huge},
		{Sum([]float64{huge, huge, -inf}), -inf},
		{Sum([]float64{inf, -inf}), nan},
		{Sum[float32](nil), 0},
		{Dot([]float64{inf}, []float64{0}), nan},
		{Dot([]float64{tiny, tiny}, []float64{0.5, 0.5}), tiny},
		{SqDist([]float64{inf}, []float64{inf}), nan},
		{SqDist([]float64{huge}, []float64{-huge}), inf},
		{Manhattan([]float64{1}, []float64{inf}), inf},
		{LogSumExp([]float64{0, -50}), 1.9287498479639178e-22},
		{LogSumExp([]float32{0, 0}), math.Ln2},
		{LogSumExp([]float64{-inf, 7}), 7},
		{LogSumExp([]float64{-inf, -inf}), -inf},
		{LogSumExp([]float64{inf, 2}), inf},
		{LogSumExp([]float64{inf, nan}), nan},
		{LogSumExp[float64](nil), -inf},
	} {
		if !SameBits([]float64{c.got}, []float64{c.want}) {
			t.Errorf("case %d: got %v, want %v", i, c.got, c.want)
		}
	}
}

func TestFunctionsAgainstMpmath(t *testing.T) {
	for i, c := range []struct {
		got  *big.Float
		want string
	}{
		{Exp(1), "2.71828182845904523536028747135266249775724709"},
		{Exp(-0.34), "0.711770322762609697695029898086561727085897832"},
		{Exp(709.7), "1.65498402768026440308025028347235498228095864e+308"},
		{Exp(-745.1), "2.55376854775207392723959960585200920959167724e-324"},
		{Log(2), "0.693147180559945309417232121458176568075500134"},
		{Log(0.9999999999999999), "-1.11022302462515660205338988848237217180973272e-16"},
		{Log(1.0000000000000002), "2.22044604925031283432823045461548792598233181e-16"},
		{Log(5e-324), "-744.440071921381262314107298446081634113087144"},
		{Log(1.7e+308), "709.726836893228241037791026375772926882562731"},
		{Log1p(1e-30), "1.00000000000000008333642060758548535093133603e-30"},
		{Log1p(-0.49), "-0.673344553263765578975939923198071770947393895"},
		{Log1p(-0.999), "-6.9077552789821361638755546639282547143505805"},
		{Log1p(1e+300), "690.77552789821370525790219666051368115065999"},
		{Tanh(1e-10), "0.000000000100000000000000003642886398216440824546790509"},
		{Tanh(0.49), "0.454216432682259058109159287801327580684142444"},
		{Tanh(-0.5), "-0.46211715726000975850231848364367254873028928"},
		{Tanh(19), "0.999999999999999937217344159039409396651644178"},
		{Sqrt(2), "1.41421356237309504880168872420969807856967188"},
		{Sqrt(1e-320), "9.99994433575848963792068034275187597826296499e-161"},
		{Pow(1.7, 33.3), "47200769.829521705705147811474323855281243611"},
		{Pow(0.9999999999999999, 1e+18), "6.07612461675110598405165661386170499731099555e-49"},
	} {
		want, _ := newFloat().SetString(c.want)
		if err := Round[float64](quo(sub(c.got, want), want)); math.Abs(err) > 0x1p-128 {
			t.Errorf("case %d: relative error %g", i, err)
		}
	}
}

func TestSumsAgainstRationals(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for seed := range uint64(300) {
		x, y := Normal[float64](seed, 9), Normal[float64](^seed, 9)
		centre, spread := []int{0, 0, -530, 480}[seed%4], 1+random.IntN(60)
		var sum, dot, absDot, sqDist, manhattan big.Rat
		for i := range x {
			x[i], y[i] = math.Ldexp(x[i], centre+random.IntN(spread)), math.Ldexp(y[i], centre)
			if i%2 == 1 && seed%3 == 0 {
				x[i], y[i] = -x[i-1], y[i-1]
			}
			a, b := new(big.Rat).SetFloat64(x[i]), new(big.Rat).SetFloat64(y[i])
			product, d := new(big.Rat).Mul(a, b), new(big.Rat).Sub(a, b)
			sum.Add(&sum, a)
			dot.Add(&dot, product)
			absDot.Add(&absDot, product.Abs(product))
			manhattan.Add(&manhattan, d.Abs(d))
			sqDist.Add(&sqDist, d.Mul(d, d))
		}
		got := []float64{Sum(x), Dot(x, y), AbsDot(x, y), SqDist(x, y), Manhattan(x, y)}
		for i, exact := range []*big.Rat{&sum, &dot, &absDot, &sqDist, &manhattan} {
			if want, _ := exact.Float64(); got[i] != want {
				t.Errorf("seed %d, sum %d: got %v, want %v", seed, i, got[i], want)
			}
		}
	}
}

func TestNormalAndSameBits(t *testing.T) {
	x := Normal[float32](1, 10000)
	if !SameBits(x, Normal[float32](1, len(x))) || SameBits(x, Normal[float32](2, len(x))) {
		t.Error("the values do not follow the seed")
	}
	if mean, variance := Sum(x)/1e4, Dot(x, x)/1e4; math.Abs(mean) > 0.05 || math.Abs(variance-1) > 0.05 {
		t.Errorf("mean %v, variance %v", mean, variance)
	}
	if SameBits([]float64{0}, []float64{math.Copysign(0, -1)}) || SameBits(x, x[:1]) {
		t.Error("SameBits misses a zero's sign or a length")
	}
}

func BenchmarkPow(b *testing.B) {
	for b.Loop() {
		Pow(1.7, 33.3)
	}
}
