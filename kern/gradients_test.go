package kern_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/internal/oracle"
	"github.com/simdkern/simdkern/kern"
)

// A trial says how a sample's points are laid out.
type trial struct {
	n, k, storage            int
	gram, upper, offDiagonal bool
	masked                   bool
}

// drawn returns n of a sample's points, and which each is.
func drawn[T kern.Float](s *sample, rng *rand.Rand, n int) (kern.Matrix[T], []int) {
	m, which := cloud[T](1, n, len(s.points[0])), make([]int, n)
	for i := range which {
		which[i] = rng.IntN(len(s.points))
		for l, v := range s.points[which[i]] {
			m.Set(i, l, T(v))
		}
	}
	return m, which
}

// A tally is a sum beside the sizes of its terms.
type tally struct{ sum, size float64 }

func addTo(tallies []tally, weight float64, terms []float64) {
	for i, term := range terms {
		tallies[i].sum += weight * term
		tallies[i].size += math.Abs(weight * term)
	}
}

// checkGradients holds both gradients to a tenth of their promise. Whatever must not be read is NaN.
func checkGradients[T kern.Float](t *testing.T, s *sample, c trial) {
	t.Helper()
	rng, nan := rand.New(rand.NewPCG(uint64(c.n), uint64(c.k))), T(math.NaN())
	x, xs := drawn[T](s, rng, c.n)
	y, ys := x, xs
	if !c.gram {
		y, ys = drawn[T](s, rng, c.k)
	}
	w, v, keep := cloud[T](2, c.n, len(ys)), oracle.Normal[T](3, len(ys)), make([]bool, len(ys))
	for j := range keep {
		if keep[j] = !c.masked || rng.IntN(3) > 0; !keep[j] {
			v[j] = nan
		}
		if !keep[j] && !c.gram {
			y.Set(j, 0, nan)
		}
	}
	byParam, byPoint := make([]tally, len(s.params)), make([][]tally, c.n)
	for i := range c.n {
		byPoint[i] = make([]tally, len(s.features))
		for j := range ys {
			weight, counts := w.At(i, j), keep[j] && (i != j || !c.offDiagonal)
			if c.upper && j < i {
				weight = w.At(j, i)
			}
			if counts {
				addTo(byParam, float64(weight), s.byParam[xs[i]][ys[j]])
				addTo(byPoint[i], float64(v[j]), s.byPoint[xs[i]][ys[j]])
			}
			if c.upper && j < i || !c.upper && !counts {
				w.Set(i, j, nan)
			}
		}
	}

	p := kern.Pairwise(s.kernel, stored(x, c.storage), stored(y, c.storage+c.storage/storageKinds))
	if c.gram {
		p = kern.Gram(s.kernel, stored(x, c.storage))
	}
	if c.upper {
		p = p.Upper()
	}
	if c.offDiagonal {
		p = p.OffDiagonal()
	}
	if c.masked {
		p = p.Where(keep).Bias(slices.Repeat([]T{nan}, len(ys)))
	}
	tolerance := 1e-10
	if oracle.Eps[T]() > 1e-10 {
		tolerance = 1e-4
	}
	near := func(got float64, want tally) bool { return math.Abs(got-want.sum) <= tolerance*want.size }
	gradParams, gradX := p.GradParams(w), p.GradX(v)
	for at, want := range byParam {
		if got := gradParams[s.params[at]]; !near(got, want) {
			t.Errorf("%.200v, %+v: parameter %d has %v, want %+v", s.kernel, c, s.params[at], got, want)
		}
	}
	for i := range byPoint {
		for at, want := range byPoint[i] {
			if got := gradX.At(i, s.features[at]); !near(float64(got), want) && got != T(want.sum) {
				t.Errorf("%.200v, %+v: feature %d of point %d has %v, want %+v", s.kernel, c, s.features[at], i, got, want)
				return
			}
		}
	}
}

// threePoints are exact in float32, and two of them tie in a feature.
var threePoints = [][]float64{{0.5, -1.25, 0.375}, {-0.25, 0.125, 0.375}, {1, -0.5, -0.75}}

