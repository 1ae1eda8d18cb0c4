// Search finds the float32 embeddings that are most like a query, exactly, in a corpus that grows and shrinks.
package main

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/simdkern/simdkern/f32"
	"github.com/simdkern/simdkern/kern"
)

const top = 10

func main() {
	const documents, width, asked = 100_000, 256, 200
	random := rand.New(rand.NewPCG(1, 2))
	embeddings := randomVectors(random, documents, width)
	queries := nearCopies(random, embeddings[:asked])
	var c corpus
	show := func(what string, queries [][]float32) {
		start := time.Now()
		hits, err := c.search(context.Background(), queries)
		if err != nil {
			log.Fatal(err)
		}
		index, similarity := hits.Row(0)
		fmt.Printf("%s: %.2f ms a query\n\t%d\n\t%.2f\n", what, 1000*time.Since(start).Seconds()/float64(len(queries)), index, similarity)
	}

	c.add(embeddings)
	show("a batch, led by a noisy copy of document 0", queries)
	c.remove(0)
	show("that query alone, with document 0 deleted", queries[:1])
	c.add(nearCopies(random, embeddings[:1000]))
	show("again, with new copies of the first 1,000 appended", queries[:1])
}

// A corpus numbers its documents in the order of their arrival. Searches may run
// concurrently, but not with add or remove: a server would hold a sync.RWMutex.
type corpus struct {
	segments []kern.Points[float32]
	live     []bool // for each document
}

// add indexes the new documents by themselves, so its cost does not grow with the corpus.
func (c *corpus) add(embeddings [][]float32) {
	c.segments = append(c.segments, kern.Index(kern.Slices(embeddings)))
	c.live = append(c.live, slices.Repeat([]bool{true}, len(embeddings))...)
}

// remove hides a document from later searches, and rebuilds nothing.
func (c *corpus) remove(document int) { c.live[document] = false }

// search returns the best documents for each query. A query of the wrong width,
// or the end of ctx, is an error and not a panic, as a server needs.
func (c *corpus) search(ctx context.Context, queries [][]float32) (hits kern.Neighbors[float32], err error) {
	var found kern.Neighbors[float32]
	first := 0
	for _, segment := range c.segments {
		n, _ := segment.Dims()
		pairs := kern.Pairwise(kern.Cosine(), kern.Slices(queries), segment).Where(c.live[first : first+n])
		if err := pairs.LargestInto(ctx, &found, top); err != nil {
			return hits, err
		}
		hits.MergeLargest(found, first, top)
		first += n
	}
	return hits, nil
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
