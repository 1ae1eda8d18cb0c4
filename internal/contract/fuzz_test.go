package contract_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/simdkern/simdkern/f32"
	"github.com/simdkern/simdkern/f64"
	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/internal/cpu"
	"github.com/simdkern/simdkern/internal/oracle"
	"github.com/simdkern/simdkern/internal/tune"
	"github.com/simdkern/simdkern/kern"
)

// A trial is a fuzzer's input. The seed settles all that the other fields leave open.
type trial struct {
	*testing.T
	*rand.Rand
	shape
	variant  int
	specials []byte // each puts a special value somewhere
}

// fuzz runs a target on one back end, route, precision and number of workers for each input.
func fuzz(f *testing.F, float64s, float32s func(trial)) {
	seeds := rand.New(rand.NewPCG(1, 2))
	for seed := range either[uint64](testing.Short(), 60, 12) {
		size := func() uint8 { return uint8(seeds.IntN(either(testing.Short(), 256, 32))) }
		f.Add(seed, size(), size(), size(), uint16(seeds.Uint32()), []byte{byte(seed), byte(seed / 4), 0}[:seed%4])
	}
	f.Fuzz(func(t *testing.T, seed uint64, n, k, p uint8, variant uint16, specials []byte) {
		rng := rand.New(rand.NewPCG(seed, 1))
		defer func(level cpu.Level, table tune.Table) { cpu.Active, tune.Active = level, table }(cpu.Active, tune.Active)
		cpu.Active = cpu.Levels[rng.IntN(len(cpu.Levels))]
		tune.Active = tune.For(cpu.Core{Kind: cpu.Kind(rng.IntN(int(cpu.Arm) + 1)), Level: cpu.Active, L1: (32 + 16*rng.IntN(3)) << 10, L2: 256 << 10 << rng.IntN(4)})
		of := shape{stretched(n), stretched(k), stretched(p), rng.IntN(12)}
		for sizes := []*int{&of.n, &of.k, &of.p}; (of.n+2)*(of.k+2) > 3<<20/(of.p+40); {
			*sizes[rng.IntN(3)] /= 2
		}
		t.Logf("%v, %+v", cpu.Active, of)
		backends.WithWorkers(1+rng.IntN(4), func() {
			either(seed%2 == 0, float64s, float32s)(trial{t, rng, of, int(variant), specials[:min(len(specials), 40)]})
		})
	})
}

// stretched maps a byte to a size: every small one, and a few in the thousands.
func stretched(b uint8) int {
	over := max(int(b)-130, 0)
	return int(b) + over*over*over/220
}

func largest[T kern.Float]() float64 {
	return either(oracle.Eps[T]() > 1e-10, math.MaxFloat64, math.MaxFloat32)
}

// smallest is the least normal number.
func smallest[T kern.Float]() float64 { return either(oracle.Eps[T]() > 1e-10, 0x1p-1022, 0x1p-126) }

var nonFinite = []float64{math.NaN(), math.Inf(1), math.Inf(-1), math.Copysign(0, -1)}

func extremes[T kern.Float]() []float64 {
	high, low := largest[T](), smallest[T]()
	return append([]float64{high, -high, 4 * math.Sqrt(high), math.Sqrt(high) / 4, low, low / 1024, math.Sqrt(low), 1e9}, nonFinite...)
}

// drawn returns a matrix with NaN between its rows, and the trial's specials in random places.
func drawn[T kern.Float](t trial, rows, cols int, specials []float64, value func() float64) kern.Matrix[T] {
	m := padded(t.IntN(3), filled(T(math.NaN()), onHeap[T]))(rows, cols)
	for i := range rows * cols {
		m.Set(i/cols, i%cols, T(value()))
	}
	for _, b := range t.specials {
		if rows*cols > 0 && t.IntN(2) == 0 {
			m.Set(t.IntN(rows), t.IntN(cols), T(specials[int(b)%len(specials)]))
		}
	}
	return m
}