func familyModels() []model {
	ofPower := func(k kern.Kernel, f func(p []number, w number) number) model {
		return modelOf(k, exactSqDist, func(p []number, m number) number { return f(p, p[0].Times(m.Pow(p[len(p)-1]))) })
	}
	all := []model{
		constantModel(2), bare(kern.SqDist(), exactSqDist), bare(kern.Dist(), exactDist), bare(kern.Manhattan(), exactManhattan),
		bare(kern.Linear(), exactDot), bare(kern.Cosine(), exactCosine), sigmoidModel(0.5, -0.25), sigmoidModel(0.5, 14),
		modelOf(kern.Matern(math.Inf(1), 1.5), exactSqDist, func(p []number, m number) number {
			return m.Over(p[0].Times(p[0]).Times(oracle.Exact(-2))).Exp()
		}),
		rationalModel(0.5, 2), rationalModel(-0.125, 0.3), rationalModel(0.25, -1), rationalModel(1e-3, 100), rationalModel(0.5, 0),
	}
	for _, g := range []float64{0.375, 0, -0.125} {
		all = append(all,
			decaying(kern.RBF(g), exactSqDist), decaying(kern.Laplacian(g), exactDist),
			decaying(kern.LaplacianL1(g), exactManhattan), decaying(kern.Periodic(g), exactChord),
			modelOf(kern.Exponentiated(g), exactDot, func(p []number, s number) number { return p[0].Times(s).Exp() }),
		)
	}
	for _, degree := range []float64{0, 1, 3, -2, 0.5, 1.3} {
		all = append(all, modelOf(kern.Polynomial(0.75, 1, degree), exactDot, func(p []number, s number) number {
			return p[0].Times(s).Plus(p[1]).Pow(oracle.Exact(degree))
		}))
	}
	for _, gamma := range []float64{1, 0.5, 0.3, 2} {
		all = append(all, powerModel(gamma),
			ofPower(kern.GammaExponential(0.25, gamma), func(_ []number, w number) number { return w.Neg().Exp() }),
			ofPower(kern.Log(0.25, gamma), func(_ []number, w number) number { return oneNumber.Plus(w).Log() }),
			ofPower(kern.GammaRationalQuadratic(0.25, 1.7, gamma), func(p []number, w number) number { return oneNumber.Plus(w).Pow(p[1].Neg()) }),
		)
	}
	for _, nu := range []float64{0.5, 1.5, 2.5, 0.05, 0.8, 1 - 1e-9, 1, 1 + 1e-9, 1.001, 2, 3.7} {
		all = append(all, maternModel(nu, 1.5))
	}
	return all
}

// everyMeasure has each of them with length scales, and one without.
func everyMeasure(features int) model {
	scales := func(first float64) (all []float64) {
		for l := range features {
			all = append(all, (first+float64(l%5))*math.Sqrt(float64(features)/3))
		}
		return all
	}
	stationary := decaying(kern.Laplacian(0.5), exactDist).plus(decaying(kern.Periodic(0.25), exactChord))
	products := bare(kern.Cosine(), exactCosine).times(bare(kern.Linear(), exactDot))
	return stationary.over(scales(0.75)...).scaled(3).plus(bare(kern.Manhattan(), exactManhattan).plus(products).over(scales(1.5)...)).
		plus(decaying(kern.RBF(1/float64(features)), exactSqDist))
}

func compositeModels() []model {
	rbf, dist, linear := decaying(kern.RBF(0.25), exactSqDist), bare(kern.Dist(), exactDist), bare(kern.Linear(), exactDot)
	two, periodic := constantModel(2), decaying(kern.Periodic(1), exactChord)
	return []model{
		everyMeasure(3), maternModel(2.5, 1).over(1, 2, 3).scaled(4).plus(two), maternModel(0.7, 2).over(1, 0.5, 3),
		linear.over(2, 3, 0.3), bare(kern.Cosine(), exactCosine).over(2, 3, 0.3), periodic.over(0.1, 3, 0.7),
		bare(kern.Manhattan(), exactManhattan).over(2, 3, 0.3), rbf.scaled(0), rbf.scaled(0).plus(dist.scaled(0)).times(linear),
		rbf.times(rbf).plus(rbf).scaled(-2).scaled(0.3), two.times(two).plus(two).over(1, 2, 3),
		two.plus(rbf).times(rbf.scaled(5).plus(two)).times(dist.plus(linear.scaled(-7))),
		rbf.over(1, 2, 3).plus(dist.over(1, 2, 3)), rbf.over(1, 2, 3).times(periodic.over(3, 2, 1).plus(dist)).over(2, 0.7, 5).plus(linear),
	}
}

