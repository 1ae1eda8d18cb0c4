package main

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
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
	var c corpus
	c.add(embeddings[:700])
	c.add(embeddings[700:703]) // all of these are deleted
	c.add(embeddings[703:])
	deleted := []int{1, 700, 701, 702, 999}
	for _, document := range deleted {
		c.remove(document)
	}
	sources := []int{0, 1, 699, 701, 703, 999}
	var queries [][]float32
	for _, document := range sources {
		queries = append(queries, nearCopies(random, embeddings[document:document+1])...)
	}
	hits, err := c.search(t.Context(), queries)
	if err != nil {
		t.Fatal(err)
	}
	for q, query := range queries {
		var all []float64
		for _, embedding := range embeddings {
			all = append(all, cosine(query, embedding))
		}
		for _, document := range deleted {
			all[document] = math.Inf(-1)
		}
		ranked := slices.Sorted(slices.Values(all))
		slices.Reverse(ranked)
		index, similarity := hits.Row(q)
		if len(index) != top || (index[0] == sources[q]) == slices.Contains(deleted, sources[q]) {
			t.Fatalf("query %d found %v", q, index)
		}
		for rank, i := range index {
			if all[i] != ranked[rank] || math.Abs(float64(similarity[rank])-all[i]) > 1e-6 {
				t.Errorf("query %d, rank %d: document %d at %v, want a similarity of %v", q, rank, i, similarity[rank], ranked[rank])
			}
		}
	}
	if _, err := c.search(t.Context(), [][]float32{{1, 2}}); err == nil {
		t.Error("a query of the wrong width was accepted")
	}
}