// restored returns the rows of m as any kind of Points.
func restored[T kern.Float](t trial, m kern.Matrix[T]) kern.Points[T] {
	kind := t.IntN(storageKinds)
	return stored(kind, m.Rows, m.Cols, func(rows, cols int) kern.Matrix[T] {
		if kind%4 != 1 {
			return m
		}
		turned := padded(t.IntN(3), onHeap[T])(rows, cols)
		for i := range rows * cols {
			turned.Set(i/cols, i%cols, m.At(i%cols, i/cols))
		}
		return turned
	})
}

func (t trial) wholeNumber() float64 { return float64(t.IntN(7) - 3) }

// near fails the trial unless got is within slack of want. Only NaN is near NaN.
func (t trial) near(what string, i, j int, got, want, slack float64) {
	if got != want && !(math.Abs(got-want) <= slack && !math.IsInf(want, 0)) && !(math.IsNaN(got) && math.IsNaN(want)) {
		t.Fatalf("%s at (%d, %d) is %v, want %v within %.3g", what, i, j, got, want, slack)
	}
}

// cloud draws numbers of any size, at any offset.
func cloud[T kern.Float](t trial) func() float64 {
	scale := math.Pow(largest[T](), either(t.IntN(2) == 0, 0, t.Float64()*1.2-0.6))
	offset := either(t.IntN(2) == 0, 0, math.Pow(oracle.Eps[T](), -t.Float64()))
	return func() float64 { return scale * (offset + t.NormFloat64()) }
}

// inRange says whether a sum of some terms, which is at most size, can neither overflow nor underflow.
func inRange[T kern.Float](size float64, terms int) bool {
	return size == 0 || smallest[T]()*float64(terms) < size && size < largest[T]()/2
}

func allFinite[T kern.Float](vectors ...[]T) bool {
	return !slices.ContainsFunc(slices.Concat(vectors...), func(v T) bool { return !(math.Abs(float64(v)) <= math.MaxFloat64) })
}

// normalized returns x over a power of two that brings its largest element near 1.
func normalized[T kern.Float](x []T) (out []float64, exponent int) {
	peak := 0.0
	for _, v := range x {
		peak = max(peak, math.Abs(float64(v)))
	}
	_, exponent = math.Frexp(peak)
	for _, v := range x {
		out = append(out, math.Ldexp(float64(v), -exponent))
	}
	return out, exponent
}

// A reference gives the true value for a pair and its bound, or an infinite bound where nothing is promised.
type reference[T kern.Float] func(x, y []T) (want, slack float64)

func distance[T kern.Float](exact func(x, y []T) float64) reference[T] {
	return func(x, y []T) (want, slack float64) {
		if want = exact(x, y); allFinite(x, y) && (!inRange[T](want, len(x)) || want == 0 && !slices.Equal(x, y)) {
			return 0, math.Inf(1)
		}
		return want, want * either(oracle.Eps[T]() > 1e-10, 1e-12, 1e-4)
	}
}

func product[T kern.Float](x, y []T) (want, slack float64) {
	size := oracle.AbsDot(x, y)
	if want = oracle.Dot(x, y); !math.IsNaN(want) && !(size < largest[T]()/2) {
		return math.NaN(), math.Inf(1)
	}
	return want, float64(len(x)+2) * (oracle.Eps[T]()*size + smallest[T]())
}

func cosine[T kern.Float](x, y []T) (want, slack float64) {
	if !allFinite(x, y) {
		return math.NaN(), 0
	}
	a, _ := normalized(x)
	b, _ := normalized(y)
	if norms := math.Sqrt(oracle.Dot(a, a) * oracle.Dot(b, b)); norms > 0 {
		return oracle.Dot(a, b) / norms, float64(2*len(x)+8) * oracle.Eps[T]()
	}
	return 0, 0
}

func (t trial) follows(what string, i, j int, got, want, slack float64) {
	if !math.IsInf(slack, 1) || math.IsInf(want, 0) {
		t.near(what, i, j, got, want, slack)
	}
}

