package main

import (
	"math"
	"math/rand/v2"

	"github.com/simdkern/simdkern/kern"
)

// treeFamily is the work on few features that a tree speeds up. Times include building it, except in treequery.
var treeFamily = &family{[]string{"n", "p"}, true, []string{"bycols", "slices"}, [][]int{{1000, 30_001}, {1, 2, 5}}, [][]int{{30_000, 3}}}

var treeSection = section{"trees", "Few features",
	"Points are uniform in a cube, and times include building any tree. `allknn` finds ten neighbours of every point, and " +
		"`allwithin` about 50 within a radius. `treequery` asks a ready `Index` 10,000 times for ten neighbours of one query, and " +
		"a ready tree for those of the whole batch, on one core. `shortmul` and `shortdensity` are K·v and log densities with about " +
		"2,000 points within reach of each, against the same calls with every point within reach.",
	append(both("allknn:200000:2", "allknn:100000:8", "allwithin:200000:2", "allwithin:200000:2:alloc", "treequery:1000000:3"),
		row{name: "allknn:f64:2000000:3"},
		row{"shortmul:f64:100000:3", "rbfmul:f64:100000:100000:3:gram"}, row{"shortdensity:f64:100000:3", "density:f64:100000:100000:3:gram"}),
}

func treeOperations[T kern.Float]() descriptions[T] {
	return descriptions[T]{
		"allknn": allNeighbors[T], "allwithin": allWithin[T], "treequery": treeQueries[T], "shortmul": shortMul[T], "shortdensity": shortDensity[T],
	}
}

// cube returns points that are uniform in the unit cube.
func (s *stage[T]) cube(n int) kern.Matrix[T] {
	m, rng := s.input(n, s.sizes[1]), rand.New(rand.NewPCG(4, uint64(len(s.inputs))))
	update(m, func(_, _ int, _ T) T { return T(rng.Float64()) })
	return m
}

// radius returns that of a ball which holds about so many of the cube's points.
func (s *stage[T]) radius(points float64) float64 {
	p := float64(s.sizes[1])
	return math.Pow(points/float64(s.n)*math.Gamma(p/2+1), 1/p) / math.Sqrt(math.Pi)
}

func allNeighbors[T kern.Float](s *stage[T]) {
	s.k = s.n
	p, best := kern.Gram(kern.Dist(), s.points(s.cube(s.n), false)), s.neighbors(10)
	s.forms(func() { s.err = p.SmallestInto(s.ctx, best, 10) }, func() { *best = p.Smallest(10) })
}

// allWithin reports each point's number of matches, since the trees list them in no order.
func allWithin[T kern.Float](s *stage[T]) {
	p, found, radius := kern.Gram(kern.Dist(), s.points(s.cube(s.n), false)), s.matches(), s.input(1, 1).Data
	radius[0], s.tolerance = T(s.radius(50)), 0.02
	s.forms(func() { s.err = p.AtMostInto(s.ctx, found, radius[0]) }, func() { *found = p.AtMost(radius[0]) })
	s.result = func() []float64 {
		counts := make([]T, s.n)
		for i := range min(s.n, len(found.Start)-1) {
			counts[i] = T(found.Start[i+1] - found.Start[i])
		}
		return sample(asRow(counts))
	}
}

func treeQueries[T kern.Float](s *stage[T]) {
	const queries, k = 10_000, 10
	x, index, out := s.cube(queries), kern.Index(s.cube(max(s.n, k))), s.output(queries, k)
	var best kern.Neighbors[T]
	s.oneCore, s.bytes = true, s.written
	s.run = func() {
		for i := range queries {
			s.err = kern.Pairwise(kern.Dist(), asRow(x.Row(i)), index).SmallestInto(s.ctx, &best, k)
			copy(out.Row(i), best.Value)
		}
	}
}

// reach is the exponent at which a term has lost every digit of a float64.
const reach = 36

func shortMul[T kern.Float](s *stage[T]) {
	p := kern.Gram(kern.RBF(reach/math.Pow(s.radius(2000), 2)), s.points(s.cube(s.n), false))
	v, dst := s.input(1, s.n).Data, s.output(1, s.n).Data
	s.forms(func() { s.err = p.MulVecInto(s.ctx, dst, v) }, func() { s.out = asRow(p.MulVec(v)) })
}

func shortDensity[T kern.Float](s *stage[T]) {
	p := kern.Gram(kern.SqDist().Scaled(-reach/math.Pow(s.radius(2000), 2)), s.points(s.cube(s.n), false))
	dst := s.output(1, s.n).Data
	s.forms(func() { s.err = p.LogSumExpInto(s.ctx, dst) }, func() { s.out = asRow(p.LogSumExp()) })
}
