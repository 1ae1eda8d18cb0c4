package nystrom_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/internal/digits"
	"github.com/simdkern/simdkern/internal/oracle"
	"github.com/simdkern/simdkern/kern"
	"github.com/simdkern/simdkern/nystrom"
)

func TestClosedForms(t *testing.T) { backends.Both(t, closedForms[float64], closedForms[float32]) }

func closedForms[T kern.Float](t *testing.T) {
	x := column[T](1, 2, 3)
	f := fit(t, kern.Linear(), x, nystrom.Options{Sample: []int{0, 1}})
	near(t, "singular W", f.W(), kern.View(2, 2, []float64{1. / 25, 2. / 25, 2. / 25, 4. / 25}), 4)
	near(t, "singular C", f.C(), kern.View(2, 3, []float64{1, 2, 3, 2, 4, 6}), 0)
	near(t, "singular Matrix", f.Matrix(), dots(widen(x), widen(x)), 4)

	f = fit(t, kern.Sigmoid(1, 1), column[T](1, 2), nystrom.Options{Sample: []int{0, 1}})
	near(t, "indefinite Matrix", f.Matrix(), kern.View(2, 2, []float64{math.Tanh(2), math.Tanh(3), math.Tanh(3), math.Tanh(5)}), 16)

	// The landmarks' matrix is all ones, but their rows of C differ, so neither can stand for both.
	k := kern.Func(func(x, y []float64) float64 { return 1 + math.Floor((x[0]+y[0])/4) }, kern.Properties{})
	f = fit(t, k, column[T](0, 1, 3), nystrom.Options{Sample: []int{0, 1}})
	near(t, "features off the range", features(t, f, column[T](0, 1, 3)), column(1, 1, 1.5), 4)
}

func TestDefinition(t *testing.T) { backends.Both(t, definition[float64], definition[float32]) }

// definition checks every method against CᵀWC, and W against Penrose's conditions, which fix it.
func definition[T kern.Float](t *testing.T) {
	const n, p = 70, 12
	x, y := normal[T](1, n, p), normal[T](2, 9, p)
	spread, repeated := []int{60, 3, 17, 41, 8, 69, 0, 22}, append(upTo(55), 7, 54, 7, 0, 33)
	for _, c := range []struct {
		k          kern.Kernel
		sample     []int
		rank       int
		indefinite bool
	}{
		{kern.RBF(0.2), spread, 8, false},
		{kern.RBF(0.2), repeated, 55, false},
		{kern.Matern(1.5, 2), []int{4, 4, 4}, 1, false},
		{kern.Linear(), upTo(n), p, false},
		{kern.Linear().Scaled(0), spread, 0, false},
		{unlabelled(kern.RBF(0.2)), spread, 8, false},
		{unlabelled(kern.RBF(0.2)), repeated, 55, false},
		{unlabelled(kern.Linear()), repeated, p, false},
		{kern.SqDist(), []int{5}, 0, false},
		{kern.SqDist(), upTo(40), p + 2, true},
		{kern.Dist(), append(spread, 17, 17), 8, true},
		{kern.Linear().Scaled(-1), repeated, p, true},
		{kern.RBF(0.2).Plus(kern.Linear().Scaled(-0.5)), spread, 8, true},
	} {
		t.Run(fmt.Sprint(c.k, len(c.sample)), func(t *testing.T) {
			f := fit(t, c.k, x, nystrom.Options{Sample: c.sample})
			if f.Rank() != c.rank || !slices.Equal(f.Sample(), c.sample) {
				t.Errorf("rank %d and sample %v, want %d and %v", f.Rank(), f.Sample(), c.rank, c.sample)
			}
			const eps = 500
			landmarks := kern.Select(widen(x), c.sample)
			a, cross, w := kern.Gram(c.k, landmarks).Matrix(), kern.Pairwise(c.k, landmarks, widen(x)).Matrix(), widen(f.W())
			nearAs[T](t, "AWA", product(a, w, a), a, eps)
			nearAs[T](t, "WAW", product(w, a, w), w, eps)
			nearAs[T](t, "AW", product(a, w), product(w, a), eps)
			near(t, "Wᵀ", transpose(w), w, 0)
			near(t, "C", f.C(), cross, 8)

			want, got := product(transpose(cross), w, cross), f.Matrix()
			near(t, "Matrix", got, want, eps)
			near(t, "Matrix transposed", got, transpose(widen(got)), 0)
			v := oracle.Normal[T](3, n)
			near(t, "MulVec", column(f.MulVec(v)...), product(want, widen(column(v...))), eps)

			if c.indefinite {
				if _, err := f.Features(y); err == nil || !strings.Contains(err.Error(), "indefinite") {
					t.Errorf("Features returned %v", err)
				}
				return
			}
			want = product(kern.Pairwise(c.k, widen(y), landmarks).Matrix(), w, cross)
			nearAs[T](t, "features", dots(widen(features(t, f, y)), widen(features(t, f, x))), want, eps)
		})
	}
}

