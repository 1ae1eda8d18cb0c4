package nystrom_test

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"log"

	"github.com/simdkern/simdkern/kern"
	"github.com/simdkern/simdkern/nystrom"
)

// A fitted model is a Basis and some weights, which gob can store together.
func ExampleBasis() {
	type model struct {
		Basis   *nystrom.Basis[float64]
		Weights []float64
	}
	x := kern.FromRows([][]float64{{0}, {1}, {2}})
	f, err := nystrom.New(context.Background(), kern.RBF(0.5), x, nystrom.Options{Sample: []int{0, 2}})
	if err != nil {
		log.Fatal(err)
	}
	var file bytes.Buffer
	if err := gob.NewEncoder(&file).Encode(model{f.Basis(), []float64{1, -1}}); err != nil {
		log.Fatal(err)
	}

	var loaded model
	if err := gob.NewDecoder(&file).Decode(&loaded); err != nil {
		log.Fatal(err)
	}
	features, err := loaded.Basis.Features(kern.FromRows([][]float64{{1}}))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.4f · %v\n", features, loaded.Weights)
	// Output:
	// [0.6065 0.5293] · [1 -1]
}
