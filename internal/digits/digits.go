// Package digits holds a small real data set for tests and examples: 8×8 images of handwritten digits.
//
// It is the test set of "Optical Recognition of Handwritten Digits" by E. Alpaydin and C. Kaynak (1998),
// UCI Machine Learning Repository, CC BY 4.0, as scikit-learn ships it.
package digits

import (
	"bytes"
	"compress/gzip"
	_ "embed"
	"encoding/csv"
	"strconv"
)

const (
	// Count is the number of images.
	Count = 1797
	// Features is the number of pixels in an image. Each is a whole number from 0 to 16.
	Features = 64
)

//go:embed digits.csv.gz
var compressed []byte

// Load returns a fresh copy of the images, one a row in a Count×Features matrix, and the digit that each shows.
func Load[T float32 | float64]() (pixels []T, labels []int) {
	text := must(gzip.NewReader(bytes.NewReader(compressed)))
	pixels, labels = make([]T, 0, Count*Features), make([]int, 0, Count)
	for _, record := range must(csv.NewReader(text).ReadAll()) {
		for _, field := range record[:Features] {
			pixels = append(pixels, T(must(strconv.Atoi(field))))
		}
		labels = append(labels, must(strconv.Atoi(record[Features])))
	}
	return pixels, labels
}

// must panics on an error, which only a damaged embedded file can cause.
func must[V any](v V, err error) V {
	if err != nil {
		panic("digits: " + err.Error())
	}
	return v
}
