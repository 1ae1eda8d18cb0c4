package contract_test

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"testing"

	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/internal/oracle"
	"github.com/simdkern/simdkern/internal/tune"
	"github.com/simdkern/simdkern/kern"
)

func TestAnIndexStaysWithinItsMemory(t *testing.T) {
	if testing.Short() {
		t.Skip("needs points that are large against the allowance")
	}
	const n, slack = 100_000, 128 << 10
	for _, p := range []int{1, 3, 9, 10, 17, 40} {
		curve := kern.New[float64](n, p)
		for at := range curve.Data {
			curve.Data[at] = float64(at / p * (at%p + 1))
		}
		before := liveBytes()
		index := kern.Index(curve)
		if size, limit := liveBytes()-before, int64(n*max(1.35*8*float64(p), float64(8*p+32))); size > limit+slack {
			t.Errorf("an index of %d features takes %d bytes, over %d", p, size, limit)
		}
		runtime.KeepAlive([]kern.Points[float64]{curve, index})
	}
}

func TestACallPlantsWithinItsMemory(t *testing.T) {
	if testing.Short() {
		t.Skip("needs points that are large against the scratch memory")
	}
	defer func(own tune.Tree) { tune.Active.Tree = own }(tune.Active.Tree)
	const n, walking = 150_000, 1 << 20
	tune.Active.Tree.CallBytes = 4 << 20 // a whole tree would take twice that
	x, y := kern.View(n/10, 3, oracle.Normal[float64](1, n/10*3)), kern.View(n, 3, oracle.Normal[float64](2, n*3))
	best := kern.Neighbors[float64]{Index: make([]int, n), Value: make([]float64, n)}
	before := liveBytes()
	if bytes := allocatedBy(func() { _ = kern.Pairwise(kern.Dist(), x, y).SmallestInto(t.Context(), &best, 5) }); bytes > uint64(tune.Active.Tree.CallBytes+walking) {
		t.Errorf("the call allocates %d bytes", bytes)
	}
	if kept := liveBytes() - before; kept > 128<<10 {
		t.Errorf("%d bytes are still in use", kept)
	}
	runtime.KeepAlive([][]float64{x.Data, y.Data, best.Value})
}

// treeCalls each walk a tree of y, and return their values.
func treeCalls(x, y kern.Points[float64]) map[string]func(context.Context) ([]float64, error) {
	n, _ := x.Dims()
	k, _ := y.Dims()
	exponent := kern.SqDist().Scaled(-3000)
	var best kern.Neighbors[float64]
	var found kern.Matches[float64]
	sums, v, keep := make([]float64, n), oracle.Normal[float64](3, k), slices.Repeat([]bool{true}, k)
	return map[string]func(context.Context) ([]float64, error){
		"Smallest": func(ctx context.Context) ([]float64, error) {
			err := kern.Pairwise(kern.Dist(), x, y).Where(keep).SmallestInto(ctx, &best, 5)
			return best.Value, err
		},
		"AtMost": func(ctx context.Context) ([]float64, error) {
			err := kern.Pairwise(kern.Dist(), x, y).AtMostInto(ctx, &found, 0.1)
			return found.Value, err
		},
		"MulVec": func(ctx context.Context) ([]float64, error) {
			return sums, kern.Pairwise(kern.RBF(3000), x, y).MulVecInto(ctx, sums, v)
		},
		"LogSumExp": func(ctx context.Context) ([]float64, error) {
			return sums, kern.Pairwise(exponent, x, y).Bias(v).LogSumExpInto(ctx, sums)
		},
	}
}

func TestAQueryOfATreeDoesNotAllocate(t *testing.T) {
	index := kern.Index(kern.View(3000, 2, oracle.Normal[float64](1, 6000)))
	for name, call := range treeCalls(kern.New[float64](1, 2), index) {
		backends.NoAllocs(t, name, func() {
			if _, err := call(t.Context()); err != nil {
				t.Fatal(err)
			}
		})
	}
}

func TestPlantingAndClimbingCanBeCancelled(t *testing.T) {
	defer func(own tune.Tree) { tune.Active.Tree = own }(tune.Active.Tree)
	tune.Active.Tree.LevelCycles, tune.Active.Tree.Penalty, tune.Active.Tree.CallBytes = 0, 0, 20<<10
	x := kern.View(500, 2, oracle.Normal[float64](1, 1000))
	for name, call := range treeCalls(x, x) {
		var want []float64
		looks := looksOf(func(ctx context.Context) {
			values, _ := call(ctx)
			want = slices.Clone(values)
		})
		for look := int64(0); look < looks; look += 1 + looks/either[int64](testing.Short(), 40, 4) {
			if got, err := call(endingAfter(look)); !errors.Is(err, context.Canceled) && (err != nil || !oracle.SameBits(got, want)) {
				t.Fatalf("%s, cancelled at look %d of %d: the error is %v", name, look, looks, err)
			}
		}
	}
}
