package codes_test

import (
	"math"
	"math/bits"
	"slices"
	"testing"

	"github.com/simdkern/simdkern/internal/backends"
	"github.com/simdkern/simdkern/internal/codes"
	"github.com/simdkern/simdkern/internal/dense"
	"github.com/simdkern/simdkern/internal/oracle"
	"github.com/simdkern/simdkern/internal/points"
	"github.com/simdkern/simdkern/internal/scratch"
)

// Package kern tests that the bounds are true. This tests that they are tight.
func TestFewPairsSurvive(t *testing.T) {
	const n, p, nearest = 256, 96, 10
	for name, move := range map[string]func(i, l int, v float64) float64{
		"normal":        func(_, _ int, v float64) float64 { return v },
		"tiny":          func(_, _ int, v float64) float64 { return v * 1e-9 },
		"a common mean": func(_, l int, v float64) float64 { return v + 10*math.Sin(float64(l)) },
		"huge features": func(_, l int, v float64) float64 { return v * (1 + 20*float64(l%32/31)) },
		"uneven norms": func(i, l int, v float64) float64 {
			return (v + 8*math.Sin(float64(l))) * math.Exp(math.Sin(float64(i))/2)
		},
		"an outlier": func(i, _ int, v float64) float64 { return v + []float64{1e12, 0}[min(i, 1)] },
	} {
		data := oracle.Normal[float32](1, n*p)
		for at, v := range data {
			data[at] = float32(move(at/p, at%p, float64(v)))
		}
		set := points.Rows(dense.Matrix[float32]{Rows: n, Cols: p, Data: data, Stride: p})
		backends.Bytes(t, func(t *testing.T) {
			arena, all := scratch.Get(), dense.Run(dense.Upto(n))
			defer arena.Free()
			var frame codes.Frame[float32]
			if !frame.Fit(&set, all, p, p, arena) {
				t.Fatal(name, "has no frame")
			}
			panels := frame.Panels(make([]float32, frame.Size(n)))
			frame.Code(panels, &set, all, dense.Places{}, arena)
			for measure, sign := range map[codes.Measure]int{codes.SqDist: 1, codes.Dot: -1, codes.Cosine: -1} {
				scores := make([]float32, n)
				for j := range scores {
					scores[j] = float32(sign) * plainly(measure, data[(n-1)*p:], data[j*p:])
				}
				slices.Sort(scores)
				query, survivors := frame.Queries(&set, dense.Run(dense.Span{Start: n - 1, End: n}), measure, sign, arena), 0
				for _, hit := range query.Sift(dense.Upto(1), scores[nearest-1:], panels, n, nil, arena) {
					survivors += bits.OnesCount64(hit.Lanes)
				}
				if survivors < nearest || survivors > 3*nearest {
					t.Errorf("%s, measure %d: %d pairs survive the cutoff of the best %d", name, measure, survivors, nearest)
				}
			}
		})
	}
}

func plainly(measure codes.Measure, x, y []float32) float32 {
	var xx, xy, yy float64
	for l := range x {
		a, b := float64(x[l]), float64(y[l])
		xx, xy, yy = xx+a*a, xy+a*b, yy+b*b
	}
	return float32(map[codes.Measure]float64{codes.SqDist: xx + yy - 2*xy, codes.Dot: xy, codes.Cosine: xy / math.Sqrt(xx*yy)}[measure])
}
