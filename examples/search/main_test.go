package main

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/simdkern/simdkern/kern"
)

func cosine(x, y []float32) float64 {
	var xy, xx, yy float64
	for i := range x {
		a, b := float64(x[i]), float64(y[i])
		xy, xx, yy = xy+a*b, xx+a*a, yy+b*b
	}
	return xy / math.Sqrt(xx*yy)
}

func TestSearchIsExact(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	embeddings := randomVectors(random, 1000, 96)
	corpus, queries := kern.Pack(kern.Slices(embeddings)), nearCopies(random, embeddings[:5])
	var hits kern.Neighbors[float32]
	if err := search(t.Context(), &hits, corpus, queries); err != nil {
		t.Fatal(err)
	}
	for q, query := range queries {
		var all []float64
		for _, embedding := range embeddings {
			all = append(all, cosine(query, embedding))
		}
		ranked := slices.Sorted(slices.Values(all))
		slices.Reverse(ranked)
		index, similarity := hits.Row(q)
		if len(index) != top || index[0] != q {
			t.Fatalf("query %d found %v", q, index)
		}
		for rank, i := range index {
			if all[i] != ranked[rank] || math.Abs(float64(similarity[rank])-all[i]) > 1e-6 {
				t.Errorf("query %d, rank %d: document %d at %v, want a similarity of %v", q, rank, i, similarity[rank], ranked[rank])
			}
		}
	}
	if search(t.Context(), &hits, corpus, [][]float32{{1, 2}}) == nil {
		t.Error("a query of the wrong width was accepted")
	}
}