func TestIllConditioned(t *testing.T) {
	backends.Both(t, illConditioned[float64], illConditioned[float32])
}

// illConditioned has landmarks so close that nothing but rounding limits the approximation.
func illConditioned[T kern.Float](t *testing.T) {
	n, s := sized(500, 160), sized(250, 130)
	for p := 1; p <= 3; p++ {
		rbf, x := kern.RBF(0.01/float64(p*p*p)), normal[T](4, n, p)
		want, v := kern.Gram(rbf, widen(x)).Matrix(), oracle.Normal[T](5, n)
		for i := range v {
			v[i]++
		}
		for _, k := range []kern.Kernel{rbf, unlabelled(rbf)} {
			f := fit(t, k, x, nystrom.Options{Size: s, Sampler: nystrom.PivotedCholesky})
			if f.Rank() > s*3/4 {
				t.Errorf("%v in %d features has rank %d of %d, so it tests nothing", k, p, f.Rank(), s)
			}
			eps := byPrecision[T](float64(s)/2, 4)
			near(t, "Matrix", f.Matrix(), want, eps)
			near(t, "MulVec", column(f.MulVec(v)...), product(want, widen(column(v...))), eps)
			z := widen(features(t, f, x))
			nearAs[T](t, "features", dots(z, z), want, eps)
		}
	}
}

func TestDigits(t *testing.T) {
	if testing.Short() {
		t.Skip("computes whole matrices of the digits")
	}
	backends.Both(t, onDigits[float64], onDigits[float32])
}

func digitsMatrix[T kern.Float]() kern.Matrix[T] {
	pixels, _ := digits.Load[T]()
	return kern.View(digits.Count, digits.Features, pixels)
}

func onDigits[T kern.Float](t *testing.T) {
	const want = 0.17157012809771366 // from SciPy
	k, x := kern.RBF(0.001), digitsMatrix[T]()
	got := distance(fit(t, k, x, nystrom.Options{Sample: upTo(200)}).Matrix(), kern.Gram(k, widen(x)).Matrix())
	if oracle.RelErr(got, want) > max(1e-12, 10*oracle.Eps[T]()) {
		t.Errorf("the relative error is %v, want %v", got, want)
	}
}

func TestStorage(t *testing.T) { backends.Both(t, storage[float64], storage[float32]) }