// samplesOf takes only some of the models if the test is short.
func samplesOf(models []model, points [][]float64, length float64) (all []*sample) {
	for i, m := range models {
		if !testing.Short() || i%9 == 0 {
			all = append(all, m.sampled(points, length))
		}
	}
	return all
}

func checkSamples(t *testing.T, samples []*sample, trials ...trial) {
	t.Helper()
	each := func(check func(*testing.T, *sample, trial)) func(*testing.T) {
		return func(t *testing.T) {
			for _, s := range samples {
				for _, c := range trials {
					check(t, s, c)
				}
			}
		}
	}
	backends.Both(t, each(checkGradients[float64]), each(checkGradients[float32]))
}

var bothAxes = []trial{{n: 2, k: 37}, {n: 37, k: 11}}

func TestGradientsOfEveryKernel(t *testing.T) {
	checkSamples(t, samplesOf(slices.Concat(compositeModels(), familyModels()), threePoints, 1), bothAxes...)
}

func TestGradientsOfEveryShape(t *testing.T) {
	samples := map[int]*sample{}
	shapes := []pairShape{{1, 1, 3}, {5, 70, 3}, {70, 3, 3}, {21, 21, 3}}
	if !testing.Short() {
		shapes = append(shapes, []pairShape{{1, 2500, 3}, {2500, 2, 3}, {200, 600, 3}, {1, 40, 70}, {22, 75, 70}, {40, 9, 1}}...)
	}
	turn := 0
	for _, of := range shapes {
		if samples[of.p] == nil {
			points := lattice[float64](1, 3, of.p)
			rows := [][]float64{points.Row(0), points.Row(1), points.Row(2)}
			rows[0][0], rows[1][0], rows[2][0] = 0.5, -1.25, 3
			samples[of.p] = everyMeasure(of.p).sampled(rows, 1)
		}
		var trials []trial
		for form := range 10 {
			turn += 7
			c := trial{n: of.n, k: of.k, storage: turn, masked: form%2 == 1, gram: form >= 2, upper: form >= 6, offDiagonal: form%4 < 2 && form >= 2}
			if !c.gram || of.n < 1000 && (of.n > 20 || of.k == 1) {
				trials = append(trials, c)
			}
		}
		checkSamples(t, []*sample{samples[of.p]}, trials...)
	}
}

// Distances from the norm expansion have fewer digits.
func TestGradientsOnBothRoutes(t *testing.T) {
	if testing.Short() {
		t.Skip("needs a call that is large enough to expand")
	}
	points := lattice[float64](1, 3, 64)
	s := decaying(kern.Laplacian(0.25), exactDist).sampled([][]float64{points.Row(0), points.Row(1), points.Row(2)}, 1)
	backends.Routes(t, func(t *testing.T) { checkSamples(t, []*sample{s}, trial{n: 200, k: 200}) })
}

func mapped(points [][]float64, f func(float64) float64) (all [][]float64) {
	for _, point := range points {
		all = append(all, tabulated(1, len(point), func(_, l int) float64 { return f(point[l]) }))
	}
	return all
}

func TestGradientsOfOffsetPoints(t *testing.T) {
	models := []model{
		decaying(kern.RBF(0.5), exactSqDist).over(0.7, 1.3, 3), maternModel(1.5, 1), decaying(kern.Periodic(1), exactChord).over(0.7, 1.3, 3),
		decaying(kern.LaplacianL1(1), exactManhattan).over(0.7, 1.3, 3),
	}
	checkSamples(t, samplesOf(models, mapped(threePoints, func(v float64) float64 { return v + 1<<20 }), 1), bothAxes...)
	// These differences are not exact in float32, and the last are too many turns for the vector code.
	apart := [][]float64{{0x1.00001p-3, 1, 2}, {30001.5, 2, 0.5}, {-7e7, 0.25, 1}}
	checkSamples(t, samplesOf(models[2:3], apart, 1), bothAxes...)
}