// FuzzMeasures takes points of any size, offset and storage, of which some are close to each other.
func FuzzMeasures(f *testing.F) { fuzz(f, fuzzMeasures[float64], fuzzMeasures[float32]) }

func fuzzMeasures[T kern.Float](t trial) {
	kernel := []kern.Kernel{kern.SqDist(), kern.Manhattan(), kern.Linear(), kern.Cosine()}[t.variant%4]
	exact := []reference[T]{distance(oracle.SqDist[T]), distance(oracle.Manhattan[T]), product[T], cosine[T]}[t.variant%4]
	value := cloud[T](t)
	x, y := drawn[T](t, t.n, t.p, extremes[T](), value), drawn[T](t, t.k, t.p, extremes[T](), value)
	twins := min(t.n, t.k, 6)
	for i := range twins {
		if copy(y.Row(i), x.Row(i)); i%2 == 1 && t.p > 0 {
			y.Row(i)[t.IntN(t.p)] *= 1 + T(oracle.Eps[T]()*math.Pow(16, float64(i)))
		}
	}
	pairs, symmetric := kern.Pairwise(kernel, restored(t, x), restored(t, y)), t.variant/4%4 == 0 && t.n < 300
	if symmetric {
		pairs, y = kern.Gram(kernel, restored(t, x)), x
	}
	m := pairs.Matrix()
	for draw := range min(2*m.Rows*m.Cols, 20000/(t.p+20)+twins) {
		i, j := either(draw < twins, t.IntN(m.Rows), draw), either(draw < twins, t.IntN(m.Cols), draw)
		want, slack := exact(x.Row(i), y.Row(j))
		t.follows(kernel.String(), i, j, float64(m.At(i, j)), want, slack)
		t.follows("Eval of "+kernel.String(), i, j, float64(kern.Eval(kernel, x.Row(i), y.Row(j))), want, slack)
		if symmetric {
			t.near("the mirror image", j, i, float64(m.At(j, i)), float64(m.At(i, j)), 0)
		}
	}
}

// FuzzReductions takes whole numbers, whose matrix is exact, ties often, and can be had by plain loops.
func FuzzReductions(f *testing.F) { fuzz(f, fuzzReductions[float64], fuzzReductions[float32]) }

func fuzzReductions[T kern.Float](t trial) {
	kernel := []kern.Kernel{kern.SqDist(), kern.Linear(), kern.Manhattan().Scaled(-1), kern.SqDist().Plus(kern.Linear())}[t.variant%4]
	term := []func(a, b float64) float64{
		func(a, b float64) float64 { return (a - b) * (a - b) }, func(a, b float64) float64 { return a * b },
		func(a, b float64) float64 { return -math.Abs(a - b) }, func(a, b float64) float64 { return (a-b)*(a-b) + a*b },
	}[t.variant%4]
	x, y := drawn[T](t, t.n, t.p, nonFinite, t.wholeNumber), drawn[T](t, t.k, t.p, nonFinite, t.wholeNumber)
	pairs, skipping := kern.Pairwise(kernel, restored(t, x), restored(t, y)), t.variant/4%3 == 0 && t.n < 300
	if skipping {
		pairs, y = kern.Gram(kernel, restored(t, x)).OffDiagonal(), x
	}
	v := drawn[T](t, y.Rows, t.w, nonFinite[:1], t.wholeNumber)
	k, bound, sign := t.IntN(either(t.IntN(2) == 0, 4, y.Rows+2)), T(t.IntN(8*t.p+1)-t.p), T(2*t.IntN(2)-1)
	if t.IntN(8) == 0 {
		bound = T(math.Inf(t.IntN(2) - 1))
	}
	best, found := either(sign > 0, pairs.Largest, pairs.Smallest)(k), either(sign > 0, pairs.AtLeast, pairs.AtMost)(bound)
	products, logs, means := pairs.Mul(v), pairs.LogSumExp(), pairs.SoftmaxMul(v)

	for draw := range min(t.n, 24) {
		i := either(t.n > 24, draw, t.IntN(t.n))
		row, columns := make([]T, y.Rows), []int{}
		for j := range row {
			for l, a := range x.Row(i) {
				row[j] += T(term(float64(a), float64(y.At(j, l))))
			}
			if !skipping || j != i {
				columns = append(columns, j)
			}
		}
		same := func(what string, want, index []int, value []T) {
			if !slices.Equal(index, want) {
				t.Fatalf("row %d: the %s are %v, want %v", i, what, index, want)
			}
			for place, j := range index {
				t.near(what, i, j, float64(value[place]), float64(row[j]), 0)
			}
		}
		index, value := found.Row(i)
		same("matches", slices.DeleteFunc(slices.Clone(columns), func(j int) bool { return !(sign*row[j] <= sign*bound) }), index, value)
		checkSums(t, i, row, columns, v, products.Row(i), means.Row(i), logs[i])
		// Compare puts NaN first, so it is asked for the reverse order.
		slices.SortStableFunc(columns, func(a, b int) int { return cmp.Compare(-sign*row[b], -sign*row[a]) })
		index, value = best.Row(i)
		same("neighbours", columns[:min(k, len(columns))], index, value)
	}
}

