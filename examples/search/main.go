// Search finds the float32 embeddings that are most like a query, exactly and with no index to build.
package main

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"time"

	"github.com/simdkern/simdkern/f32"
	"github.com/simdkern/simdkern/kern"
)

const top = 10

func main() {
	const documents, width, asked = 100_000, 256, 200
	ctx, random := context.Background(), rand.New(rand.NewPCG(1, 2))
	embeddings := randomVectors(random, documents, width)
	queries := nearCopies(random, embeddings[:asked])

	// Pack copies the embeddings once, with their norms, into the layout that each search reads.
	corpus := kern.Pack(kern.Slices(embeddings))

	var hits kern.Neighbors[float32] // each search reuses its storage
	for _, size := range []int{asked, 1} {
		start := time.Now()
		if err := search(ctx, &hits, corpus, queries[:size]); err != nil {
			log.Fatal(err)
		}
		fmt.Printf("top %d of %d×%d, in a batch of %d: %.2f ms a query\n", top, documents, width, size, 1000*time.Since(start).Seconds()/float64(size))
	}
	index, similarity := hits.Row(0)
	fmt.Printf("a noisy copy of document 0 finds\n%d\n%.2f\n", index, similarity)
}

// search sets hits to the best documents for each query. A query of the wrong
// width, or the end of ctx, is an error and not a panic, as a server needs.
func search(ctx context.Context, hits *kern.Neighbors[float32], corpus kern.Points[float32], queries [][]float32) error {
	return kern.Pairwise(kern.Cosine(), kern.Slices(queries), corpus).LargestInto(ctx, hits, top)
}

// randomVectors stands in for an embedding model.
func randomVectors(random *rand.Rand, n, width int) [][]float32 {
	vectors := make([][]float32, n)
	for i := range vectors {
		vectors[i] = make([]float32, width)
		for j := range width {
			vectors[i][j] = float32(random.NormFloat64())
		}
	}
	return vectors
}

// nearCopies adds as much noise as there is signal.
func nearCopies(random *rand.Rand, vectors [][]float32) [][]float32 {
	copies := randomVectors(random, len(vectors), len(vectors[0]))
	for i, v := range vectors {
		f32.Axpy(1, v, copies[i])
	}
	return copies
}