// storage checks that landmarks, layouts, strides and later changes to the inputs make no difference.
func storage[T kern.Float](t *testing.T) {
	const n, p = 40, 5
	k, original := kern.Laplacian(0.7), normal[T](6, n, p)
	reference := fit(t, k, original, nystrom.Options{Sample: []int{9, 2, 30, 11}})
	want := widen(reference.Matrix())
	for layout := range 5 {
		x, cols, rows, sample := original.Clone(), kern.New[T](p, n), [][]T(nil), reference.Sample()
		for i := range n {
			rows = append(rows, x.Row(i))
			for j, v := range x.Row(i) {
				cols.Set(j, i, v)
			}
		}
		points := []kern.Points[T]{x, kern.ByCols(cols), kern.Slices(rows), kern.Select(x, upTo(n)), kern.Pack(x)}[layout]
		sampled := fit(t, k, points, nystrom.Options{Sample: sample})
		given, err := nystrom.FromLandmarks(t.Context(), k, points, kern.Select(points, sample))
		if err != nil || given.Sample() != nil {
			t.Fatalf("FromLandmarks: %v, or it has a sample", err)
		}
		near(t, "Features", features(t, given, points), widen(features(t, reference, original)), 16)

		clear(x.Data)
		clear(cols.Data)
		clear(sample)
		for _, f := range []*nystrom.Factor[T]{sampled, given} {
			clear(f.Sample())
			clear(f.W().Data)
			clear(f.C().Data)
			frame := kern.View(n, n+1, slices.Repeat([]T{7}, n*(n+1)))
			if err := f.MatrixInto(t.Context(), frame.Slice(0, n, 0, n)); err != nil {
				t.Fatal(err)
			}
			near(t, "MatrixInto", frame.Slice(0, n, 0, n), want, 0)
			if err := f.FeaturesInto(t.Context(), frame.Slice(0, n, n-4, n), original); err != nil {
				t.Fatal(err)
			}
			near(t, "FeaturesInto", frame.Slice(0, n, n-4, n), widen(features(t, reference, original)), 0)
			near(t, "the margin", frame.Slice(0, n, n, n+1), tabulate(n, 1, func(int, int) float64 { return 7 }), 0)
			near(t, "W", f.W(), widen(reference.W()), 0)
		}
		if !slices.Equal(sampled.Sample(), reference.Sample()) {
			t.Errorf("the sample became %v", sampled.Sample())
		}
	}
}

func TestEmpty(t *testing.T) { backends.Both(t, empty[float64], empty[float32]) }

func empty[T kern.Float](t *testing.T) {
	x := normal[T](7, 6, 3)
	check := func(f *nystrom.Factor[T], y kern.Points[T], n, s, rank int, entry float64) {
		t.Helper()
		filled := func(rows, cols int, v float64) dense {
			return tabulate(rows, cols, func(int, int) float64 { return v })
		}
		near(t, "Matrix", f.Matrix(), filled(n, n, entry), 0)
		near(t, "C", f.C(), filled(s, n, entry), 0)
		near(t, "MulVec", column(f.MulVec(slices.Repeat([]T{1}, n))...), filled(n, 1, entry*float64(n)), 0)
		rows, _ := y.Dims()
		if w, z := f.W(), features(t, f, y); w.Rows != s || w.Cols != s || z.Rows != rows || z.Cols != rank || f.Rank() != rank {
			t.Errorf("W is %v, the features are %v and the rank is %d", w, z, f.Rank())
		}
	}
	for _, k := range []kern.Kernel{kern.RBF(1), unlabelled(kern.RBF(1))} {
		for _, sampler := range samplers {
			o := nystrom.Options{Sampler: sampler}
			check(fit(t, k, kern.Matrix[T]{}, o), x, 0, 0, 0, 0)
			check(fit(t, k, kern.New[T](0, 3), o), x, 0, 0, 0, 0)
			check(fit(t, k, kern.New[T](4, 0), o), kern.New[T](2, 0), 4, 1, 1, 1)
		}
		check(fit(t, k, x, nystrom.Options{Sample: []int{}}), x, 6, 0, 0, 0)
		none := kern.Slices[T](nil)
		f, err := nystrom.FromLandmarks(t.Context(), k, x, none)
		if err != nil {
			t.Fatal(err)
		}
		check(f, x, 6, 0, 0, 0)
		if f, err = nystrom.FromLandmarks(t.Context(), k, none, x); err != nil {
			t.Fatal(err)
		}
		check(f, none, 0, 6, 6, 0)
	}
}

func BenchmarkFitAndFeatures(b *testing.B) {
	for i, name := range []string{"uniform", "pivoted"} {
		b.Run(name+"/f64", func(b *testing.B) { fitAndFeatures[float64](b, samplers[i]) })
		b.Run(name+"/f32", func(b *testing.B) { fitAndFeatures[float32](b, samplers[i]) })
	}
}

func fitAndFeatures[T kern.Float](b *testing.B, sampler nystrom.Sampler) {
	x := normal[T](1, 20000, 32)
	for b.Loop() {
		features(b, fit(b, kern.RBF(1./32), x, nystrom.Options{Size: 1000, Sampler: sampler}), x)
	}
}
