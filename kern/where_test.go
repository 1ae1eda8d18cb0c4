package kern_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/internal/oracle"
	"github.com/simdkern/simdkern/kern"
)

// The reductions are tested with masks and biases among the cases of eachReductionCase.

func TestABiasedMatrix(t *testing.T) {
	backends.Both(t, testBiasedMatrix[float64], testBiasedMatrix[float32])
}

func testBiasedMatrix[T kern.Float](t *testing.T) {
	for c, s := range pairShapes() {
		x, y, b := lattice[T](1, s.n, s.p), lattice[T](2, s.k, s.p), oracle.Normal[T](3, s.k)
		all := []kern.Pairs[T]{kern.Pairwise(kern.SqDist(), x, stored(y, c))}
		if s.k < 1200 {
			all = append(all, kern.Gram(kern.Matern(1.3, 9), y))
		}
		for _, pairs := range all {
			plain, biased := pairs.Matrix(), pairs.Bias(b).Bias(b).Matrix()
			for at, v := range plain.Data {
				if want := v + (b[at%s.k] + b[at%s.k]); biased.Data[at] != want {
					t.Fatalf("%v: entry %d is %v, want %v", s, at, biased.Data[at], want)
				}
			}
		}
		diag := kern.Gram(kern.RBF(1), y).Bias(b).Diag()
		for j := range diag {
			if diag[j] != 1+b[j] {
				t.Fatalf("%v: entry %d of the diagonal is %v, want %v", s, j, diag[j], 1+b[j])
			}
		}
	}
}

func TestAMaskedColumnCountsForNothing(t *testing.T) {
	backends.Both(t, testMaskedNaN[float64], testMaskedNaN[float32])
}

func testMaskedNaN[T kern.Float](t *testing.T) {
	nan := T(math.NaN())
	for c, s := range []pairShape{{1, 500, 3}, {1, 500, 40}, {3, 500, 40}, {70, 500, 3}} {
		for _, period := range []int{2, 50} {
			y, keep, b, v := kern.New[T](s.k, s.p), make([]bool, s.k), make([]T, s.k), slices.Repeat([]T{2}, s.k)
			for j := range keep {
				if keep[j] = j%period != 0; !keep[j] {
					y.Row(j)[0], b[j], v[j] = nan, nan, nan
				}
			}
			kept := float64(s.k - s.k/period)
			for _, kind := range []int{0, packed, indexed} {
				pairs := kern.Pairwise(kern.RBF(1), kern.New[T](s.n, s.p), stored(y, kind)).Where(keep).Bias(b)
				got := []T{pairs.MulVec(v)[0], pairs.SoftmaxMul(kern.View(s.k, 1, v)).Data[0], pairs.LogSumExp()[0], T(pairs.Smallest(s.k).K)}
				for i, want := range []float64{2 * kept, 2, 1 + math.Log(kept), kept} {
					if !(oracle.RelErr(float64(got[i]), want) < 8*oracle.Eps[T]()) {
						t.Errorf("case %d, every %d hidden, storage %d: result %d is %v, want %v", c, period, kind, i, got[i], want)
					}
				}
			}
		}
	}
}

func TestABiasOfMinusInfinityWeighsNothing(t *testing.T) {
	y, never := kern.View(3, 1, []float64{0, 1, 2}), math.Inf(-1)
	pairs := kern.Pairwise(kern.SqDist().Scaled(-1000), kern.New[float64](1, 1), y).Bias([]float64{never, 5, never})
	if logSum, mean := pairs.LogSumExp()[0], pairs.SoftmaxMul(y).Data[0]; logSum != -995 || mean != 1 {
		t.Errorf("got %v and %v, want −995 and 1", logSum, mean)
	}
}

func TestMasksAndBiasesAreCheckedByTheCall(t *testing.T) {
	x, ctx, keep, b := cloud[float64](1, 4, 2), t.Context(), make([]bool, 4), make([]float64, 4)
	pairs := kern.Gram(kern.Dist(), x)
	var best kern.Neighbors[float64]
	for want, err := range map[string]error{
		"Where's keep has length 3, want 4": pairs.Where(keep[:3]).Where(keep).SmallestInto(ctx, &best, 1),
		"Where's keep has length 0, want 4": pairs.Where(nil).LogSumExpInto(ctx, b),
		"Bias's b has length 2, want 4":     pairs.Bias(b).Bias(b[:2]).SmallestInto(ctx, &best, 1),
		"dst overlaps Bias's b":             pairs.Bias(b).LogSumExpInto(ctx, b),
		"MatrixInto: the result has no pla": pairs.Where(keep).MatrixInto(ctx, kern.New[float64](4, 4)),
		"DiagInto: the result has no place": pairs.Where(keep).DiagInto(ctx, b),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	masked := pairs.OffDiagonal().Where(keep)
	for kept, want := range []int{0, 0, 1, 2} {
		if got := masked.Smallest(9).K; got != want {
			t.Errorf("with %d columns kept K is %d, want %d", kept, got, want)
		}
		keep[kept] = true
	}
}
