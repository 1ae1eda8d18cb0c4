package kern_test

import (
	"math"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/simdkern/simdkern/f64"
	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/kern"
)

// tabulated lists f(i, j) row by row.
func tabulated(rows, cols int, f func(i, j int) float64) (all []float64) {
	for i := range rows {
		for j := range cols {
			all = append(all, f(i, j))
		}
	}
	return all
}

func summed(n int, term func(l int) float64) (sum float64) {
	for l := range n {
		sum += term(l)
	}
	return sum
}

func indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// An entry is a name of another library: our result for it, and that library's.
type entry struct {
	name      string
	got, want []float64
}

func checkEntries(t *testing.T, entries []entry) {
	t.Helper()
	for _, e := range entries {
		if !slices.EqualFunc(e.got, e.want, func(got, want float64) bool { return math.Abs(got-want) <= 1e-12*max(math.Abs(want), 1) }) {
			t.Errorf("%s is %v, want %v", e.name, e.got, e.want)
		}
	}
}

// hilbertRows are the names that work on a matrix d, with their definitions.
func hilbertRows() []entry {
	d := kern.FromRows([][]float64{{2, 1, 1, -0.5}, {0, 5, 5, 0}, {-3, 0.25, 7, 4}})
	m, v := kern.FromRows([][]float64{{0, 1, 0, 1}, {0, 0, 0, 0}, {1, 0, 0, 0}}), []float64{4, 5, 6}
	a, k, z, n, K := d, d, d, d.Rows, d.Cols

	each := func(f func(i, j int) float64) []float64 { return tabulated(n, K, f) }
	perRow := func(f func(i int) float64) []float64 { return tabulated(n, 1, func(i, _ int) float64 { return f(i) }) }
	rowSum := func(i int, f func(i, j int) float64) float64 {
		return summed(K, func(j int) float64 { return f(i, j) })
	}
	least := func(i int) float64 { return slices.Min(d.Row(i)) }
	most := func(i int) float64 { return slices.Max(d.Row(i)) }
	rowMean := func(i int) float64 { return rowSum(i, d.At) / float64(K) }
	colMean := func(_, j int) float64 { return summed(n, func(i int) float64 { return d.At(i, j) }) / float64(n) }
	mean := summed(n, rowMean) / float64(n)
	exponential := func(i, j int) float64 { return math.Exp(d.At(i, j) - most(i)) }
	marked := func(i int) float64 {
		return rowSum(i, func(i, j int) float64 { return d.At(i, j) * m.At(i, j) }) / max(rowSum(i, m.At), 1)
	}
	exhaustive := func(sign float64) []float64 {
		return each(func(i, j int) float64 {
			return indicator(rowSum(i, func(i, l int) float64 { return indicator(sign*d.At(i, j) <= sign*d.At(i, l)) }) == float64(K))
		})
	}
	var spanned, facing []float64
	for i := range n {
		spanned = append(spanned, kern.Lift(nil, d.Row(i), d.Cols).Data...)
		facing = append(facing, kern.View(d.Cols, d.Cols, slices.Repeat(d.Row(i), d.Cols)).Data...)
	}
	e := kern.SubRowMax(nil, z)
	f64.Exp(e.Data, e.Data)

	return []entry{
		{"zeroed", kern.New[float64](a.Dims()).Data, each(func(_, _ int) float64 { return 0 })},
		{"rowOnes", slices.Repeat([]float64{1}, a.Rows), []float64{1, 1, 1}},
		{"colOnes", slices.Repeat([]float64{1}, a.Cols), []float64{1, 1, 1, 1}},
		{"rowLeast", kern.RowMin(nil, d), perRow(least)},
		{"rowMost", kern.RowMax(nil, d), perRow(most)},
		{"lifted", kern.Lift(nil, v, d.Cols).Data, each(func(i, _ int) float64 { return v[i] })},
		{"lowest", kern.MinMask(nil, d).Data, each(func(i, j int) float64 { return indicator(d.At(i, j) == least(i)) })},
		{"highest", kern.MaxMask(nil, d).Data, each(func(i, j int) float64 { return indicator(d.At(i, j) == most(i)) })},
		{"markedRow", kern.RowMarked(nil, d, m), perRow(marked)},
		{"spanned", spanned, tabulated(n*K, K, func(ij, _ int) float64 { return d.At(ij/K, ij%K) })},
		{"facing", facing, tabulated(n*K, K, func(ij, l int) float64 { return d.At(ij/K, l) })},
		{"slowLowest", kern.MinMask(nil, d).Data, exhaustive(1)},
		{"slowHighest", kern.MaxMask(nil, d).Data, exhaustive(-1)},
		{"centreKernel", kern.Center(nil, k).Data, each(func(i, j int) float64 { return d.At(i, j) - rowMean(i) - colMean(i, j) + mean })},
		{"kernelRowMeans", kern.RowMeans(nil, k), perRow(rowMean)},
		{"kernelColMeans", kern.ColMeans(nil, k), tabulated(1, K, colMean)},
		{"kernelMean", []float64{f64.Sum(kern.RowMeans(nil, k)) / float64(k.Rows)}, []float64{mean}},
		{"kernelDown", kern.Lift(nil, kern.RowMeans(nil, k), k.Cols).Data, each(func(i, _ int) float64 { return rowMean(i) })},
		{"kernelAcross", kern.View(k.Rows, k.Cols, slices.Repeat(kern.ColMeans(nil, k), k.Rows)).Data, each(colMean)},
		{"softmaxRows", kern.Softmax(nil, z).Data, each(func(i, j int) float64 { return exponential(i, j) / rowSum(i, exponential) })},
		{"logSumRows", kern.RowLogSumExp(nil, z), perRow(func(i int) float64 { return math.Log(rowSum(i, exponential)) + most(i) })},
		{"steadied", kern.SubRowMax(nil, z).Data, each(func(i, j int) float64 { return d.At(i, j) - most(i) })},
		{"exponentials", e.Data, each(exponential)},
	}
}