func TestGradientsOverTheWholeRange(t *testing.T) {
	for _, c := range []struct {
		exponent int
		check    func(*testing.T, *sample, trial)
	}{{-80, checkGradients[float32]}, {70, checkGradients[float32]}, {-600, checkGradients[float64]}, {600, checkGradients[float64]}} {
		unit := math.Ldexp(1, c.exponent)
		samples := samplesOf([]model{
			bare(kern.Dist(), exactDist), powerModel(0.3), decaying(kern.Laplacian(1/unit), exactDist), maternModel(2.5, unit), maternModel(1, unit),
			bare(kern.Cosine(), exactCosine).over(1, 2, 3), everyMeasure(3).over(unit, 3*unit, unit),
		}, mapped(threePoints, func(v float64) float64 { return v * unit }), unit)
		backends.Each(t, func(t *testing.T) {
			for _, s := range samples {
				c.check(t, s, trial{n: 9, gram: true})
			}
		})
	}
	products := bare(kern.Linear(), exactDot).plus(bare(kern.Manhattan(), exactManhattan).scaled(0x1p70)).over(1, 2, 3)
	checkSamples(t, []*sample{products.sampled(mapped(threePoints, func(v float64) float64 { return v * 0x1p70 }), 0x1p70)}, trial{n: 3, k: 5})
	// A few pairs leave the range among many that do not.
	mixed := append(slices.Clone(threePoints), []float64{0, 0x1p-80, 0}, []float64{0, 0, 0})
	checkSamples(t, []*sample{bare(kern.Dist(), exactDist).over(1, 2, 3).sampled(mixed, 0x1p-80)}, bothAxes...)
}

func TestGradientsAtKinksAndExtremes(t *testing.T) {
	backends.Both(t, testGradientsAtKinksAndExtremes[float64], testGradientsAtKinksAndExtremes[float32])
}

func testGradientsAtKinksAndExtremes[T kern.Float](t *testing.T) {
	nan, inf, huge := T(math.NaN()), T(math.Inf(1)), T(1e30)
	for _, c := range []struct {
		k              kern.Kernel
		x, y           []T
		params, points string
	}{
		{kern.Laplacian(2).WithLengthScales([]float64{1, 2}).Scaled(3), []T{1, 2}, []T{1, 2}, "[0 0 0 1]", "[0 0]"},
		{kern.Power(0), []T{1}, []T{1}, "[0]", "[0]"},
		{kern.GammaExponential(1, -1).Scaled(2), []T{1}, []T{1}, "[0 0 0]", "[0]"},
		{kern.Matern(0.01, 1).Scaled(2), []T{1}, []T{1}, "[0 1]", "[0]"},
		{kern.Manhattan(), []T{1, 2, 3}, []T{0, 2, 4}, "[]", "[1 0 -1]"},
		{kern.Cosine().WithLengthScales([]float64{1, 2}), []T{0, 0}, []T{1, 2}, "[0 0]", "[0 0]"},
		{kern.Cosine().WithLengthScales([]float64{1, 2}), []T{1, 2}, []T{0, 0}, "[0 0]", "[0 0]"},
		{kern.Polynomial(1, -2, 0), []T{1}, []T{2}, "[0 0]", "[0]"},
		{kern.Polynomial(1, -2, 1), []T{1}, []T{2}, "[2 1]", "[2]"},
		{kern.RBF(1).WithLengthScales([]float64{2}).Scaled(2), []T{0}, []T{huge}, "[0 0 0]", "[0]"},
		{kern.RBF(1).Plus(kern.Laplacian(1)).Plus(kern.Matern(0.8, 1)), []T{0}, []T{inf}, "[0 0 0]", "[0]"},
		{kern.Sigmoid(1, 0), []T{huge}, []T{huge}, "[0 0]", "[0]"},
		{kern.Laplacian(1).Scaled(2), []T{1, 2}, []T{1, nan}, "[NaN NaN]", "[NaN NaN]"},
		{kern.Manhattan().WithLengthScales([]float64{1}), []T{nan}, []T{1}, "[NaN]", "[NaN]"},
		{kern.RBF(1).Scaled(2), nil, nil, "[0 1]", "[]"},
	} {
		// One pair is taken by itself if the vector code fails, but a patch of them shows whether that is noticed.
		const copies = 16
		p := kern.Pairwise(c.k, kern.View(1, len(c.x), c.x), kern.View(copies, len(c.y), slices.Repeat(c.y, copies)))
		v := slices.Repeat([]T{1.0 / copies}, copies)
		if params, points := fmt.Sprint(p.GradParams(kern.View(1, copies, v))), fmt.Sprint(p.GradX(v).Row(0)); params != c.params || points != c.points {
			t.Errorf("%v of %v and %v has the gradients %s and %s, want %s and %s", c.k, c.x, c.y, params, points, c.params, c.points)
		}
	}
}