func checkSums[T kern.Float](t trial, i int, row []T, columns []int, v kern.Matrix[T], products, means []T, log T) {
	peak, total, eps := math.Inf(-1), 0.0, oracle.Eps[T]()*float64(len(columns)+8)
	for _, j := range columns {
		peak = max(peak, float64(row[j]))
	}
	for _, j := range columns {
		total += math.Exp(float64(row[j]) - peak)
	}
	want := either(math.IsInf(peak, 0), peak+math.Log(total), peak)
	t.near("LogSumExp", i, 0, float64(log), want, eps*(1+math.Abs(want)))
	for c := range v.Cols {
		var sum, size, mean float64
		for _, j := range columns {
			term := float64(row[j]) * float64(v.At(j, c))
			sum, size, mean = sum+term, size+math.Abs(term), mean+math.Exp(float64(row[j])-peak)*float64(v.At(j, c))
		}
		t.near("Mul", i, c, float64(products[c]), sum, eps*size)
		t.near("SoftmaxMul", i, c, float64(means[c]), mean/total, 8*eps)
	}
}

// FuzzVectors takes the functions that promise not to overflow or underflow on the way, and Gemm.
func FuzzVectors(f *testing.F) { fuzz(f, fuzzVectors[float64], fuzzVectors[float32]) }

func fuzzVectors[T kern.Float](t trial) {
	type measure = func(x, y []T) T
	m := drawn[T](t, 2, t.p*(1+t.variant%3), extremes[T](), cloud[T](t))
	x, y := m.Row(0), m.Row(1)
	for name, c := range map[string]struct {
		f     measure
		exact reference[T]
	}{
		"Dot":    {pick[measure](f64.Dot, f32.Dot), product[T]},
		"SqDist": {pick[measure](f64.SqDist, f32.SqDist), distance(oracle.SqDist[T])},
		"Cosine": {pick[measure](f64.Cosine, f32.Cosine), cosine[T]},
		"Dist":   {pick[measure](f64.Dist, f32.Dist), length[T]},
		"Norm": {
			func(x, _ []T) T { return pick[func([]T) T](f64.Norm, f32.Norm)(x) },
			func(x, _ []T) (_, _ float64) { return length(x, make([]T, len(x))) },
		},
	} {
		want, slack := c.exact(x, y)
		t.follows(name, 0, 0, float64(c.f(x, y)), want, slack)
	}

	turnA, turnB := t.variant&1 == 1, t.variant&2 == 2
	a := drawn[T](t, either(turnA, t.n, t.p), either(turnA, t.p, t.n), nonFinite, t.wholeNumber)
	b := drawn[T](t, either(turnB, t.p, t.k), either(turnB, t.k, t.p), nonFinite, t.wholeNumber)
	c, beta := drawn[T](t, t.n, t.k, nonFinite, t.wholeNumber), T(t.IntN(3))
	before, gemm := c.Clone(), pick[func(bool, bool, int, int, int, T, []T, int, []T, int, T, []T, int)](f64.Gemm, f32.Gemm)
	gemm(turnA, turnB, t.n, t.k, t.p, -2, a.Data, a.Stride, b.Data, b.Stride, beta, c.Data, c.Stride)
	rows, cols := either[kern.Points[T]](turnA, a, kern.ByCols(a)), either[kern.Points[T]](turnB, kern.ByCols(b), b)
	for range min(2*t.n*t.k, 20000/(t.p+20)) {
		i, j := t.IntN(t.n), t.IntN(t.k)
		want := -2*oracle.Dot(rows.CopyPoint(nil, i), cols.CopyPoint(nil, j)) + float64(either(beta == 0, beta*before.At(i, j), 0))
		t.near("Gemm", i, j, float64(c.At(i, j)), want, 0)
	}
}