// hilbertPairs are the names that work on points x and c, with their definitions.
func hilbertPairs() []entry {
	x, c := kern.FromRows([][]float64{{0, 0}, {3, -4}, {1, 1.5}}), kern.FromRows([][]float64{{0.5, 0}, {3, 2}})
	const g, r, degree = 0.25, -0.5, 3

	each := func(f func(i, j int) float64) []float64 { return tabulated(x.Rows, c.Rows, f) }
	dot := func(a, b []float64) float64 { return summed(len(a), func(l int) float64 { return a[l] * b[l] }) }
	held := func(i, _ int) float64 { return dot(x.Row(i), x.Row(i)) }
	laid := func(_, j int) float64 { return dot(c.Row(j), c.Row(j)) }
	cross := func(i, j int) float64 { return dot(x.Row(i), c.Row(j)) }
	squared := func(i, j int) float64 { return held(i, j) + laid(i, j) - 2*cross(i, j) }
	distance := func(i, j int) float64 { return math.Sqrt(max(squared(i, j), 0)) }
	polynomial := func(i, j int) float64 { return math.Pow(g*cross(i, j)+r, degree) }
	rbf := func(i, j int) float64 { return math.Exp(-g * squared(i, j)) }
	laplacian := func(i, j int) float64 { return math.Exp(-g * distance(i, j)) }
	sigmoidal := func(i, j int) float64 { return math.Tanh(g*cross(i, j) + r) }

	return []entry{
		{"squared", kern.Pairwise(kern.SqDist(), x, c).Matrix().Data, each(squared)},
		{"distance", kern.Pairwise(kern.Dist(), x, c).Matrix().Data, each(distance)},
		{"selfNorms", kern.RowSqNorms(nil, x), tabulated(x.Rows, 1, held)},
		{"heldNorms", kern.Lift(nil, kern.RowSqNorms(nil, x), c.Rows).Data, each(held)},
		{"laidNorms", kern.View(x.Rows, c.Rows, slices.Repeat(kern.RowSqNorms(nil, c), x.Rows)).Data, each(laid)},
		{"crossTerm", kern.Pairwise(kern.Linear(), x, c).Matrix().Data, each(cross)},
		{"linear", kern.Pairwise(kern.Linear(), x, c).Matrix().Data, each(cross)},
		{"polynomial", kern.Pairwise(kern.Polynomial(g, r, degree), x, c).Matrix().Data, each(polynomial)},
		{"rbf", kern.Pairwise(kern.RBF(g), x, c).Matrix().Data, each(rbf)},
		{"laplacian", kern.Pairwise(kern.Laplacian(g), x, c).Matrix().Data, each(laplacian)},
		{"sigmoidal", kern.Pairwise(kern.Sigmoid(g, r), x, c).Matrix().Data, each(sigmoidal)},
	}
}

func TestHilbertVocabulary(t *testing.T) {
	backends.Each(t, func(t *testing.T) { checkEntries(t, slices.Concat(hilbertRows(), hilbertPairs())) })
}