func TestANaNSpoilsOnlyItsOwnRowOfGradX(t *testing.T) {
	x, y, v := cloud[float32](1, 100, 3), cloud[float32](2, 70, 3), oracle.Normal[float32](3, 70)
	want := kern.Pairwise(kern.Laplacian(1), x, y).GradX(v)
	x.Set(37, 1, float32(math.NaN()))
	for at, got := range kern.Pairwise(kern.Laplacian(1), x, y).GradX(v).Data {
		if spoiled := math.IsNaN(float64(got)); spoiled != (at/3 == 37) || math.Abs(float64(got-want.Data[at])) > 1e-5 {
			t.Fatalf("element %d is %v, and was %v", at, got, want.Data[at])
		}
	}
}

func TestGradientsOfNoPairsAreZero(t *testing.T) {
	k, x := kern.RBF(1).WithLengthScales([]float64{1, 2}), cloud[float64](1, 3, 2)
	for _, p := range []kern.Pairs[float64]{kern.Pairwise(k, x, kern.Slices[float64](nil)), kern.Gram(k, x).Where(make([]bool, 3))} {
		_, cols := p.Dims()
		params, points := []float64{1, 1, 1}, cloud[float64](3, 3, 2)
		must(t, p.GradParamsInto(context.Background(), params, cloud[float64](2, 3, cols)))
		must(t, p.GradXInto(context.Background(), points, make([]float64, cols)))
		if all := slices.Concat(params, points.Data); !slices.Equal(all, make([]float64, 9)) {
			t.Errorf("got %v", all)
		}
	}
}

func TestGradientRefusals(t *testing.T) {
	ctx, x, v := context.Background(), cloud[float64](1, 2, 2), []float64{1, 2}
	rbf, dst := kern.Gram(kern.RBF(1), x), kern.New[float64](2, 2)
	custom := kern.Gram(kern.RBF(1).Plus(kern.Func(oracle.Dot[float64], kern.Properties{})), x)
	for want, err := range map[string]error{
		"GradParamsInto: the kernel has a Map or a Func": custom.GradParamsInto(ctx, v[:1], x),
		"GradXInto: the kernel has a Map or a Func":      kern.Gram(kern.RBF(1).Map(slices.Reverse, kern.Properties{}), x).GradXInto(ctx, dst, v),
		"GradParamsInto: dst has length 2, want 1":       rbf.GradParamsInto(ctx, v, x),
		"GradParamsInto: w is 1×2, want 2×2":             rbf.GradParamsInto(ctx, v[:1], x.Slice(0, 1, 0, 2)),
		"GradParamsInto: dst overlaps w":                 rbf.GradParamsInto(ctx, dst.Data[3:], dst),
		"GradXInto: v has length 1, want 2":              rbf.GradXInto(ctx, dst, v[:1]),
	} {
		if err == nil || !strings.HasPrefix(err.Error(), "kern.Pairs."+want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// The slope of z^ν·K_ν(z) is −z^ν·K_(ν−1)(z), here integrated in logarithms, which serves any ν and any distance.
func TestMaternSlopesAtEveryDistance(t *testing.T) {
	distances, nus := []float64{0x1p-50, 0x1p-20, 0x1p-9, 0.125, 1, 3, 8}, []float64{1, 0.01, 0.3, 0.999, 1.2, 1.5, 10.5, 11.5, 60}
	if testing.Short() {
		nus = nus[:1]
	}
	var samples []*sample
	for _, nu := range nus {
		for _, d := range distances {
			const step = 1.0 / 16
			z, sum := math.Sqrt(2*nu)*d, 0.0
			logGamma, _ := math.Lgamma(nu)
			for at := -60.0; at < 60; at += step {
				sum += math.Exp((1-nu)*math.Ln2-logGamma+nu*math.Log(z)-z*math.Cosh(at)+(nu-1)*at) * step / 2
			}
			slope := -sum * math.Sqrt(2*nu)
			samples = append(samples, &sample{
				kernel: kern.Matern(nu, 1), points: [][]float64{{0}, {d}}, params: []int{0}, features: []int{0},
				byParam: [][][]float64{{{0}, {-slope * d}}, {{-slope * d}, {0}}}, byPoint: [][][]float64{{{0}, {-slope}}, {{slope}, {0}}},
			})
		}
	}
	checkSamples(t, samples, trial{n: 5, k: 7})
}