func length[T kern.Float](x, y []T) (want, slack float64) {
	if !allFinite(x, y) {
		return oracle.SqDist(x, y), 0
	}
	differences := make([]float64, len(x))
	for i := range x {
		differences[i] = float64(x[i]) - float64(y[i])
	}
	scaled, exponent := normalized(differences)
	if want = math.Ldexp(math.Sqrt(oracle.Dot(scaled, scaled)), exponent); want > largest[T]()/2 {
		return 0, math.Inf(1)
	}
	return want, float64(len(x)+4) * oracle.Eps[T]() * (want + smallest[T]())
}

// FuzzRows compares the row functions with plain loops, on whole numbers with NaN and infinities.
func FuzzRows(f *testing.F) { fuzz(f, fuzzRows[float64], fuzzRows[float32]) }

func fuzzRows[T kern.Float](t trial) {
	m := drawn[T](t, t.n, t.p, nonFinite, t.wholeNumber)
	mins, places, sums, means := kern.RowMin(nil, m), kern.RowArgMax(nil, m), kern.RowSums(nil, m), kern.RowMeans(nil, m)
	mask, logs, softmax := kern.MinMask(nil, m), kern.RowLogSumExp(nil, m), m.Clone()
	marked := kern.RowMarked(nil, m, mask)
	kern.Softmax(&softmax, softmax)
	for i := range t.n {
		row, low, high, sum, total := m.Row(i), math.Inf(1), math.Inf(-1), 0.0, 0.0
		for _, v := range row {
			low, high, sum = min(low, float64(v)), max(high, float64(v)), sum+float64(v)
		}
		for _, v := range row {
			total += math.Exp(float64(v) - high)
		}
		eps, first := float64(t.p+8)*oracle.Eps[T](), slices.IndexFunc(row, func(v T) bool { return float64(v) == high || math.IsNaN(float64(v)) })
		t.near("RowMin", i, 0, float64(mins[i]), low, 0)
		t.near("RowArgMax", i, 0, float64(places[i]), float64(first), 0)
		t.near("RowSums", i, 0, float64(sums[i]), sum, 0)
		t.near("RowMeans", i, 0, float64(means[i]), sum/float64(t.p), 3*oracle.Eps[T]())
		t.near("RowMarked", i, 0, float64(marked[i]), either(t.p == 0, low, 0), 0)
		t.near("RowLogSumExp", i, 0, float64(logs[i]), either(math.IsInf(high, 0), high+math.Log(total), high), 4*eps)
		for j, v := range row {
			want := math.Exp(float64(v)-high) / total
			t.near("MinMask", i, j, float64(mask.At(i, j)), either(float64(v) == low, 0.0, 1), 0)
			t.near("Softmax", i, j, float64(softmax.At(i, j)), want, eps*want)
		}
	}
}