// The manual's table has a row for each entry above, and its Go is the code that runs here.
func TestHilbertTableIsWhatRuns(t *testing.T) {
	page, err := os.ReadFile("../docs/migrating.md")
	must(t, err)
	source, err := os.ReadFile("vocabulary_test.go")
	must(t, err)
	_, table, _ := strings.Cut(string(page), "## Hilbert")
	for _, e := range slices.Concat(hilbertRows(), hilbertPairs()) {
		row := regexp.MustCompile("(?m)^\\| `" + e.name + "\\(.*?` \\| `(.*?)`").FindStringSubmatch(table)
		if row == nil {
			t.Errorf("the table lacks %s", e.name)
			continue
		}
		for statement := range strings.SplitSeq(row[1], "; ") {
			if !strings.Contains(string(source), statement) {
				t.Errorf("%s: no test runs %s", e.name, statement)
			}
		}
	}
}

// The wanted values are what scikit-learn 1.9.1 gives.
func TestScikitLearnConversions(t *testing.T) {
	of := func(name string, k kern.Kernel, want float64) entry {
		return entry{name, []float64{kern.Eval(k, []float64{0.5, -1, 2}, []float64{1.25, 0.5, 1})}, []float64{want}}
	}
	const p, l, alpha, period = 3.0, 1.5, 0.7, 4
	scales := []float64{1, 2, 3}
	cosineDistance := kern.Cosine().Scaled(-1).Plus(kern.Constant(1))
	expSineSquared := kern.Dist().Map(func(d []float64) {
		for i := range d {
			sin := math.Sin(math.Pi * d[i] / period)
			d[i] = math.Exp(-2 * sin * sin / (l * l))
		}
	}, kern.Properties{Stationary: true, Isotropic: true})
	periodic := kern.Periodic(2 / (l * l)).WithLengthScales([]float64{period / math.Pi})

	train, test := kern.FromRows([][]float64{{0, 0}, {3, 4}, {1, 1}}), kern.FromRows([][]float64{{0, 0}, {3, 0}})
	density := kern.Pairwise(kern.SqDist().Scaled(-1/(2*l*l)), test, train).LogSumExp()
	for i := range density {
		density[i] -= math.Log(float64(train.Rows)) + float64(train.Cols)/2*math.Log(2*math.Pi*l*l)
	}
	centerer := kern.NewCenterer(kern.Gram(kern.RBF(0.5), train).Matrix())
	centred := centerer.Apply(nil, kern.Pairwise(kern.RBF(0.5), test, train).Matrix())

	checkEntries(t, []entry{
		of("euclidean_distances", kern.Dist(), 1.9525624189766635),
		of("manhattan_distances", kern.Manhattan(), 3.25),
		of("cosine_similarity", kern.Cosine(), 0.5530100413375022),
		of("cosine_distances", cosineDistance, 0.4469899586624978),
		of("rbf_kernel", kern.RBF(1/p), 0.28059769291079684),
		of("laplacian_kernel", kern.LaplacianL1(1/p), 0.3384654251067422),
		of("polynomial_kernel", kern.Polynomial(1/p, 1, 3), 4.985604745370369),
		of("polynomial_kernel(degree=2, gamma=0.3, coef0=4)", kern.Polynomial(0.3, 4, 2), 21.50640625),
		of("sigmoid_kernel", kern.Sigmoid(1/p, 1), 0.9364427380815395),
		of("RBF(l)", kern.RBF(1/(2*l*l)), 0.42860384615383695),
		of("RBF(scales)", kern.RBF(0.5).WithLengthScales(scales), 0.5389914582746606),
		of("Matern(l, 0.5)", kern.Laplacian(1/l), 0.2720666300358215),
		of("Matern(l, 0.8)", kern.Matern(0.8, l), 0.30411923754608294),
		of("Matern(l, 2.5)", kern.Matern(2.5, l), 0.3666224460914371),
		of("Matern(l, inf)", kern.Matern(math.Inf(1), l), 0.428603846153837),
		of("Matern(scales, 1.5)", kern.Matern(1.5, 1).WithLengthScales(scales), 0.42648911817340057),
		of("RationalQuadratic(l, alpha)", kern.RationalQuadratic(1/(2*alpha*l*l), alpha), 0.5739601519908434),
		of("DotProduct(l)", kern.Polynomial(1, l*l, 1), 4.375),
		of("3*RBF(l) + 2", kern.RBF(1/(2*l*l)).Scaled(3).Plus(kern.Constant(2)), 3.2858115384615108),
		of("ExpSineSquared(l, period)", expSineSquared, 0.4116196311425268),
		{"ExpSineSquared on one feature", []float64{kern.Eval(periodic, []float64{0.5}, []float64{1.25})}, []float64{0.7600561864090264}},
		{"KernelDensity(bandwidth=l)", density, []float64{-3.2496510363666484, -4.4544754877703685}},
		{"KernelCenterer", centred.Row(0), []float64{0.503497134120833, -0.37437380523317326, -0.12912332888765982}},
	})
}
